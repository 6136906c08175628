"""Writes CSV with a row for each span, for spreadsheets and data frames.

Only a review's first row holds its text and annotations as a whole; repeating them would make the
file twenty times larger. A review without spans has one row, with no span in it.
"""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any

from msgspec import to_builtins

from goldspan.corpora.files.spreadsheet import as_cell
from goldspan.corpora.record import FORMAT_VERSION, Review, Span, stored_spans
from goldspan.corpora.scripts import around

from . import Encoded, count_dropped

_SPAN = ("start", "end", "label", "span", "polarity", "score", "source", "confidence", "context")
_REPEATED = ("user", "item", "title", "rating", "time", "annotator")
_ONCE = ("text", "labelled", "marked", "meta", "v")
# These come last, so that the other columns keep their places.
_LAST = ("category", "language", "aspect_categories")
_CONTEXT = 40


def encode(reviews: Sequence[Review]) -> Encoded:
    """Encode a row for each span, or one for a review that has none."""
    text = io.StringIO()
    csv.writer(text).writerows(map(as_cell, row) for review in reviews for row in _rows(review))
    encoded = Encoded(text.getvalue().encode(), len(reviews))
    # A link counts spans, so it would go wrong as soon as someone deleted a row.
    encoded.notes.update(count_dropped(reviews, ("votes", "links"), "the table"))
    return encoded


@contextmanager
def appender(stream: IO[bytes]) -> Iterator[Callable[[bytes], object]]:
    """Write the header, and then the shards."""
    stream.write(",".join(("id", *_SPAN, *_REPEATED, *_ONCE, *_LAST)).encode() + b"\r\n")
    yield stream.write


def _rows(review: Review) -> Iterator[list[Any]]:
    repeated = [getattr(review, name) for name in _REPEATED]
    own = stored_spans(review)
    labelled = None if own is None else "yes"
    once: list[Any] = [review.text, labelled, review.marked, review.meta, FORMAT_VERSION]
    categories = to_builtins(review.aspect_categories)
    spans = [(_span_cells(review.text, span), span.category) for span in own or ()]
    for cells, category in spans or [([None] * len(_SPAN), None)]:
        yield [review.id, *cells, *repeated, *once, category, review.language, categories]
        once, categories = [None] * len(_ONCE), None


def _span_cells(text: str, span: Span) -> list[Any]:
    words = text[span.start : span.end]
    before, after = around(text, span.start, span.end, _CONTEXT)
    derived = {"span": words, "context": " ".join(f"{before}[{words}]{after}".split())}
    return [derived[name] if name in derived else getattr(span, name) for name in _SPAN]
