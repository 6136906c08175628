"""Decides, for many spans at once, whether the conditions of rules, vetoes and cues hold."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from operator import attrgetter

import numpy as np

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

from .repeats import repeat_others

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
            (part.repeats and not len(self.earlier(part.repeats).first))
            or (part.listed and not self.user_catalog.has(part.listed))
            or (part.title and not self.shard.has_titles)
            or (part.unlike and not self.word_vectors)
        )

    def find(self, part: Conditions, *, every: bool = False) -> Ranges:
        """Find the matches of `part` whose conditions hold: the longest, or with `every` all."""
        if part.title:
            ranges = self._titles.where(self.holds(part, self._titles))
        else:
            own = self._alone(part)
            ranges = self.look_up(part, self.shard.once(own, lambda: self._search(own)[0]))
        return ranges if every else longest(ranges)

    def search(self, match: str) -> Ranges:
        """Find every non-empty match of one of the pack's patterns, nested ones too, in order."""
        own = self.compile(("search", match), lambda: [Conditions(name="", match=match)])
        found = kernels.search(self.matches, own.searches, self.shard.sentence_end)[0]
        return Ranges(found[0], found[1])

    def look_up(self, part: Conditions, ranges: Ranges) -> Ranges:
        """Keep the ranges for which those conditions hold that are no patterns."""
        for test in self._lookups(part, 0):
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
        if (holds := asked) is None:
            (holds := np.empty((len(conditions.parts), len(ranges.first)), bool)).fill(True)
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
        return self.pack.matcher.match(self.shard)

    @cached_property
    def rule_matches(self) -> dict[str, Ranges]:
        """Search at once for all rules but those that wait for a catalogue or a title."""
        rules = self.pack.rules
        own = self.compile("rules", lambda: [r for r in rules if not (r.listed or r.title)])
        return {rule.name: each for rule, each in zip(own.parts, self._search(own), strict=True)}

    def earlier(self, repeats: Repeats) -> Ranges:
        """Return the spans of the first pass that a range may repeat."""
        return (self.vetoed if repeats.vetoed else self.accepted).get(repeats.label, NO_RANGES)

    def _search(self, conditions: CompiledConditions) -> list[Ranges]:
        """Find for each part the matches for which all of its patterns hold."""
        shard, matches = self.shard, self.matches
        found, cuts = kernels.search(matches, conditions.searches, shard.sentence_end)
        holds = np.ones((1, found.shape[1]), dtype=bool)
        kernels.check(matches, conditions.tests, shard.bounds, found[0], found[1], cuts, holds)
        rows = holds[0].nonzero()[0]
        first, last = found[0][rows], found[1][rows]
        return [
            Ranges(first[low:high], last[low:high]) if low < high else NO_RANGES
            for low, high in pairwise(rows.searchsorted(cuts).tolist())
        ]

    def _alone(self, part: Conditions) -> CompiledConditions:
        return self.compile(_conditions_of(part), lambda: [part])

    def _lookups(self, part: Conditions, least: float) -> Iterator[Callable[[Ranges], Mask]]:
        shard = self.shard
        if part.title:
            yield lambda ranges: self._titles.locate(ranges) >= 0
        if repeats := part.repeats:
            yield lambda ranges: repeat_others(shard, ranges, self.earlier(repeats), repeats.part)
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
