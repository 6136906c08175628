import random
import re

import pytest

from goldspan.corpora import Review, Span, write_reviews

_POLARITIES = {"": None, "+": "positive", "-": "negative", "=": "neutral"}
_WORDS = {
    "Feature": ["plot", "acting", "sound track", "special effects", "ending"],
    "Opinion": ["dull", "superb", "top notch", "thin"],
    None: ["the", "was", "and", "but", "we", "saw", "it", "on", "Sunday", "rather"],
}


def _answer(annotator, marked_up, review="r1", **fields):
    text, spans = "", []
    for plain, label, sign, words in re.findall(
        r"([^\[]*)(?:\[(\w+)([+=-]?) ([^\]]*)\])?", marked_up
    ):
        text += plain
        if label:
            spans.append(Span(len(text), len(text + words), label, _POLARITIES[sign]))
            text += words
    return Review(id=review, text=text, annotator=annotator, spans=spans, **fields)


def _team(error_rates, reviews=30, overlap=None, seed=0):
    chance = random.Random(seed)
    truth, votes = [], []
    for number in range(reviews):
        labels = chance.choices(list(_WORDS), weights=(1, 1, 3), k=12)
        pieces = [(label, chance.choice(_WORDS[label]), chance.choice("+-=")) for label in labels]
        truth.append(_answer(None, _copy(pieces, 0, chance), f"r{number}"))
        size = chance.choice(overlap or [len(error_rates)])
        for person in chance.sample(range(len(error_rates)), size):
            marked_up = _copy(pieces, error_rates[person], chance)
            votes.append(_answer(f"ann{person + 1:02}", marked_up, f"r{number}"))
    return truth, votes


def _copy(pieces, error_rate, chance):
    parts = []
    for label, words, sign in pieces:
        rest = ""
        if chance.random() < error_rate:
            sign = chance.choice("+-=")
        if chance.random() < (error_rate if label else error_rate / 3):
            label = chance.choice([None, *_WORDS])
            words, space, rest = words.partition(" ")
            rest = space + rest
        parts.append(
            f"[{label}{sign * (label == 'Feature')} {words}]{rest}" if label else words + rest
        )
    return " ".join(parts)


@pytest.fixture
def answer():
    """Make one answer from text such as `The [Feature- plot] is [Opinion thin]`."""
    return _answer


@pytest.fixture
def team():
    """Make true reviews, and simulated annotators' faulty copies of them."""
    return _team


@pytest.fixture
def saved(tmp_path):
    def save(votes):
        write_reviews(votes, tmp_path / "answers.jsonl")
        return tmp_path / "answers.jsonl"

    return save
