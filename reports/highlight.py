"""Text with its spans marked, for a page or a terminal. Spans may nest or cross."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

import click
from markupsafe import Markup, escape

from goldspan.corpora import Link, Span
from goldspan.corpora.record import DEFAULT_LABELS
from goldspan.corpora.scripts import is_right_to_left

from .terminal import printable

# In the order of the classes c0, c1... in style.css.
_TERMINAL_COLOURS = (33, 134, 35, 172, 167, 37, 142, 169, 102, 62, 130, 70)
SIGNS: dict[str | None, str] = {
    None: "",
    "positive": "+",
    "negative": "-",
    "neutral": "=",
    "conflict": "±",
}


class Palette:
    """Gives each label a colour as it appears. The default labels always have the same one."""

    def __init__(self, labels: Collection[str] = ()) -> None:
        self._numbers: dict[str, int] = {}
        foreign = labels and set(labels).isdisjoint(DEFAULT_LABELS)
        for label in labels if foreign else (*DEFAULT_LABELS, *labels):
            self.number(label)

    def number(self, label: str) -> int:
        """Return the number of a label's colour."""
        return self._numbers.setdefault(label, len(self._numbers)) % len(_TERMINAL_COLOURS)


class _Step(NamedTuple):
    """Is one piece of marked-up text. A span that another crosses is paused, so that marks nest."""

    kind: Literal["text", "open", "resume", "pause", "close"]
    text: str = ""
    span: int = -1


def to_html(
    text: str,
    spans: Sequence[Span] | None,
    palette: Palette,
    links: Sequence[Link] | None = None,
    faded: Collection[Span] = (),
) -> Markup:
    """Mark up a text's spans for a page. Those in `faded` are pale, so that the others stand out.

    The stylesheet draws the labels' names, so copying the passage gives the plain text.
    """
    spans = spans or ()
    linked: defaultdict[int | None, list[Link]] = defaultdict(list)
    for link in links or ():
        for end in {link.target, link.opinion}:
            linked[end].append(link)
    parts = []
    for step in _walk(text, spans):
        if step.kind == "text":
            parts.append(str(escape(step.text)))
        elif step.kind in ("open", "resume"):
            span = spans[step.span]
            hint = escape("\n".join(_details(text, spans, linked[step.span], step.span)))
            style = f"c{palette.number(span.label)}{' faded' * (span in faded)}"
            style += f" {span.polarity}" * (span.polarity in ("positive", "negative"))
            parts.append(f'<mark class="{style}" title="{hint}">')
        elif step.kind == "close":
            parts.append(f'<i data-label="{escape(_name(spans[step.span]))}"></i></mark>')
        else:
            parts.append("</mark>")
    return Markup("".join(parts))


def to_terminal(text: str, spans: Sequence[Span] | None, palette: Palette) -> str:
    """Mark a text's spans with coloured brackets, which are clear without the colour too.

    >>> click.unstyle(to_terminal("A thin plot", [Span(7, 11, "Feature", "negative")], Palette()))
    'A thin [Feature- plot]'
    """
    spans = spans or ()
    parts: list[str] = []
    colours: list[int] = []
    for step in _walk(text, spans):
        if step.kind == "text":
            shown = printable(step.text)
            parts.append(click.style(shown, fg=colours[-1], bold=True) if colours else shown)
        elif step.kind in ("open", "resume"):
            colours.append(_TERMINAL_COLOURS[palette.number(spans[step.span].label)])
            name = printable(_name(spans[step.span])) + ("…" if step.kind == "resume" else "")
            parts.append(click.style(f"[{name} ", fg=colours[-1]))
        else:
            parts.append(click.style("…]" if step.kind == "pause" else "]", fg=colours.pop()))
    marked = "".join(parts)
    if is_right_to_left(text):
        # A line that opens with a label's name would run from left to right.
        return "\n".join(f"\u2067{line}\u2069" for line in marked.split("\n"))
    return marked


def _walk(text: str, spans: Sequence[Span]) -> Iterator[_Step]:
    opening: defaultdict[int, list[int]] = defaultdict(list)
    ends = [span.end for span in spans]
    for number, span in enumerate(spans):
        if span.start < span.end:
            opening[span.start].append(number)
    edges = {0, len(text), *opening, *ends}

    stack: list[int] = []
    paused: list[int] = []
    for start, end in pairwise(sorted(edges)):
        for number in sorted(paused + opening[start], key=lambda each: -ends[each]):
            yield _Step("resume" if number in paused else "open", span=number)
            stack.append(number)
        yield _Step("text", text[start:end])
        paused = []
        while any(ends[number] == end for number in stack):
            number = stack.pop()
            yield _Step("close" if ends[number] == end else "pause", span=number)
            if ends[number] != end:
                paused.append(number)


def _name(span: Span) -> str:
    return span.label + SIGNS[span.polarity]


def _details(text: str, spans: Sequence[Span], links: Sequence[Link], number: int) -> Iterator[str]:
    span = spans[number]
    yield span.label
    facts = {
        "source": span.source,
        "polarity": span.polarity,
        "category": span.category,
        "score": span.score,
        "confidence": span.confidence,
        "marked by": ", ".join(span.votes) if span.votes else None,
    }
    yield from (f"{name}: {value}" for name, value in facts.items() if value is not None)
    for link in links:
        other = link.opinion if number == link.target else link.target
        words = "the whole" if other is None else text[spans[other].start : spans[other].end]
        yield f"linked to: {words}" + (f" ({link.polarity})" if link.polarity else "")
