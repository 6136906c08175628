"""A recommender's answers, as users see them."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Self

from msgspec import Struct

from goldspan.corpora.results import Result, frame_of

if TYPE_CHECKING:
    from pandas import DataFrame

# The columns of a table of recommendations, after the one that says whose list it is.
COLUMNS = {
    "item": str,
    "rank": int,
    "score": float,
    "title": str,
    "reasons": str,
    "quote": str,
    "reviewers_say": str,
}


class Quote(Struct, frozen=True):
    """A passage, `text`, that stands word for word in the review whose id is `review`."""

    text: str
    review: str
    user: str | None


class Reason(Struct, frozen=True, omit_defaults=True):
    """One reason for a recommendation.

    `counts` holds the numbers that `text` states, and `about` names the aspect, tag, item or user.
    """

    kind: str
    text: str
    # What it adds to the score. None where it only describes, as for similar items.
    weight: float | None
    about: str | None = None
    counts: dict[str, float] = {}
    quote: Quote | None = None


class Recommendation(Result, Struct, frozen=True):
    """One item of a list, with its `rank` (from 1), its score and its reasons.

    `reviewers_say` holds praise, complaints and caveats that did not put it there.
    """

    item: str
    rank: int
    score: float
    title: str | None
    reasons: list[Reason]
    reviewers_say: list[Reason] = []

    @property
    def name(self) -> str:
        """Return the title, or the id where there is none."""
        return self.title or self.item

    @classmethod
    def tabulate(cls, results: Sequence[Self]) -> "DataFrame":
        """Return a row for each, with COLUMNS."""
        return frame_of(COLUMNS, [each.cells() for each in results])

    def cells(self) -> tuple[Any, ...]:
        """Return its values for COLUMNS."""
        quotes = (each.quote.text for each in (*self.reasons, *self.reviewers_say) if each.quote)
        reasons, said = (
            " | ".join(each.text for each in told) for told in (self.reasons, self.reviewers_say)
        )
        return self.item, self.rank, self.score, self.title or "", reasons, next(quotes, ""), said


class RecommendationList(Result, Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A ranked list. It can be indexed, looped over and printed."""

    heading: str
    user: str | None = None
    # True where `user` has no review, so that the list is the one for anyone.
    unknown_user: bool = False
    # The item that the others are similar to.
    like: str | None = None
    # Says so if wishes left the list short or empty.
    note: str | None = None
    recommendations: list[Recommendation]

    @property
    def owner(self) -> tuple[str, str]:
        """Return the name and the value of the column that says whose list it is."""
        return ("user", self.user or "") if self.like is None else ("similar_to", self.like)

    @classmethod
    def tabulate(cls, results: Sequence[Self]) -> "DataFrame":
        """Return the lists as one DataFrame, with the columns of the CSV file."""
        rows = [(each.owner[1], *found.cells()) for each in results for found in each]
        return frame_of({results[0].owner[0] if results else "user": str} | COLUMNS, rows)

    def __iter__(self) -> Iterator[Recommendation]:
        return iter(self.recommendations)

    def __len__(self) -> int:
        return len(self.recommendations)

    def __getitem__(self, place: int) -> Recommendation:
        return self.recommendations[place]

    def __str__(self) -> str:
        return "\n".join(text for _, text in self.lines())

    def lines(self) -> Iterator[tuple[str, str]]:
        """Yield each printed line with its role: heading, item, reason, remark or quote."""
        yield "heading", self.heading
        for each in self:
            named = (
                f"{each.title} [{each.item}]" if each.title not in (None, each.item) else each.item
            )
            yield "item", f"{each.rank:>2}. {named}"
            for reason in (*each.reasons, *each.reviewers_say):
                if reason in each.reasons:
                    yield "reason", f"    - {reason.text}"
                else:
                    yield "remark", f"    Reviewers say: {reason.text}"
                if reason.quote:
                    yield "quote", f"      “{reason.quote.text}”"
        if self.note or not self.recommendations:
            yield "reason", self.note or "Nothing to recommend."
