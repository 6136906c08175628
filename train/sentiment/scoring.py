"""Measures how well predicted classes and ratings match the true ones."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from scipy.stats import rankdata

from goldspan.corpora.results import ALL, Result, frame_of
from goldspan.corpora.scoring.intervals import wilson_interval

from .method import NO_CLASS, Floats, Predictions

if TYPE_CHECKING:
    from pandas import DataFrame


class ClassScore(Struct, frozen=True):
    """Holds the metrics of one class."""

    reviews: int
    precision: float | None
    recall: float | None
    f1: float | None
    # Against all other classes.
    auc: float | None


class SentimentScores(Struct, frozen=True, kw_only=True):
    """Holds the metrics of some reviews. One that they leave undefined is None."""

    # Those with a class. Precision, recall, F1 and AUC are means over the classes.
    reviews: int
    accuracy: float | None
    accuracy_interval: tuple[float, float] | None
    # The accuracy of always naming the commonest class.
    majority: float | None
    precision: float | None
    recall: float | None
    f1: float | None
    auc: float | None
    classes: dict[str, ClassScore]
    # A row for each true class, and a column for each predicted one.
    confusion: list[list[int]]
    # Those with a rating.
    rated: int
    rmse: float | None
    # The RMSE of always naming these reviews' mean rating.
    rating_spread: float | None
    # Between the ratings and the score, p(positive) - p(negative).
    pearson: float | None
    spearman: float | None
    # Between the ratings and the predicted ratings.
    rating_pearson: float | None


class SentimentEvaluation(Result, Struct, frozen=True, kw_only=True):
    """Holds all results of `evaluate_sentiment`."""

    method: str
    # Where the true classes came from: a column's name, or None for the ratings.
    label_column: str | None
    summary_column: str | None
    overall: SentimentScores
    # For each column asked for, its values' scores, the commonest first.
    by: dict[str, dict[str, SentimentScores]]
    # Reviews whose text the model was trained on, and whether they count in the scores.
    trained_on: int
    trained_on_scored: bool
    left_out: dict[str, int]

    def to_frame(self) -> "DataFrame":
        """Return a row for all reviews, and one for each value of the columns in `by`."""
        rows = [(ALL, ALL, self.overall)]
        rows += [(name, *pair) for name, groups in self.by.items() for pair in groups.items()]
        return frame_of({"column": str, "group": str, "": SentimentScores}, rows)


def score_sentiment(
    classes: Sequence[str], labels: NDArray[np.intp], ratings: Floats, predicted: Predictions
) -> SentimentScores:
    """Score predictions against `labels`, which index `classes`, and against `ratings`."""
    classed, rated, size = labels != NO_CLASS, ~np.isnan(ratings), len(classes)
    true, probabilities = labels[classed], predicted.probabilities[classed]
    confusion = np.bincount(true * size + probabilities.argmax(1), minlength=size**2).reshape(
        size, size
    )
    right, held, found = confusion.diagonal(), confusion.sum(1), confusion.sum(0)
    scores = {
        name: ClassScore(
            int(held[n]),
            _ratio(right[n], found[n]),
            _ratio(right[n], held[n]),
            _ratio(2 * right[n], held[n] + found[n]),
            _auc(true == n, probabilities[:, n]),
        )
        for n, name in enumerate(classes)
    }
    # As in scikit-learn, a class counts if it is true or predicted, and undefined metrics as 0.
    present = [each for each in scores.values() if each.f1 is not None]
    stars, leaning = (
        ratings[rated],
        (predicted.probabilities[:, -1] - predicted.probabilities[:, 0])[rated],
    )
    predicted_ratings = (
        predicted.ratings[rated] if predicted.ratings is not None and rated.any() else None
    )
    return SentimentScores(
        reviews=len(true),
        accuracy=_ratio(right.sum(), len(true)),
        accuracy_interval=_interval(int(right.sum()), len(true)),
        majority=_ratio(held.max(), len(true)),
        precision=_mean([each.precision or 0 for each in present]),
        recall=_mean([each.recall or 0 for each in present]),
        f1=_mean([each.f1 or 0 for each in present]),
        auc=_mean([each.auc for each in present if each.auc is not None]),
        classes=scores,
        confusion=confusion.tolist(),
        rated=len(stars),
        rmse=None
        if predicted_ratings is None
        else float(np.sqrt(np.mean((predicted_ratings - stars) ** 2))),
        rating_spread=None if predicted_ratings is None else float(stars.std()),
        pearson=_correlation(stars, leaning),
        spearman=_correlation(rankdata(stars), rankdata(leaning)),
        rating_pearson=None
        if predicted_ratings is None
        else _correlation(stars, predicted_ratings),
    )


def _ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def _mean(values: Sequence[float]) -> float | None:
    return _ratio(sum(values), len(values))


def _interval(right: int, count: int) -> tuple[float, float] | None:
    if not count:
        return None
    low, high = wilson_interval(right, count)
    return float(low), float(high)


def _auc(members: NDArray[np.bool_], probabilities: Floats) -> float | None:
    count = int(members.sum())
    wins = rankdata(probabilities)[members].sum() - count * (count + 1) / 2
    return _ratio(wins, count * (len(members) - count))


def _correlation(one: Floats, other: Floats) -> float | None:
    if len(one) < 2 or not np.ptp(one) or not np.ptp(other):
        return None
    return float(np.corrcoef(one, other)[0, 1])
