"""Matches a pattern at every place of a shard at once, with array operations.

A match stays inside its sentence and within LONGEST_MATCH tokens, so time is linear in the text.
"""

from functools import reduce
from operator import or_
from typing import NamedTuple, Self

import numpy as np

from ..syntax.tokens import Indexes, Mask
from .pattern import LONGEST_MATCH, Choice, Edge, Pattern, Phrase, Repeat, Series, Token
from .shard import Shard

_BLOCK = 32_000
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


def search(shard: Shard, pattern: Pattern, after: Pattern | None = None) -> Ranges:
    """Every non-empty match, nested ones too, in order; with `after`, only those that follow it."""

    def compute() -> Ranges:
        starts = np.flatnonzero(_outer_tokens(shard, pattern, 1)[0][:-1])
        if isinstance(pattern, Token) and after is None:
            return Ranges(starts, starts + 1)
        if after is not None:
            starts = starts[matches_before(shard, after, Ranges(starts, starts))]
        codes = []
        for block in blocks(starts):
            rows, ends = _Walk(shard, block, shard.sentence_end[block], 1).run(pattern)
            found = Ranges(block[rows], ends)
            codes.append(distinct(found.where(found.last > found.first).codes()))
        return Ranges.from_codes(np.concatenate(codes))

    return shard.once(("search", pattern, after), compute)


def longest(ranges: Ranges) -> Ranges:
    """Those of the ordered ranges that lie inside no other."""
    ranges = ranges.where(np.diff(ranges.first, append=-1) != 0)
    reach = np.maximum.accumulate(ranges.last)
    return ranges.where(np.diff(reach, prepend=-1) > 0)


def matches_whole(shard: Shard, pattern: Pattern, ranges: Ranges) -> Mask:
    found = _outer_tokens(shard, pattern, 1)[0].take(ranges.first)
    if isinstance(pattern, Token):
        return np.asarray(found & (ranges.last - ranges.first == 1))
    hopeful = (found & _outer_tokens(shard, pattern, -1)[0].take(ranges.last - 1)).nonzero()[0]
    first, last = ranges.where(hopeful)
    rows, ends = _Walk(shard, first, last, 1).run(pattern)
    return _marked(ranges.size, hopeful[rows[ends == last[rows]]])


def matches_before(shard: Shard, pattern: Pattern, ranges: Ranges) -> Mask:
    return _matches_beside(shard, pattern, ranges, -1)


def matches_after(shard: Shard, pattern: Pattern, ranges: Ranges) -> Mask:
    return _matches_beside(shard, pattern, ranges, 1)


def _matches_beside(shard: Shard, pattern: Pattern, ranges: Ranges, direction: int) -> Mask:
    origins, bounds = (
        (ranges.last, shard.sentence_end) if direction > 0 else (ranges.first, shard.sentence_start)
    )
    outer, empty = _outer_tokens(shard, pattern, direction)
    hopeful = (outer[origins if direction > 0 else origins - 1] | empty).nonzero()[0]
    walk = _Walk(shard, origins[hopeful], bounds[origins[hopeful] - (direction > 0)], direction)
    return _marked(ranges.size, hopeful[walk.run(pattern)[0]])


def blocks(rows: Indexes) -> list[Indexes]:
    """A walk holds many states for each origin, so it takes a bounded number of them."""
    return [rows[at : at + _BLOCK] for at in range(0, max(len(rows), 1), _BLOCK)]


def distinct(codes: Indexes) -> Indexes:
    # np.unique hashes before it sorts, which is several times slower on these nearly sorted codes.
    ordered = np.sort(codes)
    return ordered.compress(np.diff(ordered, prepend=-1) != 0)


def _marked(size: int, rows: Indexes) -> Mask:
    mask = np.zeros(size, dtype=bool)
    mask[rows] = True
    return mask


def _listed(shard: Shard, name: str) -> list[Mask]:
    return shard.once(("listed", name), lambda: [~np.isnan(s) for s in shard.entry_scores(name)])


def _outer_tokens(shard: Shard, pattern: Pattern, direction: int) -> tuple[Mask, bool]:
    """The tokens that a match can start (1) or end (-1) with, and whether it can be empty."""

    def compute() -> tuple[Mask, bool]:
        outer = np.zeros(len(shard.tokens) + 1, dtype=bool)
        match pattern:
            case Token():
                return shard.fits(pattern), False
            case Phrase(name):
                for extra, starts in enumerate(_listed(shard, name)):
                    shift = extra if direction < 0 else 0
                    outer[shift:] |= starts[: len(outer) - shift]
                return outer, False
            case Repeat(body, least, _):
                outer, empty = _outer_tokens(shard, body, direction)
                return outer, empty or least == 0
            case Choice(options):
                found = [_outer_tokens(shard, option, direction) for option in options]
                return reduce(or_, [mask for mask, _ in found]), any(empty for _, empty in found)
            case Series(parts):
                for part in parts[::direction]:
                    more, empty = _outer_tokens(shard, part, direction)
                    outer |= more
                    if not empty:
                        return outer, False
        return outer, True

    return shard.once(("outer", pattern, direction), compute)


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
                return self._merge(states[least:])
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
        states = [state for state in states if len(state[0])]
        if len(states) < 2:
            return states[0] if states else (_NOTHING, _NOTHING)
        rows, at = (np.concatenate(arrays) for arrays in zip(*states, strict=True))
        if len(rows) <= 4 * len(self.origins):
            return rows, at
        # Ambiguous patterns reach one state by many paths; keeping each would be exponential.
        size = len(self.shard.tokens) + 1
        rows, at = np.divmod(distinct(rows * size + at), size)
        return rows, at
