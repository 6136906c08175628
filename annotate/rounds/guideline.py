"""Words what annotators read: the guideline, and how to work the page."""

import html
import re
from typing import NamedTuple

from goldspan.corpora.scripts import OTHER_STOPS

from .store import Round, RoundPlan

# A hard-wrapped guideline starts a new point after a full stop at the end of a line.
_NEW_POINT = re.compile(rf"\n\s*\n|(?<=[.!?{OTHER_STOPS}])\n|\n(?=\s*(?:[-*]|\d+[.)]) )")
_GUESSED = (
    "Marks that are already there are a program's guesses: correct, remove and add to them. "
    "Some reviews come without marks on purpose."
)
_MERGED = "The marks are the annotators' answers, merged. Correct, remove and add to them."


class Point(NamedTuple):
    """Holds one paragraph of help, and the term that it explains, if any."""

    term: str
    text: str


def guideline_points(round_: Round, *, supervisor: bool = False) -> list[Point]:
    """Return the guideline, the schema's definitions and the standard advice."""
    plan, points = round_.plan, []
    for paragraph in filter(str.strip, _NEW_POINT.split(round_.guideline)):
        text = " ".join(paragraph.split())
        term, colon, rest = text.partition(": ")
        points.append(Point(term, rest) if colon and term in plan.labels else Point("", text))
    for definitions in (plan.schema.labels, plan.schema.categories):
        points += [Point(name, str(one)) for name, one in definitions.items() if str(one)]
    if plan.polarity:
        points.append(
            Point("Signs", "+ positive, − negative, ○ neutral, ± conflict (both), ? none yet.")
        )
    if plan.asks_links:
        links = "link each Opinion to every span that it judges. Add the arrows that are missing."
        signs = (
            " A linked Opinion needs no sign, unless it differs from its target's. An Opinion of "
            "the whole gets a sign and no link."
        )
        points.append(Point("Links", links + signs * plan.polarity))
    elif plan.links == "none":
        points.append(Point("Links", "this round has none. Draw no arrows."))
    if plan.schema.categories:
        categories = (
            "the box under the text lists all that the review judges, also where no word names it. "
            "A category that you give to a span is added for you."
        )
        points.append(Point("Categories", categories))
    advice = (
        "Mark whole words, and let no spans overlap.",
        _MERGED if supervisor else _GUESSED * (plan.settings.blind < 1),
        "If there is nothing to mark, submit the review unmarked. A review that you skip comes "
        "back at the end. Projects, at the top, shows how many you have done.",
        "Work alone, and only through your own link.",
    )
    return points + [Point("", text) for text in advice if text]


def instructions(round_: Round, *, supervisor: bool = False) -> str:
    """Return the guideline's points as escaped HTML."""
    paragraphs = (
        f"<b>{html.escape(term)}</b>: " * bool(term) + html.escape(text)
        for term, text in guideline_points(round_, supervisor=supervisor)
    )
    # Label Studio takes the margins off paragraphs.
    return "<br>\n".join(f'<p dir="auto">{paragraph}</p>' for paragraph in paragraphs)


def how_to_mark(plan: RoundPlan) -> Point:
    """Say how to mark a new span. The page shows this only while no span is selected."""
    sign = " and one of the letters beside it for a sign" * plan.polarity
    return Point(
        "Mark", f"press a label's number{sign}, then double-click a word or drag over words."
    )


def how_to_correct(plan: RoundPlan) -> list[Point]:
    """Say how to change spans and links, and how to submit."""
    sign = "a sign's letter, or " * plan.polarity
    change = f"click a span, press {sign}Shift and a label's number, then Esc."
    points = [Point("Change", f"{change} Backspace removes it. Ctrl+Enter submits the review.")]
    if plan.asks_links:
        link = (
            "click an Opinion, press Alt+R, click its target. To remove a link, open Relations at "
            "the right, point at the row with its two numbers, and click the bin."
        )
        points.append(Point("Link", link))
    return points
