"""Scores the spans that rules propose, prunes them, and resolves overlaps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import itemgetter, or_

import numpy as np
from numpy.typing import NDArray

from goldspan.nets.compiling import Array, interpretable
from goldspan.rules.matcher.ranges import Ranges
from goldspan.rules.matcher.wordlist import Scores
from goldspan.rules.pack.schema import Rule, Veto
from goldspan.rules.terms import ALWAYS, NEVER, ranges_of
from goldspan.syntax.tokens import Indexes, Mask

from .conditions import MatchContext
from .cues import weigh

Proposal = tuple[Rule, Ranges]

# The always list proposes like a certain rule that wins every overlap, and the never list vetoes.
ALWAYS_RULE, NEVER_VETO = Rule(name=ALWAYS, priority=2**62), Veto(name=NEVER)
_LOWEST_PRIORITY = -(2**62)
_STRENGTH = itemgetter(0, 1, 2)


@dataclass
class Candidates:
    """Holds every span proposed for one label, with its score and whether it was kept."""

    label: str
    ranges: Ranges
    rules: list[Rule]  # The strongest comes first.
    proposed: NDArray[np.bool_]  # (rules, candidates)
    priority: Indexes  # The highest of the rules that proposed it.
    odds: Scores
    first_pass: Scores | None  # What the cues of the first pass add to the log odds, if weighed.
    raised: dict[str, Scores]  # What a rule adds beyond its weight, by its name.
    confidence: Scores  # 1 where a rule is certain.
    vetoes: list[tuple[Veto, Mask]]
    eligible: Mask  # Neither vetoed nor under the threshold.
    kept: Mask  # Plausible, and not beaten by an overlapping span.

    @property
    def vetoed(self) -> Mask:
        """Say for each candidate whether any veto applies."""
        none = np.zeros(self.ranges.size, dtype=bool)
        return reduce(or_, (applies for _, applies in self.vetoes), none)

    @property
    def always(self) -> Mask:
        """Say for each candidate whether the always list calls for it."""
        return _proposed_always(self.rules, self.proposed)

    @property
    def proposals(self) -> list[Proposal]:
        """Return each rule with the ranges that it proposed."""
        return list(zip(self.rules, map(self.ranges.where, self.proposed), strict=True))

    @property
    def source(self) -> Indexes:
        """Return for each candidate the index of the strongest rule that proposed it."""
        return np.asarray(self.proposed.argmax(0))


def score_candidates(
    context: MatchContext,
    label: str,
    proposals: Sequence[Proposal],
    earlier: Candidates | None = None,
    least_odds: Mapping[str, Scores] | None = None,
) -> Candidates:
    """Score and prune one label's proposed spans. Overlaps are left to `resolve_overlaps`.

    confidence = 0.999 * sigmoid(bias + rule weights + cue values), or 1 where a rule without a
    weight proposed the span. `earlier` is the first pass's result, whose cues are reused.
    `least_odds` gives, by a rule's name, the log odds to which that rule raises each of its spans.
    """
    pack = context.pack
    ranked = [(r.weight is None, r.priority, pack.weight(r, label), r, own) for r, own in proposals]
    ranked.sort(key=_STRENGTH, reverse=True)
    unweighted, priorities, weights, rules, found = zip(*ranked, strict=True)
    every = Ranges(*map(np.concatenate, zip(*found, strict=True)))
    first, last, proposed, priority, odds = _merge(
        *every,
        every.codes().argsort(kind="stable"),
        np.array([[len(each.first) for each in found], priorities], np.intp),
        np.array([pack.bias(label), *weights], np.float32),
    )
    ranges, certain, first_pass, raised = Ranges(first, last), sum(unweighted), None, {}
    if certain < len(rules) and len(first):
        odds += (first_pass := _first_pass(context, label, ranges, earlier))
        if context.accepted or context.user_catalog.tables:
            odds += weigh(context, label, ranges, first_pass=False)
    for rule, own in proposals if least_odds else ():
        if least_odds and rule.name in least_odds and rule.weight is not None:
            rows, raised[rule.name] = ranges.locate(own), np.zeros_like(odds)
            raised[rule.name][rows] = gain = (least_odds[rule.name] - odds[rows]).clip(0)
            odds[rows] += gain
    confidence = 0.999 / (1 + np.exp(-np.maximum(np.minimum(odds, 30), -30)))
    if certain:
        confidence[proposed[:certain].any(0)] = 1

    vetoes = []
    if parts := pack.concerning("vetoes", label):
        holds = context.check(context.compile(("vetoes", label), parts.copy), ranges)
        vetoes = [(veto, holds[row]) for row, veto in enumerate(parts)]
    if pack.terms:
        if (never := ranges_of(context.mentions.never, label)).size:
            vetoes.append((NEVER_VETO, ranges.overlap(never)))
        open_rows = ~_proposed_always(rules, proposed)
        vetoes = [(veto, applies & open_rows) for veto, applies in vetoes]
    eligible = confidence >= pack.threshold(label)
    for _, applies in vetoes:
        eligible &= ~applies
    scores = priority, odds, first_pass, raised, confidence
    return Candidates(label, ranges, [*rules], proposed, *scores, vetoes, eligible, eligible.copy())


@interpretable
def _merge(
    first: Array, last: Array, order: Array, rules: Array, weights: Array
) -> tuple[Array, Array, Array, Array, Array]:
    """Join the rules' proposals, which stand rule by rule and are sorted by `order`.

    `rules` has a row of their counts and one of their priorities, and `weights` starts with the
    bias. It returns the distinct ranges, and their `proposed`, `priority` and `odds` so far.
    """
    places, size = np.empty(len(order), np.intp), 0
    for i in range(len(order)):
        this, previous = order[i], order[i - 1]
        size += 1 if i == 0 or first[this] != first[previous] or last[this] != last[previous] else 0
        places[this] = size - 1
    merged, proposed = np.empty((3, size), np.intp), np.zeros((rules.shape[1], size), np.bool_)
    odds, begin = np.empty(size, np.float32), 0
    for place in range(size):
        odds[place], merged[2, place] = weights[0], _LOWEST_PRIORITY
    for rule in range(rules.shape[1]):
        for i in range(begin, begin + rules[0, rule]):
            place = places[i]
            if not proposed[rule, place]:
                merged[0, place], merged[1, place], proposed[rule, place] = first[i], last[i], True
                merged[2, place] = max(merged[2, place], rules[1, rule])
                odds[place] += weights[rule + 1]
        begin += rules[0, rule]
    return merged[0], merged[1], proposed, merged[2], odds


def _proposed_always(rules: Sequence[Rule], proposed: NDArray[np.bool_]) -> Mask:
    return np.asarray(proposed[[rule is ALWAYS_RULE for rule in rules]].any(0))


def _first_pass(
    context: MatchContext, label: str, ranges: Ranges, earlier: Candidates | None
) -> Scores:
    if not earlier or earlier.first_pass is None:
        return weigh(context, label, ranges, first_pass=True)
    rows = earlier.ranges.locate(ranges)
    totals = earlier.first_pass[rows]
    if len(new := (rows < 0).nonzero()[0]):
        totals[new] = weigh(context, label, ranges.where(new), first_pass=True)
    return totals


def resolve_overlaps(labels: Sequence[Candidates]) -> None:
    """Clear `kept` for each eligible candidate that loses to an overlapping one.

    The higher priority wins, then the higher confidence, then the longer span, then the earlier.
    """
    columns = [(*each.ranges, each.confidence, each.priority, each.eligible) for each in labels]
    first, last, confidence, priority, eligible = map(np.concatenate, zip(*columns, strict=True))
    rows = eligible.nonzero()[0]
    order = np.lexsort([key[rows] for key in (first, first - last, -confidence, -priority)])
    kept, begin = _first_come(first, last, rows[order]), 0
    for each in labels:
        each.kept = kept[begin : (begin := begin + len(each.kept))]


@interpretable
def _first_come(first: Array, last: Array, order: Array) -> Mask:
    """Keep each range, in this order, unless it shares a token with one that was kept."""
    end = 0
    for i in order:
        end = max(end, last[i])
    taken, kept = np.zeros(end, np.bool_), np.zeros(len(first), np.bool_)
    for i in order:
        at = first[i]
        while at < last[i] and not taken[at]:
            at += 1
        if at == last[i]:
            taken[first[i] : last[i]] = kept[i] = True
    return kept
