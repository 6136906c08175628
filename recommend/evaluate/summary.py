"""Means over splits, with 95% intervals that allow for the same users being in every split."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from msgspec import Struct
from scipy.special import stdtrit

from goldspan.corpora.results import Result, frame_of
from goldspan.recommend.core.dataset import Array

from .run import SplitResult, UserTotals

if TYPE_CHECKING:
    from pandas import DataFrame

FORMAT_VERSION = 1
# With fewer users an interval would be narrow by luck.
_FEWEST_USERS = 5


class Estimate(Struct, frozen=True):
    """A metric's value with its 95% interval, which is None where the data is too thin."""

    value: float
    low: float | None = None
    high: float | None = None

    @property
    def sign(self) -> int:
        """Return 1 or -1 if the whole interval lies on that side of zero, and else 0."""
        if self.low is None or self.high is None:
            return 0
        return (self.low > 0) - (self.high < 0)


class Difference(Estimate, frozen=True, kw_only=True):
    """This row's metric minus that of the row named `against`, paired user by user."""

    against: str


class Length(Struct, frozen=True):
    """The ranking metrics for lists of `k` items."""

    k: int
    hit_rate: float
    ndcg: float


class Row(Struct, frozen=True, kw_only=True):
    """Holds one variant's metrics.

    `disliked` is the share that their users did not like, of the listed items that they went on to
    judge, and None if there are none. RMSE and MAE are None if it only ranks, or nothing is rated.
    """

    name: str
    baseline: bool
    reviews: int  # learned from, in the mean
    ndcg: Estimate
    recall: Estimate
    hit_rate: Estimate
    coverage: Estimate
    disliked: Estimate | None
    rmse: Estimate | None
    mae: Estimate | None
    ndcg_difference: Difference | None
    rmse_difference: Difference | None
    ndcg_by_split: list[float]
    by_length: list[Length]
    seconds: float


class RecommenderEvaluation(Result, Struct, frozen=True, kw_only=True):
    """Holds all results of `evaluate_recommenders`."""

    v: int = FORMAT_VERSION
    split: str
    splits: int
    seed: int
    k: int
    reviews: int
    users: int
    items: int
    # In the mean over the splits: the reviews held out, and the users who like one of theirs.
    test_reviews: int
    test_users: int
    methods: list[Row]
    # By the ablation's name, and by the method's.
    ablations: dict[str, list[Row]]
    growth: dict[str, list[Row]]
    notes: dict[str, int]

    def to_frame(self) -> "DataFrame":
        """Return a row for each method."""
        return frame_of(Row, self.methods)


class _Mean(NamedTuple):
    value: float
    users: Array
    # How far each entry of `users` moves the value. A user may have several entries.
    influences: Array

    def minus(self, other: "_Mean") -> "_Mean":
        """Return the paired difference of two means."""
        users, influences = (
            np.append(self.users, other.users),
            np.append(self.influences, -other.influences),
        )
        return _Mean(self.value - other.value, users, influences)

    def estimate(self, least: float = -np.inf, most: float = np.inf) -> Estimate:
        """Return the mean with its t interval over users, cut to lie from `least` to `most`."""
        users, owner = np.unique(self.users, return_inverse=True)
        if len(users) < _FEWEST_USERS:
            return Estimate(self.value)
        variance = (
            np.square(np.bincount(owner, self.influences)).sum() * len(users) / (len(users) - 1)
        )
        margin = float(stdtrit(len(users) - 1, 0.975) * np.sqrt(variance))
        return Estimate(self.value, max(self.value - margin, least), min(self.value + margin, most))


def summarise(
    runs: Mapping[str, Sequence[SplitResult]],
    references: Sequence[str],
    baselines: Sequence[str] = (),
) -> list[Row]:
    """Make a row for each name. Each metric's difference is from the best of `references`."""
    ndcg = {name: mean for name in runs if (mean := _mean(runs[name], "ndcg"))}
    rmse = {name: mean for name in runs if (mean := _mean(runs[name], "mse", root=True))}
    best_ranker = max(references, key=lambda name: ndcg[name].value, default=None)
    raters = [name for name in references if name in rmse]
    best_rater = min(raters, key=lambda name: rmse[name].value, default=None)

    def row(name: str, own: Sequence[SplitResult]) -> Row:
        shares = {
            metric: mean.estimate(0.0, 1.0)
            for metric in ("ndcg", "recall", "hit_rate")
            if (mean := _mean(own, metric))
        }
        mae, disliked = _mean(own, "mae"), _mean(own, "disliked")
        return Row(
            name=name,
            baseline=name in baselines,
            reviews=round(fmean(run.reviews for run in own)),
            coverage=_over_splits([run.coverage for run in own]),
            disliked=disliked.estimate(0.0, 1.0) if disliked else None,
            rmse=rmse[name].estimate(0.0) if name in rmse else None,
            mae=mae.estimate(0.0) if mae else None,
            ndcg_difference=_difference(ndcg, name, best_ranker),
            rmse_difference=_difference(rmse, name, best_rater),
            ndcg_by_split=[float(run.metrics["ndcg"].sums.mean()) for run in own],
            by_length=[
                Length(k, *np.mean([run.by_length[k] for run in own], axis=0).tolist())
                for k in own[0].by_length
            ],
            seconds=fmean(run.seconds for run in own),
            **shares,
        )

    return [row(name, own) for name, own in runs.items()]


def _mean(runs: Sequence[SplitResult], metric: str, *, root: bool = False) -> _Mean | None:
    """Average a metric over the splits, with each user's influence by the delta method."""
    if any(metric not in run.metrics for run in runs):
        return None
    means = [_of_split(run.metrics[metric], root) for run in runs]
    return _Mean(
        fmean(mean.value for mean in means),
        np.concatenate([mean.users for mean in means]),
        np.concatenate([mean.influences for mean in means]) / len(means),
    )


def _of_split(totals: UserTotals, root: bool) -> _Mean:
    value = float(totals.sums.sum() / totals.counts.sum())
    influences = (totals.sums - value * totals.counts) / totals.counts.sum()
    if root:
        value, influences = value**0.5, influences / (2 * value**0.5 or 1)
    return _Mean(value, totals.users, influences)


def _difference(means: Mapping[str, _Mean], name: str, against: str | None) -> Difference | None:
    if against is None or name == against or name not in means:
        return None
    found = means[name].minus(means[against]).estimate()
    return Difference(found.value, found.low, found.high, against=against)


def _over_splits(shares: Sequence[float]) -> Estimate:
    """Estimate coverage.

    It is no mean over users, so its interval comes from the splits' scatter.
    """
    mean, count = fmean(shares), len(shares)
    if count < 3:
        return Estimate(mean)
    margin = float(stdtrit(count - 1, 0.975) * np.std(shares, ddof=1) / count**0.5)
    return Estimate(mean, max(mean - margin, 0.0), min(mean + margin, 1.0))
