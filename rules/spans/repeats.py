"""Finds the ranges that repeat another span of their review, or a part of one."""

import numpy as np

from goldspan.nets.compiling import Array, interpretable
from goldspan.rules.keys import range_keys
from goldspan.rules.matcher.ranges import Ranges
from goldspan.rules.matcher.shard import Shard
from goldspan.syntax.tokens import Mask

_PARTS = ("whole", "first", "last")
_WHOLE, _FIRST, _LAST = range(3)


def repeat_others(shard: Shard, ranges: Ranges, others: Ranges, part: str) -> Mask:
    """Say for each range whether it spells that `part` of one of `others`, at another place."""
    hashing = shard.keys.sums, shard.keys.back, shard.tokens.text
    return _repeat_others(*hashing, *ranges, *others, _PARTS.index(part))


@interpretable
def _repeat_others(
    sums: Array,
    back: Array,
    review: Array,
    first: Array,
    last: Array,
    other_first: Array,
    other_last: Array,
    part: int,
) -> Mask:
    low, high, size = np.empty_like(other_first), np.empty_like(other_last), 0
    for j in range(len(other_first)):
        low[size] = other_last[j] - 1 if part == _LAST else other_first[j]
        high[size] = other_first[j] + 1 if part == _FIRST else other_last[j]
        size += 1 if part == _WHOLE or other_last[j] - other_first[j] > 1 else 0
    known, keys = range_keys(sums, back, low[:size], high), range_keys(sums, back, first, last)
    # A hash table, in which `previous` chains those of one slot.
    mask = 255
    while mask < 8 * size:
        mask = 2 * mask + 1
    latest, previous = np.full(mask + 1, -1), np.empty(size, np.intp)
    for j in range(size):
        slot = _slot(known[j], review[low[j]], mask)
        latest[slot], previous[j] = j, latest[slot]
    found = np.zeros(len(keys), np.bool_)
    for i in range(len(keys)):
        j = latest[_slot(keys[i], review[first[i]], mask)]
        while j >= 0 and not found[i]:
            is_other = low[j] != first[i] or high[j] != last[i]
            found[i] = known[j] == keys[i] and review[low[j]] == review[first[i]] and is_other
            j = previous[j]
    return found


@interpretable
def _slot(key: np.uint64, review: int, mask: int) -> int:
    return int((np.intp(key >> np.uint64(32)) + review) & mask)
