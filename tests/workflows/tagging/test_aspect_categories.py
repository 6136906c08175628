import json

import pytest
from msgspec.structs import replace

from goldspan import load_schema, summarise_aspects
from goldspan.corpora import GoldspanError, Link, Review, Span, write_reviews
from goldspan.corpora.record import AspectCategory


def review(term, polarity, category, *implicit, language="en"):
    text = f"{term} {'spotless' if polarity == 'positive' else 'filthy'}"
    spans = [
        Span(0, len(term), "Feature", polarity, category=category),
        Span(len(term) + 1, len(text), "Opinion"),
    ]
    pairs = [AspectCategory(*pair) for pair in ((category, polarity), *implicit)]
    links = [Link(0, 1, polarity)]
    fields = {"spans": spans, "links": links, "aspect_categories": pairs, "language": language}
    return Review(id=text, text=text, item="inn", **fields)


REVIEWS = [
    review("bed", "positive", "rooms", ("price", "negative")),
    review("cama", "negative", "rooms", language="es"),
    review("pizza", "positive", "food"),
    Review(
        id="4", text="Too dear.", spans=[], aspect_categories=[AspectCategory("price", "negative")]
    ),
]


def test_a_category_counts_across_languages_and_where_no_word_names_it():
    summary = summarise_aspects(REVIEWS)
    found = {each.aspect: each for each in summary.categories}
    counts = {name: (each.reviews, each.praise, each.blame) for name, each in found.items()}
    assert counts == {"rooms": (2, 1, 1), "price": (2, 0, 2), "food": (1, 1, 0)}
    assert {each.aspect for each in found["rooms"].aspects} == {"bed", "cama"}
    assert [quote.text for quote in found["price"].blame_quotes] == ["Too dear."]
    assert {each.aspect: each.reviews for each in summary.items[0].categories}["price"] == 1
    narrowed = summarise_aspects(REVIEWS, aspects=["pizza"])
    assert [each.aspect for each in narrowed.categories] == ["food"]


def test_categories_are_in_the_table_and_the_json(cli, tmp_path):
    write_reviews(REVIEWS, corpus := tmp_path / "tagged.jsonl")
    printed = cli("aspects", corpus).stdout
    assert any(line.startswith("rooms") and "cama" in line for line in printed.splitlines())
    categories = json.loads(cli("aspects", corpus, "--json").stdout)["categories"]
    assert {each["category"] for each in categories} == {"rooms", "price", "food"}


def test_a_proposal_keeps_the_whole_and_its_main_parts_apart(tmp_path):
    terms = ("laptop", "screen", "keyboard", "battery", "charger", "computer")
    reviews = [
        replace(review(term, "positive", "any"), id=f"{term}{n}", item=None, user=str(n))
        for rank, term in enumerate(terms)
        for n in range(len(terms) - rank)
    ]
    summarise_aspects(reviews, save_schema=(path := tmp_path / "schema.yaml"))
    proposed = {name: str(each) for name, each in load_schema(path).categories.items()}
    assert proposed["overall"] == "the laptop as a whole, laptop, computer"
    assert proposed["battery"] == "battery, charger"


def test_a_proposed_schema_loads_and_is_never_replaced(tmp_path):
    terms = ("pizza", "pasta", "waiter", "waitress")
    reviews = [review(term, "positive", "any") for term in terms]
    summarise_aspects(reviews, save_schema=(path := tmp_path / "schema.yaml"))
    described = {
        frozenset(each.description.split(", ")) for each in load_schema(path).categories.values()
    }
    assert described >= {frozenset(terms[:2]), frozenset(("cleanliness", "spotless"))}
    with pytest.raises(GoldspanError, match="may hold your edits"):
        summarise_aspects(reviews, save_schema=path)
