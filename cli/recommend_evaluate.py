"""`goldspan recommend evaluate`."""

from typing import TYPE_CHECKING, Any

import click

from goldspan.recommend.registry import DEFAULT_METHOD, METHODS

from .options import input_options, inputs_argument, set_option
from .output import json_option, note, note_counts, place, print_json
from .recommend_options import data_options
from .tagging import tagging_options

if TYPE_CHECKING:
    from goldspan.workflows.ensure_tagged import Tagging


@click.command()
@inputs_argument
@click.option(
    "--method",
    "methods",
    multiple=True,
    metavar="NAME",
    help=f"{', '.join(METHODS)} or all. Repeatable.  [default: {DEFAULT_METHOD}]",
)
@set_option("Change a method's setting, such as gat.layers=1.")
@click.option(
    "--split",
    type=click.Choice(["random", "time", "last"], case_sensitive=False),
    default="random",
    show_default=True,
    help="Hold out reviews at random, the latest of all, or each user's latest.",
)
@click.option(
    "--splits",
    type=click.IntRange(min=1),
    metavar="N",
    help="How many splits, or cut-offs in time, to average.  [default: 5 at random, else 1]",
)
@click.option(
    "--test-share",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    default=0.2,
    show_default=True,
    metavar="SHARE",
    help="What a random or time split holds out.",
)
@click.option(
    "-k",
    type=click.IntRange(min=1),
    default=10,
    show_default=True,
    metavar="N",
    help="List length.",
)
@click.option(
    "--ablation",
    "ablations",
    multiple=True,
    type=click.Choice(["sentiment", "ratings", "graph", "paper"], case_sensitive=False),
    help="Also take away sentiment, ratings, or parts of gat or of the graph paper. Repeatable.",
)
@click.option("--growth", is_flag=True, help="Also learn from 1/8, 1/4 and 1/2 of the reviews.")
@click.option("--html", metavar="OUT", type=click.Path(), help="Write a page with charts.")
@data_options
@tagging_options
@click.option(
    "--keep-spans", is_flag=True, help="Use the input's spans, even if they may know the test part."
)
@json_option
@input_options
def evaluate(
    inputs: tuple[str, ...],
    changes: dict[str, str],
    tagging: "Tagging",
    as_json: bool,
    **chosen: Any,
) -> None:
    """Compare methods with the baselines on held-out reviews.

    The reviews are split first. Tagging, grouping and fitting see only the training part.
    """
    from goldspan.reports.recommend_evaluation import format_evaluation
    from goldspan.workflows.recommend.evaluate import evaluate_recommenders

    result = evaluate_recommenders(
        inputs,
        settings=changes,
        model=tagging.source,
        schema=tagging.schema,
        workers=tagging.workers,
        progress=True,
        **chosen,
    )
    note_counts(result.notes)
    if as_json:
        print_json(result)
    else:
        click.echo(format_evaluation(result))
    if chosen["html"]:
        note(f"Wrote the charts to {place(chosen['html'])}.")
