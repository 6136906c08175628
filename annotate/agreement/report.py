"""Computes every metric of the agreement report from the annotators' answers."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from goldspan.annotate.aggregation.voting import POLARITIES, mark_polarities
from goldspan.annotate.alignment import Alignment, align
from goldspan.annotate.answers import Answers
from goldspan.annotate.label_studio.results import opinion_polarities
from goldspan.annotate.selection_source import is_chosen
from goldspan.corpora import GoldspanError, Review
from goldspan.corpora.readers.label_studio.polarity import overall_polarity
from goldspan.corpora.results import ALL, Result, frame_of

from .bootstrap import Estimate, defined
from .categories import CategoryAgreement, measure_categories
from .choices import measure_choices
from .coefficients import CategoryRatings, Coefficients, measure_counts
from .disputes import DisputedPassage, disputed_passages
from .prelabel_bias import (
    PrelabelBias,
    PrelabelCheck,
    check_prelabels,
    measure_prelabel_bias,
    share_unchanged,
)
from .sources import SourceAccuracy, score_sources
from .spans import AnnotatorAgreement, LabelAgreement, SpanAgreement
from .verdict import (
    AgreementMetrics,
    Fix,
    Verdict,
    give_verdict,
    suggest_fixes,
    verdict_on_random_part,
)

if TYPE_CHECKING:
    from pandas import DataFrame

FORMAT_VERSION = 1
NO_LABEL = "(none)"


class PairAgreement(Struct):
    """Holds the agreement of two annotators on the reviews that they share."""

    first: str
    second: str
    reviews: int
    span_f1: float | None
    cohen_kappa: float | None
    polarity_kappa: float | None


class SampleParts(Struct):
    """Counts the reviews that were drawn at random and those that a model chose."""

    random: int
    random_compared: int
    chosen: int
    chosen_spans: Estimate


class Agreement(Result, Struct, kw_only=True):
    """Holds the agreement report. An undefined metric is None.

    `fleiss_kappa` is over all tokens, or over the only choice if nobody marked spans. With `parts`,
    only the counts, `people`, `pairs` and `passages` cover the chosen reviews too.
    """

    v: int = FORMAT_VERSION
    fleiss_kappa: float | None
    span_f1: float | None
    annotators: int
    reviews: int
    # The reviews that had two or more answers.
    compared: int
    answers: int
    # How many reviews had each number of answers.
    overlap: dict[int, int]
    parts: SampleParts | None
    verdict: Verdict
    spans: Estimate
    all_tokens: Coefficients
    marked_tokens: Coefficients
    polarity: Coefficients | None
    # What was chosen for whole texts, by the name of the control.
    choices: dict[str, Coefficients]
    categories: CategoryAgreement | None
    labels: dict[str, LabelAgreement]
    # Pairs of ratings, in the order of the `categories` of `all_tokens` and of `polarity`.
    confusion: list[list[int]]
    polarity_confusion: list[list[int]]
    people: list[AnnotatorAgreement]
    pairs: list[PairAgreement]
    # How much seeing the pre-labels biased people.
    sway: PrelabelBias | None
    rules: PrelabelCheck | None
    # Rules, taggers and language models, against the blind answers.
    sources: list[SourceAccuracy]
    passages: list[DisputedPassage]
    notes: dict[str, int]
    # The (review, annotator) pairs whose answer someone else edited.
    edited: list[tuple[str, str]]

    def to_frame(self, per: str = "label") -> "DataFrame":
        """Return a row `per` "label", and one for all, or one for each "annotator" or "pair"."""
        if per == "annotator":
            return frame_of(AnnotatorAgreement, self.people)
        if per == "pair":
            return frame_of(PairAgreement, self.pairs)
        if per != "label":
            raise GoldspanError(f"to_frame takes one of label, annotator, pair, not {per!r}.")
        kappas = self.all_tokens.categories
        rows = [(one.spans, one.span_f1, kappas[name]) for name, one in self.labels.items()]
        # Without spans, the headline kappa is that of the only choice.
        kappa = self.all_tokens.fleiss_kappa if rows else Estimate(self.fleiss_kappa)
        rows.append((sum(row[0] for row in rows), self.spans, kappa))
        columns = {"spans": int, "span_f1": Estimate, "fleiss_kappa": Estimate}
        return frame_of(columns, rows, label=[*self.labels, ALL])


class TableAgreement(Result, Struct, kw_only=True):
    """Holds the agreement in a table. `reviews` counts rows; `annotators` is the most per row."""

    v: int = FORMAT_VERSION
    fleiss_kappa: float | None
    span_f1: None = None
    annotators: int
    reviews: int
    table: Coefficients

    def to_frame(self) -> "DataFrame":
        """Return a row for each category, with its kappa against the rest, and one for all."""
        kappas = {**self.table.categories, ALL: self.table.fleiss_kappa}
        return frame_of({"fleiss_kappa": Estimate}, zip(kappas.values()), category=kappas)


class Ratings:
    """Aligns some answers, and prepares their span, token and polarity ratings."""

    def __init__(self, votes: list[Review], seed: int) -> None:
        self.alignment = align(votes)
        self.spans = SpanAgreement(self.alignment, seed)
        self.tokens = _token_ratings(self.alignment)
        self.polarities = _polarity_ratings(self.alignment)
        self.compared = int((self.alignment.raters > 1).sum())
        with_spans = np.unique(self.alignment.candidates.review)
        self.marked = int((self.alignment.raters[with_spans] > 1).sum())


def measure_agreement(answers: Answers, *, seed: int = 0) -> Agreement:
    """Measure agreement on spans, tokens, polarity, choices and categories, and give a verdict."""
    votes, notes = comparable_votes(answers)
    whole = random = Ratings(votes, seed)
    parts = None
    if chosen := [vote for vote in votes if is_chosen(vote)]:
        random = Ratings([vote for vote in votes if not is_chosen(vote)], seed)
        hard = SpanAgreement(align(chosen), seed)
        parts = SampleParts(
            len(random.alignment.ids), random.compared, len(hard.alignment.ids), hard.overall()
        )
    alignment = whole.alignment
    spans, tokens, polarities = random.spans, random.tokens, random.polarities
    overall, labels, people = spans.overall(), spans.by_label(), whole.spans.annotators()
    all_tokens, confusion = tokens.coefficients(seed), tokens.confusion()
    polarity = polarities.coefficients(seed) if (polarities.counts.sum(1) > 1).any() else None
    bias = measure_prelabel_bias(spans, answers)
    unchanged = share_unchanged(random.alignment, answers)
    choices = measure_choices((vote for vote in votes if not is_chosen(vote)), seed)
    metrics = AgreementMetrics(
        overall, random.compared, random.marked, polarity, bias, unchanged, labels, choices
    )
    # Without spans, the one thing that people chose is what the headline metric is about.
    main = next(iter(choices.values())) if len(choices) == 1 and not labels else all_tokens
    verdict = (verdict_on_random_part if parts else give_verdict)(metrics)
    result = Agreement(
        fleiss_kappa=main.fleiss_kappa.value,
        span_f1=overall.value,
        annotators=len(alignment.annotators),
        reviews=len(alignment.raters),
        compared=whole.compared,
        answers=len(alignment.answers),
        overlap=dict(sorted(Counter(alignment.raters.tolist()).items())),
        parts=parts,
        verdict=verdict,
        spans=overall,
        all_tokens=all_tokens,
        marked_tokens=tokens.coefficients(seed, slice(len(random.alignment.marked))),
        polarity=polarity,
        choices=choices,
        categories=measure_categories([vote for vote in votes if not is_chosen(vote)], seed),
        labels=labels,
        confusion=confusion,
        polarity_confusion=polarities.confusion(),
        people=people,
        pairs=_pairs(whole.spans, whole.tokens, whole.polarities),
        sway=bias,
        rules=check_prelabels(random.alignment, answers.random_part(), seed),
        sources=score_sources(answers, seed),
        passages=disputed_passages(alignment),
        notes=dict(answers.notes + notes),
        edited=sorted(answers.edited),
    )
    verdict.fixes = [fix.advice for fix in list_fixes(result)]
    return result


def list_fixes(result: Agreement) -> list[Fix]:
    """List what to fix, each with what it is about."""
    return suggest_fixes(
        result.labels,
        result.confusion,
        result.people,
        result.polarity,
        result.sway,
        len(result.edited),
    )


def comparable_votes(answers: Answers) -> tuple[list[Review], Counter[str]]:
    """Return the votes as agreement compares them, and counts of what was set aside."""
    return _on_common_labels([_with_opinion_polarity(one) for one in answers.votes])


def measure_table(
    counts: Sequence[Sequence[int]], categories: Sequence[str], *, seed: int = 0
) -> TableAgreement:
    """Measure agreement where `counts[i][j]` people put item `i` in category `j`."""
    table = np.array(counts, dtype=float).reshape(len(counts), len(categories))
    coefficients = measure_counts(table, categories, seed)
    return TableAgreement(
        fleiss_kappa=coefficients.fleiss_kappa.value,
        annotators=int(table.sum(1).max(initial=0)),
        reviews=len(table),
        table=coefficients,
    )


def _with_opinion_polarity(vote: Review) -> Review:
    """Give each Opinion the overall polarity of its links, whatever their targets."""
    if not (polarities := opinion_polarities(vote)):
        return vote
    spans = list(vote.spans or ())
    for place, linked in polarities.items():
        spans[place] = replace(spans[place], polarity=overall_polarity(linked))
    return replace(vote, spans=spans)


def _on_common_labels(votes: list[Review]) -> tuple[list[Review], Counter[str]]:
    """Drop the spans of labels that a colleague did not look for, since those are no dispute."""
    common: dict[str, set[str]] = {}
    for vote in votes:
        if vote.marked is not None:
            looked = {*vote.marked, *(span.label for span in vote.spans or ())}
            common[vote.id] = common.get(vote.id, looked) & looked
    narrowed, notes = [], Counter[str]()
    for vote in votes:
        if vote.id in common and vote.spans:
            spans = [span for span in vote.spans if span.label in common[vote.id]]
            dropped = len(vote.spans) - len(spans)
            notes["spans of a label that a colleague did not look for"] += dropped
            vote = replace(vote, spans=spans, links=None)
        narrowed.append(vote)
    return narrowed, notes


def _token_ratings(alignment: Alignment) -> CategoryRatings:
    """Make an item of each marked token, and one more for all other tokens of each review."""
    marked, tokens, reviews = alignment.marked, alignment.tokens, len(alignment.raters)
    review = np.concatenate((tokens.text[marked], np.arange(reviews)))
    unmarked = np.diff(tokens.text_bounds) - np.bincount(tokens.text[marked], minlength=reviews)
    item, answer = alignment.answers_to(review)
    category = np.zeros(len(item), dtype=np.intp)
    own = item < len(marked)
    category[own] = (alignment.tags[alignment.shift[answer[own]] + marked[item[own]]] + 1) // 2
    return CategoryRatings(
        [NO_LABEL, *alignment.labels],
        item,
        alignment.annotator[answer],
        category,
        review,
        np.concatenate((np.ones_like(marked), unmarked)),
    )


def _polarity_ratings(alignment: Alignment) -> CategoryRatings:
    """Make an item of each span, rated by those who marked exactly it and gave it a polarity."""
    marks, polarity = alignment.marks, mark_polarities(alignment)
    given = polarity >= 0
    used, category = np.unique(polarity[given], return_inverse=True)
    return CategoryRatings(
        [POLARITIES[each] for each in used],
        marks.candidate[given],
        alignment.annotator[marks.answer[given]],
        category,
        alignment.candidates.review,
        np.ones(len(alignment.candidates), dtype=np.intp),
    )


def _pairs(
    spans: SpanAgreement, tokens: CategoryRatings, polarity: CategoryRatings
) -> list[PairAgreement]:
    names = spans.alignment.annotators
    shared, f1 = spans.pairs()
    metrics = (f1, tokens.cohen_kappas(len(names)), polarity.cohen_kappas(len(names)))
    return [
        PairAgreement(
            names[a], names[b], int(shared[a, b]), *(defined(each[a, b]) for each in metrics)
        )
        for a, b in np.argwhere(np.triu(shared, 1))
    ]
