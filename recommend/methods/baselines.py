"""The baselines that give everyone the same order."""

from functools import cached_property
from typing import Annotated, ClassVar

import numpy as np
from msgspec import Meta

from goldspan.nets.search_space import Range, SearchSpace
from goldspan.recommend.core.base import MethodSettings, Part, Recommender
from goldspan.recommend.core.bias_terms import apply_terms, fit_terms, tune_dampings
from goldspan.recommend.core.dataset import Array, Dataset
from goldspan.recommend.core.metrics import measure_ranking
from goldspan.recommend.core.splits import validation_parts

_HALF_LIVES = (0.1, 0.03, 0.01, 0.3)
Damping = Annotated[float, Meta(gt=0, le=1e9)]


class Popularity(Recommender[MethodSettings]):
    """Ranks items by the number of reviews that like them."""

    name = "popularity"

    def _fit(self, data: Dataset, seed: int) -> None:
        pass

    def _scores(self, users: Array) -> Array:
        return np.tile(self._for_anyone, (len(users), 1))

    def _parts(self, user: int, item: int) -> list[Part]:
        return [Part("popularity", self._for_anyone[item])]


class RecentSettings(MethodSettings, frozen=True):
    """The settings of the method `recent`."""

    # The share of all reviews after which a like counts half. None is tuned on the latest reviews.
    half_life: Annotated[float, Meta(ge=0.001, le=100)] | None = None


class Recent(Recommender[RecentSettings]):
    """Ranks items by their likes, each of which counts for less as later reviews come in."""

    name = "recent"
    Settings = RecentSettings
    space: ClassVar[SearchSpace] = {"half_life": Range(0.005, 2.0, log=True)}
    stored = ("half_life",)
    handles_cold_start = True

    def _fit(self, data: Dataset, seed: int) -> None:
        self.half_life = self.settings.half_life or self._tuned(data, seed)

    def _scores(self, users: Array) -> Array:
        return np.tile(self._likes, (len(users), 1))

    def _parts(self, user: int, item: int) -> list[Part]:
        return [Part("popularity", self._likes[item])]

    def _tuned(self, data: Dataset, seed: int) -> float:
        asked = np.isin(data.user, np.random.default_rng(seed).permutation(len(data.users))[:2000])
        totals = dict.fromkeys(_HALF_LIVES, 0.0)
        for held in validation_parts(data, seed=seed):
            train, test = data.take(~held, renumber=False), data.take(held & asked)
            for half_life in totals:
                model = Recent(RecentSettings(half_life=half_life)).fit(train)
                totals[half_life] += measure_ranking(model, test).ndcg.sum()
        return max(totals, key=totals.__getitem__)

    @cached_property
    def _likes(self) -> Array:
        data = self.data
        weights = data.liked * 0.5 ** (data.age / self.half_life)
        return np.bincount(data.item, weights, len(data.items))


class BiasSettings(MethodSettings, frozen=True):
    """The settings of the method `biases`."""

    # None is tuned on validation folds.
    user_damping: Damping | None = None
    item_damping: Damping | None = None


class Biases(Recommender[BiasSettings]):
    """Scores a pair as the mean rating + the user's bias + the item's bias."""

    name = "biases"
    Settings = BiasSettings
    space: ClassVar[SearchSpace] = {
        "user_damping": Range(0.5, 100.0, log=True),
        "item_damping": Range(0.5, 100.0, log=True),
    }
    stored = ("terms", "dampings")
    rates = True

    def _fit(self, data: Dataset, seed: int) -> None:
        values = data.liked.astype(float) if np.isnan(data.rating).all() else data.rating
        for_users, for_items = self.settings.user_damping, self.settings.item_damping
        if for_users is None or for_items is None:
            tuned = tune_dampings(data, values, seed)
            for_users, for_items = for_users or tuned[0], for_items or tuned[1]
        self.dampings = [for_users, for_items]
        self.terms = fit_terms(data, values, (for_users, for_items))

    def _scores(self, users: Array) -> Array:
        return apply_terms(self.terms, users[:, None], np.arange(len(self.data.items)))

    def _parts(self, user: int, item: int) -> list[Part]:
        base = self.terms["mean"][0] + self.terms["user"][user]
        return [Part("base", base), Part("quality", self.terms["item"][item])]

    def _predict(self, users: Array, items: Array) -> Array:
        return apply_terms(self.terms, users, items)
