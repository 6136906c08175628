"""Measures agreement on exact spans: by label, by annotator and by pair."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec import Struct
from scipy import sparse

from goldspan.annotate.alignment import Alignment
from goldspan.annotate.arrays import Floats, Indexes, Mask, tabulate

from .bootstrap import Estimate, bootstrap, defined, ratios
from .disputes import disputed_phrases

OUTCOMES = ("same", "missed", "boundary", "label")
# How far below the rest an annotator's span F1 must be. The gap must also be significant.
_OUTLIER_GAP = 0.1


class LabelAgreement(Struct):
    """Holds one label's agreement. `outcomes` counts what colleagues had at its spans."""

    spans: int
    used_by: list[str]
    span_f1: Estimate
    outcomes: dict[str, int]
    disputed_phrases: list[str]


class AnnotatorAgreement(Struct):
    """Holds one annotator's agreement, taking the colleagues on the same reviews as the truth."""

    name: str
    reviews: int
    spans: int
    span_f1: Estimate
    precision: float | None
    recall: float | None
    span_f1_without: float | None
    outlier: bool


@dataclass(frozen=True)
class SpanAgreement:
    """Measures span F1, pooled over all pairs of annotators.

    A trial compares one person's span with one colleague's answer to that review, and is a hit if
    the colleague has the same span. F1 = hits / trials.
    """

    alignment: Alignment
    seed: int

    def overall(self) -> Estimate:
        """Return span F1 over all labels."""
        hits, trials = (each.sum(1, keepdims=True) for each in self._by_label)
        return ratios(hits, trials, self.seed)[0]

    def by_label(self) -> dict[str, LabelAgreement]:
        """Return each label's span F1, outcomes and most disputed phrases."""
        alignment, marks = self.alignment, self.alignment.marks
        labels, names = alignment.labels, alignment.annotators
        label, user = alignment.candidates.label[marks.candidate], alignment.annotator[marks.answer]
        uses = tabulate(label, user, None, (len(labels), len(names)))
        phrases = disputed_phrases(alignment)
        f1s = ratios(*self._by_label, self.seed)
        rows = zip(labels, uses, f1s, self._count_outcomes(), strict=True)
        return {
            name: LabelAgreement(
                int(row.sum()), [names[n] for n in row.nonzero()[0]], f1, outcomes, phrases[name]
            )
            for name, row, f1, outcomes in rows
        }

    def split(self, chosen: Mask) -> list[Estimate]:
        """Return span F1 over the pairs that include a `chosen` answer, and over the others."""
        alignment, candidates = self.alignment, self.alignment.candidates
        reviews, marks = len(alignment.raters), alignment.marks
        votes = np.bincount(marks.candidate, ~chosen[marks.answer], len(candidates))
        raters = np.bincount(alignment.review, ~chosen, reviews)[candidates.review]
        rest = (np.bincount(candidates.review, votes * (n - 1), reviews) for n in (votes, raters))
        hits, trials = (
            np.column_stack((whole.sum(1) - part, part))
            for whole, part in zip(self._by_label, rest, strict=True)
        )
        return ratios(hits, trials, self.seed)

    @cached_property
    def outcomes(self) -> tuple[Indexes, Floats]:
        """Give each ballot of the alignment its index in OUTCOMES, and its number of trials."""
        alignment, candidates = self.alignment, self.alignment.candidates
        candidate, answer, voted = alignment.ballots
        first = alignment.shift[answer] + candidates.first[candidate]
        last = alignment.shift[answer] + candidates.last[candidate]

        def touches(places: Indexes, among: slice | np.ndarray) -> np.ndarray:
            return np.searchsorted(places, last[among]) > np.searchsorted(places, first[among])

        places = np.flatnonzero(alignment.tags)
        given, label = (alignment.tags[places] - 1) // 2, candidates.label[candidate]
        outcome = np.where(touches(places, slice(None)), 3, 1)
        for number in range(len(alignment.labels)):
            rows = np.flatnonzero(label == number)
            outcome[rows[touches(places[given == number], rows)]] = 2
        outcome[voted] = 0
        return outcome, (candidates.votes[candidate] - voted).astype(float)

    def _count_outcomes(self) -> list[dict[str, int]]:
        """Count, for each label, the trials that ended in each of OUTCOMES."""
        alignment = self.alignment
        label = alignment.candidates.label[alignment.ballots[0]]
        table = tabulate(label, *self.outcomes, (len(alignment.labels), len(OUTCOMES)))
        return [dict(zip(OUTCOMES, map(round, row), strict=True)) for row in table]

    def annotators(self) -> list[AnnotatorAgreement]:
        """Compare each annotator with the colleagues, and flag the outliers."""
        alignment, marks = self.alignment, self.alignment.marks
        team, review = len(alignment.annotators), alignment.review
        others = alignment.candidates.votes[marks.candidate] - 1
        hits = np.bincount(marks.answer, others, len(review)).astype(float)
        own = self._sizes * (alignment.raters[review] - 1)
        theirs = np.bincount(review, self._sizes)[review] - self._sizes

        def per_review(values: Floats) -> Floats:
            return tabulate(review, alignment.annotator, values, (len(alignment.raters), team))

        mine = per_review(2 * hits), per_review(own + theirs)
        rest = [
            all_.sum(1, keepdims=True) - part
            for all_, part in zip(self._by_label, mine, strict=True)
        ]

        def metrics(totals: Floats) -> Floats:
            with_, without = totals[:, 0] / totals[:, 1], totals[:, 2] / totals[:, 3]
            return np.column_stack((with_, without, without - with_))

        estimates = bootstrap(np.stack((*mine, *rest), axis=1), metrics, self.seed)
        found, claimed, wanted, spans = (
            np.bincount(alignment.annotator, each) for each in (hits, own, theirs, self._sizes)
        )
        with np.errstate(divide="ignore", invalid="ignore"):
            precision, recall = found / claimed, found / wanted
        people = []
        for number, name in enumerate(alignment.annotators):
            f1, without, gap = estimates[number::team]
            people.append(
                AnnotatorAgreement(
                    name,
                    int((alignment.annotator == number).sum()),
                    int(spans[number]),
                    f1,
                    defined(precision[number]),
                    defined(recall[number]),
                    without.value,
                    outlier=(gap.value or 0) >= _OUTLIER_GAP and (gap.low or 0) > 0,
                )
            )
        return people

    def pairs(self) -> tuple[Floats, Floats]:
        """Return the shared reviews and span F1 (or NaN), each (annotators, annotators)."""
        alignment, marks = self.alignment, self.alignment.marks
        shape = (len(alignment.raters), len(alignment.annotators))
        present = tabulate(alignment.review, alignment.annotator, None, shape)
        sizes = tabulate(alignment.review, alignment.annotator, self._sizes, shape).T @ present
        marked = sparse.csr_array(
            (np.ones(len(marks.answer)), (marks.candidate, alignment.annotator[marks.answer])),
            shape=(len(alignment.candidates), shape[1]),
        )
        with np.errstate(divide="ignore", invalid="ignore"):
            return present.T @ present, 2 * (marked.T @ marked).toarray() / (sizes + sizes.T)

    @cached_property
    def _sizes(self) -> Floats:
        """Count the spans of each answer."""
        return np.bincount(
            self.alignment.marks.answer, minlength=len(self.alignment.answers)
        ).astype(float)

    @cached_property
    def _by_label(self) -> tuple[Floats, Floats]:
        """Count hits and trials, each as (reviews, labels)."""
        alignment, candidates = self.alignment, self.alignment.candidates
        shape = (len(alignment.raters), len(alignment.labels))
        hits, trials = (
            tabulate(candidates.review, candidates.label, candidates.votes * (each - 1.0), shape)
            for each in (candidates.votes, alignment.raters[candidates.review])
        )
        return hits, trials
