import json

import pytest

from goldspan.annotate.selection_source import with_draw
from goldspan.corpora import GoldspanError
from goldspan.workflows.tagging.curve import learning_curve


def test_the_command_gives_text_json_and_a_chart(cli, corpus, reviews, small, tmp_path):
    changes = [part for name in small for part in ("--set", f"{name}={small[name]}".lower())]
    command = ["curve", corpus(reviews(range(80))), *changes, "--set", "epochs=2"]
    curve = json.loads(cli(*command, "--json", "--html", tmp_path / "curve.html").stdout)
    assert [point["reviews"] for point in curve["points"]] == [8, 15, 30, 60]
    assert curve["points"][0]["f1"]["value"] < curve["points"][-1]["f1"]["value"]
    before, last = curve["points"][-2:]
    gain = last["gain"]
    assert gain["value"] == pytest.approx(last["f1"]["value"] - before["f1"]["value"])
    assert gain["low"] <= gain["value"] <= gain["high"]
    headline = f"from 30 to 60 reviews, changed F1 by {gain['value']:+z.3f}"
    page = (tmp_path / "curve.html").read_text()
    assert headline in page and page.count("<circle") == 4
    assert headline in cli(*command).stdout


def test_only_random_reviews_are_scored(reviews, small):
    records = [
        with_draw(r, "uncertain" if int(r.id[1:]) % 2 else "random") for r in reviews(range(80))
    ]
    curve = learning_curve(records, settings=small | {"epochs": 1})
    assert (curve.reviews, curve.scored) == (80, 40)
    with pytest.raises(GoldspanError, match="drawn at random"):
        learning_curve([with_draw(one, "uncertain") for one in records])


def test_a_tiny_corpus_is_refused(reviews):
    with pytest.raises(GoldspanError, match="needs 32 different reviews"):
        learning_curve(reviews(range(20)))
