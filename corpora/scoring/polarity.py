"""Scores predicted polarity, and the links between opinions and their targets."""

from collections import Counter, defaultdict
from collections.abc import Sequence, Set
from typing import TYPE_CHECKING, get_args

from msgspec import Struct, structs

from goldspan.corpora.files.inputs import Inputs
from goldspan.corpora.read import reviews_in
from goldspan.corpora.record import Polarity, Review
from goldspan.corpora.results import Result, frame_of

from .categories import CategoryScores, CategoryTally
from .spans import Join, Score, SpanScores, SpanTally, distinct_spans

if TYPE_CHECKING:
    from pandas import DataFrame


FOUR_CLASSES: tuple[str, ...] = get_args(Polarity)
THREE_CLASSES = tuple(name for name in FOUR_CLASSES if name != "conflict")
# What a confusion table calls a prediction that has no polarity.
NO_POLARITY = "none"

_Confusion = Counter[tuple[str, str]]
_Pair = tuple[tuple[int, int, str] | None, tuple[int, int]]


class ClassScores(Struct, frozen=True):
    """Scores a classification. `macro_f1` is over the classes that either side uses."""

    accuracy: float
    macro_f1: float
    spans: int
    classes: dict[str, Score]

    @classmethod
    def of(cls, confusion: _Confusion, names: Sequence[str]) -> "ClassScores":
        """Score the classes in `names`, from counts of (gold, predicted) pairs.

        Gold spans of other classes are left out. To predict another class is an error.
        """
        gold: Counter[str] = Counter()
        predicted: Counter[str] = Counter()
        for (wanted, found), count in confusion.items():
            if wanted in names:
                gold[wanted] += count
                predicted[found] += count
        classes = {
            name: Score.of(confusion[name, name], gold[name], predicted[name])
            for name in names
            if gold[name] or predicted[name]
        }
        return cls(
            accuracy=sum(score.correct for score in classes.values()) / (gold.total() or 1),
            macro_f1=sum(score.f1 for score in classes.values()) / (len(classes) or 1),
            spans=gold.total(),
            classes=classes,
        )


class PolarityScores(Result, Struct, frozen=True):
    """Scores polarity on the spans that match exactly.

    `three_classes` leaves out gold `conflict`, `four_classes` keeps it, and `labels` is by label.
    `span_and_polarity` is over all spans, and needs the edges, label and polarity to be right.
    """

    three_classes: ClassScores
    four_classes: ClassScores
    # In three classes.
    labels: dict[str, ClassScores]
    # Counts by gold polarity, then by predicted polarity.
    confusion: dict[str, dict[str, int]]
    # Gold spans with a polarity, those of them that were found, and those of these in conflict.
    gold: int
    matched: int
    conflict: int
    # Over all spans, found or not: edges, label and polarity must all be right.
    span_and_polarity: Score

    def to_frame(self) -> "DataFrame":
        """Return a row for each polarity."""
        scores = self.four_classes.classes
        return frame_of(Score, scores.values(), polarity=scores)


class LinkScores(Result, Struct, frozen=True):
    """Scores links, as (target, opinion) `pairs` and as `triplets` with their polarity."""

    pairs: Score
    # None if no gold link has a polarity.
    triplets: Score | None
    # The triplets whose target is a span. They are all of them unless `null_targets`.
    explicit_triplets: Score | None
    # Whether the gold links opinions to the whole. If not, it says nothing about such links.
    null_targets: bool
    # Gold reviews without `links`, which are left out.
    unlinked: int
    # Predicted links left out, because the gold says nothing about their kind of target.
    unmarked: int

    def to_frame(self) -> "DataFrame":
        """Return a row for pairs, and for each kind of triplet that was scored."""
        names = [n for n in ("pairs", "triplets", "explicit_triplets") if getattr(self, n)]
        return frame_of(Score, (getattr(self, name) for name in names), unit=names)


class CorpusScores(SpanScores, frozen=True):
    """Adds `polarity`, `links` and `categories` to the span scores.

    Each is None if the gold has none, and `categories` also if the predictions have none.
    """

    polarity: PolarityScores | None
    links: LinkScores | None
    categories: CategoryScores | None = None


def score_reviews(gold: Inputs, predicted: Inputs) -> CorpusScores:
    """Score spans, polarity, links and categories in one pass over the `predicted` reviews.

    They are joined to the `gold` reviews by id, as in `score_spans`.
    """
    join = Join(reviews_in(gold))
    spans, polarity, links = SpanTally(join), _PolarityTally(join), _LinkTally(join)
    categories = CategoryTally()
    join.feed(reviews_in(predicted), spans, polarity, links, categories)
    return CorpusScores(
        **structs.asdict(spans.scores()),
        polarity=polarity.scores(),
        links=links.scores(),
        categories=categories.scores(),
    )


def score_polarity(gold: Inputs, predicted: Inputs) -> PolarityScores | None:
    """Score the polarity of `predicted` spans. Return None if no `gold` span has one.

    The reviews are joined by id, as in `score_spans`.
    """
    join = Join(reviews_in(gold))
    tally = _PolarityTally(join)
    join.feed(reviews_in(predicted), tally)
    return tally.scores()


def score_links(gold: Inputs, predicted: Inputs) -> LinkScores | None:
    """Score `predicted` links by pair F1 and ASTE's triplet F1, or return None if `gold` has none.

    The reviews are joined by id, as in `score_spans`.
    """
    join = Join(reviews_in(gold))
    tally = _LinkTally(join)
    join.feed(reviews_in(predicted), tally)
    return tally.scores()


class _PolarityTally:
    def __init__(self, join: Join) -> None:
        self.join = join
        self.labels = {s.label for r in join.gold.values() for s in r.spans or () if s.polarity}
        self.confusion: defaultdict[str, _Confusion] = defaultdict(Counter)
        self.gold: Counter[str] = Counter()
        self.spurious = 0

    def add(self, gold: Review, predicted: Review) -> None:
        labels = self.labels.intersection(self.join.marked(gold))
        wanted, found = distinct_spans(gold, labels), distinct_spans(predicted, labels)
        if wanted and not any(span.polarity for span in wanted.values()):
            return  # Nobody judged this review's polarity.
        self.spurious += len(found.keys() - wanted.keys())
        for key, span in wanted.items():
            if span.polarity:
                self.gold[span.polarity] += 1
                if key in found:
                    guess = found[key].polarity or NO_POLARITY
                    self.confusion[span.label][span.polarity, guess] += 1

    def scores(self) -> PolarityScores | None:
        if not self.labels:
            return None
        confusion: _Confusion = sum(self.confusion.values(), Counter())
        three = ClassScores.of(confusion, THREE_CLASSES)
        return PolarityScores(
            three_classes=three,
            four_classes=ClassScores.of(confusion, FOUR_CLASSES),
            labels={
                label: ClassScores.of(self.confusion[label], THREE_CLASSES)
                for label in sorted(self.labels)
            },
            confusion={
                wanted: {found: confusion[wanted, found] for found in (*FOUR_CLASSES, NO_POLARITY)}
                for wanted in FOUR_CLASSES
            },
            gold=self.gold.total(),
            matched=confusion.total(),
            conflict=confusion.total() - three.spans,
            span_and_polarity=Score.of(
                sum(score.correct for score in three.classes.values()),
                self.gold.total() - self.gold["conflict"],
                three.spans + self.spurious,
            ),
        )


class _LinkTally:
    def __init__(self, join: Join) -> None:
        self.join = join
        links = [link for review in join.gold.values() for link in review.links or ()]
        self.linked, self.judged = bool(links), any(link.polarity for link in links)
        self.null_targets = any(link.target is None for link in links)
        self.counts = {kind: [0, 0, 0] for kind in ("pairs", "triplets", "explicit")}
        self.unlinked = self.unmarked = 0

    def add(self, gold: Review, predicted: Review) -> None:
        if gold.links is None:
            self.unlinked += 1
            return
        marked = self.join.marked(gold)
        wanted, offered = link_triplets(gold), link_triplets(predicted)
        found = {
            (pair, polarity)
            for pair, polarity in offered
            if (self.null_targets if pair[0] is None else pair[0][2] in marked)
        }
        self.unmarked += len(offered) - len(found)
        self._count("pairs", {pair for pair, _ in wanted}, {pair for pair, _ in found})
        unjudged = {pair for pair, polarity in wanted if polarity is None}
        sides = [{each for each in side if each[0] not in unjudged} for side in (wanted, found)]
        self._count("triplets", *sides)
        self._count("explicit", *({each for each in side if each[0][0]} for side in sides))

    def _count(self, kind: str, wanted: Set[object], found: Set[object]) -> None:
        for place, members in enumerate((wanted & found, wanted, found)):
            self.counts[kind][place] += len(members)

    def scores(self) -> LinkScores | None:
        if not self.linked:
            return None
        return LinkScores(
            pairs=Score.of(*self.counts["pairs"]),
            triplets=Score.of(*self.counts["triplets"]) if self.judged else None,
            explicit_triplets=Score.of(*self.counts["explicit"]) if self.judged else None,
            null_targets=self.null_targets,
            unlinked=self.unlinked,
            unmarked=self.unmarked,
        )


def link_triplets(review: Review) -> set[tuple[_Pair, Polarity | None]]:
    """Return a review's links as ((target, opinion), polarity), by their spans' offsets."""
    places = [(span.start, span.end, span.label) for span in review.spans or ()]
    return {
        (
            (None if link.target is None else places[link.target], places[link.opinion][:2]),
            link.polarity,
        )
        for link in review.links or ()
    }
