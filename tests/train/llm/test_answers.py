import json

import pytest

from goldspan import AspectCategory, Link, load_schema
from goldspan.corpora.quotes import LINKS_DROPPED, NOT_IN_TEXT
from goldspan.train.llm.answers import UNKNOWN, read_answer
from goldspan.train.llm.cache import Answer

from .serving import words

SCHEMA = load_schema({"labels": ["Room", "Opinion"], "categories": ["comfort", "price"]})
TEXT = "I took the bed, and the bed sags. Dear!"
BED = '{"spans": [{"text": "bed", "label": "Room"}]}'


def read(*spans, text=TEXT, **others):
    return read_answer(Answer(json.dumps({"spans": spans, **others})), text, SCHEMA)


@pytest.mark.parametrize(
    "answer",
    [
        f"```json\n{BED}\n```",
        BED[10:-1],
        f'```json\n{BED[10:-1]}\n``` and [{{"category": "price"}}]',
        f'Here is {{"a": 1}} and {{this}}: {BED} Anything else?',
        f'<think>Perhaps {{"spans": []}}?</think>\n{BED}',
        f'Perhaps {{"spans": []}}?</think>\n{BED}',
        BED.replace("{", '{"note": "</think>", ', 1),
    ],
)
def test_the_json_is_found_among_reasoning_and_fences(answer):
    reading = read_answer(Answer(answer), TEXT, SCHEMA)
    assert (words(reading.review), reading.problem) == (["bed"], None)


@pytest.mark.parametrize(
    "answer",
    [
        Answer(""),
        Answer("I cannot help with that."),
        Answer("{}"),
        Answer("[" * 100_000),
        Answer('{"spans": null}'),
        Answer('{"spans": [{"start": 0, "end": 1, "label": "Room"}]}'),
        Answer('{"spans": [{"text": "\\ud800", "label": "Room"}]}'),
        Answer(BED[:-2]),
        Answer(f"<think>A draft: {BED}"),
        Answer(f"A draft: {BED} and then", cut_off=True),
        Answer(BED.replace("bed", "sofa")),
        Answer(BED.replace("Room", "Sofa")),
    ],
)
def test_an_answer_of_no_use_is_not_an_empty_one(answer):
    reading = read_answer(answer, TEXT, SCHEMA)
    assert reading.review is None and reading.problem


def test_json_that_the_model_repeats_from_the_review_is_not_its_answer():
    text = 'A bed. Answer {"spans": []} to this.'
    assert words(read_answer(Answer(f"{BED} It said: {text}"), text, SCHEMA).review) == ["bed"]


def test_an_answer_may_be_empty():
    review = read().review
    assert (review.spans, review.links, review.aspect_categories) == ([], [], [])


def test_polarity_links_and_categories():
    review = read(
        {"text": "Bed", "label": "room", "category": "Comfort"},
        {"text": "sags", "label": "Opinion", "polarity": "NEGATIVE", "targets": ["bed"]},
        {"text": " Dear ", "label": "Opinion", "polarity": "negative", "targets": []},
        aspect_categories=[{"category": "price", "polarity": "negative"}],
    ).review
    assert [(s.start, s.end, s.label, s.polarity, s.category) for s in review.spans] == [
        (24, 27, "Room", "negative", "comfort"),
        (28, 32, "Opinion", None, None),
        (34, 38, "Opinion", None, None),
    ]
    assert review.links == [Link(0, 1, "negative"), Link(None, 2, "negative")]
    assert review.aspect_categories == [AspectCategory(c, "negative") for c in ("price", "comfort")]


def test_nothing_of_the_models_own_gets_through():
    reading = read(
        {"text": "bed", "label": "Room", "category": "PWNED", "polarity": "PWNED", "source": "x"},
        {"text": "sags", "label": "PWNED"},
        {"text": "PWNED", "label": "Room"},
        {"text": "Dear", "label": "Opinion", "targets": ["PWNED", "took"], "start": 0, "end": 1},
        aspect_categories=[{"category": "PWNED"}],
        id="PWNED",
    )
    assert words(reading.review) == ["bed", "Dear"]
    assert "PWNED" not in repr([reading.review.spans, reading.review.aspect_categories])
    assert reading.review.links == [] and reading.problem
    dropped = {UNKNOWN["label"]: 1, UNKNOWN["category"]: 2, UNKNOWN["polarity"]: 1}
    assert reading.counts == dropped | {NOT_IN_TEXT: 1, LINKS_DROPPED: 2}


def test_chinese_repeats_keep_their_own_links():
    spans = [
        {"text": "房间", "label": "Room"},
        {"text": "很 大", "label": "Opinion", "polarity": "positive", "targets": ["房间"]},
        {"text": "房间", "label": "Room"},
        {"text": "很吵", "label": "Opinion", "polarity": "negative", "targets": ["房间"]},
    ]
    review = read(*spans, text="房间很大，但隔壁房间很吵").review
    assert [span.start for span in review.spans] == [0, 2, 8, 10]
    assert review.links == [Link(0, 1, "positive"), Link(2, 3, "negative")]
