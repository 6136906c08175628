"""Handles many ranges of a shard's tokens at once."""

from typing import NamedTuple, Self

import numpy as np

from goldspan.syntax.tokens import Indexes, Mask


class Ranges(NamedTuple):
    """Holds token ranges `first:last`, where `last` is exclusive."""

    first: Indexes
    last: Indexes

    @classmethod
    def from_codes(cls, codes: Indexes) -> Self:
        """Decode the numbers that `codes` gives."""
        first, length = np.divmod(codes, 2**24)
        return cls(first, first + length)

    def codes(self) -> Indexes:
        """Encode each range as one number, which sorts by start and then by length."""
        return self.first * (2**24 - 1) + self.last

    def where(self, chosen: Mask | Indexes | slice) -> "Ranges":
        """Select ranges by a mask, indexes or a slice."""
        return Ranges(self.first[chosen], self.last[chosen])

    def locate(self, others: "Ranges") -> Indexes:
        """Return the row of each of `others` among these ordered ranges, or -1."""
        if not self.size:
            return np.full(others.size, -1)
        codes, wanted = self.codes(), others.codes()
        rows = codes.searchsorted(wanted, "right") - 1
        rows[codes[rows] != wanted] = -1
        return rows

    def overlap(self, others: "Ranges") -> Mask:
        """Tell for each range whether it shares a token with any of the ordered `others`."""
        reach = np.concatenate(([0], np.maximum.accumulate(others.last)))
        return np.asarray(reach[others.first.searchsorted(self.last)] > self.first)

    @property
    def size(self) -> int:
        """Count the ranges."""
        return len(self.first)


NO_RANGES = Ranges(np.zeros(0, np.intp), np.zeros(0, np.intp))


def longest(ranges: Ranges) -> Ranges:
    """Keep those of the ordered ranges that lie inside no other."""
    if ranges.size < 2:
        return ranges
    ranges = ranges.where(changes(ranges.first[::-1])[::-1])
    return ranges.where(changes(np.maximum.accumulate(ranges.last)))


def distinct(codes: Indexes) -> Indexes:
    """Return the distinct values in order."""
    # np.unique hashes before it sorts, which is several times slower on these nearly sorted codes.
    ordered = np.sort(codes)
    return ordered[changes(ordered)]


def changes(values: Indexes) -> Mask:
    """Say for each value whether it is the first of a run of equal ones."""
    changed = np.empty(len(values), dtype=bool)
    changed[:1], changed[1:] = True, values[1:] != values[:-1]
    return changed
