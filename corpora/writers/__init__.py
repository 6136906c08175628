"""Writes the output formats, each with a module of its own.

Each has `encode`, a pure function from reviews to `Encoded`, and `appender`, a context manager
that takes a binary stream and yields the function that adds one shard's data to it.
"""

from collections import Counter
from collections.abc import Sequence
from operator import attrgetter

from msgspec import Struct, field

from goldspan.corpora.provenance import outlasts_iob
from goldspan.corpora.record import Review

OVERLAPS = "overlapping spans left out of the IOB tags"
# All that a span holds beside its place and its label, which IOB tags cannot carry.
SPAN_FIELDS = ("polarity", "category", "score", "source", "confidence", "votes")


class Encoded(Struct):
    """Holds an encoded shard: its `data`, its number of `reviews`, and `notes` on what was lost."""

    data: bytes
    reviews: int
    # What the format could not hold, such as OVERLAPS, and how often.
    notes: dict[str, int] = field(default_factory=Counter)


def count_dropped(reviews: Sequence[Review], fields: Sequence[str], where: str) -> dict[str, int]:
    """Count the values of these fields of spans and reviews, which a format has no place for."""
    spans = [span for review in reviews for span in review.spans or ()]
    notes = {}
    for name in fields:
        values = list(map(attrgetter(name), spans if name in SPAN_FIELDS else reviews))
        if name in ("links", "aspect_categories"):
            what, count = name.replace("_", " "), sum(map(len, filter(None, values)))
        else:
            what = f"{'spans' if name in SPAN_FIELDS else 'reviews'}' `{name}`"
            count = len(values) - values.count(None)
            count -= sum(map(outlasts_iob, values)) if name == "source" else 0
        if count:
            notes[f"{what} left out of {where}"] = count
    return notes
