"""Finds the passages behind each metric of the agreement report."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

import numpy as np

from goldspan.annotate.answers import Answers, span_key
from goldspan.annotate.arrays import Floats, Indexes, Mask, expand
from goldspan.corpora import Review, Span
from goldspan.corpora.scoring.spans import distinct_spans

from .disputes import Place, disagreement, normal_phrase, sentence_pieces
from .prelabel_bias import merged_spans
from .report import Ratings, comparable_votes
from .sources import blind_pairs
from .spans import OUTCOMES


class SourceError(NamedTuple):
    """Holds a span of an answer that a source `missed`, or one that only the source marked."""

    proposal: Review
    answer: Review
    span: Span
    missed: bool


class Evidence:
    """Lists the sentences in which people differ in some way, with the most disputed first."""

    def __init__(self, answers: Answers) -> None:
        self.answers = answers
        self._ratings = Ratings(comparable_votes(answers)[0], seed=0)
        self.alignment = self._ratings.alignment
        self._places, self._piece = sentence_pieces(self.alignment)
        self._disagreement = disagreement(self.alignment)

    def answers_to(self, review: int) -> list[Review]:
        """Return the answers to a review, which is numbered as in a `Place`."""
        bounds = self.alignment.bounds
        return self.alignment.answers[bounds[review] : bounds[review + 1]]

    def disputes(self, label: str | None = None, phrase: str | None = None) -> list[Place]:
        """Find the spans that only some marked: all, those of a `label`, or those of a `phrase`."""
        weights = self._disagreement * self._has_label(label)
        if phrase is not None:
            weights = weights * (self._phrases == normal_phrase(phrase))
        return self._ranked(self._piece, weights)

    def outcome(self, label: str, outcome: str) -> list[Place]:
        """Find the spans of a label at which a colleague had one of OUTCOMES."""
        candidate = self.alignment.ballots[0]
        outcomes, trials = self._ratings.spans.outcomes
        chosen = self._has_label(label)[candidate] & (outcomes == OUTCOMES.index(outcome))
        return self._ranked(self._piece[candidate[chosen]], trials[chosen])

    def annotator(self, name: str, marked: bool | None = None) -> list[Place]:
        """Find where a person differs from colleagues: at any span, or those (not) `marked`."""
        candidate, voted = self._ballots[name]
        candidates = self.alignment.candidates
        votes, raters = (
            candidates.votes[candidate],
            self.alignment.raters[candidates.review[candidate]],
        )
        against = np.where(voted, raters - votes, votes) / np.maximum(raters - 1, 1)
        return self._ranked(self._piece[candidate], against * (marked is None or voted == marked))

    def pair(self, first: str, second: str) -> list[Place]:
        """Find the spans that only one of two people marked, in the reviews that both answered."""
        (one, one_voted), (other, other_voted) = self._ballots[first], self._ballots[second]
        shared, here, there = np.intersect1d(one, other, assume_unique=True, return_indices=True)
        return self._ranked(self._piece[shared], one_voted[here] != other_voted[there])

    def tokens(self, first: str, second: str) -> list[Place]:
        """Find the marked tokens to which two people gave these labels, or NO_LABEL."""
        marked, ratings = self.alignment.marked, self._ratings.tokens
        counts = ratings.counts[: len(marked)]
        return self._ranked(self._token_piece, _pairs(counts, [*ratings.names], first, second))

    def polarities(self, first: str | None = None, second: str | None = None) -> list[Place]:
        """Find the spans to which two people gave these polarities. None stands for any other."""
        ratings = self._ratings.polarities
        return self._ranked(self._piece, _pairs(ratings.counts, [*ratings.names], first, second))

    def pair_polarities(self, first: str, second: str) -> list[Place]:
        """Find the spans to which two people gave different polarities."""
        ratings = self._ratings.polarities
        given = np.full((2, len(self._piece)), -1)
        for row, name in enumerate((first, second)):
            theirs = ratings.annotator == self.alignment.annotators.index(name)
            given[row, ratings.item[theirs]] = ratings.category[theirs]
        return self._ranked(self._piece, (given.min(0) >= 0) & (given[0] != given[1]))

    def span_categories(self) -> list[Place]:
        """Find the spans to which people gave different categories."""
        marks, given = self.alignment.marks, defaultdict(set)
        for candidate, span in zip(marks.candidate.tolist(), marks.spans, strict=True):
            given[candidate].add(span.category)
        differ = [len(given[each] - {None}) > 1 for each in range(len(self._piece))]
        return self._ranked(self._piece, np.array(differ, dtype=bool))

    def refused_blind(self) -> list[Place]:
        """Find the pre-labels that one person saw and kept, and a blind one did not mark."""
        alignment, answers = self.alignment, self.answers
        candidate, answer, voted = alignment.ballots
        blind = np.array([(one.id, one.annotator) in answers.blind for one in alignment.answers])
        offered = {
            (one.id, span_key(span))
            for one in answers.prelabels.values()
            for span in one.spans or ()
        }
        ids = (alignment.ids[review] for review in alignment.candidates.review.tolist())
        proposed = np.array([key in offered for key in zip(ids, alignment.places, strict=True)])
        kept, refused = (
            np.bincount(candidate, chosen, len(proposed))
            for chosen in (voted & ~blind[answer], ~voted & blind[answer])
        )
        return self._ranked(self._piece, kept * refused * proposed)

    @cached_property
    def prelabel_errors(self) -> list[SourceError]:
        """List where the pre-labels of the random part differ from the merged answers."""
        random, errors = {vote.id for vote in self.answers.random_part().votes}, []
        for name, keys in merged_spans(self.alignment, self.answers).items():
            if name in random and (proposal := self.answers.prelabels.get(name)):
                spans = [Span(*key) for key in sorted(keys)]
                errors += _errors(proposal, Review(id=name, text=proposal.text, spans=spans))
        return errors

    @cached_property
    def source_errors(self) -> dict[tuple[str, str], list[SourceError]]:
        """List where each source differs from the blind answers, by its name and part."""
        return {
            key: [error for vote, record in pairs for error in _errors(record, vote)]
            for key, pairs in blind_pairs(self.answers).items()
        }

    @cached_property
    def _ballots(self) -> dict[str, tuple[Indexes, Mask]]:
        """Give, by annotator, the candidates in their reviews and whether they marked each."""
        candidate, answer, voted = self.alignment.ballots
        annotator, names = self.alignment.annotator[answer], self.alignment.annotators
        order = np.argsort(annotator, kind="stable")
        rows = np.split(order, np.searchsorted(annotator[order], range(1, len(names))))
        return {name: (candidate[own], voted[own]) for name, own in zip(names, rows, strict=False)}

    @cached_property
    def _phrases(self) -> np.ndarray:
        texts, reviews = self.alignment.tokens.texts, self.alignment.candidates.review.tolist()
        places = zip(reviews, self.alignment.places, strict=True)
        return np.array([normal_phrase(texts[n][a:b]) for n, (a, b, _) in places], dtype=object)

    @cached_property
    def _token_piece(self) -> Indexes:
        """Give each marked token the piece of a span that covers it."""
        candidates = self.alignment.candidates
        owner, token = expand(candidates.first, candidates.last - candidates.first)
        return self._piece[owner[np.unique(token, return_index=True)[1]]]

    def _has_label(self, label: str | None) -> Mask:
        labels = self.alignment.labels
        return np.array([label in (None, each) for each in labels], dtype=bool)[
            self.alignment.candidates.label
        ]

    def _ranked(self, pieces: Indexes, weights: Floats | Mask) -> list[Place]:
        found, which = np.unique(pieces[weights > 0], return_inverse=True)
        order = np.argsort(-np.bincount(which, weights[weights > 0]), kind="stable")
        return [self._places[piece] for piece in found[order].tolist()]


def _errors(proposal: Review, answer: Review) -> list[SourceError]:
    found, wanted = distinct_spans(proposal, answer.marked), distinct_spans(answer, proposal.marked)
    return [
        SourceError(proposal, answer, span, key in wanted)
        for key, span in (wanted | found).items()
        if (key in wanted) != (key in found)
    ]


def _pairs(counts: Floats, names: list[str], first: str | None, second: str | None) -> Floats:
    """Count each item's pairs of ratings in two categories. None stands for any other."""
    if first is None:
        differing: Floats = counts.sum(1) ** 2 - (counts**2).sum(1)
        return differing
    own = counts[:, names.index(first)]
    other = counts.sum(1) - own if second is None else counts[:, names.index(second)]
    pairs: Floats = own * (other - (first == second))
    return pairs
