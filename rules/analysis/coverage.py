"""Counts what each rule does on a corpus: coverage, conflicts and, against gold, precision."""

from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct

from goldspan.corpora import Review
from goldspan.corpora.results import Result, frame_of
from goldspan.rules.labeller import Labeller
from goldspan.rules.spans.engine import locate
from goldspan.rules.spans.scoring import ALWAYS_RULE, NEVER_VETO, Candidates
from goldspan.syntax.tokens import Mask, Tokens

if TYPE_CHECKING:
    from pandas import DataFrame


Tally = Counter[tuple[str, ...]]


class RuleFigures(Struct):
    """Says how one rule did for one label."""

    name: str
    label: str
    proposed: int
    kept: int
    # The share of reviews that hold a kept span of this rule.
    coverage: float
    # Spans that passed pruning but lost to an overlapping span of another label.
    conflicts: int
    # Of the kept spans and of all proposed ones; None without gold for the label.
    precision: float | None
    proposal_precision: float | None


class RulesReport(Result, Struct):
    """Says how a pack's rules and vetoes did on a corpus."""

    reviews: int
    # The share of reviews that hold any span.
    coverage: float
    rules: list[RuleFigures]
    # How many candidates each veto stopped.
    vetoes: dict[str, int]
    # Such as {"Movie lost to Person": 12}.
    conflicts: dict[str, int]

    def to_frame(self) -> "DataFrame":
        """Return a row for each rule."""
        return frame_of(RuleFigures, self.rules)


def tally(labeller: Labeller, reviews: list[Review]) -> Tally:
    """Count what each rule does on one shard. The spans that `reviews` hold count as gold."""
    context, scored = labeller.score_candidates(reviews)
    tokens = context.shard.tokens
    counts: Tally = Counter({("reviews",): len(reviews)})
    counts.update(("gold", span.label) for review in reviews for span in review.spans or ())
    owner = np.full(len(tokens), -1)
    for number, each in enumerate(scored):
        for first, last in zip(*each.ranges.where(each.kept), strict=True):
            owner[first:last] = number
    counts["covered",] = len(np.unique(tokens.text[owner >= 0]))
    for number, each in enumerate(scored):
        beaten = np.zeros(each.ranges.size, dtype=bool)
        for row in np.flatnonzero(each.eligible & ~each.kept):
            rivals = set(owner[each.ranges.first[row] : each.ranges.last[row]]) - {-1, number}
            beaten[row] = bool(rivals)
            counts.update(("conflict", f"{each.label} lost to {scored[r].label}") for r in rivals)
        counts.update({("veto", veto.name): int(mask.sum()) for veto, mask in each.vetoes})
        _tally_rules(counts, each, beaten, reviews, tokens)
    return counts


def _tally_rules(
    counts: Tally, each: Candidates, beaten: Mask, reviews: list[Review], tokens: Tokens
) -> None:
    gold = {(n, s.start, s.end, s.label) for n, r in enumerate(reviews) for s in r.spans or ()}
    spans = zip(*locate(tokens, each.ranges), strict=True)
    right = np.array([(*span, each.label) in gold for span in spans], dtype=bool)
    texts = tokens.text[each.ranges.first]
    marks = [r.spans is not None and each.label in (r.marked or [each.label]) for r in reviews]
    checked = np.array(marks)[texts]
    for rule, proposed in zip(each.rules, each.proposed, strict=True):
        for stage, rows in (("proposed", proposed), ("kept", proposed & each.kept)):
            for figure, mask in (
                ("all", rows),
                ("checked", rows & checked),
                ("right", rows & right),
            ):
                counts[rule.name, each.label, stage, figure] += int(mask.sum())
        counts[rule.name, each.label, "reviews"] += len(np.unique(texts[proposed & each.kept]))
        counts[rule.name, each.label, "conflicts"] += int((proposed & beaten).sum())


def summarise(labeller: Labeller, tallies: Iterable[Tally]) -> RulesReport:
    """Add up the shards' tallies into a report."""
    counts: Tally = sum(tallies, Counter())
    reviews = max(counts["reviews",], 1)

    def precision(name: str, label: str, stage: str) -> float | None:
        checked = counts[name, label, stage, "checked"] if counts["gold", label] else 0
        return counts[name, label, stage, "right"] / checked if checked else None

    engine = labeller.engine
    own = engine.pack.rules + [function.rule for function in engine.functions]
    rules = [
        RuleFigures(
            rule.name,
            label,
            counts[rule.name, label, "proposed", "all"],
            counts[rule.name, label, "kept", "all"],
            counts[rule.name, label, "reviews"] / reviews,
            counts[rule.name, label, "conflicts"],
            precision(rule.name, label, "kept"),
            precision(rule.name, label, "proposed"),
        )
        for label in engine.labels
        for rule in [ALWAYS_RULE] * bool(engine.pack.terms.always.get(label)) + own
        if rule.concerns(label)
    ]
    never = [NEVER_VETO] * any(engine.pack.terms.never.values())
    vetoes = {veto.name: counts["veto", veto.name] for veto in never + engine.pack.vetoes}
    conflicts = {key[1]: n for key, n in counts.most_common() if key[0] == "conflict"}
    return RulesReport(counts["reviews",], counts["covered",] / reviews, rules, vetoes, conflicts)
