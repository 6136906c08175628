"""A fitted method with all that it needs to classify new reviews, and its folder."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, Self, get_args, get_type_hints, overload

import msgspec
import numpy as np
from msgspec import Struct, structs
from msgspec.structs import asdict
from numpy.typing import NDArray

from goldspan.corpora import ReadOptions, Review, as_reviews
from goldspan.corpora.files.model_folder import StoredFolder
from goldspan.corpora.notes import warn_counts
from goldspan.corpora.options import DEFAULT_OPTIONS
from goldspan.corpora.ratings.values import CLASSES, Scale, Sentiment
from goldspan.corpora.results import Result, Results, frame_of
from goldspan.corpora.shards import shards
from goldspan.syntax.language import ENGLISH, language_of
from goldspan.syntax.language_filter import has_learned, unread_notes

from .arrays import load_arrays, save_arrays
from .labels import Column, readable
from .method import Method, Predictions, Task
from .registry import find_method

if TYPE_CHECKING:
    from pandas import DataFrame

MODEL_VERSION = 1
CONFIG = "sentiment.json"
_METHOD, _TAGGING, _TRAINED_ON = "method", "tagging", "trained-on"
_FOLDER = StoredFolder(
    "sentiment model", "sentiment train", CONFIG, MODEL_VERSION, (_METHOD, _TAGGING, _TRAINED_ON)
)
check_destination = _FOLDER.check_destination
CLASS, SCORE, RATING = "predicted_sentiment", "sentiment_score", "predicted_rating"
# What a prediction may add to a review's `meta`.
PREDICTED = (CLASS, SCORE, *(f"p_{name}" for name in CLASSES[3]), RATING)


class ReviewTagging(Protocol):
    """Gives reviews spans with polarity."""

    @property
    def max_workers(self) -> int | None:
        """Return 1 if it must stay in the calling process."""

    def __call__(self, reviews: Iterable[Review]) -> Iterator[Review]: ...
    def save(self, folder: Path) -> None: ...


class SentimentCard(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Records what a model was trained on, and how. It is stored as sentiment.json."""

    version: int = MODEL_VERSION
    method: str
    settings: dict[str, Any]
    task: Task
    label_column: str | None
    summary_column: str | None
    verdict_scale: Scale | None
    seed: int
    # Training reviews by class.
    reviews: dict[str, int]
    # Those of the training reviews, the commonest first. A model that states none reads any.
    languages: list[str] = []


class Prediction(Result, Struct, frozen=True):
    """Holds one review's class, score, class probabilities and rating.

    A review in a language that the model does not read has only its `id` and `language`.
    """

    id: str
    sentiment: Sentiment | None
    # p(positive) - p(negative)
    score: float | None
    probabilities: dict[Sentiment, float]
    rating: float | None = None
    language: str | None = None

    @classmethod
    def tabulate(cls, results: Sequence[Self]) -> "DataFrame":
        """Return a row for each review, with a column such as `p_positive` for each class."""
        classes = {name: f"p_{name}" for name in get_args(Sentiment)}
        rows = (
            asdict(each) | {classes[name]: p for name, p in each.probabilities.items()}
            for each in results
        )
        return frame_of(get_type_hints(cls) | dict.fromkeys(classes.values(), float), rows)

    def columns(self) -> dict[str, Any]:
        """Return the prediction as the columns that `sentiment predict` writes."""
        if self.sentiment is None:
            return {}
        probabilities = {f"p_{name}": each for name, each in self.probabilities.items()}
        rating = {} if self.rating is None else {RATING: self.rating}
        return {CLASS: self.sentiment, SCORE: self.score, **probabilities, **rating}


@dataclass(repr=False)
class SentimentModel:
    """Predicts the sentiment of whole reviews. `train_sentiment` makes one.

    Call it on one text, dict or Review for a Prediction, or on many or a DataFrame for a list.
    `card` says how it was trained, and `method` is the fitted method.
    """

    card: SentimentCard
    method: Method[Any]
    # The hashes of the training texts, by which an evaluation knows them again.
    trained_on: NDArray[np.uint64]
    tagging: ReviewTagging | None = None
    # Training reviews that were left out, by the reason. It is not stored.
    left_out: dict[str, int] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"SentimentModel(method={self.card.method!r}, classes={self.card.task.classes})"

    @overload
    def __call__(
        self, data: str | dict[str, Any] | Review, options: ReadOptions = ...
    ) -> Prediction: ...
    @overload
    def __call__(self, data: Any, options: ReadOptions = ...) -> Results[Prediction]: ...
    def __call__(
        self, data: Any, options: ReadOptions = DEFAULT_OPTIONS
    ) -> Prediction | Results[Prediction]:
        reviews = as_reviews(data, options)
        found = [each for shard in shards(reviews) for each in self.predict(shard, options)]
        single = isinstance(data, str | dict | Review)
        unread = Counter(each.language for each in found if each.language)
        warn_counts(unread_notes(unread, None if single else len(found)))
        return found[0] if single else Results(found, Prediction, reviews.rows)

    def reads(self, language: str) -> bool:
        """Say whether it classifies text in `language`, a code such as "de"."""
        return has_learned(self.card.languages, language)

    def summary(self, options: ReadOptions = DEFAULT_OPTIONS) -> Column | None:
        """Return the headline's column, if it reads one, for input that is read with `options`."""
        name = self.card.summary_column
        return Column.named(name, options) if name else None

    def predict_proba(
        self, reviews: Sequence[Review], options: ReadOptions = DEFAULT_OPTIONS
    ) -> Predictions:
        """Return arrays of unrounded predictions for `reviews`, which were read with `options`.

        It does not check their language.
        """
        bare = readable(reviews, self.summary(options), self.method.reads_spans)
        return self.method.predict(list(self.tagging(bare)) if self.tagging else bare)

    def predict(
        self, reviews: Sequence[Review], options: ReadOptions = DEFAULT_OPTIONS
    ) -> list[Prediction]:
        """Return a Prediction for each of `reviews`, one batch that was read with `options`.

        Numbers are rounded, so that a file is the same on every run.
        """
        (probabilities, ratings), classes = (
            self.predict_proba(reviews, options),
            self.card.task.classes,
        )
        rows = zip(
            reviews,
            probabilities.argmax(1).tolist(),
            ((probabilities[:, -1] - probabilities[:, 0]).round(4) + 0.0).tolist(),
            probabilities.round(4).tolist(),
            [None] * len(reviews) if ratings is None else ratings.round(3).tolist(),
            strict=True,
        )
        return [
            Prediction(review.id, classes[best], score, dict(zip(classes, own, strict=True)), stars)
            if (code := language_of(review)) == ENGLISH or self.reads(code)
            else Prediction(review.id, None, None, {}, language=code)
            for review, best, score, own, stars in rows
        ]

    def save(self, folder: str | PathLike[str]) -> None:
        """Write the model into `folder`, which then needs nothing else."""
        with _FOLDER.writing(folder) as draft:
            (draft / CONFIG).write_bytes(
                msgspec.json.format(msgspec.json.encode(self.card)) + b"\n"
            )
            for part in (_METHOD, _TRAINED_ON):
                (draft / part).mkdir()
            self.method.save(draft / _METHOD)
            save_arrays(draft / _TRAINED_ON, {"keys": self.trained_on})
            if self.tagging:
                self.tagging.save(draft / _TAGGING)


def with_prediction(review: Review, prediction: Prediction) -> Review:
    """Return the review with the prediction in its `meta`, in place of any earlier one."""
    kept = {name: value for name, value in (review.meta or {}).items() if name not in PREDICTED}
    meta, language = kept | prediction.columns(), review.language or prediction.language
    return structs.replace(review, meta=meta or None, language=language)


def stored_settings(method: Method[Any]) -> dict[str, Any]:
    """Return the settings to store. Absolute paths lose their folders, since models are shared."""
    settings: dict[str, Any] = msgspec.to_builtins(method.settings)
    return {
        name: Path(value).name if isinstance(value, str) and Path(value).is_absolute() else value
        for name, value in settings.items()
    }


def load_model(
    folder: Path, find_device: Callable[..., str], load_tagging: Callable[[Path], ReviewTagging]
) -> SentimentModel:
    """Read a model's folder. `load_tagging` is called only for a method that reads spans."""
    with _FOLDER.reading(folder) as content:
        card = msgspec.json.decode(content, type=SentimentCard)
        method = find_method(card.method).configured(card.task, card.settings)
        method.load(folder / _METHOD, find_device(encoder=method.has_encoder))
        if method.reads_spans and not (folder / _TAGGING).is_dir():
            raise FileNotFoundError(f"it has no folder {_TAGGING}")
        tagging = load_tagging(folder / _TAGGING) if method.reads_spans else None
        return SentimentModel(card, method, load_arrays(folder / _TRAINED_ON)["keys"], tagging)
