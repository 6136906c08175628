"""Reads each target's polarity from the opinions linked to it and from the words around it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goldspan.corpora.record import Polarity
from goldspan.nets.compiling import Array, interpretable
from goldspan.rules.matcher.ranges import NO_RANGES, Ranges
from goldspan.rules.pack.model import CONTRAST_PATTERN, PAUSE_PATTERN
from goldspan.rules.pack.schema import WINDOWS
from goldspan.rules.spans.conditions import MatchContext
from goldspan.syntax.tokens import Indexes

from .linking import WHOLE, Pairs, link
from .valence import find_valences

POLARITIES: tuple[Polarity, ...] = ("negative", "neutral", "positive", "conflict")
NEGATIVE, NEUTRAL, POSITIVE, CONFLICT = range(4)
_NEAR_TOKENS, _CLAUSE_TOKENS, _SENTENCE_TOKENS = 4, 20, 40
# An opinion this strong keeps its sign whatever stands around it, and can cause a conflict.
_STRONG_VALENCE = 0.9
_OPINION_WINDOWS = tuple(f"opinion-{name}" for name in WINDOWS)

Odds = NDArray[np.float64]


class PolarityResult(NamedTuple):
    """Holds a shard's polarities, which index POLARITIES, and scores from -1 to 1."""

    scores: Odds  # (targets,)
    polarities: Indexes  # (targets,)
    links: Pairs
    link_polarities: Indexes
    # For each token, what it counts for or against once negation and the like have applied.
    valences: Odds


class Window(NamedTuple):
    """Names the tokens whose valences, times `scale`, count towards the spans `rows`."""

    name: str
    rows: Indexes
    tokens: Ranges
    scale: Odds | float = 1.0


def read_sentiment(context: MatchContext, opinions: Ranges, targets: Ranges) -> PolarityResult:
    """Link the opinions, and give each target and each link its polarity.

    A target's log odds are `lean` plus, for each window, its weight times the valences in it. Both
    kinds of ranges must be in order of their starts, and the pack must read sentiment.
    """
    pack, count = context.pack, targets.size
    weight = pack.sentiment_weight
    ranges, listed, times, plus, _ = find_valences(context)
    # Whole thousandths keep the sums exact, so a review's neighbours cannot sway them.
    thousandths = np.zeros(len(context.shard.tokens) + 1, dtype=np.int64)
    thousandths[ranges.first + 1] = np.rint((listed * times + plus) * 1000)
    sums = thousandths.cumsum()
    # The targets and then the opinions are read together.
    spans = Ranges(*map(np.concatenate, zip(targets, opinions, strict=True)))
    low, high, scale = _around(context, spans)
    totals = (sums[high] - sums[low]) / 1000
    totals[-1] *= scale
    said = totals[0, count:].copy()

    links = link(context, opinions, targets)
    aimed = links.where(links.target != WHOLE)
    linked = said[aimed.opinion]
    lean, neutral = np.empty((2, spans.size))
    lean[:count] = weight("lean") + weight("linked") * np.bincount(aimed.target, linked, count)
    lean[count:], neutral[count:] = weight("opinion-lean"), weight("opinion-neutral")
    neutral[:count] = weight("neutral")
    neutral[aimed.target] += weight("neutral-if-linked")
    totals[:, :count] *= pack.sentiment_weights(WINDOWS)[:, None]
    totals[:, count:] *= pack.sentiment_weights(_OPINION_WINDOWS)[:, None]
    totals[0] += lean
    # Unlike `sum`, this adds in the same order however many spans there are.
    scores, decided = _decide(totals.cumsum(0)[-1], neutral)

    polarities, verdicts = decided[:count], decided[count:]
    for_, against = np.zeros((2, count), dtype=bool)
    for_[aimed.target[linked >= _STRONG_VALENCE]] = True
    against[aimed.target[linked <= -_STRONG_VALENCE]] = True
    polarities[for_ & against & (polarities == NEUTRAL)] = CONFLICT
    verdicts[said >= _STRONG_VALENCE], verdicts[said <= -_STRONG_VALENCE] = POSITIVE, NEGATIVE
    return PolarityResult(
        scores[:count], polarities, links, verdicts[links.opinion], thousandths[1:] / 1000
    )


def target_windows(
    context: MatchContext, opinions: Ranges, targets: Ranges, links: Pairs
) -> Iterator[Window]:
    """Yield the windows of the targets: their linked opinions, and the text around them."""
    aimed = links.where(links.target != WHOLE)
    yield Window("linked", aimed.target, opinions.where(aimed.opinion))
    yield from _named(context, targets, WINDOWS)


def opinion_windows(context: MatchContext, opinions: Ranges) -> Iterator[Window]:
    """Yield the windows of text around the opinions."""
    return _named(context, opinions, _OPINION_WINDOWS)


def _named(context: MatchContext, spans: Ranges, names: tuple[str, ...]) -> Iterator[Window]:
    low, high, scale = _around(context, spans)
    for name, first, last in zip(names, low, high, strict=True):
        own = scale if name == names[-1] else 1.0
        yield Window(name, np.arange(spans.size), Ranges(first, last), own)


def _around(context: MatchContext, spans: Ranges) -> tuple[Indexes, Indexes, Odds]:
    """Return where each of the WINDOWS starts and ends for each span, and the last one's scale."""
    patterns = map(context.pack.patterns.get, (PAUSE_PATTERN, CONTRAST_PATTERN))
    pauses, contrasts = ((context.search(each) if each else NO_RANGES).first for each in patterns)
    low, high = _windows(context.shard.bounds, pauses, contrasts, *spans)
    return low, high, 1 / np.sqrt(high[-1] - low[-1] + 50)


@interpretable
def _windows(
    bounds: Array, pauses: Array, contrasts: Array, first: Array, last: Array
) -> tuple[Array, Array]:
    low, high = np.empty((7, len(first)), np.intp), np.empty((7, len(first)), np.intp)
    pause = contrast = 0
    for i in range(len(first)):
        start, stop = first[i], last[i]
        opening, end = bounds[0, start], bounds[1, start]
        pause, phrase, phrase_end = _between(pauses, pause, start, stop, opening, end)
        contrast, clause, clause_end = _between(contrasts, contrast, start, stop, opening, end)
        low[0, i], high[0, i] = start, stop
        low[1, i], high[1, i] = max(phrase, start - _NEAR_TOKENS), start
        low[2, i], high[2, i] = stop, min(phrase_end, stop + _NEAR_TOKENS)
        low[3, i] = max(phrase, start - _CLAUSE_TOKENS)
        high[3, i] = min(phrase_end, stop + _CLAUSE_TOKENS)
        low[4, i] = max(clause, start - _CLAUSE_TOKENS)
        high[4, i] = min(clause_end, stop + _CLAUSE_TOKENS)
        low[5, i] = max(opening, start - _SENTENCE_TOKENS)
        high[5, i] = min(end, stop + _SENTENCE_TOKENS)
        low[6, i], high[6, i] = bounds[2, start], bounds[3, start]
    return low, high


@interpretable
def _between(
    marks: Array, following: int, start: int, stop: int, opening: int, end: int
) -> tuple[int, int, int]:
    """Move `following` to the first mark after `start`. Also return the stretch that holds it."""
    while following and marks[following - 1] > start:
        following -= 1
    while following < len(marks) and marks[following] <= start:
        following += 1
    opening = max(opening, marks[following - 1]) if following else opening
    end = min(end, marks[following]) if following < len(marks) else end
    return following, opening, max(end, stop)


def _decide(odds: Odds, neutral: Odds) -> tuple[Odds, Indexes]:
    """Return each score, p(positive) - p(negative), and the likeliest polarity.

    p(positive) = sigmoid(odds - neutral), and p(negative) = sigmoid(-odds - neutral).
    """
    against = neutral + np.multiply.outer((1, 0, -1), odds)
    chances = 1 / (1 + np.exp(np.maximum(np.minimum(against, 30), -30)))
    chances[NEUTRAL] = 1 - chances[POSITIVE] - chances[NEGATIVE]
    return chances[POSITIVE] - chances[NEGATIVE], chances.argmax(0)
