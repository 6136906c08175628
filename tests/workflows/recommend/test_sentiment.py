"""A sentiment model, or its scores, feeds a recommender."""

import json

import pandas as pd
import pytest

import goldspan
from goldspan import GoldspanError


@pytest.fixture(scope="module")
def table():
    """No ratings and no spans: only `verdict` and the words tell that even items are good."""
    return pd.DataFrame(
        {
            "id": f"r{user}-{item}",
            "user": f"u{user}",
            "item": f"i{item}",
            "text": f"Day {user * 10 + item}: {'zorp zorp' if item % 2 == 0 else 'blee blee'}.",
            "spans": [],
            "verdict": "positive" if item % 2 == 0 else "negative",
            "mood": 0.9 if item % 2 == 0 else -0.9,
        }
        for user in range(20)
        for item in range(10)
        if (user + item // 2) % 3
    )


@pytest.fixture(scope="module")
def saved(table, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sentiment")
    table.to_json(folder / "reviews.jsonl", orient="records", lines=True)
    goldspan.train_sentiment(table, folder / "model", method="tfidf", label_column="verdict")
    goldspan.predict_sentiment(folder / "reviews.jsonl", folder / "scored.jsonl", folder / "model")
    return folder


def first_five(advisor):
    return {int(each.item[1:]) % 2 for each in advisor.top(k=5)}


@pytest.mark.parametrize("source", ["model", "folder", "file", "column", "mapping", "input"])
def test_scores_of_any_source_decide_what_is_liked(table, saved, source):
    given = {
        "model": goldspan.load_sentiment(saved / "model"),
        "folder": saved / "model",
        "file": saved / "scored.jsonl",
        "column": "mood",
        "mapping": dict(zip(table["id"], table["mood"], strict=True)),
    }
    data = saved / "scored.jsonl" if source == "input" else table
    advisor = goldspan.fit_recommender(data, sentiment=given.get(source))
    assert first_five(advisor) == {0}
    assert "sentiment" in {reason.kind for reason in advisor.top()[0].reasons}


def test_without_scores_nothing_tells_them_apart(table):
    assert first_five(goldspan.fit_recommender(table)) == {0, 1}


def test_evaluate_takes_them_too(cli, saved):
    command = ("recommend", "evaluate", saved / "reviews.jsonl", "--splits", 1, "-k", 1, "--json")
    result = json.loads(cli(*command, "--sentiment", saved / "model").stdout)
    assert result["methods"][0]["disliked"]["value"] == 0
    assert any("sentiment model was trained on" in note for note in result["notes"])


def test_tune_takes_them_too(cli, saved, tmp_path):
    command = ("tune", "recommender", saved / "reviews.jsonl", "-o", tmp_path / "tuned.json")
    result = cli(*command, "--trials", 1, "--sentiment", "moood", code=1)
    assert "No review has a sentiment score in 'moood'" in result.stderr
    cli(*command, "--trials", 1, "--sentiment", "mood")
    assert goldspan.tuned_settings(tmp_path / "tuned.json", "recommender")[0] == "blend"


@pytest.mark.parametrize(
    ("source", "message"),
    [("moood", "No review has a sentiment score in 'moood'"), ("verdict", "from -1 .negative")],
)
def test_what_is_no_score_is_refused(table, source, message):
    with pytest.raises(GoldspanError, match=message):
        goldspan.fit_recommender(table, sentiment=source)
