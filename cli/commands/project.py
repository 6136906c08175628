"""Defines `goldspan init`, `next` and `status`, which run a whole annotation project."""

import os
from shlex import quote
from typing import TYPE_CHECKING, Any

import click

from goldspan.cli.options import input_options, schema_option
from goldspan.cli.output import json_option, note, place, print_json

if TYPE_CHECKING:
    from goldspan.reports.project import ProjectStatus

_folder_argument = click.argument("folder", metavar="[DIR]", default=".", type=click.Path())


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False))
@click.option(
    "--from",
    "inputs",
    required=True,
    multiple=True,
    metavar="INPUT",
    type=click.Path(allow_dash=True),
    help="The reviews: a file, a folder or a glob. Repeatable.",
)
@schema_option
@click.option(
    "--team",
    "--annotators",
    default="me",
    show_default=True,
    metavar="NAMES",
    help="Names or e-mail addresses with commas between, or a file with one a line.",
)
@click.option(
    "--source",
    multiple=True,
    metavar="SOURCE",
    help="What pre-labels: a tagger, a pack, a labelled file, llm:MODEL or none. Several are "
    "merged.  [default: chosen from the text]",
)
@click.option("--offline", is_flag=True, help="Hand the tasks out as files, and use no server.")
@json_option
@input_options
def init(folder: str, inputs: tuple[str, ...], as_json: bool, **chosen: Any) -> None:
    """Start a project: look at the reviews, and write DIR/goldspan.yaml for you to edit."""
    from goldspan.workflows.project.starting import init_project

    made = init_project(folder, inputs, **chosen)
    if as_json:
        print_json(made)
        return
    lines = [f"Wrote {made.config}."]
    for key in ("source", "labels", "categories", "team"):
        lines.append(f"  {key:<11} {', '.join(getattr(made, key)) or 'none'}")
    if made.proposed:
        lines.append(f"Categories to choose from: {', '.join(made.proposed)}.")
    note(*lines, f"Edit these there, and then run `goldspan next {quote(folder)}`.")


@click.command("next")
@_folder_argument
@click.option("--new-round", is_flag=True, help="Open a further round, once the last is finished.")
@click.option("--close", is_flag=True, help="Stop waiting, and go on with the answers that are in.")
@click.option(
    "--llm-url",
    metavar="URL",
    help="Where a source llm:MODEL is sent the reviews.  [default: GOLDSPAN_LLM_URL]",
)
@click.option(
    "--max-requests",
    type=click.IntRange(0),
    metavar="N",
    help="The most requests to the language model in this run.  [default: as for `label`]",
)
@json_option
def next_(folder: str, as_json: bool, **chosen: Any) -> None:
    """Do whatever is due in a project, and say who must do what.

    It pre-labels, starts Label Studio, opens the test part and the first round, pulls, sends
    disputes, curates, trains, compares and tags. It is safe to repeat at any time. For work with
    no server, set `offline: true` in goldspan.yaml.
    """
    from goldspan.workflows.project.advance import advance_project

    status = advance_project(folder, progress=True, **chosen)
    if not status.done:
        note("Nothing was due.")
    if not as_json:
        _explain_login(status)
    _print_status(status, as_json)


@click.command()
@_folder_argument
@click.option("--html", metavar="OUT", type=click.Path(), help="Write the status as a page.")
@json_option
def status(folder: str, html: str | None, as_json: bool) -> None:
    """Show a project's progress, agreement and F1, and advise whether to go on."""
    from goldspan.workflows.project.status import project_status

    result = project_status(folder, html=html)
    if html:
        note(f"Wrote the page to {place(html)}.")
    _print_status(result, as_json)


def _print_status(status: "ProjectStatus", as_json: bool) -> None:
    from goldspan.reports.project import format_project

    if as_json:
        print_json(status)
    else:
        click.echo(format_project(status))


def _explain_login(status: "ProjectStatus") -> None:
    """Say how people get into the local server, if that is where their tasks are."""
    from goldspan.workflows.annotation.studio import studio_status

    online = any(not task.records for task in status.waiting)
    if not online or os.environ.get("LABEL_STUDIO_URL") or not (studio := studio_status()).running:
        return
    team = len({task.person for task in status.waiting}) > 1
    if not any(one.answers for one in status.rounds):
        invite = ", and the invite link through which the others sign up" * team
        note(f"Log in as {studio.login}. `goldspan studio status` shows the password{invite}.")
    if team and not (studio.shared or studio.proxy_to):
        note(
            "Only this machine can reach the server. For others, run `goldspan studio stop`, "
            "`goldspan studio start --host 0.0.0.0`, and then this command again."
        )


COMMANDS = [init, next_, status]
