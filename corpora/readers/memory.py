"""Reads reviews from Python objects: a DataFrame, a Series, or texts, dicts and Reviews."""

from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from typing import Any

from goldspan.corpora.errors import GoldspanError, InputError
from goldspan.corpora.files.inputs import InMemory, is_pandas
from goldspan.corpora.options import ReadOptions
from goldspan.corpora.record import Review
from goldspan.corpora.review_frames import META_PREFIX
from goldspan.corpora.tables.cells import json_value
from goldspan.corpora.tables.frames import frame_rows, with_index
from goldspan.corpora.tables.table import frame_table

from . import Entries, Entry
from .fields import ReviewMaker
from .rows import distinct, read_foreign_table
from .spans.span_table import REQUIRED_KEYS, read_span_rows


def read(source: InMemory, options: ReadOptions, keep_spans: bool) -> Entries:
    """Yield a review for each row or record. The caller's objects are not changed."""
    data = source.data
    if is_pandas(data) and data.ndim == 2:
        return _read_frame(data, source.name, options, keep_spans)
    if is_pandas(data) and not any(isinstance(each, Mapping | Review) for each in data):
        frame = data.to_frame(options.text_column or "text")
        return _read_frame(frame, source.name, options, keep_spans)
    return _read_records(data, source.name, options, keep_spans)


def _read_records(
    records: Iterable[Any], name: str, options: ReadOptions, keep_spans: bool
) -> Entries:
    make = ReviewMaker(options, keep_spans)
    for number, record in enumerate(records, 1):
        if isinstance(record, Review):
            yield Entry(_own_copy(record), name, number)
        elif isinstance(record := json_value(record), str | None):
            yield make.entry({options.text_column or "text": record}, name, number)
        else:
            yield make.entry(record, name, number)
    if problem := make.unused_option():
        yield InputError(problem, name)


def _own_copy(review: Review) -> Review:
    own = copy(review)
    if (spans := review.spans) is not None:
        own.spans = [copy(span) for span in spans]
    return own


def _read_frame(frame: Any, name: str, options: ReadOptions, keep_spans: bool) -> Entries:
    is_own = "v" in frame.columns
    table = frame_table(frame := frame if is_own else with_index(frame), name)
    names = distinct(table.header)
    foreign = read_foreign_table(table, options, keep_spans)
    if foreign is not None:
        yield from foreign
        return
    records = ((number, dict(zip(names, row, strict=True))) for number, row in frame_rows(frame))
    if REQUIRED_KEYS.issubset(names):
        rows = _by_review(records) if frame["v"].notna().all() else records
        yield from read_span_rows(name, rows, options, keep_spans, _with_meta)
        return
    make = ReviewMaker(options, keep_spans, table=True)
    try:
        make.layout(names)
    except GoldspanError as error:
        yield InputError(str(error), name)
        return
    is_record = is_own and {"id", "text"}.issubset(names)
    for number, record in records:
        yield make.entry(_with_meta(record) if is_record else record, name, number)


def _by_review(
    rows: Iterable[tuple[int, dict[str, Any]]],
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Bring together the rows of each review, since a frame of spans may have been sorted."""
    reviews: dict[tuple[Any, ...], list[tuple[int, dict[str, Any]]]] = {}
    for number, row in rows:
        reviews.setdefault((row["id"], row.get("annotator"), row["text"]), []).append((number, row))
    return (row for own in reviews.values() for row in own)


def _with_meta(row: dict[str, Any]) -> dict[str, Any]:
    """Put the user's own columns back into `meta`, where none is taken for a field or for spans."""
    if typed := row.pop("rating_text", None):  # As in goldspan's Parquet.
        row["rating"] = typed
    if row.get("meta") is not None:
        return row
    others = [name for name in row if name != "v" and name not in Review.__struct_fields__]
    meta = {name.removeprefix(META_PREFIX): row.pop(name) for name in others}
    return row | {"meta": {key: value for key, value in meta.items() if value is not None}}
