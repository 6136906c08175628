"""`goldspan aspects`: what people praise and blame."""

from collections import Counter
from typing import TYPE_CHECKING, Any

import click

from goldspan.cli.labelling import catalog_option
from goldspan.cli.options import input_options, inputs_argument
from goldspan.cli.output import json_option, note, note_counts, place, print_json
from goldspan.cli.tagging import tagging_options
from goldspan.corpora import ReadOptions
from goldspan.corpora.notes import keeping

if TYPE_CHECKING:
    from goldspan.workflows.ensure_tagged import Tagging

_TERMINAL_ASPECTS, _TERMINAL_ITEMS = 10, 3
_FILE = click.Path(dir_okay=False)


@click.command()
@inputs_argument
@click.option("-o", "--output", "out", metavar="OUT", type=_FILE, help="Write a .csv or .json.")
@click.option("--html", metavar="OUT", type=_FILE, help="Write a page to explore.")
@click.option("--tuples", metavar="OUT", type=_FILE, help="Write Cornac's sentiment tuples.")
@click.option(
    "--gold", metavar="FILE", help="A validated random sample of the input, to correct counts by."
)
@click.option("--item", "items", multiple=True, metavar="ID", help="Only this item, or title.")
@click.option("--aspect", "aspects", multiple=True, metavar="WORD", help="Only this aspect.")
@click.option(
    "--label",
    "labels",
    multiple=True,
    metavar="NAME",
    help="Spans of this label.  [default: all but Person, Movie and Opinion]",
)
@click.option(
    "--top",
    type=click.IntRange(min=0),
    metavar="N",
    help=f"Aspects for each item, or 0 for all.  [default: {_TERMINAL_ASPECTS} in the table]",
)
@click.option(
    "-n",
    "--limit",
    type=click.IntRange(min=0),
    metavar="N",
    help=f"The most reviewed items, or 0 for all.  [default: {_TERMINAL_ITEMS} in the table]",
)
@click.option(
    "--quotes",
    type=click.IntRange(0, 100),
    default=1,
    show_default=True,
    metavar="N",
    help="Quotes for each side of an aspect.",
)
@click.option(
    "--groups",
    metavar="FILE",
    type=click.Path(exists=True, dir_okay=False),
    help="Your own groups of synonyms.",
)
@click.option("--save-groups", metavar="FILE", type=_FILE, help="Write the groups, for editing.")
@click.option("--save-schema", metavar="FILE", type=_FILE, help="Propose categories, for editing.")
@json_option
@tagging_options
@catalog_option
@input_options
def aspects(
    inputs: tuple[str, ...],
    options: ReadOptions,
    tagging: "Tagging",
    top: int | None,
    limit: int | None,
    as_json: bool,
    **choices: Any,
) -> None:
    """Summarise what people praise and blame, overall and for each item.

    Reviews without spans or polarity are tagged on the way. With the categories of --schema, or
    of a tagger or the input, it sums up by category too. The counts are the tagger's, unless --gold
    corrects them. --item, --aspect and --label can be repeated.
    """
    from goldspan.reports.aspects import format_summary
    from goldspan.reports.wording import plural
    from goldspan.workflows.tagging.aspects import summarise_aspects

    shown_top = _TERMINAL_ASPECTS if top is None else top or None
    shown_items = _TERMINAL_ITEMS if limit is None and not choices["items"] else limit or None
    if not (as_json or choices["out"] or choices["html"]):
        top, limit = shown_top, shown_items
    with keeping() as kept:
        summary = summarise_aspects(
            inputs,
            options,
            tagging=tagging,
            top=top or None,
            limit=limit or None,
            **choices,
        )
    if as_json:
        print_json(summary)
    else:
        click.echo("\n".join(format_summary(summary, shown_top, shown_items)), nl=False)
        if more := summary.item_count - len(summary.items[:shown_items]):
            note(f"\n{plural(more, 'more item')}: see --item, --limit 0, -o and --html.")
    note_counts(kept.counts | Counter({"copies of a review, counted once": summary.duplicates}))
    if written := [
        choices[key]
        for key in ("out", "html", "tuples", "save_groups", "save_schema")
        if choices[key]
    ]:
        note(f"Wrote {', '.join(map(place, written))}.")


COMMANDS = [aspects]
