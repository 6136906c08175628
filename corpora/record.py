"""Defines the record that every stage reads and writes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

from msgspec import Struct

from .notebook import reviews_view
from .results import Result
from .review_frames import review_frame

if TYPE_CHECKING:
    from pandas import DataFrame

FORMAT_VERSION = 1
DEFAULT_LABELS = ("Person", "Movie", "Feature", "Opinion")
# These show as nothing. Like white space, they belong to no token and end no span. The second
# set adds the controls that come with text from right to left.
ZERO_WIDTH = "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"
INVISIBLE = ZERO_WIDTH + "\u061c\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"

Polarity = Literal["positive", "negative", "neutral", "conflict"]


class _Placed:
    """Gives a span room for its review's text. That is no field, so it is never stored."""

    __slots__ = ("_whole",)
    _whole: str


class Span(_Placed, Struct, omit_defaults=True, gc=False):
    """A labelled stretch of a review's text, whose words are its `text`. Offsets count code points.

    `label` is its kind, such as "Feature". `polarity` and `score` (from -1 to 1) are the sentiment
    towards it. `source` names the rule or model that found it, `confidence` is from 0 to 1, `votes`
    lists the annotators who marked it, and `category` is its aspect category.
    """

    start: int
    end: int
    label: str
    polarity: Polarity | None = None
    score: float | None = None
    source: str | None = None
    confidence: float | None = None
    votes: list[str] | None = None
    category: str | None = None

    @property
    def text(self) -> str:
        """Return the span's words, from the review in whose `spans` it was last seen."""
        try:
            return self._whole[self.start : self.end]
        except AttributeError:
            raise AttributeError("A span has a text only once it is in a review.") from None

    def within(self, text: str) -> Self:
        """Tell a span that is in no review which `text` it lies in, and return it."""
        self._whole = text
        return self

    def __repr__(self) -> str:
        fields = ((name, getattr(self, name, None)) for name in ("text", *self.__struct_fields__))
        return f"Span({', '.join(f'{name}={each!r}' for name, each in fields if each is not None)})"


class Link(Struct, omit_defaults=True, gc=False):
    """Ties an Opinion to its target, with the `polarity` that it has there.

    `target` and `opinion` are indexes into the review's spans. `target` is None for an opinion of
    the item as a whole.
    """

    target: int | None
    opinion: int
    polarity: Polarity | None = None


def renumber_links(links: Sequence[Link], kept: Sequence[int]) -> list[Link]:
    """Return the links between the spans that had the indexes `kept`, with their new indexes."""
    new = {old: number for number, old in enumerate(kept)}
    return [
        Link(None if link.target is None else new[link.target], new[link.opinion], link.polarity)
        for link in links
        if link.opinion in new and (link.target is None or link.target in new)
    ]


class AspectCategory(Struct, omit_defaults=True, gc=False):
    """An aspect category that a text has an opinion on, even if no word names it."""

    category: str
    polarity: Polarity | None = None


class Review(Result, Struct, omit_defaults=True, kw_only=True):
    """One review: a unique `id`, its `text`, and what else is known of it.

    `user` wrote it about `item`, which is called `title`, at `time`. `rating` is as the file gave
    it, and `language` is a code such as "en". `meta` keeps the input's other columns.

    `spans`, `links` and `aspect_categories` are None until they have been looked for, and empty if
    none was found. `marked` lists the labels that were looked for, and `annotator` names the person
    whose annotation this is.
    """

    id: str
    text: str
    language: str | None = None
    user: str | None = None
    item: str | None = None
    rating: int | float | str | None = None
    time: int | float | str | None = None
    title: str | None = None
    annotator: str | None = None
    marked: list[str] | None = None
    spans: list[Span] | None = None
    links: list[Link] | None = None
    aspect_categories: list[AspectCategory] | None = None
    meta: dict[str, Any] | None = None

    def to_frame(self, per: str = "span") -> "DataFrame":
        """Return a DataFrame with a row `per` "span", "review", "link" or "category"."""
        return self.tabulate([self], per)

    @classmethod
    def tabulate(cls, results: Sequence[Self], per: str = "span") -> "DataFrame":
        """Return several reviews as one DataFrame."""
        return review_frame(results, per, FORMAT_VERSION)

    view = staticmethod(reviews_view)

    def _in_brief(self, field: str) -> str:
        if field != "spans" or not all(isinstance(span, Span) for span in self.spans or ()):
            return super()._in_brief(field)
        spans = self.spans or []
        shown = [
            f"<{s.label} {s.text[:30]!r}{f' {s.polarity}' if s.polarity else ''}>"
            for s in spans[:4]
        ]
        return f"[{', '.join(shown + ['...'] * (len(spans) > 4))}]"

    def _repr_html_(self) -> str:
        return reviews_view([self])


# Returns a review's spans without telling them its text, for loops that must be fast.
stored_spans = vars(Review)["spans"].__get__


def _placed_spans(review: Review) -> Any:
    """Return a review's spans, each of which has just been told the review's text."""
    spans = stored_spans(review)
    if spans and isinstance(spans, list):
        text = review.text
        try:
            for span in spans:
                span._whole = text
        except AttributeError:
            pass  # What is no span is reported where the review is checked.
    return spans


# Doing this on each access covers every way to make, copy or change a review.
setattr(Review, "spans", property(_placed_spans, vars(Review)["spans"].__set__))  # noqa: B010


class TokenTable(NamedTuple):
    """Holds one review's tokens as parallel columns, for the formats that are written by token.

    `starts` and `ends` are their offsets, and `opens_sentence` marks each sentence's first. `pos`,
    `chunk` and `case` are their part-of-speech, chunk and letter case tags.
    """

    starts: Sequence[int]
    ends: Sequence[int]
    opens_sentence: Sequence[bool]
    pos: Sequence[str]
    chunk: Sequence[str]
    case: Sequence[str]
