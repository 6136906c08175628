"""`goldspan doctor`: what is installed, and whether it works."""

import click

from goldspan.cli.output import json_option, print_json, print_table


@click.command()
@click.option(
    "--download",
    type=click.Choice(["reviews-best", "reviews-multilingual"]),
    multiple=True,
    help="Fetch this model's encoder now, and try it.",
)
@json_option
def doctor(download: tuple[str, ...], as_json: bool) -> None:
    """Say what is installed and what is missing."""
    from goldspan.workflows.doctor import doctor as diagnose

    found = diagnose(download)
    if as_json:
        print_json(found)
    else:
        click.echo(f"goldspan {found.goldspan}, Python {found.python}, {found.system}\n")
        print_table(["part", "state", ""], [(f.name, f.state, f.detail) for f in found.findings])
    if not found.healthy:
        raise click.ClickException("Something that goldspan needs is broken; see above.")


COMMANDS = [doctor]
