"""Converts the value of a table's cell to a number, to text or to JSON's types."""

import math
import re
from collections.abc import Mapping
from datetime import date, datetime, time
from decimal import Decimal
from functools import lru_cache
from typing import Any
from unicodedata import normalize

from msgspec import Struct, to_builtins

_NUMBER = re.compile(r"[-+]?(?:0|[1-9]\d{0,17})((?:\.\d+)?E[-+]\d\d|\.\d+|,\d{1,2})?")


def as_number(value: Any) -> int | float | str | None:
    """Return a number if the value plainly is one (`4`, `4.5`, `4,5`), or else the text."""
    if value is None or type(value) is int:
        return value
    if isinstance(value, str):
        # Times and ratings come in millions.
        if value.isdecimal() and value.isascii() and value[0] != "0" and len(value) < 19:
            return int(value)
        return _parse_short(value) if len(value) < 6 else _parse(value)
    return _whole_if_possible(value) if isinstance(value, float) else str(value)


def _parse(text: str) -> int | float | str | None:
    if not (match := _NUMBER.fullmatch(normalize("NFKC", text).strip())):
        return text.strip() or None
    return _whole_if_possible(float(match[0].replace(",", "."))) if match[1] else int(match[0])


_parse_short = lru_cache(maxsize=1024)(_parse)


def _whole_if_possible(value: float) -> int | float:
    return int(value) if value.is_integer() and abs(value) < 1e18 else value


def json_value(value: Any) -> Any:
    """Convert a value from a typed table, such as a date, to one that JSON can hold."""
    if value is None or type(value) in (str, int, bool):
        return value
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if type(value).__name__ in ("NAType", "NaTType"):  # pandas' missing values.
        return None
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, Mapping):
        return {str(key): json_value(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [json_value(each) for each in value]
    if isinstance(value, bytes):
        return value
    if isinstance(value, Struct):
        return to_builtins(value)
    return json_value(value.tolist()) if hasattr(value, "tolist") else str(value)


def cell_text(value: Any) -> str:
    """Return a typed value as a cell shows it. A missing one is ""."""
    value = json_value(value)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value)
