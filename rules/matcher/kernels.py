"""Runs a pack's patterns over a shard, and tests ranges against their matches, in compiled loops.

A row has a bit for each token, so a step of a pattern moves on from 64 origins at a time, and no
pattern backtracks. A pattern's matches are a row of origins for each length.
"""

import numpy as np

from goldspan.nets.compiling import Array, interpretable

from .pattern import LONGEST_MATCH

# The conditions that are patterns. A test is (part, field, row for length 0, shortest, longest).
FIELDS = (
    *("after", "before", "match", "not_after", "not_before"),
    *("contains", "within", "sentence", "review"),
)
_AFTER, _BEFORE, _MATCH, _NOT_AFTER, _NOT_BEFORE, _CONTAINS, _WITHIN, _SENTENCE, _REVIEW = range(9)
# A step is (source node, target node, row, length), or (last node, STORE, row for length 0, nodes).
STORE = -1
# Patterns run on this many columns at a time, so that their nodes stay in the processor's cache.
_TILE = 128
_NONE, _ONE, _TOP, _ALL = (np.uint64(bits) for bits in (0, 1, 63, 2**64 - 1))


@interpretable
def fill_rows(table: Array, rows: Array, truths: Array, codes: Array) -> None:
    """Set each token's bit in `rows[t]` if `truths[code, t]` holds for its code."""
    # Few tests hold for any one code, so they are listed when it is first seen.
    passed, known, end = np.empty(truths.size, np.uint32), np.full((len(truths), 2), -1), 0
    for token in range(len(codes)):
        code, column, bit = codes[token], np.uint64(token >> 6), _ONE << np.uint64(token & 63)
        if known[code, 0] < 0:
            known[code, 0] = end
            for test in range(len(rows)):
                if truths[code, test]:
                    passed[end] = rows[test]
                    end += 1
            known[code, 1] = end
        for at in range(known[code, 0], known[code, 1]):
            table[passed[np.uint64(at)], column] |= bit


@interpretable
def find_phrases(words: Array, roots: Array, edges: Array, targets: Array, ending: Array) -> Array:
    """Walk a lexicon's trie from each token, and return (first, last, phrase) for each find."""
    found = []
    for start in range(len(words) - 1):
        node, end = roots[words[start]], start + 1
        while node and end < len(words):
            wanted = node * len(roots) + words[end]
            slot = wanted % len(edges)
            while edges[slot] and edges[slot] != wanted:
                slot = (slot + 1) % len(edges)
            node, end = targets[slot], end + 1
            if ending[node]:
                found.append((start, end, ending[node]))
    columns = np.empty((3, len(found)), np.intp)
    for i in range(len(found)):
        columns[0, i], columns[1, i], columns[2, i] = found[i]
    return columns


@interpretable
def run_patterns(steps: Array, nodes: int, table: Array, matches: Array) -> None:
    """Fill `matches` by the `steps` of all patterns, each of which starts at node 0.

    `reached[node, n]` has the origins from which `n` tokens lead to the node, and bit `n` of
    `lengths[node]` says that there are any.
    """
    columns = table.shape[1] - 1
    reached = np.empty((nodes, LONGEST_MATCH + 1, min(_TILE, columns)), np.uint64)
    lengths = np.zeros(nodes, np.int64)
    reached[0, 0, :], lengths[0] = _ALL, 1
    for start in range(0, columns, _TILE):
        offset, size = np.uint64(start), np.uint64(min(_TILE, columns - start))
        for step in range(len(steps)):
            source, target = steps[step, 0], steps[step, 1]
            if not lengths[source] and target != STORE:
                continue
            live, row, length = lengths[source], steps[step, 2], steps[step, 3]
            if target == STORE:
                for node in range(1, length):
                    lengths[node] = 0
            for n in range(LONGEST_MATCH + 1 - (0 if target == STORE else length)):
                if not live >> n:
                    break
                if live >> n & 1 and target == STORE:
                    for i in range(size):
                        matches[row + n, offset + i] = reached[source, n, i]
                elif live >> n & 1:
                    m, shift, some = n + length, np.uint64(n), _NONE
                    kept = _ALL if lengths[target] >> m & 1 else _NONE
                    for i in range(size):
                        low, high = table[row, offset + i], table[row, offset + i + _ONE]
                        fits = low >> shift | high << _ONE << (_TOP - shift)
                        origins = reached[target, m, i] & kept | reached[source, n, i] & fits
                        reached[target, m, i] = origins
                        some |= origins
                    if some:
                        lengths[target] |= 1 << m


@interpretable
def search(matches: Array, wanted: Array, ends: Array) -> tuple[Array, Array]:
    """List the non-empty matches of each part, in order, and say where each part's begin.

    A part is the (row, shortest, longest) of its `match` and of its `after`, which here only thins
    the matches out. `ends` gives the end of each token's sentence.
    """
    found, cuts = [], np.zeros(len(wanted) + 1, np.intp)
    for part in range(len(wanted)):
        row, shortest, longest = wanted[part, 0], max(wanted[part, 1], 1), wanted[part, 2]
        for column in range((len(ends) + 63) >> 6):
            origins = follows = _NONE
            for n in range(shortest, longest + 1):
                origins |= matches[row + n, column]
            for n in range(wanted[part, 4], wanted[part, 5] + 1):
                follows |= matches[wanted[part, 3] + n, column] << np.uint64(n)
                if column and n:
                    follows |= matches[wanted[part, 3] + n, column - 1] >> np.uint64(64 - n)
            origins, origin = origins & follows, column << 6
            while origins and origin < len(ends):
                if origins & _ONE:
                    for n in range(shortest, min(longest, ends[origin] - origin) + 1):
                        if _bit(matches, row + n, origin):
                            found.append((origin, origin + n))
                origins, origin = origins >> _ONE, origin + 1
        cuts[part + 1] = len(found)
    ranges = np.empty((2, len(found)), np.intp)
    for i in range(len(found)):
        ranges[0, i], ranges[1, i] = found[i]
    return ranges, cuts


@interpretable
def check(
    matches: Array,
    tests: Array,
    bounds: Array,
    first: Array,
    last: Array,
    cuts: Array,
    holds: Array,
) -> None:
    """Clear `holds[part, range]` wherever one of the part's tests fails.

    `bounds` has, for each token, the start and end of its sentence and of its review. With `cuts`,
    each part has only its own stretch of the ranges, and `holds` has one row.
    """
    starts, ends = bounds[0], bounds[1]
    room, some = np.empty((2, len(first)), np.uint8), np.empty(len(first), np.bool_)
    for i in range(len(first)):
        room[0, i] = min(first[i] - starts[first[i]], LONGEST_MATCH)
        room[1, i] = min(ends[last[i] - 1] - last[i], LONGEST_MATCH)
    for test in range(len(tests)):
        part, field, row = tests[test, 0], tests[test, 1], tests[test, 2]
        shortest, longest = tests[test, 3], tests[test, 4]
        own = holds[0 if len(cuts) else part]
        begin, stop = (cuts[part], cuts[part + 1]) if len(cuts) else (0, len(first))
        stretch = range(np.uint64(begin), np.uint64(stop))
        # The common fields have no branch that depends on the text.
        if field == _MATCH:
            for i in stretch:
                n = last[i] - first[i]
                fits = (shortest <= n) & (n <= longest)
                own[i] &= fits & _bit(matches, (row + n) * fits, first[i])
        elif field in (_AFTER, _NOT_AFTER, _BEFORE, _NOT_BEFORE):
            back, wanted = field in (_AFTER, _NOT_AFTER), field in (_AFTER, _BEFORE)
            edges, spaces = (first, room[0]) if back else (last, room[1])
            for i in stretch:
                some[i] = False
            for n in range(shortest, longest + 1):
                offset = n if back else 0
                for i in stretch:
                    some[i] |= (n <= spaces[i]) & _bit(matches, row + n, abs(edges[i] - offset))
            for i in stretch:
                own[i] &= some[i] == wanted
        elif field == _WITHIN:
            for i in stretch:
                low, high, found = first[i], last[i], False
                for n in range(max(shortest, high - low + 1), longest + 1 if own[i] else 0):
                    earliest, latest = max(high - n, starts[low]), min(low, ends[low] - n)
                    found |= _any_bit(matches, row + n, earliest, latest)
                own[i] = found
        else:
            edge, unit, found = 2 if field == _REVIEW else 0, (-1, -1), False
            for i in stretch:
                if not own[i]:
                    continue
                low, high = first[i], last[i]
                if field != _CONTAINS:
                    low, high = bounds[edge, low], bounds[edge + 1, low]
                if unit != (low, high):  # Neighbours share the answer.
                    unit, found = (low, high), False
                    while low < high and not found:
                        end = min(high, ends[low])
                        for n in range(max(shortest, 1), min(longest, end - low) + 1):
                            found |= _any_bit(matches, row + n, low, end - n)
                        low = end
                own[i] = found


@interpretable
def _bit(matches: Array, row: int, token: int) -> bool:
    bits = matches[np.uint64(row), np.uint64(token >> 6)]
    return bool(bits >> np.uint64(token & 63) & _ONE)


@interpretable
def _any_bit(matches: Array, row: int, earliest: int, latest: int) -> bool:
    while earliest <= latest:
        count = min(latest - earliest + 1, 64 - (earliest & 63))
        bits = matches[np.uint64(row), np.uint64(earliest >> 6)] >> np.uint64(earliest & 63)
        if bits << np.uint64(64 - count):
            return True
        earliest += count
    return False


@interpretable
def nearest_bit(matches: Array, row: int, token: int, stop: int, step: int) -> int:
    """Go from `token` in `step`s of 1 or -1 to the first whose bit is set, or else to `stop`."""
    while (stop - token) * step > 0:
        if _bit(matches, row, token):
            return token
        if not matches[row, token >> 6]:
            token = token | 63 if step > 0 else token & ~63
        token += step
    return stop


@interpretable
def add_weights(totals: Array, values: Array, weights: Array) -> None:
    """Add to each range's total its `values[part, range]`, each times the part's weight.

    A matrix product would round a range's sum by where the range stands in its shard.
    """
    for part in range(len(weights)):
        weight, own = weights[part], values[part]
        for i in range(len(totals)):
            totals[i] += weight * np.float32(own[i])
