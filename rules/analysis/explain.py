"""Explains why each candidate span of a text was kept or pruned."""

from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct, structs

from goldspan.corpora import Review
from goldspan.corpora.results import Result, frame_of
from goldspan.rules.labeller import Labeller
from goldspan.rules.matcher.stemming import stemmer
from goldspan.rules.spans.conditions import MatchContext
from goldspan.rules.spans.cues import measure
from goldspan.rules.spans.engine import kept_spans, locate
from goldspan.rules.spans.functions import Word, words_of
from goldspan.rules.spans.scoring import Candidates
from goldspan.rules.terms import ALWAYS, NEVER, Mention

from .explain_polarity import LinkReading, TargetReading, explain_sentiment, strongest_first

if TYPE_CHECKING:
    from pandas import DataFrame


class Finding(Struct):
    """Describes one candidate span, and why it was kept or pruned."""

    start: int
    end: int
    text: str
    label: str
    kept: bool
    # Empty for a span that was kept.
    pruned_because: str
    confidence: float
    rules: list[str]
    vetoes: list[str]
    # What each weighed rule and cue added to the log odds, the strongest first.
    evidence: dict[str, float]
    # The entry of the label's always or never list that decided, if one did.
    entry: str | None = None


class Explanation(Result, Struct):
    """Describes a text's tokens, candidate spans, polarities and links."""

    text: str
    words: list[dict[str, str | int]]
    findings: list[Finding]
    # Both are empty for a pack that reads no sentiment.
    targets: list[TargetReading]
    links: list[LinkReading]

    def to_frame(self) -> "DataFrame":
        """Return a row for each candidate span, kept or not."""
        return frame_of(Finding, self.findings)


def explain(labeller: Labeller, review: Review) -> Explanation:
    """Label one review, and give the evidence for its spans, polarities and links."""
    context, scored = _score(labeller, review)
    (spans,) = kept_spans(context.shard.tokens, scored)
    return Explanation(
        review.text,
        [_describe(word, context.pack.language) for word in words_of(context.shard)[0]],
        _findings(context, scored),
        *explain_sentiment(context, structs.replace(review, spans=spans)),
    )


def explain_spans(labeller: Labeller, review: Review) -> list[Finding]:
    """Label one review, and give the evidence for its candidate spans alone."""
    return _findings(*_score(labeller, review))


def _score(labeller: Labeller, review: Review) -> tuple[MatchContext, list[Candidates]]:
    return labeller.adapted([review])[0].score_candidates([review])


def _findings(context: MatchContext, scored: list[Candidates]) -> list[Finding]:
    findings = []
    for each in scored:
        _, starts, ends = locate(context.shard.tokens, each.ranges)
        evidence = {
            rule.name: proposed * np.float32(context.pack.weight(rule, each.label))
            + each.raised.get(rule.name, 0)
            for rule, proposed in zip(each.rules, each.proposed, strict=True)
        }
        evidence |= {
            cue.name: measure(context, cue, each.ranges) * np.float32(weight)
            for cue in context.pack.concerning("cues", each.label)
            if (weight := context.pack.weight(cue, each.label))
        }
        for row, (start, end) in enumerate(zip(starts, ends, strict=True)):
            own = {name: round(float(values[row]), 2) for name, values in evidence.items()}
            findings.append(_finding(context, each, row, start, end, own))
    findings.sort(key=lambda finding: (finding.start, not finding.kept, -finding.confidence))
    winners = [finding for finding in findings if finding.kept]
    for finding in findings:
        if not finding.kept and not finding.pruned_because:
            winner = next(w for w in winners if w.start < finding.end and finding.start < w.end)
            finding.pruned_because = f"it overlaps the {winner.label} `{winner.text}`"
    return findings


def _describe(word: Word, language: str | None) -> dict[str, str | int]:
    return word._asdict() | {"stem": stemmer(language)(word.text.lower())}


def _entry(mentions: list[Mention], each: Candidates, row: int) -> str:
    first, last = each.ranges.first[row], each.ranges.last[row]
    own = (mention for mention in mentions if mention.label == each.label)
    return next(mention.entry for mention in own if mention.first < last and first < mention.last)


def _finding(
    context: MatchContext,
    each: Candidates,
    row: int,
    start: int,
    end: int,
    evidence: dict[str, float],
) -> Finding:
    pack, (text,), entry = context.pack, context.shard.tokens.texts, None
    rules = [each.rules[number].name for number in np.flatnonzero(each.proposed[:, row])]
    vetoes = [veto.name for veto, applies in each.vetoes if applies[row]]
    confidence, threshold = float(each.confidence[row]), pack.threshold(each.label)
    reason = ""
    if ALWAYS in rules:
        entry = _entry(context.mentions.always, each, row)
    elif NEVER in vetoes:
        entry = _entry(context.mentions.never, each, row)
        reason = f"`{entry}` is on the never list"
    elif vetoes:
        reason = f"vetoed by {', '.join(vetoes)}"
    elif not each.eligible[row]:
        reason = f"its confidence is under {threshold}"
    evidence["bias"] = pack.bias(each.label)
    return Finding(
        start,
        end,
        text[start:end],
        each.label,
        bool(each.kept[row]),
        reason,
        round(confidence, 3),
        rules,
        vetoes,
        strongest_first(evidence) if confidence < 1 else {},
        entry,
    )
