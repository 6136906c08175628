"""Shows a learning curve as a page and as text."""

import textwrap
from math import ceil, floor
from pathlib import Path
from typing import TYPE_CHECKING

from markupsafe import Markup
from msgspec import Struct

from goldspan.annotate.agreement.bootstrap import Estimate
from goldspan.corpora.results import Result, frame_of

from .charts import svg_element, svg_image
from .page import write_page
from .terminal import format_table
from .wording import between, figure, plural

if TYPE_CHECKING:
    from pandas import DataFrame

FORMAT_VERSION = 2
_BAR_WIDTH = 30


class Point(Struct, frozen=True):
    """Holds the F1 that so many training reviews gave, and its gain over the point before."""

    reviews: int
    f1: Estimate
    gain: Estimate


class Curve(Result, Struct, frozen=True, kw_only=True):
    """Holds the measured `points` of a learning curve."""

    v: int = FORMAT_VERSION
    reviews: int
    # The reviews that no model chose.
    scored: int
    folds: int
    points: list[Point]

    def to_frame(self) -> "DataFrame":
        """Return a row for each point."""
        return frame_of(Point, self.points)


def format_curve(curve: Curve) -> str:
    """Lay a curve out for the terminal: the last gain, a table and the method."""
    rows = [
        (
            point.reviews,
            point.f1.value,
            between(point.f1.low, point.f1.high, ".3f"),
            describe_gain(point.gain),
            "█" * round(_BAR_WIDTH * (point.f1.value or 0)),
        )
        for point in curve.points
    ]
    table = format_table(("reviews", "F1", "95% interval", "gain (95% interval)", ""), rows)
    return "\n\n".join(
        (textwrap.fill(_headline(curve), 96), table, textwrap.fill(_method(curve), 96))
    )


def write_curve_page(curve: Curve, path: str | Path, source: str) -> None:
    """Write a curve as a page. `source` names the inputs."""
    context = {"headline": _headline(curve), "method": _method(curve), "chart": _chart(curve)}
    write_page(path, "curve.html", curve=curve, gain=describe_gain, source=source, **context)


def describe_gain(gain: Estimate) -> str:
    """Word a difference in F1 with its interval, or return nothing if it is undefined.

    >>> describe_gain(Estimate(0.02, -0.011, 0.05))
    '+0.020 (-0.011 to +0.050)'
    """
    interval = between(gain.low, gain.high, "+z.3f")
    return "" if gain.value is None else f"{gain.value:+z.3f}{f' ({interval})' * bool(interval)}"


def _headline(curve: Curve) -> str:
    before, last = curve.points[-2:]
    if last.gain.low is not None and last.gain.low > 0:
        verdict = "The curve is still rising, so more reviews are likely to help."
    else:
        verdict = "That is no clear gain, which does not prove that more reviews would bring none."
    return (
        f"The last doubling, from {before.reviews:,} to {last.reviews:,} reviews, changed F1 by "
        f"{describe_gain(last.gain) or 'an unknown amount'}. {verdict}"
    )


def _method(curve: Curve) -> str:
    scored = (
        f"the {plural(curve.scored, 'review')} drawn at random, and none that a model chose"
        if curve.scored < curve.reviews
        else "every review"
    )
    return (
        f"Measured by {curve.folds}-fold cross-validation on {scored}. The 95% intervals are for "
        "the choice of scored reviews; single training runs scatter too."
    )


def _chart(curve: Curve) -> Markup:
    rows = [(point.reviews, point.f1) for point in curve.points]
    values = [at for _, f1 in rows for at in (f1.value, f1.low, f1.high) if at is not None]
    low, high = floor(min(values, default=0) * 10), ceil(max(values, default=1) * 10)
    low, high = (low, high) if low < high else (0, 10)

    def x(size: int) -> float:
        return 56 + 560 * size / rows[-1][0]

    def y(f1: float | None) -> float:
        return 270 - 240 * (10 * (f1 or 0) - low) / (high - low)

    parts = [
        svg_element("text", "", "F1", x=8, y=14),
        svg_element("text", "middle", "reviews", x=336, y=308),
    ]
    for tenth in range(low, high + 1):
        parts.append(svg_element("line", "grid", x1=56, x2=616, y1=y(tenth / 10), y2=y(tenth / 10)))
        parts.append(svg_element("text", "end", f"{tenth / 10:.1f}", x=48, y=y(tenth / 10) + 4))
    free = 0.0
    for size, f1 in rows:
        if x(size) >= free:
            parts.append(svg_element("text", "middle", f"{size:,}", x=x(size), y=288))
            free = x(size) + 36
        if f1.low is not None:
            parts.append(
                svg_element("line", "interval", x1=x(size), x2=x(size), y1=y(f1.low), y2=y(f1.high))
            )
    path = " ".join(f"{x(size):.1f},{y(f1.value):.1f}" for size, f1 in rows)
    parts.append(svg_element("g", "series c0", svg_element("polyline", points=path)))
    for size, f1 in rows:
        hint = svg_element("title", content=f"{figure(f1.value, 3)} at {size:,}")
        parts.append(svg_element("circle", "dot", hint, cx=x(size), cy=y(f1.value), r=3.5))
    return svg_image(640, 314, "F1 by the number of reviews", parts)
