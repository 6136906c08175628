"""Reads tables with one review a row. Tables of tokens, spans or tasks go to their own readers."""

import re
from collections import Counter
from pathlib import Path

from goldspan.corpora.errors import GoldspanError, InputError
from goldspan.corpora.files.sources import Source
from goldspan.corpora.files.spreadsheet import PREDICTIONS_HEADER
from goldspan.corpora.notes import warn_counts
from goldspan.corpora.options import ReadOptions
from goldspan.corpora.record import FORMAT_VERSION
from goldspan.corpora.tables.columns import column_key, known_keys
from goldspan.corpora.tables.table import Table, read_table

from . import Entries
from .fields import ReviewMaker

_TOTALS = frozenset({"total", "totals", "grandtotal", "sum", "average", "mean"})
_UNIT = re.compile(r"-+|%|\(.*\)|\[.*\]")
# What sites call the files of everyone's export.
_EXPORT_NAME = re.compile(r"reviews|ratings|diary|watched|goodreads_library_export")


def read(source: Source, options: ReadOptions, keep_spans: bool) -> Entries:
    """Yield the reviews of a CSV, TSV or Excel table."""
    from .spans import span_table

    table = read_table(source, options, known_keys(options) | {"word", "tag"})
    keys = {column_key(name) for name in table.header}
    if not keys:
        return
    if (foreign := read_foreign_table(table, options, keep_spans)) is not None:
        yield from foreign
        return
    if keys >= span_table.REQUIRED_KEYS:
        yield from span_table.read_span_table(table, options, keep_spans)
        return
    names = distinct(table.header)
    # Predictions are records already, whose texts must not be cleaned again.
    version = {"v": FORMAT_VERSION} if ",".join(names).startswith(PREDICTIONS_HEADER) else {}
    shared = {key: value for key, value in source.partition.items() if key not in names} | version
    make = ReviewMaker(options, keep_spans, table=True)
    make.owner = _owner(source)
    try:
        columns = make.layout((*names, *shared)).columns
        text = columns.get("text") or columns.get("item") or names[0]
        if "text" in columns and table.header.count(text) > 1 and options.text_column is None:
            raise GoldspanError(
                f"two columns are called {text}. Name {text!r} or '{text} 2' with --text-column."
            )
    except GoldspanError as error:
        raise source.error(str(error), table.header_line) from None
    # A row may leave off empty cells at its end, but one that stops before the text is broken.
    at, passed = names.index(text), 0
    for row in table.scan(needed=at + 1):
        if isinstance(row, InputError):
            yield row
        elif version or not _is_not_data(row.cells, at):
            record = {name: cell or None for name, cell in zip(names, row.cells, strict=True)}
            yield make.entry(record | shared if shared else record, source.name, row.line)
        else:
            passed += 1
    warn_counts({f"rows of totals, units or dashes passed over in {source.name}": passed})


def read_foreign_table(table: Table, options: ReadOptions, keep_spans: bool) -> Entries | None:
    """Read a table of Label Studio's tasks or of tokens, or return None if it is neither."""
    from .spans import conll

    keys = {column_key(name) for name in table.header}
    if keys >= {"annotationid", "leadtime"} and "v" not in keys:
        from .label_studio import flat, records

        return records.read_export(table.name, flat.table_tasks(table), options, keep_spans)
    if options.text_column is None and (token_columns := conll.token_columns(table)):
        return conll.read_token_table(table, token_columns, keep_spans)
    return None


def _owner(source: Source) -> str:
    """Name the person whose export this is, so that two people's exports stay apart."""
    path = Path(source.name)
    stem = path.name.partition(".")[0]
    return (path.absolute().parent.name or stem) if _EXPORT_NAME.fullmatch(stem) else stem


def _is_not_data(cells: list[str], text: int) -> bool:
    """Say whether a row holds a spreadsheet's totals, units or dashes."""
    if cells[text].strip():
        return cells[0].startswith("---") and all(
            cell.startswith("---") and not cell.strip("-") for cell in cells
        )
    filled = [cell.strip() for cell in cells if cell.strip()]
    return column_key(filled[0]) in _TOTALS or all(map(_UNIT.fullmatch, filled))


def distinct(header: list[str]) -> tuple[str, ...]:
    """Name each column, with a number after a name that repeats."""
    seen: Counter[str] = Counter()
    names = []
    for position, name in enumerate(header, 1):
        seen[name] += 1
        repeated = f"{name} {seen[name]}" if seen[name] > 1 else name
        names.append(repeated if name else f"column {position}")
    return tuple(names)
