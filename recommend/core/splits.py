"""Splits reviews into training and test parts. All copies of a review fall on one side."""

from typing import NamedTuple

import numpy as np

from goldspan.corpora.errors import GoldspanError
from goldspan.corpora.splitting import assign_folds

from .dataset import UNKNOWN, Array, Dataset

SPLITS = ("random", "time", "last")


class Split(NamedTuple):
    """Holds the `train` and the `test` part of a data set."""

    train: Dataset
    test: Dataset


def split(data: Dataset, kind: str = "random", share: float = 0.2, seed: int = 0) -> Split:
    """Split `data` into a training and a test part, with copies of a review on one side.

    `kind` is "random" (reviews that have a user), "time" (the latest reviews) or "last" (the latest
        review of each user who has another).
    `share` is the test part's share, for "random" and "time".
    `seed` fixes the random draws.
    """
    held = held_out(data, kind, share, seed)
    if held.all() or not held.any():
        raise GoldspanError(
            f"A {kind} split of these {len(data)} reviews leaves nothing to "
            f"{'learn from' if held.all() else 'test on'}. It needs more reviews with users."
        )
    return Split(data.take(~held), data.take(held))


def held_out(data: Dataset, kind: str = "random", share: float = 0.2, seed: int = 0) -> Array:
    """Return a mask of the rows that `split` puts in the test part."""
    if kind not in SPLITS:
        raise GoldspanError(f"There is no split {kind!r}. Choose {', '.join(SPLITS)}.")
    if not 0 < share < 1:
        raise GoldspanError(f"The test share must lie between 0 and 1, and is {share}.")
    if kind != "random" and np.isnan(data.time).all():
        raise GoldspanError(
            f"A {kind} split needs times, and no review has one. Name the column with "
            "--time-column, or split at random."
        )
    if kind == "time":
        chosen = data.copies[data.time > np.nanquantile(data.time, 1 - share)]
    elif kind == "last":
        chosen = _latest(data, seed)
    else:
        shuffled = _shuffled(data, seed)
        chosen = shuffled[: round(share * len(shuffled))]
    return np.isin(data.copies, chosen)


def folds(data: Dataset, count: int, seed: int = 0) -> Array:
    """Return each row's fold. A review with no user gets -1, and is always learned from."""
    return assign_folds(data.copies, _shuffled(data, seed), count)


def validation_parts(data: Dataset, forward: bool = True, seed: int = 0) -> list[Array]:
    """Return up to three masks of reviews to hold out while a method is fitted.

    With `forward`, where most reviews have times, they are the latest 30, 20 and 10%. Otherwise
    each is a random tenth.
    """
    parts = []
    if forward and 2 * np.isnan(data.time).sum() < len(data):
        parts = [held_out(data, "time", share) for share in (0.3, 0.2, 0.1)]
    if not any(held.any() for held in parts):
        parts = list(folds(data, 10, seed) == np.arange(3)[:, None])
    return [held for held in parts if 0 < held.sum() < len(data)]


def _shuffled(data: Dataset, seed: int) -> Array:
    return np.random.default_rng(seed).permutation(np.unique(data.copies[data.user != UNKNOWN]))


def _latest(data: Dataset, seed: int) -> Array:
    rows = np.flatnonzero((data.user != UNKNOWN) & ~np.isnan(data.time))
    # Times are often whole days, and files are often sorted by item: ties are drawn by lot.
    lots = np.random.default_rng(seed).random(len(rows))
    rows = rows[np.lexsort((lots, data.time[rows], data.user[rows]))]
    last = rows[np.diff(data.user[rows], append=UNKNOWN) != 0]
    others = (data.user != UNKNOWN) & ~np.isin(data.copies, data.copies[last])
    chosen: Array = data.copies[last[np.isin(data.user[last], data.user[others])]]
    return chosen
