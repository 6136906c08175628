import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import click
from hypothesis import given
from hypothesis import strategies as st

from goldspan.corpora import Link, Span
from goldspan.reports import charts
from goldspan.reports.highlight import Palette, to_html, to_terminal


class Marks(HTMLParser):
    """Each character, with the hints of the marks that are open around it."""

    def __init__(self, html):
        super().__init__()
        self.open, self.characters = [], []
        self.feed(html)
        self.close()

    def handle_starttag(self, tag, attributes):
        assert tag in ("mark", "i")
        self.open.append(dict(attributes).get("title"))

    def handle_endtag(self, tag):
        self.open.pop()

    def handle_data(self, data):
        self.characters += [(character, sorted(self.open)) for character in data]


@given(
    st.text("ab <>&\"'😀\n", max_size=12),
    st.lists(st.tuples(*[st.integers(0, 12)] * 2), max_size=5),
)
def test_every_character_is_inside_exactly_its_spans(text, edges):
    spans = [
        Span(*sorted(min(edge, len(text)) for edge in pair), f'"<{number}>')
        for number, pair in enumerate(edges)
    ]
    marks = Marks(to_html(text, spans, Palette()))
    assert not marks.open
    assert marks.characters == [
        (character, [span.label for span in spans if span.start <= offset < span.end])
        for offset, character in enumerate(text)
    ]


def test_the_hint_gives_source_polarity_confidence_and_links():
    spans = [
        Span(0, 4, "Feature", "negative", source="noun", confidence=0.9),
        Span(5, 10, "Opinion"),
    ]
    [(_, [hint]), *_] = Marks(to_html("plot drags", spans, Palette(), [Link(0, 1)])).characters
    assert hint == "Feature\nsource: noun\npolarity: negative\nconfidence: 0.9\nlinked to: drags"


def test_nested_and_crossing_spans_in_the_terminal():
    spans = [Span(0, 3, "A"), Span(2, 5, "B"), Span(4, 5, "C")]
    assert click.unstyle(to_terminal("x y z", spans, Palette())) == "[A x [B y…]][B…  [C z]]"


def test_default_labels_keep_their_colours():
    assert Palette(["Zeal", "Opinion"]).number("Opinion") == Palette().number("Opinion")
    palette = Palette(["LOC", "PER"])
    assert palette.number("LOC") != palette.number("PER")


def test_a_heat_map_deepens_with_its_values_and_escapes_names():
    table = charts.heat_map(["<a>"], ["x", "y", "z"], [[0.1, None, 0.9]], "<b>")
    assert re.findall(r"<td(?: style=.--depth:([\d.]+))?", table) == ["", "0.10", "", "0.90"]
    assert 'title="&lt;a&gt;, z: 0.90"' in table
    assert "<a>" not in table and "<b>" not in table


def test_a_line_chart_puts_higher_values_higher():
    series = {"<dev>": [(1, 0.2), (2, 0.8)], "train": [(1, 0.5)]}
    svg = ElementTree.fromstring(charts.line_chart(series, "epoch", "F1"))
    [(x1, y1), (x2, y2), (x3, y3)] = (
        (float(dot.get("cx")), float(dot.get("cy"))) for dot in svg.iter("circle")
    )
    assert x1 == x3 < x2
    assert y2 < y3 < y1
    assert "<dev>" in [text.text for text in svg.iter("text")]


def test_bars_are_in_proportion():
    bar = ElementTree.fromstring(charts.stacked_bar({"a": 3, "b": 1}, width=100))
    assert [float(part.get("width")) for part in bar] == [75, 25]
    dots = [ElementTree.fromstring(charts.interval_bar(v)).find("circle") for v in (-1, 0, 0.5, 1)]
    assert [float(dot.get("cx")) for dot in dots] == [5, 5, 60, 115]
