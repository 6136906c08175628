"""Writes CoNLL with five columns: word, POS, chunk, case and IOB2 tag.

A -DOCSTART- line opens each review, as in CoNLL-2003. It has five columns too, so tools that know
nothing of comments can read the file, and its fourth holds what tokens alone would lose.
"""

import json
from collections.abc import Sequence
from itertools import compress, count
from operator import ne
from typing import Any

import msgspec

from goldspan.corpora.iob import spans_to_tags
from goldspan.corpora.provenance import silver_entry
from goldspan.corpora.readers.spans.conll_layout import DOCSTART
from goldspan.corpora.record import FORMAT_VERSION, Review, TokenTable

from . import OVERLAPS, SPAN_FIELDS, Encoded, count_dropped
from .jsonl import appender

__all__ = ["appender", "encode"]


def encode(reviews: Sequence[Review], tables: Sequence[TokenTable]) -> Encoded:
    """Encode each review as a -DOCSTART- line and a line for each token."""
    encoded, lines = Encoded(b"", len(reviews)), []
    for review, table in zip(reviews, tables, strict=True):
        tags, left_out = spans_to_tags(review.spans or [], table.starts, table.ends)
        if left_out:
            encoded.notes[OVERLAPS] += left_out
        words = _stretches(review.text, table.starts, table.ends)
        for at in compress(count(), table.opens_sentence):
            # A sentence never ends inside a span, since other tools would see two.
            if tags[at][0] != "I":
                words[at] = "\n" + words[at]
        lines.append(f"{DOCSTART}\t-X-\t-X-\t{_header(review, table)}\tO")
        lines += map("\t".join, zip(words, table.pos, table.chunk, table.case, tags, strict=True))
        lines.append("")
    encoded.notes.update(count_dropped(reviews, (*SPAN_FIELDS, "links"), "CoNLL"))
    encoded.data = "\n".join([*lines, ""]).encode()
    return encoded


def _header(review: Review, table: TokenTable) -> str:
    fields = msgspec.to_builtins(msgspec.structs.replace(review, spans=None, links=None))
    text, size = fields.pop("text"), len(table.starts)
    header: dict[str, Any] = {"v": FORMAT_VERSION, **fields, "tokens": size}
    header |= silver_entry(review)
    if review.spans is None:
        header["unlabelled"] = True
    # Gap n precedes token n. Only what is not one space between two tokens is listed.
    gaps = _stretches(text, [0, *table.ends], [*table.starts, len(text)])
    usual = ["", *[" "] * (size - 1), ""]
    for at in compress(count(), map(ne, gaps, usual)):
        if gaps[at]:
            header.setdefault("gaps", {})[at] = gaps[at]
        else:
            header.setdefault("glued", []).append(at)
    return json.dumps(header, separators=(",", ":")).replace(" ", "\\u0020")


def _stretches(text: str, starts: Sequence[int], ends: Sequence[int]) -> list[str]:
    return [text[start:end] for start, end in zip(starts, ends, strict=True)]
