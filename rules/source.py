"""The interface of all that marks spans: rule packs, taggers and users' own classes."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec
from msgspec import structs

from goldspan.corpora import GoldspanError, Link, Location, Review, Span
from goldspan.corpora.schema import Schema
from goldspan.corpora.shards import shards
from goldspan.corpora.validate import check_and_trim_spans
from goldspan.syntax import Analysis
from goldspan.syntax.language_filter import where_read

from .pack.model import Pack


class SpanSource:
    """Marks spans in reviews. `Labeller` and `Tagger` are sources, and so is your own subclass.

    A subclass needs `labels`, the names of all that it looks for, and the method `label`. It may
    also set `max_workers`, and override `reads`, `digest` and `was_trained_on`.

    >>> class Shouts(SpanSource):
    ...     labels = ["Opinion"]
    ...     def label(self, reviews):
    ...         return [[Span(0, len(r.text), "Opinion")] * r.text.isupper() for r in reviews]
    >>> [len(r.spans) for r in Shouts().annotate([Review(id="1", text="WOW")])[0]]
    [1]
    """

    labels: list[str]
    # 1 if it must stay in the calling process, as for a GPU or an open connection.
    max_workers: int | None = None
    # False spares it the labelling of a whole pool, where a round could not choose by it.
    gives_confidence = True
    # What its labels stand for. A round that it pre-fills shows this.
    schema: Schema | None = None

    def __repr__(self) -> str:
        return f"{name_of(self)}(labels={getattr(self, 'labels', None)})"

    def label(self, reviews: list[Review], /) -> Iterable[Review | Sequence[Span] | None]:
        """Return an answer for each of `reviews`, in order.

        An answer is a list of spans, which may have a `confidence` from 0 to 1 and a `polarity`.
        It may also be the review with `spans`, `links` and `aspect_categories` set, or None to
        leave the review unlabelled.
        """
        raise GoldspanError(f"{name_of(self)} needs a method `label(self, reviews)`.")

    def reads(self, language: str) -> bool:
        """Say whether it labels text in the language with this code. English is always given."""
        return True

    def digest(self) -> bytes | None:
        """Return bytes that change whenever its answers could, or None if it cannot promise that.

        With a digest, an interrupted run of `label` or `tag` resumes where it stopped.
        """
        return None

    def was_trained_on(self, text: str) -> bool:
        """Say whether it learned from `text`, which rounds and evaluations then leave out."""
        return False

    def save(self, folder: Location, texts: Sequence[str] = ()) -> None:
        """Write it to `folder`, without the numbers and addresses that only one of `texts` has."""
        self.check_savable()

    def check_savable(self) -> None:
        """Raise an error unless `save` can write all that decides its spans."""
        raise GoldspanError(
            f"{name_of(self)} cannot be saved, since a model folder holds no code. Keep the "
            "model in memory, or let the source teach a tagger (`train_tagger(teacher=...)`) and "
            "use that."
        )

    # The rest is how goldspan's workflows run a source.

    @property
    def gives_polarity(self) -> bool:
        """Say whether `add_sentiment` works."""
        return False

    @property
    def is_slow(self) -> bool:
        """Say whether it should be given little text that is not sure to be used."""
        return True

    @property
    def rule_pack(self) -> Pack | None:
        """Return the rule pack that it is or reads, whose guideline describes its labels."""
        return None

    @property
    def input_files(self) -> list[Location]:
        """Return the files that it was made from, which no output may replace."""
        return []

    def adapted(self, reviews: Iterable[Review]) -> "tuple[SpanSource, Iterator[Review]]":
        """Return a source that has learned from the first reviews, and all of the reviews again."""
        return self, iter(reviews)

    def cost(self, review: Review) -> int:
        """Return how much of a shard a review fills. For a fast source that is its characters."""
        return len(review.text)

    def shards(self, reviews: Iterable[Review]) -> Iterator[list[Review]]:
        """Cut the reviews into shards. An empty one says that workers must copy the source anew."""
        return shards(reviews, self.cost)

    def warm_up(self) -> None:
        """Load what forked workers should share."""

    def annotate(self, reviews: list[Review]) -> tuple[list[Review], Analysis | None]:
        """Label one shard, but for the reviews in a language that it does not read.

        The shard's analysis is returned too if the source has one, and its spans lie on the tokens.
        """
        return where_read(self.reads, self._label_and_check, reviews)

    def annotate_all(self, reviews: Iterable[Review]) -> list[Review]:
        """Label any number of reviews in this process, a shard at a time."""
        return [one for shard in self.shards(reviews) if shard for one in self.annotate(shard)[0]]

    def add_sentiment(self, reviews: list[Review]) -> tuple[list[Review], Analysis | None]:
        """Give the spans of one shard polarity and links, in place of any that they have."""
        raise GoldspanError(f"{name_of(self)} cannot give polarity to spans that it did not mark.")

    def _label_and_check(self, reviews: list[Review]) -> tuple[list[Review], None]:
        bare = [structs.replace(each, spans=None, links=None, marked=None) for each in reviews]
        returned: object = self.label([structs.replace(each) for each in bare])
        answers = list(returned) if isinstance(returned, Iterable) else []
        if len(answers) != len(bare):
            raise GoldspanError(
                f"{name_of(self)}.label must return one answer for each review. It was given "
                f"{len(bare):,} and returned {len(answers):,}."
            )
        return [_with_answer(self, *pair) for pair in zip(bare, answers, strict=True)], None


def name_of(source: SpanSource) -> str:
    """Return what messages call a source, which is also the default `source` of its spans."""
    return type(source).__name__


def check_source(source: object) -> SpanSource:
    """Return `source` if it is a source of spans that states its labels."""
    if isinstance(source, type) and issubclass(source, SpanSource):
        raise GoldspanError(f"Give an instance of the class: {source.__name__}().")
    if not isinstance(source, SpanSource):
        raise GoldspanError(
            f"A {type(source).__name__} is neither a path nor a source of spans. A class of your "
            "own must be a subclass of goldspan.SpanSource."
        )
    labels = getattr(source, "labels", None)
    if not isinstance(labels, list | tuple) or not all(isinstance(each, str) for each in labels):
        raise GoldspanError(f'{name_of(source)} needs `labels`, a list such as ["Feature"].')
    return source


def _with_answer(source: SpanSource, review: Review, answer: object) -> Review:
    """Return the review with a checked copy of a source's answer."""
    if answer is None:
        return review
    if isinstance(answer, Review):
        if answer.text != review.text:
            raise GoldspanError(
                f"{name_of(source)}.label returned another text for review {review.id!r}. Keep the "
                "reviews in order, and their texts as they are."
            )
        fields = {name: getattr(answer, name) for name in ("spans", "links", "aspect_categories")}
    else:
        fields = {"spans": list(answer) if isinstance(answer, Iterable) else answer}
    try:
        given = msgspec.to_builtins(fields, enc_hook=_as_number)
        found = msgspec.convert({"id": review.id, "text": review.text, **given}, Review)
        if found.spans is None:
            return review
        found.marked = list(source.labels)
        check_and_trim_spans(found)
    except (msgspec.ValidationError, TypeError, GoldspanError) as error:
        raise GoldspanError(
            f"{name_of(source)}.label gave a wrong answer for review {review.id!r}: {error}"
        ) from None
    for span in found.spans:
        span.source = span.source or name_of(source)
        if span.confidence is not None and not 0 <= span.confidence <= 1:
            raise GoldspanError(
                f"{name_of(source)}.label gave the confidence {span.confidence} in review "
                f"{review.id!r}. It must be from 0 to 1."
            )
    spans, links = _in_text_order(found.spans, found.links)
    if found.aspect_categories is not None:
        review = structs.replace(review, aspect_categories=found.aspect_categories)
    return structs.replace(review, spans=spans, links=links, marked=found.marked)


def _as_number(value: Any) -> Any:
    """Turn NumPy's and torch's numbers into Python's."""
    if not hasattr(value, "item"):
        raise TypeError(f"it holds a {type(value).__name__}, and must be a list of Spans.")
    return value.tolist()


def _in_text_order(
    spans: list[Span], links: list[Link] | None
) -> tuple[list[Span], list[Link] | None]:
    order = sorted(range(len(spans)), key=lambda number: (spans[number].start, spans[number].end))
    place = {old: new for new, old in enumerate(order)}
    for link in links or ():
        link.opinion = place[link.opinion]
        link.target = None if link.target is None else place[link.target]
    return [spans[number] for number in order], links
