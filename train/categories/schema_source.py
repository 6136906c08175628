"""Wraps any source of spans, so that its answers follow a user's schema."""

from collections.abc import Iterable, Iterator
from copy import copy
from itertools import chain, islice

import msgspec
from msgspec import structs

from goldspan.corpora import Location, Review, as_reviews
from goldspan.corpora.categories import category_pairs, without_categories
from goldspan.corpora.notes import note
from goldspan.corpora.schema import Schema
from goldspan.corpora.shards import shards
from goldspan.rules import Pack
from goldspan.rules.labeller import plain_rules
from goldspan.rules.source import SpanSource
from goldspan.syntax import Analysis
from goldspan.syntax.language import ENGLISH, language_of
from goldspan.syntax.language_filter import Reads, is_read
from goldspan.train.foreign_reviews import ForeignReviews, warn_of_too_few

from .model import CategoryModel
from .own_labels import Relabeller

# So many reviews show whether a corpus has the categories of a schema, or those of another.
_SAMPLE = 1000


class SchemaApplier:
    """Call it on a shard of tagged reviews to make them follow `schema`.

    `source` is what tagged them, if that is known. English is matched through a sentence encoder
    if that is a tagger with an encoder. A review keeps its categories if they are all the schema's,
    or those of a tagger that has learned the schema's.
    """

    def __init__(self, schema: Schema, source: SpanSource | None = None) -> None:
        encoder = getattr(getattr(source, "network", None), "encoder", None) is not None
        self._source, self._names = source, set(schema.categories)
        self.categories = CategoryModel(schema.categories, encoder) if schema.categories else None
        self._keeps = True
        if self.categories and isinstance(
            own := getattr(source, "categories", None), CategoryModel
        ):
            self._keeps = self._names <= own.definitions.keys()
            self._names.update(own.definitions if self._keeps else ())
            if not self._keeps:
                note(
                    "The tagger has learned other categories, so the schema's descriptions decide."
                )
        self._relabel = Relabeller(schema, encoder=encoder) if schema.labels else None
        for line in self._relabel.describe(source.labels) if self._relabel and source else ():
            note(line)
        self._foreign = ForeignReviews()
        self._matchers = [self._relabel.matcher] if self._relabel and self._relabel.matcher else []
        if self.categories and not (self._keeps and getattr(source, "categories", None)):
            self._matchers.append(self.categories.matcher)

    def __call__(self, reviews: list[Review]) -> list[Review]:
        """Return copies of the reviews with the schema's labels and categories."""
        matched = [review for review in reviews if self._needs_matching(review)]
        if all(matcher.in_english for matcher in self._matchers):
            foreign = sum(language_of(review) != ENGLISH for review in matched)
            self._foreign.add(foreign, len(reviews))
            if foreign and not self._foreign.are_read:
                warn_of_too_few("are not matched with the schema")
                return self.where_read(ENGLISH.__eq__, reviews)
        return self._apply(reviews)

    def where_read(self, reads: Reads, reviews: list[Review]) -> list[Review]:
        """Apply the schema in the languages that `reads` accepts.

        Another review gets no categories, and is left unlabelled if it needs labels.
        """
        left = {
            at: self._unmatched(review)
            for at, review in enumerate(reviews)
            if self._needs_matching(review) and not is_read(reads, review)
        }
        done = iter(self._apply([each for at, each in enumerate(reviews) if at not in left]))
        return [left[at] if at in left else next(done) for at in range(len(reviews))]

    def prepare(self, reviews: list[Review]) -> bool:
        """Load what these reviews will need, and say whether anything was not loaded before."""
        return sum(matcher.prepare(reviews) for matcher in self._matchers) > 0

    def stream(self, reviews: Iterable[Review]) -> Iterator[Review]:
        """Apply the schema to any number of reviews, a shard at a time."""
        rest = iter(reviews)
        first = list(islice(rest, _SAMPLE if self.categories else 0))
        if self._keeps and (given := {n for each in first for n, _ in category_pairs(each) or ()}):
            self._keeps = given <= self._names
            note(
                "Reviews that have the schema's categories keep them. To match new descriptions, "
                "give the untagged reviews."
                if self._keeps
                else f"The schema has no {min(given - self._names)}, so categories are given anew."
            )
        return chain.from_iterable(map(self, shards(chain(first, rest))))

    def _apply(self, reviews: list[Review]) -> list[Review]:
        # Categories go first, since they draw on spans that the schema's labels may leave out.
        lacking = [at for at, review in enumerate(reviews) if self._lacks_categories(review)]
        if lacking and self.categories:
            done = self.categories.annotate([reviews[at] for at in lacking], self._judge)
            new = dict(zip(lacking, done, strict=True))
            reviews = [new.get(at, review) for at, review in enumerate(reviews)]
        return self._relabel(reviews) if self._relabel else reviews

    def _needs_matching(self, review: Review) -> bool:
        if review.spans is None:
            return False
        return self._lacks_categories(review) or self._lacks_labels(review)

    def _unmatched(self, review: Review) -> Review:
        if self._lacks_categories(review):
            review = without_categories(review)
        if self._lacks_labels(review):
            return structs.replace(review, spans=None, links=None, marked=None)
        return self._relabel([review])[0] if self._relabel else review

    def _lacks_labels(self, review: Review) -> bool:
        return bool(self._relabel and self._relabel.open_labels(review))

    def _lacks_categories(self, review: Review) -> bool:
        if self.categories is None:
            return False
        pairs = category_pairs(review) if self._keeps else None
        return pairs is None or any(name not in self._names for name, _ in pairs)

    def _judge(self, reviews: list[Review]) -> tuple[list[Review], Analysis | None]:
        source = self._source if self._source and self._source.gives_polarity else plain_rules()
        return source.add_sentiment(reviews)


class SchemaSource(SpanSource):
    """Marks spans with `source`, and then makes them follow `schema`."""

    schema: Schema

    def __init__(self, source: SpanSource, schema: Schema) -> None:
        self.source, self.schema = source, schema
        self.labels = list(schema.labels or source.labels)
        self._applier = SchemaApplier(schema, source)

    def label(self, reviews: list[Review], /) -> list[Review]:
        """Return the reviews with their spans."""
        return self.annotate_all(as_reviews(reviews, keep_spans=False))

    def annotate(self, reviews: list[Review]) -> tuple[list[Review], Analysis | None]:
        """Label one shard."""
        tagged, analysis = self.source.annotate(reviews)
        return self._applier.where_read(self.reads, tagged), analysis

    def add_sentiment(self, reviews: list[Review]) -> tuple[list[Review], Analysis | None]:
        """Give the spans of one shard polarity and links, in place of any that they have."""
        tagged, analysis = self.source.add_sentiment(reviews)
        return self._applier.where_read(self.reads, tagged), analysis

    def adapted(self, reviews: Iterable[Review]) -> tuple[SpanSource, Iterator[Review]]:
        """Return a copy whose source has learned from the first reviews, and all of them again."""
        adapted = copy(self)
        adapted.source, rest = self.source.adapted(reviews)
        return adapted, rest

    def digest(self) -> bytes | None:
        """Hash the source and the schema."""
        own = self.source.digest()
        return own and own + msgspec.json.encode(self.schema)

    # All else is the source's.

    @property
    def max_workers(self) -> int | None:  # type: ignore[override]
        """Return 1 if the source must stay in the calling process."""
        return self.source.max_workers

    @property
    def gives_polarity(self) -> bool:
        """Say whether the source gives polarity."""
        return self.source.gives_polarity

    @property
    def is_slow(self) -> bool:
        """Say whether the source is slow."""
        return self.source.is_slow

    @property
    def rule_pack(self) -> Pack | None:
        """Return the source's pack."""
        return self.source.rule_pack

    @property
    def input_files(self) -> list[Location]:
        """Return the files that the source was made from."""
        return self.source.input_files

    def reads(self, language: str) -> bool:
        """Say whether the source reads the language with this code."""
        return self.source.reads(language)

    def was_trained_on(self, text: str) -> bool:
        """Say whether the source learned from `text`."""
        return self.source.was_trained_on(text)

    def cost(self, review: Review) -> int:
        """Return what a review costs the source."""
        return self.source.cost(review)

    def shards(self, reviews: Iterable[Review]) -> Iterator[list[Review]]:
        """Cut the reviews into the source's shards, and load encoders here, not in each worker."""
        for shard in self.source.shards(reviews):
            if self._applier.prepare([review for review in shard if is_read(self.reads, review)]):
                yield []
            yield shard

    def warm_up(self) -> None:
        """Load what the source needs."""
        self.source.warm_up()
