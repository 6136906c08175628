"""A schema's labels reach the spans, the summary, the recommender, rounds and trained models."""

import json
import shutil

import pytest

import goldspan
from goldspan import GoldspanError, Link, Review, Span, Tagging
from goldspan.annotate.rounds.store import Round
from goldspan.corpora import write_reviews

from ...invented import SMALL, parse

LABELS = {
    "Staff": {"is": "the people who work there", "examples": ["receptionist"]},
    "Room": "the guest's room and what is in it",
    "Food": "food and drink",
    "opinion": "the words that judge",
}
TEXTS = [
    "The bedroom was dirty, but the breakfast was delicious.",
    "The receptionist was rude and the coffee was awful.",
    "The staff were friendly and the room was spacious.",
]


@pytest.fixture
def schema(tmp_path):
    (tmp_path / "schema.yaml").write_text(json.dumps({"labels": LABELS}))
    return tmp_path / "schema.yaml"


@pytest.fixture
def hotels(tmp_path):
    reviews = [
        Review(id=f"r{n}", text=text, user=f"u{n % 2}", item=f"h{n}", rating=n + 2)
        for n, text in enumerate(TEXTS)
    ]
    write_reviews(reviews, tmp_path / "hotels.jsonl")
    return tmp_path / "hotels.jsonl"


def tagged():
    review = parse(
        "r", "[Opinion Steep] [Feature taxes], [Person Ida], a [Opinion rude] [Feature waiter]."
    )
    review.spans[1].polarity = review.spans[4].polarity = "negative"
    review.links = [Link(1, 0, "negative"), Link(4, 3, "negative")]
    return review


def marks(review):
    return [(review.text[one.start : one.end], one.label, one.polarity) for one in review.spans]


@pytest.mark.parametrize("command", ["tag", "label"])
def test_the_general_taggers_spans_get_the_labels(cli, hotels, schema, tmp_path, command):
    cli(command, hotels, "--schema", schema, "-o", tmp_path / "out.jsonl", "--workers", 1)
    review = next(iter(goldspan.read_reviews(tmp_path / "out.jsonl")))
    assert review.marked == ["Staff", "Room", "Food", "Opinion"]
    assert marks(review) == [
        ("bedroom", "Room", "negative"),
        ("dirty", "Opinion", None),
        ("breakfast", "Food", "positive"),
        ("delicious", "Opinion", None),
    ]
    assert review.links == [Link(0, 1, "negative"), Link(2, 3, "positive")]


def test_a_span_that_fits_no_label_is_dropped_unless_there_is_one_for_others():
    (review,) = Tagging(schema={"labels": LABELS})([tagged()])
    assert [one.label for one in review.spans] == ["Opinion", "Opinion", "Staff"]
    assert review.links == [Link(2, 1, "negative")]
    (review,) = Tagging(schema={"labels": ["Staff", "Room", "Food", "Other"]})([tagged()])
    assert marks(review) == [("taxes", "Other", "negative"), ("waiter", "Staff", "negative")]
    assert review.links is None


@pytest.mark.parametrize(
    ("labels", "given"),
    [
        (LABELS, {"hotel": None, "pasta": "Food", "shower": "Room"}),
        ({"Room": "", "Stay": "the hotel as a whole"}, {"hotel": "Stay"}),
        (
            {"Audio": "speakers, sound and camera", "Storage": "disks and memory"},
            {"laptop": None, "keyboard": None, "speaker": "Audio", "hard disk": "Storage"},
        ),
        (["Espresso", "Latte", "Barista", "Panini"], {"baristas": "Barista"}),
    ],
)
def test_the_whole_and_other_topics_do_not_take_the_nearest_label(labels, given):
    reviews = [
        Review(id=term, text=term, spans=[Span(0, len(term), "Feature", "positive")])
        for term in given
    ]
    done = Tagging(schema={"labels": labels})(reviews)
    assert {each.text: each.spans[0].label if each.spans else None for each in done} == given


def test_a_category_lists_terms_where_the_aspects_are_labels(hotels):
    schema = {"labels": LABELS, "categories": ["cleanliness", "meals", "service"]}
    summary = goldspan.summarise_aspects(hotels, tagging=Tagging(schema=schema, workers=1))
    members = {each.aspect: {one.aspect for one in each.aspects} for each in summary.categories}
    assert members["meals"] == {"breakfast", "coffee"}


def test_check_names_what_a_schema_lacks_and_counts_categories_and_languages():
    spans = [Span(3, 7, "Bed", category="comfort")]
    reviews = [tagged(), Review(id="2", text="La cama es horrible.", spans=spans)]
    report = goldspan.check(reviews, schema={"categories": ["price"]})
    assert [fault.kind for fault in report.faults] == ["unknown category"]
    assert (report.categories, report.languages) == ({"comfort": 1}, {"en": 1, "es": 1})


def test_an_example_always_gets_its_label():
    (review,) = Tagging(schema={"labels": {"Staff": "", "Room": {"examples": ["Waiters"]}}})(
        [tagged()]
    )
    assert marks(review) == [("waiter", "Room", "negative")]


def test_a_label_that_was_looked_for_is_never_guessed():
    review = tagged()
    review.marked = ["Staff", "Feature", "Person", "Opinion"]
    (review,) = Tagging(schema={"labels": ["Staff", "Feature"]})([review])
    assert [one.label for one in review.spans] == ["Feature", "Feature"]


def test_aspects_and_recommenders_sum_up_by_the_labels(cli, hotels, schema, tmp_path):
    def counts(*arguments):
        summary = json.loads(cli("aspects", *arguments, "--json", "--workers", 1).stdout)
        return {one["aspect"]: (one["praise"], one["blame"]) for one in summary["overall"]}

    by_label = {"Room": (1, 1), "Food": (1, 1), "Staff": (1, 1)}
    assert counts(hotels, "--schema", schema) == by_label
    goldspan.tag(hotels, tmp_path / "out.jsonl", schema=schema, workers=1)
    assert counts(tmp_path / "out.jsonl") == by_label
    assert counts(tmp_path / "out.jsonl", "--label", "Food").keys() == {"breakfast", "coffee"}
    cli(
        "recommend",
        "fit",
        hotels,
        "--schema",
        schema,
        "--method",
        "popularity",
        "-o",
        tmp_path / "r",
    )
    assert set(goldspan.load_recommender(tmp_path / "r").aspects) == by_label.keys()


def test_a_saved_tagging_keeps_its_schema(schema, tmp_path):
    Tagging(schema=schema).save(tmp_path / "saved")
    (review,) = Tagging.load(tmp_path / "saved")([tagged()])
    assert review.spans[-1].label == "Staff"


def test_a_round_is_prefilled_with_the_schemas_labels_alone(schema, tmp_path):
    write_reviews([tagged()], tmp_path / "in.jsonl")
    goldspan.open_round(tmp_path / "in.jsonl", tmp_path / "r", ["ann"], schema=schema, offline=True)
    assert {one.label for one in Round(tmp_path / "r").sample["r"].spans} == {"Staff", "Opinion"}


def test_the_schema_is_never_the_output(hotels, schema, tmp_path):
    shutil.copy(schema, tmp_path / "schema.json")
    with pytest.raises(GoldspanError, match="input"):
        goldspan.tag(hotels, tmp_path / "schema.json", schema=tmp_path / "schema.json")


def test_a_model_keeps_its_schema_for_the_next_round(cli, hotels, schema, tmp_path):
    frame = "Day {}: the [Room bed] was [Opinion soft], the [Staff porter] [Opinion kind]."
    gold = [parse(f"g{number}", frame.format(number)) for number in range(20)]
    small = {"schema": schema, "start": "none", "settings": SMALL | {"epochs": 1}}
    with pytest.raises(GoldspanError, match=r"'odd' has the label 'Rooms'.*Staff, Room, Food"):
        odd = Review(id="odd", text="A bed.", spans=[Span(2, 5, "Rooms")])
        goldspan.train_tagger([*gold, odd], **small)
    goldspan.train_tagger(gold, tmp_path / "model", **small)
    assert goldspan.load(tmp_path / "model").schema == goldspan.load_schema(schema)
    goldspan.open_round(hotels, tmp_path / "r", ["ann"], model=tmp_path / "model", offline=True)
    assert Round(tmp_path / "r").plan.labels == ["Staff", "Room", "Food", "Opinion"]
    assert "judges" in goldspan.load("reviews").schema.guideline
