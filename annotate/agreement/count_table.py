"""Reads a table with a row for each item and a column of counts for each category.

A row of counts adds up to the number of raters. Equal sums therefore tell which columns are counts.
"""

import re
from collections.abc import Sequence
from os import PathLike

from goldspan.corpora import InputError, ReadOptions, Table, open_table
from goldspan.corpora.files.inputs import InMemory
from goldspan.corpora.notes import note
from goldspan.corpora.tables.cells import as_number
from goldspan.corpora.tables.columns import list_names
from goldspan.corpora.tables.table import Row

from .table_cells import ITEM_NAME, as_count, counts_up, suggests_counts

_TOTAL = re.compile(
    r"\W*(?:(?:row |column |grand )?(?:sums?|totals?)(?: of squares?)?(?: ?\(.*\))?"
    r"|all|raters|annotators)\W*",
    re.I,
)
_RATER_NAME = re.compile(r"(?:ann|annotator|rater|coder|worker)[\W_]*(?:\d+|[a-z])|\S+@\S+", re.I)
# In fewer rows, the values of any column may differ from one another by chance.
_ENOUGH_ROWS = 5


def read_counts(
    path: str | PathLike[str] | InMemory, options: ReadOptions
) -> tuple[list[list[int]], list[str]]:
    """Return the counts and the categories. The items' names and any totals are left out."""
    with open_table(path, options) as table:
        named = table.column(options.id_column) if options.id_column else None
        rows = [row for row in _data_rows(table) if not _TOTAL.fullmatch(row.cells[0])]
    header = table.header
    totals = [at for at, name in enumerate(header) if _TOTAL.fullmatch(name)]
    columns = [at for at in range(len(header)) if at != named and at not in totals]
    columns = [at for at in columns if header[at] or any(row.cells[at].strip() for row in rows)]
    rows = [row for row in rows if any(row.cells[at].strip() for at in columns)]
    words = [at for at in columns if _holds_words(rows, at)]
    columns = [at for at in columns if at not in words]
    if len(columns) < 2 and len(words) > 1:
        raise _ratings_error(table, "its cells are words, not counts.")
    if not rows or not columns:
        problem = "no counts. Give a row for each item and a column for each category."
        raise InputError(problem, table.name)
    if _sums_the_rows_above(rows, columns):
        note(f"{table.name}, line {rows.pop().line}: the sum of the rows above, left out.")
    if (item := _item_column(table, rows, columns, named is not None or bool(words))) is not None:
        columns.remove(item)
    totals += [at for at in columns if _sums_the_others(header[at], at, rows, columns)]
    columns = [at for at in columns if at not in totals]
    categories = [header[at] for at in columns]
    if len(set(categories)) < len(categories):
        raise InputError("two columns have the same name.", table.name, table.header_line)
    counts = [[_cell(table, row, at) for at in columns] for row in rows]
    if all(map(_RATER_NAME.fullmatch, categories)):
        raise _ratings_error(table, "its columns are named like raters.")
    confirmed = any(_numbers(rows, at) == list(map(sum, counts)) for at in totals)
    if not confirmed and not suggests_counts([[row.cells[at] for at in columns] for row in rows]):
        raise _ratings_error(
            table,
            "these look like ratings, since the rows' sums differ so much. If they are counts, "
            "add a column `Total` with each row's sum.",
        )
    others = [name or "(no name)" for at, name in enumerate(header) if at not in columns]
    left_out = f"; left out: {list_names(others)}" if others else ""
    note(f"{table.name}: a category in each of the columns {list_names(categories)}{left_out}.")
    return counts, categories


def _data_rows(table: Table) -> list[Row]:
    """Return the rows, with the first too if it holds counts. Then the columns are numbered."""
    first = Row(table.header_line, table.header)
    numbers = [as_count(cell) for cell in first.cells]
    if not numbers or None in numbers[1:] or ITEM_NAME.fullmatch(first.cells[0] or "0"):
        return list(table)
    # The table would skip a later row that equals its header.
    table.header = [f"column {number + 1}" for number in range(len(numbers))]
    rows = list(table)
    scale = numbers[1:] if numbers[0] is None or not first.cells[0] else numbers
    if len(scale) < 2 or not counts_up(scale) or "" in first.cells[1:]:
        return [first, *rows]
    last = range(len(numbers) - len(scale), len(numbers))
    if _sums([first], last)[0] in _sums(rows, last):
        problem = "this row could be the categories or counts. Put a row of names above the counts."
        raise InputError(problem, table.name, first.line)
    table.header = first.cells
    return rows


def _item_column(table: Table, rows: list[Row], columns: list[int], has_one: bool) -> int | None:
    """Find the column that numbers the items, if any does. Ask where the sums cannot tell."""
    if len(set(_sums(rows, columns))) == 1:
        return None
    named = [at for at in columns if ITEM_NAME.fullmatch(table.header[at])]
    distinct = [at for at in columns if len(set(_numbers(rows, at))) == len(rows) >= _ENOUGH_ROWS]
    rising = [at for at in columns if len(rows) > 2 and counts_up(_numbers(rows, at))]
    for at in named or distinct:
        evens = len(set(_sums(rows, [other for other in columns if other != at]))) == 1
        if evens or (named and counts_up(_numbers(rows, at))):
            return at
    if doubtful := named or ([] if has_one else distinct or rising):
        raise InputError(
            f"`{table.header[doubtful[0]]}` could number the items or count a category. Name the "
            "items' column with --id-column, adding one if there is none.",
            table.name,
            table.header_line,
        )
    return None


def _sums_the_rows_above(rows: list[Row], columns: list[int]) -> bool:
    """Tell whether every number in the last row is its column's sum. A word is the row's name."""
    *above, last = rows
    return len(above) > 2 and all(
        as_count(last.cells[at]) in (None, sum(_sums(above, [at]))) for at in columns
    )


def _sums_the_others(name: str, column: int, rows: list[Row], columns: list[int]) -> bool:
    """Tell `Total votes` from a category such as `Total agreement`."""
    others = [at for at in columns if at != column]
    named = re.match(r"(?i)\W*(?:sums?|totals?)\b", name)
    return bool(named) and _numbers(rows, column) == _sums(rows, others)


def _ratings_error(table: Table, cause: str) -> InputError:
    return InputError(f"{cause} If each column is a rater, leave out --counts.", table.name)


def _holds_words(rows: Sequence[Row], column: int) -> bool:
    return 2 * sum(isinstance(as_number(row.cells[column]), str) for row in rows) > len(rows)


def _numbers(rows: Sequence[Row], column: int) -> list[int | None]:
    return [as_count(row.cells[column]) for row in rows]


def _sums(rows: Sequence[Row], columns: Sequence[int]) -> list[int]:
    return [sum(as_count(row.cells[at]) or 0 for at in columns) for row in rows]


def _cell(table: Table, row: Row, column: int) -> int:
    count = as_count(row.cells[column])
    if count is None or count < 0:
        raise InputError(
            f"{row.cells[column]!r} under `{table.header[column]}` is not a count. "
            "Each cell gives how many people chose that category for that item.",
            table.name,
            row.line,
        )
    return count
