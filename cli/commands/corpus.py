"""`goldspan convert`, `split`, `check` and `score`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from goldspan.cli.options import (
    input_options,
    inputs_argument,
    output_option,
    schema_option,
    seed_option,
    workers_option,
)
from goldspan.cli.output import json_option, note, note_counts, place, print_json, print_table
from goldspan.cli.tagging import MODELS
from goldspan.corpora import InputError, ReadOptions
from goldspan.corpora.notes import keeping

from .rounds import print_opened

if TYPE_CHECKING:
    from goldspan.workflows.annotation.label_errors import Suspects
    from goldspan.workflows.corpus.check import CorpusReport

_WARNINGS_SHOWN = 10


@click.command()
@inputs_argument
@output_option
@click.option(
    "--source",
    metavar="NAME",
    help="What made the spans that name nothing: a model, which makes them silver, or human.",
)
@workers_option
@input_options
def convert(
    inputs: tuple[str, ...], out: str, source: str | None, workers: int | None, options: ReadOptions
) -> None:
    """Write a corpus in another format, with its spans."""
    from goldspan.workflows.corpus import convert as corpus

    with keeping() as kept:
        summary = corpus.convert(
            inputs, out, options, source=source, workers=workers, progress=True
        )
    note(f"Wrote {summary.reviews:,} reviews to {place(out)}.")
    note_counts(kept.counts + Counter(summary.notes))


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
@seed_option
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
    from goldspan.workflows.corpus.split import split as split_corpus

    with keeping() as kept:
        parts = split_corpus(inputs, out, options, dev=dev, test=test, seed=seed, workers=workers)
    if as_json:
        print_json({part.name: {"path": part.path, "reviews": part.reviews} for part in parts})
    else:
        print_table(["part", "reviews", "file"], [(p.name, p.reviews, p.path) for p in parts])
    note_counts(kept.counts)


@click.command()
@inputs_argument
@click.option("--labels", metavar="A,B,...", help="The labels allowed. Any other is an error.")
@click.option(
    "--model", metavar="MODEL", type=click.Path(), help=f"Ranks likely label errors: {MODELS}."
)
@click.option(
    "--top", type=click.IntRange(1), default=50, show_default=True, help="Likely errors to list."
)
@click.option(
    "--round",
    "folder",
    metavar="ROUND",
    type=click.Path(file_okay=False),
    help="Send the reviews of the listed errors to this new round.",
)
@click.option("--annotators", metavar="FILE", help="The round's team, as for `round open`.")
@click.option("--overlap", type=click.IntRange(1), help="As for `round open`.")
@schema_option
@click.option("--rules", metavar="PACK", help="The pack whose guideline the round shows.")
@click.option("--offline", is_flag=True, help="As for `round open`.")
@seed_option
@json_option
@input_options
def check(
    inputs: tuple[str, ...],
    labels: str | None,
    model: str | None,
    top: int,
    seed: int,
    as_json: bool,
    options: ReadOptions,
    **round_: Any,
) -> None:
    """Describe a corpus and list its faults. Exits with 1 if any is an error.

    With --model it also ranks likely label errors, which --round sends to people.
    """
    from msgspec.structs import asdict

    from goldspan.workflows.corpus.check import check as check_corpus

    _check_usage(inputs, model, round_)
    allowed = None if labels is None else [label.strip() for label in labels.split(",")]
    report = check_corpus(inputs, options, labels=allowed, schema=round_["schema"], progress=True)
    result = asdict(report)
    if not as_json:
        _print_report(report)
    if model is not None and report.errors:
        note("Mend the errors first: the model has not judged the labels.")
    elif model is not None:
        from goldspan.workflows.annotation.label_errors import find_suspects, recheck_suspects

        result["suspects"] = found = find_suspects(
            inputs, model, options, top=top, seed=seed, progress=True
        )
        if not as_json:
            _print_suspects(found)
        if round_["folder"] and found.ranked:
            result["round"] = recheck_suspects(inputs, found, options=options, seed=seed, **round_)
            if not as_json:
                click.echo()
                print_opened(result["round"], as_json)
                note("Then `goldspan round apply` puts them back into the corpus.")
        elif round_["folder"]:
            note("No round was opened, since there is nothing to send.")
    if as_json:
        print_json(result)
    if report.errors:
        raise click.exceptions.Exit(1)


@click.command()
@click.argument("gold", type=click.Path(allow_dash=True))
@click.argument("predicted", type=click.Path(allow_dash=True))
@json_option
@input_options
def score(gold: str, predicted: str, as_json: bool, options: ReadOptions) -> None:
    """Score predicted spans against gold ones, joined on id.

    Polarity, pairs and triplets are scored too, where the gold has them.
    """
    from goldspan.reports.scores import format_scores, left_out
    from goldspan.workflows.corpus import convert as corpus

    scores = corpus.score(gold, predicted, options)
    if as_json:
        print_json(scores)
    else:
        click.echo(format_scores(scores))
    note_counts(left_out(scores))


def _check_usage(inputs: tuple[str, ...], model: str | None, round_: dict[str, Any]) -> None:
    """Refuse a wrong mix of options now, before training that may take minutes."""
    context = click.get_current_context()
    given = {
        each.name: each.opts[0]
        for each in context.command.params
        if context.get_parameter_source(each.name or "") is not ParameterSource.DEFAULT
    }
    needs = dict.fromkeys(("top", "seed", "folder"), ("model", "--model"))
    needs |= dict.fromkeys(("annotators", "overlap", "rules", "offline"), ("folder", "--round"))
    for name, (needed, flag) in (*needs.items(), ("folder", ("annotators", "--annotators"))):
        if name in given and needed not in given:
            raise click.UsageError(f"{given[name]} needs {flag}.")
    if model is not None and any(one == "-" or Path(one).is_fifo() for one in inputs):
        raise click.UsageError("With --model the corpus is read twice. Name a file, not a pipe.")
    if round_["folder"]:
        from goldspan.annotate.rounds.team import read_team
        from goldspan.workflows.annotation.rounds import settle_overlap

        settle_overlap(Path(round_["folder"]), read_team(round_["annotators"]), round_["overlap"])


def _print_suspects(found: "Suspects") -> None:
    from goldspan.reports.terminal import printable

    click.echo(
        f"\nThe tagger differs in {found.differences:,} places of {found.reviews:,} reviews."
        + (f" The {len(found.ranked):,} likeliest label errors:" if found.ranked else "")
    )
    for one in found.ranked:
        review = f" (review {one.review!r})" if one.line is None else ""
        problem = f"{one.kind}, doubt {one.doubt:.1f}: {one.message}{review}"
        click.echo(printable(str(InputError(problem, one.path, one.line))))
    note(*found.notes)


def _print_report(report: "CorpusReport") -> None:
    from goldspan.reports.terminal import printable

    optional = ("labelled", "sentences", "tokens", "users", "items", "annotators", "links")
    rows = [("reviews", report.reviews)]
    rows += [(name, getattr(report, name)) for name in optional if getattr(report, name)]
    rows += [("characters in the longest", report.longest_characters)]
    rows += [(f"{name} spans", count) for name, count in (report.spans | report.polarities).items()]
    rows += [(f"reviews that judge {name}", count) for name, count in report.categories.items()]
    if report.languages.keys() - {"en"}:
        rows += [(f"reviews in {code}", count) for code, count in report.languages.items()]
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
