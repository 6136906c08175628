from collections import Counter

import pytest

from goldspan.corpora import GoldspanError, Link, as_reviews
from goldspan.corpora.quotes import (
    MOVED,
    NONE_IN_TEXT,
    NOT_IN_TEXT,
    REPEATED,
    move_to_quote,
    place_quotes,
)


@pytest.mark.parametrize(
    ("text", "given", "right"),
    [
        ("a bed, a bed", (9, 12), (9, 12)),
        ("😀😀😀😀😀 bed bed", (11, 14), (6, 9)),  # UTF-16
        ("ééééé bed bed", (11, 14), (6, 9)),  # bytes
        ("\r\n" * 5 + "bed bed", (9, 12), (14, 17)),
        ("\n" * 5 + "bed bed", (10, 13), (5, 8)),
        ("a long way to the bed", (0, 3), (18, 21)),
        ("a bed and a bed", (12, 14), (12, 15)),  # an inclusive end
    ],
)
def test_offsets_move_to_their_quote(text, given, right):
    assert move_to_quote(text, *given, "bed") == right


@pytest.mark.parametrize("text", ["a sofa", "not this bed, or that bed"])
def test_offsets_that_nothing_explains_are_refused(text):
    with pytest.raises(GoldspanError, match=r"characters 0-3 are .*, not 'bed'"):
        move_to_quote(text, 0, 3, "bed")


def test_a_quote_may_be_escaped():
    assert move_to_quote('a "bed"', 2, 7, "&quot;bed&quot;") == (2, 7)
    assert move_to_quote("a\nbed", 0, 5, "a\\nbed") == (0, 5)


def test_quotes_are_placed_in_order_on_whole_words():
    text = "The bedroom: a Bed, room  service, and a bed. 房间很干净"
    places = place_quotes(text, ["bed", "room service", "bed", "sofa", "干净", "The", ""])
    assert [place and text[slice(*place)] for place in places] == [
        "Bed", "room  service", "bed", None, "干净", "The", None,
    ]  # fmt: skip
    assert places[2] == (41, 44)


def test_a_record_may_give_words_for_offsets():
    spans = [
        {"text": "sofa", "label": "Feature"},
        {"text": "bed", "label": "Feature", "category": "comfort"},
        {"text": "sags", "start": 11, "end": 15, "label": "Opinion"},
    ]
    links = [{"target": 0, "opinion": 2}, {"target": 1, "opinion": 2}]
    record = {"text": "😀 The bed sags.", "language": "en", "spans": spans, "links": links}
    record["aspect_categories"] = [{"category": "comfort", "polarity": "negative"}]
    notes = Counter()
    [review] = as_reviews([record], notes=notes)
    assert [(s.start, s.end, s.category) for s in review.spans] == [
        (6, 9, "comfort"),
        (10, 14, None),
    ]
    assert review.links == [Link(0, 1)]
    assert (review.language, review.aspect_categories[0].polarity) == ("en", "negative")
    assert review.meta is None
    assert notes == {MOVED: 1, NOT_IN_TEXT: 1, "links dropped with their spans": 1}


@pytest.mark.parametrize(
    ("text", "quotes", "links", "starts"),
    [
        ("I had the soup, and the soup was cold.", ["soup", "cold"], [(0, 1)], [24, 33]),
        ("Cold soup, as soup goes.", ["soup", "Cold"], [(0, 1)], [5, 0]),
        ("The soup came late. Cold soup!", ["Cold", "soup", "late"], [(1, 0)], [20, 25, 14]),
        ("Bad soup, good tea, bad soup", ["soup", "tea", "bad"], [(0, 2)], [4, 15, 20]),
        ("thank you, THANK YOU", ["THANK YOU"], [], [11]),
        ("房间在三楼，房间很干净", ["房间", "干 净"], [(0, 1)], [6, 9]),
    ],
)
def test_links_and_letter_case_choose_among_repeats(text, quotes, links, starts):
    assert [start for start, _ in place_quotes(text, quotes, links)] == starts


def test_words_that_are_quoted_more_often_than_they_stand_give_one_span():
    spans = [
        {"text": "soup", "label": "Feature", "polarity": "positive"},
        {"text": "tasty", "label": "Opinion"},
        {"text": "Soup", "label": "Feature", "polarity": "negative"},
        {"text": "cold", "label": "Opinion"},
    ]
    links = [{"target": 0, "opinion": 1}, {"target": 2, "opinion": 3}]
    notes = Counter()
    record = {"text": "The soup is tasty but cold.", "spans": spans, "links": links}
    [review] = as_reviews([record], notes=notes)
    assert [(s.start, s.polarity) for s in review.spans] == [
        (4, "conflict"),
        (12, None),
        (22, None),
    ]
    assert (review.links, notes) == ([Link(0, 1), Link(0, 2)], {REPEATED: 1})


def test_a_record_with_only_foreign_quotes_is_unlabelled_and_not_empty():
    notes = Counter()
    record = {"text": "The soup.", "marked": ["F"], "spans": [{"text": "tea", "label": "F"}]}
    [review] = as_reviews([record], notes=notes)
    assert (review.spans, notes) == (None, {NOT_IN_TEXT: 1, NONE_IN_TEXT: 1})
