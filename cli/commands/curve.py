"""`goldspan curve`: is it worth validating more reviews?"""

from typing import Any

import click

from goldspan.cli.options import corpora_argument, input_options, seed_option
from goldspan.cli.output import json_option, note, place, print_json

from .tagger import network_option, start_option


@click.command()
@corpora_argument
@click.option("--html", metavar="OUT", type=click.Path(), help="Write a page with the chart.")
@start_option
@click.option(
    "--preset",
    type=click.Choice(["fast", "best", "paper"], case_sensitive=False),
    help="As for `train`.  [default: fast]",
)
@click.option("--rules", metavar="PACK", help="As for `train`.")
@seed_option
@network_option
@json_option
@input_options
def curve(
    corpora: tuple[str, ...], rules: str | None, changes: dict[str, Any], as_json: bool, **rest: Any
) -> None:
    """Measure how F1 has grown with the number of validated reviews.

    Trains 16 taggers on parts of CORPUS, and scores each on reviews that it has not seen.
    """
    from goldspan.reports.curve import format_curve
    from goldspan.workflows.tagging.curve import learning_curve

    changes |= {"rules": rules} if rules else {}
    result = learning_curve(corpora, settings=changes, progress=True, **rest)
    if as_json:
        print_json(result)
    else:
        click.echo(format_curve(result))
    if rest["html"]:
        note(f"Wrote the chart to {place(rest['html'])}.")


COMMANDS = [curve]
