"""Computes precision, recall and F1 of predicted spans, and lists the errors behind them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol, get_args

from msgspec import Struct

from goldspan.corpora.errors import GoldspanError
from goldspan.corpora.files.inputs import Inputs
from goldspan.corpora.read import reviews_in
from goldspan.corpora.record import Review, Span
from goldspan.corpora.results import ALL, Result, frame_of

if TYPE_CHECKING:
    from pandas import DataFrame


ErrorKind = Literal["missed", "spurious", "boundary", "type"]


class SpanError(NamedTuple):
    """A gold span that was missed, a predicted one that is spurious, or a mismatched pair."""

    kind: ErrorKind
    gold: Span | None
    predicted: Span | None


class Score(Struct, frozen=True):
    """Holds precision, recall and F1 with their counts. A ratio over 0 is 0, as in seqeval."""

    precision: float
    recall: float
    f1: float
    correct: int
    gold: int
    predicted: int

    @classmethod
    def of(cls, correct: int, gold: int, predicted: int) -> "Score":
        """Compute the ratios from the counts."""
        f1 = 2 * correct / (gold + predicted or 1)
        return cls(correct / (predicted or 1), correct / (gold or 1), f1, correct, gold, predicted)


class SpanScores(Result, Struct, frozen=True):
    """Scores spans by exact match: overall (`micro`), by label (`labels`) and as `macro_f1`.

    `partial` and `partial_labels` also accept an overlap, and `errors` counts the errors by kind.
    """

    micro: Score
    labels: dict[str, Score]
    macro_f1: float
    # A span also counts if it overlaps a gold span of its label; each is matched once.
    partial: Score
    partial_labels: dict[str, Score]
    errors: dict[str, int]
    reviews: int
    # Gold reviews without a prediction. Their spans count as missed.
    unpredicted: int
    # Predicted reviews without labelled gold, which are left out.
    without_gold: int
    # Predicted spans left out, by label, because the gold does not mark that label.
    unmarked: dict[str, int]

    def to_frame(self) -> "DataFrame":
        """Return a row of exact-span scores for each label, and one for all."""
        scores = {**self.labels, ALL: self.micro}
        return frame_of(Score, scores.values(), label=scores)


def span_errors(
    gold: Review, predicted: Review, labels: Collection[str] | None = None
) -> list[SpanError]:
    """List in text order where one review's `predicted` spans differ from its `gold` spans.

    Only the labels that the gold marks count. If it names none, `labels` do, or else all.

    A wrong span is paired with at most one gold span: `type` if only the label differs, then
    `boundary` if they overlap under one label, then `type` if they overlap under two.
    """
    marked = labels if gold.marked is None else gold.marked
    return _errors(distinct_spans(gold, marked), distinct_spans(predicted, marked))


def score_spans(gold: Inputs, predicted: Inputs) -> SpanScores:
    """Score the spans of the `predicted` reviews against those of the `gold` reviews.

    Reviews are joined by id, and a missing prediction counts as empty. Only the labels that the
    gold marks are scored. The gold is held in memory, and the predictions are read as a stream.
    """
    join = Join(reviews_in(gold))
    tally = SpanTally(join)
    join.feed(reviews_in(predicted), tally)
    return tally.scores()


class Tally(Protocol):
    """Accumulates a score over pairs of reviews."""

    def add(self, gold: Review, predicted: Review) -> None:
        """Count one review's gold and prediction."""


class Join:
    """Pairs the labelled gold reviews with their predictions, by id."""

    def __init__(self, gold: Iterable[Review]) -> None:
        self.gold = _by_id(gold)
        self._seen = {span.label for review in self.gold.values() for span in review.spans or ()}
        self.unpredicted = self.without_gold = 0

    def marked(self, gold: Review) -> Collection[str]:
        """Return the labels that a gold review marks, or else all that the gold has."""
        if gold.spans is None:
            return ()
        return self._seen if gold.marked is None else gold.marked

    def feed(self, predicted: Iterable[Review], *tallies: Tally) -> None:
        """Show each pair to the tallies. A missing prediction is an empty one."""
        for pair in self._pairs(predicted):
            for tally in tallies:
                tally.add(*pair)

    def _pairs(self, predicted: Iterable[Review]) -> Iterator[tuple[Review, Review]]:
        scored = set()
        for review in predicted:
            if review.id not in self.gold:
                self.without_gold += 1
                continue
            if review.text != self.gold[review.id].text:
                raise GoldspanError(
                    f"review {review.id!r} has one text in the gold and another in the "
                    "predictions, so their offsets cannot be compared. "
                    "Predict from the gold file itself."
                )
            if review.spans is not None or review.aspect_categories is not None:
                yield self.gold[review.id], review
                scored.add(review.id)
        self.unpredicted = len(self.gold) - len(scored)
        for name in self.gold.keys() - scored:
            yield self.gold[name], Review(id=name, text="")


class SpanTally:
    """Counts exact matches, overlaps and errors, by label."""

    def __init__(self, join: Join) -> None:
        self.join = join
        self.counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.errors = dict.fromkeys(get_args(ErrorKind), 0)
        self.unmarked: Counter[str] = Counter()

    def add(self, gold: Review, predicted: Review) -> None:
        """Count one review's spans."""
        marked = self.join.marked(gold)
        wanted, found = distinct_spans(gold, marked), distinct_spans(predicted, marked)
        self.unmarked.update(s.label for s in predicted.spans or () if s.label not in marked)
        self.counts["gold"].update(span.label for span in wanted.values())
        self.counts["predicted"].update(span.label for span in found.values())
        self.counts["exact"].update(label for _, _, label in wanted.keys() & found.keys())
        missed, extra = _only(wanted, found), _only(found, wanted)
        self.counts["near"].update(span.label for span, _ in _pair(missed, extra, "label"))
        for error in _errors(wanted, found):
            self.errors[error.kind] += 1

    def scores(self) -> SpanScores:
        """Return the scores of the reviews so far."""
        gold, predicted, exact = (self.counts[key] for key in ("gold", "predicted", "exact"))
        partial = exact + self.counts["near"]

        def by_label(correct: Counter[str]) -> dict[str, Score]:
            labels = sorted(gold + predicted)
            return {name: Score.of(correct[name], gold[name], predicted[name]) for name in labels}

        labels = by_label(exact)
        return SpanScores(
            micro=Score.of(exact.total(), gold.total(), predicted.total()),
            labels=labels,
            macro_f1=sum(score.f1 for score in labels.values()) / (len(labels) or 1),
            partial=Score.of(partial.total(), gold.total(), predicted.total()),
            partial_labels=by_label(partial),
            errors=self.errors,
            reviews=len(self.join.gold),
            unpredicted=self.join.unpredicted,
            without_gold=self.join.without_gold,
            unmarked=dict(sorted(self.unmarked.items())),
        )


_Spans = dict[tuple[int, int, str], Span]


def _by_id(gold: Iterable[Review]) -> dict[str, Review]:
    truth: dict[str, Review] = {}
    for review in gold:
        if review.spans is None and review.aspect_categories is None:
            continue
        if review.id in truth:
            raise GoldspanError(
                f"the gold has review {review.id!r} more than once. If it is a file of answers, "
                "make one record of them with `goldspan curate`."
            )
        truth[review.id] = review
    return truth


def distinct_spans(review: Review, labels: Collection[str] | None) -> _Spans:
    """Return the spans with these labels, or all, by their offsets and label."""
    spans = (span for span in review.spans or () if labels is None or span.label in labels)
    return {(span.start, span.end, span.label): span for span in spans}


def _only(spans: _Spans, others: _Spans) -> list[Span]:
    return [spans[key] for key in sorted(spans.keys() - others.keys())]


def _errors(wanted: _Spans, found: _Spans) -> list[SpanError]:
    missed, extra = _only(wanted, found), _only(found, wanted)
    errors = [SpanError("type", *pair) for pair in _pair(missed, extra, "extent")]
    errors += [SpanError("boundary", *pair) for pair in _pair(missed, extra, "label")]
    errors += [SpanError("type", *pair) for pair in _pair(missed, extra, "nothing")]
    errors += [SpanError("missed", span, None) for span in missed]
    errors += [SpanError("spurious", None, span) for span in extra]
    return sorted(errors, key=lambda error: min(span.start for span in error[1:] if span))


def _pair(
    gold: list[Span], predicted: list[Span], same: Literal["extent", "label", "nothing"]
) -> Sequence[tuple[Span, Span]]:
    """Take overlapping pairs out of two lists that are in text order."""
    pairs, unpaired = [], []
    first = 0
    for span in gold:
        while first < len(predicted) and predicted[first].end <= span.start:
            first += 1
        at = first
        while at < len(predicted) and predicted[at].start < span.end:
            other = predicted[at]
            if other.end > span.start and (
                (other.start, other.end) == (span.start, span.end)
                if same == "extent"
                else same == "nothing" or other.label == span.label
            ):
                pairs.append((span, predicted.pop(at)))
                break
            at += 1
        else:
            unpaired.append(span)
    gold[:] = unpaired
    return pairs
