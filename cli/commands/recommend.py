"""`goldspan recommend fit`, `top` and `similar`."""

import shlex
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import click

from goldspan.cli.options import input_options, inputs_argument, set_option, together
from goldspan.cli.output import check_stdout, json_option, note, note_counts, place, print_json
from goldspan.cli.recommend_evaluate import evaluate
from goldspan.cli.recommend_options import data_options
from goldspan.cli.settings_file import settings_option
from goldspan.cli.tagging import tagging_options
from goldspan.recommend.registry import DEFAULT_METHOD, METHODS
from goldspan.reports.terminal import printable
from goldspan.reports.wording import plural

if TYPE_CHECKING:
    from goldspan.recommend.results import RecommendationList
    from goldspan.workflows.ensure_tagged import Tagging
    from goldspan.workflows.recommend.fit import FitSummary

_ANSWER_OPTIONS = [
    click.option(
        "-k",
        type=click.IntRange(min=1),
        default=10,
        show_default=True,
        metavar="N",
        help="Items in a list.",
    ),
    click.option(
        "--reasons",
        type=click.IntRange(min=0),
        default=3,
        show_default=True,
        metavar="N",
        help="Reasons for an item at most. 0 is the quickest.",
    ),
    click.option(
        "-o",
        "--output",
        "out",
        metavar="OUT",
        type=click.Path(allow_dash=True),
        help="Where to write: .csv, .json, .jsonl, .html or .txt, or - for CSV on stdout.",
    ),
    click.option("--html", metavar="OUT", type=click.Path(), help="Write a page."),
    click.option("--json", "as_json", is_flag=True, help="Print JSON."),
]


_answer_options = together(_ANSWER_OPTIONS)


@click.group()
def recommend() -> None:
    """Recommend items from reviews or ratings, with reasons."""


@recommend.command()
@inputs_argument
@click.option("-o", "--output", "out", required=True, metavar="DIR", help="The folder to write to.")
@click.option(
    "--method",
    type=click.Choice(list(METHODS), case_sensitive=False),
    default=DEFAULT_METHOD,
    show_default=True,
    help="`recommend evaluate --method all` compares them on your reviews.",
)
@set_option("Change a setting of the method, such as penalty=100 for ease.")
@settings_option("recommender")
@data_options
@tagging_options
@json_option
@input_options
def fit(
    inputs: tuple[str, ...],
    out: str,
    changes: dict[str, str],
    tagging: "Tagging",
    as_json: bool,
    **chosen: Any,
) -> None:
    """Learn a recommender from reviews or ratings of items.

    Reviews without spans are tagged first. A folder may hold ratings beside tables of items.
    """
    from goldspan.workflows.recommend.fit import fit_recommender

    advisor = fit_recommender(
        inputs,
        out,
        settings=changes,
        model=tagging.source,
        schema=tagging.schema,
        workers=tagging.workers,
        progress=True,
        **chosen,
    )
    summary = advisor.summary
    note_counts(summary.notes)
    if as_json:
        print_json(summary)
    else:
        click.echo(printable(_describe(summary)))
    note(f"Fitted {summary.method} in {summary.seconds:.1f} s, to {out}.")
    user = [f"--user={advisor.users[0]}"] if advisor.users else []
    note(f"Try: {shlex.join(['goldspan', 'recommend', 'top', out, *user])}")


@recommend.command()
@click.argument("folder", metavar="DIR", type=click.Path())
@click.option(
    "--user", "users", multiple=True, metavar="ID", help="Whom to recommend to. Repeatable."
)
@click.option("--all", "everyone", is_flag=True, help="Recommend to every user.")
@click.option(
    "--want",
    multiple=True,
    metavar="ASPECT",
    help="List only items that are praised, described or tagged so. Repeatable.",
)
@click.option(
    "--avoid",
    multiple=True,
    metavar="WORD",
    help="Leave out items whose reviews, tags or title bring this up. Repeatable.",
)
@_answer_options
def top(
    folder: str,
    users: tuple[str, ...],
    everyone: bool,
    out: str | None,
    html: str | None,
    as_json: bool,
    **asked: Any,
) -> None:
    """The best items that a user has not reviewed, and why.

    With neither --user nor --all, the list is for someone with no history.
    """
    if users and everyone:
        raise click.UsageError("Give --user or --all, not both.")
    from goldspan.workflows.recommend.fit import load_recommender

    advisor = load_recommender(folder)
    lists = advisor.top_all(None if everyone else users or [None], **asked)
    for user in users:
        if not advisor.knows(user):
            near = " or ".join(map(repr, advisor.users_like(user)))
            hint = f" Did you mean {near}?" if near else ""
            note(f"Note: the user {user!r} is unknown, and gets the list for a new user.{hint}")
    if everyone or len(users) > 1:
        _deliver(lists, out, html, as_json)
        return
    _deliver(advice := next(lists), out, html, as_json)
    if advice.note and (out or html or as_json):
        note(advice.note)


@recommend.command()
@click.argument("folder", metavar="DIR", type=click.Path())
@click.argument("item")
@_answer_options
def similar(
    folder: str, item: str, out: str | None, html: str | None, as_json: bool, **asked: Any
) -> None:
    """The items that are most like ITEM, which is an id or a title."""
    from goldspan.workflows.recommend.fit import load_recommender

    _deliver(load_recommender(folder).similar(item, **asked), out, html, as_json)


def _deliver(
    lists: "RecommendationList | Iterable[RecommendationList]",
    out: str | None,
    html: str | None,
    as_json: bool,
) -> None:
    from goldspan.corpora.files.atomic import together
    from goldspan.recommend.results import RecommendationList
    from goldspan.reports.recommendations import format_list
    from goldspan.workflows.recommend.fit import write_recommendations

    check_stdout(out, as_json)
    targets = [(out, None), (html, "html"), ("-" if as_json else None, "json")]
    chosen = [(path, kind) for path, kind in targets if path]
    if len(chosen) > 1 and not isinstance(lists, RecommendationList):
        lists = list(lists)
    with together():
        outputs = [(path, write_recommendations(lists, path, kind)) for path, kind in chosen]
    for path, written in outputs:
        if path != "-":
            first = "the first " * written.cut
            whose = f" for {first}{plural(written.lists, 'user')}" * (written.lists != 1)
            rest = " A page holds no more; -o OUT.csv holds all." * written.cut
            count = plural(written.recommendations, "recommendation")
            note(f"Wrote {count}{whose} to {place(path)}.{rest}")
    if not chosen:
        for number, advice in enumerate(
            [lists] if isinstance(lists, RecommendationList) else lists
        ):
            click.echo("\n" * bool(number) + format_list(advice))


def _describe(summary: "FitSummary") -> str:
    users = f"by {plural(summary.users, 'user')}" if summary.users else "with no users"
    items = plural(summary.items, "item")
    lines = [f"{plural(summary.reviews, 'review')} {users}, in a catalogue of {items}."]
    if summary.scale is None:
        lines.append("No ratings: a review counts as a like unless its text is negative.")
    else:
        low, high = summary.scale
        scale = f"from {low:g} to {high:g}; {summary.liked_from:g} or more is a like"
        if (low, high) == (0, 1):
            scale = "from against (0) to for (1)"
        lines.append(f"Ratings run {scale}. {plural(summary.liked, 'review')} like their item.")
    if summary.aspects:
        lines.append(
            f"{plural(summary.mentions, 'mention')} of {plural(summary.aspects, 'aspect')}, "
            f"above all {', '.join(summary.commonest_aspects)}."
        )
    return "\n".join(lines)


recommend.add_command(evaluate)
COMMANDS = [recommend]
