"""Applies a pack to one shard: it proposes spans, scores and prunes them, and resolves overlaps."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from operator import attrgetter

import numpy as np

from goldspan.corpora import Span
from goldspan.rules.catalog.imdbpy import LOOKED_UP_LABELS, Imdbpy
from goldspan.rules.catalog.index import Catalog
from goldspan.rules.matcher.ranges import NO_RANGES, Ranges, longest
from goldspan.rules.matcher.wordlist import Scores
from goldspan.rules.pack.model import Pack
from goldspan.rules.pack.schema import Rule
from goldspan.rules.terms import ranges_of, widen
from goldspan.syntax.tokens import Tokens

from .conditions import MatchContext
from .database import confirm_doubtful, prune_lacking
from .functions import FunctionRule
from .listed import LISTED_RULES, TITLE, keep_titles, read_as_names
from .scoring import ALWAYS_RULE, Candidates, Proposal, resolve_overlaps, score_candidates


@dataclass
class Engine:
    """Runs a pack's rules and the user's function rules.

    The conditions `known` and `unknown` consult `pack_catalog`, and `listed` consults
    `user_catalog`.
    """

    pack: Pack
    pack_catalog: Catalog = field(default_factory=Catalog)
    user_catalog: Catalog = field(default_factory=Catalog)
    functions: Sequence[FunctionRule] = ()
    imdbpy: Imdbpy | None = None

    @property
    def labels(self) -> list[str]:
        """Return the pack's labels, and then those that only function rules give."""
        own = [str(function.rule.label) for function in self.functions]
        return list(dict.fromkeys(self.pack.labels + own))

    def run(self, context: MatchContext) -> list[Candidates]:
        """Return each label's scored candidates.

        A second pass knows what the first accepted, so that `repeats` can label further mentions.
        With a catalogue of the user's, both run without it first.
        """
        catalog, context.user_catalog = context.user_catalog, Catalog()
        by_rules, scored = self._two_passes(context, self.labels, {})
        context.user_catalog = catalog
        looked_up = [label for label in LOOKED_UP_LABELS if self.imdbpy and label in scored]
        if self.imdbpy:
            found = [confirm_doubtful(self.imdbpy, context, scored[label]) for label in looked_up]
            context.user_catalog = Catalog([*catalog.tables, *found])
        if context.user_catalog.tables:
            scored = self._with_catalog(context, by_rules, scored)
        for label in looked_up:
            assert self.imdbpy
            prune_lacking(self.imdbpy, context, scored[label])
        return list(scored.values())

    def _two_passes(
        self, context: MatchContext, labels: list[str], earlier: dict[str, Candidates]
    ) -> tuple[dict[str, Candidates], dict[str, Candidates]]:
        """Score `labels` anew, and return all candidates before and after the always lists."""
        is_first = not context.accepted
        by_rules = earlier | self._score(context, labels, earlier)
        scored = self._resolve(context, by_rules)
        context.accepted = {label: each.ranges.where(each.kept) for label, each in scored.items()}
        context.vetoed = {
            label: longest(each.ranges.where(each.vetoed))
            for label, each in scored.items()
            if any(np.count_nonzero(applies) for _, applies in each.vetoes)
        }
        again = [label for label in self.labels if scored and any(self.pack.repeating(label))]
        if is_first:
            again = [label for label in again if self._finds_repeats(context, label, scored)]
        if again:
            by_rules = by_rules | self._score(context, again, scored)
            scored = self._resolve(context, by_rules)
        return by_rules, scored

    def _finds_repeats(
        self, context: MatchContext, label: str, scored: dict[str, Candidates]
    ) -> bool:
        """Say whether any `repeats` holds for the label, as it seldom does in a short text."""
        rules, others = self.pack.repeating(label)
        if any(self._find(context, rule).size for rule in rules if not context.cannot_hold(rule)):
            return True
        own = context.compile(("repeat tests", label), others.copy)
        return label in scored and bool(
            np.count_nonzero(context.check(own, scored[label].ranges, -np.inf))
        )

    def _with_catalog(
        self, context: MatchContext, by_rules: dict[str, Candidates], scored: dict[str, Candidates]
    ) -> dict[str, Candidates]:
        """Score again with the user's catalogue, which adds titles and loses none."""
        titles = scored.get(TITLE)
        titles = titles and replace(titles, kept=titles.kept.copy())
        consulting = [
            part for part in self.pack.parts if context.user_catalog.has(part.listed or "")
        ]
        labels = [label for label in self.labels if any(p.concerns(label) for p in consulting)]
        scored = self._two_passes(context, labels, by_rules)[1]
        return keep_titles(context, scored, titles) if titles else scored

    def _resolve(
        self, context: MatchContext, scored: dict[str, Candidates]
    ) -> dict[str, Candidates]:
        """Resolve the rules' overlaps, and then let the always lists overrule the result."""
        if scored:
            resolve_overlaps(list(scored.values()))
        if not (always := context.mentions.always):
            return scored
        spans = widen(always, {label: e.ranges.where(e.kept) for label, e in scored.items()})
        decided = {}
        for label in self.labels:
            own = scored.get(label)
            if (ranges := ranges_of(spans, label)).size:
                proposals = [(ALWAYS_RULE, ranges), *(own.proposals if own else ())]
                decided[label] = score_candidates(context, label, proposals, own)
            elif own:
                decided[label] = replace(own, kept=own.kept.copy())
        if decided:
            resolve_overlaps(list(decided.values()))
        return decided

    def _score(
        self, context: MatchContext, labels: list[str], earlier: dict[str, Candidates]
    ) -> dict[str, Candidates]:
        scored = {}
        for label in labels:
            proposals, odds = self._propose(context, label)
            if proposals:
                scored[label] = score_candidates(
                    context, label, proposals, earlier.get(label), least_odds=odds
                )
        return scored

    def _propose(
        self, context: MatchContext, label: str
    ) -> tuple[list[Proposal], dict[str, Scores]]:
        """Return each rule's proposals, and the log odds of those that the `listed` pack kept."""
        proposals: list[Proposal] = []
        odds = {}
        for rule in self.pack.concerning("rules", label):
            if context.cannot_hold(rule):
                continue
            if rule.listed and rule.name in LISTED_RULES:
                read = partial(read_as_names, context, rule, rule.listed)
                ranges, odds[rule.name] = context.shard.once(
                    (rule.name, context.user_catalog), read
                )
            else:
                ranges = self._find(context, rule)
            proposals.append((rule, ranges))
        for function in self.functions:
            if function.rule.label == label:
                find = partial(function.find, context.shard)
                proposals.append((function.rule, context.shard.once(id(function), find)))
        return proposals, odds

    def _find(self, context: MatchContext, rule: Rule) -> Ranges:
        if rule.listed or rule.title:
            return context.find(rule, every=rule.every)
        if (ranges := context.rule_matches[rule.name]) is NO_RANGES:
            return ranges
        ranges = context.look_up(rule, ranges)
        return ranges if rule.every else longest(ranges)


def kept_spans(tokens: Tokens, scored: Sequence[Candidates]) -> list[list[Span]]:
    """Turn the kept candidates into each review's spans, in order."""
    spans: list[list[Span]] = [[] for _ in tokens.texts]
    for each in scored:
        if not len(rows := each.kept.nonzero()[0]):
            continue
        texts, starts, ends = locate(tokens, each.ranges.where(rows))
        names = [each.rules[number].name for number in each.source[rows].tolist()]
        confidences = each.confidence[rows].astype(float).round(2).tolist()
        for text, start, end, name, confidence in zip(
            texts, starts, ends, names, confidences, strict=True
        ):
            spans[text].append(Span(start, end, each.label, source=name, confidence=confidence))
    for found in spans:
        found.sort(key=attrgetter("start"))
    return spans


def locate(tokens: Tokens, ranges: Ranges) -> tuple[list[int], list[int], list[int]]:
    """Return each range's text number, and its start and end in that text's characters."""
    first, last = ranges
    return tokens.text[first].tolist(), tokens.start[first].tolist(), tokens.end[last - 1].tolist()
