import json

import pytest
from msgspec.structs import replace

from goldspan import Labeller, Tagging, summarise_aspects
from goldspan.annotate.selection_source import UNCERTAIN, with_draw
from goldspan.corpora import GoldspanError, Review, Span, write_reviews


def review(number, polarity, term="price", **fields):
    text = f"The prices, they said, are the price of review {number}."
    at = text.index(f"{term}{',' if term == 'prices' else ' '}")
    span = Span(at, at + len(term), "Feature", polarity, category="cost", **fields)
    return Review(id=f"r{number}", text=text, item="big" if number % 10 else "small", spans=[span])


# The tagger blames every other review. People say that half of those praise, in another word.
TAGGED = [review(n, ("negative", "positive")[n % 2], confidence=0.9) for n in range(400)]
GOLD = [review(n, "positive" if n % 4 else "negative", "prices") for n in range(100)]


def test_gold_corrects_the_counts_wherever_it_has_enough_reviews(cli, tmp_path):
    write_reviews(TAGGED, tagged := tmp_path / "tagged.jsonl")
    renumbered = [replace(each, id=f"r{399 - n}") for n, each in enumerate(GOLD)]
    write_reviews(renumbered, gold := tmp_path / "gold.jsonl")
    run = cli("aspects", tagged, "--gold", gold, "-o", tmp_path / "out.json")
    assert "If its tagger was trained on the --gold reviews" in run.stderr
    printed = run.stdout
    summary = json.loads((tmp_path / "out.json").read_text())
    assert (summary["counts"], summary["validated"]) == ("corrected", 100)
    for [score] in (summary["overall"], summary["categories"]):
        ends = score["correction"]
        assert (ends["tagged_blame"], score["verdict"]) == (200, "praised")
        assert score["blame"] == pytest.approx(100, abs=3)
        assert 70 < ends["blame_low"] < 100 < ends["blame_high"] < 130
        assert f"({ends['blame_low']} to {ends['blame_high']})" in printed
    assert [bool(each["aspects"][0]["correction"]) for each in summary["items"]] == [True, False]
    assert "corrected by 100 validated reviews" in printed
    assert "counts are the tagger's" in cli("aspects", tagged).stdout
    assert "also an input" in cli("aspects", tagged, "--gold", gold, "--html", gold, code=1).stderr


def test_reviews_that_a_model_chose_are_no_part_of_the_sample():
    chosen = [with_draw(review(n, "negative"), UNCERTAIN) for n in range(100, 200)]
    assert summarise_aspects(TAGGED, gold=GOLD + chosen) == summarise_aspects(TAGGED, gold=GOLD)


def test_categories_stay_the_taggers_if_the_gold_has_none():
    gold = [replace(each, spans=[replace(each.spans[0], category=None)]) for each in GOLD]
    [category] = summarise_aspects(TAGGED, gold=gold).categories
    assert (category.blame, category.correction) == (200, None)


@pytest.mark.parametrize(
    ("reviews", "gold", "message"),
    [
        (TAGGED, GOLD[:19], "has 19"),
        (TAGGED[100:], GOLD, "100 are left out, as they are not among the reviews"),
        (TAGGED, [replace(each, marked=["Person"], spans=[]) for each in GOLD], "not mark Feature"),
        (TAGGED, TAGGED[:100], "have a model's"),
        (TAGGED, [review(n, None) for n in range(100)], "lack polarity"),
        (GOLD + TAGGED[100:], GOLD, "hides the tagger's errors"),
    ],
)
def test_gold_that_cannot_show_the_taggers_errors_is_refused(reviews, gold, message):
    with pytest.raises(GoldspanError, match=message):
        summarise_aspects(reviews, gold=gold)


def test_what_the_tagger_was_trained_on_is_no_part_of_the_sample():
    class Trained(Labeller):
        was_trained_on = {each.text for each in GOLD[:60]}.__contains__

    summary = summarise_aspects(TAGGED, gold=GOLD, tagging=Tagging(Trained("generic")))
    assert summary.validated == 40
