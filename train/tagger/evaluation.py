"""How well a tagger does on labelled reviews, and where it goes wrong."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, Self, get_args

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict
from numpy.typing import NDArray

from goldspan.corpora import CorpusScores, Review, span_errors
from goldspan.corpora.results import Result, frame_of
from goldspan.corpora.scoring.polarity import score_reviews
from goldspan.corpora.scoring.spans import ErrorKind, Score, SpanError
from goldspan.rules.source import SpanSource
from goldspan.train.spans.calibration import Bin, calibration_error, reliability

from .model import Tagger
from .record import EpochRecord

if TYPE_CHECKING:
    from pandas import DataFrame


OUTCOMES = ("correct", *get_args(ErrorKind))


class Evaluation(Result, Struct, frozen=True, kw_only=True):
    """Holds a tagger's scores, errors and calibration on one corpus."""

    scores: CorpusScores
    # Polarity and links alone: the tagger is given the gold spans. None if the gold has neither.
    given_spans: CorpusScores | None
    # For each label, how its gold spans fared, and how many spurious ones it was given.
    outcomes: dict[str, dict[str, int]]
    reliability: list[Bin]
    calibration_error: float | None
    history: list[EpochRecord]
    # Reviews that the tagger was trained on.
    trained_on: int

    def to_frame(self) -> "DataFrame":
        """Return a row of exact-span scores for each label, and one for all."""
        return self.scores.to_frame()


class ComparedTagger(Result, Struct, frozen=True):
    """Holds one of several sources' evaluation, and its gain over the first."""

    model: str
    evaluation: Evaluation
    # Its micro F1 minus the first source's, and the 95% interval where there are enough reviews.
    gain: float | None
    low: float | None
    high: float | None
    # The 95% interval of its own micro F1.
    f1_low: float | None = None
    f1_high: float | None = None

    @classmethod
    def tabulate(cls, results: Sequence[Self]) -> "DataFrame":
        """Return a row for each model, with its scores over all labels and its gain."""
        intervals = dict.fromkeys(("f1_low", "f1_high", "gain", "low", "high"), float | None)
        rows = (asdict(each) | {"": each.evaluation.scores.micro} for each in results)
        return frame_of({"model": str, "": Score, **intervals}, rows)


class Comparison(NamedTuple):
    """Holds a gold review, the tagger's prediction, and where the two differ."""

    gold: Review
    predicted: Review
    errors: list[SpanError]
    # The gold, with the tagger's polarity and links on its spans.
    on_gold_spans: Review | None = None


def compare(
    gold: Sequence[Review], predicted: Sequence[Review], on_gold_spans: Sequence[Review] = ()
) -> list[Comparison]:
    """Pair each gold review with its prediction, and list the errors.

    The lists hold the same reviews in the same order, and the gold says what it marks.
    """
    on_gold: Sequence[Review | None] = on_gold_spans or [None] * len(gold)
    rows = zip(gold, predicted, on_gold, strict=True)
    return [Comparison(one, other, span_errors(one, other), judged) for one, other, judged in rows]


def summarise(comparisons: Sequence[Comparison], tagger: SpanSource) -> Evaluation:
    """Score the comparisons, and count their errors by label and kind."""
    on_gold_spans = [each.on_gold_spans for each in comparisons if each.on_gold_spans]
    gold, predicted = [each.gold for each in comparisons], [each.predicted for each in comparisons]
    scores = score_reviews(gold, predicted)
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for comparison in comparisons:
        for kind, wanted, found in comparison.errors:
            if span := wanted or found:
                counts[span.label][kind] += 1
    outcomes = {
        label: {name: counts[label][name] for name in OUTCOMES} | {"correct": score.correct}
        for label, score in scores.labels.items()
    }
    bins = reliability(*confidence_outcomes(gold, predicted))
    return Evaluation(
        scores=scores,
        given_spans=score_reviews(gold, on_gold_spans) if on_gold_spans else None,
        outcomes=outcomes,
        reliability=bins,
        calibration_error=calibration_error(bins),
        history=tagger.record.history if isinstance(tagger, Tagger) and tagger.record else [],
        trained_on=sum(tagger.was_trained_on(review.text) for review in gold),
    )


def confidence_outcomes(
    gold: Sequence[Review], predicted: Sequence[Review]
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Return each predicted span's confidence, and whether the span is right.

    Spans of a label that the gold review does not mark are left out, as are those without one.
    """
    confidences, right = [], []
    for truth, guess in zip(gold, predicted, strict=True):
        wanted = {(span.start, span.end, span.label) for span in truth.spans or ()}
        for span in guess.spans or ():
            if span.confidence is not None and (truth.marked is None or span.label in truth.marked):
                confidences.append(span.confidence)
                right.append((span.start, span.end, span.label) in wanted)
    return np.array(confidences, dtype=float), np.array(right, dtype=bool)
