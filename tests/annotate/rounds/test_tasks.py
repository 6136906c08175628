"""What a round's tasks hold, and what the lead is told of the answers."""

import json
from xml.etree import ElementTree

import pytest

import goldspan
from goldspan import GoldspanError, Link, Review, Span
from goldspan.annotate.rounds.problems import UNSAVED
from goldspan.corpora import write_reviews

TEXT = "The plot is dull, and the cast, I must say, is fine. Nice music. Awful. I don't care."
# The second link is long, the third has an unsure end, and the fourth is to the whole.
LINKS = [Link(0, 1, "negative"), Link(2, 3, "positive"), Link(5, 4, "positive")]
LINKS.append(Link(None, 6, "negative"))


def span(words, label, polarity=None, text=TEXT, confidence=0.875):
    start = text.index(words)
    return Span(start, start + len(words), label, polarity, source="a-rule", confidence=confidence)


def region(words, label="Feature", text=TEXT, id=None):
    value = {"start": text.index(words), "end": text.index(words) + len(words), "labels": [label]}
    return {"id": id or words, "type": "labels", "from_name": "goldspan_label", "value": value}


def arrow(one, other):
    return {"type": "relation", "from_id": one, "to_id": other}


@pytest.fixture
def opened(tmp_path):
    """Open a round of one review, and return its task."""

    def run(text=TEXT, **options):
        review = Review(id="test/neg/9498_1", text=text, rating=1, spans=[])
        if text == TEXT:
            review.spans = [
                *(span("plot", "Feature", "negative"), span("dull", "Opinion")),
                *(span("cast", "Feature", "positive"), span("fine", "Opinion")),
                *(span("Nice", "Opinion", confidence=0.55), span("music", "Feature", "positive")),
                *(span("Awful", "Opinion"), span("n't care", "Opinion")),
            ]
            review.links = LINKS
        write_reviews([review], tmp_path / "silver.jsonl")
        silver, folder = tmp_path / "silver.jsonl", tmp_path / "round"
        goldspan.open_round(silver, folder, ["ann"], blind=0, offline=True, **options)
        return json.loads((folder / "import/ann.json").read_text())[0]

    return run


@pytest.fixture
def submit(tmp_path, make):
    def run(task, result=None, **more):
        result = task["predictions"][0]["result"] if result is None else result
        answered = task | {"annotations": [make.annotation(result, id=7)], **more}
        make.file("round/exports/ann.json", [answered])
        return goldspan.pull_round(tmp_path / "round")

    return run


def test_a_task_holds_nothing_that_sways_and_its_export_has_the_id(opened, submit, tmp_path):
    task = opened()
    assert not [hint for hint in ("neg/", "rating", "a-rule", "0.875") if hint in json.dumps(task)]
    submit(task)
    export = tmp_path / "round/exports/ann.json"
    records = [*goldspan.read_reviews(export), *goldspan.load_answers(export).votes]
    assert [record.id for record in records] == ["test/neg/9498_1"] * 2


def test_only_confident_links_are_prefilled_and_no_other_comes_back(opened, submit, tmp_path):
    submit(opened())
    (vote,) = goldspan.load_answers(tmp_path / "round").votes
    assert vote.links == [LINKS[0], LINKS[3]]
    assert [one.polarity for one in vote.spans if one.label == "Feature"] == [
        "negative",
        "positive",
        "positive",
    ]
    counts = goldspan.apply_round(
        tmp_path / "round", tmp_path / "silver.jsonl", tmp_path / "out.jsonl"
    )
    assert counts.confirmed == 1


def test_a_round_without_links_shows_and_keeps_none(opened, submit, tmp_path):
    task, folder = opened(links=False), tmp_path / "round"
    result = task["predictions"][0]["result"]
    config = ElementTree.parse(folder / "import/config.xml")
    offered = {one.get("value") for one in config.iter("Label")}
    assert {item["value"]["labels"][0] for item in result} <= offered
    assert (
        "Opinion (negative)" not in offered
        and "Alt+R" not in (folder / "import/config.xml").read_text()
    )
    with pytest.raises(GoldspanError, match="opened with --no-links"):
        opened()
    (problem,) = submit(task, [*result[1:], arrow("s3", "s2")]).problems
    assert problem.problem == "the link from [fine] to [cast] is left out: this round has no links"
    assert goldspan.load_answers(folder).votes[0].links is None

    goldspan.apply_round(folder, tmp_path / "silver.jsonl", tmp_path / "out.jsonl")
    (review,) = goldspan.read_reviews(tmp_path / "out.jsonl")
    assert review.links == [
        Link(1, 2, "positive"),
        Link(4, 3, "positive"),
        Link(None, 5, "negative"),
    ]


@pytest.mark.parametrize(
    ("result", "problems"),
    [
        (None, []),
        ([region("mus"), region(" plot "), region(" is")], ["[mus] is part of a word"]),
        ([region("Nice music"), region("music")], ["[Nice music] and [music] overlap"]),
        ([region("plot"), region("plot", id="twin")], ["[plot] and [plot] overlap"]),
        (
            [region("plot"), region("cast", "Feature (neutral)"), arrow("plot", "cast")],
            ["the link from [plot] to [cast] is left out: it joins no Opinion to a target"],
        ),
        ([region("plot"), region("dull", "Opinion (negative)"), arrow("plot", "dull")], []),
    ],
)
def test_the_lead_is_told_of_flaws(opened, submit, result, problems):
    status = submit(opened(), result)
    assert [one.problem for one in status.problems] == problems
    assert status.notes == [f"ann, review 1 (test/neg/9498_1): {one}." for one in problems]


@pytest.mark.parametrize(
    ("text", "words", "flawed"),
    [("床很舒服。", "床", False), ("والسرير مريح", "السرير", False), ("कमरा अच्छा", "कमर", True)],
)
def test_part_of_a_word_in_other_scripts(opened, submit, text, words, flawed):
    assert bool(submit(opened(text), [region(words, text=text)]).problems) == flawed


@pytest.mark.parametrize("changed", [True, False])
def test_a_draft_on_an_answer_counts_only_if_it_differs(opened, submit, changed):
    result = [region("plot")]
    status = submit(
        opened(), result, drafts=[{"annotation": 7, "result": [] if changed else result}]
    )
    assert status.people[0].drafts == changed
    assert [one.problem for one in status.problems] == [UNSAVED] * changed


def test_keys_are_never_shared_however_many_labels_there_are(tmp_path):
    (tmp_path / "raw.txt").write_text("Fine.\n")
    for count in (2, 30):
        schema = {"labels": [f"L {n}" for n in range(count)], "categories": ["price", "size"]}
        folder = tmp_path / f"{count}/round"
        goldspan.open_round(tmp_path / "raw.txt", folder, ["ann"], schema=schema, offline=True)
        buttons = ElementTree.parse(folder / "import/config.xml").findall(".//*[@html]")
        keys = [one.get("hotkey") for one in buttons if "<kbd>" in one.get("html")]
        assert len(buttons) == 5 * count + 2
        assert len(set(keys)) == len(keys) == {2: 12, 30: 34}[count]


def test_a_label_that_ends_in_a_polarity_is_refused(tmp_path):
    write_reviews(
        [Review(id="r", text="Fine.", spans=[Span(0, 4, "Tone (positive)")])], tmp_path / "c.jsonl"
    )
    with pytest.raises(GoldspanError, match=r"Rename it without \(positive\)"):
        goldspan.open_round(tmp_path / "c.jsonl", tmp_path / "round", ["ann"], offline=True)
