"""Ranks a domain's words for the whole, its features and its opinions, from raw reviews alone."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct

from goldspan.corpora.results import Result, frame_of
from goldspan.rules.spans.conditions import MatchContext
from goldspan.rules.spans.scoring import Candidates
from goldspan.rules.terms import TermFinder, Terms, ranges_of, without_inflections

from .quoting import list_entry

if TYPE_CHECKING:
    from pandas import DataFrame


_MOST_WHOLES, _MOST_NOUNS, _MOST_COMPOUNDS, _MOST_OPINIONS = 12, 60, 40, 50
_LEAST_SHARE_AFTER_THIS = 0.2
_LEAST_MEAN_CONFIDENCE = 0.35
# A drafted word is labelled at every mention, so the rules must label this share of them already.
_LEAST_SHARE_LABELLED = 0.7
# An opinion word is the domain's own if it is this many times as frequent as in general English.
_LEAST_OVERUSE = 2


class Vocabulary(Result, Struct):
    """Lists a domain's words, the best first. `whole` names the reviewed thing itself."""

    whole: list[str]
    features: list[str]
    compounds: list[str]
    opinions: list[str]

    def to_frame(self) -> "DataFrame":
        """Return a row for each word, with the list that it is in."""
        rows = ((name, word) for name in self.__struct_fields__ for word in getattr(self, name))
        return frame_of({"list": str, "word": str}, rows)


@dataclass
class _Mentions:
    count: int = 0
    confidence: float = 0.0
    reviews: set[int] = field(default_factory=set)


def find_vocabulary(context: MatchContext, scored: dict[str, Candidates]) -> Vocabulary:
    """Rank the reviews' words. `context` must hold the `generic` pack, adapted to them."""
    whole = _whole(context)
    features = _likely(context, scored["Feature"])
    ranked = [entry for entry in features if entry.rpartition(" ")[2] not in whole]
    general, millions = context.pack.lists["english"], len(context.shard.tokens) / 1e6
    english, rarest = general.entries, general.lowest_score
    opinions = [
        entry
        for entry, mentions in _likely(context, scored["Opinion"]).items()
        if " " not in entry
        and mentions.count
        > _LEAST_OVERUSE * (millions * math.exp(english.get(entry, rarest)) + 0.5)
    ]
    ranked = _mostly_labelled(context, scored["Feature"], ranked)
    opinions = _mostly_labelled(
        context, scored["Opinion"], [e for e in opinions if e not in ranked]
    )
    return Vocabulary(
        whole,
        [entry for entry in ranked if " " not in entry][:_MOST_NOUNS],
        [entry for entry in ranked if " " in entry][:_MOST_COMPOUNDS],
        opinions[:_MOST_OPINIONS],
    )


def _mostly_labelled(
    context: MatchContext, candidates: Candidates, entries: list[str]
) -> list[str]:
    """Keep the entries that are fit for an always list, each in only one of its inflections."""
    label, kept = candidates.label, candidates.ranges.where(candidates.kept)
    entries = without_inflections(entries, label)
    mentions = TermFinder(Terms(always={label: entries}), ()).find(context.shard).always
    labelled: defaultdict[str, list[bool]] = defaultdict(list)
    for mention, hit in zip(mentions, ranges_of(mentions, label).overlap(kept), strict=True):
        labelled[mention.entry].append(hit)
    return [e for e in entries if e in labelled and np.mean(labelled[e]) >= _LEAST_SHARE_LABELLED]


def _whole(context: MatchContext) -> list[str]:
    """Find nouns that often follow `this`, as parts seldom do, and their plurals."""
    lists, shard = context.pack.lists, context.shard
    counts = dict(zip(shard.forms, np.bincount(shard.form).tolist(), strict=True))
    known = {*lists["whole"].entries, *lists["vague-noun"].entries}
    uses = {
        word: share * counts[word]
        for word, share in lists["whole-noun"].entries.items()
        if share >= _LEAST_SHARE_AFTER_THIS and word.isalpha() and word not in known
    }
    best = sorted((word for word in uses if uses[word] >= 2), key=lambda word: (-uses[word], word))
    # `these bags` alone may be parts, unless `this bag` is common too.
    best = [word for word in best if word[-1] != "s" or word[:-1] not in counts]
    forms = (form for word in best[:_MOST_WHOLES] for form in (word, f"{word}s"))
    return list(dict.fromkeys(form for form in forms if form in counts))


def _likely(context: MatchContext, candidates: Candidates) -> dict[str, _Mentions]:
    """Rank what the pack labels in several reviews, by how often it is expected to be right."""
    shard, forms = context.shard, list(context.shard.forms)
    first, last = candidates.ranges
    edges = np.zeros(len(shard.tokens) + 1, dtype=np.intp)
    np.add.at(edges, first[candidates.kept], 1)
    np.add.at(edges, last[candidates.kept], -1)
    labelled_before = np.concatenate(([0], np.cumsum(np.cumsum(edges))))
    # A part of a labelled span says nothing about the word on its own.
    rows = candidates.kept | (labelled_before[last] == labelled_before[first])
    found: defaultdict[tuple[int, ...], _Mentions] = defaultdict(_Mentions)
    words, reviews = shard.form.tolist(), shard.tokens.text.tolist()
    columns = (column[rows].tolist() for column in (first, last, candidates.confidence))
    for start, end, confidence in zip(*columns, strict=True):
        mentions = found[tuple(words[start:end])]
        mentions.count += 1
        mentions.confidence += confidence
        mentions.reviews.add(reviews[start])
    likely = {
        entry: each
        for key, each in found.items()
        if len(each.reviews) > 1
        and each.confidence >= _LEAST_MEAN_CONFIDENCE * each.count
        and (entry := list_entry([forms[word] for word in key]))
    }
    return dict(sorted(likely.items(), key=lambda item: (-item[1].confidence, item[0])))
