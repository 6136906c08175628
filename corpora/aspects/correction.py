"""Corrects a tagger's counts by a random sample that people validated.

This is prediction-powered inference (Angelopoulos et al. 2023). A tagger's say on an aspect has
only four values, so the power-tuned estimate is the post-stratified one: the other reviews with a
given say turn out as the validated ones with that say did. The usual normal interval has no width
where the sample shows no error, so intervals come from each stratum's Dirichlet posterior.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# What a review says of an aspect. The first three are a cell's side plus 1.
BLAME, NEUTRAL, PRAISE, SILENT = range(4)
# The rates of all aspects together count as so many validated reviews in each stratum.
_POOLED_WEIGHT = 4
_DRAWS = 1000

Counts = NDArray[np.intp]


class Estimates(NamedTuple):
    """Holds a row for each aspect: its corrected counts, and 95% intervals as (low, high)."""

    counts: Counts  # (aspects, 3): of blame, of neither and of praise
    blame: Counts
    praise: Counts
    share: NDArray[np.float64]


def correct_counts(tagged: Counts, confusion: Counts) -> Estimates:
    """Estimate what people would count in all reviews.

    `tagged[a, t]` counts the reviews whose say on aspect `a` is `t` by the tagger.
    `confusion[a, t, g]` counts those of them that were validated, and whose say is `g` by people.
    """
    rest = tagged - confusion.sum(2)
    expected = confusion + rest[..., None] * _rates(tagged, confusion)
    counts = expected.sum(1)[:, :SILENT].round().astype(np.intp)
    # Most aspects are rare, and share their table with many others.
    tables = np.concatenate([rest[..., None], confusion], axis=2)
    distinct, place = np.unique(tables, axis=0, return_inverse=True)
    ends = np.array([_intervals(table[:, 0], table[:, 1:]) for table in distinct])[place.ravel()]
    blame, praise = counts[:, BLAME], counts[:, PRAISE]
    with np.errstate(invalid="ignore"):
        points = np.stack([blame, praise, praise / (praise + blame)], axis=1)
    ends[..., 0], ends[..., 1] = np.fmin(ends[..., 0], points), np.fmax(ends[..., 1], points)
    return Estimates(counts, ends[:, 0].astype(np.intp), ends[:, 1].astype(np.intp), ends[:, 2])


def _rates(tagged: Counts, confusion: Counts) -> NDArray[np.float64]:
    """Estimate P(people's say | the tagger's) for each aspect, shrunk to that of all aspects.

    Otherwise one missed mention among 100 validated reviews would add 1% of all reviews to an
    aspect that is named twice.
    """
    pooled = confusion.sum(0) + np.eye(4)
    prior = np.tile(_POOLED_WEIGHT * pooled / pooled.sum(1, keepdims=True), (len(tagged), 1, 1))
    # An aspect is missed in proportion to how often it is found.
    missed = pooled[SILENT, :SILENT] / pooled[:SILENT].sum()
    odds = tagged[:, :SILENT].sum(1) / np.maximum(tagged[:, SILENT], 1)
    prior[:, SILENT, :SILENT] = missed
    prior[:, SILENT, SILENT] = 1 / np.maximum(odds, 1e-9)
    posterior = confusion + prior
    rates: NDArray[np.float64] = posterior / posterior.sum(2, keepdims=True)
    return rates


def _intervals(rest: Counts, confusion: Counts) -> NDArray[np.float64]:
    """Return the ends for one aspect's blame, praise and share. They borrow from no other aspect.

    Each end gives Jeffreys' half a review only to the says that move it outwards, so that an
    interval reaches 0 where the sample has no such review.
    """
    chance, ends = np.random.default_rng(0), np.empty((3, 2))
    for end, (up, down) in enumerate(((BLAME, PRAISE), (PRAISE, BLAME))):
        prior = np.zeros(4)
        prior[[up, SILENT]] = 0.5
        weights = chance.standard_gamma(confusion + prior, (_DRAWS, 4, 4))
        drawn = chance.multinomial(rest, weights / weights.sum(2, keepdims=True))
        counts = (confusion + drawn).sum(1)
        # The share also allows for the chance of who wrote a review, as Wilson's interval does.
        sides = chance.standard_gamma(counts + prior)
        share = sides[:, PRAISE] / (sides[:, PRAISE] + sides[:, BLAME])
        high, low = round(0.975 * _DRAWS), round(0.025 * _DRAWS) - 1
        ends[end, 1], ends[1 - end, 0] = np.sort(counts[:, up])[high], np.sort(counts[:, down])[low]
        ends[2, end] = np.sort(share)[high if up == PRAISE else low]
    return ends
