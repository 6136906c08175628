"""Measures how well a recommender ranks and rates reviews that it has not seen."""

from typing import Any, NamedTuple

import numpy as np

from .base import Recommender
from .dataset import UNKNOWN, Array, Dataset, indexes


class Ranking(NamedTuple):
    """Holds the ranking metrics of a test part.

    `users` are those who like an item in it, and `hit`, `recall` and `ndcg` have a value for each.
    `disliked` counts, for each, the listed items that they reviewed in it and did not like, and
    `reviewed` all listed items that they judged in it. `coverage` is the share of the training
    catalogue that is in someone's list.
    """

    users: list[str]
    hit: Array
    recall: Array
    ndcg: Array
    coverage: float
    disliked: Array
    reviewed: Array


class GroundTruth:
    """Holds the liked items of a test part, in a training part's numbering.

    A user who is new in the test part is scored too, and a new item counts as a miss.
    """

    def __init__(self, train: Dataset, test: Dataset) -> None:
        rows = test.liked & (test.user != UNKNOWN)
        users, self._counts = np.unique(test.user[rows], return_counts=True)
        self._names = [test.users[user] for user in users]
        self.users = indexes(self._names, train.user_index)
        self._width = len(train.items)
        item = indexes(test.items, train.item_index)[test.item]
        cells = np.searchsorted(users, test.user) * self._width + item
        scored = np.isin(test.user, users) & (item != UNKNOWN)
        self._cells, self._dislikes = cells[scored & rows], cells[scored & (test.verdict < 0)]

    def measure(self, top: Array, k: int) -> Ranking:
        """Score `top`, which has a row of at most `k` items for each of `self.users`."""
        cells = np.arange(len(top))[:, None] * self._width + top
        hits = np.isin(cells, self._cells) & (top != UNKNOWN)
        disliked = (np.isin(cells, self._dislikes) & (top != UNKNOWN)).sum(axis=1)
        gains = 1 / np.log2(np.arange(max(1, min(k, self._width + self._counts.sum()))) + 2)
        ideal = np.cumsum(gains)[np.minimum(self._counts, k) - 1]
        return Ranking(
            self._names,
            hits.any(axis=1).astype(float),
            hits.sum(axis=1) / self._counts,
            hits @ gains[: top.shape[1]] / ideal,
            len(np.unique(top[top != UNKNOWN])) / self._width,
            disliked,
            disliked + hits.sum(axis=1),
        )


def measure_ranking(model: Recommender[Any], test: Dataset, k: int = 10) -> Ranking:
    """Measure the fitted `model`'s lists of `k` items against the likes in `test`.

    The whole catalogue is ranked, but for what each user reviewed in the training part.
    """
    targets = GroundTruth(model.data, test)
    return targets.measure(model.top(targets.users, k)[0], k)


def rating_errors(model: Recommender[Any], test: Dataset) -> Array:
    """Return `model`'s rating minus the true one, for each rated row of `test` with a user."""
    rows = (test.user != UNKNOWN) & ~np.isnan(test.rating)
    users = indexes(test.users, model.data.user_index)[test.user[rows]]
    items = indexes(test.items, model.data.item_index)[test.item[rows]]
    errors: Array = model.predict(users, items) - test.rating[rows]
    return errors
