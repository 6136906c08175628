"""Decides whether words that the user's catalogue lists are that name, or ordinary words.

A pack's own cues lean on capitals and quotes, which posts lack. So the `listed` pack weighs the
words around a listed name, and this module adds what is known of the name itself.
"""

import math
from dataclasses import replace
from functools import cache

import numpy as np

from goldspan.rules.built_in import own_catalog
from goldspan.rules.catalog.index import Catalog
from goldspan.rules.keys import Keys
from goldspan.rules.matcher.ranges import NO_RANGES, Ranges, longest
from goldspan.rules.matcher.shard import Shard
from goldspan.rules.matcher.wordlist import Scores
from goldspan.rules.pack.loading import load_pack
from goldspan.rules.pack.model import BUILT_IN_FOLDER, Pack
from goldspan.rules.pack.schema import Rule
from goldspan.syntax.tokens import Mask

from .conditions import MatchContext
from .cues import weigh
from .scoring import Candidates, score_candidates

TITLE = "Movie"
# A pack's rules of these names propose only the matches that read as names.
LISTED_RULES = ("listed-name", "listed-title")

# Frequencies are natural logarithms of a count per million words, as in the `english` list.
_RARE_WORD, _RAREST, _LEAST_COUNTED = -3.0, -6.0, 0.5
# Words come together more often than by chance, which would be ln(1,000,000).
_JOINING = 11.8
_PER_FREQUENCY, _PER_COMMON_FREQUENCY = -0.2, -0.5
_PER_KNOWN_FOR, _PER_KNOWN_AGAINST, _PER_FAME = 0.4, 0.6, 1.5
# The fewer names a catalogue has, the likelier it is that a review means one of them.
_SHORT_CATALOG, _LONG_CATALOG, _PER_SHORTNESS = 100, 30_000, 0.28
# A short post names its film about as often as a long review does, so a word of it is likelier to.
_SHORT_REVIEW, _LONG_REVIEW, _PER_BREVITY = 40, 160, 1.1


def read_as_names(context: MatchContext, rule: Rule, label: str) -> tuple[Ranges, Scores]:
    """Keep the longest of a rule's matches that read as names, and return their log odds."""
    ranges = context.find(rule, every=True)
    pack, phrases = _listed_pack()
    shard = context.shard.once(
        "listed", lambda: Shard(context.shard.reviews, context.shard.analysis, pack.lexicon)
    )
    # Part of a longer name, as the film `Jordan` is of `Michael B. Jordan`.
    for other in pack.labels:
        ranges = ranges.where(~cuts(ranges, context.accepted.get(other, NO_RANGES)))
    keys = context.shard.keys(*ranges)
    frequency = _ordinary_frequency(shard, phrases, ranges, keys)
    known = np.nan_to_num(context.pack_catalog.scores(label, keys))
    size = np.clip(context.user_catalog.size(label), _SHORT_CATALOG, _LONG_CATALOG)
    length = (shard.review_end - shard.review_start)[ranges.first].clip(_SHORT_REVIEW, _LONG_REVIEW)
    odds = (
        pack.bias(label)
        + weigh(MatchContext(pack, shard, phrases, Catalog()), label, ranges, first_pass=True)
        + _PER_FREQUENCY * frequency
        + _PER_COMMON_FREQUENCY * frequency.clip(0)
        + _PER_KNOWN_FOR * known.clip(0)
        + _PER_KNOWN_AGAINST * known.clip(None, 0)
        + _PER_FAME * np.log(context.user_catalog.scores(label, keys).clip(1e-6, 1))
        + _PER_SHORTNESS * math.log(_LONG_CATALOG / size)
        + _PER_BREVITY * np.log(_LONG_REVIEW / length)
    )
    names = longest(ranges.where(odds > 0))
    return names, odds[ranges.locate(names)].astype(np.float32)


def keep_titles(
    context: MatchContext, scored: dict[str, Candidates], earlier: Candidates
) -> dict[str, Candidates]:
    """Bring back each title that `earlier` kept, unless a title that is kept now holds it."""
    titles, now = earlier.ranges.where(earlier.kept), scored[TITLE]
    if inside(titles, now.ranges.where(now.kept)).all():
        return scored
    # A title may have come from a rule that no longer proposes it.
    before = {rule.name: ranges for rule, ranges in earlier.proposals}
    proposals = [
        (rule, Ranges(*np.hstack([ranges, before.get(rule.name, NO_RANGES)])))
        for rule, ranges in now.proposals
    ]
    merged = score_candidates(context, TITLE, proposals, now)
    for each in (earlier, now):
        rows = merged.ranges.locate(each.ranges)
        rows, own = rows[rows >= 0], np.flatnonzero(rows >= 0)
        merged.confidence[rows] = np.maximum(merged.confidence[rows], each.confidence[own])
    kept = now.ranges.where(now.kept)
    kept = kept.where(~cuts(kept, titles))
    lost = titles.where(~inside(titles, kept))
    merged.kept = (kept.locate(merged.ranges) >= 0) | (lost.locate(merged.ranges) >= 0)
    merged.eligible |= merged.kept
    others = {
        label: replace(each, kept=each.kept & ~each.ranges.overlap(lost))
        for label, each in scored.items()
    }
    return others | {TITLE: merged}


def inside(ranges: Ranges, others: Ranges) -> Mask:
    """Say for each range whether one of `others`, which are in order and apart, holds it."""
    ends = np.concatenate(([0], others.last))
    return np.asarray(ends[others.first.searchsorted(ranges.first, "right")] >= ranges.last)


def cuts(ranges: Ranges, others: Ranges) -> Mask:
    """Say for each range whether it starts or ends inside one of `others`, as in `inside`."""
    starts, ends = (inside(Ranges(edge - 1, edge + 1), others) for edge in ranges)
    return starts | ends


def _ordinary_frequency(shard: Shard, phrases: Catalog, ranges: Ranges, keys: Keys) -> Scores:
    """Say how often each range's words are ordinary words: as counted, or else from each word's."""
    words = np.nan_to_num(shard.word_scores("english"), nan=_RARE_WORD)
    steps = np.where(shard.codes("kind") == 2, 0, words - _JOINING)  # A sign counts for nothing.
    sums = np.concatenate(([0], np.cumsum(steps, dtype=float)))
    guessed = (sums[ranges.last] - sums[ranges.first] + _JOINING).clip(_RAREST, _LEAST_COUNTED)
    counted = phrases.scores("Ordinary", keys)
    return np.where(np.isnan(counted), guessed, counted).astype(np.float32)


@cache
def _listed_pack() -> tuple[Pack, Catalog]:
    pack = load_pack(BUILT_IN_FOLDER / "listed")
    return pack, own_catalog(pack)
