"""The terms of the default's score that are the same for every user."""

import numpy as np

from goldspan.recommend.core.dataset import Array, Dataset
from goldspan.recommend.core.neighbours import damped_means

# Ages are shares of all reviews. At these a review counts half, and an item or user is half as new.
_HALF_LIVES, _HALF_NEW_ITEM, _HALF_NEW_USER = (0.02, 0.25, np.inf), 0.1, 0.15
ITEM_KINDS = (*["popularity"] * (len(_HALF_LIVES) + 1), "new", "quality", "sentiment")
# Keeps the logarithm finite where nobody likes anything.
_LEAST_SHARE = 0.01


def item_terms(data: Dataset) -> Array:
    """Return a row of the items' values for each of ITEM_KINDS. An average item has 0."""
    items = len(data.items)
    # Reviews count by how late they are, and last by how lately their authors began.
    halvings = [data.age / half_life for half_life in _HALF_LIVES]
    halvings.append(_first_ages(data, data.user, len(data.users) + 1)[data.user] / _HALF_NEW_USER)
    counts = [np.bincount(data.item, (data.verdict >= 0) * 0.5**each, items) for each in halvings]
    popularity = [np.log1p(each / (each.mean() or 1)) - np.log(2) for each in counts]
    new = 0.5 ** (_first_ages(data, data.item, items) / _HALF_NEW_ITEM)
    liked = np.where(np.isnan(data.rating), np.nan, data.liked)
    approval = [_log_share(data, each) for each in (liked, (data.sentiment + 1) / 2)]
    return np.array([*popularity, new - new.mean(), *approval], np.float32)


def _first_ages(data: Dataset, owners: Array, count: int) -> Array:
    """Return the age of each owner's first review, or 0.5 if there is none."""
    first = np.zeros(count)
    np.maximum.at(first, owners, data.age)
    return np.where(first > 0, first, 0.5)


def _log_share(data: Dataset, values: Array) -> Array:
    """Return the logarithm of each item's shrunk mean of `values`, over the mean of all."""
    shares = np.log(damped_means(data.item, values, len(data.items)).clip(_LEAST_SHARE))
    return np.asarray(shares[:-1] - shares[-1])
