"""Tabulates the sources' votes on each candidate span, and what they show of each source."""

from functools import cached_property

import numpy as np

from goldspan.annotate.alignment import Alignment
from goldspan.annotate.arrays import Floats, Indexes, Mask, expand, tabulate

_TAGGER = "model"
# What a span without a confidence counts for.
_PLAIN_CONFIDENCE = 0.7
# Between these span F1s with each other, two language models go from independent to the same.
_INDEPENDENT, _IDENTICAL = 0.35, 0.7
# For sqrt(coverage * consistency), and for consistency alone. In both, a model of 4B parameters
# stayed below 0.50, and one of 27B above 0.60.
_ERRATIC, _CONSISTENT = 0.56, 0.6
_NOISE, _ENOUGH_SPANS = 0.15, 50


class Votes:
    """Holds the votes of an alignment whose annotators are sources.

    The tables are (candidates, sources). A source is `asked` about a candidate if it labelled the
    review and looked for the label. It `marked` exactly that span, or `touched` it with any span of
    its label.
    """

    def __init__(self, alignment: Alignment) -> None:
        self.alignment, marks, candidates = alignment, alignment.marks, alignment.candidates
        shape = len(candidates), len(alignment.annotators)
        candidate, answer, _ = alignment.ballots
        self.asked, self.marked, self.left_empty = np.zeros((3, *shape), bool)
        ballot = candidate, alignment.annotator[answer]
        self.asked[ballot] = alignment.looked[answer, candidates.label[candidate]]
        self.left_empty[ballot] = np.array([not one.spans for one in alignment.answers])[answer]

        self._source = alignment.annotator[marks.answer]
        self.marked[marks.candidate, self._source] = True
        given = np.array([span.confidence for span in marks.spans], float)
        self.confidence = np.zeros(shape)
        self.confidence[marks.candidate, self._source] = np.nan_to_num(given, nan=_PLAIN_CONFIDENCE)
        # Rules and taggers give a confidence, and language models do not.
        self.scored: Mask = np.bincount(self._source, ~np.isnan(given), shape[1]) > 0

        self._owner, self._token = expand(candidates.first, candidates.last - candidates.first)
        cell = np.unique(self._with_label(self._token, self._owner), return_inverse=True)[1]
        covered = _totals(cell, self.marked[self._owner])[cell]
        self.touched: Mask = _totals(self._owner, covered) > 0

    @cached_property
    def is_rules(self) -> Mask:
        """Tell whether each source is a rule pack, whose spans name many rules."""
        names: list[set[str | None]] = [set() for _ in self.scored]
        for source, span in zip(self._source.tolist(), self.alignment.marks.spans, strict=True):
            names[source].add(span.source)
        return self.scored & [len(each) > 1 and _TAGGER not in each for each in names]

    @cached_property
    def dependence(self) -> Floats:
        """Say from 0 to 1 how far each two sources err together, as (sources, sources).

        Rules and taggers always do, since taggers read the rules' votes.
        """
        marked = self.marked.astype(float)
        chances = marked.T @ self.asked
        f1 = 2 * marked.T @ marked / (chances + chances.T).clip(min=1)
        alike = ((f1 - _INDEPENDENT) / (_IDENTICAL - _INDEPENDENT)).clip(0, 1)
        either = self.scored[:, None] | self.scored
        dependence: Floats = np.where(either, self.scored[:, None] & self.scored, alike)
        np.fill_diagonal(dependence, 1)
        return dependence

    def weights(self, importance: Floats | float = 1.0) -> Floats:
        """Weigh the votes, so that sources that err together share one, by their `importance`."""
        claims = self.asked * importance
        weights: Floats = claims / (claims @ self.dependence).clip(min=1)
        return weights

    @cached_property
    def peers(self) -> Floats:
        """Say how much each source (a row) counts as a check on each other (a column)."""
        independence = 1 - self.dependence
        others = 1 - np.eye(len(independence))
        peers = np.where(independence.any(0), independence, others)
        scaled: Floats = peers / peers.max(0).clip(min=1e-9)
        return scaled

    def recall(self, found: Mask, groups: Indexes) -> Floats:
        """Return the share of its peers' spans that each source `found`, by group of candidates."""
        offered = (self.confidence * self.weights()) @ self.peers * self.asked
        return (_totals(groups, offered * found) + 2) / (_totals(groups, offered) + 4)

    @cached_property
    def coverage(self) -> Floats:
        """Return the share of its peers' spans that each source touches."""
        shares: Floats = self.recall(self.touched, np.zeros(len(self.marked), np.intp))[0]
        return shares

    @cached_property
    def is_erratic(self) -> Mask:
        """Tell whether each source is a language model with low coverage and consistency."""
        low = np.sqrt(self.coverage * self.consistency) < _ERRATIC
        # Among language models alone, low coverage may be the fault of the others.
        excused = (self.consistency >= _CONSISTENT) & ~self.scored.any()
        erratic: Mask = ~self.scored & low & ~excused
        return erratic

    @cached_property
    def is_noise(self) -> Mask:
        """Tell whether each source's coverage and consistency are hardly better than chance."""
        alignment = self.alignment
        length = alignment.candidates.last - alignment.candidates.first
        sizes = np.diff(alignment.tokens.text_bounds)[alignment.review]
        looked = np.bincount(alignment.annotator, sizes * alignment.looked.sum(1))
        chance = length @ self.marked / looked.clip(min=1)
        best = np.maximum(self.coverage, self.consistency)
        noise: Mask = (best - chance < _NOISE) & (self.marked.sum(0) >= _ENOUGH_SPANS)
        return noise & ~self.scored

    @cached_property
    def consistency(self) -> Floats:
        """Return how often each source marks a word that it has marked elsewhere.

        A weak language model marks a word here and passes over it there.
        """
        hits, chances = self._elsewhere
        counted = self.marked & (chances > 0)
        shares = counted * hits / chances.clip(min=1)
        consistency: Floats = (shares.sum(0) + 1) / (counted.sum(0) + 2)
        return consistency

    @cached_property
    def habit(self) -> Floats:
        """Return how often each source gives a candidate's last word its label in other places."""
        hits, chances = self._elsewhere
        return (hits + 0.5) / (chances + 1.5)

    @cached_property
    def partner_support(self) -> Floats:
        """Return the share of a source's peers that touch the other end of a candidate's link."""
        alignment, support = self.alignment, np.zeros(self.marked.shape)
        weights = self.weights()
        backing = (self.touched * weights) @ self.peers / (weights @ self.peers).clip(min=1e-9)
        marks = zip(alignment.marks.spans, alignment.marks.candidate.tolist(), strict=True)
        numbers = {id(span): candidate for span, candidate in marks}
        for answer, source in zip(alignment.answers, alignment.annotator.tolist(), strict=True):
            spans = [numbers.get(id(span)) for span in answer.spans or ()]
            for link in answer.links or ():
                ends = (None if link.target is None else spans[link.target], spans[link.opinion])
                for own, other in () if None in ends else (ends, ends[::-1]):
                    support[own, source] = max(support[own, source], backing[other, source])
        return support

    @cached_property
    def _elsewhere(self) -> tuple[Floats, Floats]:
        """Count the other places of each candidate's last word: those marked, and those read."""
        alignment, numbers = self.alignment, dict[str, int]()
        tokens, candidates = alignment.tokens, alignment.candidates
        word = tokens.per_word(lambda word: numbers.setdefault(word.lower(), len(numbers)), np.intp)
        shape = len(alignment.raters), len(alignment.annotators)
        read = tabulate(alignment.review, alignment.annotator, None, shape)[tokens.text]
        last = candidates.last - 1
        chances = _totals(word, read)[word[last]] - read[last]

        cells, cell = np.unique(self._with_label(self._token, self._owner), return_inverse=True)
        covered = _totals(cell, self.marked[self._owner]) > 0
        token, label = np.divmod(cells, len(alignment.labels))
        kind = np.unique(word[token] * len(alignment.labels) + label, return_inverse=True)[1]
        own = np.searchsorted(cells, self._with_label(last, np.arange(len(last))))
        return _totals(kind, covered)[kind[own]] - covered[own], chances

    def _with_label(self, token: Indexes, candidate: Indexes) -> Indexes:
        """Number each pair of a token and a candidate's label."""
        return token * len(self.alignment.labels) + self.alignment.candidates.label[candidate]


def _totals(groups: Indexes, table: Floats | Mask) -> Floats:
    """Sum a table's rows by their group."""
    return np.column_stack([np.bincount(groups, column) for column in table.T])
