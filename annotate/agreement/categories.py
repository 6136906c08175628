"""Measures agreement on aspect categories: the set of each text, and the one of each span."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import combinations

import numpy as np
from msgspec import Struct

from goldspan.annotate.answers import span_key
from goldspan.corpora import Review

from .bootstrap import Estimate, ratios
from .choices import measure_tallies
from .coefficients import Coefficients


class OneCategory(Struct):
    """Holds how many answers gave a text one category, and how far colleagues agreed."""

    answers: int
    # The share of those answers' colleagues who gave it too, which is F1 over pairs.
    f1: Estimate


class CategoryAgreement(Struct):
    """Holds the agreement on aspect categories. An undefined metric is None."""

    # The reviews for which two or more people gave categories.
    reviews: int
    # Krippendorff's alpha with MASI distance, over each text's set of categories.
    masi_alpha: float | None
    # The same, over its set of (category, polarity) pairs.
    masi_alpha_with_polarity: float | None
    by_category: dict[str, OneCategory]
    # Among those who marked the very same span and gave it a category.
    spans: Coefficients | None


def measure_categories(votes: Sequence[Review], seed: int) -> CategoryAgreement | None:
    """Measure agreement on categories, or return None if no two people gave any to compare."""
    groups: defaultdict[str, list[Review]] = defaultdict(list)
    of_spans: defaultdict[object, Counter[str]] = defaultdict(Counter)
    for vote in votes:
        if vote.aspect_categories is not None:
            groups[vote.id].append(vote)
        for span in vote.spans or ():
            if span.category:
                of_spans[vote.id, span_key(span)][span.category] += 1
    pairs = [
        [
            frozenset((one.category, one.polarity) for one in vote.aspect_categories or ())
            for vote in group
        ]
        for group in groups.values()
        if len(group) > 1
    ]
    names = [[frozenset(name for name, _ in answer) for answer in group] for group in pairs]
    spans = measure_tallies(of_spans.values(), seed)
    if spans is None and not any(map(any, names)):
        return None
    return CategoryAgreement(
        len(pairs), masi_alpha(names), masi_alpha(pairs), _by_category(names, seed), spans
    )


def masi_alpha(items: Iterable[Sequence[frozenset[Hashable]]]) -> float | None:
    """Return Krippendorff's alpha with MASI distance. Each item lists the sets that people gave.

    Two empty sets agree. Alpha is undefined if everyone always gave the same set.
    """
    tallies = [Counter(sets) for sets in items if len(sets) > 1]
    pooled = Counter(given for tally in tallies for given in tally.elements())
    if len(pooled) < 2:
        return None
    return 1 - sum(map(_disagreement, tallies)) / _disagreement(pooled)


def _disagreement(tally: Counter[frozenset[Hashable]]) -> float:
    """Sum each answer's mean MASI distance from the other answers."""
    total = 0.0
    for one, other in combinations(tally, 2):
        overlap = len(one & other) / len(one | other)
        nested = 2 / 3 if one < other or other < one else 1 / 3
        total += 2 * tally[one] * tally[other] * (1 - overlap * nested)
    return total / (tally.total() - 1)


def _by_category(groups: list[list[frozenset[str]]], seed: int) -> dict[str, OneCategory]:
    tallies = [Counter(name for answer in group for name in answer) for group in groups]
    if not (names := sorted(set().union(*tallies))):
        return {}
    given = np.array([[tally[name] for name in names] for tally in tallies], dtype=float)
    colleagues = np.array([[len(group) - 1] for group in groups])
    f1 = ratios(given * (given - 1), given * colleagues, seed)
    return {
        name: OneCategory(int(count), each)
        for name, count, each in zip(names, given.sum(0), f1, strict=True)
    }
