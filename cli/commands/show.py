"""`goldspan show`: reviews with their spans."""

import os
import sys
from itertools import islice
from typing import Any, get_args

import click

from goldspan.cli.options import input_options, inputs_argument
from goldspan.cli.output import note, place
from goldspan.cli.tagging import MODELS
from goldspan.corpora.options import ReadOptions
from goldspan.corpora.record import Polarity


@click.command()
@inputs_argument
@click.option("--html", metavar="OUT", type=click.Path(), help="Write a self-contained page.")
@click.option(
    "-n",
    "--limit",
    type=click.IntRange(min=0),
    metavar="N",
    help="How many reviews, or 0 for all.  [default: 20 on a terminal, else all that fit]",
)
@click.option("--id", "ids", multiple=True, metavar="ID", help="Only this review.")
@click.option("--label", "labels", multiple=True, metavar="NAME", help="Only spans of this label.")
@click.option(
    "--polarity",
    "polarities",
    multiple=True,
    type=click.Choice(get_args(Polarity), case_sensitive=False),
    help="Only spans of this polarity.",
)
@click.option(
    "--category", "categories", multiple=True, metavar="NAME", help="Only spans of this category."
)
@click.option(
    "--source",
    "--rule",
    "sources",
    multiple=True,
    metavar="NAME",
    help="Only spans from this rule or model.",
)
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    metavar="P",
    help="Only spans with at least this confidence.",
)
@click.option(
    "--max-confidence",
    type=click.FloatRange(0, 1),
    metavar="P",
    help="Only spans with at most this confidence.",
)
@click.option(
    "--annotator", "annotators", multiple=True, metavar="NAME", help="Only this person's answers."
)
@click.option("--search", metavar="TEXT", help="Only reviews that hold this text.")
@click.option(
    "--model",
    metavar="MODEL",
    type=click.Path(),
    help=f"Draw its attention, and let it add missing spans and polarity: {MODELS}.",
)
@click.option("--attention", is_flag=True, help="The same, with the bundled movie tagger.")
@click.option(
    "--color/--no-color",
    default=None,
    help="Colour the spans.  [default: on a terminal, unless NO_COLOR]",
)
@input_options
def show(
    inputs: tuple[str, ...],
    options: ReadOptions,
    html: str | None,
    limit: int | None,
    model: str | None,
    attention: bool,
    color: bool | None,
    **filters: Any,
) -> None:
    """Show reviews with their spans and links, in the terminal or as a page.

    A span reads [Feature+ visual effects]: + is positive, - negative, = neutral and ± conflict.
    Under the text, plot- ← dull- links an opinion to its target.
    Repeat a filter to allow several names. A span must pass every kind of filter.
    """
    from goldspan.reports.reviews import format_reviews
    from goldspan.reports.wording import plural
    from goldspan.workflows.corpus.show import MODEL_LIMIT, has_attention, show_page, show_reviews

    if model is not None or attention:
        from goldspan.workflows.sources import load

        filters["model"] = load(model)
        if not has_attention(filters["model"]):
            note("This model has no attention to draw, since its polarity comes from rules.")
    if html:
        most: Any = "auto" if limit is None else limit or None
        count, more = show_page(inputs, html, options, limit=most, **filters)
        note(f"Wrote {plural(count, 'review')} to {place(html)}.")
        if more and count == (MODEL_LIMIT if limit is None and "model" in filters else limit):
            note("There are more. --limit 0 shows all that fit.")
        elif more:
            note("The page has no room for the rest. Filters such as --polarity choose others.")
        return
    if limit is None:
        limit = 20 if sys.stdout.isatty() else 0
    color = False if color is None and os.environ.get("NO_COLOR") else color
    reviews = show_reviews(inputs, options, **filters)
    for block in format_reviews(islice(reviews, limit or None)):
        click.echo(block, color=color)
    if next(reviews, None) is not None:
        note(f"There are more than these {limit:,}. --limit 0 shows all.")


COMMANDS = [show]
