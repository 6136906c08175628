"""Label Studio's exports, read as every command reads a corpus."""

import csv
import gzip
import json
from collections import Counter

import pytest

from goldspan.corpora import GoldspanError, InputError, Link, ReadOptions, read_reviews
from goldspan.workflows.answers import load_answers
from goldspan.workflows.tagging.reading import read_corpus

TEXT = "The plot drags but the music is lovely."


def read(path, **options):
    notes = Counter()
    return list(read_reviews(path, ReadOptions(**options), notes=notes)), notes


def words(review):
    return [review.text[span.start : span.end] for span in review.spans]


def region(quote, kind="labels", id=None, shift=0, **value):
    start = TEXT.index(quote) + shift
    place = {"start": start, "end": start + len(quote), "text": quote}
    return {"id": id or quote, "type": kind, "to_name": "text", "value": place | value}


def task(*result, by=1, data=None, **more):
    annotation = {"id": by, "completed_by": by, "result": list(result), **more}
    return {"id": 1, "data": data or {"text": TEXT}, "annotations": [annotation]}


PLOT, DRAGS = region("plot", labels=["Feature"]), region("drags", labels=["Opinion"])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("ls-export.csv", [["plot", "drags"], ["plot"], ["Mara Quill"], ["Mara Quill"]]),
        ("ls-storage", [["plot", "drags"], ["plot"], ["Mara Quill"], ["Mara Quill"]]),
        ("ls-json-min.json", [["plot", "drags"], ["Mara Quill"]]),
        ("ls-predictions-only.json", [["plot"]]),
        ("ls-shifted-offsets.json", [["score", "lovely"], ["ending"]]),
        ("ls-rejected.json", [["plot", "Tom Hanks"], ["music", "script"], ["acting"]]),
    ],
)
def test_every_kind_of_export_gives_its_spans(cases, name, expected):
    assert list(map(words, read(cases / name)[0])) == expected


@pytest.mark.parametrize("name", ["ls-export.csv", "ls-storage", "ls-storage/*"])
def test_two_people_agree_in_any_kind_of_export(cli, cases, name):
    figures = json.loads(cli("agree", *sorted(cases.glob(name)), "--json").stdout)
    assert (figures["annotators"], figures["reviews"], figures["span_f1"]) == (2, 2, 0.8)


@pytest.mark.parametrize(
    ("name", "note", "count"),
    [
        ("ls-shifted-offsets.json", "spans moved to the words that they quote", 3),
        ("ls-rejected.json", "answers that a reviewer rejected", 3),
    ],
)
def test_both_ways_of_reading_count_alike(cases, name, note, count):
    assert read(cases / name)[1] == load_answers(cases / name).notes == {note: count}


def test_the_nested_text_is_read_and_not_its_neighbour(cases):
    assert words(read(cases / "ls-nested-text.json")[0][0]) == ["plot", "Tom Hanks"]


@pytest.mark.parametrize(
    ("name", "polarities"),
    [
        ("ls-two-labels.json", ["negative", "positive"]),
        ("ls-polarity-words.json", ["negative", None]),
        ("ls-relation-polarity.json", ["negative", None, "positive", None]),
    ],
)
def test_polarity_in_a_label_a_choice_or_a_relation(cases, name, polarities):
    assert [span.polarity for span in read(cases / name)[0][0].spans] == polarities


def test_links_have_the_polarity_of_their_relations(cases):
    [review], _ = read(cases / "ls-relation-polarity.json")
    assert review.links == [Link(0, 1, "negative"), Link(2, 3, "positive")]


def test_a_second_labels_tag_gives_polarity_and_a_lone_polarity_is_a_label(saved):
    result = [PLOT, region("plot", labels=["NEG"]), region("music", labels=["Positive"])]
    [review], _ = read(saved("a.json", [task(*result)]))
    assert [(span.label, span.polarity) for span in review.spans] == [
        ("Feature", "negative"),
        ("Positive", None),
    ]


def test_a_taxonomy_is_the_category_or_else_the_label(cases, saved):
    assert read(cases / "ls-taxonomy.json")[0][0].spans[0].category == "Story/Plot"
    [review], _ = read(saved("a.json", [task(region("plot", "taxonomy", taxonomy=[["A", "B"]]))]))
    assert [span.label for span in review.spans] == ["A/B"]


def test_what_cannot_be_carried_is_counted(saved):
    remark = {"type": "textarea", "value": {"text": ["Hard one."]}}
    relation = {"type": "relation", "from_id": "plot", "to_id": "drags", "labels": ["about"]}
    wrong = region("music", labels=["Feature"], text="songs")
    choices = region("plot", "choices", choices=["story", "pace"])
    [review], notes = read(saved("a.json", [task(PLOT, DRAGS, remark, relation, wrong, choices)]))
    assert (words(review), review.spans[0].category) == (["plot", "drags"], "story")
    assert notes == {
        "results of the type `textarea`, left out": 1,
        "labels of relations that name no polarity, left out": 1,
        "spans left out, since the words that they quote are not at their offsets": 1,
        "choices for a span that has a category already, left out": 1,
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("/data/upload/1/plot.txt", "the address of a text"),
        ("s3://bucket/one.txt", "the address of a text"),
        ("https://example.org/one.txt?token=secret", r"one.txt\)"),
        ("Quite another text.", "none of the words that the spans quote"),
    ],
)
def test_spans_never_land_on_what_is_not_their_text(saved, text, message):
    path = saved("a.json", [task(PLOT, data={"text": text})])
    for reader in (read, load_answers):
        with pytest.raises(InputError, match=message):
            reader(path)


@pytest.mark.parametrize(
    ("fields", "votes"),
    [
        ({"reviews": [{"id": 2, "accepted": False}, {"id": 1, "accepted": True}]}, 0),
        ({"reviews": [{"id": 1, "accepted": False}], "last_action": "updated"}, 1),
        ({"reviews": [7]}, 1),
    ],
)
def test_only_a_rejection_that_stands_takes_the_vote(saved, fields, votes):
    assert len(load_answers(saved("a.json", [task(PLOT, **fields)])).votes) == votes


def test_predictions_are_never_mixed_with_peoples_answers(saved):
    waiting = {"data": {"text": TEXT + "!"}, "predictions": [{"result": [PLOT]}]}
    reviews, notes = read(saved("a.json", [task(DRAGS), waiting]))
    assert (words(reviews[0]), reviews[1].spans) == (["drags"], None)
    assert notes["predictions left out, of tasks without an answer"] == 1


def test_the_tasks_data_give_the_other_fields(saved):
    data = {"review": TEXT, "review_id": "a7", "movie_id": "m1", "stars": 4, "shop": "web"}
    [review], _ = read(saved("a.json", [task(PLOT, data=data)]))
    assert (review.id, review.item, review.rating, review.meta) == ("a7", "m1", 4, {"shop": "web"})


def test_json_lines_a_single_task_and_a_long_first_text(saved, tmp_path):
    lines = "\n".join(json.dumps(task(PLOT, by=by) | {"id": by}) for by in (1, 2))
    assert list(map(words, read(saved("a.jsonl", lines))[0])) == [["plot"], ["plot"]]
    assert words(read(saved("one.json", task(PLOT)))[0][0]) == ["plot"]
    row = {"text": TEXT + " So." * 20_000, "label": [PLOT["value"]], "lead_time": 1.0}
    (tmp_path / "long.json.gz").write_bytes(gzip.compress(json.dumps([row]).encode()))
    assert words(read(tmp_path / "long.json.gz")[0][0]) == ["plot"]


def test_a_storage_is_one_export(saved, tmp_path):
    inner = {"id": 1, "data": {"body": TEXT, "source": "web"}}
    for number, (by, result) in enumerate([(1, [DRAGS]), (2, []), (1, [PLOT])], 1):
        time = f"2026-01-0{number}"
        stored = {"id": number, "completed_by": by, "result": result, "created_at": time}
        saved(f"bucket/{number}.json", stored | {"task": inner})
    reviews, notes = read(tmp_path / "bucket")
    assert {one.annotator: words(one) for one in reviews} == {"user1": ["plot"], "user2": []}
    assert notes == {"superseded answers": 1}


def flat_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.writer(file, delimiter=";")
        writer.writerow(["annotation_id", "annotator", "id", "lead_time", "text", "label", "mood"])
        writer.writerows([n, by, 1, "9,5", TEXT, *cells] for n, (by, *cells) in enumerate(rows, 1))
    return path


def test_a_flat_export_keeps_whole_text_choices_and_counts_those_of_spans(tmp_path):
    spans = json.dumps([PLOT["value"], DRAGS["value"]])
    reviews, _ = read(flat_csv(tmp_path / "a.csv", [(1, spans, "Sad"), (2, "", "Glad")]))
    assert [(one.meta["choices"]["mood"], len(one.spans)) for one in reviews] == [
        ("Sad", 2),
        ("Glad", 0),
    ]
    _, notes = read(flat_csv(tmp_path / "b.csv", [(1, spans, '["negative", "negative"]')]))
    assert notes == {"choices left out, which JSON-MIN and CSV tie to no span (export as JSON)": 2}


def test_a_flat_export_of_choices_does_not_say_that_there_are_no_spans(tmp_path):
    [review], _ = read(flat_csv(tmp_path / "a.csv", [(1, "", "Sad")]))
    assert (review.spans, review.meta) == (None, {"mood": "Sad"})


def test_an_items_id_is_not_the_reviews_and_a_misspelt_option_is_refused(saved):
    path = saved("a.json", [task(PLOT, data={"text": TEXT, "movie_id": "m1"})])
    [review], _ = read(path)
    assert review.id != review.item == "m1"
    with pytest.raises(InputError, match="--item-column"):
        read(path, item_column="flim")


def test_a_cut_off_cell_of_spans_gives_its_line(tmp_path):
    with pytest.raises(InputError, match="line 2: the spans under `label` are cut off"):
        read(flat_csv(tmp_path / "a.csv", [(1, json.dumps([PLOT["value"]])[:-5], "")]))


def test_people_on_servers_of_their_own_stay_apart(saved):
    paths = [saved(f"{name}.json", [task(PLOT)]) for name in ("ann01", "ann02")]
    first, second = read(paths)[0]
    assert (first.id, first.annotator, second.annotator) == (second.id, "ann01", "ann02")
    assert len(list(read_reviews(paths, keep_spans=False))) == 1
    with pytest.raises(GoldspanError, match=r"ann01 and ann02.*curate"):
        read_corpus(paths)


def test_nothing_is_scored_or_trained_on_several_peoples_copies(cli, cases):
    one, two = cases / "ls-json-min.json", cases / "ls-export.csv"
    for pair in ((one, two), (two, one)):
        assert "goldspan curate" in cli("score", *pair, code=1).stderr
    with pytest.raises(GoldspanError, match="goldspan curate"):
        read_corpus(two)
    assert len(read_corpus(one).reviews) == 2


def test_show_gives_the_predictions_where_nobody_answered(cli, cases):
    assert "[Feature plot]" in cli("show", cases / "ls-predictions-only.json").stdout
