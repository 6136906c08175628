"""Matches a pattern at every place of a shard at once, with array operations.

A match stays inside its sentence and within LONGEST_MATCH tokens, so time is linear in the text.
"""

from typing import NamedTuple, Self

import numpy as np

from ..syntax.tokens import Indexes, Mask
from .pattern import LONGEST_MATCH, Choice, Edge, Pattern, Phrase, Repeat, Series, Token
from .shard import Shard

_NOTHING = np.zeros(0, dtype=np.intp)


class Ranges(NamedTuple):
    """Token ranges `first:last`."""

    first: Indexes
    last: Indexes

    @classmethod
    def from_codes(cls, codes: Indexes) -> Self:
        first, length = np.divmod(codes, 2**24)
        return cls(first, first + length)

    def codes(self) -> Indexes:
        """One number for each range, which sorts by start and then by length."""
        return self.first * 2**24 + (self.last - self.first)

    def where(self, chosen: Mask | Indexes) -> "Ranges":
        return Ranges(self.first[chosen], self.last[chosen])

    @property
    def size(self) -> int:
        return len(self.first)


def search(shard: Shard, pattern: Pattern) -> Ranges:
    """Every non-empty match, nested ones too, in order."""

    def compute() -> Ranges:
        starts = np.flatnonzero(_possible_starts(shard, pattern)[0][:-1])
        rows, ends = _Walk(shard, starts, shard.sentence_end[starts], 1).run(pattern)
        found = Ranges(starts[rows], ends)
        return Ranges.from_codes(distinct(found.where(found.last > found.first).codes()))

    return shard.once(("search", pattern), compute)


def longest(ranges: Ranges) -> Ranges:
    """Those of the ordered ranges that lie inside no other."""
    ranges = ranges.where(np.diff(ranges.first, append=-1) != 0)
    reach = np.maximum.accumulate(ranges.last)
    return ranges.where(np.diff(reach, prepend=-1) > 0)


def matches_whole(shard: Shard, pattern: Pattern, ranges: Ranges) -> Mask:
    rows, ends = _Walk(shard, ranges.first, ranges.last, 1).run(pattern)
    return _marked(ranges.size, rows[ends == ranges.last[rows]])


def matches_before(shard: Shard, pattern: Pattern, ranges: Ranges) -> Mask:
    walk = _Walk(shard, ranges.first, shard.sentence_start[ranges.first], -1)
    return _marked(ranges.size, walk.run(pattern)[0])


def matches_after(shard: Shard, pattern: Pattern, ranges: Ranges) -> Mask:
    walk = _Walk(shard, ranges.last, shard.sentence_end[ranges.first], 1)
    return _marked(ranges.size, walk.run(pattern)[0])


def distinct(codes: Indexes) -> Indexes:
    # np.unique hashes before it sorts, which is several times slower on these nearly sorted codes.
    ordered = np.sort(codes)
    return ordered[np.diff(ordered, prepend=-1) != 0]


def _marked(size: int, rows: Indexes) -> Mask:
    mask = np.zeros(size, dtype=bool)
    mask[rows] = True
    return mask


def _listed(shard: Shard, name: str) -> list[Mask]:
    return shard.once(("listed", name), lambda: [~np.isnan(s) for s in shard.entry_scores(name)])


def _possible_starts(shard: Shard, pattern: Pattern) -> tuple[Mask, bool]:
    """The tokens that a match can start with, and whether it can be empty."""
    match pattern:
        case Token():
            return shard.fits(pattern), False
        case Phrase(name):
            return np.logical_or.reduce(_listed(shard, name)), False
        case Repeat(body, least, _):
            starts, empty = _possible_starts(shard, body)
            return starts, empty or least == 0
        case Choice(options):
            found = [_possible_starts(shard, option) for option in options]
            return np.logical_or.reduce([mask for mask, _ in found]), any(e for _, e in found)
    starts = np.zeros(len(shard.tokens) + 1, dtype=bool)
    for part in pattern.parts if isinstance(pattern, Series) else ():
        more, empty = _possible_starts(shard, part)
        starts |= more
        if not empty:
            return starts, False
    return starts, True


class _Walk:
    """Follows a pattern from many origins, forwards (1) or backwards (-1).

    A state is a pair of arrays: the number of an origin, and the token boundary reached from it.
    """

    def __init__(self, shard: Shard, origins: Indexes, limits: Indexes, direction: int) -> None:
        self.shard, self.origins, self.direction = shard, origins, direction
        nearer = np.minimum if direction > 0 else np.maximum
        self.limits = nearer(limits, origins + direction * LONGEST_MATCH)

    def run(self, pattern: Pattern) -> tuple[Indexes, Indexes]:
        return self._step(pattern, np.arange(len(self.origins)), self.origins)

    def _step(self, pattern: Pattern, rows: Indexes, at: Indexes) -> tuple[Indexes, Indexes]:
        if not len(rows):
            return _NOTHING, _NOTHING
        match pattern:
            case Token():
                return self._cross(self.shard.fits(pattern), 1, rows, at)
            case Series(parts):
                for part in parts[:: self.direction]:
                    rows, at = self._step(part, rows, at)
                return rows, at
            case Phrase(name):
                by_length = enumerate(_listed(self.shard, name), 1)
                return self._merge([self._cross(mask, n, rows, at) for n, mask in by_length])
            case Choice(options):
                return self._merge([self._step(option, rows, at) for option in options])
            case Repeat(body, least, most):
                states = [(rows, at)]
                while len(states) <= most and len(states[-1][0]):
                    states.append(self._step(body, *states[-1]))
                return self._merge([(_NOTHING, _NOTHING), *states[least:]])
            case Edge():
                edges = self.shard.once(
                    pattern, lambda: np.append(self.shard.tokens.opens_sentence, True)
                )
                return rows[edges[at]], at[edges[at]]

    def _cross(
        self, starts: Mask, length: int, rows: Indexes, at: Indexes
    ) -> tuple[Indexes, Indexes]:
        alive = starts.take(at if self.direction > 0 else at - length, mode="wrap").nonzero()[0]
        rows, at = rows[alive], at[alive] + self.direction * length
        inside = at <= self.limits[rows] if self.direction > 0 else at >= self.limits[rows]
        return rows[inside], at[inside]

    def _merge(self, states: list[tuple[Indexes, Indexes]]) -> tuple[Indexes, Indexes]:
        rows, at = (np.concatenate(arrays) for arrays in zip(*states, strict=True))
        if len(rows) <= 4 * len(self.origins):
            return rows, at
        # Ambiguous patterns reach one state by many paths; keeping each would be exponential.
        size = len(self.shard.tokens) + 1
        rows, at = np.divmod(distinct(rows * size + at), size)
        return rows, at
