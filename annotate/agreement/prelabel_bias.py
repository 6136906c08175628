"""Measures the accuracy of the pre-labels, and how much seeing them biased the annotators."""

from collections import Counter

import numpy as np
from msgspec import Struct

from goldspan.annotate.aggregation.voting import find_consensus
from goldspan.annotate.alignment import Alignment, order_labels
from goldspan.annotate.answers import Answers, SpanKey, span_key
from goldspan.annotate.arrays import Floats
from goldspan.corpora import Review
from goldspan.corpora.iob import resolve_overlaps
from goldspan.corpora.scoring.intervals import wilson_interval

from .bootstrap import Estimate, bootstrap
from .spans import SpanAgreement

_ENOUGH_BLIND = 5


class PrelabelAccuracy(Struct):
    """Scores `proposed` pre-labels against the `wanted` spans of the annotators."""

    proposed: int
    wanted: int
    precision: Estimate
    recall: Estimate
    f1: Estimate


class RulePrecision(Struct):
    """Holds a rule's precision, with Wilson's interval, which is wide if it seldom fired."""

    rule: str
    label: str
    proposed: int
    precision: Estimate


class PrelabelCheck(Struct):
    """Scores the pre-labels against the annotators' merged spans and the supervisor's rulings."""

    reviews: int
    overall: PrelabelAccuracy
    labels: dict[str, PrelabelAccuracy]
    rules: list[RulePrecision]


class TaskCondition(Struct):
    """Holds the metrics of the blind tasks, or of the pre-filled ones.

    A pair counts as blind if either answer is, since the two then shared no pre-labels.
    """

    answers: int
    f1_with_prelabels: Estimate
    span_f1: Estimate


class PrelabelBias(Struct):
    """Compares blind and pre-filled tasks.

    `difference` is the F1 with the pre-labels on pre-filled tasks, minus that on blind tasks.
    """

    blind: TaskCondition
    prefilled: TaskCondition
    difference: Estimate


def merged_spans(alignment: Alignment, answers: Answers) -> dict[str, set[SpanKey]]:
    """Return each review's spans by the supervisor's ruling, or else by the annotators' vote."""
    truth: dict[str, set[SpanKey]] = {review: set() for review in alignment.ids}
    reviews = alignment.candidates.review.tolist()
    for candidate in np.flatnonzero(find_consensus(alignment).kept).tolist():
        truth[alignment.ids[reviews[candidate]]].add(alignment.places[candidate])
    for review, ruling in answers.rulings.items():
        truth[review] = set(map(span_key, resolve_overlaps(ruling.spans or ())))
    return truth


def check_prelabels(alignment: Alignment, answers: Answers, seed: int) -> PrelabelCheck | None:
    """Score the pre-labels overall, by label and by rule. Return None if there are none."""
    known = [review for review in alignment.ids if review in answers.prelabels]
    if not known:
        return None
    truth = merged_spans(alignment, answers)
    proposals = {review: _sources(answers.prelabels[review]) for review in known}

    labels = order_labels(
        {each[2] for review in known for each in (*truth[review], *proposals[review])}
    )
    columns = {label: number for number, label in enumerate(labels)}
    sums = np.zeros((len(known), 3, len(labels) + 1))
    fired: Counter[tuple[str, str]] = Counter()
    right: Counter[tuple[str, str]] = Counter()
    for row, review in enumerate(known):
        proposed, looked = proposals[review], answers.prelabels[review].marked
        wanted = {span for span in truth[review] if looked is None or span[2] in looked}
        for kind, spans in enumerate((wanted & proposed.keys(), proposed, wanted)):
            for label, count in Counter(span[2] for span in spans).items():
                sums[row, kind, columns[label]] = count
        for place, rule in proposed.items():
            if rule:
                fired[rule, place[2]] += 1
                right[rule, place[2]] += place in wanted
    sums[:, :, -1] = sums.sum(2)

    estimates, totals = bootstrap(sums, _accuracy, seed), sums.sum(0)
    *each, overall = (
        PrelabelAccuracy(
            int(totals[1, column]), int(totals[2, column]), *estimates[column :: len(labels) + 1]
        )
        for column in range(len(labels) + 1)
    )
    for accuracy in (*each, overall):
        # Resampling says nothing when the reviews are few or all alike.
        for share, total in (
            (accuracy.precision, accuracy.proposed),
            (accuracy.recall, accuracy.wanted),
        ):
            if share.value is not None and share.low == share.high:
                wilson = _wilson(round(share.value * total), total)
                share.low, share.high = wilson.low, wilson.high
    worst_first = sorted(fired, key=lambda key: (right[key] - fired[key], key))
    rules = [
        RulePrecision(*key, fired[key], _wilson(right[key], fired[key])) for key in worst_first
    ]
    return PrelabelCheck(len(known), overall, dict(zip(labels, each, strict=True)), rules)


def measure_prelabel_bias(spans: SpanAgreement, answers: Answers) -> PrelabelBias | None:
    """Compare blind answers with pre-filled ones. Return None unless there are both."""
    alignment = spans.alignment
    proposals = {review: _sources(each).keys() for review, each in answers.prelabels.items()}
    # 0 is blind, 1 is pre-filled, and 2 had no pre-labels to compare with.
    condition = np.array(
        [
            int((each.id, each.annotator) not in answers.blind) if each.id in proposals else 2
            for each in alignment.answers
        ],
        dtype=np.intp,
    )
    sizes = np.bincount(condition, minlength=3).tolist()
    if not (sizes[0] and sizes[1]):
        return None
    sums = np.zeros((len(alignment.raters), 2, 2))
    for answer, review, kind in zip(alignment.answers, alignment.review, condition, strict=True):
        if kind < 2:
            given, proposed = _sources(answer).keys(), proposals[answer.id]
            sums[review, :, kind] += 2 * len(given & proposed), len(given) + len(proposed)

    def metrics(totals: Floats) -> Floats:
        f1 = totals[:, 0] / totals[:, 1]
        return np.column_stack((f1, f1[:, 1] - f1[:, 0]))

    blind, prefilled, difference = bootstrap(sums, metrics, spans.seed)
    among = spans.split(condition == 0)
    return PrelabelBias(
        TaskCondition(sizes[0], blind, among[0]),
        TaskCondition(sizes[1], prefilled, among[1]),
        difference,
    )


def share_unchanged(alignment: Alignment, answers: Answers) -> float | None:
    """Return the share of pre-filled answers to shared reviews that changed no span.

    Return None if enough reviews were answered blind to measure the bias directly.
    """
    unchanged, blind = [], set()
    for answer, raters in zip(alignment.answers, alignment.raters[alignment.review], strict=True):
        proposal = answers.prelabels.get(answer.id)
        if raters < 2 or not (proposal and proposal.spans):
            continue
        if (answer.id, answer.annotator) not in answers.blind:
            unchanged.append(_sources(answer).keys() == _sources(proposal).keys())
            continue
        blind.add(answer.id)
        if len(blind) == _ENOUGH_BLIND:
            return None
    return sum(unchanged) / len(unchanged) if unchanged else None


def _sources(review: Review) -> dict[SpanKey, str | None]:
    return {span_key(span): span.source for span in review.spans or ()}


def _accuracy(totals: Floats) -> Floats:
    right, proposed, wanted = np.moveaxis(totals, 1, 0)
    return np.column_stack((right / proposed, right / wanted, 2 * right / (proposed + wanted)))


def _wilson(right: int, total: int) -> Estimate:
    return Estimate(right / total, *map(float, wilson_interval(right, total)))
