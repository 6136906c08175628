"""Weighs the spans that rules propose, prunes them, and settles overlaps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..syntax.tokens import Indexes, Mask
from .conditions import Context
from .matcher import Ranges, distinct
from .schema import Rule, Veto
from .wordlist import Scores

Proposal = tuple[Rule, Ranges]


@dataclass
class Candidates:
    """Every span proposed for one label, and how each fared."""

    label: str
    ranges: Ranges
    rules: list[Rule]  # The strongest comes first.
    proposed: NDArray[np.bool_]  # (rules, candidates)
    evidence: dict[str, Scores]  # What each weighed rule and cue adds to the log odds.
    confidence: Scores  # 1 where a rule is certain.
    vetoes: list[tuple[Veto, Mask]]
    plausible: Mask  # Neither vetoed nor under the threshold.
    kept: Mask  # Plausible, and not beaten by an overlapping span.

    @property
    def source(self) -> Indexes:
        """For each candidate, the strongest rule that proposed it."""
        return np.asarray(self.proposed.argmax(0))


def judge(
    context: Context, label: str, proposals: Sequence[Proposal], earlier: Candidates | None = None
) -> Candidates:
    """`earlier` is the first pass's result, whose evidence mostly still holds."""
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
    codes = distinct(np.concatenate([ranges.codes() for _, ranges in proposals]))
    ranges = Ranges.from_codes(codes)
    proposed = np.zeros((len(rules), len(codes)), dtype=bool)
    for row, (_, found) in zip(proposed, proposals, strict=True):
        row[np.searchsorted(codes, found.codes())] = True

    evidence = {
        rule.name: row * np.float32(pack.weight(rule, label))
        for rule, row in zip(rules, proposed, strict=True)
        if rule.weight is not None
    }
    if evidence and ranges.size:
        evidence |= _weigh_cues(context, label, ranges, earlier)
    odds = sum(evidence.values(), np.full(ranges.size, pack.bias(label), dtype=np.float32))
    certain = proposed[[rule.weight is None for rule in rules]].any(0)
    confidence = np.where(certain, 1, 0.999 / (1 + np.exp(-odds.clip(-30, 30))))

    plausible = confidence >= pack.threshold(label)
    vetoes = [(veto, context.holds(veto, ranges)) for veto in pack.vetoes if veto.concerns(label)]
    for _, applies in vetoes:
        plausible &= ~applies
    return Candidates(
        label, ranges, rules, proposed, evidence, confidence, vetoes, plausible, plausible.copy()
    )


def _weigh_cues(
    context: Context, label: str, ranges: Ranges, earlier: Candidates | None
) -> dict[str, Scores]:
    evidence, measured = {}, earlier.evidence if earlier else {}
    old_codes = earlier.ranges.codes() if earlier else ranges.codes()
    is_new = ~np.isin(ranges.codes(), old_codes, assume_unique=True)
    new = ranges.where(is_new)
    places = np.where(
        is_new, len(old_codes) + np.cumsum(is_new) - 1, np.searchsorted(old_codes, ranges.codes())
    )
    for cue in context.pack.cues:
        if cue.concerns(label) and (weight := np.float32(context.pack.weight(cue, label))):
            if cue.name in measured and not (cue.repeats or cue.listed):
                values = (measured[cue.name], context.measure(cue, new) * weight)
                evidence[cue.name] = np.concatenate(values).take(places)
            else:
                evidence[cue.name] = context.measure(cue, ranges) * weight
    return evidence


def settle_overlaps(labels: Sequence[Candidates]) -> None:
    """Of overlapping spans the higher priority wins, then the surer, the longer and the earlier."""
    rows = [candidates.plausible.nonzero()[0] for candidates in labels]
    columns = [
        (
            *each.ranges.where(chosen),
            each.confidence[chosen],
            np.array([rule.priority for rule in each.rules])[:, None]
            .repeat(len(chosen), 1)
            .max(0, where=each.proposed[:, chosen], initial=-(2**62)),
        )
        for each, chosen in zip(labels, rows, strict=True)
    ]
    first, last, confidence, priority = map(np.concatenate, zip(*columns, strict=True))
    taken = bytearray(last.max(initial=0))
    kept = np.zeros(len(first), dtype=bool)
    order = np.lexsort((first, first - last, -confidence, -priority))
    for row, start, end in zip(
        order.tolist(), first[order].tolist(), last[order].tolist(), strict=True
    ):
        if taken.find(1, start, end) < 0:
            taken[start:end] = b"\1" * (end - start)
            kept[row] = True
    parts = np.split(kept, np.cumsum([len(chosen) for chosen in rows])[:-1])
    for each, chosen, part in zip(labels, rows, parts, strict=True):
        each.kept[chosen] = part
