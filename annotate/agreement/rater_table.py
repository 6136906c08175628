"""Reads a table with a row for each item and a column for each rater."""

from collections import Counter
from collections.abc import Sequence
from os import PathLike

from goldspan.corpora import InputError, ReadOptions, Table, open_table
from goldspan.corpora.files.inputs import InMemory
from goldspan.corpora.notes import note, warn_counts
from goldspan.corpora.tables.cells import as_number
from goldspan.corpora.tables.columns import TEXT_KEYS, column_key, list_names

from .long_table import rater_column, read_long_table
from .table_cells import ITEM_NAME, as_count, counts_up, suggests_counts

# As R, pandas and Excel write a missing value.
_MISSING = frozenset({"na", "nan", "n/a", "#n/a"})


class NoRatersError(InputError):
    """Nothing suggests that the table has a column for each rater."""


def read_raters(
    path: str | PathLike[str] | InMemory, options: ReadOptions, raters: Sequence[str] = ()
) -> tuple[list[list[int]], list[str], list[str]]:
    """Return the counts for each item, the categories and the raters. An empty cell is no rating.

    Without `raters`, they are the columns that share their values with one another. A table
    with a column called `rater` or the like has a row for each rating instead.
    """
    with open_table(path, options, expect=raters) as table:
        if not raters and (rater := rater_column(table)) is not None:
            if (long := read_long_table(table, rater, options)) is None:
                raise NoRatersError("it holds annotated texts.", table.name)
            names, rows = long
            if len(names) < 2:
                raise InputError("agreement needs the labels of two or more raters.", table.name)
            note(f"{table.name}: a row for each rating, by the raters {list_names(names)}.")
            return *_count(rows), names
        rows = [row.cells for row in table]
    columns = [[_rating(cells[at]) for cells in rows] for at in range(len(table.header))]
    chosen = sorted(set(map(table.column, raters))) or _find_raters(table, columns, options)
    if len(chosen) < 2:
        raise InputError("agreement needs the columns of two or more raters.", table.name)
    names = [table.header[at] for at in chosen]
    others = [name for at, name in enumerate(table.header) if name and at not in chosen]
    left_out = f"; left out: {list_names(others)}" if others else ""
    note(f"{table.name}: a rater in each of the columns {list_names(names)}{left_out}.")
    return *_count([[cells[at] for at in chosen] for cells in rows]), names


def _count(rows: list[list[str]]) -> tuple[list[list[int]], list[str]]:
    """Return how often each row has each category, and the categories as they are first spelt."""
    missing = sum(cell.strip().casefold() in _MISSING for cells in rows for cell in cells)
    warn_counts({"cells such as NA, taken as no rating": missing})
    spellings: dict[str, str] = {}
    for cell in dict.fromkeys(cell for column in zip(*rows, strict=True) for cell in column):
        if (rating := _rating(cell)) is not None:
            spellings.setdefault(rating, str(as_number(cell)))
    categories = sorted(spellings)
    tallies = (Counter(map(_rating, cells)) for cells in rows)
    counts = [[tally[each] for each in categories] for tally in tallies]
    return counts, [spellings[each] for each in categories]


def _cells(columns: list[list[str | None]], chosen: list[int]) -> list[list[str]]:
    rows = zip(*(columns[at] for at in chosen), strict=True)
    return [[cell or "" for cell in row] for row in rows]


def _rating(cell: str) -> str | None:
    """Spell a rating so that `Movie` equals `movie`, and `2` equals `2.0`."""
    rating = str(as_number(cell)).casefold()
    return None if not cell.strip() or rating in _MISSING else rating


def _find_raters(table: Table, columns: list[list[str | None]], options: ReadOptions) -> list[int]:
    named = {table.column(name) for name in (options.id_column, options.text_column) if name}
    values = {
        at: given
        for at, name in enumerate(table.header)
        if at not in named and not ITEM_NAME.fullmatch(name) and column_key(name) not in TEXT_KEYS
        if (given := [value for value in columns[at] if value is not None])
    }
    used_by = Counter(value for given in values.values() for value in set(given))
    raters = [
        at
        for at, given in values.items()
        if 2 * sum(used_by[one] > 1 for one in given) > len(given)
    ]
    if len(raters) < 2:
        raise NoRatersError("no columns share their values, as raters' do.", table.name)

    def ask(doubt: str) -> InputError:
        example = ",".join(table.header[at] for at in raters[:3])
        problem = f"{doubt} To say which columns are raters, give --raters {example} or the like."
        return InputError(problem, table.name, table.header_line)

    if all(_rating(table.header[at]) in used_by for at in raters[1:]):
        problem = "this row holds ratings or counts. Put a row of names above it."
        raise InputError(problem, table.name, table.header_line)
    if suggests_counts(_cells(columns, raters)) or suggests_counts(_cells(columns, list(values))):
        raise ask("these numbers could be counts. If they are, add --counts.")
    for at, given in values.items():
        numbered = len(given) > 3 and counts_up([as_count(value) for value in given])
        if numbered if at in raters else len(set(given)) < len(given):
            raise ask(f"`{table.header[at]}` may or may not be a rater.")
    return raters
