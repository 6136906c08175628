"""Turns agreement metrics into a verdict: whether to train on the corpus, and what to fix."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Literal, NamedTuple

from msgspec import Struct

from .bootstrap import Estimate
from .coefficients import Coefficients
from .prelabel_bias import PrelabelBias
from .spans import AnnotatorAgreement, LabelAgreement

# Bands of span F1. They are a convention, which the report states beside the figure.
GOOD, FAIR = 0.8, 0.6
_GRADES = ("poor", "fair", "good")
_FEWEST_REVIEWS, _FEWEST_SPANS = 10, 5
_WEAK_KAPPA, _STRONG_BIAS, _RUBBER_STAMP = 0.6, 0.1, 0.9
_MOST_LABEL_FIXES, _MOST_NAMES = 3, 5


class Verdict(Struct):
    """Holds the grade, its reason, and the fixes with the most pressing first."""

    grade: Literal["good", "fair", "poor", "unknown"]
    headline: str
    reason: str
    fixes: list[str] = []


class Fix(NamedTuple):
    """Holds a piece of advice, and what it is about."""

    advice: str
    # "annotators", "pre-labels", "polarity", "edited", or a label's commonest kind of dispute.
    subject: str
    # The annotators or the label.
    names: Sequence[str] = ()


class AgreementMetrics(NamedTuple):
    """Holds the metrics that a verdict rests on."""

    spans: Estimate
    compared: int  # Reviews with two or more answers.
    marked: int  # Those of them in which somebody marked a span.
    polarity: Coefficients | None
    bias: PrelabelBias | None
    unchanged: float | None  # Where hardly anyone worked blind, the share that kept the pre-labels.
    labels: dict[str, LabelAgreement]
    choices: dict[str, Coefficients]


def give_verdict(metrics: AgreementMetrics) -> Verdict:
    """Grade span F1, and lower the grade for a weak label, choice or polarity.

    People who all accept the pre-labels agree perfectly, so a clearly lower F1 on blind tasks is
    used in place of the overall one.
    """
    spans, compared, marked, polarity, bias, unchanged, labels, choices = metrics
    if not compared:
        return Verdict(
            "unknown",
            "Agreement cannot be measured",
            "No review was answered by two people. Have a second person answer some of them.",
        )
    if spans.value is None and choices:
        return _verdict_on_choices(choices)
    if spans.value is None:
        return Verdict(
            "unknown",
            "Agreement is undefined",
            "Nobody marked a span in the reviews that were answered twice. Everyone agrees that "
            "there is nothing, which says nothing about how they would mark something.",
        )
    found = "Of the spans"
    if bias and (blind := bias.blind.span_f1).high is not None and blind.high < spans.value:
        found = (
            f"Span F1 is {spans.value:.2f}, but pre-labels raise it. Where at least one of a "
            "pair worked blind, of the spans"
        )
        spans = blind
    assert spans.value is not None
    found += f" that one person marks, a colleague marks {spans.value:.0%} exactly alike"
    if spans.low != spans.high:
        found += f" (95% interval {spans.low:.0%} to {spans.high:.0%})"
    if marked < _FEWEST_REVIEWS:
        return Verdict(
            "unknown",
            "Too few shared reviews to judge",
            f"{found}, but a verdict needs {_FEWEST_REVIEWS} reviews that have two or more "
            f"answers and hold a span, and this has {marked}.",
        )
    if spans.value >= GOOD:
        verdict = Verdict("good", "Fit to train on", f"{found}. The bar is {GOOD:.0%}.")
    elif spans.value >= FAIR:
        verdict = Verdict(
            "fair",
            "Fit to train on only after curation",
            f"{found}, short of the {GOOD:.0%} that makes a single answer dependable. "
            "Merge the answers and have the doubtful reviews adjudicated.",
        )
    else:
        verdict = Verdict(
            "poor",
            "Not yet fit to train on",
            f"{found}. Under {FAIR:.0%}, people are not doing the same task, "
            "and merging their answers repairs only part of that.",
        )
    if any((spans.low or 0) < bar < (spans.high or 0) for bar in (FAIR, GOOD)):
        verdict.reason += " The interval crosses a bar, so more shared reviews could change this."
    _cap_by_worst_label(verdict, labels)
    for name, each in choices.items():
        if doubt := _doubt_about(each, f"On `{name}`", "reviews"):
            verdict.reason += doubt
            _lower(verdict, "fair", f"The spans are fit to train on, but not `{name}`")
    if polarity and (doubt := _doubt_about(polarity, "On the same spans", "polarities")):
        verdict.reason += doubt
        _lower(verdict, "fair", "The spans are fit to train on, but not their polarity")
    if unchanged is not None:
        verdict.reason += (
            " There are too few blind answers, if any, to show how much the pre-labels raise "
            f"agreement, and {unchanged:.0%} of the answers left the pre-filled spans unchanged. "
            "`round open --blind` sets the share of blind ones."
        )
        if unchanged >= _RUBBER_STAMP:
            verdict.grade, verdict.headline = (
                "unknown",
                "This agreement may only echo the pre-labels",
            )
    return verdict


def _lower(verdict: Verdict, grade: Literal["fair", "poor"], headline: str) -> None:
    if _GRADES.index(grade) < _GRADES.index(verdict.grade):
        verdict.grade, verdict.headline = grade, headline


def weak_labels(labels: dict[str, LabelAgreement]) -> tuple[list[str], list[str]]:
    """Return the labels under GOOD, the weakest first, and apart those under FAIR with few spans.

    A slip or two with a label that is hardly used say little about it.
    """
    scores = _f1_by_label(labels)
    weak = sorted((name for name in scores if scores[name] < GOOD), key=scores.__getitem__)
    telling = [name for name in weak if sum(labels[name].outcomes.values()) >= _FEWEST_SPANS]
    rare = [name for name in weak if name not in telling and scores[name] < FAIR]
    return telling, rare[:_MOST_NAMES]


def _f1_by_label(labels: dict[str, LabelAgreement]) -> dict[str, float]:
    return {name: f1 for name, each in labels.items() if (f1 := each.span_f1.value) is not None}


def _cap_by_worst_label(verdict: Verdict, labels: dict[str, LabelAgreement]) -> None:
    """Lower the grade to the weakest label's, since pooled F1 hides a less frequent label."""
    scores, (telling, rare) = _f1_by_label(labels), weak_labels(labels)
    if telling and len(scores) > 1:
        worst = telling[0]
        verdict.reason += f" The weakest label, {worst}, has span F1 {scores[worst]:.2f}."
        if scores[worst] < FAIR:
            _lower(verdict, "poor", f"Not yet fit to train on, because of {worst}")
        else:
            _lower(verdict, "fair", f"Fit to train on only after curation, because of {worst}")
    if rare:
        names = ", ".join(rare)
        verdict.reason += f" People differ on the few spans of {names}."
        _lower(verdict, "fair", f"Fit to train on only after curation, because of {names}")


def _verdict_on_choices(choices: dict[str, Coefficients]) -> Verdict:
    """Grade answers that have no spans by the control with the lowest kappa, on the same bars."""
    kappas = {name: each.fleiss_kappa.value for name, each in choices.items()}
    name = min(kappas, key=lambda name: 2 if (kappa := kappas[name]) is None else kappa)
    kappa, reviews = kappas[name], choices[name].items
    found = f"On `{name}`, {choices[name].observed_agreement.value:.0%} of pairs choose alike"
    if kappa is None:
        return Verdict("unknown", "Agreement is undefined", f"{found}: all made one choice only.")
    found += f" (kappa {kappa:z.2f})"
    if reviews < _FEWEST_REVIEWS:
        return Verdict(
            "unknown",
            "Too few shared reviews to judge",
            f"{found}, but a verdict needs {_FEWEST_REVIEWS} reviews that have two or more "
            f"answers, and this has {reviews}.",
        )
    verdict = Verdict("good", "Fit to train on", f"{found}. The bar for kappa is {GOOD:.2f}.")
    if kappa < GOOD:
        _lower(verdict, "fair", "Fit to train on only after curation")
    if kappa < FAIR:
        _lower(verdict, "poor", "Not yet fit to train on")
    return verdict


def _doubt_about(chosen: Coefficients, where: str, items: str) -> str | None:
    """Describe weak agreement, or return None.

    Observed agreement must be low too, since kappa is low wherever one category dominates.
    """
    kappa, observed = chosen.fleiss_kappa.value, chosen.observed_agreement.value
    if chosen.items < _FEWEST_REVIEWS or kappa is None or observed is None:
        return None
    if kappa >= _WEAK_KAPPA or observed >= GOOD:
        return None
    return f" {where}, people agree on {observed:.0%} of {items} (kappa {kappa:z.2f})."


def verdict_on_random_part(metrics: AgreementMetrics) -> Verdict:
    """Give the verdict for a round in which a model chose some of the reviews."""
    if not metrics.compared:
        return Verdict(
            "unknown",
            "These answers cannot describe the corpus",
            "A model chose reviews for being hard, and no review that was drawn at random was "
            "answered by two people.",
        )
    verdict = give_verdict(metrics)
    verdict.reason += " This verdict is from the random part alone."
    return verdict


def suggest_fixes(
    labels: dict[str, LabelAgreement],
    confusion: list[list[int]],
    people: list[AnnotatorAgreement],
    polarity: Coefficients | None,
    bias: PrelabelBias | None,
    edited: int,
) -> list[Fix]:
    """List what to fix. Outliers and pre-labels come first, since they distort every label."""
    fixes = list(_people_fixes(people))
    if bias and (bias.difference.value or 0) >= _STRONG_BIAS and (bias.difference.low or 0) > 0:
        advice = (
            "Ask people to question the pre-labels, and rely on the blind figures: answers match "
            f"the pre-labels at F1 {bias.prefilled.f1_with_prelabels.value:.2f} when they are "
            f"shown and {bias.blind.f1_with_prelabels.value:.2f} when they are not."
        )
        fixes.append(Fix(advice, "pre-labels"))
    fixes += islice(_label_fixes(labels, confusion), _MOST_LABEL_FIXES)
    kappa = polarity.fleiss_kappa if polarity else Estimate()
    if kappa.value is not None and kappa.low is not None and kappa.value < _WEAK_KAPPA:
        advice = (
            f"Add examples of each polarity to the guideline: on the very same spans, kappa for "
            f"polarity is {kappa.value:z.2f}."
        )
        fixes.append(Fix(advice, "polarity"))
    if edited:
        advice = (
            f"Check the answers that someone other than their author edited ({edited:,}): they "
            "may not be independent."
        )
        fixes.append(Fix(advice, "edited"))
    return fixes


def _people_fixes(people: list[AnnotatorAgreement]) -> Iterator[Fix]:
    outliers = sorted((each for each in people if each.outlier), key=lambda p: p.span_f1.value or 0)
    if len(outliers) == 1:
        [person] = outliers
        lean = (person.precision or 0) - (person.recall or 0)
        habit = " They mark far fewer spans." if lean > 0.15 else ""
        habit = " They mark far more spans." if lean < -0.15 else habit
        yield Fix(
            f"Go over the work of {person.name}, who agrees with colleagues at span F1 "
            f"{person.span_f1.value:.2f}; the others reach {person.span_f1_without:.2f} among "
            f"themselves.{habit}",
            "annotators",
            [person.name],
        )
    elif outliers:
        names = ", ".join(f"{p.name} ({p.span_f1.value:.2f})" for p in outliers[:_MOST_NAMES])
        more = f" and {len(outliers) - _MOST_NAMES} more" if len(outliers) > _MOST_NAMES else ""
        advice = f"Go over the work of those whose span F1 is far below the others’: {names}{more}."
        yield Fix(advice, "annotators", [person.name for person in outliers[:_MOST_NAMES]])


def _label_fixes(labels: dict[str, LabelAgreement], confusion: list[list[int]]) -> Iterator[Fix]:
    """Yield advice for each weak label, on its commonest kind of dispute.

    The label that the verdict names is first, and then those with the most disputes.
    """
    names = list(labels)
    weak = [name for name in names if (f1 := labels[name].span_f1.value) is not None and f1 < GOOD]
    failures = {
        name: {kind: count for kind, count in labels[name].outcomes.items() if kind != "same"}
        for name in weak
    }
    weakest = weak_labels(labels)[0][:1]
    weak.sort(key=lambda name: (name not in weakest, -sum(failures[name].values())))
    confused = set()
    for name in weak:
        kind = max(failures[name], key=failures[name].__getitem__)
        row = dict(zip(names, confusion[names.index(name) + 1][1:], strict=True))
        rival = max((other for other in names if other != name), key=row.__getitem__, default="")
        if kind == "label":
            if (rival, name) in confused:
                continue
            confused.add((name, rival))
            if set(labels[name].used_by).isdisjoint(labels[rival].used_by):
                yield Fix(
                    f"Check whether {name} and {rival} are two names for one label: people put "
                    "them on the same words, and nobody uses both.",
                    kind,
                    [name],
                )
                continue
        advice, cause = {
            "missed": (f"Settle what counts as {name}", "marked nothing there"),
            "boundary": (f"Settle where {name} spans start and end", "chose other edges"),
            "label": (f"Settle how {name} differs from {rival}", "chose another label"),
        }[kind]
        share = failures[name][kind] / sum(failures[name].values())
        examples = ", ".join(f"“{phrase}”" for phrase in labels[name].disputed_phrases[:3])
        advice += f", starting with {examples}" if examples else ""
        yield Fix(
            f"{advice}. Its span F1 is {labels[name].span_f1.value:.2f}, and in {share:.0%} of "
            f"its disputes the colleague {cause}.",
            kind,
            [name],
        )
