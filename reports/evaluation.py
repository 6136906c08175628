"""A tagger's error analysis, as a page."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from goldspan.corpora import CorpusScores, Review, Span
from goldspan.corpora.scoring.spans import SpanError
from goldspan.corpora.scripts import isolate, letter_start
from goldspan.train.tagger.evaluation import ComparedTagger, Comparison, Evaluation

from .highlight import Palette
from .page import write_page
from .scores import category_rows
from .wording import between

OUTCOME_NAMES = {
    "correct": "correct",
    "missed": "missed",
    "boundary": "wrong boundary",
    "type": "wrong label",
    "spurious": "spurious",
}
_EXAMPLES_PER_KIND = 4
_COMMON_ERRORS = 15
_CONTEXT = 90
_SPACE = re.compile(r"\s")


class ErrorExample(NamedTuple):
    """Holds a passage of one review, with the gold and predicted spans that lie in it."""

    id: str
    kind: str
    observation: str
    text: str
    gold: list[Span]
    predicted: list[Span]


class CommonError(NamedTuple):
    """Describes an error by its words, so that its repeats can be counted."""

    kind: str
    label: str
    gold: str
    predicted: str


def write_evaluation(
    path: str | Path,
    result: Evaluation,
    comparisons: Sequence[Comparison],
    source: str,
    compared: Sequence[ComparedTagger] = (),
) -> None:
    """Write a tagger's scores and error analysis as a page, beside any `compared` taggers."""
    history, bins = result.history, result.reliability
    write_page(
        path,
        "evaluation.html",
        result=result,
        source=source,
        compared=comparison_rows(compared, folders=False),
        names=OUTCOME_NAMES,
        sentiment=sentiment_rows(result),
        categories=category_rows(result.scores.categories) if result.scores.categories else [],
        palette=Palette(result.scores.labels),
        examples=_examples(comparisons),
        common=_common_errors(comparisons),
        dev_curve={"dev F1": [(each.epoch, each.dev_f1) for each in history]},
        loss_curve={"training": [(each.epoch, each.loss) for each in history]},
        reliability={
            "tagger": [(round(each.confidence, 2), each.right) for each in bins],
            "ideal": [(0, 0), (1, 1)],
        },
    )


def comparison_rows(compared: Sequence[ComparedTagger], *, folders: bool) -> list[list[str]]:
    """Return a header, and a row with each tagger's F1 and its gain over the first.

    Without `folders`, as for a page that may be passed on, a model's path is cut to its name.
    """
    labels = list(dict.fromkeys(n for each in compared for n in each.evaluation.scores.labels))
    rows = [["model", *labels, "F1", "95% interval", "against the first", "95% interval"]]
    for number, each in enumerate(compared):
        scores = each.evaluation.scores
        f1s = [f"{scores.labels[n].f1:.3f}" if n in scores.labels else "-" for n in labels]
        gain = f"{each.gain:+.3f}" if number and each.gain is not None else "-"
        known = number and each.low is not None
        interval = f"{each.low:+.3f} to {each.high:+.3f}" if known else "-"
        own = between(each.f1_low, each.f1_high, ".3f") or "-"
        name = each.model if folders else f"{number + 1}. {Path(each.model).name}"
        rows.append([name, *f1s, f"{scores.micro.f1:.3f}", own, gain, interval])
    return rows if compared else []


def sentiment_rows(result: Evaluation) -> list[tuple[str, float | None, float | None]]:
    """Return each metric of polarity and links, on the tagger's own spans and on gold ones."""
    if result.given_spans is None:
        return []
    own, given = _sentiment_figures(result.scores), _sentiment_figures(result.given_spans)
    return [(name, own.get(name), figure) for name, figure in given.items()]


def _sentiment_figures(scores: CorpusScores) -> dict[str, float]:
    figures = {}
    if (polarity := scores.polarity) and polarity.three_classes.spans:
        figures["polarity accuracy"] = polarity.three_classes.accuracy
        if len(polarity.labels) > 1:
            labels = polarity.labels.items()
            figures |= {f"{name} accuracy": each.accuracy for name, each in labels if each.spans}
        figures["polarity macro F1"] = polarity.three_classes.macro_f1
        figures["span and polarity F1"] = polarity.span_and_polarity.f1
    if links := scores.links:
        figures["pair F1"] = links.pairs.f1
        if links.triplets:
            figures["triplet F1"] = links.triplets.f1
    return figures


def _examples(comparisons: Sequence[Comparison]) -> dict[str, list[ErrorExample]]:
    """Pick each label's first few examples of each outcome, from different reviews."""
    found: defaultdict[tuple[str, str], list[ErrorExample]] = defaultdict(list)
    for comparison in comparisons:
        wrong = [error.gold for error in comparison.errors]
        cases: list[tuple[str, Span | None, Span | None]] = [*comparison.errors]
        cases += [
            ("correct", span, span)
            for span in comparison.gold.spans or ()
            if span not in wrong and span.label in (comparison.gold.marked or ())
        ]
        for kind, gold, predicted in cases:
            spans = [span for span in (gold, predicted) if span]
            shown = found[spans[0].label, kind]
            room = 1 if kind == "correct" else _EXAMPLES_PER_KIND
            if len(shown) < room and not (shown and shown[-1].id == comparison.gold.id):
                shown.append(_example(comparison, kind, spans))
    labels = sorted({label for label, _ in found})
    return {label: [e for kind in OUTCOME_NAMES for e in found[label, kind]] for label in labels}


def _example(comparison: Comparison, kind: str, spans: list[Span]) -> ErrorExample:
    gold, predicted, _ = comparison
    low, high = _around(gold.text, spans)

    def inside(review: Review) -> list[Span]:
        return [
            structs.replace(span, start=max(span.start, low) - low, end=min(span.end, high) - low)
            for span in review.spans or ()
            if span.start < high and span.end > low and span.label in (gold.marked or ())
        ]

    said = _observation(gold.text, kind, spans)
    return ErrorExample(gold.id, kind, said, gold.text[low:high], inside(gold), inside(predicted))


def _observation(text: str, kind: str, spans: list[Span]) -> str:
    first, last = spans[0], spans[-1]
    wanted, found = (f"“{isolate(text[span.start : span.end])}”" for span in (first, last))
    sure = f", with confidence {last.confidence:.2f}" if last.confidence is not None else ""
    return {
        "correct": f"Found {wanted}.",
        "missed": f"Did not mark {wanted}.",
        "boundary": f"Marked {found} for {wanted}{sure}.",
        "type": f"Took {found} for {last.label}{sure}.",
        "spurious": f"Marked {found}{sure}.",
    }[kind]


def _around(text: str, spans: list[Span]) -> tuple[int, int]:
    """Return the offsets of a passage with the spans and some whole words on either side."""
    start, end = min(span.start for span in spans), max(span.end for span in spans)
    before = start > _CONTEXT and _SPACE.search(text, start - _CONTEXT, start)
    after = _SPACE.search(text, end + _CONTEXT, end + 2 * _CONTEXT)
    return (
        before.end() if before else letter_start(text, max(0, start - _CONTEXT)),
        after.start() if after else letter_start(text, min(len(text), end + 2 * _CONTEXT)),
    )


def _common_errors(comparisons: Sequence[Comparison]) -> list[tuple[CommonError, int]]:
    def describe(text: str, error: SpanError) -> CommonError:
        label = next(span.label for span in error[1:] if span)
        gold, predicted = (text[s.start : s.end].lower() if s else "" for s in error[1:])
        return CommonError(error.kind, label, gold, predicted)

    counts = Counter(describe(each.gold.text, e) for each in comparisons for e in each.errors)
    return [(error, count) for error, count in counts.most_common(_COMMON_ERRORS) if count > 1]
