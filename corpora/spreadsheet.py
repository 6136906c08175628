"""Keeps text from being run as a formula when a CSV file is opened in a spreadsheet."""

import re

_RISKY = re.compile(r"'*(?:\s*[=+\-@]|[\t\r])")


def escape_cell(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would evaluate.

    >>> escape_cell("=1+1"), escape_cell("fine")
    ("'=1+1", 'fine')
    """
    return f"'{text}" if _RISKY.match(text) else text


def unescape_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _RISKY.match(cell) else cell
