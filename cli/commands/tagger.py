"""`goldspan train`, `tag`, `evaluate` and `ablate`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from ..options import input_options, inputs_argument, output_option
from ..output import json_option, note, print_json, print_table

if TYPE_CHECKING:
    from ...corpora import SpanScores

_corpora_argument = click.argument(
    "corpora", nargs=-1, required=True, metavar="CORPUS...", type=click.Path(allow_dash=True)
)
_model_option = click.option(
    "--model", metavar="MODEL", type=click.Path(), help="A folder that `goldspan train` wrote."
)
_device_option = click.option(
    "--device", default="auto", show_default=True, metavar="NAME", help="auto, cpu, cuda or cuda:N."
)


def _parse_changes(context: click.Context, _: click.Parameter, pairs: Sequence[str]) -> Any:
    for pair in pairs:
        if "=" not in pair:
            raise click.BadParameter(f"{pair!r} is not NAME=VALUE, such as units=128.")
    return {name.strip(): value.strip() for name, value in (pair.split("=", 1) for pair in pairs)}


_set_option = click.option(
    "--set",
    "changes",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_parse_changes,
    help="Change any setting of the network or its training, such as units=128. Repeatable.",
)


@click.command()
@_corpora_argument
@click.option(
    "-o",
    "--output",
    "out",
    required=True,
    metavar="MODEL",
    help="The folder to write the model to.",
)
@click.option(
    "--preset",
    type=click.Choice(["fast", "best", "paper"], case_sensitive=False),
    help="fast needs no download; best reads through an encoder.  [default: fast]",
)
@click.option(
    "--variant", metavar="NAME", help="One of the paper's twelve, such as bilstm+pos+crf."
)
@click.option(
    "--rules",
    metavar="PACK",
    help="The pack whose votes the network reads, or none.  [default: generic; none for paper]",
)
@click.option(
    "--vectors",
    metavar="SOURCE",
    help="Word vectors: bundled, word2vec (learned from your text), a file, or none.",
)
@click.option("--encoder", metavar="NAME", help="A Hugging Face encoder, by name or folder.")
@click.option(
    "--unlabelled",
    multiple=True,
    metavar="INPUT",
    type=click.Path(),
    help="Raw reviews, for the pack to adapt to and for word2vec. Repeatable.",
)
@click.option(
    "--dev",
    multiple=True,
    metavar="CORPUS",
    type=click.Path(),
    help="Reviews to choose the epoch on.  [default: a tenth of the corpus]",
)
@click.option("--epochs", type=click.IntRange(min=1), help="[default: suited to the corpus]")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, show_default=True)
@_set_option
@_device_option
@json_option
@input_options
def train(
    corpora: tuple[str, ...],
    out: str,
    dev: tuple[str, ...],
    changes: dict[str, Any],
    as_json: bool,
    **chosen: Any,
) -> None:
    """Train a tagger on labelled reviews.

    Corpora may mark different labels. If a run is interrupted, the same command resumes it.
    """
    from ...workflows.training import train_tagger

    named = {name: chosen.pop(name) for name in ("rules", "vectors", "encoder", "epochs")}
    changes |= {name: value for name, value in named.items() if value is not None}
    tagger = train_tagger(
        corpora, out, settings=changes, dev=dev or None, progress=True, tell=note, **chosen
    )
    assert tagger.record is not None
    record = tagger.record
    if as_json:
        print_json(record)
    else:
        _print_scores(record.dev)
    note(
        f"Saved epoch {record.best_epoch} to {out}. "
        f"The scores are from {record.dev.reviews:,} held-out reviews."
    )


@click.command()
@inputs_argument
@output_option
@_model_option
@click.option("--workers", type=click.IntRange(min=1), metavar="N", help="[default: all cores]")
@_device_option
@json_option
@input_options
def tag(inputs: tuple[str, ...], out: str, as_json: bool, **chosen: Any) -> None:
    """Mark spans in reviews with a trained tagger."""
    from ...reports.terminal import printable
    from ...reports.wording import plural
    from ...workflows import taggers

    if as_json and out == "-":
        raise click.UsageError("--json and -o - would both write to stdout. Choose one.")
    summary = taggers.tag(inputs, out, progress=True, **chosen)
    if as_json:
        print_json(summary)
    spans = ", ".join(f"{count:,} {label}" for label, count in summary.spans.items())
    found = printable(spans) or "no spans"
    note(f"Tagged {plural(summary.reviews, 'review')} in {summary.seconds:.1f} s: {found}.")
    for message, count in summary.notes.items():
        note(f"{count:,} {message}.")


def _print_scores(scores: "SpanScores") -> None:
    rows = [*scores.labels.items(), ("all", scores.micro)]
    print_table(
        ("label", "precision", "recall", "F1", "spans"),
        [(name, each.precision, each.recall, each.f1, each.gold) for name, each in rows],
    )


COMMANDS = [train, tag]
