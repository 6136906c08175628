"""Reads CSV, TSV, Excel and Parquet files as a header and rows of text."""

import csv
import io
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, dropwhile, islice
from os import PathLike, fspath
from typing import Any, NamedTuple

from goldspan.corpora.errors import InputError
from goldspan.corpora.files.inputs import InMemory
from goldspan.corpora.files.sources import Source, open_sources
from goldspan.corpora.files.spreadsheet import is_escaped, unescape_cell
from goldspan.corpora.notes import note
from goldspan.corpora.options import DEFAULT_OPTIONS, ReadOptions

from .cells import cell_text
from .columns import column_key, list_names
from .delimited import Cells, csv_rows, tsv_rows
from .frames import frame_rows, with_index
from .parquet import parquet_rows

_SAMPLE_ROWS = 60


class Row(NamedTuple):
    """A table's row, with the line that it starts on."""

    line: int
    cells: list[str]


@dataclass
class Table:
    """An open table, with its file's `name`, its `header`, and the `header_line` that holds it.

    Iterate over it once, to get (line, cells) for each row that is not empty. Each row is as wide
    as the header.
    """

    name: str
    header: list[str]
    header_line: int
    _rows: Iterator[Cells]

    def __iter__(self) -> Iterator[Row]:
        for row in self.scan():
            if isinstance(row, InputError):
                raise row
            yield row

    def scan(self, needed: int = 1) -> Iterator[Row | InputError]:
        """Yield each row, or its error in place of raising it. A row must have `needed` cells."""
        width = len(self.header)
        for line, cells in self._rows:
            used = _width(cells)
            if not used or (cells[0].strip() == self.header[0] and cells == self.header):
                continue  # Files joined with `cat` repeat their header.
            if used == 1 and cells[0] == "```":
                continue  # It closes a table that was copied from Markdown.
            if used > width or len(cells) < needed:
                yield InputError(
                    f"the row has {len(cells)} cells but the header has {width}. "
                    "Put quotes around a cell that holds the separator or a line break.",
                    self.name,
                    line,
                )
            else:
                yield Row(line, cells[:width] + [""] * (width - len(cells)))

    def peek(self) -> list[str]:
        """Return the first row's cells, and leave the row to be read."""
        first = list(islice(self._rows, 1))
        self._rows = chain(first, self._rows)
        return first[0][1] if first else []

    def column(self, name: str) -> int:
        """Return the index of the column called `name`, in any letter case and spacing."""
        keys = [column_key(each) for each in self.header]
        if column_key(name) not in keys:
            problem = f"no column {name!r} among {list_names(self.header)}."
            raise InputError(problem, self.name, self.header_line)
        return keys.index(column_key(name))


@contextmanager
def open_table(
    path: str | PathLike[str] | InMemory,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    expect: Iterable[str] = (),
) -> Iterator[Table]:
    """Open the CSV, TSV, Excel or Parquet file at `path` as a `Table`, in a `with` block.

    `path` may be a DataFrame's `InMemory` too. `options` may give its encoding and sheet.
    `expect` names likely columns, which helps to find the header below a title.

        with open_table("films.csv", expect=["name"]) as table:
            name = table.column("name")
            names = [cells[name] for line, cells in table]
    """
    if isinstance(path, InMemory):
        yield frame_table(with_index(path.data), path.name)
        return
    sources = open_sources(fspath(path), options.encoding)
    source = next(sources)
    if source.member is not None:
        raise InputError("it holds several files. Name the one table to read.", fspath(path))
    yield read_table(source, options, {column_key(name) for name in expect})
    next(sources, None)  # Closes the file.


def frame_table(frame: Any, name: str) -> Table:
    """Read a DataFrame as a table."""
    rows = ((number, list(map(cell_text, row))) for number, row in frame_rows(frame))
    return Table(name, [str(each).strip() for each in frame.columns], 0, rows)


def read_table(source: Source, options: ReadOptions, known: Collection[str]) -> Table:
    """Read an open file as a table. `known` holds the keys of likely column names."""
    rows: Iterator[Cells]
    if source.head_bytes.startswith(b"PAR1"):
        rows = parquet_rows(source)
        return Table(source.name, next(rows)[1], 1, rows)
    if source.head_bytes.startswith(b"PK\x03\x04"):
        from .xlsx import xlsx_rows

        rows = xlsx_rows(source, options.sheet, known)
    else:
        rows = _delimited_rows(source, options, known)
    rows = dropwhile(lambda row: not _width(row[1]), rows)
    sample = list(islice(rows, _SAMPLE_ROWS))
    if not sample:
        return Table(source.name, [], 1, iter(()))
    at = find_header([cells for _, cells in sample], known)
    line, header = sample[at]
    rows = chain(sample[at + 1 :], rows)
    if at:
        note(f"{source.name}: the header is line {line}, and what stands above it is passed over.")
    if is_escaped(header):
        header = list(map(unescape_cell, header))
        rows = ((number, list(map(unescape_cell, cells))) for number, cells in rows)
    return Table(source.name, [name.strip() for name in header], line, rows)


def find_header(rows: Sequence[list[str]], known: Collection[str]) -> int:
    """Find the header: the first row that is as wide as most, unless names show another.

    A row above it with known names is a header that lacks its last names. A row below it is most
    likely data, since cells such as `Product` and `Critic` are values too.
    """
    widths = [_width(cells) for cells in rows]
    usual = max(Counter(filter(None, widths)).items(), key=lambda pair: (pair[1], pair[0]))[0]
    first_full = next(index for index, width in enumerate(widths) if width >= usual)
    hits = [_hits(cells, known) for cells in rows[: first_full + 12]]
    best = max(range(first_full + 1), key=lambda at: (hits[at], widths[at] > 1))
    for at in range(first_full + 1, len(hits)):
        # A title may be as wide as the table. It takes two of these signs to pass over it.
        signs = (not hits[first_full], not widths[at - 1], hits[at] == widths[at])
        if hits[at] > max(hits[best], 1) and sum(signs) >= 2:
            return at
    return best if hits[best] else first_full


class Dialect(NamedTuple):
    """Describes a text file as it reads under one delimiter."""

    delimiter: str
    header: list[str]
    # The share of the first rows that are as wide as the header.
    fit: float


def sniff(head: str, known: Collection[str], delimiters: str = ",\t;|") -> Dialect:
    """Find the delimiter under which the header has known names and the rows are as wide as it."""

    def attempt(delimiter: str) -> Dialect:
        quoting = csv.QUOTE_NONE if delimiter == "\t" else csv.QUOTE_MINIMAL
        reader = csv.reader(io.StringIO(head, newline=""), delimiter=delimiter, quoting=quoting)  # type: ignore[arg-type]
        rows = list(islice(dropwhile(lambda cells: not _width(cells), reader), _SAMPLE_ROWS))
        if not rows:
            return Dialect(delimiter, [], 0)
        header, *body = filter(_width, rows[find_header(rows, known) :])
        fitting = sum(len(cells) == len(header) for cells in body)
        return Dialect(delimiter, header, fitting / len(body) if body else 1)

    def merit(dialect: Dialect) -> tuple[int, bool, float]:
        return _hits(dialect.header, known), _width(dialect.header) > 1, dialect.fit

    return max(map(attempt, delimiters), key=merit)


def _delimited_rows(
    source: Source, options: ReadOptions, known: Collection[str]
) -> Iterator[Cells]:
    tabs = options.format == "tsv"
    likely = "\t" if tabs else "\t,;|" if source.suffix == ".tsv" else ",;\t|"
    delimiter, header, _ = sniff(source.head, known, likely)
    if delimiter == "\t":
        quoted = any(name.startswith('"') for name in header)
        return tsv_rows(source, len(header), all_quoted=quoted)
    padded = len(header) > 1 and all(name.startswith(" ") for name in header[1:])
    return csv_rows(source, delimiter, padded=padded)


def _hits(cells: list[str], known: Collection[str]) -> int:
    return sum(len(cell) < 100 and column_key(cell) in known for cell in cells)


def _width(cells: list[str]) -> int:
    width = len(cells)
    while width and not cells[width - 1].strip():
        width -= 1
    return width
