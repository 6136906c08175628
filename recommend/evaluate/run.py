"""Fits one variant on one split, and keeps its metrics user by user."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from goldspan.recommend.core.base import Recommender
from goldspan.recommend.core.dataset import UNKNOWN, Array, Dataset, indexes
from goldspan.recommend.core.metrics import GroundTruth, rating_errors
from goldspan.recommend.registry import make_recommender

# The list lengths of the charts, beside the one that was asked for.
LENGTHS = (1, 2, 3, 5, 10, 15, 20)


def unchanged(train: Dataset, seed: int) -> Dataset:
    """Return the training part as it is."""
    return train


@dataclass(frozen=True)
class Variant:
    """A method with its settings, and a `transform` of the training part that it is fitted on."""

    name: str
    method: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    transform: Callable[[Dataset, int], Dataset] = unchanged
    # Whose spans it is shown, if not those of the chosen rules or model.
    extractor: str | None = None

    def fit(self, train: Dataset, seed: int) -> Recommender[Any]:
        """Fit the method on the transformed training part."""
        return make_recommender(self.method, self.settings).fit(self.transform(train, seed), seed)

    def same_as(self, other: "Variant") -> bool:
        """Say whether the two differ at most in their names."""
        return vars(self) | {"name": ""} == vars(other) | {"name": ""}


class UserTotals(NamedTuple):
    """Holds one metric for each user. Its mean is `sums.sum() / counts.sum()`."""

    users: Array  # the same number is the same user in every split
    sums: Array
    counts: Array


class SplitResult(NamedTuple):
    """Holds one variant's metrics on one split."""

    # hit_rate, recall, ndcg, disliked, mse and mae, as far as they are defined
    metrics: dict[str, UserTotals]
    coverage: float
    by_length: dict[int, tuple[float, float]]  # the hit rate and the NDCG
    reviews: int
    seconds: float


def run_variant(
    variant: Variant,
    train: Dataset,
    test: Dataset,
    everyone: Mapping[str, int],
    k: int,
    seed: int,
) -> SplitResult:
    """Fit and score a variant. The time is that of the CPU, for fitting and for ranking."""
    began = time.process_time()
    model = variant.fit(train, seed)
    targets = GroundTruth(model.data, test)
    top = model.top(targets.users, max(k, *LENGTHS))[0]
    seconds = time.process_time() - began
    errors = rating_errors(model, test) if model.rates else None
    return score_lists(model.data, test, top, errors, everyone, k, seconds)


def score_lists(
    train: Dataset,
    test: Dataset,
    top: Array,
    errors: Array | None,
    everyone: Mapping[str, int],
    k: int,
    seconds: float,
) -> SplitResult:
    """Score ready-made lists and rating errors.

    `top` has a row for each of `GroundTruth.users`, and `errors` are as `rating_errors` gives them.
    """
    targets = GroundTruth(train, test)
    rankings = {n: targets.measure(top[:, :n], n) for n in sorted({k, *LENGTHS})}
    ranking = rankings[k]
    users, once = indexes(ranking.users, everyone), np.ones(len(ranking.users))
    per_user = {"hit_rate": ranking.hit, "recall": ranking.recall, "ndcg": ranking.ndcg}
    metrics = {name: UserTotals(users, values, once) for name, values in per_user.items()}
    if ranking.reviewed.any():
        metrics["disliked"] = UserTotals(users, ranking.disliked, ranking.reviewed)
    if errors is not None and len(errors) and np.isfinite(errors).all():
        rated = (test.user != UNKNOWN) & ~np.isnan(test.rating)
        raters, owner = np.unique(
            indexes(test.users, everyone)[test.user[rated]], return_inverse=True
        )
        for name, losses in (("mse", errors**2), ("mae", np.abs(errors))):
            metrics[name] = UserTotals(raters, np.bincount(owner, losses), np.bincount(owner))
    by_length = {n: (float(r.hit.mean()), float(r.ndcg.mean())) for n, r in rankings.items()}
    return SplitResult(metrics, ranking.coverage, by_length, len(train), seconds)
