"""Reads goldspan's own tables with a row for each span: its CSV, and `to_frame()`."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import msgspec

from goldspan.corpora.errors import GoldspanError, InputError
from goldspan.corpora.files.spreadsheet import unescape_cell
from goldspan.corpora.notes import warn_counts
from goldspan.corpora.options import ReadOptions
from goldspan.corpora.readers import Entries
from goldspan.corpora.readers.annotations import unpacked
from goldspan.corpora.readers.fields import ReviewMaker
from goldspan.corpora.record import Link, renumber_links
from goldspan.corpora.tables.cells import as_number
from goldspan.corpora.tables.columns import column_key
from goldspan.corpora.tables.table import Table

REQUIRED_KEYS = frozenset({"id", "start", "end", "label", "span", "text", "v"})
SPAN_COLUMNS = ("start", "end", "label", "polarity", "score", "source", "confidence", "category")
STRAY = "cells left out, since they differ from those in their review's first row"


def read_span_table(table: Table, options: ReadOptions, keep_spans: bool) -> Entries:
    """Yield a review for each run of rows. The rows must be in the order of writing."""
    keys = [column_key(name) for name in table.header]
    keys = ["aspect_categories" if key == "aspectcategories" else key for key in keys]
    rows = (
        (line, {key: unescape_cell(cell) or None for key, cell in zip(keys, cells, strict=True)})
        for line, cells in table
    )
    return read_span_rows(table.name, rows, options, keep_spans)


def read_span_rows(
    name: str,
    rows: Iterable[tuple[int, dict[str, Any]]],
    options: ReadOptions,
    keep_spans: bool,
    prepare: Callable[[dict[str, Any]], dict[str, Any]] = dict,
) -> Entries:
    """Yield a review for each run of numbered rows. `prepare` may first change its record."""
    make = ReviewMaker(options, keep_spans)
    for line, record, spans in _runs(name, rows):
        labelled = str(record.pop("labelled", None)).lower() not in ("none", "false")
        record["spans"] = spans if spans or labelled else None
        try:
            _restore_order(record, spans)
        except (GoldspanError, msgspec.ValidationError) as error:
            yield InputError(str(error), name, line)
        else:
            yield make.entry(prepare(record), name, line)


def _runs(
    name: str, rows: Iterable[tuple[int, dict[str, Any]]]
) -> Iterator[tuple[int, dict[str, Any], list[dict[str, Any]]]]:
    """Yield each review's first line, its own cells and its spans."""
    record: dict[str, Any] = {}
    spans: list[dict[str, Any]] = []
    first_line = stray = 0
    for line, row in rows:
        # A frame numbers its spans, and repeats the review in each row.
        is_frame = "number" in row
        columns = (*SPAN_COLUMNS, "number", "votes") if is_frame else SPAN_COLUMNS
        span = {key: value for key in columns if (value := row.pop(key, None)) is not None}
        del row["span"]
        row.pop("opinion" if is_frame else "context", None)
        same = is_frame and all(row.get(k) == record.get(k) for k in ("id", "annotator", "text"))
        if row["v"] and not same:
            if record:
                yield first_line, record, spans
            record, spans, first_line = row, [], line
        elif not record or row["id"] != record["id"]:
            raise InputError(
                f"this span of review {row['id']!r} does not follow the row that holds its text. "
                "A table of spans can be read only in the order in which it was written.",
                name,
                line,
            )
        else:
            stray += sum(cell not in (None, record.get(key)) for key, cell in row.items())
        if span:
            spans.append(span)
    if record:
        yield first_line, record, spans
    warn_counts({STRAY: stray})


def _restore_order(record: dict[str, Any], spans: list[dict[str, Any]]) -> None:
    """Sort numbered spans, and drop the links of those whose rows were removed."""
    for span in spans:
        number = as_number(span.get("number"))
        span["number"] = number if isinstance(number, int) else -1
        span["votes"] = unpacked(span.get("votes"), "votes")
    spans.sort(key=lambda span: span["number"])
    kept = [span.pop("number") for span in spans]
    if record.get("links") is not None:
        links = msgspec.convert(unpacked(record["links"], "links"), list[Link])
        record["links"] = renumber_links(links, kept)
