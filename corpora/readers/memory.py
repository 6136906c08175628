"""Reads reviews from Python objects: a DataFrame, a Series, or texts, dicts and Reviews."""

from collections.abc import Iterable, Mapping
from copy import copy
from typing import Any

from goldspan.corpora.errors import InputError
from goldspan.corpora.files.inputs import InMemory, is_pandas
from goldspan.corpora.options import ReadOptions
from goldspan.corpora.record import Review
from goldspan.corpora.tables.cells import json_value
from goldspan.corpora.tables.frames import frame_rows, with_index
from goldspan.corpora.tables.table import frame_table

from . import Entries, Entry
from .fields import ReviewMaker
from .rows import distinct, read_foreign_table
from .typed_rows import read_typed_rows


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
    table = frame_table(frame := frame if "v" in frame.columns else with_index(frame), name)
    columns = distinct(table.header)
    if (foreign := read_foreign_table(table, options, keep_spans)) is not None:
        yield from foreign
    else:
        yield from read_typed_rows(name, columns, frame_rows(frame), options, keep_spans)
