import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goldspan.corpora import Link, Review, Span
from goldspan.corpora.mentions import find_mentions, normal_term, quote_bounds

TEXT = "The Plot is dull but clever, and Ann Lee saves the plot."
PLOT, DULL, CLEVER = (4, 8, "Feature"), Span(12, 16, "Opinion"), Span(21, 27, "Opinion")


@pytest.mark.parametrize(
    ("polarity", "score", "links", "expected"),
    [
        ("positive", 0.5, ["negative"], (0.5, 1, True)),
        ("neutral", 0.125, [], (0.125, 0, True)),
        (None, -0.25, [], (-0.25, -1, True)),
        ("negative", None, ["positive"], (-1, -1, True)),
        ("conflict", None, [], (0, 0, True)),
        (None, None, ["negative", "neutral"], (-0.5, -1, True)),
        (None, None, [None], (0, 0, False)),
    ],
)
def test_the_score_comes_from_the_span_and_else_its_links(polarity, score, links, expected):
    linked = [Link(0, index, each) for index, each in enumerate(links, 1)]
    spans = [Span(*PLOT, polarity, score), DULL, CLEVER]
    found = find_mentions([Review(id="r", text=TEXT, spans=spans, links=linked)])
    assert (found.score[0], found.sign[0], found.judged[0]) == expected


def test_rows_keep_their_review_term_label_and_opinions():
    spans = [Span(*PLOT, "negative"), DULL, CLEVER, Span(33, 40, "Person"), Span(51, 55, "Feature")]
    links = [Link(0, 1), Link(None, 2), Link(0, 2, "positive")]
    reviews = [
        Review(id="a", text="Unlabelled."),
        Review(id="b", text=TEXT, spans=spans, links=links),
    ]
    found = find_mentions(iter(reviews))
    assert (found.reviews, found.review.tolist()) == (2, [1, 1, 1])
    assert [found.terms[code] for code in found.term] == ["plot", "ann lee", "plot"]
    assert [found.labels[code] for code in found.label] == ["Feature", "Person", "Feature"]
    assert [found.opinions[code] for code in found.link_opinion] == ["dull", "clever"]
    assert (found.link_sign.tolist(), found.link_row.tolist()) == ([-1, 1], [0, 0])
    assert TEXT[slice(*found.quote_bounds(0, TEXT, width=30))] == "The Plot is dull but clever"
    assert find_mentions(reviews, ["Person"]).terms == ["ann lee"]
    assert len(find_mentions([])) == 0


def test_typography_does_not_make_a_new_term():
    assert (
        normal_term("Chef\u2019s\u00a0\ufb01sh\u200b")
        == normal_term("chef's FISH")
        == "chef's fish"
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Fine! Mr. Lee's plot is 2.5 hours long. No.", "Mr. Lee's plot is 2.5 hours long."),
        ("A title\nthe plot drags\nthe end", "the plot drags"),
        ("Great.Its plot drags.Then it ends.", "Its plot drags."),
        ("Great.I like its plot.I'm done.", "I like its plot."),
        ("word " * 50 + "so, the plot drags, " + "word " * 50, "the plot drags"),
    ],
)
def test_a_quote_is_the_sentence_or_else_the_clause(text, expected):
    start = text.index("plot")
    assert text[slice(*quote_bounds(text, start, start + 4))] == expected


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.text("ab B.,)\n", max_size=60), st.text("ab B.,)\n", max_size=60), st.integers(4, 50))
def test_a_quote_holds_its_span_and_keeps_to_its_width(before, after, width):
    low, high = quote_bounds(f"{before}Plot{after}", len(before), len(before) + 4, width)
    assert low <= len(before) <= high - 4
    assert high - low <= width
