import json

import pytest

from goldspan.annotate.rounds.store import Round
from goldspan.corpora import GoldspanError, Link, Span, read_reviews
from goldspan.train.analysis import label_errors as suspects
from goldspan.train.analysis.folds import stratified_folds
from goldspan.workflows.annotation.corrections import apply_round
from goldspan.workflows.annotation.label_errors import find_suspects
from goldspan.workflows.annotation.rounds import pull_round
from goldspan.workflows.tagging.training import train_tagger

SLIPS = {
    "missed": "On day 901 the plot was [Opinion dull].",
    "spurious": "I went [Feature home] after 902 minutes.",
    "boundary": "On day 903 the [Feature sound] track was [Opinion weak].",
    "type": "On day 904 the [Feature script] was [Feature lovely].",
}


@pytest.fixture
def gold(corpus, reviews, review):
    slips = [review(*each) for each in SLIPS.items()]
    slips[0].meta, slips[0].spans[0].source = {"helpful": "3"}, "rule"
    return corpus(reviews(range(200, 300)) + slips)


def test_each_kind_of_slip_is_found_with_its_line_and_a_suggestion(cli, gold, model):
    found = json.loads(cli("check", gold, "--model", model, "--json").stdout)["suspects"]
    texts = {one.id: one.text for one in read_reviews(gold)}

    def summary(one):
        span = one["suggested"]
        words = span and (texts[one["review"]][span["start"] : span["end"]], span["label"])
        return one["review"], one["line"], words

    assert {one["kind"]: summary(one) for one in found["ranked"]} == {
        "missed": ("missed", 101, ("plot", "Feature")),
        "spurious": ("spurious", 102, None),
        "boundary": ("boundary", 103, ("sound track", "Feature")),
        "type": ("type", 104, ("lovely", "Opinion")),
    }
    doubts = [one["doubt"] for one in found["ranked"]]
    assert doubts == sorted(doubts, reverse=True) and found["cross_validated"] == 0
    shown = cli("check", gold, "--model", model).stdout
    assert f"{gold}, line 101: missed" in shown and "the [plot] was" in shown


def test_a_model_that_learned_the_slips_does_not_judge_them(gold, small, monkeypatch):
    monkeypatch.setattr(suspects, "_FOLD_SETTINGS", small)
    by_heart = small | {"epochs": 25, "word_dropout": 0, "patience": 25}
    records = list(read_reviews(gold))
    records[100].spans[0].source = None  # As silver, it would count for little.
    # Only its number tells a slip from the sound reviews, and a model keeps no number that is in
    # a single text. So one repeat of each differs in its last character.
    for one in records[-4:] * 5:
        text = one.text.replace(".", "!") if len(records) < 108 else one.text
        records.append(type(one)(id=f"copy{len(records)}", text=text, spans=one.spans))
    tagger = train_tagger(records, settings=by_heart, dev=records[:10])
    slips = records[100:104]
    assert [[(s.start, s.end, s.label) for s in one.spans] for one in tagger(slips)] == [
        [(s.start, s.end, s.label) for s in one.spans] for one in slips
    ]
    found = find_suspects(gold, tagger)
    assert found.cross_validated == 94 and "cross-validation" in found.notes[0]
    assert set(SLIPS) <= {one.review for one in found.ranked[:6]}


def test_too_few_learned_reviews_are_not_judged(corpus, reviews, model):
    found = find_suspects(corpus(reviews(range(12))), model)
    assert found.reviews < 12 and "not judged" in found.notes[0]


def test_copies_share_a_fold(reviews):
    records = reviews(range(40)) + reviews(range(40))
    folds = list(stratified_folds(records, 4, 0))
    assert sum(len(held) for _, held in folds) == 80
    for rest, held in folds:
        assert len(rest) == 60 and not {r.text for r in rest} & {r.text for r in held}


def test_labels_beyond_the_model_or_the_corpus_are_not_doubted(corpus, review, model):
    unmarked = review("a", "On day 901 the [Feature plot] was dull.")
    unmarked.marked = ["Feature"]
    foreign = review("b", "On day 902 the [Movie plot] was [Opinion dull].")
    nested = review("c", "On day 903 the [Feature sound track] was [Opinion dull].")
    nested.spans.append(Span(15, 20, "Feature"))
    found = find_suspects(corpus([unmarked, foreign, nested]), model)
    assert found.ranked == [] and "does not know Movie" in found.notes[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--top", 3], "--top needs --model"),
        (["--model", "m", "--round", "r"], "--round needs --annotators"),
        (["--model", "m", "--offline"], "--offline needs --round"),
        (["--model", "m", "-"], "not a pipe"),
    ],
)
def test_options_that_would_do_nothing_are_refused(cli, gold, arguments, message):
    assert message in cli("check", gold, *arguments, code=2).stderr


@pytest.fixture
def recheck(cli, gold, model, tmp_path):
    def run():
        team = ["--annotators", "ann01,", "--offline"]
        cli("check", gold, "--model", model, "--round", tmp_path / "again", *team)
        return tmp_path / "again"

    return run


def mends(data, result):
    """Add the missed span, confirm the spurious one, and leave the rest unanswered."""
    plot = {"type": "labels", "value": {"start": 15, "end": 19, "labels": ["Feature"]}}
    return {"missed": [*result, plot], "spurious": result}.get(data["goldspan_id"])


def test_corrections_get_back_into_the_corpus(cli, gold, model, recheck, answer, tmp_path):
    folder = recheck()
    plan = (folder / "round.json").read_bytes()
    assert (recheck() / "round.json").read_bytes() == plan
    assert Round(folder).sample.keys() == SLIPS.keys()
    tasks = {task["data"]["goldspan_id"]: task for task in answer(folder, "ann01", mends)}
    assert "[plot] was dull.  is not marked" in tasks["missed"]["data"]["dispute"]
    assert "$dispute" in (folder / "import/config.xml").read_text()
    pull_round(folder)

    out = tmp_path / "mended.jsonl"
    counts = json.loads(cli("round", "apply", folder, gold, "-o", out, "--json").stdout)
    assert (counts["corrected"], counts["confirmed"], counts["unanswered"]) == (1, 1, 2)
    before, after = list(read_reviews(gold)), list(read_reviews(out))
    assert after[:100] == before[:100] and after[102:] == before[102:]
    assert [(span.start, span.source) for span in after[100].spans] == [(15, None), (24, "rule")]
    assert after[100].meta.keys() == {"helpful", "recheck"}
    assert after[101].spans == before[101].spans
    assert {one.review for one in find_suspects(out, model).ranked} == {"boundary", "type"}
    assert apply_round(folder, out, tmp_path / "twice.jsonl").corrected == 0
    assert "also an input" in cli("round", "apply", folder, gold, "-o", gold, code=1).stderr


def test_a_correction_keeps_links_and_nested_spans(gold, corpus, recheck, answer, tmp_path):
    records = list(read_reviews(gold))
    records[100].spans += [Span(0, 10, "Time"), Span(7, 10, "Number")]
    records[100].spans.sort(key=lambda span: span.start)
    records[100].links = [Link(None, 2, "negative")]
    corpus(records)
    answer(folder := recheck(), "ann01", mends)
    pull_round(folder)
    apply_round(folder, gold, tmp_path / "out.jsonl", auto=True)
    mended = list(read_reviews(tmp_path / "out.jsonl"))[100]
    assert {span.label for span in mended.spans} == {"Time", "Number", "Feature", "Opinion"}
    assert [(mended.spans[one.opinion].start, one.polarity) for one in mended.links] == [
        (24, "negative")
    ]


def test_later_edits_and_other_corpora_are_not_overwritten(gold, corpus, recheck, answer, tmp_path):
    answer(folder := recheck(), "ann01", mends)
    pull_round(folder)
    records = list(read_reviews(gold))
    records[100].spans = []
    counts = apply_round(folder, corpus(records, "edited.jsonl"), tmp_path / "out.jsonl")
    assert counts.changed_since == 1
    assert list(read_reviews(tmp_path / "out.jsonl"))[100].spans == []
    with pytest.raises(GoldspanError, match="none of the reviews"):
        apply_round(folder, corpus(records[:5], "other.jsonl"), tmp_path / "out.jsonl")
