"""A model's labels are never a person's vote, whichever way they come in."""

import json
import re

import pytest
from msgspec.structs import replace

import goldspan
from goldspan import GoldspanError, Span
from goldspan.annotate.answers import Answers
from goldspan.annotate.curation.merge import curate_answers
from goldspan.corpora import write_reviews
from goldspan.corpora.provenance import find_silver

TEXTS = ["The bed sags.", "The pool shines.", "We came by car."]


def records(**span):
    found = [[{"text": "bed", "start": 4, "end": 7}], [{"text": "pool", "start": 4, "end": 8}], []]
    return [
        {"id": f"r{at}", "text": text, "spans": [one | {"label": "Feature"} | span for one in own]}
        for at, (text, own) in enumerate(zip(TEXTS, found, strict=True))
    ]


def save(path, rows, **fields):
    path.write_text("".join(json.dumps(row | fields) + "\n" for row in rows))
    return path


@pytest.fixture
def people(tmp_path):
    return [save(tmp_path / f"{name}.jsonl", records()) for name in ("ann", "bob")]


@pytest.mark.parametrize(
    "fields", [{}, {"annotator": "gemma"}, {"meta": {"curation": {"settled_by": "vote"}}}]
)
@pytest.mark.parametrize(
    "span",
    [
        {"source": "llm:gemma"},
        {"source": "model"},
        {"source": "noun"},
        {"start": None, "end": None},
    ],
)
def test_a_silver_file_is_scored_and_has_no_vote(tmp_path, people, span, fields):
    rows = records(**span)
    rows[1]["spans"] = []
    silver = save(
        tmp_path / "gemma.jsonl", [*rows, {**rows[0], "id": "x", "text": "The bed."}], **fields
    )
    report = goldspan.agree([*people, silver])
    assert (report.annotators, report.answers, report.fleiss_kappa) == (2, 6, 1)
    (scored,) = report.sources
    assert (scored.name, scored.precision.value, scored.recall.value) == ("gemma", 1, 0.5)
    gold = goldspan.curate([*people, silver], tmp_path / "gold.jsonl", auto=True).gold
    assert [one.meta["curation"]["annotators"] for one in gold] == [["ann", "bob"]] * 3
    with pytest.raises(GoldspanError, match="gemma: these are a model's labels"):
        goldspan.curate(silver, tmp_path / "gold.jsonl")


@pytest.mark.parametrize("suffix", ["conll", "hf.jsonl", "csv", "json"])
@pytest.mark.parametrize("source", ["llm:gemma 3", "merge:noun+model"])
def test_a_models_labels_stay_its_own_in_every_format(tmp_path, suffix, source):
    out = tmp_path / f"gemma.{suffix}"
    assert not goldspan.convert(records(source=source), out, workers=1).notes
    back = list(goldspan.read_reviews(out))
    assert [(one.meta, span.source) for one in back for span in one.spans] == [(None, source)] * 2
    with pytest.raises(GoldspanError, match="a model's labels"):
        goldspan.curate(out, tmp_path / "gold.jsonl")


def test_a_span_that_someone_adds_to_a_models_conll_is_theirs(tmp_path):
    goldspan.convert(records(source="llm:x")[:1], out := tmp_path / "gemma.conll", workers=1)
    out.write_text(re.sub(r"(?m)^(sags.*)O$", r"\1B-Feature", out.read_text()))
    assert [span.source for span in next(goldspan.read_reviews(out)).spans] == ["llm:x", None]


def test_a_models_labels_do_not_correct_a_summary():
    with pytest.raises(GoldspanError, match="--gold holds a model's labels"):
        goldspan.summarise_aspects(TEXTS, gold=records(source="llm:x", polarity="negative"))


@pytest.mark.parametrize("command", [("score",), ("evaluate", "--model")])
def test_a_score_against_silver_says_so(cli, tmp_path, people, command):
    silver = save(tmp_path / "gemma.jsonl", records(source="llm:x"))
    assert "not against people's: 3" in cli(command[0], silver, *command[1:], people[0]).stderr
    assert "not against" not in cli(command[0], people[0], *command[1:], silver).stderr


def test_predictions_stay_a_models_when_they_are_converted(tmp_path, cases):
    goldspan.convert(cases / "ls-predictions-only.json", tmp_path / "out.jsonl")
    with pytest.raises(GoldspanError, match="a model's labels"):
        goldspan.agree(tmp_path / "out.jsonl")


@pytest.mark.parametrize(("source", "silver"), [("gemma", True), ("human", False)])
def test_convert_names_the_source(cli, tmp_path, source, silver):
    rows = records() if silver else records(start=None, end=None)
    cli(
        "convert",
        save(tmp_path / "in.jsonl", rows),
        "-o",
        tmp_path / "out.jsonl",
        "--source",
        source,
    )
    assert find_silver(list(goldspan.read_reviews(tmp_path / "out.jsonl"))) == [silver] * 3


def test_a_silver_file_that_someone_corrected_is_theirs_but_not_blind(tmp_path, people):
    rows = records(source="noun")
    rows[0]["spans"].append({"start": 8, "end": 12, "label": "Opinion"})
    corrected = save(tmp_path / "cem.jsonl", rows[:2])
    silver = save(tmp_path / "rules.jsonl", records(source="noun"))
    report = goldspan.agree([*people, corrected, silver])
    assert (report.annotators, report.sources[0].answers) == (3, 6)


def test_answers_to_pre_filled_tasks_do_not_score_a_source(tmp_path, make):
    result = [make.span(4, 8)]
    task = make.task([make.annotation(result, by=1), make.annotation(result, by=2)])
    export = make.file("export.json", [task | {"predictions": [{"result": result}]}])
    silver = tmp_path / "silver.jsonl"
    spans = [Span(4, 8, "Feature", source="model")]
    write_reviews([goldspan.Review(id="1", text="The plot is dull.", spans=spans)], silver)
    assert goldspan.agree([export, silver]).sources == []


def test_a_models_categories_that_nobody_saw_do_not_become_gold(answer):
    vote = answer("ann", "The [Feature plot] is dull.")
    shown = replace(vote, spans=[replace(vote.spans[0], source="llm:x", category="story")])
    (gold,) = curate_answers(Answers([vote], {vote.id: shown})).gold
    assert gold.spans[0].category is None
