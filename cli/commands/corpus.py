"""convert, split, check and score."""

from collections import Counter
from typing import TYPE_CHECKING

import click

from ...corpora import InputError, ReadOptions, SpanScores
from ..options import input_options, inputs_argument, output_option, workers_option
from ..output import json_option, note, note_counts, print_json, print_table

if TYPE_CHECKING:
    from ...workflows.check import CorpusReport

_WARNINGS_SHOWN = 10


@click.command()
@inputs_argument
@output_option
@workers_option
@input_options
def convert(inputs: tuple[str, ...], out: str, workers: int | None, options: ReadOptions) -> None:
    """Write a corpus in another format, with its spans."""
    from ...workflows import corpus

    notes: Counter[str] = Counter()
    summary = corpus.convert(inputs, out, options, workers=workers, progress=True, notes=notes)
    note(f"Wrote {summary.reviews:,} reviews to {'stdout' if out == '-' else out}.")
    note_counts(notes + Counter(summary.notes))


@click.command()
@inputs_argument
@click.option(
    "-o",
    "--output",
    "out",
    required=True,
    metavar="OUT",
    help="A folder for train.jsonl and the rest, or a name like gold.conll for gold.train.conll.",
)
@click.option("--dev", default=0.1, show_default=True, help="The share of the dev part.")
@click.option("--test", default=0.1, show_default=True, help="The share of the test part.")
@click.option("--seed", default=0, show_default=True, help="Picks the split.")
@workers_option
@json_option
@input_options
def split(
    inputs: tuple[str, ...],
    out: str,
    dev: float,
    test: float,
    seed: int,
    workers: int | None,
    as_json: bool,
    options: ReadOptions,
) -> None:
    """Split a corpus into train, dev and test parts that share no text."""
    from ...workflows.split import split as split_corpus

    notes: Counter[str] = Counter()
    parts = split_corpus(
        inputs, out, options, dev=dev, test=test, seed=seed, workers=workers, notes=notes
    )
    if as_json:
        print_json({part.name: {"path": part.path, "reviews": part.reviews} for part in parts})
    else:
        print_table(["part", "reviews", "file"], [(p.name, p.reviews, p.path) for p in parts])
    note_counts(notes)


@click.command()
@inputs_argument
@click.option("--labels", metavar="A,B,...", help="The labels allowed. Any other is an error.")
@json_option
@input_options
def check(inputs: tuple[str, ...], labels: str | None, as_json: bool, options: ReadOptions) -> None:
    """Describe a corpus and list its faults. Exits with 1 if any is an error."""
    from ...workflows.check import check as check_corpus

    allowed = None if labels is None else [label.strip() for label in labels.split(",")]
    report = check_corpus(inputs, options, labels=allowed, progress=True)
    if as_json:
        print_json(report)
    else:
        _print_report(report)
    if report.errors:
        raise click.exceptions.Exit(1)


@click.command()
@click.argument("gold", type=click.Path(allow_dash=True))
@click.argument("predicted", type=click.Path(allow_dash=True))
@json_option
@input_options
def score(gold: str, predicted: str, as_json: bool, options: ReadOptions) -> None:
    """Score predicted spans against gold ones, joined on id."""
    from ...workflows import corpus

    scores = corpus.score(gold, predicted, options)
    if as_json:
        print_json(scores)
    else:
        _print_scores(scores)
    note_counts(
        {
            "gold reviews without a prediction, whose spans count as missed": scores.unpredicted,
            "predicted reviews without gold, left out": scores.without_gold,
        }
        | {
            f"predicted {label} spans left out, since the gold does not mark that label": count
            for label, count in scores.unmarked.items()
        }
    )


def _print_scores(scores: SpanScores) -> None:
    rows = [(name, each, scores.partial_labels[name]) for name, each in scores.labels.items()]
    print_table(
        ["label", "precision", "recall", "F1", "partial F1", "gold", "predicted"],
        [
            (name, exact.precision, exact.recall, exact.f1, partial.f1, exact.gold, exact.predicted)
            for name, exact, partial in [*rows, ("micro", scores.micro, scores.partial)]
        ],
    )
    errors = ", ".join(f"{count:,} {kind}" for kind, count in scores.errors.items())
    click.echo(f"\nErrors in {scores.reviews:,} reviews: {errors}")


def _print_report(report: "CorpusReport") -> None:
    from ...reports.terminal import printable

    optional = ("labelled", "sentences", "tokens", "users", "items", "annotators", "links")
    rows = [("reviews", report.reviews)]
    rows += [(name, getattr(report, name)) for name in optional if getattr(report, name)]
    rows += [("characters in the longest", report.longest_characters)]
    rows += [(f"{name} spans", count) for name, count in (report.spans | report.polarities).items()]
    print_table(["", "count"], rows)
    click.echo()
    shown: Counter[str] = Counter()
    for fault in report.faults:
        shown[fault.kind] += 1
        if fault.severity == "error" or shown[fault.kind] <= _WARNINGS_SHOWN:
            placed = InputError(f"{fault.severity}: {fault.message}", fault.path, fault.line)
            click.echo(printable(str(placed)))
    for kind, count in report.warnings.items():
        if count > _WARNINGS_SHOWN:
            click.echo(f"... and {count - _WARNINGS_SHOWN:,} more {kind}; --json lists them.")
    click.echo(f"Errors: {report.errors:,}. Warnings: {sum(report.warnings.values()):,}.")


COMMANDS = [convert, split, check, score]
