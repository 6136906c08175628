"""One writer for each output format.

Each has `encode`, a pure function from reviews to `Encoded`, and `appender`, a context manager
that takes a binary stream and yields the function that adds one shard's data to it.
"""

from collections import Counter
from typing import Any

from msgspec import Struct, field

OVERLAPS = "overlapping spans left out of the IOB tags"


class Encoded(Struct):
    data: Any
    reviews: int
    # What the format could not hold, such as OVERLAPS, and how often.
    notes: Counter[str] = field(default_factory=Counter)
