import json
import random
import re

import pytest
from msgspec.structs import replace

import goldspan
from goldspan import AspectCategory, GoldspanError, Link, Review, Span, read_reviews, score_spans
from goldspan.annotate.merging.sources import count_disputed
from goldspan.annotate.rounds.store import Round
from goldspan.annotate.selection_source import draw_of
from goldspan.corpora import write_reviews

LLM, TAGGER = {"source": "llm:big"}, {"source": "model", "confidence": 0.7}
PARTS = ["bed", "pool", "lobby", "staff", "shower", "view", "desk", "sauna"]


def hotel(number):
    first, second = random.Random(number).sample(PARTS, 2)
    text = f"{first} fine and {second} poor on day {number}"
    marks = ((first, "Feature"), ("fine", "Opinion"), (second, "Feature"), ("poor", "Opinion"))
    spans = [Span(text.index(word), text.index(word) + len(word), label) for word, label in marks]
    return Review(id=f"r{number}", text=text, marked=["Feature", "Opinion"], spans=spans)


TRUTH = [hotel(number) for number in range(80)]


def source(fields, misses=lambda word: False, also=None):
    """Copy the truth, without the words that it misses, and with a word that is no Feature."""
    reviews = []
    for review in TRUTH:
        text = review.text
        spans = [span for span in review.spans if not misses(text[span.start : span.end])]
        if also and review.id.endswith(("1", "4", "7")):
            spans.append(Span(text.index(also), text.index(also) + len(also), "Feature"))
        reviews.append(replace(review, spans=[replace(span, **fields) for span in spans]))
    return reviews


def weak_tagger():
    return source(TAGGER, lambda word: word in PARTS[:6], also="day")


def f1(reviews):
    return score_spans(TRUTH, reviews).micro.f1


@pytest.fixture
def files(tmp_path):
    paths = [tmp_path / "llm.jsonl", tmp_path / "tagger.jsonl"]
    write_reviews(source(LLM), paths[0])
    write_reviews(source(TAGGER, lambda word: word == "bed"), paths[1])
    return paths


def test_two_weak_sources_that_err_together_do_not_outvote_a_strong_one():
    result = goldspan.merge({"a": weak_tagger(), "b": weak_tagger(), "llm": source(LLM)})
    assert result.sources[0].name == "llm"
    assert f1(weak_tagger()) < 0.8
    assert f1(result.reviews) == 1


def test_an_erratic_model_does_not_lead_a_tagger():
    chance = random.Random(0)
    erratic = source(LLM, lambda word: chance.random() < 0.6)
    result = goldspan.merge({"llm": erratic, "tagger": source(TAGGER)})
    assert [one.name for one in result.sources] == ["tagger", "llm"]
    assert f1(result.reviews) == 1


def test_a_source_that_marks_at_random_is_left_out(caplog):
    chance = random.Random(0)
    noise = [replace(one, spans=[]) for one in TRUTH]
    for review in noise:
        for word in chance.sample(list(re.finditer(r"\w+", review.text)), 3):
            review.spans.append(Span(*word.span(), chance.choice(review.marked)))
    assert f1(goldspan.merge({"noise": noise, "tagger": source(TAGGER)}).reviews) == 1
    assert "Left out noise" in caplog.text


def test_gold_changes_the_lead_and_the_confidence_and_is_not_copied():
    sources = {"llm": source(LLM, also="day"), "tagger": source(TAGGER)}
    alone, helped = (goldspan.merge(sources, gold=gold) for gold in (None, TRUTH[:60]))
    assert (alone.sources[0].name, helped.sources[0].name) == ("llm", "tagger")
    assert f1(helped.reviews) == 1
    assert helped.reviews[0].spans[0].confidence > max(alone.reviews[0].spans[0].confidence, 0.95)
    assert {span.source for span in helped.reviews[0].spans} == {"merge:model+llm:big"}


def test_a_source_abstains_where_it_failed_or_did_not_look():
    llm = source(LLM)
    llm[0].spans = llm[1].spans = None
    tagger = [replace(one, marked=["Opinion"]) for one in source(TAGGER, PARTS.__contains__)]
    tagger[1].spans = None
    result = goldspan.merge({"llm": llm, "tagger": tagger})
    first, second, *rest = result.reviews
    assert (first.marked, len(first.spans)) == (["Opinion"], 2)
    assert second.spans is None
    assert score_spans(TRUTH[2:], rest).micro.f1 == 1
    assert result.disputed == 0


def test_polarity_links_and_categories_come_from_the_best_source_that_gives_them():
    llm, tagger = source(LLM), weak_tagger()
    llm[0].spans[0].category, llm[0].links = "comfort", [Link(0, 1, "positive")]
    llm[0].spans[0].polarity, llm[0].aspect_categories = "positive", [AspectCategory("comfort")]
    tagger[0] = source(TAGGER)[0]
    tagger[0].spans[0].polarity = tagger[0].spans[2].polarity = "negative"
    tagger[0].links, tagger[0].rating = [Link(2, 1, "negative"), Link(2, 3, "negative")], 4
    merged = goldspan.merge({"llm": llm, "tagger": tagger}).reviews[0]
    assert [span.polarity for span in merged.spans] == ["positive", None, "negative", None]
    assert merged.links == [Link(0, 1, "positive"), Link(2, 3, "negative")]
    assert (merged.spans[0].category, merged.rating) == ("comfort", 4)
    assert merged.aspect_categories == [AspectCategory("comfort")]
    assert count_disputed(merged) == 1


def test_reviews_are_matched_by_text_whatever_their_ids_and_order():
    renamed = [replace(one, id=f"r{at}") for at, one in enumerate(source(TAGGER)[::-1])]
    result = goldspan.merge({"llm": source(LLM), "tagger": renamed})
    assert (len(result.reviews), f1(result.reviews), result.disputed) == (80, 1, 0)


@pytest.mark.parametrize(
    ("other", "gold", "message"),
    [
        (None, None, "two sources or more"),
        ([replace(one, spans=None) for one in TRUTH], None, "b holds no labelled review"),
        ([replace(one, text=one.text + "!") for one in TRUTH], None, "no text that another"),
        (source({"votes": ["ann"]}), None, "Give it as --gold"),
        (source(TAGGER), source(LLM), "--gold holds a model's labels"),
        (
            source(TAGGER),
            [replace(one, text=one.text + "!") for one in TRUTH],
            "no span that people",
        ),
    ],
)
def test_what_cannot_be_merged_is_refused(other, gold, message):
    with pytest.raises(GoldspanError, match=message):
        goldspan.merge({"a": source(LLM)} | ({"b": other} if other else {}), gold=gold)


def test_the_command_protects_its_inputs(cli, files):
    assert "input" in cli("merge", *files, "-o", files[0], code=1).output


def test_a_round_takes_disputed_reviews_and_agree_scores_each_source(cli, files, tmp_path):
    merged, folder = tmp_path / "merged.jsonl", tmp_path / "round"
    figures = json.loads(cli("merge", *files, "-o", merged, "--json").stdout)
    assert figures["disputed"] == sum("bed" in one.text for one in TRUTH)
    opening = ("round", "open", merged, folder, "--annotators", "ann,bob", "--size", 10)
    for _ in range(2):
        cli(*opening, "--blind", 1, "--offline")
    sample = list(Round(folder).sample.values())
    assert sorted(map(draw_of, sample)) == ["disputed"] * 8 + ["random"] * 2
    assert all("bed" in one.text for one in sample if draw_of(one) == "disputed")

    truth = {one.text: one.spans for one in TRUTH}
    for path in (folder / "import").glob("*.json"):
        tasks = json.loads(path.read_text())
        assert "llm" not in json.dumps(tasks)
        for number, task in enumerate(tasks):
            values = (
                {"start": s.start, "end": s.end, "labels": [s.label]}
                for s in truth[task["data"]["text"]]
            )
            result = [{"type": "labels", "value": value} for value in values]
            task["annotations"] = [{"id": number, "completed_by": path.stem, "result": result}]
        (tmp_path / path.name).write_text(json.dumps(tasks))
        cli("round", "pull", folder, tmp_path / path.name)
    report = goldspan.agree(folder)
    chosen = {one.name: one.recall.value for one in report.sources if one.part == "chosen"}
    assert (report.annotators, chosen) == (2, {"llm": 1, "pre-labels": 1, "tagger": 0.75})
    gold = goldspan.curate(folder, tmp_path / "gold.jsonl").gold
    assert len(gold) == 10
    assert "goldspan_sources" not in next(iter(read_reviews(tmp_path / "gold.jsonl"))).meta
