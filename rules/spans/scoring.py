"""Scores the spans that rules propose, prunes them, and resolves overlaps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_

import numpy as np
from numpy.typing import NDArray

from goldspan.nets.compiling import Array, interpretable
from goldspan.rules.matcher.kernels import add_weights
from goldspan.rules.matcher.ranges import NO_RANGES, Ranges, distinct
from goldspan.rules.matcher.wordlist import Scores
from goldspan.rules.pack.schema import Rule, Veto
from goldspan.rules.terms import ALWAYS, NEVER, ranges_of
from goldspan.syntax.tokens import Indexes, Mask

from .conditions import MatchContext
from .cues import weigh

Proposal = tuple[Rule, Ranges]

# The always list proposes like a certain rule that wins every overlap, and the never list vetoes.
ALWAYS_RULE, NEVER_VETO = Rule(name=ALWAYS, priority=2**62), Veto(name=NEVER)


@dataclass
class Candidates:
    """Holds every span proposed for one label, with its score and whether it was kept."""

    label: str
    ranges: Ranges
    rules: list[Rule]  # The strongest comes first.
    proposed: NDArray[np.bool_]  # (rules, candidates)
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
    proposals = sorted(
        proposals,
        key=lambda each: (
            each[0].weight is not None,
            -each[0].priority,
            -pack.weight(each[0], label),
        ),
    )
    rules = [rule for rule, _ in proposals]
    ranges, proposed = _merge([found for _, found in proposals])
    odds, first_pass, raised = np.full(ranges.size, pack.bias(label), np.float32), None, {}
    certain = sum(rule.weight is None for rule in rules)
    if certain < len(rules) and ranges.size:
        weights = np.array([pack.weight(rule, label) for rule in rules], np.float32)
        add_weights(odds, proposed, weights)
        odds += (first_pass := _first_pass(context, label, ranges, earlier))
        odds += weigh(context, label, ranges, first_pass=False)
    for rule, found in proposals[certain:] if least_odds else ():
        if least_odds and rule.name in least_odds:
            rows, raised[rule.name] = ranges.locate(found), np.zeros_like(odds)
            raised[rule.name][rows] = gain = (least_odds[rule.name] - odds[rows]).clip(0)
            odds[rows] += gain
    confidence = 0.999 / (1 + np.exp(-np.maximum(np.minimum(odds, 30), -30)))
    if certain:
        confidence[proposed[:certain].any(0)] = 1

    own = context.compile(("vetoes", label), lambda: pack.concerning("vetoes", label))
    vetoes = list(zip(pack.concerning("vetoes", label), context.check(own, ranges), strict=True))
    if pack.terms:
        if (never := ranges_of(context.mentions.never, label)).size:
            vetoes.append((NEVER_VETO, ranges.overlap(never)))
        open_rows = ~_proposed_always(rules, proposed)
        vetoes = [(veto, applies & open_rows) for veto, applies in vetoes]
    eligible = confidence >= pack.threshold(label)
    for _, applies in vetoes:
        eligible &= ~applies
    scores = odds, first_pass, raised, confidence
    return Candidates(label, ranges, rules, proposed, *scores, vetoes, eligible, eligible.copy())


def _merge(proposals: list[Ranges]) -> tuple[Ranges, NDArray[np.bool_]]:
    """Return the distinct ranges in order, and for each proposal which of them it has."""
    filled = {row: each.codes() for row, each in enumerate(proposals) if len(each.first)}
    if not filled:
        return NO_RANGES, np.zeros((len(proposals), 0), dtype=bool)
    codes = distinct(np.concatenate(list(filled.values())))
    proposed = np.zeros((len(proposals), len(codes)), dtype=bool)
    for row, own in filled.items():
        proposed[row][codes.searchsorted(own)] = True
    return Ranges.from_codes(codes), proposed


def _proposed_always(rules: list[Rule], proposed: NDArray[np.bool_]) -> Mask:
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
    rivals = [(each, rows) for each in labels if len(rows := each.eligible.nonzero()[0])]
    if not rivals:
        return
    columns = [
        (*each.ranges.where(rows), each.confidence[rows], _priorities(each, rows))
        for each, rows in rivals
    ]
    first, last, confidence, priority = map(np.concatenate, zip(*columns, strict=True))
    kept = _first_come(first, last, np.lexsort((first, first - last, -confidence, -priority)))
    for each, rows in rivals:
        each.kept[rows], kept = kept[: len(rows)], kept[len(rows) :]


def _priorities(candidates: Candidates, rows: Indexes) -> Indexes:
    own = np.array([[rule.priority] for rule in candidates.rules])
    return np.asarray(np.where(candidates.proposed.take(rows, 1), own, -(2**62)).max(0))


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
