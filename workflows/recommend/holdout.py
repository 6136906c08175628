"""Splits reviews before anything is learned from them, and prepares the training part alone."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from msgspec import structs

from goldspan.corpora import GoldspanError, Review
from goldspan.corpora.interactions.items import ItemFacts
from goldspan.corpora.interactions.read import Interactions
from goldspan.corpora.notes import note
from goldspan.corpora.ratings.values import ScaleLike, read_ratings
from goldspan.corpora.readers.plain.tuples import holds_tuples
from goldspan.corpora.schema import Schema
from goldspan.recommend.core.dataset import UNKNOWN, Array, Dataset
from goldspan.recommend.core.splits import held_out
from goldspan.recommend.evaluate.ablation import BILSTM_CRF
from goldspan.workflows.ensure_tagged import Tagging

from .inputs import Groups, prepare, to_dataset

if TYPE_CHECKING:
    from goldspan.rules import Labeller
    from goldspan.rules.source import SpanSource

TAUGHT = "reviews never held out, as the tagger was trained on them"
# The paper's extractors learn the spans of this much text.
_EXTRACTOR_CHARACTERS = 600_000
EXTRACTOR_SETTINGS = {"features": ("word",), "rules": None, "training_tokens": 400_000}


@dataclass
class PreparedSplit:
    """Holds one split. `reviews` are those of the training part, tagged."""

    train: Dataset
    test: Dataset
    reviews: Interactions
    seed: int


@dataclass
class Holdout:
    """Splits reviews, and only then tags them and groups their aspects, so that nothing leaks.

    Spans in the input are replaced if a source of spans is given, unless `keep_spans` is set.
    """

    found: Interactions
    kind: str = "random"
    share: float = 0.2
    source: "SpanSource | None" = None
    schema: Schema | None = None
    keep_spans: bool = False
    groups: Groups = None
    scale: ScaleLike | None = None
    workers: int | None = None
    # What the user calls `share`.
    option: str = "--test-share"
    notes: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self.notes += self.found.notes
        reviews = self.found.reviews
        if len({review.id for review in reviews}) < len(reviews):  # The parts are told by id.
            numbered = [structs.replace(each, id=str(n)) for n, each in enumerate(reviews)]
            self.found = replace(self.found, reviews=numbered)
        if not self.keep_spans:
            self._forget_spans()
        self.whole = to_dataset(self.found, scale=self.scale, notes=self.notes)
        if (self.whole.user == UNKNOWN).all():
            raise GoldspanError(
                "No review names its user, so no recommendation can be checked. "
                "Name the column with --user-column."
            )

    def held(self, seed: int, share: float | None = None) -> Array:
        """Return a mask of the rows of `whole` that are for testing."""
        held: Array = held_out(self.whole, self.kind, share or self.share, seed) & ~self._taught
        if held.all() or not (held & (self.whole.user != UNKNOWN)).any():
            raise GoldspanError(
                f"A {self.kind} split of these {len(self.whole):,} reviews leaves nothing to "
                f"{'learn from' if held.all() else 'test on'}. It needs more reviews with users."
            )
        return held

    def parts(self, count: int, seed: int = 0) -> Iterator[PreparedSplit]:
        """Yield `count` splits. By time, their shares are spread evenly around `share`."""
        room = min(self.share, 1 - self.share) * (self.kind == "time")
        for number in range(count):
            yield self.part(seed + number, self.share + room * (1 - 2 * (number + 1) / (count + 1)))

    def part(self, seed: int, share: float | None = None) -> PreparedSplit:
        """Make and prepare the split of this seed. `share` replaces the usual one."""
        held = self.held(seed, share)
        training = self._reviews(~held)
        # Fails before the slow step. The scale that the test part shows is never learned from.
        read_ratings(training, self.scale)
        tagging = Tagging(model=self.source, schema=self.schema, workers=self.workers)
        found = Interactions(list(tagging(training)), self._facts(training))
        train = prepare(found, tagging, groups=self.groups, scale=self.scale)
        test = self.whole.take(held)
        if np.isnan(self.whole.rating).all():  # Then a review's text says whether it is a like.
            test = to_dataset(Interactions(list(tagging.fit(training)(self._reviews(held)))))
        if not (test.liked & (test.user != UNKNOWN)).any():
            raise GoldspanError(
                f"None of the {len(test):,} reviews held out likes its item, so there is nothing "
                f"to find. Hold out more with {self.option}, or check --scale."
            )
        return PreparedSplit(train, test, found, seed)

    def extracted(self, part: PreparedSplit, extractor: str) -> Dataset:
        """Tag the training part again, with a BiLSTM that was trained on its own spans."""
        from goldspan.train.analysis.folds import train_on
        from goldspan.train.settings import choose_settings

        written = [each for each in part.reviews.reviews if each.spans and not holds_tuples(each)]
        if len(written) < 10:
            raise GoldspanError(
                "The paper's ablation trains taggers, which needs at least 10 training reviews "
                f"with text and spans. There are {len(written)}."
            )
        step = sum(len(each.text) for each in written) // _EXTRACTOR_CHARACTERS + 1
        settings = choose_settings(
            "fast", None, EXTRACTOR_SETTINGS | {"crf": extractor == BILSTM_CRF}
        )
        tagger = train_on([_marked(each) for each in written[::step]], settings, part.seed)
        raw = replace(part.reviews, reviews=list(map(_without_spans, part.reviews.reviews)))
        tagging = Tagging(model=tagger, workers=self.workers)
        return prepare(raw, tagging, groups=self.groups, scale=self.scale)

    def _reviews(self, rows: Array) -> list[Review]:
        wanted = {name for name, kept in zip(self.whole.ids, rows.tolist(), strict=True) if kept}
        return [review for review in self.found.reviews if review.id in wanted]

    def _facts(self, training: Sequence[Review]) -> ItemFacts:
        """Keep the item metadata of tables and training reviews. A test review's would leak."""
        of_all, facts = ItemFacts(), ItemFacts()
        of_all.learn_from_reviews(self.found.reviews)
        facts.titles = dict(self.found.items.titles.items() - of_all.titles.items())
        for item, stated in self.found.items.facts.items():
            facts.facts[item] = stated - of_all.facts[item]
        facts.learn_from_reviews(training)
        return facts

    @cached_property
    def _taught(self) -> Array:
        if self.source is None:
            return np.zeros(len(self.whole), bool)
        known = [self.source.was_trained_on(text) for text in self.whole.texts]
        taught = np.isin(self.whole.copies, self.whole.copies[known])
        self.notes += Counter({TAUGHT: int(taught.sum())})
        return taught

    def _forget_spans(self) -> None:
        tagged = [each for each in self.found.reviews if each.spans and not holds_tuples(each)]
        if tagged and self.source is None:
            self.source = _adaptive_source(tagged)
            if self.source is None:
                return
            note(
                "The spans come from the pack `generic`, which has learned from every review. They "
                "are found again for each split; --keep-spans uses them as they are."
            )
        self.found = replace(self.found, reviews=list(map(_without_spans, self.found.reviews)))


def _adaptive_source(tagged: Sequence[Review]) -> "Labeller | None":
    """Return a labeller of the built-in pack that adapts to its input, if it made these spans."""
    from goldspan.rules import Labeller
    from goldspan.rules.pack.loading import load_pack

    sources = {span.source for review in tagged for span in review.spans or ()}
    if None in sources:
        return None
    pack = load_pack("generic")
    labels = {label for review in tagged for label in review.marked or pack.labels}
    own = sources <= {rule.name for rule in pack.rules} and labels == set(pack.labels)
    return Labeller(pack) if own else None


def _without_spans(review: Review) -> Review:
    if review.spans is None or holds_tuples(review):
        return review
    return structs.replace(review, spans=None, links=None, marked=None)


def _marked(review: Review) -> Review:
    labels = sorted({"Feature", "Opinion", *(span.label for span in review.spans or ())})
    return review if review.marked else structs.replace(review, marked=labels)
