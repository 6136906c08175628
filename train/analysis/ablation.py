"""Trains the paper's variants on one corpus, each with several seeds."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean, stdev

from msgspec import Struct, structs

from goldspan.corpora import Review, SpanScores, score_spans
from goldspan.corpora.scoring.spans import Score
from goldspan.nets.threads import one_thread
from goldspan.train.settings import VARIANTS
from goldspan.train.tagger.callbacks import Callback
from goldspan.train.tagger.trainer import Trainer


class Spread(Struct, frozen=True):
    """Holds one metric's value for each seed, with their mean and standard deviation."""

    mean: float
    # The sample standard deviation over the seeds; None for one seed.
    sd: float | None
    runs: list[float]

    @classmethod
    def of(cls, runs: list[float]) -> "Spread":
        """Summarise one value for each seed."""
        return cls(fmean(runs), stdev(runs) if len(runs) > 1 else None, runs)


class ScoreSpreads(Struct, frozen=True):
    """Holds precision, recall and F1 over the seeds."""

    precision: Spread
    recall: Spread
    f1: Spread

    @classmethod
    def of(cls, scores: Sequence[Score]) -> "ScoreSpreads":
        """Summarise one score for each seed."""
        return cls(
            *(Spread.of([getattr(s, name) for s in scores]) for name in cls.__struct_fields__)
        )


class VariantResult(Struct, frozen=True):
    """Holds one variant's scores on one test set, over all labels and for each."""

    variant: str
    test: str
    micro: ScoreSpreads
    labels: dict[str, ScoreSpreads]


def run_variants(
    trainer: Trainer,
    tests: Mapping[str, list[Review]],
    variants: Sequence[str],
    seeds: Sequence[int],
    device: str = "cpu",
    callback: Callback | None = None,
) -> Iterator[VariantResult]:
    """Yield a result for each variant and test set, as soon as it is known."""
    preprocessed = {name: trainer.preprocessor(reviews) for name, reviews in tests.items()}
    for variant in variants:
        settings = structs.replace(trainer.settings, **VARIANTS[variant])
        scores: dict[str, list[SpanScores]] = {name: [] for name in tests}
        for seed in seeds:
            tagger = trainer.run(seed, settings=settings, device=device, callback=callback)
            for name, reviews in tests.items():
                with one_thread():
                    predicted = tagger.predict(reviews, tagger.featurizer(preprocessed[name]))
                scores[name].append(score_spans(reviews, predicted))
        for name, runs in scores.items():
            labels = {
                label: ScoreSpreads.of([run.labels[label] for run in runs])
                for label, score in runs[0].labels.items()
                if score.gold
            }
            yield VariantResult(variant, name, ScoreSpreads.of([run.micro for run in runs]), labels)
