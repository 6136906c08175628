"""The rows of an Excel sheet, as the text that it shows."""

import re
import warnings
import zipfile
import zlib
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from ..delimited import Cells
from ..sources import Source
from ..table import column_key
from .parquet import cell_text

_ZERO_PADDED = re.compile("0{2,}")


def xlsx_rows(source: Source, sheet: str | None, known: Collection[str]) -> Iterator[Cells]:
    with source.seekable() as file:
        try:
            with warnings.catch_warnings(action="ignore"):  # They concern styles.
                book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            yield from enumerate(_rows(_choose(source, book.worksheets, sheet, known)), 1)
        except (zipfile.BadZipFile, zlib.error, LookupError, ValueError, SyntaxError) as error:
            raise source.fault(f"the workbook is damaged ({error}).") from None


def _choose(source: Source, sheets: list[Any], name: str | None, known: Collection[str]) -> Any:
    """The sheet that was named, or the only one that holds a table."""
    if name is not None:
        chosen = [sheet for sheet in sheets if sheet.title.casefold() == name.casefold()]
    else:
        tops = [(sheet, list(islice(_rows(sheet), 30))) for sheet in sheets]
        filled = [
            (sheet, {column_key(cell) for row in top for cell in row})
            for sheet, top in tops
            if sheet.sheet_state == "visible" and any(map(any, top))
        ]
        hits = [len(keys.intersection(known)) for _, keys in filled]
        most = max(hits, default=0)
        chosen = [sheet for (sheet, _), count in zip(filled, hits, strict=True) if count == most]
        chosen = chosen or sheets[:1]
    if len(chosen) != 1:
        titles = ", ".join(repr(sheet.title) for sheet in chosen or sheets)
        raise source.fault(f"the workbook has the sheets {titles}. Name one with --sheet.")
    return chosen[0]


def _rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # Some programs store a wrong size, which would cut rows off.
    rows = ([_shown(cell) for cell in row] for row in sheet.iter_rows())
    width = 0
    for row in rows:
        width = max(width, len(row))
        yield row + [""] * (width - len(row))


def _shown(cell: Any) -> str:
    if isinstance(cell.value, str):
        return str(unescape(cell.value))
    text = cell_text(cell.value)
    if text.isdigit() and _ZERO_PADDED.fullmatch(cell.number_format or ""):
        return text.zfill(len(cell.number_format))
    return text
