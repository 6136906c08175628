"""Holds a summary of praise and blame: the scores of aspects, overall and for each item."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal, get_type_hints

from msgspec import Struct, field, structs

from goldspan.corpora.results import Result, frame_of

from .cells import Quote

if TYPE_CHECKING:
    from pandas import DataFrame

SUMMARY_VERSION = 1

Verdict = Literal["praised", "blamed"]
# Where counts come from: a tagger, labels that state no doubt, or a tagger and a validated sample.
Basis = Literal["tagger", "labels", "corrected"]


class Correction(Struct, frozen=True, gc=False):
    """Holds the 95% intervals of corrected counts, and the counts that the tagger gave."""

    praise_low: int
    praise_high: int
    blame_low: int
    blame_high: int
    tagged_praise: int
    tagged_blame: int


class AspectScore(Struct, frozen=True, gc=False):
    """Counts the reviews that mention, praise and blame one aspect.

    A review that neither praises nor blames it is neutral or evenly mixed.
    """

    aspect: str
    reviews: int
    praise: int
    blame: int
    # Praise as a share of praise and blame, with its 95% interval. None without either.
    share: float | None
    low: float | None
    high: float | None
    # Set where the interval lies on one side of a half.
    verdict: Verdict | None
    praise_words: list[str]
    blame_words: list[str]
    praise_quotes: list[Quote]
    blame_quotes: list[Quote]
    # Set where the figures above are corrected by a validated sample.
    correction: Correction | None = None


class CategoryScore(AspectScore, frozen=True):
    """Counts the reviews of a category, and holds its commonest `aspects`.

    `aspect` is the category's name, which JSON calls `category`.
    """

    aspect: str = field(name="category")
    aspects: list[AspectScore] = []


class ItemSummary(Struct, frozen=True):
    """Holds the scores of one item's aspects."""

    item: str
    title: str | None
    reviews: int
    # From the most often judged down.
    aspects: list[AspectScore]
    categories: list[CategoryScore] = []


class AspectSummary(Result, Struct, frozen=True, kw_only=True):
    """Holds the scores of the aspects, over all reviews and for each item."""

    v: int = SUMMARY_VERSION
    reviews: int
    # Copies of a review, which `reviews` and `overall` leave out.
    duplicates: int
    counts: Basis = "tagger"
    # The size of the random sample that corrects the counts.
    validated: int = 0
    overall: list[AspectScore]
    # The sums by aspect category, if the reviews have categories.
    categories: list[CategoryScore] = []
    # The commonest terms of each aspect in `overall`.
    terms: dict[str, list[str]]
    # From the most reviewed down. `item_count` includes those past the limit.
    items: list[ItemSummary]
    item_count: int

    def to_frame(self, *, categories: bool = False) -> "DataFrame":
        """Return a row for each aspect, or with `categories` for each category.

        The rows of all reviews come first and have no `item`. Those of each item follow.
        """
        columns = self.columns()
        frame = frame_of(columns, self.rows(categories=categories))
        return frame.rename(columns={"aspect": "category"}) if categories else frame

    def columns(self) -> dict[str, Any]:
        """Return the name and type of each value in `rows`."""
        types = {"item": str | None, "title": str | None, "item_reviews": int}
        for name, hint in list(get_type_hints(AspectScore).items())[:-1]:
            types[name] = str if name.endswith(("_words", "_quotes")) else hint
        return types | dict.fromkeys(
            Correction.__struct_fields__ * bool(self.validated), int | None
        )

    def rows(self, *, categories: bool = False) -> Iterator[tuple[Any, ...]]:
        """Yield the rows of `to_frame`, for aspects or else for `categories`."""
        whole = ItemSummary("", None, self.reviews, self.overall, self.categories)
        blank = (None,) * len(Correction.__struct_fields__) * bool(self.validated)
        for item in (whole, *self.items):
            for each in item.categories if categories else item.aspects:
                yield (
                    *(item.item or None, item.title, item.reviews),
                    *(each.aspect, each.reviews, each.praise, each.blame),
                    *(each.share, each.low, each.high, each.verdict),
                    "; ".join(each.praise_words),
                    "; ".join(each.blame_words),
                    "\n".join(quote.text for quote in each.praise_quotes),
                    "\n".join(quote.text for quote in each.blame_quotes),
                    *(structs.astuple(each.correction) if each.correction else blank),
                )
