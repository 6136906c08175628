"""Writes JSON Lines for Hugging Face's `datasets`: each review's `tokens`, and IOB2 `ner_tags`."""

from collections.abc import Sequence
from typing import Any

from goldspan.corpora.iob import spans_to_tags
from goldspan.corpora.provenance import silver_entry
from goldspan.corpora.record import Review, TokenTable

from . import OVERLAPS, SPAN_FIELDS, Encoded, count_dropped
from .jsonl import appender, encode_line

__all__ = ["appender", "encode"]

UNLABELLED = "unlabelled reviews left out, since `ner_tags` would say that they hold no span"
_REVIEW_FIELDS = ("language", "user", "item", "rating", "time", "title", "annotator", "meta")


def token_row(
    review: Review, starts: Sequence[int], ends: Sequence[int], notes: dict[str, int]
) -> dict[str, Any]:
    """Return a labelled review's row, given its tokens' offsets. `notes` counts the overlaps."""
    tags, left_out = spans_to_tags(review.spans or (), starts, ends)
    if left_out:
        notes[OVERLAPS] += left_out
    text = review.text
    words = [text[start:end] for start, end in zip(starts, ends, strict=True)]
    row: dict[str, Any] = {"id": review.id, "text": text, "tokens": words, "ner_tags": tags}
    if review.marked is not None:
        row["marked"] = review.marked
    return row


def encode(reviews: Sequence[Review], tables: Sequence[TokenTable]) -> Encoded:
    """Encode a line for each labelled review, and count the others."""
    encoded, lines = Encoded(b"", len(reviews)), []
    for review, table in zip(reviews, tables, strict=True):
        if review.spans is None:
            encoded.notes[UNLABELLED] += 1
            continue
        row = token_row(review, table.starts, table.ends, encoded.notes)
        lines.append(encode_line(row | silver_entry(review)) + b"\n")
    labelled = [review for review in reviews if review.spans is not None]
    fields = (*SPAN_FIELDS, "links", "aspect_categories", *_REVIEW_FIELDS)
    encoded.notes.update(count_dropped(labelled, fields, "this format"))
    encoded.data = b"".join(lines)
    return encoded
