"""Explains which words gave each target its polarity, and why each opinion has its target."""

import numpy as np
from msgspec import Struct

from goldspan.corpora import Review
from goldspan.corpora.record import Polarity
from goldspan.rules.polarity.linking import WHOLE, candidate_pairs, choose_targets, link_evidence
from goldspan.rules.polarity.records import PlacedSpans, place_spans, set_polarities
from goldspan.rules.polarity.targets import (
    POLARITIES,
    PolarityResult,
    read_sentiment,
    target_windows,
)
from goldspan.rules.polarity.valence import find_valences
from goldspan.rules.spans.conditions import MatchContext
from goldspan.rules.spans.engine import locate


class CountedWord(Struct):
    """Describes an entry of the polarity list, with its score before and after shifters."""

    start: int
    end: int
    text: str
    listed: float
    shifters: list[str]
    shifted: float
    # What it adds to the target's log odds, through all the windows that hold it.
    odds: float


class TargetReading(Struct):
    """Describes a target's polarity, and the words that gave it."""

    start: int
    end: int
    text: str
    label: str
    polarity: Polarity | None
    score: float | None
    # The log odds before any word counts.
    lean: float
    # The strongest comes first.
    words: list[CountedWord]


class LinkReading(Struct):
    """Describes a link from an opinion to its target, and the evidence for it."""

    opinion: str
    # None for the whole.
    target: str | None
    polarity: Polarity
    # What each weight and link cue said for this target. None if it shares its neighbour's opinion.
    evidence: dict[str, float] | None


def explain_sentiment(
    context: MatchContext, review: Review
) -> tuple[list[TargetReading], list[LinkReading]]:
    """Set and explain the polarity of a review's spans. `context` must hold it alone."""
    opinions, targets = place_spans(context.shard.tokens, [review])
    if not (context.pack.reads_sentiment and (opinions.spans or targets.spans)):
        return [], []
    reading = read_sentiment(context, opinions.ranges, targets.ranges)
    set_polarities(targets, reading)
    return _targets(context, opinions, targets, reading), _links(
        context, opinions, targets, reading
    )


def strongest_first(evidence: dict[str, float]) -> dict[str, float]:
    """Sort evidence by its absolute size, and drop what is zero."""
    ordered = sorted(evidence.items(), key=lambda entry: -abs(entry[1]))
    return {name: odds for name, odds in ordered if odds}


def _targets(
    context: MatchContext, opinions: PlacedSpans, targets: PlacedSpans, reading: PolarityResult
) -> list[TargetReading]:
    pack, (text,) = context.pack, context.shard.tokens.texts
    entries, listed, _, _, held = find_valences(context)
    _, starts, ends = locate(context.shard.tokens, entries)
    shifted = reading.valences[entries.first]
    applies = [(shifter.name, holds) for shifter, holds in zip(pack.shifters, held, strict=True)]
    windows = list(target_windows(context, opinions.ranges, targets.ranges, reading.links))

    def words_for(target: int) -> list[CountedWord]:
        weights = np.zeros(entries.size)
        for name, rows, tokens, scale in windows:
            for row in np.flatnonzero(rows == target):
                inside = slice(*entries.first.searchsorted([tokens.first[row], tokens.last[row]]))
                weights[inside] += (
                    pack.sentiment_weight(name) * np.broadcast_to(scale, len(rows))[row]
                )
        odds = (weights * shifted).round(2)
        return [
            CountedWord(
                starts[n],
                ends[n],
                text[starts[n] : ends[n]],
                round(float(listed[n]), 2),
                [name for name, holds in applies if holds[n]],
                round(float(shifted[n]), 2),
                float(odds[n]),
            )
            for n in np.argsort(-np.abs(odds), kind="stable")[: np.count_nonzero(odds)]
        ]

    lean = pack.sentiment_weight("lean")
    return [
        TargetReading(
            s.start,
            s.end,
            text[s.start : s.end],
            s.label,
            s.polarity,
            s.score,
            lean,
            words_for(row),
        )
        for row, s in enumerate(targets.spans)
    ]


def _links(
    context: MatchContext, opinions: PlacedSpans, targets: PlacedSpans, reading: PolarityResult
) -> list[LinkReading]:
    (text,) = context.shard.tokens.texts
    pairs = candidate_pairs(context, opinions.ranges, targets.ranges)
    names, values = link_evidence(context, opinions.ranges, targets.ranges, pairs)
    odds = (values.T * context.pack.sentiment_weights(names)).tolist()
    evidence = {
        pair: {name: round(value, 2) for name, value in zip(names, own, strict=True)}
        for pair, own in zip(zip(*pairs, strict=True), odds, strict=True)
    }
    best = choose_targets(context, opinions.ranges, targets.ranges).target

    def words(placed: PlacedSpans, row: int) -> str:
        return text[placed.spans[row].start : placed.spans[row].end]

    return [
        LinkReading(
            words(opinions, opinion),
            None if target == WHOLE else words(targets, target),
            POLARITIES[polarity],
            strongest_first(evidence[opinion, target]) if best[opinion] == target else None,
        )
        for opinion, target, polarity in zip(*reading.links, reading.link_polarities, strict=True)
    ]
