"""Links each opinion to its target: a span near it in its sentence, or the whole."""

from typing import NamedTuple

import numpy as np

from goldspan.rules.matcher.kernels import add_weights
from goldspan.rules.matcher.ranges import Ranges, changes
from goldspan.rules.matcher.wordlist import Scores
from goldspan.rules.pack.model import JOINED_PATTERN
from goldspan.rules.pack.schema import Conditions
from goldspan.rules.spans.conditions import MatchContext
from goldspan.syntax.tokens import Indexes, Mask

WHOLE = -1
# How many targets on each side compete for an opinion, and how many more may share it.
_NEAREST, _MOST_JOINED = 2, 5
# In tokens. Cues read all that lies between the two, which in an endless sentence is quadratic.
_FARTHEST = 200
_OFFSETS = np.arange(-_NEAREST, _NEAREST)
_ORDERS = ("target-first", "opinion-first", "whole")
_MEASURES = [
    order + suffix
    for order in _ORDERS[:2]
    for suffix in ("", "-distance", "-past-targets", "-past-opinions")
]


class Pairs(NamedTuple):
    """Pairs rows of the opinions with rows of the targets. A target may be WHOLE."""

    opinion: Indexes
    target: Indexes

    @classmethod
    def joined(cls, parts: list["Pairs"]) -> "Pairs":
        """Concatenate several sets of pairs."""
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def where(self, chosen: Mask | Indexes) -> "Pairs":
        """Select pairs by a mask or indexes."""
        return Pairs(self.opinion[chosen], self.target[chosen])


def link(context: MatchContext, opinions: Ranges, targets: Ranges) -> Pairs:
    """Link every opinion to its targets. Both inputs must be in order, and the result is."""
    return _share(context, choose_targets(context, opinions, targets), opinions, targets)


def choose_targets(context: MatchContext, opinions: Ranges, targets: Ranges) -> Pairs:
    """Pair each opinion with the one candidate that has the most evidence."""
    pairs = candidate_pairs(context, opinions, targets)
    names, values = link_evidence(context, opinions, targets, pairs)
    odds = np.zeros(len(pairs.opinion), dtype=np.float32)
    add_weights(odds, values, context.pack.sentiment_weights(names).astype(np.float32))
    order = np.lexsort((-odds, pairs.opinion))
    return pairs.where(order[changes(pairs.opinion[order])])


def candidate_pairs(context: MatchContext, opinions: Ranges, targets: Ranges) -> Pairs:
    """Pair each opinion with the whole, and then each with its nearest targets."""
    sentence = context.shard.tokens.sentence
    every = np.arange(opinions.size)
    near = targets.first.searchsorted(opinions.first)[:, None] + _OFFSETS
    opinion, place = ((near >= 0) & (near < targets.size)).nonzero()
    target = near[opinion, place]
    here, there = opinions.first[opinion], targets.first[target]
    close = (sentence[here] == sentence[there]) & (abs(here - there) <= _FARTHEST)
    whole = Pairs(every, np.full(opinions.size, WHOLE))
    return Pairs.joined([whole, Pairs(opinion[close], target[close])])


def link_evidence(
    context: MatchContext, opinions: Ranges, targets: Ranges, pairs: Pairs
) -> tuple[tuple[str, ...], Scores]:
    """Return the weights' names, and the values that they weigh, as (names, pairs)."""
    cues, wholes = context.pack.links, opinions.size
    opinion, target = opinions.where(pairs.opinion[wholes:]), targets.where(pairs.target[wholes:])
    leads = target.first < opinion.first
    first = np.where(leads, target.last, opinion.last) - 1
    # The first token of the later span.
    later = np.maximum(np.maximum(opinion.first, target.first), first)
    measures = np.ones((4, len(first)), dtype=np.float32)
    measures[1] = np.log(later + 1 - first, dtype=np.float32)
    for row, spans in enumerate((targets, opinions), 2):
        measures[row] = spans.first.searchsorted(later) > spans.first.searchsorted(first, "right")

    def describe() -> tuple[tuple[str, ...], Indexes]:
        orders = np.array([_ORDERS.index(cue.order) for cue in cues], dtype=np.intp)
        return (*_MEASURES, *(cue.name for cue in cues)), orders[:, None]

    names, cue_orders = context.pack.once("link cues", describe)
    orders = np.full(len(pairs.opinion), _ORDERS.index("whole"))
    orders[wholes:] = ~leads
    seen = Ranges(
        np.concatenate((opinions.first, first)), np.concatenate((opinions.last, later + 1))
    )
    values = np.zeros((len(names), len(orders)), dtype=np.float32)
    values[:4, wholes:], values[4:8, wholes:] = measures * leads, measures * ~leads
    values[8:] = context.check(context.compile("links", cues.copy), seen, 0, cue_orders == orders)
    return names, values


def _share(context: MatchContext, best: Pairs, opinions: Ranges, targets: Ranges) -> Pairs:
    """Let joined targets without an opinion share one: `the plot and the acting are dull`."""
    pattern = context.pack.patterns.get(JOINED_PATTERN)
    if pattern is None or targets.size < 2:
        return best
    sentence = context.shard.tokens.sentence
    gaps = Ranges(targets.last[:-1] - 1, np.maximum(targets.first[1:] + 1, targets.last[:-1]))
    # Entry i says whether target i is joined to the one before it.
    joined = np.zeros(targets.size + 1, dtype=bool)
    joined[1:-1] = context.holds(Conditions(name=JOINED_PATTERN, match=pattern), gaps)
    if not joined.any():
        return best
    joined[1:-1] &= sentence[gaps.first] == sentence[gaps.last - 1]
    free = np.ones(targets.size + 1, dtype=bool)
    free[best.target] = False
    found, reached = [best], best.where(best.target != WHOLE)
    step = np.where(targets.first[reached.target] < opinions.first[reached.opinion], -1, 1)
    for _ in range(_MOST_JOINED):
        goes_on = joined[reached.target + (step > 0)] & free[reached.target + step]
        if not goes_on.any():
            break
        reached = Pairs(reached.opinion, reached.target + step).where(goes_on)
        step = step[goes_on]
        found.append(reached)
    pairs = Pairs.joined(found)
    return pairs.where(np.lexsort((pairs.target, pairs.opinion)))
