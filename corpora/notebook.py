"""Draws results for Jupyter. Styles are inline, so that none leaks into the notebook."""

from collections.abc import Sequence
from html import escape
from typing import Any

_ROWS, _COLUMNS, _CELL = 20, 16, 80
_REVIEWS, _CHARACTERS, _SPANS = 10, 1000, 100
# Translucent, so that the text keeps the notebook's colour in light and dark themes.
_SHADES = {"positive": "#2da44e44", "negative": "#e5534b44"}
_SIGNS = {"positive": " +", "negative": " −", "neutral": " =", "conflict": " ±"}
_FAINT = 'style="opacity:.7;font-size:.85em;text-align:start"'


def table_view(title: str, frame: Any) -> str:
    """Draw the first rows and columns of a DataFrame under a title."""
    part = frame.iloc[:_ROWS, :_COLUMNS]
    sides = ["right" if dtype.kind in "iuf" else "left" for dtype in part.dtypes]
    cells = part.astype(object).where(part.notna(), "").itertuples(index=False, name=None)
    rows = "".join(
        "<tr>"
        + "".join(
            f'<{tag} dir="auto" style="text-align:{side}">{_cell(value)}</{tag}>'
            for value, side in zip(row, sides, strict=True)
        )
        + "</tr>"
        for tag, row in [("th", part.columns), *(("td", row) for row in cells)]
    )
    whole = f"{len(frame):,} rows and {frame.shape[1]} columns"
    rest = f"to_frame() has all {whole}." if part.shape != frame.shape else ""
    return _box(title, f'<div style="overflow-x:auto"><table>{rows}</table></div>', rest)


def reviews_view(reviews: Sequence[Any]) -> str:
    """Draw the start of the first reviews, with their spans marked."""
    body = "".join(
        f'<div style="margin:.6em 0"><div {_FAINT}>{escape(_about(review))}</div>'
        f'<div dir="auto" style="line-height:1.9;white-space:pre-wrap">'
        f"{_marked(review)}</div></div>"
        for review in reviews[:_REVIEWS]
    )
    rest = f"The first {_REVIEWS} of {len(reviews):,} reviews. to_frame() has all."
    return _box("" if reviews else "No reviews.", body, rest if len(reviews) > _REVIEWS else "")


def _box(title: str, body: str, footer: str) -> str:
    # The classes keep MathJax from reading "$5 or $6" as a formula.
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="overflow-wrap:break-word">'
        f"<div {_FAINT}>{escape(title)}</div>{body}<div {_FAINT}>{footer}</div></div>"
    )


def _about(review: Any) -> str:
    judged = [
        each.category + _SIGNS.get(each.polarity, "") for each in review.aspect_categories or ()
    ]
    state = "unlabelled" if review.spans is None else ", ".join(judged)
    parts = (review.id, review.annotator, review.title or review.item, state)
    return " · ".join(_cut(part, _CELL) for part in parts if part)


def _marked(review: Any) -> str:
    """Mark a review's spans. Of those that overlap, the first and longest is shown."""
    text, parts, at = review.text, [], 0
    for span in sorted(review.spans or (), key=lambda span: (span.start, -span.end))[:_SPANS]:
        if at <= span.start and span.end <= _CHARACTERS:
            name = " · ".join(filter(None, (span.label, span.category)))
            parts.append(
                f'{escape(text[at : span.start])}<mark style="color:inherit;padding:.1em .3em;'
                f'border-radius:.3em;background:{_SHADES.get(span.polarity, "#8884")}">'
                f"{escape(text[span.start : span.end])} <small {_FAINT}>"
                f"{escape(_cut(name, _CELL))}{_SIGNS.get(span.polarity, '')}</small></mark>"
            )
            at = span.end
    return "".join(parts) + escape(_cut(text[at:], _CHARACTERS - at))


def _cell(value: object) -> str:
    return f"{value:,.3f}" if isinstance(value, float) else escape(_cut(str(value), _CELL))


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length] + "…"
