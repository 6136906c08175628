"""Decides, for many spans at once, whether a rule's conditions hold and what a cue measures."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ..syntax.analysis import WordVectors
from ..syntax.tokens import Indexes, Mask
from . import matcher
from .catalog import Catalog
from .matcher import Ranges
from .pack import Pack
from .pattern import Token
from .schema import Conditions, Cue, Repeats
from .shard import Shard
from .titles import own_titles
from .wordlist import Scores

_NEARBY_TOKENS = 40
_DOMAIN_WORDS = 200
_LEAST_SIMILARITY = 0.45


@dataclass
class Context:
    """All that conditions can ask about one shard."""

    pack: Pack
    shard: Shard
    known: Catalog
    listed: Catalog
    word_vectors: WordVectors | None = None
    # The spans that the first pass accepted and vetoed, by label.
    accepted: dict[str, Ranges] = field(default_factory=dict)
    vetoed: dict[str, Ranges] = field(default_factory=dict)

    def rules_out(self, part: Conditions) -> bool:
        """Whether `part` needs something that this shard lacks altogether."""
        return bool(
            (part.repeats and not self.accepted)
            or (part.listed and not self.listed.has(part.listed))
            or (part.title and not any(review.title for review in self.shard.reviews))
            or (part.unlike and not self.word_vectors)
        )

    def find(self, part: Conditions, *, every: bool = False) -> Ranges:
        """The matches of `part` whose conditions hold: all of them, or only the longest."""
        parsed = self.pack.parsed
        if part.title:
            ranges = self._titles
        else:
            ranges = matcher.search(
                self.shard, parsed[part.match or ""], parsed.get(part.after or "")
            )
        ranges = ranges.where(self._passing(part, ranges, matched=not part.title))
        return ranges if every else matcher.longest(ranges)

    def holds(self, part: Conditions, ranges: Ranges) -> Mask:
        mask = np.zeros(ranges.size, dtype=bool)
        mask[self._passing(part, ranges, matched=False)] = True
        return mask

    def measure(self, cue: Cue, ranges: Ranges) -> Scores:
        """0 where the cue's conditions fail; else its score from a list or catalogue, or 1."""
        values = np.zeros(ranges.size, dtype=np.float32)
        rows = self._passing(cue, ranges, matched=False, any_score=True)
        if len(rows):
            values[rows] = self._score(cue, ranges.where(rows))
        return values

    def _passing(
        self, part: Conditions, ranges: Ranges, *, matched: bool, any_score: bool = False
    ) -> Indexes:
        passing = []
        for rows in matcher.blocks(np.arange(0 if self.rules_out(part) else ranges.size)):
            left = ranges if len(rows) == ranges.size else ranges.where(rows)
            for test in self._tests(part, matched, -np.inf if any_score else 0):
                if not len(rows):
                    break
                passed = test(left).nonzero()[0]
                rows, left = rows[passed], left.where(passed)
            passing.append(rows)
        return np.concatenate(passing)

    def _tests(
        self, part: Conditions, matched: bool, least: float
    ) -> Iterator[Callable[[Ranges], Mask]]:
        shard, parsed, tokens = self.shard, self.pack.parsed, self.shard.tokens
        if part.title:
            yield lambda ranges: np.isin(ranges.codes(), self._titles.codes())
        if repeats := part.repeats:
            yield lambda ranges: self._repeats(repeats, ranges)
        if contains := part.contains:
            yield lambda ranges: self._earliest_ends(contains)[ranges.first] <= ranges.last
        if (after := part.after) and not matched:
            yield lambda ranges: matcher.matches_before(shard, parsed[after], ranges)
        if before := part.before:
            yield lambda ranges: matcher.matches_after(shard, parsed[before], ranges)
        if (match := part.match) and not matched:
            yield lambda ranges: matcher.matches_whole(shard, parsed[match], ranges)
        if not_after := part.not_after:
            yield lambda ranges: ~matcher.matches_before(shard, parsed[not_after], ranges)
        if not_before := part.not_before:
            yield lambda ranges: ~matcher.matches_after(shard, parsed[not_before], ranges)
        if within := part.within:
            yield lambda ranges: self._is_within(within, ranges)
        if sentence := part.sentence:
            yield lambda ranges: self._found_in(sentence, tokens.sentence, ranges)
        if review := part.review:
            yield lambda ranges: self._found_in(review, tokens.text, ranges)
        if listed := part.listed:
            yield lambda ranges: self.listed.scores(listed, shard.keys(*ranges)) > least
        if known := part.known:
            yield lambda ranges: self.known.scores(known, shard.keys(*ranges)) > least
        if unknown := part.unknown:
            yield lambda ranges: np.isnan(self.known.scores(unknown, shard.keys(*ranges)))
        if unlike := part.unlike:
            yield lambda ranges: self._is_unlike(unlike, ranges)

    def _earliest_ends(self, source: str) -> Indexes:
        """For each token, the earliest end of a match that starts there or later."""

        def compute() -> Indexes:
            found = matcher.search(self.shard, self.pack.parsed[source])
            ends = np.full(len(self.shard.tokens), len(self.shard.tokens) + 1)
            np.minimum.at(ends, found.first, found.last)
            return np.minimum.accumulate(ends[::-1])[::-1]

        return self.shard.once(("ends", source), compute)

    def _is_within(self, source: str, ranges: Ranges) -> Mask:
        """Whether each range is part of a longer match."""
        found = matcher.search(self.shard, self.pack.parsed[source])
        reach = np.concatenate(([0], np.maximum.accumulate(found.last)))
        from_earlier = reach[np.searchsorted(found.first, ranges.first)]
        from_here = reach[np.searchsorted(found.first, ranges.first, "right")]
        return (from_earlier >= ranges.last) | (from_here > ranges.last)

    def _found_in(self, source: str, unit: Indexes, ranges: Ranges) -> Mask:
        found = np.zeros(unit[-1] + 1, dtype=bool)
        found[unit[matcher.search(self.shard, self.pack.parsed[source]).first]] = True
        return found[unit[ranges.first]]

    @property
    def _titles(self) -> Ranges:
        return self.shard.once("titles", lambda: own_titles(self.shard))

    def _repeats(self, repeats: Repeats, ranges: Ranges) -> Mask:
        earlier = (self.vetoed if repeats.vetoed else self.accepted).get(repeats.label)
        if earlier is None or not earlier.size:
            return np.zeros(ranges.size, dtype=bool)
        if repeats.part != "whole":
            first, last = earlier.where(earlier.last - earlier.first > 1)
            earlier = (
                Ranges(first, first + 1) if repeats.part == "first" else Ranges(last - 1, last)
            )

        def keys(of: Ranges) -> NDArray[np.uint64]:
            return self.shard.keys(*of) + self.shard.tokens.text[of.first].astype(np.uint64)

        sources, wanted = np.sort(keys(earlier)), keys(ranges)
        mentions = np.searchsorted(sources, wanted, "right") - np.searchsorted(sources, wanted)
        others: Mask = mentions > np.isin(ranges.codes(), earlier.codes())
        return others

    def _is_unlike(self, list_name: str, ranges: Ranges) -> Mask:
        entries = self.pack.lists[list_name].entries
        if self.word_vectors and entries:
            best = sorted(entries, key=entries.__getitem__, reverse=True)[:_DOMAIN_WORDS]
            forms = list(self.shard.forms)
            heads, places = np.unique(self.shard.form[ranges.last - 1], return_inverse=True)
            words = self.word_vectors([forms[head] for head in heads])
            far = (words @ self.word_vectors(best).T).max(1) < _LEAST_SIMILARITY
            return np.asarray((far & words.any(1))[places])
        return np.zeros(ranges.size, dtype=bool)

    def _score(self, cue: Cue, ranges: Ranges) -> Scores | float:
        shard = self.shard
        if cue.score is None:
            catalog, label = (self.known, cue.known) if cue.known else (self.listed, cue.listed)
            return catalog.scores(label, shard.keys(*ranges)) if label else 1.0
        if cue.of == "span":
            scores = np.zeros(ranges.size, dtype=np.float32)
            for length, by_start in enumerate(shard.entry_scores(cue.score), 1):
                rows = (ranges.last - ranges.first == length).nonzero()[0]
                scores[rows] = by_start[ranges.first[rows]]
            return np.where(np.isnan(scores), 0, scores)
        by_form = shard.form_scores(cue.score)
        by_form = np.where(np.isnan(by_form), np.float32(0), by_form)
        first, last = self.looks_at(cue, ranges)
        if cue.of in ("first", "last", "previous", "next"):
            return np.where(last > first, by_form[shard.form.take(first, mode="clip")], 0)
        # Whole thousandths keep the sums exact, so a review's neighbours cannot sway them.
        thousandths = np.rint(by_form * 1000).astype(np.int64)[shard.form]
        sums = np.concatenate(([0], np.cumsum(thousandths)))
        return np.asarray((sums[last] - sums[first]) / (1000 * (last - first)), np.float32)

    def looks_at(self, cue: Cue, ranges: Ranges) -> Ranges:
        """The tokens whose mean score a cue takes."""
        shard, (first, last) = self.shard, ranges
        match cue.of:
            case "span" | "each":
                return ranges
            case "first":
                return Ranges(first, first + 1)
            case "last":
                return Ranges(last - 1, last)
            case "sentence":
                return Ranges(shard.sentence_start[first], shard.sentence_end[first])
            case "nearby":
                text, bounds = shard.tokens.text[first], shard.tokens.text_bounds
                return Ranges(
                    np.maximum(first - _NEARBY_TOKENS, bounds[text]),
                    np.minimum(last + _NEARBY_TOKENS, bounds[text + 1]),
                )
        at = first - 1 if cue.of == "previous" else last
        if cue.nearest and isinstance(token := self.pack.parsed[cue.nearest], Token):
            fitting = np.concatenate(([-1], shard.fits(token).nonzero()[0], [len(shard.tokens)]))
            at = fitting[
                np.searchsorted(fitting, at + (cue.of == "previous")) - (cue.of == "previous")
            ]
        return Ranges(
            at, at + ((at >= shard.sentence_start[first]) & (at < shard.sentence_end[first]))
        )
