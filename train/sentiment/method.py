"""The base class of the sentiment methods, with what they are given and what they return."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from goldspan.corpora import Review
from goldspan.corpora.ratings.values import Scale, Sentiment
from goldspan.corpora.settings import make_settings
from goldspan.nets.search_space import Choice as Choice
from goldspan.nets.search_space import Range as Range

Floats = NDArray[np.float64]
NO_CLASS = -1


class SentimentSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The base of each method's settings. Every field has a default."""


class Task(Struct, frozen=True):
    """Says which classes a model predicts, and on which scale any ratings."""

    # From the worst to the best.
    classes: tuple[Sentiment, ...]
    # Set where the examples hold ratings to learn.
    scale: Scale | None = None


@dataclass(frozen=True)
class Examples:
    """Holds reviews with their targets. A review has only its id, text, language and spans."""

    reviews: list[Review]
    # Places in the task's classes. NO_CLASS is for a middling rating between two classes.
    labels: NDArray[np.intp]
    # NaN where there is none.
    ratings: Floats

    def __len__(self) -> int:
        return len(self.reviews)

    def __add__(self, other: "Examples") -> "Examples":
        return Examples(
            self.reviews + other.reviews,
            np.concatenate([self.labels, other.labels]),
            np.concatenate([self.ratings, other.ratings]),
        )

    @property
    def texts(self) -> list[str]:
        """Return the reviews' texts."""
        return [review.text for review in self.reviews]

    def take(self, rows: NDArray[np.intp]) -> "Examples":
        """Return the examples at `rows`."""
        return Examples([self.reviews[row] for row in rows], self.labels[rows], self.ratings[rows])

    def classed(self) -> "Examples":
        """Return the examples that have a class."""
        return self.take(np.flatnonzero(self.labels != NO_CLASS))


class Predictions(NamedTuple):
    """Holds class probabilities and, if the method predicts them, ratings."""

    probabilities: Floats  # (reviews, classes)
    ratings: Floats | None = None  # (reviews,)


@dataclass(frozen=True)
class Run:
    """Holds the seed, the device and the progress callback of one training."""

    seed: int = 0
    device: str = "cpu"
    # Is called with the share of the work that is done.
    on_step: Callable[[float], None] = lambda done: None


S = TypeVar("S", bound=SentimentSettings)


class Method(ABC, Generic[S]):
    """Classifies whole reviews. It is made empty, and then either fitted or loaded."""

    Settings: ClassVar[type[Any]]
    # The settings worth tuning.
    space: ClassVar[Mapping[str, Range | Choice]]
    # Whether it reads spans with polarity, and not only the text.
    reads_spans: ClassVar[bool] = False
    # Whether an encoder does its work, so that a GPU is worth using.
    has_encoder: ClassVar[bool] = False

    def __init__(self, settings: S, task: Task) -> None:
        self.settings, self.task = settings, task

    @classmethod
    def configured(cls, task: Task, changes: Mapping[str, Any] | None = None) -> Self:
        """Make the method with some settings changed. Values may be text, as typed."""
        return cls(make_settings(cls.Settings, changes), task)

    @abstractmethod
    def fit(self, train: Examples, dev: Examples, run: Run) -> None:
        """Learn from `train` and `dev`. Each holds every class, and no text of the other.

        A method may end by learning from `dev` too, so tuning must score on a third part.
        """

    @abstractmethod
    def predict(self, reviews: Sequence[Review]) -> Predictions:
        """Predict for one or more reviews, empty ones too. No result depends on the others."""

    def findings(self) -> dict[str, float]:
        """Return what was learned, if a person can read it, such as the aspects' weights."""
        return {}

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write what was learned into an empty folder, without pickle."""

    @abstractmethod
    def load(self, folder: Path, device: str = "cpu") -> None:
        """Read what `save` wrote into `folder`, onto `device`."""
