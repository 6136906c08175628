"""The recommenders' base class. Users and items are indexes into `model.data`, or UNKNOWN."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from importlib import import_module
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from goldspan.corpora.errors import GoldspanError
from goldspan.nets.search_space import SearchSpace

from .aspects import AspectTable
from .bias_terms import USUAL_DAMPINGS, apply_terms, fit_terms
from .dataset import UNKNOWN, Array, Dataset
from .ranking import batches, best_unseen, most_similar

PART_KINDS = {
    "item": "an item that the user reviewed; `index` is that item",
    "alike": "an item of the user's that has like reviewers and reviews; `index` is that item",
    "aspect": "an aspect that the user writes about; `index` is into data.aspects",
    "tag": "a genre or tag; `index` is into aspects.tag_names",
    "user": "a user of like taste; `index` is that user",
    "taste": "what users of like taste review, where no single user or item accounts for it",
    "text": "a word that the user's and the item's reviews share; `index` is into `words`",
    "new": "how lately the item was first reviewed",
    "popularity": "how many people review or like the item",
    "quality": "how well the item is rated",
    "sentiment": "how warmly the item's reviews speak of it",
    "disliked": "most of the item's reviewers do not like it",
    "base": "what says nothing about this item",
}
# Of each kind, reasons look at no more parts with an index than this.
NAMED_PARTS = 4


class Part(NamedTuple):
    """One contribution to a score.

    `kind` is a key of PART_KINDS, and `value` is what it adds. `index` is the item, aspect, tag,
    word or user that it comes from, if there is a single one.
    """

    kind: str  # one of PART_KINDS
    value: float
    index: int | None = None  # type: ignore[assignment]


class MethodSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The base class of a method's hyperparameters. Unknown names are refused."""


S = TypeVar("S", bound=MethodSettings)


class Recommender(ABC, Generic[S]):
    """Scores items for users. `settings` is an instance of `Settings`, or None for the defaults.

    A new method writes `_fit`, `_scores` and `_parts`, and may replace `_predict` and `_similar`.
    """

    name: ClassVar[str]
    Settings: ClassVar[type[Any]] = MethodSettings
    space: ClassVar[SearchSpace] = {}
    # The attributes that `_fit` sets: arrays, sparse arrays, JSON values, and dicts and tuples
    # of these. A named tuple comes back from disk as a plain one.
    stored: ClassVar[tuple[str, ...]] = ()
    # Settings that files of earlier releases may hold, and that no longer have an effect.
    retired: ClassVar[tuple[str, ...]] = ()
    # False where `predict` is only the plain bias model's answer.
    rates: ClassVar[bool] = False
    # True where `_scores` and `_parts` also take UNKNOWN.
    handles_cold_start = False
    data: Dataset
    words: Sequence[str] = ()

    def __init__(self, settings: S | None = None) -> None:
        self.settings: S = self.Settings() if settings is None else settings

    def fit(self, data: Dataset, seed: int = 0) -> Self:
        """Learn from the reviews in `data`, and return self. The same `seed` gives the same fit."""
        if not len(data):
            raise GoldspanError("There is no review of an item to learn from.")
        settings = self.settings
        vars(self).clear()  # Whatever was cached belongs to the earlier data.
        self.settings, self.data = settings, data
        # Sums are grouped by thread, so more threads would give other scores.
        import_module("scipy.linalg")  # The limit holds only for libraries that are loaded.
        with threadpool_limits(1):
            self._fit(data, seed)
        return self

    def scores(self, users: ArrayLike) -> Array:
        """Score every item, seen or not, for each of `users`. UNKNOWN gets cold-start scores."""
        users = np.asarray(users, np.intp)
        known = (users != UNKNOWN) | self.handles_cold_start
        if known.all() and len(users):
            return self._scores(users)
        scores = np.tile(self._for_anyone, (len(users), 1))
        if known.any():
            scores[known] = self._scores(users[known])
        return scores

    def top(self, users: ArrayLike, k: int = 10) -> tuple[Array, Array]:
        """Return the `k` best unseen items for each of `users`, and their scores.

        A row with too few items is padded with UNKNOWN.
        """
        users, width = np.asarray(users, np.intp), len(self.data.items)
        items = np.full((len(users), min(k, width)), UNKNOWN)
        scores = np.full(items.shape, -np.inf)
        for batch in batches(len(users), width):
            chosen = users[batch]
            items[batch], scores[batch] = best_unseen(
                self.scores(chosen), self.data.seen, chosen, k
            )
        return items, scores

    def parts(self, user: int, item: int) -> list[Part]:
        """Split the score of `item` for `user` into parts that add up to it, largest first."""
        return self.list_parts(user, [item])[0]

    def list_parts(self, user: int, items: Sequence[int]) -> list[list[Part]]:
        """Return `parts` for `user` and each of `items`.

        Past NAMED_PARTS of a kind, parts may be summed into one.
        """
        if not items or (user == UNKNOWN and not self.handles_cold_start):
            return [_largest_first([Part("popularity", self._for_anyone[item])]) for item in items]
        return list(map(_largest_first, self._list_parts(user, items)))

    def predict(self, users: ArrayLike, items: ArrayLike) -> Array:
        """Predict a rating for each pair of `users` and `items`.

        It lies within the range of the training ratings, and is NaN if there were none.
        """
        users, items = np.asarray(users, np.intp), np.asarray(items, np.intp)
        if self._rating_range is None:
            return np.full(len(users), np.nan)
        return np.clip(self._predict(users, items), *self._rating_range)

    def similar(self, item: int, k: int = 10) -> tuple[Array, Array]:
        """Return at most `k` items that are similar to `item`, and their similarities."""
        return most_similar(np.asarray(self._similar(item), float), item, k)

    @cached_property
    def aspects(self) -> AspectTable:
        """Return the counts of aspects and tags in the training reviews."""
        return AspectTable(self.data)

    @abstractmethod
    def _fit(self, data: Dataset, seed: int) -> None:
        """Learn from `data`, and set the attributes that `stored` names."""

    @abstractmethod
    def _scores(self, users: Array) -> Array:
        """Return a new array of finite scores, (users, items), for one or more known users."""

    @abstractmethod
    def _parts(self, user: int, item: int) -> list[Part]:
        """Return parts that add up to the pair's score, in any order."""

    def _list_parts(self, user: int, items: Sequence[int]) -> list[list[Part]]:
        return [self._parts(user, item) for item in items]

    def _predict(self, users: Array, items: Array) -> Array:
        """Predict a rating for each pair. Either index may be UNKNOWN."""
        return apply_terms(self._plain_terms, users, items)

    def _similar(self, item: int) -> Array:
        """Return each item's similarity: the cosine of the reviewers, plus 0.1 of the tags'."""
        tables = ((self._reviewers, 1.0), (self.aspects.tagged, 0.1))
        similarity = np.zeros(len(self.data.items))
        for table, weight in tables:
            sizes = np.diff(table.indptr).astype(float)
            shared = table @ table[[item]].toarray()[0]
            similarity += weight * shared / (np.sqrt(sizes * sizes[item]) + 2)
        return similarity

    @cached_property
    def _for_anyone(self) -> Array:
        """Return each item's popularity, from 0 to 1."""
        popularity: Array = np.log1p(self.data.item_likes)
        return popularity / float(popularity.max(initial=1e-9))

    @cached_property
    def _reviewers(self) -> Any:
        return self.data.seen.T.tocsr()

    @cached_property
    def _plain_terms(self) -> dict[str, Array]:
        return fit_terms(self.data, self.data.rating, USUAL_DAMPINGS)

    @cached_property
    def _rating_range(self) -> tuple[float, float] | None:
        given = self.data.rating[~np.isnan(self.data.rating)]
        return (float(given.min()), float(given.max())) if len(given) else None


def _largest_first(parts: list[Part]) -> list[Part]:
    """Sum the parts of one kind and index, drop those of 0, and sort the rest."""
    totals: dict[tuple[str, int | None], float] = {}
    for kind, value, index in parts:
        key = kind, None if index is None else int(index)
        totals[key] = totals.get(key, 0.0) + float(value)
    joined = [Part(kind, value, index) for (kind, index), value in totals.items() if value]
    return sorted(joined, key=lambda part: -part.value)
