import json
from itertools import product

import pytest

import goldspan
from goldspan.corpora import GoldspanError, Link, Review, Span, read_reviews, write_reviews
from goldspan.corpora.record import AspectCategory
from goldspan.corpora.schema import load_schema
from goldspan.train.categories import embedders
from goldspan.train.categories.learning import learn_categories
from goldspan.train.categories.model import CategoryModel
from goldspan.train.categories.passages import find_passages
from goldspan.train.categories.schema_source import SchemaApplier

from ...tiny_encoder import save_tiny_encoder

SCHEMA = {
    "categories": {
        "cleanliness": "how clean things are",
        "price": "what it costs, and whether it is worth that",
        "comfort": "how comfortable the bed is",
        "service": "the staff",
    }
}
DEFINITIONS = load_schema(SCHEMA).categories
# The names say nothing, so only gold can teach them.
TOPICS = {"A": ["bed", "mattress", "pillow"], "B": ["waiter", "receptionist", "manager"]}


def pairs(review):
    return [(each.category, each.polarity) for each in review.aspect_categories]


def judged(term, polarity, category=None, frame="The {} was {}.", **fields):
    opinion = "great" if polarity == "positive" else "awful"
    text = frame.format(term, opinion)
    spans = [
        Span(
            text.index(term), text.index(term) + len(term), "Feature", polarity, category=category
        ),
        Span(text.index(opinion), text.index(opinion) + len(opinion), "Opinion"),
    ]
    return Review(id=text, text=text, spans=spans, links=[Link(0, 1, polarity)], **fields)


def gold(on_spans=True):
    frames = ("The {} was {}.", "Our {} is {}.", "I found the {} {}.")
    return [
        judged(term, polarity, name, frame)
        if on_spans
        else judged(term, polarity, None, frame, aspect_categories=[AspectCategory(name, polarity)])
        for name, terms in TOPICS.items()
        for term, polarity, frame in product(terms, ("positive", "negative"), frames)
    ]


def test_a_category_is_found_where_no_word_names_the_aspect():
    spans = [Span(0, 8, "Opinion"), Span(18, 21, "Feature", "negative"), Span(22, 26, "Opinion")]
    links = [Link(None, 0, "positive"), Link(1, 2, "negative")]
    review = Review(id="1", text="Spotless, but the bed sags.", spans=spans, links=links)
    (found,) = CategoryModel(DEFINITIONS).annotate([review], None)
    assert pairs(found) == [("cleanliness", "positive"), ("comfort", "negative")]
    assert [span.category for span in found.spans] == [None, "comfort", None]
    assert review.aspect_categories is review.spans[1].category is None


def test_a_clause_with_no_span_is_judged_alone():
    asked = []

    def judge(reviews):
        for review in reviews:
            (span,) = review.spans
            asked.append(review.text[span.start : span.end])
            span.polarity = "negative"
        return reviews, None

    review = Review(id="1", text="We came on Tuesday. It costs too much money.", spans=[])
    assert pairs(CategoryModel(DEFINITIONS).annotate([review], judge)[0]) == [("price", "negative")]
    assert asked == ["It costs too much money."]


def test_one_category_does_not_take_every_aspect():
    model = CategoryModel(load_schema({"categories": {"food": "what there is to eat"}}).categories)
    found = model.annotate([judged("breakfast", "positive"), judged("elevator", "positive")], None)
    assert list(map(pairs, found)) == [[("food", "positive")], []]


def test_odd_reviews_pass():
    reviews = [Review(id="1", text="", spans=[]), Review(id="2", text="Dirty.")]
    reviews.append(Review(id="3", text="5/5", spans=[Span(0, 3, "Feature")]))
    found = CategoryModel(DEFINITIONS).annotate(reviews, None)
    assert [each.aspect_categories for each in found] == [[], None, []]
    long = find_passages([Review(id="4", text="word " * 1000)])
    assert max(len(each.sentence) for each in long) <= 400


def test_other_languages_go_through_the_multilingual_encoder(monkeypatch, tmp_path):
    spanish = [judged("cama", "positive", frame="La {} es {}.", language="es")]
    with pytest.raises(GoldspanError, match=r"encoders|paraphrase-multilingual"):
        CategoryModel(DEFINITIONS).annotate(spanish, None)
    tiny = save_tiny_encoder(tmp_path, "Bert", ["cama", "price"], layers=1)
    monkeypatch.setitem(embedders.ENCODERS, embedders.MULTILINGUAL_ENCODER, str(tiny))
    model = CategoryModel(load_schema({"categories": ["price", "cama"]}).categories)
    assert model.matcher.scores(spanish, find_passages(spanish))[0].argmax() == 1

    class Nothing(goldspan.SpanSource):
        labels = ("Feature",)

        def label(self, reviews):
            return [[] for _ in reviews]

    write_reviews([Review(id="1", text="Far too expensive."), *spanish], tmp_path / "in.jsonl")
    goldspan.tag(tmp_path / "in.jsonl", tmp_path / "out.jsonl", model=Nothing(), schema=SCHEMA)
    english, other = read_reviews(tmp_path / "out.jsonl")
    assert pairs(english) == [("price", "negative")]
    assert other.aspect_categories is not None


@pytest.mark.parametrize("on_spans", [True, False])
def test_categories_are_learned_from_spans_or_texts(on_spans):
    model = learn_categories(gold(on_spans), {}, encoder=False)
    found = model.annotate([judged("sofa", "negative"), judged("waitress", "positive")], None)
    assert list(map(pairs, found)) == [[("A", "negative")], [("B", "positive")]]
    assert [each.spans[0].category for each in found] == ["A", "B"]


def test_a_fast_tagger_learns_categories_in_any_language_with_no_encoder():
    reviews = [
        judged(term, "positive", name, frame, language="es")
        for name, term in (("A", "habitación"), ("B", "camarero"))
        for frame in ("La {} es {}.", "Un {} {}.", "Qué {} tan {}.", "Mi {} fue {}.")
    ]
    unseen = judged("camareros", "negative", frame="Los {} son {}.", language="es")
    model = learn_categories(reviews, {}, encoder=False)
    assert model.annotate([unseen], None)[0].spans[0].category == "B"


def test_people_s_categories_stay_unless_they_are_another_schema_s():
    own, other = judged("bed", "positive", "price"), judged("staff", "positive", "hotel#general")
    assert next(SchemaApplier(load_schema(SCHEMA)).stream([own])) is own
    found = SchemaApplier(load_schema(SCHEMA)).stream([own, other])
    assert [each.spans[0].category for each in found] == ["comfort", "service"]


def test_tag_gives_a_schema_s_categories(tmp_path):
    (tmp_path / "in.txt").write_text("The staff were rude.\nFar too expensive.\n")
    goldspan.tag(tmp_path / "in.txt", tmp_path / "out.jsonl", model="reviews", schema=SCHEMA)
    found = list(map(pairs, read_reviews(tmp_path / "out.jsonl")))
    assert found == [[("service", "negative")], [("price", "negative")]]


@pytest.mark.parametrize("has_spans", [True, False])
def test_a_model_learns_stores_and_is_scored_on_categories(cli, tmp_path, has_spans):
    reviews, corpus, model = gold(has_spans), tmp_path / "gold.jsonl", tmp_path / "model"
    for review in reviews if not has_spans else ():
        review.spans = review.links = None
    write_reviews(reviews, corpus)
    cli("train", corpus, "-o", model, "--epochs", 1, "--set", "polarity_epochs=1")
    assert pairs(goldspan.load(model)("The waitress was awful.")) == [("B", "negative")]
    assert not any(b"mattress" in path.read_bytes() for path in (model / "categories").iterdir())
    printed = cli("evaluate", corpus, "--model", model, "--html", tmp_path / "page.html").stdout
    assert "with polarity" in printed
    assert "<h2>Categories</h2>" in (tmp_path / "page.html").read_text()
    assert goldspan.evaluate(corpus, model).scores.categories.micro.f1 > 0.9

    config = model / "categories" / "categories.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"version": 2}))
    with pytest.raises(GoldspanError, match="Upgrade goldspan"):
        goldspan.load(model)


def test_a_tagger_with_no_categories_gets_no_credit_for_the_gold_s():
    assert goldspan.evaluate(gold(on_spans=False), "reviews").scores.categories is None


def test_public_sets_tell_a_category_that_no_word_resembles():
    described = {"hotel": "the hotel as a whole", "rooms": "the room", "service": "the staff"}
    model = CategoryModel(load_schema({"categories": described}).categories)
    (found,) = model.annotate([Review(id="1", text="We will definitely be back.", spans=[])], None)
    assert pairs(found) == [("hotel", None)]
