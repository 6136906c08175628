"""Tunes a tagger: its default search spaces, and the training run of each trial."""

from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any

from msgspec import structs

from goldspan.corpora import GoldspanError, Review
from goldspan.corpora.notes import muted
from goldspan.nets.search_space import Choice, Range, SearchSpace
from goldspan.train.settings import VARIANTS, Settings, choose_settings, variant_name
from goldspan.train.tagger.callbacks import Callback
from goldspan.train.tagger.examples import Corpus
from goldspan.train.tagger.model import Tagger, has_sentiment
from goldspan.train.tagger.polarity_trainer import PolarityTrainer
from goldspan.train.tagger.start import Start
from goldspan.train.tagger.trainer import Trainer

from .search import Subject

# From a preset, a variant and changes, to all settings and the tagger to start from.
Choose = Callable[[str, None, Mapping[str, Any]], tuple[Settings, Start | None]]

SPAN_SPACE: SearchSpace = {
    "learning_rate": Range(1e-3, 2e-2, log=True),
    "dropout": Range(0.0, 0.6),
    "word_dropout": Range(0.0, 0.9),
    "units": Choice((32, 50, 64, 96, 128)),
}
POLARITY_SPACE: SearchSpace = {
    "polarity_rate": Range(5e-4, 2e-2, log=True),
    "polarity_dropout": Range(0.0, 0.6),
    "polarity_units": Choice((16, 32, 64, 128)),
    "polarity_reach": Range(8, 60, log=True),
}
_FINE_TUNING_RATES = Range(2e-4, 1e-2, log=True)
# The field of DevScores that holds each metric.
_POLARITY_METRICS = {"polarity": "accuracy", "pairs": "pair_f1", "triplets": "triplet_f1"}
_POLARITY_SETTINGS = [
    name for name in Settings.__struct_fields__ if name.startswith(("polarity_", "weak_"))
]


def tagger_subject(
    choose: Choose,
    preset: str | None,
    variant: str | None,
    metric: str,
    fixed: Mapping[str, Any],
    *,
    has_ranges: bool,
) -> Subject:
    """Describe a tagger's search: of the span settings for F1, else of the polarity settings.

    Unless the user `has_ranges`, a search that fine-tunes leaves the network's sizes alone.
    """
    preset = preset or ("paper" if variant else "fast")
    if variant:  # Spelt out, so that the settings file needs no more than its preset.
        chosen = choose_settings(preset, variant)
        names = VARIANTS[variant_name(variant)]
        fixed = {name: getattr(chosen, name) for name in names} | dict(fixed)
    space = SPAN_SPACE if metric == "f1" else POLARITY_SPACE
    if choose(preset, None, fixed)[1]:
        space = {
            name: _FINE_TUNING_RATES if name.endswith("_rate") else values
            for name, values in space.items()
            if has_ranges or not name.endswith("units")
        }

    def configure(changes: Mapping[str, Any]) -> Settings:
        with muted():
            return choose(preset, None, changes)[0]

    return Subject("tagger", preset, metric, space, configure, fixed)


def check_space(space: SearchSpace, metric: str) -> None:
    """Refuse to search a setting that would change the dev split, or cannot affect the metric."""
    for name in space:
        if name in ("dev_share", "raw_tokens", "polarity"):
            raise GoldspanError(f"{name} cannot be searched. Give it one value, with --set.")
        if metric == "f1" and name in _POLARITY_SETTINGS:
            raise GoldspanError(
                f"{name} has no bearing on the spans' F1. Add --metric polarity, pairs or triplets."
            )


class TaggerTrials:
    """Trains and scores each trial's tagger.

    The corpus is preprocessed once, and a span network serves all trials that leave it as it is.
    """

    def __init__(
        self,
        subject: Subject,
        choose: Choose,
        corpus: Corpus,
        dev: list[Review] | None,
        seed: int,
        device: str,
        callback: Callback,
    ) -> None:
        self.subject, self.corpus, self.dev = subject, corpus, dev
        self.seed, self.device, self.callback = seed, device, callback
        self._trainers: dict[object, Trainer] = {}
        self._last: tuple[Settings, Tagger] | None = None
        self._choose = partial(choose, subject.method, None)
        self.usual, self.start = self._choose(subject.fixed)
        if subject.metric != "f1" and not any(map(has_sentiment, corpus.reviews)):
            raise GoldspanError("The corpus holds no polarity and no links. Use --metric f1.")

    def trainer(self, settings: Settings, start: Start | None) -> Trainer:
        """Return the trainer for these settings, shared by all that preprocess in the same way."""
        reading = settings.rules, settings.rules_know_corpus, settings.needs_syntax, bool(start)
        if reading not in self._trainers:
            self._trainers[reading] = Trainer(self.corpus, settings, dev=self.dev, start=start)
        return self._trainers[reading]

    def score(self, changes: Mapping[str, Any]) -> float:
        """Train with these changes to the preset, and return the metric on the dev split."""
        trainer = self.trainer(*(chosen := self._choose(changes)))
        tagger, metric = self._span_tagger(chosen[0], trainer), self.subject.metric
        if metric != "f1":
            polarity_trainer = PolarityTrainer(
                tagger, trainer.train, trainer.held_out, trainer.start, self.corpus.silver
            )
            tagger = polarity_trainer.run(self.seed, None, self.callback)
        assert tagger.record is not None
        if metric == "f1":
            return tagger.record.dev.micro.f1
        learned = tagger.record.polarity
        value: float | None = getattr(learned.dev, _POLARITY_METRICS[metric]) if learned else None
        if value is None:
            raise GoldspanError(f"The corpus holds too little to learn and score {metric} on.")
        return value

    def _span_tagger(self, settings: Settings, trainer: Trainer) -> Tagger:
        def with_polarity(base: Settings, source: Settings) -> Settings:
            return structs.replace(base, **{n: getattr(source, n) for n in _POLARITY_SETTINGS})

        of_spans = with_polarity(settings, self.usual)
        if self._last is None or self._last[0] != of_spans:
            run = partial(trainer.run, device=self.device, callback=self.callback)
            self._last = of_spans, run(self.seed, settings=of_spans)
        tagger = replace(self._last[1], featurizer=copy(self._last[1].featurizer))
        tagger.featurizer.settings = with_polarity(tagger.settings, settings)
        return tagger
