"""Measures cues, the features whose weighted sum is a candidate's log odds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import structs

from goldspan.nets.compiling import Array, interpretable
from goldspan.rules.matcher.compiler import ANYWHERE
from goldspan.rules.matcher.kernels import add_weights, nearest_bit
from goldspan.rules.matcher.ranges import Ranges
from goldspan.rules.matcher.wordlist import Scores
from goldspan.rules.pack.schema import Cue
from goldspan.syntax.tokens import Indexes, Mask

from .conditions import CompiledConditions, MatchContext

_NEARBY_TOKENS = 40
# A value for each cue and candidate of a shard could take gigabytes, and would miss the cache.
_BLOCK = 8000
_PLACES = ("span", "each", "first", "last", "sentence", "nearby", "previous", "next")
_SPAN, _EACH, _FIRST, _LAST, _SENTENCE, _NEARBY, _PREVIOUS, _NEXT = range(8)


class _Cues(NamedTuple):
    """Holds cues that are measured together. The `scored` ones come last."""

    conditions: CompiledConditions
    scored: list[Cue]
    # For each scored cue: its place, the row of `nearest`, and its list's column or -1.
    readings: Indexes
    weights: Scores


def measure(context: MatchContext, cue: Cue, ranges: Ranges) -> Scores:
    """Measure a cue on each range: 0 where its conditions fail, and else its score or 1."""
    holds = context.holds(cue, ranges, -np.inf)
    if not _is_scored(cue):
        return holds.astype(np.float32)
    return np.asarray(_scores(context, [cue], _readings(context, [cue]), ranges, holds[None])[0])


def weigh(context: MatchContext, label: str, ranges: Ranges, *, first_pass: bool) -> Scores:
    """Sum what the label's cues add to each range's log odds.

    With `first_pass` it sums the cues that a second pass cannot change, and else the others.
    """
    conditions, scored, readings, weights = context.pack.once(
        ("weighed", label, first_pass), lambda: _cues(context, label, first_pass)
    )
    if len(ranges.first) > _BLOCK:
        blocks = (ranges.where(slice(at, at + _BLOCK)) for at in range(0, ranges.size, _BLOCK))
        return np.concatenate([weigh(context, label, b, first_pass=first_pass) for b in blocks])
    totals, plain = np.zeros(len(ranges.first), dtype=np.float32), len(weights) - len(scored)
    if len(weights):
        holds = context.check(conditions, ranges, -np.inf)
        add_weights(totals, holds, weights[:plain])
        if scored:
            values = _scores(context, scored, readings, ranges, holds[plain:])
            add_weights(totals, values, weights[plain:])
    return totals


def looks_at(context: MatchContext, cue: Cue, ranges: Ranges) -> Ranges:
    """Return for each range the tokens whose mean score the cue takes."""
    place, nearest, _ = _readings(context, [cue])[0]
    return Ranges(*_windows(context.matches, context.shard.bounds, place, nearest, *ranges))


def _cues(context: MatchContext, label: str, first_pass: bool) -> _Cues:
    pack = context.pack
    cues = [cue for cue in pack.concerning("cues", label) if pack.weight(cue, label)]
    cues = [cue for cue in cues if first_pass != bool(cue.repeats or cue.listed)]
    cues.sort(key=_is_scored)
    scored = list(filter(_is_scored, cues))
    weights = np.array([pack.weight(cue, label) for cue in cues], dtype=np.float32)
    # A catalogue's score is 0 for a name that it lacks, which saves asking it twice.
    parts = [structs.replace(cue, known=None) if cue.score is None else cue for cue in cues]
    conditions = CompiledConditions(parts, pack.matcher)
    return _Cues(conditions, scored, _readings(context, scored), weights)


def _is_scored(cue: Cue) -> bool:
    return bool(cue.score or cue.known or cue.listed)


def _readings(context: MatchContext, cues: Sequence[Cue]) -> Indexes:
    rows, columns = context.pack.matcher.rows, context.shard.lexicon.columns
    readings = [
        (
            _PLACES.index(cue.of),
            rows[cue.nearest].row + 1 if cue.nearest else ANYWHERE.row,
            -1 if cue.score is None else columns[cue.score],
        )
        for cue in cues
    ]
    return np.array(readings, dtype=np.intp).reshape(-1, 3)


def _scores(
    context: MatchContext, cues: Sequence[Cue], readings: Indexes, ranges: Ranges, holds: Mask
) -> Scores:
    """Return each cue's score for each range, or 0 where it does not hold."""
    shard = context.shard
    words = shard.scores, shard.form
    values = _means(context.matches, shard.bounds, *words, readings, *ranges, holds)
    for row, cue in enumerate(cues):
        if cue.score is None:
            catalog = context.pack_catalog if cue.known else context.user_catalog
            scores = catalog.scores(cue.known or cue.listed or "", shard.keys(*ranges))
            np.copyto(values[row], scores, where=holds[row] > np.isnan(scores))
        elif cue.of == "span":
            phrases, scores = shard.phrases(cue.score)
            if len(scores):
                found = phrases.locate(ranges)
                rows = (holds[row] & (found >= 0)).nonzero()[0]
                values[row, rows] = scores[found[rows]]
    return values


@interpretable
def _means(
    matches: Array,
    bounds: Array,
    scores: Array,
    form: Array,
    readings: Array,
    first: Array,
    last: Array,
    holds: Array,
) -> Scores:
    """Average the words' scores where each cue looks. A long sentence is read only once."""
    means = np.zeros(holds.shape, np.float32)
    for cue in range(len(readings)):
        place, column = readings[cue, 0], readings[cue, 2]
        if column < 0:
            continue
        starts, stops = _windows(matches, bounds, place, readings[cue, 1], first, last)
        low = high = total = 0
        for i in range(len(first)):
            start, stop = starts[i], stops[i]
            if holds[cue, i] and stop - start == 1:
                score = scores[form[start], column]
                means[cue, i] = 0 if np.isnan(score) else score
            elif holds[cue, i] and stop > start and place != _SPAN:
                if start >= high or stop <= low:
                    low, high, total = start, start, 0
                total += _sum(scores, column, form, high, stop)
                total -= _sum(scores, column, form, low, start)
                low, high = start, stop
                means[cue, i] = total / (1000 * (high - low))
    return means


@interpretable
def _sum(scores: Array, column: int, form: Array, start: int, stop: int) -> int:
    """Sum scores in whole thousandths, which is exact. The sum is negated if `stop < start`."""
    total = 0
    for token in range(min(start, stop), max(start, stop)):
        score = scores[form[token], column]
        if not np.isnan(score):
            total += int(np.rint(score * np.float32(1000)))
    return total if start <= stop else -total


@interpretable
def _windows(
    matches: Array, bounds: Array, place: int, nearest: int, first: Array, last: Array
) -> tuple[Array, Array]:
    starts, stops = np.empty(len(first), np.intp), np.empty(len(first), np.intp)
    for i in range(len(first)):
        start, stop = first[i], last[i]
        if place == _FIRST:
            stop = start + 1
        elif place == _LAST:
            start = stop - 1
        elif place == _SENTENCE:
            start, stop = bounds[0, start], bounds[1, start]
        elif place == _NEARBY:
            stop = min(stop + _NEARBY_TOKENS, bounds[3, start])
            start = max(start - _NEARBY_TOKENS, bounds[2, start])
        elif place in (_PREVIOUS, _NEXT):
            back = place == _PREVIOUS
            edge = bounds[0, start] - 1 if back else bounds[1, start]
            at = nearest_bit(matches, nearest, start - 1 if back else stop, edge, -1 if back else 1)
            start, stop = (start, start) if at == edge else (at, at + 1)
        starts[i], stops[i] = start, stop
    return starts, stops
