"""A tagger's error analysis, as a page."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path

from markupsafe import Markup

from goldspan.corpora import CorpusScores
from goldspan.corpora.scoring.polarity import LinkScores, PolarityScores
from goldspan.train.tagger.evaluation import ComparedTagger, Comparison, Evaluation

from .evaluation_examples import Example, Kind, find_examples
from .evaluation_verdict import OUTCOME_NAMES, describe_kind, find_fixes
from .highlight import Palette
from .page import write_page
from .passages import Passages
from .wording import between, figure

_REPEATED_ERRORS, _MOST_EXAMPLES = 100, 500


def write_evaluation(
    path: str | Path,
    result: Evaluation,
    comparisons: Sequence[Comparison],
    source: str,
    compared: Sequence[ComparedTagger] = (),
) -> None:
    """Write a tagger's scores and error analysis as a page, beside any `compared` taggers."""
    history, bins = result.history, result.reliability
    polarity, links = _judgements(result.given_spans or result.scores)
    passages = Passages(Palette(result.scores.labels))
    examples = find_examples(comparisons, polarity=bool(polarity), links=bool(links))

    def lead(kind: Kind, among: Sequence[Example] = (), content: str = "") -> Markup:
        """Make a count that opens the examples of a kind, or those `among` them."""
        chosen = among or examples[kind]
        shown = map(Example.passage, islice(chosen, _MOST_EXAMPLES))
        return passages.link(
            content or figure(len(chosen)), describe_kind(kind), shown, len(chosen)
        )

    write_page(
        path,
        "evaluation.html",
        result=result,
        source=source,
        compared=comparison_rows(compared, folders=False),
        names=OUTCOME_NAMES,
        sentiment=sentiment_rows(result),
        polarity=polarity,
        links=links,
        passages=passages,
        palette=passages.palette,
        examples=examples,
        lead=lead,
        fixes=list(find_fixes(result, examples)),
        repeated=_repeated_errors(examples),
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
    """Return each metric of polarity and links, on the tagger's own spans and on gold ones.

    A file of predictions has none on gold ones.
    """
    own = _sentiment_figures(result.scores)
    if result.given_spans is None:
        return [(name, figure, None) for name, figure in own.items()]
    given = _sentiment_figures(result.given_spans)
    return [(name, own.get(name), figure) for name, figure in given.items()]


def _judgements(scores: CorpusScores) -> tuple[PolarityScores | None, LinkScores | None]:
    """Return the scores of polarity and links, or None for what the tagger does not give."""
    polarity, links = scores.polarity, scores.links
    if polarity and not any(each.predicted for each in polarity.four_classes.classes.values()):
        polarity = None
    return polarity, links if links and links.pairs.predicted else None


def _sentiment_figures(scores: CorpusScores) -> dict[str, float]:
    figures, (polarity, links) = {}, _judgements(scores)
    if polarity and polarity.three_classes.spans:
        figures["polarity accuracy"] = polarity.three_classes.accuracy
        if len(polarity.labels) > 1:
            labels = polarity.labels.items()
            figures |= {f"{name} accuracy": each.accuracy for name, each in labels if each.spans}
        figures["polarity macro F1"] = polarity.three_classes.macro_f1
        figures["span and polarity F1"] = polarity.span_and_polarity.f1
    if links:
        figures["pair F1"] = links.pairs.f1
        if links.triplets:
            figures["triplet F1"] = links.triplets.f1
    return figures


def _repeated_errors(examples: Mapping[Kind, list[Example]]) -> list[tuple[Kind, list[Example]]]:
    """Group the span errors that have the same words, with the most repeated first."""
    groups: defaultdict[tuple[Kind, tuple[str, str]], list[Example]] = defaultdict(list)
    for kind, found in examples.items():
        for each in found if kind[0] == "span" and kind[2] != "correct" else ():
            groups[kind, each.words].append(each)
    repeated = [(kind, group) for (kind, _), group in groups.items() if len(group) > 1]
    return sorted(repeated, key=lambda each: -len(each[1]))[:_REPEATED_ERRORS]
