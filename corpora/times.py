"""Converts reviews' times, as people typed them, to seconds."""

import re
import warnings
from collections.abc import Sequence
from math import isnan

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

_DAY_AND_MONTH = re.compile(r"(\d\d?)([./-])\d\d?\2\d{2,4}\b")
# Excel shows January 2020 as Jan-20.
_MONTH_AND_YEAR = r"^([A-Za-z]{3,9})(?:-| ?')(\d\d)$"
_CLOCK = r"(?i)\d\d?(?::\d\d)+(?:[.,]\d+)?(?: ?[+-]\d\d:?\d\d)?|\d\d? ?[ap]\.?m\b"
_YEARS = (1800, 2200)
_EARLIEST_MILLISECONDS = 1e11
# Excel counts days. These are 1954 to 2119, and as seconds they would all be 1 January 1970.
_SERIAL_DAYS = (20_000, 80_000)
_SERIAL_OF_1970 = 25_569
_DAY = 86_400


def read_times(typed: Sequence[int | float | str | None]) -> Array:
    """Convert times to seconds since 1970, with NaN where one is missing or is no date.

    Numbers that are no dates keep their order.

    >>> read_times(["1970-01-02", 172800, None, "last week"]).tolist()
    [86400.0, 172800.0, nan, nan]
    """
    times = np.array([np.nan if isinstance(each, str) else each for each in typed], float)
    times[np.isinf(times)] = np.nan
    numbers = times[~np.isnan(times)]
    if not (numbers % 1).any() and any(
        _all_within(numbers, bounds) for bounds in (_YEARS, (1800_01_01, 2200_12_31))
    ):
        pairs = zip(typed, times.tolist(), strict=True)
        typed = [each if isnan(number) else str(int(number)) for each, number in pairs]
    # Joined files may hold Excel's days beside Unix times.
    small = (times > 0) & (times < 1e7)
    if _all_within(times[small], _SERIAL_DAYS):
        times[small] = (times[small] - _SERIAL_OF_1970) * _DAY
    while (finer := np.abs(times) >= _EARLIEST_MILLISECONDS).any():
        times[finer] /= 1000
    rows = [row for row, each in enumerate(typed) if isinstance(each, str)]
    if rows:
        times[rows] = _read_dates([str(typed[row]) for row in rows])
    return times


def _all_within(numbers: Array, bounds: tuple[int, int]) -> bool:
    return bool(len(numbers) and bounds[0] <= numbers.min() and numbers.max() <= bounds[1])


def _read_dates(typed: list[str]) -> Array:
    import pandas as pd

    places, distinct = pd.factorize(pd.Series(typed, dtype=object))
    numeric = [match for each in distinct if (match := _DAY_AND_MONTH.match(each))]
    # One order holds for the whole column: 03/04/2020 is in April if 25/04/2020 occurs.
    day_first = any(int(match[1]) > 12 or match[2] == "." for match in numeric)
    left = pd.Series(distinct, dtype=object).str.replace(_MONTH_AND_YEAR, r"1 \1 \2", regex=True)
    # pandas would date "now" and "23:10" today.
    left = left[left.str.replace(_CLOCK, "", regex=True).str.contains(r"\d")]
    seconds: Array = np.full(len(distinct), np.nan)
    for form, by_day in (("ISO8601", False), ("mixed", day_first)):
        with warnings.catch_warnings(action="ignore"):
            dates = pd.to_datetime(left, errors="coerce", utc=True, format=form, dayfirst=by_day)
        # 0001-01-01 and 9999-12-31 stand for no date, and a date without a year gets the year 1.
        real = dates[dates.dt.year.between(*_YEARS)]
        seconds[real.index] = real.to_numpy("datetime64[ms]").astype(float) / 1000
        left = left[dates.isna()]
    return seconds[places]
