"""Renders the agreement report, as a page and as text."""

import textwrap
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import floor
from pathlib import Path

from markupsafe import Markup

from goldspan.annotate.agreement.bootstrap import RESAMPLES, Estimate
from goldspan.annotate.agreement.coefficients import Coefficients
from goldspan.annotate.agreement.evidence import Evidence
from goldspan.annotate.agreement.report import Agreement, TableAgreement, list_fixes
from goldspan.annotate.agreement.verdict import FAIR, GOOD, weak_labels
from goldspan.annotate.answers import Answers
from goldspan.corpora.scripts import isolate_runs

from .agreement_passages import AgreementLeads, as_passage
from .charts import heat_map
from .highlight import Palette
from .page import write_page
from .passages import Passages
from .terminal import format_table, printable
from .wording import figure, percent, plural

_MOST_IN_HEAT_MAP = 60
_MOST_IN_TEXT = 15


def write_agreement_page(
    result: Agreement | TableAgreement,
    path: str | Path,
    source: str,
    answers: Answers | None = None,
) -> None:
    """Write the report as one HTML file. `source` says what the inputs were.

    The passages behind an `Agreement` come from the `answers` that it was measured on.
    """
    if isinstance(result, TableAgreement):
        write_page(path, "agreement_table.html", result=result, source=source, resamples=RESAMPLES)
        return
    assert answers is not None
    passages = Passages(Palette(result.labels))
    leads = AgreementLeads(Evidence(answers), passages)
    telling, rare = weak_labels(result.labels)
    write_page(
        path,
        "agreement.html",
        result=result,
        source=source,
        passages=passages,
        palette=passages.palette,
        leads=leads,
        fixes=list_fixes(result),
        weakest=[*telling[:1], *rare],
        disputed=map(as_passage, result.passages),
        scopes=_scopes(result),
        only_choices=_only_choices(result),
        basis=_basis(result),
        estimated=_estimated(result),
        people=sorted(result.people, key=lambda p: (p.span_f1.value is None, p.span_f1.value)),
        pair_map=partial(_pair_map, result, leads),
        most_in_heat_map=_MOST_IN_HEAT_MAP,
        confusion_map=_confusion_map,
        resamples=RESAMPLES,
        good=GOOD,
        fair=FAIR,
    )


def format_agreement(result: Agreement | TableAgreement) -> str:
    """Return the report as text for a terminal."""
    if isinstance(result, Agreement):
        return "\n\n".join(_sections(result))
    table = result.table
    kappa = "undefined" if result.fleiss_kappa is None else f"{result.fleiss_kappa:z.6f}"
    return "\n\n".join(
        (
            f"Fleiss' kappa: {kappa}\nMethod: {table.method}",
            _coefficient_table({"table": table}),
            format_table(
                ("category", "kappa"),
                ((name, _range(each)) for name, each in table.categories.items()),
            ),
        )
    )


def _sections(result: Agreement) -> Iterator[str]:
    verdict = result.verdict
    yield _wrap(f"{verdict.headline}. {verdict.reason}")
    if verdict.fixes:
        fixes = (_wrap(f"{number}. {fix}", "   ") for number, fix in enumerate(verdict.fixes, 1))
        yield "\n".join(("What to fix first:", *fixes))
    yield (
        f"{plural(result.annotators, 'annotator')}, {plural(result.reviews, 'review')} "
        f"({result.compared:,} with two or more answers), {plural(result.answers, 'answer')}."
    )
    if basis := _basis(result):
        yield _wrap(basis)
    if _only_choices(result):
        yield _coefficient_table(_scopes(result))
    elif _estimated(result):
        yield (
            f"Span F1: {_range(result.spans)}\n"
            f"Ranges are 95% intervals. Kappa follows {result.all_tokens.method}."
        )
        yield _coefficient_table(_scopes(result))
        kappas = result.all_tokens.categories
        yield format_table(
            ("label", "spans", "span F1", "kappa, all tokens"),
            (
                (name, each.spans, _range(each.span_f1), _range(kappas[name]))
                for name, each in result.labels.items()
            ),
        )
    if (categories := result.categories) and categories.by_category:
        yield format_table(
            (f"categories of {plural(categories.reviews, 'review')}", "Krippendorff's alpha, MASI"),
            (
                ("as sets", _range(Estimate(categories.masi_alpha))),
                ("with their polarity", _range(Estimate(categories.masi_alpha_with_polarity))),
            ),
        )
        yield format_table(
            ("category", "answers", "F1 between people"),
            ((name, one.answers, _range(one.f1)) for name, one in categories.by_category.items()),
        )
    if result.compared and not _only_choices(result):
        people = sorted(result.people, key=lambda p: (not p.outlier, p.span_f1.value or 0))
        rows = (
            (p.name, p.reviews, _range(p.span_f1), p.precision, p.recall, "outlier" * p.outlier)
            for p in people[:_MOST_IN_TEXT]
        )
        yield format_table(("annotator", "reviews", "span F1", "precision", "recall", ""), rows) + (
            f"\n... and {len(people) - _MOST_IN_TEXT} more" if len(people) > _MOST_IN_TEXT else ""
        )
    if sway := result.sway:
        yield format_table(
            ("tasks", "answers", "F1 with the pre-labels", "span F1 between people"),
            (
                (name, each.answers, _range(each.f1_with_prelabels), _range(each.span_f1))
                for name, each in (("blind", sway.blind), ("pre-filled", sway.prefilled))
            ),
        )
    if rules := result.rules:
        yield format_table(
            ("pre-labels", "proposed", "precision", "recall", "F1"),
            (
                (name, each.proposed, *map(_range, (each.precision, each.recall, each.f1)))
                for name, each in (*rules.labels.items(), ("all", rules.overall))
            ),
        )
    if result.sources:
        yield format_table(
            ("source, against blind answers", "part", "reviews", "precision", "recall", "F1"),
            (
                (one.name, one.part, one.reviews, *map(_range, (one.precision, one.recall, one.f1)))
                for one in result.sources
            ),
        )
    if result.notes:
        yield format_table(("set aside or mended", "count"), result.notes.items())


def _estimated(result: Agreement) -> int:
    """Count the reviews behind the metrics that describe the corpus."""
    return result.parts.random_compared if result.parts else result.compared


def _basis(result: Agreement) -> str:
    if not (parts := result.parts):
        return ""
    among = parts.chosen_spans
    return (
        f"A model chose {plural(parts.chosen, 'review')} for being hard"
        + (f", and span F1 on those is {_range(among)}" if among.value is not None else "")
        + ". They serve only to compare annotators and to find disputed passages. Every other "
        f"figure is from the random part alone: {plural(parts.random, 'review')}."
    )


def _scopes(result: Agreement) -> dict[str, Coefficients]:
    choices = {f"choice of {name}": each for name, each in result.choices.items()}
    if _only_choices(result):
        return choices
    scopes = {"all tokens": result.all_tokens, "marked tokens": result.marked_tokens}
    scopes |= {"polarity": result.polarity} if result.polarity else {}
    if result.categories and result.categories.spans:
        scopes["span categories"] = result.categories.spans
    return scopes | choices


def _only_choices(result: Agreement) -> bool:
    return bool(result.choices) and not result.labels


def _coefficient_table(scopes: dict[str, Coefficients]) -> str:
    return format_table(
        ("over", "items", "Fleiss' kappa", "Krippendorff's alpha", "observed agreement"),
        (
            (
                name,
                c.items,
                *map(_range, (c.fleiss_kappa, c.krippendorff_alpha, c.observed_agreement)),
            )
            for name, c in scopes.items()
        ),
    )


def _range(estimate: Estimate) -> str:
    if estimate.value is None:
        return "undefined"
    if estimate.low == estimate.high:
        return figure(estimate.value, 3)
    return f"{figure(estimate.value, 3)} ({figure(estimate.low)} to {figure(estimate.high)})"


def _wrap(text: str, indent: str = "") -> str:
    lines = textwrap.wrap(printable(text), 96, subsequent_indent=indent, break_on_hyphens=False)
    return "\n".join(map(isolate_runs, lines))


def _pair_map(result: Agreement, leads: AgreementLeads, below: str, above: str) -> Markup:
    """Draw the PairAgreement fields `below` and `above` on either side of the diagonal."""
    busiest = sorted(result.people, key=lambda person: -person.reviews)[:_MOST_IN_HEAT_MAP]
    names = [person.name for person in sorted(busiest, key=lambda p: -(p.span_f1.value or 0))]
    places = {name: place for place, name in enumerate(names)}
    grid: list[list[float | None]] = [[None] * len(names) for _ in names]
    for pair in result.pairs:
        if pair.first in places and pair.second in places:
            early, late = sorted((places[pair.first], places[pair.second]))
            grid[late][early], grid[early][late] = getattr(pair, below), getattr(pair, above)
    lowest = min((cell for row in grid for cell in row if cell is not None), default=0)
    scale = (min(max(floor(lowest * 10) / 10, 0), 0.5), 1)
    lead = partial(leads.pair, polarity=below == "polarity_kappa")
    return heat_map(names, names, grid, "Agreement of each pair", scale=scale, lead=lead)


def _confusion_map(
    names: Sequence[str], counts: list[list[int]], lead: Callable[[str, str, str], str]
) -> Markup:
    shares = [[cell / sum(row) if sum(row) else None for cell in row] for row in counts]
    return heat_map(
        list(names), list(names), shares, "What colleagues chose", show=percent, lead=lead
    )
