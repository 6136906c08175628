"""The default method: four linear views of a review, weighed by a model on top."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from goldspan.corpora import InputError, Review
from goldspan.corpora.privacy import counted_once
from goldspan.train.sentiment.arrays import Arrays, load_arrays, save_arrays
from goldspan.train.sentiment.method import (
    Examples,
    Method,
    Predictions,
    Range,
    Run,
    SentimentSettings,
)

from .phrases import CLOSELY, OPENING_ONLY, PLAINLY, TokenizedTexts
from .stacking import affine, apply_stack, fit_stack
from .targets import make_fold_targets
from .views import NaiveBayesView, WordCounts, fit_ridge
from .vocabulary import Vocabulary
from .word_knowledge import WordKnowledge, built_in_knowledge
from .words import TOKENIZER

Positive = Annotated[float, Meta(gt=0, le=1e6)]
# Reading closely helps where reviews are shorter than this, and costs most where they are not.
_SHORT_WORDS = 160


class StackedSettings(SentimentSettings, frozen=True):
    """The settings of the method `stacked`."""

    # The cost of an error, for phrases and for word counts.
    phrase_cost: Positive = 1.0
    word_cost: Positive = 20.0
    smoothing: Positive = 2.0
    # The power of naive Bayes's log ratio that bounds a phrase's weight.
    sharpness: Annotated[float, Meta(ge=0, le=4)] = 1.5
    vector_penalty: Positive = 1000.0
    stack_cost: Positive = 1.0
    max_phrases: Annotated[int, Meta(ge=1)] = 400_000
    # Whether rare classes are favoured as far as that raises macro F1.
    balanced: bool = True


class Stacked(Method[StackedSettings]):
    """Fits linear models on phrases, openings, word counts and word vectors, and stacks them."""

    Settings = StackedSettings
    space = {  # noqa: RUF012
        "phrase_cost": Range(0.1, 30.0, log=True),
        "word_cost": Range(1.0, 100.0, log=True),
        "smoothing": Range(0.3, 10.0, log=True),
        "sharpness": Range(0.5, 2.5),
        "vector_penalty": Range(30.0, 10_000.0, log=True),
        "stack_cost": Range(0.01, 10.0, log=True),
    }
    _learned: Arrays
    # After fitting: the predictions for train and dev, by models that had not seen them.
    held_out: Predictions

    def fit(self, train: Examples, dev: Examples, run: Run) -> None:
        settings, examples = self.settings, train + dev
        self._learned, self._vocabularies, scores = built_in_knowledge(), {}, []
        self._knowledge, tokenized = WordKnowledge(self._learned), TokenizedTexts(examples.texts)
        counts = WordCounts(tokenized, self._knowledge)
        targets = make_fold_targets(examples, self.task, tokenized, run.seed)
        short = len(tokenized.word) < _SHORT_WORDS * len(tokenized)
        self._learned["detail"] = np.array([CLOSELY if short else PLAINLY])
        self._learned["tokenizer"] = np.array([TOKENIZER])
        counted = _counted(examples.texts, tokenized)
        run.on_step(0.2)
        for name, view in self._views.items():
            prior = None
            if name == "words":
                kept = counts.public(counted)
                vocabulary = Vocabulary(np.sort(tokenized.distinct[kept]))
                rows, prior = counts.rows(vocabulary), np.empty(len(vocabulary.keys), np.float32)
                prior[vocabulary.find(tokenized.distinct[kept])] = (
                    counts.subjectivity[kept] + 1
                ) ** 2
            else:
                keys, bounds = tokenized.phrases(self._detail(name))
                once = keys if counted.all() else keys[np.repeat(counted, np.diff(bounds))]
                vocabulary = Vocabulary.of_repeated(once, settings.max_phrases)
                rows = vocabulary.matrix(keys, bounds)
                del keys, once
            learned, held_out = view.fit(rows, targets, run.seed, prior)
            self._vocabularies[name] = vocabulary
            self._learned |= {f"{name}/{part}": each for part, each in learned.items()}
            scores.append(held_out)
            run.on_step(0.6 + 0.1 * len(scores))
        meanings = counts.meanings()
        self._learned["meanings"], held_out = fit_ridge(meanings, targets, settings.vector_penalty)
        stacked = np.hstack([*scores, held_out, counts.valences()], dtype=float)
        self._learned |= fit_stack(
            stacked, examples, self.task, settings.stack_cost, settings.balanced
        )
        self.held_out = apply_stack(stacked, self._learned)

    def predict(self, reviews: Sequence[Review]) -> Predictions:
        tokenized = TokenizedTexts([review.text for review in reviews], self._tokenizer)
        counts, scores = WordCounts(tokenized, self._knowledge), []
        for name, view in self._views.items():
            vocabulary = self._vocabularies[name]
            if name == "words":
                rows = counts.rows(vocabulary)
            else:
                rows = vocabulary.matrix(*tokenized.phrases(self._detail(name)))
            learned = {part: self._learned[f"{name}/{part}"] for part in ("weights", "variances")}
            scores.append(view.score(rows, learned))
        meanings = affine(counts.meanings().astype(float), self._learned["meanings"])
        return apply_stack(np.hstack([*scores, meanings, counts.valences()]), self._learned)

    def save(self, folder: Path) -> None:
        keys = {f"{name}/keys": each.keys for name, each in self._vocabularies.items()}
        save_arrays(folder, self._learned | keys)

    def load(self, folder: Path, device: str = "cpu") -> None:
        self._learned = learned = load_arrays(folder)
        self._vocabularies = {name: Vocabulary(learned.pop(f"{name}/keys")) for name in self._views}
        self._knowledge = WordKnowledge(learned)
        if self._tokenizer > TOKENIZER:
            raise InputError("the model is from a later goldspan. Upgrade it.", folder)

    @property
    def _tokenizer(self) -> int:
        return int(self._learned.get("tokenizer", [1])[0])

    @property
    def _views(self) -> dict[str, NaiveBayesView]:
        settings = self.settings
        phrases = NaiveBayesView(settings.phrase_cost, settings.smoothing, settings.sharpness, 4)
        words = NaiveBayesView(settings.word_cost, 5, 1.5, 12, levelled=False)
        return {"phrases": phrases, "opening": phrases, "words": words}

    def _detail(self, view: str) -> int:
        return OPENING_ONLY if view == "opening" else int(self._learned["detail"][0])


def _counted(texts: list[str], tokenized: TokenizedTexts) -> NDArray[np.bool_]:
    """Say which texts are no copies. Only those with another's words need a closer look."""
    _, group, sizes = np.unique(tokenized.fingerprints(), return_inverse=True, return_counts=True)
    counted, alike = np.ones(len(texts), bool), np.flatnonzero(sizes[group] > 1)
    counted[alike] = counted_once(texts[at] for at in alike)
    return counted
