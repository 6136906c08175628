"""Builds the labelling config, which is the page that an annotator sees.

The editor draws only a span's label, so polarity is part of the label: `Feature (negative)`.
"""

import html
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.resources import files
from itertools import chain, cycle, repeat
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from goldspan.annotate.label_studio.results import TEXT_TAG
from goldspan.annotate.label_studio.server import LABEL_KEYS
from goldspan.annotate.selection_source import SUSPECT
from goldspan.corpora import GoldspanError
from goldspan.corpora.mentions import NAME_LABELS
from goldspan.corpora.readers.label_studio.categories import category_mark
from goldspan.corpora.readers.label_studio.polarity import is_opinion, join_label, split_label
from goldspan.corpora.readers.label_studio.tasks import (
    LABEL_TAG,
    SPAN_CATEGORY_TAG,
    TEXT_CATEGORIES_TAG,
)
from goldspan.corpora.record import Polarity
from goldspan.corpora.schema import Definition

from .guideline import Point, guideline_points, how_to_correct, how_to_mark
from .store import Round, RoundPlan

DISPUTE_KEY = "dispute"

# Okabe and Ito's palette, which colour-blind people can tell apart, and then some more.
_COLOURS = ("#0072B2", "#CC79A7", "#009E73", "#E69F00", "#56B4E9", "#D55E00", "#7A5195", "#8C8C00")
_SIGNS: dict[Polarity, str] = {"positive": "+", "negative": "−", "neutral": "○", "conflict": "±"}
# Signs take these in fours, and categories the rest. U is the editor's own.
_LETTERS = "qwerasdfzxcvtyiohjklgbnp"
# The editor gives a key of its own choice to whatever has none.
_NO_KEY = "f19"
# More categories are offered in a list that drops down.
_MOST_CATEGORY_BUTTONS = 10
# What the page says in place of how to mark, by the class that shows it (see page.css).
_WARNINGS = {
    "gs-selected": Point(
        "A span is selected", "keys and buttons change it. Press Esc before you mark another."
    ),
    "gs-overlap": Point("Spans overlap", "remove one of those with a red frame."),
}


def check_labels(labels: Sequence[str]) -> None:
    """Refuse a label or category that Label Studio would take for a variable, or for a polarity."""
    for label in labels:
        if re.search(r"\$[\w\[\].{}]", label):
            raise GoldspanError(
                f"Label Studio would read the name {label!r} as a variable. Rename it without $."
            )
        if polarity := split_label(label)[1]:
            raise GoldspanError(
                f"The page adds a span's polarity to its label, so {label!r} would be misread. "
                f"Rename it without ({polarity})."
            )


def shows_disputes(plan: RoundPlan, supervisor: bool) -> bool:
    """Tell whether the page has a note on what is in doubt."""
    return supervisor or plan.settings.draw == SUSPECT


def label_config(round_: Round, *, supervisor: bool = False) -> str:
    """Return the XML of the labelling page. The supervisor's also shows the dispute."""
    plan, letters = round_.plan, chain(_LETTERS, repeat(_NO_KEY))
    categories = plan.schema.categories
    page = Element("View", className="gs-page" + " gs-links" * plan.asks_links)
    SubElement(page, "Style").text = _style(plan)
    tools = _view(page, "gs-tools")
    _add_labels(tools, plan, letters)
    if categories:
        _add_span_categories(tools, categories, letters)
    state = _view(tools, "gs-state")
    for name, point in {"gs-idle": how_to_mark(plan), **_WARNINGS}.items():
        _add_points(_view(state, name), [point])
    _add_points(tools, how_to_correct(plan))

    columns = _view(page, "gs-columns")
    review, side = _view(columns, "gs-review"), _view(columns, "gs-side")
    SubElement(_view(review, "gs-about"), "Header", value="$about")
    _add_points(
        _view(review, "gs-update"), [Point("", "Changes count only once you press Update.")]
    )
    # Snapping to words would swallow the 's of a possessive, so selections are trimmed on reading.
    SubElement(_view(review, "gs-text"), "Text", name=TEXT_TAG, value="$text")
    if categories:
        _add_text_categories(review, categories)
    if shows_disputes(plan, supervisor):
        SubElement(_view(side, "gs-dispute"), "Header", value=f"${DISPUTE_KEY}")
    _add_points(side, guideline_points(round_, supervisor=supervisor))
    indent(page)
    return tostring(page, encoding="unicode") + "\n"


def _add_labels(tools: Element, plan: RoundPlan, letters: Iterator[str]) -> None:
    """Add a group of buttons for each label: one without a polarity, and one for each sign."""
    signed = [
        one for one in plan.labels if plan.polarity and (plan.asks_links or not is_opinion(one))
    ]
    # Aspects need their signs most, so they get the first letters.
    signed.sort(key=lambda label: (label in NAME_LABELS, is_opinion(label)))
    keys = {label: [next(letters) for _ in _SIGNS] for label in signed}
    control = SubElement(tools, "Labels", name=LABEL_TAG, toName=TEXT_TAG)
    numbers = chain(LABEL_KEYS, repeat(_NO_KEY))
    for label, colour, number in zip(plan.labels, cycle(_COLOURS), numbers, strict=False):
        group = _view(control, "gs-label")
        hint = _hint(str(plan.schema.labels.get(label, "")))
        button = {"value": label, "hotkey": f"{number},shift+{number}", **_face(label, number)}
        SubElement(group, "Label", button | hint, background=colour)
        for (polarity, sign), key in zip(_SIGNS.items(), keys.get(label, ()), strict=False):
            button = {"value": join_label(label, polarity), "hotkey": key, **_face(sign, key)}
            SubElement(group, "Label", button, background=colour)


def _add_span_categories(
    tools: Element, categories: Mapping[str, Definition], letters: Iterator[str]
) -> None:
    few = len(categories) <= _MOST_CATEGORY_BUTTONS
    settings = {"perRegion": "true", "choice": "single", "layout": "inline" if few else "select"}
    row = _view(tools, "gs-category")
    hint = "click a span to see or set it. The word under a span is only the suggested one."
    _add_points(row, [Point("Category", hint)])
    choices = SubElement(row, "Choices", settings, name=SPAN_CATEGORY_TAG, toName=TEXT_TAG)
    for (name, definition), key in zip(
        categories.items(), letters if few else repeat(_NO_KEY), strict=False
    ):
        button = {"value": name, "hotkey": key, **_face(name, key)}
        SubElement(choices, "Choice", button | _hint(str(definition)))


def _add_text_categories(review: Element, categories: Iterable[str]) -> None:
    box = _view(review, "gs-categories")
    _add_points(box, [Point("", "What the review judges, and how:")])
    settings = {"showFullPath": "true", "pathSeparator": ": ", "placeholder": "Add a category"}
    tree = SubElement(box, "Taxonomy", settings, name=TEXT_CATEGORIES_TAG, toName=TEXT_TAG)
    for name in categories:
        branch = SubElement(tree, "Choice", value=name)
        for polarity in _SIGNS:
            SubElement(branch, "Choice", value=polarity)


def _style(plan: RoundPlan) -> str:
    """Return page.css, with the rules that depend on the round's labels and categories."""
    rules = ["", files(__package__).joinpath("page.css").read_text("utf-8")]
    for label in plan.labels:
        # The editor writes a span's number and label into `data-label`, as in `3:Feature`.
        bare, signed = (_css_text(f":{label}{rest}") for rest in ("", " ("))
        if plan.polarity and not is_opinion(label) and label not in NAME_LABELS:
            rules.append(f'[data-label$={bare}] {{ --gs-sign: "?"; }}')
        if len(plan.labels) > len(_COLOURS):  # A colour then stands for several labels.
            selector = f"[data-label$={bare}], [data-label*={signed}]"
            rules.append(f"{selector} {{ --gs-name: {_css_text(f' {label}')}; --gs-size: 11px; }}")
    for polarity, sign in _SIGNS.items():
        selector = f'[data-label$="{join_label("", polarity)}"]'
        rules.append(f'{selector} {{ --gs-sign: "{sign}"; --gs-colour: var(--gs-{polarity}); }}')
    for name in plan.schema.categories:
        rules.append(f'[class*="{category_mark(name)}"] {{ --gs-category: {_css_text(name)}; }}')
    return "\n".join(rules)


def _css_text(text: str) -> str:
    return '"' + "".join(one if one.isalnum() else f"\\{ord(one):06x} " for one in text) + '"'


def _face(text: str, key: str) -> dict[str, str]:
    """Return the attribute that writes a text and its key on a button."""
    shown = "" if key == _NO_KEY else f"<kbd>{key.upper()}</kbd>"
    return {"html": f"<bdi>{html.escape(text)}</bdi>{shown}"}


def _hint(text: str) -> dict[str, str]:
    return {"hint": _literal(text)} if text else {}


def _literal(text: str) -> str:
    """Put a word joiner after each $, so that a price such as $5 is not read as a variable."""
    return text.replace("$", "$\u2060")


def _view(parent: Element, name: str) -> Element:
    return SubElement(parent, "View", className=name)


def _add_points(parent: Element, points: Iterable[Point]) -> None:
    for term, text in points:
        paragraph = _view(parent, "gs-point")
        if term:
            SubElement(_view(paragraph, "gs-term"), "Header", value=_literal(f"{term}: "))
        SubElement(paragraph, "Header", value=_literal(text))
