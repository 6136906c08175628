"""Fine-tuned BERT and RoBERTa in a cascade: the second gets what the first is unsure of."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np
import torch
from msgspec import Meta

from goldspan.corpora import Review
from goldspan.corpora.notes import note_step
from goldspan.nets.loop import Schedule
from goldspan.nets.threads import one_thread
from goldspan.train.sentiment.method import (
    Examples,
    Floats,
    Method,
    Predictions,
    Range,
    Run,
    SentimentSettings,
)
from goldspan.train.sentiment.stacked.model import Stacked, StackedSettings
from goldspan.train.sentiment.stacked.phrases import TokenizedTexts
from goldspan.train.sentiment.stacked.targets import make_fold_targets
from goldspan.train.sentiment.word_lists import OPINIONS, built_in_list
from goldspan.train.settings import Count, Rate

from .classifier import EncoderClassifier
from .review_encoder import ReviewEncoder

Pieces = Annotated[int, Meta(ge=16)]
_CLASSIFIERS, _HINTS, _WORDS = ("first", "second"), "hints", "opinion-words.json"


class EncodersSettings(SentimentSettings, frozen=True):
    """The settings of the method `encoders`."""

    # Each is a Hugging Face name or a folder, with the layers used and the word pieces read.
    first: str = "google-bert/bert-base-uncased"
    first_layers: Count = 9
    first_pieces: Pieces = 64
    second: str = "FacebookAI/roberta-base"
    second_layers: Count = 12
    second_pieces: Pieces = 256
    # The first's prediction stands if its class is at least this likely.
    sure: Annotated[float, Meta(ge=0, le=1)] = 0.98
    # Whether both also weigh what the stacked method finds in the whole text.
    hints: bool = True
    tuned_layers: Count = 1
    epochs: Count = 2
    learning_rate: Rate = 1e-4


class Encoders(Method[EncodersSettings]):
    """Classifies with a small encoder, and again with a larger one where that is not confident."""

    Settings = EncodersSettings
    has_encoder = True
    space = {  # noqa: RUF012
        "sure": Range(0.7, 1.0),
        "tuned_layers": Range(1, 4),
        "epochs": Range(1, 6),
        "learning_rate": Range(1e-5, 3e-4, log=True),
    }

    @torch.random.fork_rng([])
    def fit(self, train: Examples, dev: Examples, run: Run) -> None:
        settings, examples = self.settings, train + dev
        # Both are loaded now, so that a wrong name fails before any work.
        self._classifiers = [
            EncoderClassifier(ReviewEncoder(source, *sizes), self.task).to(run.device).eval()
            for source, sizes in zip((settings.first, settings.second), self._sizes, strict=True)
        ]
        self._words, self._stacked = built_in_list(OPINIONS), self._make_stacked()
        if self._stacked:
            self._stacked.fit(train, dev, Run(run.seed))
        hints = _as_features(self._stacked.held_out if self._stacked else None, len(examples))
        targets = make_fold_targets(examples, self.task, TokenizedTexts(examples.texts), run.seed)
        in_dev = np.arange(len(examples)) >= len(train)
        schedule = Schedule(settings.epochs, settings.learning_rate, warmup=0.1, clip=1.0)
        costs, done = [layers * pieces for layers, _, pieces in self._sizes], 0.0
        for name, classifier, cost in zip(_CLASSIFIERS, self._classifiers, costs, strict=True):

            def advance(count: int, cost: int = cost) -> None:
                nonlocal done
                done += count / len(examples) * cost / sum(costs)
                run.on_step(done)

            note_step(f"Reading {len(examples):,} reviews with {getattr(settings, name)}.")
            digests = classifier.encoder.digest(examples.texts, self._words, advance)
            classifier.fit(
                digests, hints, examples, in_dev, targets, replace(schedule, seed=run.seed), run
            )

    def predict(self, reviews: Sequence[Review]) -> Predictions:
        texts = [review.text for review in reviews]
        hints = _as_features(self._stacked.predict(reviews) if self._stacked else None, len(texts))

        def ask(classifier: EncoderClassifier, rows: Sequence[int]) -> Predictions:
            with one_thread():
                some = [texts[row] for row in rows]
                digests = classifier.encoder.digest(some, self._words, lambda count: None)
                return classifier.predict(digests, hints[list(rows)])

        probabilities, ratings = ask(self._classifiers[0], range(len(texts)))
        if unsure := np.flatnonzero(probabilities.max(1) < self.settings.sure).tolist():
            probabilities[unsure], again = ask(self._classifiers[1], unsure)
            if ratings is not None:
                ratings[unsure] = again
        return Predictions(probabilities, ratings)

    def save(self, folder: Path) -> None:
        (folder / _WORDS).write_bytes(msgspec.json.encode(self._words))
        for name, part in zip(
            (*_CLASSIFIERS, _HINTS), (*self._classifiers, self._stacked), strict=True
        ):
            if part is not None:
                (folder / name).mkdir()
                part.save(folder / name)

    def load(self, folder: Path, device: str = "cpu") -> None:
        self._words = msgspec.json.decode((folder / _WORDS).read_bytes(), type=dict[str, float])
        self._classifiers = [
            EncoderClassifier.load(folder / name, self.task, *sizes).to(device)
            for name, sizes in zip(_CLASSIFIERS, self._sizes, strict=True)
        ]
        self._stacked = self._make_stacked()
        if self._stacked:
            self._stacked.load(folder / _HINTS)

    @property
    def _sizes(self) -> list[tuple[int, int, int]]:
        settings = self.settings
        return [
            (settings.first_layers, settings.tuned_layers, settings.first_pieces),
            (settings.second_layers, settings.tuned_layers, settings.second_pieces),
        ]

    def _make_stacked(self) -> Stacked | None:
        return Stacked(StackedSettings(), self.task) if self.settings.hints else None


def _as_features(predicted: Predictions | None, count: int) -> Floats:
    if predicted is None:
        return np.empty((count, 0))
    logs = np.log(predicted.probabilities + 1e-12)
    odds = logs[:, 1:] - logs[:, :1]
    return odds if predicted.ratings is None else np.column_stack([odds, predicted.ratings])
