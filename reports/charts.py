"""Small charts, most as inline SVG. Colours and fonts come from style.css."""

from collections.abc import Callable, Mapping, Sequence

from markupsafe import Markup, escape

from .wording import figure

_CHARACTER_WIDTH = 7.2
_LONGEST_NAME = 36
_DASHES = ("", "7 3", "2 3", "9 3 2 3")


def interval_bar(
    value: float | None, low: float | None = None, high: float | None = None
) -> Markup:
    """Draw a dot and its interval on a scale from 0 to 1, for a table's row."""

    def x(share: float) -> float:
        return 5 + 110 * min(max(share, 0), 1)

    parts = [svg_element("line", "grid", x1=x(0), x2=x(1), y1=7, y2=7)]
    parts += [
        svg_element("line", "grid", x1=x(tick), x2=x(tick), y1=3, y2=11) for tick in (0, 0.5, 1)
    ]
    if low is not None and high is not None:
        parts.append(svg_element("line", "interval", x1=x(low), x2=x(high), y1=7, y2=7))
    if value is not None:
        parts.append(svg_element("circle", "dot", cx=x(value), cy=7, r=3))
    return svg_image(120, 14, figure(value), parts)


def stacked_bar(counts: Mapping[str, float], width: int = 160) -> Markup:
    """Draw up to five parts of a whole, in the shades s0 to s4."""
    parts, left, total = [], 0.0, sum(counts.values()) or 1
    for number, (name, count) in enumerate(counts.items()):
        hint, share = svg_element("title", content=f"{name}: {count / total:.0%}"), count / total
        parts.append(
            svg_element("rect", f"s{number}", hint, x=left, width=share * width, height=12)
        )
        left += share * width
    return svg_image(width, 12, ", ".join(counts), parts)


def heat_map(
    rows: Sequence[str],
    columns: Sequence[str],
    values: Sequence[Sequence[float | None]],
    description: str,
    *,
    scale: tuple[float, float] = (0, 1),
    show: Callable[[float], str] = figure,
    lead: Callable[[str, str, str], str] = lambda shown, row, column: shown,
) -> Markup:
    """Lay out a matrix as a table in which a deeper shade is higher on `scale`, and None is blank.

    `lead` makes a cell's content from its figure, row and column. A large table gives its figures
    only on hover and to screen readers.
    """
    dense = len(columns) > 20
    style = "heat" + " dense" * dense + " upright" * (dense or _width(columns) * len(columns) > 600)
    lines = ["<td>" + "".join(f'<th scope="col"><bdi>{escape(name)}</bdi>' for name in columns)]
    for name, line in zip(rows, values, strict=True):
        cells = [f'<th scope="row"><bdi>{escape(name)}</bdi>']
        for column, value in zip(columns, line, strict=True):
            if value is None:
                cells.append("<td>")
                continue
            depth = min(max((value - scale[0]) / (scale[1] - scale[0] or 1), 0), 1)
            hint = escape(f"{name}, {column}: {show(value)}")
            content = escape(lead(show(value), name, column))
            cells.append(f'<td style="--depth:{depth:.2f}" title="{hint}">{content}')
        lines.append("".join(cells))
    key = (
        f'<p class="quiet">{show(float(scale[0]))} <i class="ramp"></i> {show(float(scale[1]))}</p>'
    )
    return Markup(
        f'<div class="wide"><table class="{style}" aria-label="{escape(description)}">'
        f"<tr>{'<tr>'.join(lines)}</table></div>{key * dense}"
    )


def line_chart(
    series: Mapping[str, Sequence[tuple[float, float]]], x_title: str, y_title: str
) -> Markup:
    """Draw named lines through (x, y) points, narrow enough for a phone. The y axis includes 0."""
    points = [point for line in series.values() for point in line] or [(0, 0)]
    x_low, x_high = min(x for x, _ in points), max(x for x, _ in points)
    y_low, y_high = min(0, *(y for _, y in points)), max(0, *(y for _, y in points))
    if 0.5 < y_high < 1:
        y_high = 1

    def place(x: float, y: float) -> tuple[float, float]:
        return (
            48 + 290 * (x - x_low) / (x_high - x_low or 1),
            230 - 200 * (y - y_low) / (y_high - y_low or 1),
        )

    parts = [
        svg_element("text", "", y_title, x=8, y=14),
        svg_element("text", "middle", x_title, x=193, y=268),
    ]
    for step in range(5):
        value = y_low + (y_high - y_low) * step / 4
        y = place(x_low, value)[1]
        parts.append(svg_element("line", "grid", x1=48, x2=338, y1=y, y2=y))
        parts.append(svg_element("text", "end", f"{value:.3g}", x=42, y=y + 4))
    free = 0.0
    for value in sorted({x for x, _ in points}):
        if (x := place(value, 0)[0]) >= free:
            parts.append(svg_element("text", "middle", f"{value:,.10g}", x=x, y=248))
            free = x + 44
    for number, (name, line) in enumerate(series.items()):
        path = " ".join("{:.1f},{:.1f}".format(*place(*point)) for point in line)
        # Dashes tell the lines apart in grey print.
        dashes, key = {"stroke-dasharray": _DASHES[number % len(_DASHES)]}, 286 + 18 * number
        drawn = [svg_element("polyline", "", "", points=path, **dashes)]
        for point in line:
            x, y = place(*point)
            hint = svg_element("title", content=f"{name}: {point[1]:.3g} at {point[0]:,.10g}")
            drawn.append(svg_element("circle", "", hint, cx=x, cy=y, r=3))
        drawn.append(svg_element("path", "", "", d=f"M48 {key - 4}h28", **dashes))
        drawn.append(svg_element("text", "", _short(name), x=84, y=key))
        parts.append(svg_element("g", f"series c{number % 12}", Markup().join(drawn)))
    return svg_image(360, 274 + 18 * len(series), f"{y_title} by {x_title}", parts)


def _short(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"


def _width(names: Sequence[str]) -> float:
    letters = (sum(1.25 if each.isupper() else 1 for each in _short(name)) for name in names)
    return _CHARACTER_WIDTH * max(letters, default=0)


def svg_element(name: str, style: str = "", content: str = "", **attributes: object) -> Markup:
    """Make an SVG element with the CSS class `style`. All values are escaped."""
    # Markup's own `format` is much slower, and a page may hold 100,000 elements.
    pairs = "".join(
        f' {key}="{round(value, 1) if isinstance(value, int | float) else escape(value)}"'
        for key, value in {"class": style, **attributes}.items()
        if value != ""
    )
    return Markup(f"<{name}{pairs}>{escape(content)}</{name}>")


def svg_image(width: float, height: float, description: str, parts: Sequence[Markup]) -> Markup:
    """Wrap `parts` in an image, with a `description` for screen readers."""
    box = {"viewBox": f"0 0 {width:.0f} {height:.0f}", "aria-label": description, "role": "img"}
    return svg_element(
        "svg", "", Markup().join(parts), width=round(width), height=round(height), **box
    )
