"""A schema's labels and categories pass through a round, `agree` and `curate`."""

import json
import random
from xml.etree import ElementTree

import pytest
from nltk.metrics import AnnotationTask, masi_distance

import goldspan
from goldspan import AspectCategory, GoldspanError, Link, Review, Span
from goldspan.annotate.agreement.categories import masi_alpha
from goldspan.annotate.rounds.store import Round
from goldspan.corpora import write_reviews
from goldspan.corpora.readers.label_studio.masking import unmasked

SCHEMA = {
    "guideline": "Mark what the guest judges.",
    "labels": {
        "Staff": {"is": "the people <b>who</b> work there", "examples": ["porter"]},
        "Room": "the room",
        "Opinion": "words that judge",
    },
    "categories": {"price": "what it costs in $US", "comfort": "", "cleanliness": "", "mixed": ""},
}
JUDGED = [AspectCategory("cleanliness", "positive"), AspectCategory("comfort", "negative")]


@pytest.fixture
def corpus(tmp_path):
    reviews = [
        Review(
            id=f"r{number}",
            text=f"Spotless, but the bed sags. Night {number}.",
            spans=[Span(18, 21, "Room", "negative", category="comfort"), Span(22, 26, "Opinion")],
            links=[Link(0, 1, "negative")],
            aspect_categories=JUDGED,
            marked=list(SCHEMA["labels"]),
        )
        for number in range(4)
    ]
    write_reviews(reviews, tmp_path / "tagged.jsonl")
    return tmp_path / "tagged.jsonl"


@pytest.fixture
def folder(corpus, tmp_path):
    folder = tmp_path / "round"
    goldspan.open_round(corpus, folder, "ann,bo", size=4, blind=0, schema=SCHEMA, offline=True)
    return folder


@pytest.fixture
def submit(folder, make):
    """Answer as `name` with the pre-labels, but for r0, where some controls get other values."""

    def run(name, **values):
        tasks = json.loads((folder / "import" / f"{name}.json").read_text())
        for task in tasks:
            result = json.loads(json.dumps(task["predictions"][0]["result"]))
            for item in result if unmasked(task["data"])["goldspan_id"] == "r0" else ():
                if (value := values.get(item.get("from_name"))) is not None:
                    item["value"][item["type"]] = value
            task["annotations"] = [make.annotation(result, by=len(name))]
        make.file(f"round/exports/{name}.json", tasks)
        goldspan.pull_round(folder)

    return run


def first(reviews):
    return next(review for review in reviews if review.id == "r0")


def test_the_page_shows_the_schema_in_its_order_and_as_text(folder):
    config = ElementTree.parse(folder / "import" / "config.xml")
    keys = [(one[0].get("value"), one[0].get("hotkey")[0]) for one in config.find(".//Labels")]
    assert keys == [("Staff", "1"), ("Room", "2"), ("Opinion", "3")]
    assert [one.get("value") for one in config.find(".//Taxonomy")] == list(SCHEMA["categories"])
    assert "$US" not in (folder / "import" / "config.xml").read_text()
    shown = (folder / "import" / "instructions.html").read_text()
    assert "Mark what the guest" in shown and "&lt;/b&gt; work there (such as porter)" in shown


def test_the_next_round_keeps_the_schema_and_a_repeat_refuses_another(corpus, folder, tmp_path):
    asked = {"size": 4, "blind": 0, "offline": True}
    goldspan.open_round(corpus, folder, "ann,bo", schema=SCHEMA, **asked)
    with pytest.raises(GoldspanError, match="another --schema"):
        goldspan.open_round(corpus, folder, "ann,bo", schema={"labels": ["Room"]}, **asked)
    goldspan.open_round(corpus, tmp_path / "next", ["ann"], reuse=True, **asked)
    assert Round(tmp_path / "next").plan.schema == goldspan.load_schema(SCHEMA)


@pytest.mark.parametrize("route", ["", "exports/ann.json"])
def test_corrections_come_back_from_the_round_and_from_its_export(folder, submit, route):
    submit("ann", goldspan_category=["mixed"], goldspan_categories=[["price"]])
    votes = goldspan.load_answers(folder / route).votes
    assert (first(votes).spans[0].category, first(votes).spans[0].polarity) == ("mixed", "negative")
    assert first(votes).aspect_categories == [
        AspectCategory("mixed", "negative"),
        AspectCategory("price"),
    ]
    assert [vote.aspect_categories for vote in votes if vote.id != "r0"] == [JUDGED] * 3
    assert not any("choices" in (vote.meta or {}) for vote in votes)


def test_what_people_remove_stays_removed(corpus, folder, submit, tmp_path):
    for name in ("ann", "bo"):
        submit(name, goldspan_category=[], goldspan_categories=[])
    goldspan.curate(folder, tmp_path / "gold.jsonl")
    counts = goldspan.apply_round(folder, corpus, tmp_path / "applied.jsonl")
    assert (counts.corrected, counts.confirmed) == (1, 3)
    for name in ("gold.jsonl", "applied.jsonl"):
        review = first(goldspan.read_reviews(tmp_path / name))
        assert (review.spans[0].category, review.aspect_categories) == (None, [])


def test_a_dispute_on_categories_is_measured_and_settled(cli, folder, submit, make, tmp_path):
    submit("ann", goldspan_categories=[["comfort", "negative"]])
    submit("bo")
    measured = json.loads(cli("agree", folder, "--json").stdout)["categories"]
    assert measured["by_category"]["cleanliness"]["f1"]["value"] == pytest.approx(6 / 7)
    # One odd set among eight is just what chance would give.
    assert measured["masi_alpha"] == pytest.approx(0)
    assert "MASI" in cli("agree", folder, "--html", tmp_path / "page.html").stdout
    assert "cleanliness" in (tmp_path / "page.html").read_text()

    goldspan.adjudicate_round(folder, "chief")
    (task,) = json.loads((folder / "import" / "chief.disputes.json").read_text())
    assert "The review judges cleanliness: 1 of 2" in task["data"]["dispute"]
    ruling = [one for one in task["predictions"][0]["result"] if one["type"] != "taxonomy"]
    make.file("round/exports/chief.json", [task | {"annotations": [make.annotation(ruling, by=9)]}])
    goldspan.pull_round(folder)
    assert first(goldspan.curate(folder, tmp_path / "gold.jsonl").gold).aspect_categories == []


def test_masi_alpha_by_hand():
    none, a, ab = frozenset(), frozenset("a"), frozenset("ab")
    # The distance from a to ab is 1 - 1/2 * 2/3, and from the empty set to either 1.
    observed, expected = (2 * 2 / 3) / 4, 2 * (2 / 3 + 4) / 12
    assert masi_alpha([[none, none], [a, ab]]) == pytest.approx(1 - observed / expected)
    assert masi_alpha([[a, a], [a, a]]) is None


def test_masi_alpha_matches_nltk():
    draw = random.Random(0)
    items = [
        [frozenset(draw.choices("abcd", k=3)) for _ in range(draw.randint(1, 4))] for _ in range(30)
    ]
    data = [(coder, at, given) for at, sets in enumerate(items) for coder, given in enumerate(sets)]
    # Older versions of NLTK round MASI's thirds.
    assert masi_alpha(items) == pytest.approx(AnnotationTask(data, masi_distance).alpha(), abs=1e-3)


def test_a_general_taggers_spans_come_with_its_guideline(tmp_path):
    spans = [Span(4, 7, "Feature", source="model"), Span(8, 12, "Opinion", source="model")]
    review = Review(id="1", text="The bed sags.", spans=spans, marked=["Feature", "Opinion"])
    write_reviews([review], tmp_path / "tagged.jsonl")
    goldspan.open_round(tmp_path / "tagged.jsonl", tmp_path / "round", ["ann"], offline=True)
    assert "aspects that the reviewer judges" in Round(tmp_path / "round").guideline
