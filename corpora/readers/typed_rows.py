"""Reads rows whose cells keep their types: those of a DataFrame or a Parquet file."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from goldspan.corpora.errors import GoldspanError, InputError
from goldspan.corpora.options import ReadOptions
from goldspan.corpora.record import Review
from goldspan.corpora.results import META_PREFIX

from . import Entries
from .fields import ReviewMaker
from .spans.span_table import REQUIRED_KEYS, read_span_rows

_Record = tuple[int, dict[str, Any]]
# Where pandas stores an index without a name in Parquet.
_INDEX = "__index_level_"


def read_typed_rows(
    name: str,
    columns: Sequence[str],
    rows: Iterable[tuple[int, Sequence[Any]]],
    options: ReadOptions,
    keep_spans: bool,
) -> Entries:
    """Yield a review for each numbered row, or for all its rows in a table of spans."""
    records = ((number, dict(zip(columns, row, strict=True))) for number, row in rows)
    if REQUIRED_KEYS.issubset(columns):
        yield from read_span_rows(name, _by_review(list(records)), options, keep_spans, _with_meta)
        return
    make = ReviewMaker(options, keep_spans, table=True)
    try:
        make.layout(tuple(columns))
    except GoldspanError as error:
        yield InputError(str(error), name)
        return
    is_record = {"id", "text", "v"}.issubset(columns)
    for number, record in records:
        yield make.entry(_with_meta(record) if is_record else record, name, number)


def _by_review(records: list[_Record]) -> Iterator[_Record]:
    """Bring together the rows of each review, since a frame of spans may have been sorted."""
    if any(row["v"] is None for _, row in records):  # goldspan's CSV has a review's cells once.
        return iter(records)
    reviews: dict[tuple[Any, ...], list[_Record]] = {}
    for number, row in records:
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
    kept = {k: v for k, v in meta.items() if v is not None and not k.startswith(_INDEX)}
    return row | {"meta": kept}
