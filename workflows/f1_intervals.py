"""Gives exact-span F1, and the difference between two sources' F1, with bootstrap intervals."""

from collections.abc import Iterable

import numpy as np

from goldspan.annotate.agreement.bootstrap import Estimate, bootstrap
from goldspan.annotate.arrays import Floats
from goldspan.corpora import Review
from goldspan.corpora.scoring.spans import distinct_spans


def f1_counts(gold: Iterable[Review], predicted: Iterable[Review]) -> Floats:
    """Return a row for each review: its share of the numerator and the denominator of micro F1."""
    counts = []
    for truth, guess in zip(gold, predicted, strict=True):
        wanted, found = (distinct_spans(each, truth.marked).keys() for each in (truth, guess))
        counts.append((2 * len(wanted & found), len(wanted) + len(found)))
    return np.array(counts, dtype=float).reshape(-1, 2)


def f1_interval(counts: Floats, seed: int = 0) -> Estimate:
    """Estimate F1 from the rows of `f1_counts`."""
    return bootstrap(counts, _f1, seed)[0]


def f1_gain(before: Floats, after: Floats, seed: int = 0) -> Estimate:
    """Estimate how far F1 rises between two counts of the same reviews, by a paired bootstrap.

    >>> f1_gain(np.array([[0, 2], [2, 2]]), np.array([[2, 2], [2, 2]])).value
    0.5
    """
    return bootstrap(np.stack([before, after], 1), lambda totals: np.diff(_f1(totals)), seed)[0]


def _f1(totals: Floats) -> Floats:
    return totals[..., 0] / totals[..., 1]
