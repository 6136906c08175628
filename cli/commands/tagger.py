"""`goldspan train`, `tag`, `evaluate` and `ablate`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from goldspan.cli.labelling import catalog_option
from goldspan.cli.options import (
    corpora_argument,
    device_option,
    input_options,
    inputs_argument,
    output_option,
    scheduler_option,
    schema_option,
    seed_option,
    set_option,
    workers_option,
)
from goldspan.cli.output import json_option, note, place, print_json, print_table, print_written
from goldspan.cli.settings_file import settings_option
from goldspan.cli.tagging import MODELS

if TYPE_CHECKING:
    from goldspan.corpora import SpanScores

_model_option = click.option(
    "--model",
    metavar="MODEL",
    type=click.Path(),
    help=f"What to tag with: {MODELS}.  [default: chosen from the text]",
)
start_option = click.option(
    "--from",
    "start",
    metavar="MODEL",
    type=click.Path(),
    help="The tagger to fine-tune: a bundled name, a folder, or none to start afresh.  "
    "[default: the bundled one that suits the corpus and the preset]",
)
network_option = set_option("Change any setting of the network or its training, such as units=128.")


@click.command()
@corpora_argument
@click.option(
    "-o",
    "--output",
    "out",
    required=True,
    metavar="MODEL",
    help="The folder to write the model to.",
)
@schema_option
@start_option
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
    help="The pack whose votes the network reads, or none.  [default: that of --from]",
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
    help="Raw reviews to learn from as well. Repeatable.",
)
@click.option(
    "--teacher",
    metavar="best|MODEL",
    help="What tags the raw reviews for the tagger to learn from.  [default: the tagger itself]",
)
@click.option(
    "--minutes", type=float, metavar="N", help="Time for the raw reviews at most.  [default: 10]"
)
@click.option(
    "--dev",
    multiple=True,
    metavar="CORPUS",
    type=click.Path(),
    help="Reviews to choose the epoch on.  [default: a tenth of the corpus]",
)
@click.option(
    "--weak-ratings",
    is_flag=True,
    help="Let each review's rating teach the polarity of spans that have none.",
)
@click.option(
    "--epochs",
    type=click.IntRange(min=1),
    help="Passes over the corpus.  [default: suited to its size]",
)
@seed_option
@network_option
@settings_option("tagger")
@device_option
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

    It fine-tunes a general model, whatever the labels. It learns polarity and links too where the
    corpus has them. Corpora may mark different labels. If a run is interrupted, the same command
    resumes it.
    """
    from goldspan.workflows.tagging.training import train_tagger

    named = {name: chosen.pop(name) for name in ("rules", "vectors", "encoder", "epochs")}
    changes |= {name: value for name, value in named.items() if value is not None}
    if chosen.pop("weak_ratings"):
        changes["weak_ratings"] = True
    tagger = train_tagger(corpora, out, settings=changes, dev=dev or None, progress=True, **chosen)
    assert tagger.record is not None
    record = tagger.record
    if tagger.only_categories:
        if as_json:
            print_json(
                {"categories": list(tagger.categories.definitions if tagger.categories else ())}
            )
        note(f"Saved the model to {out}. Score its categories with `goldspan evaluate`.")
        return
    if as_json:
        print_json(record)
    else:
        _print_scores(record.dev)
        if record.polarity:
            _print_below(("on the gold spans", "tagger", "rules"), record.polarity.rows())
    note(
        f"Saved epoch {record.best_epoch} to {out}. "
        f"The scores are from {record.dev.reviews:,} held-out reviews."
    )


@click.command()
@inputs_argument
@output_option
@_model_option
@catalog_option
@schema_option
@click.option(
    "--keep-spans",
    is_flag=True,
    help="Keep the input's spans, and only give them polarity and links anew.",
)
@workers_option
@scheduler_option
@device_option
@json_option
@input_options
def tag(inputs: tuple[str, ...], out: str, as_json: bool, **chosen: Any) -> None:
    """Mark spans in reviews with a trained tagger, with their polarity and links."""
    from goldspan.workflows.tagging import tag as taggers

    print_written("Tagged", taggers.tag(inputs, out, progress=True, **chosen), out, as_json)


@click.command()
@corpora_argument
@click.option(
    "--model",
    "models",
    multiple=True,
    metavar="MODEL",
    type=click.Path(),
    help=f"What to score: a file of predictions, {MODELS}. Repeatable.  "
    "[default: chosen from the text]",
)
@click.option("--rules", multiple=True, metavar="PACK", help="A rule pack to score. Repeatable.")
@schema_option
@click.option(
    "--html", metavar="OUT", type=click.Path(), help="Write the error analysis as a page."
)
@device_option
@json_option
@input_options
def evaluate(
    corpora: tuple[str, ...],
    models: tuple[str, ...],
    rules: tuple[str, ...],
    html: str | None,
    as_json: bool,
    **chosen: Any,
) -> None:
    """Score taggers, packs or predictions on labelled reviews, and analyse their errors.

    Several are each compared with the first, by a paired bootstrap. Packs come first.
    """
    from goldspan.reports.evaluation import comparison_rows, sentiment_rows
    from goldspan.reports.scores import format_categories
    from goldspan.workflows.sources import RULES_PREFIX
    from goldspan.workflows.tagging import evaluation

    models = (*(RULES_PREFIX + pack for pack in rules), *models)
    chosen |= {"html": html, "progress": True}
    if len(models) > 1:
        compared = evaluation.compare_taggers(corpora, models, **chosen)
        if as_json:
            print_json(compared)
        else:
            header, *rows = comparison_rows(compared, folders=True)
            print_table(header, rows)
    else:
        result = evaluation.evaluate(corpora, models[0] if models else None, **chosen)
        if as_json:
            print_json(result)
        else:
            if result.scores.labels or not result.scores.categories:
                _print_scores(result.scores, result.outcomes)
            _print_below(("", "own spans", "gold spans"), sentiment_rows(result))
            if result.scores.categories:
                click.echo(f"\n{format_categories(result.scores.categories)}")
    if html:
        note(f"Wrote the error analysis to {place(html)}.")


@click.command()
@corpora_argument
@click.option(
    "--test",
    "tests",
    multiple=True,
    metavar="CORPUS",
    type=click.Path(),
    help="Reviews to score on. Repeatable.  [default: a fifth of the corpus]",
)
@click.option(
    "--variant",
    "variants",
    multiple=True,
    metavar="NAME",
    help="Only this variant, such as bilstm+pos+crf. Repeatable.",
)
@click.option(
    "--seeds",
    type=click.IntRange(min=1),
    default=3,
    show_default=True,
    help="Runs of each variant.",
)
@network_option
@device_option
@json_option
@input_options
def ablate(corpora: tuple[str, ...], changes: dict[str, Any], as_json: bool, **chosen: Any) -> None:
    """Compare the paper's twelve LSTM variants, over several seeds.

    The table gives the mean over the seeds, and beside it (±) their standard deviation.
    """
    from goldspan.workflows.tagging import ablation

    found = ablation.ablate(corpora, settings=changes, progress=True, **chosen)
    if as_json:
        print_json(found)
        return
    rows = []
    for test in found.test_reviews:
        for result in (each for each in found.results if each.test == test):
            spreads = (result.micro.precision, result.micro.recall, result.micro.f1)
            rows.append((test, result.variant, *(v for s in spreads for v in (s.mean, s.sd))))
    print_table(("test", "variant", "precision", "±", "recall", "±", "F1", "±"), rows)


def _print_scores(scores: "SpanScores", outcomes: dict[str, dict[str, int]] | None = None) -> None:
    kinds = list(scores.errors) if outcomes else []
    rows = [(name, each, (outcomes or {}).get(name, {})) for name, each in scores.labels.items()]
    print_table(
        ("label", "precision", "recall", "F1", "spans", *kinds),
        [
            (name, each.precision, each.recall, each.f1, each.gold, *map(errors.get, kinds))
            for name, each, errors in [*rows, ("all", scores.micro, scores.errors)]
        ],
    )


def _print_below(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    if rows:
        click.echo()
        print_table(header, rows)


COMMANDS = [train, tag, evaluate, ablate]
