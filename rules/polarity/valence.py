"""Finds the words that praise or blame, and lets their context reverse or strengthen them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from goldspan.rules.matcher.pattern import CLOSED_FEATURES
from goldspan.rules.matcher.ranges import Ranges, changes
from goldspan.rules.matcher.wordlist import Scores
from goldspan.rules.pack.model import EMPHASIS_PATTERN, POLARITY_LIST, Pack
from goldspan.rules.pack.schema import PATTERN_FIELDS
from goldspan.rules.spans.conditions import MatchContext
from goldspan.syntax.tokens import Indexes, Mask

_SIGN = CLOSED_FEATURES["kind"].index("sign")


class Valences(NamedTuple):
    """Holds a shard's entries of the polarity list. Each counts `listed * times + plus`."""

    ranges: Ranges
    listed: Scores
    times: Scores
    plus: Scores
    shifted: Mask  # (shifters, entries)


def find_valences(context: MatchContext) -> Valences:
    """Find the longest entries of the polarity list, and apply the shifters in order."""
    plain, places = _without_emphasis(context)
    entries, listed = _longest_entries(plain)
    ranges = Ranges(places[entries.first], places[entries.last - 1] + 1)
    shifters = context.pack.shifters
    shifted = np.zeros((len(shifters), ranges.size), dtype=bool)
    for ignore, seen, own in ((True, plain, entries), (False, context, ranges)):
        if rows := [row for row, each in enumerate(shifters) if each.ignore_emphasis == ignore]:
            parts = [shifters[row] for row in rows].copy
            shifted[rows] = seen.check(seen.compile(("shifters", ignore), parts), own)
    times, plus = np.ones(ranges.size, np.float32), np.zeros(ranges.size, np.float32)
    for row in np.flatnonzero(shifted.any(1)):
        shifter, chosen = shifters[row], shifted[row].nonzero()[0]
        times[chosen] *= shifter.times
        plus[chosen] = plus[chosen] * shifter.times + shifter.plus
    return Valences(ranges, listed, times, plus, shifted)


def _without_emphasis(context: MatchContext) -> tuple[MatchContext, Indexes]:
    """Drop the signs of emphasis from the shard, and give the former place of each token left."""
    shard, pattern = context.shard, context.pack.patterns.get(EMPHASIS_PATTERN)
    if pattern is None or not (matches := context.search(pattern)).size:
        return context, np.arange(len(shard.tokens))
    signs = np.flatnonzero(shard.codes("kind") == _SIGN)
    kept = np.ones(len(shard.tokens), dtype=bool)
    kept[signs] = ~Ranges(signs, signs + 1).overlap(matches)
    if not kept.any():
        return context, np.arange(len(kept))
    pack = context.pack.once("shifters alone", lambda: _for_shifters(context.pack))
    return replace(context, pack=pack, shard=shard.only(kept)), np.flatnonzero(kept)


def _for_shifters(pack: Pack) -> Pack:
    """Keep only the shifters' patterns, so that the tokens are not tested for all the others."""
    sources = [getattr(shifter, key, None) for shifter in pack.shifters for key in PATTERN_FIELDS]
    return replace(pack, parsed={source: pack.parsed[source] for source in sources if source})


def _longest_entries(context: MatchContext) -> tuple[Ranges, Scores]:
    shard = context.shard
    scores, (phrases, of_phrases) = shard.word_scores(POLARITY_LIST), shard.phrases(POLARITY_LIST)
    ends = np.arange(1, len(scores) + 1)
    if phrases.size:
        rows = (phrases.last <= shard.sentence_end[phrases.first]).nonzero()[0]
        rows = rows[changes(phrases.first[rows][::-1])[::-1]]
        at = phrases.first[rows]
        scores[at], ends[at] = of_phrases[rows], phrases.last[rows]
    first = (~np.isnan(scores)).nonzero()[0]
    last = ends[first]
    # A phrase takes its words' place.
    kept = np.ones(len(first), dtype=bool)
    kept[1:] = first[1:] >= np.maximum.accumulate(last)[:-1]
    return Ranges(first[kept], last[kept]), scores[first[kept]]
