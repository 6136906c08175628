"""Defines `goldspan round`, which runs rounds of human annotation."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from goldspan.cli.options import (
    input_options,
    inputs_argument,
    output_option,
    schema_option,
    seed_option,
)
from goldspan.cli.output import (
    check_stdout,
    json_option,
    note,
    note_counts,
    place,
    print_json,
    print_table,
)
from goldspan.cli.tagging import MODELS

if TYPE_CHECKING:
    from goldspan.annotate.rounds.progress import PersonStatus, RoundStatus

folder_argument = click.argument("folder", metavar="ROUND", type=click.Path(file_okay=False))


@click.group("round")
def round_group() -> None:
    """Have people correct labels in Label Studio.

    Rounds use the server of `goldspan studio start`, or the one in LABEL_STUDIO_URL and
    LABEL_STUDIO_API_KEY. Any of these commands can be repeated after a failure.
    """


@round_group.command("open")
@inputs_argument
@folder_argument
@click.option(
    "--annotators",
    required=True,
    metavar="FILE",
    help="A file with one e-mail address or name a line, or a list with commas.",
)
@click.option("--size", type=click.IntRange(1), default=300, show_default=True, help="Reviews.")
@click.option(
    "--overlap",
    type=click.IntRange(1),
    help="Annotators for each review.  [default: 3, or all of a smaller team]",
)
@click.option(
    "--blind",
    type=click.FloatRange(0, 1),
    default=0.1,
    show_default=True,
    help="The share of tasks that are not pre-filled.",
)
@seed_option
@click.option(
    "--model",
    metavar="MODEL",
    type=click.Path(),
    help=f"Pre-fills the reviews, and chooses those it would learn most from: {MODELS}.",
)
@click.option(
    "--random",
    type=click.FloatRange(0, 1),
    metavar="SHARE",
    help="With --model or a merged INPUT, the share still drawn at random, for quality "
    "estimates.  [default: 0.2]",
)
@schema_option
@click.option(
    "--rules",
    metavar="PACK",
    help="The pack whose guideline is shown, in place of a schema's.  "
    "[default: the guideline of the round before, else of what pre-labelled the reviews]",
)
@click.option(
    "--links/--no-links",
    default=True,
    help="Whether annotators link Opinions to their targets.  [default: links]",
)
@click.option(
    "--exclude",
    multiple=True,
    type=click.Path(exists=True),
    help="A round or corpus whose reviews are left out, as are those of the rounds beside ROUND.",
)
@click.option("--reuse", is_flag=True, help="Allow the reviews of the rounds beside ROUND.")
@click.option("--offline", is_flag=True, help="Write import files and a config; use no server.")
@input_options
@json_option
def open_(inputs: tuple[str, ...], folder: str, as_json: bool, **settings: Any) -> None:
    """Draw reviews from INPUT, deal them out, and print each annotator's link.

    INPUT is what `label`, `tag` or `merge` wrote, and ROUND is a new folder that keeps the answers.
    Of a merged INPUT, the reviews on which its sources differ most are taken.
    """
    from goldspan.workflows.annotation.rounds import open_round

    print_opened(open_round(inputs, folder, **settings), as_json)


def print_opened(status: "RoundStatus", as_json: bool) -> None:
    """Print a new round's links, its size and what to do next."""
    _print_links(status, status.people, as_json)
    tasks = sum(person.assigned for person in status.people)
    blind = sum(person.blind for person in status.people)
    note(
        f"{status.folder}: {status.reviews:,} reviews in {tasks:,} tasks, {blind:,} of them blind."
    )
    _explain_next(status, "config.xml")


@round_group.command()
@folder_argument
@click.argument("exports", nargs=-1, metavar="[EXPORT]...", type=click.Path(exists=True))
@json_option
def pull(folder: str, exports: tuple[str, ...], as_json: bool) -> None:
    """Fetch new answers from the server, or from EXPORT files or those in ROUND/exports."""
    from goldspan.workflows.annotation.rounds import pull_round

    status = pull_round(folder, exports)
    if as_json:
        print_json(status)
    else:
        click.echo(f"New or changed answers: {status.new:,}. {_summary(status)}")
    note(*status.notes)


@round_group.command()
@folder_argument
@json_option
def status(folder: str, as_json: bool) -> None:
    """Pull, and show each person's progress, time and link."""
    from goldspan.workflows.annotation.rounds import round_status

    status = round_status(folder)
    if as_json:
        print_json(status)
    else:
        header = ["annotator", "answered", "left", "skipped", "drafts", "time", "median", "link"]
        rows = [
            (
                _name(one),
                *(one.answered, one.left, one.skipped, one.drafts),
                *(_duration(one.seconds), _duration(one.median_seconds), _place(one)),
            )
            for one in status.people
        ]
        print_table(header, rows)
        click.echo(f"\n{_summary(status)}")
    note(*status.notes)


@round_group.command()
@folder_argument
@click.argument("name")
@click.option("--size", type=click.IntRange(1), help="Reviews.  [default: as many as the others]")
@json_option
def add(folder: str, name: str, size: int | None, as_json: bool) -> None:
    """Add an annotator, as one more rater where answers are scarcest."""
    from goldspan.workflows.annotation.rounds import add_annotator

    status = add_annotator(folder, name, size=size)
    _print_links(status, status.people, as_json)


@round_group.command()
@folder_argument
@click.argument("leaver")
@click.argument("name")
@json_option
def replace(folder: str, leaver: str, name: str, as_json: bool) -> None:
    """Hand LEAVER's unanswered reviews to a newcomer. LEAVER's answers stay."""
    from goldspan.workflows.annotation.rounds import replace_annotator

    status = replace_annotator(folder, leaver, name)
    _print_links(status, status.people, as_json)


@round_group.command()
@folder_argument
@click.option("--supervisor", metavar="NAME", help="Their e-mail address or name.")
@json_option
def adjudicate(folder: str, supervisor: str | None, as_json: bool) -> None:
    """Send the doubtful reviews to the supervisor, whose answers are final."""
    from goldspan.workflows.annotation.rounds import adjudicate_round

    status = adjudicate_round(folder, supervisor)
    people = [one for one in status.people if one.supervisor and not one.replaced_by]
    _print_links(status, people, as_json)
    waiting = sum(person.left for person in people)
    note(f"Doubtful reviews sent: {status.new:,}. Waiting for the supervisor: {waiting:,}.")
    if waiting:
        _explain_next(status, "config-supervisor.xml")


@round_group.command()
@folder_argument
@inputs_argument
@output_option
@click.option("--auto", is_flag=True, help="Settle doubtful reviews too, as `curate --auto` does.")
@json_option
@input_options
def apply(folder: str, inputs: tuple[str, ...], out: str, as_json: bool, **settings: Any) -> None:
    """Write the corpus INPUT again, with the round's pulled answers in place of its spans."""
    check_stdout(out, as_json)
    from goldspan.workflows.annotation.corrections import apply_round

    counts = apply_round(folder, inputs, out, **settings)
    if as_json:
        print_json(counts)
    note(
        f"Wrote {place(out)}. Reviews corrected: {counts.corrected:,}. "
        f"Confirmed: {counts.confirmed:,}."
    )
    note_counts(
        {
            "left as they were, for want of an answer": counts.unanswered,
            "left as they were, until `round adjudicate` or --auto settles them": counts.doubtful,
            "left as they were, since they changed after the round opened": counts.changed_since,
            "reviews of the round that the corpus does not hold": counts.not_in_corpus,
        }
    )


def _print_links(status: "RoundStatus", people: list["PersonStatus"], as_json: bool) -> None:
    if as_json:
        print_json(status)
    elif people:
        header = ["annotator", "reviews", "file" if status.offline else "link"]
        print_table(header, [(_name(one), one.assigned, _place(one)) for one in people])
    note(*status.notes)


def _explain_next(status: "RoundStatus", config: str) -> None:
    folder = Path(status.folder)
    if status.offline:
        note(
            f"Import each file into a new project that uses {folder / 'import' / config}.",
            f"Put the exports in {folder / 'exports'} and run `goldspan round pull {folder}`.",
        )
    else:
        note(f"Send each person their link. `goldspan round pull {folder}` fetches the answers.")


def _summary(status: "RoundStatus") -> str:
    left = sum(person.left for person in status.people if not person.supervisor)
    summary = (
        f"Answers: {status.answers:,} in, {left:,} to come. "
        f"Complete reviews: {status.complete:,} of {status.reviews:,}."
    )
    if supervisors := [person for person in status.people if person.supervisor]:
        done, due = (sum(getattr(one, n) for one in supervisors) for n in ("answered", "left"))
        summary += f" Rulings: {done:,} in, {due:,} to come."
    return summary


def _name(person: "PersonStatus") -> str:
    titled = person.supervisor and person.annotator != "supervisor"
    return f"{person.annotator} (supervisor)" if titled else person.annotator


def _place(person: "PersonStatus") -> str | None:
    return f"replaced by {person.replaced_by}" if person.replaced_by else person.link


def _duration(seconds: float | None) -> str | None:
    if seconds is None:
        return None
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60}h{minutes % 60:02}m"
    return f"{minutes}m{rest:02}s" if minutes else f"{rest}s"


COMMANDS = [round_group]
