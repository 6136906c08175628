"""Reads the rows of a pandas DataFrame. They count from 1, as lines do."""

from collections.abc import Iterator
from typing import Any

from .cells import json_value

_ROWS_AT_ONCE = 10_000


def with_index(frame: Any) -> Any:
    """Return a frame with its named index as columns, as `to_csv` would write it."""
    levels = [each for each in frame.index.names if each is not None and each not in frame.columns]
    return frame.reset_index(levels) if levels else frame


def frame_rows(frame: Any) -> Iterator[tuple[int, tuple[Any, ...]]]:
    """Yield each row's number, and its values in JSON's types."""
    for first in range(0, len(frame), _ROWS_AT_ONCE):
        part = frame.iloc[first : first + _ROWS_AT_ONCE]
        columns = [map(json_value, column.tolist()) for _, column in part.items()]
        yield from enumerate(zip(*columns, strict=True), first + 1)
