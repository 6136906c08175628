"""Decides, for many spans at once, whether the conditions of rules, vetoes and cues hold."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from operator import attrgetter

import numpy as np

from goldspan.nets.compiling import Array, interpretable
from goldspan.rules.catalog.index import Catalog
from goldspan.rules.matcher import kernels
from goldspan.rules.matcher.compiler import ANYWHERE, CompiledPatterns
from goldspan.rules.matcher.ranges import NO_RANGES, Ranges, longest
from goldspan.rules.matcher.shard import Shard
from goldspan.rules.matcher.token_predicates import Table
from goldspan.rules.pack.model import Pack
from goldspan.rules.pack.schema import Conditions, Repeats
from goldspan.rules.terms import TermMentions
from goldspan.rules.titles import own_titles
from goldspan.syntax.analysis import WordVectors
from goldspan.syntax.tokens import Mask

_DOMAIN_WORDS = 200
_LEAST_SIMILARITY = 0.45
_NO_CUTS = NO_RANGES.first
_conditions_of = attrgetter(*Conditions.__struct_fields__[2:])
# The conditions other than patterns.
_lookups_of = attrgetter("title", "repeats", "listed", "known", "unknown", "unlike")


class CompiledConditions:
    """Holds the conditions of several parts, which one kernel call checks together."""

    def __init__(self, parts: Sequence[Conditions], matcher: CompiledPatterns) -> None:
        self.parts, rows = parts, matcher.rows
        tests = [
            (number, field, *rows[source])
            for number, part in enumerate(parts)
            for field, key in enumerate(kernels.FIELDS)
            if (source := getattr(part, key)) is not None
        ]
        self.tests = np.array(tests, dtype=np.intp).reshape(-1, 5)
        searches = [
            (*rows[part.match], *(ANYWHERE if part.after is None else rows[part.after]))
            for part in parts
            if part.match is not None
        ]
        self.searches = np.array(searches, dtype=np.intp).reshape(-1, 6)
        self.with_lookups = [(n, part) for n, part in enumerate(parts) if any(_lookups_of(part))]


@dataclass
class MatchContext:
    """Answers the conditions of a pack's parts about one shard."""

    pack: Pack
    shard: Shard
    pack_catalog: Catalog
    user_catalog: Catalog
    word_vectors: WordVectors | None = None
    # The spans that the first pass accepted and vetoed, by label.
    accepted: dict[str, Ranges] = field(default_factory=dict)
    vetoed: dict[str, Ranges] = field(default_factory=dict)

    @property
    def mentions(self) -> TermMentions:
        """Return where the shard mentions the entries of the always and never lists."""
        if not self.pack.terms:
            return TermMentions([], [])
        finder = self.pack.term_finder()
        return self.shard.once(finder, lambda: finder.find(self.shard))

    def cannot_hold(self, part: Conditions) -> bool:
        """Say whether `part` needs something that this shard lacks altogether."""
        return bool(
            (part.repeats and not self.earlier(part.repeats).size)
            or (part.listed and not self.user_catalog.has(part.listed))
            or (part.title and not any(review.title for review in self.shard.reviews))
            or (part.unlike and not self.word_vectors)
        )

    def find(self, part: Conditions, *, every: bool = False) -> Ranges:
        """Find the matches of `part` whose conditions hold: the longest, or with `every` all."""
        if part.title:
            ranges = self._titles.where(self.holds(part, self._titles))
        else:
            ranges = self.look_up(part, self.search_all(self._alone(part))[0])
        return ranges if every else longest(ranges)

    def search(self, match: str) -> Ranges:
        """Find every non-empty match of one of the pack's patterns, nested ones too, in order."""
        own = self.compile(("search", match), lambda: [Conditions(name="", match=match)])
        found = kernels.search(self.matches, own.searches, self.shard.sentence_end)[0]
        return Ranges(found[0], found[1])

    def search_all(self, conditions: CompiledConditions) -> list[Ranges]:
        """Find for each part the matches for which all of its patterns hold. See `look_up`."""

        def compute() -> list[Ranges]:
            shard, matches = self.shard, self.matches
            (first, last), cuts = kernels.search(matches, conditions.searches, shard.sentence_end)
            holds = np.ones((1, len(first)), dtype=bool)
            kernels.check(matches, conditions.tests, shard.bounds, first, last, cuts, holds)
            rows = holds[0].nonzero()[0]
            first, last = first[rows], last[rows]
            return [
                Ranges(first[low:high], last[low:high]) if low < high else NO_RANGES
                for low, high in pairwise(rows.searchsorted(cuts).tolist())
            ]

        return self.shard.once(conditions, compute)

    def look_up(self, part: Conditions, ranges: Ranges) -> Ranges:
        """Keep the ranges for which those conditions hold that are no patterns."""
        for test in self._lookups(part, 0) if ranges.size else ():
            ranges = ranges.where(test(ranges))
        return ranges

    def compile(
        self, key: Hashable, parts: Callable[[], Sequence[Conditions]]
    ) -> CompiledConditions:
        """Compile the parts, or reuse what was compiled for this pack under `key`."""
        return self.pack.once(key, lambda: CompiledConditions(parts(), self.pack.matcher))

    def holds(self, part: Conditions, ranges: Ranges, least: float = 0) -> Mask:
        """Say for each range whether the conditions of one part hold. See `check` for `least`."""
        return np.asarray(self.check(self._alone(part), ranges, least)[0])

    def check(
        self,
        conditions: CompiledConditions,
        ranges: Ranges,
        least: float = 0,
        asked: Mask | None = None,
    ) -> Mask:
        """Say whether each part's conditions hold for each range, as (parts, ranges).

        A name counts as being in a catalogue if its score there is above `least`. If `asked` is
        given, only its true cells are checked, and it is overwritten.
        """
        holds = np.ones((len(conditions.parts), ranges.size), bool) if asked is None else asked
        if not holds.size:
            return holds
        kernels.check(self.matches, conditions.tests, self.shard.bounds, *ranges, _NO_CUTS, holds)
        for row, part in conditions.with_lookups:
            if self.cannot_hold(part):
                holds[row] = False
                continue
            for test in self._lookups(part, least):
                if len(rows := holds[row].nonzero()[0]):
                    holds[row, rows] = test(ranges.where(rows))
        return holds

    @cached_property
    def matches(self) -> Table:
        """Return where each of the pack's patterns matches."""
        matcher = self.pack.matcher
        return self.shard.once(matcher, lambda: matcher.match(self.shard))

    def earlier(self, repeats: Repeats) -> Ranges:
        """Return the spans of the first pass that a range may repeat."""
        return (self.vetoed if repeats.vetoed else self.accepted).get(repeats.label, NO_RANGES)

    def _alone(self, part: Conditions) -> CompiledConditions:
        return self.compile(_conditions_of(part), lambda: [part])

    def _lookups(self, part: Conditions, least: float) -> Iterator[Callable[[Ranges], Mask]]:
        shard = self.shard
        if part.title:
            yield lambda ranges: self._titles.locate(ranges) >= 0
        if repeats := part.repeats:
            yield lambda ranges: self._repeats(repeats, ranges)
        if listed := part.listed:
            yield lambda ranges: self.user_catalog.scores(listed, shard.keys(*ranges)) > least
        if known := part.known:
            yield lambda ranges: self.pack_catalog.scores(known, shard.keys(*ranges)) > least
        if unknown := part.unknown:
            yield lambda ranges: np.isnan(self.pack_catalog.scores(unknown, shard.keys(*ranges)))
        if unlike := part.unlike:
            yield lambda ranges: self._is_unlike(unlike, ranges)

    @property
    def _titles(self) -> Ranges:
        return self.shard.once("titles", lambda: own_titles(self.shard))

    def _repeats(self, repeats: Repeats, ranges: Ranges) -> Mask:
        earlier, keys = self.earlier(repeats), self.shard.keys
        if repeats.part != "whole":
            first, last = earlier.where(earlier.last - earlier.first > 1)
            earlier = (
                Ranges(first, first + 1) if repeats.part == "first" else Ranges(last - 1, last)
            )
        review = self.shard.tokens.text
        return _stands_elsewhere(*ranges, keys(*ranges), *earlier, keys(*earlier), review)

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


@interpretable
def _stands_elsewhere(
    first: Array, last: Array, keys: Array, low: Array, high: Array, known: Array, review: Array
) -> Mask:
    """Say for each range whether another, among `low:high`, is in its review and has its key."""
    slots = np.uint64(8 * len(known) + 1)
    latest, previous = np.full(16 * len(known) + 2, -1), np.empty(len(known), np.intp)
    for j in range(len(known)):
        slot = known[j] % slots + np.uint64(review[low[j]]) % slots
        latest[slot], previous[j] = j, latest[slot]
    found = np.zeros(len(keys), np.bool_)
    for i in range(len(keys)):
        j = latest[keys[i] % slots + np.uint64(review[first[i]]) % slots]
        while j >= 0 and not found[i]:
            is_other = low[j] != first[i] or high[j] != last[i]
            found[i] = known[j] == keys[i] and review[low[j]] == review[first[i]] and is_other
            j = previous[j]
    return found
