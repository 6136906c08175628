"""A tagger, a sentiment model, a recommender and tuned settings of version 1."""

import pytest

import goldspan
from goldspan import Link


def test_a_tagger_gives_spans_polarity_and_links(v1):
    tagger = goldspan.load(v1 / "tagger")
    assert tagger.polarity.learned.links
    assert tagger.preprocessor.labeller.pack.name == "pack"
    for verdict, polarity in [("awful", "negative"), ("bright", "positive")]:
        review = tagger(f"The sound is {verdict}, I said.")
        assert [(review.text[s.start : s.end], s.label, s.polarity) for s in review.spans] == [
            ("sound", "Feature", polarity),
            (verdict, "Opinion", None),
        ]
        assert review.links == [Link(0, 1, polarity)]
    assert tagger.record.train_reviews == len(tagger.trained_on) > 40


def test_a_sentiment_model_gives_the_same_scores(v1):
    model = goldspan.load_sentiment(v1 / "sentiment")
    scores = [model(text).score for text in ("The plot is dull.", "The music is lovely.")]
    assert scores == pytest.approx([-0.8283, 0.7075], abs=1e-3)


def test_the_default_recommender_is_fitted_again_from_its_reviews(v1, tmp_path):
    advisor = goldspan.load_recommender(v1 / "recommender")
    advice = str(advisor.top("u0", k=2))
    assert "1. Red Orchard [m4]" in advice
    assert "2. North Pier [m5]" in advice
    assert "The music is superb, I said on day 13." in advice
    advisor.save(tmp_path / "again")
    assert str(goldspan.load_recommender(tmp_path / "again").top("u0", k=2)) == advice


def test_settings_that_the_default_no_longer_has_are_ignored(v1):
    method, settings = goldspan.tuned_settings(v1 / "tuned-blend.json", "recommender")
    told = []
    goldspan.fit_recommender(
        v1 / "reviews.jsonl", method=method, settings=settings, tell=told.append
    )
    assert any("no longer has the settings folds, units, decay" in each for each in told)


@pytest.mark.parametrize(
    ("method", "scores", "rating"),
    [
        ("popularity", [1.0, 0.8982], 2.3186),
        ("biases", [2.897, 2.8415], 2.897),
        ("ease", [0.4258, 0.4258], 2.3186),
        ("als", [0.4473, 0.4473], 2.3186),
        ("cosine", [1.5976, 1.5066], 1.3059),
        ("hybrid", [0.2619, 0.2634], 3.259),
        ("gat", [1.7017, 1.7694], 2.603),
    ],
)
def test_each_other_method_gives_the_same_scores(v1, method, scores, rating):
    advisor = goldspan.load_recommender(v1 / "recommenders" / method)
    found = {each.item: each.score for each in advisor.top("u0", k=2)}
    assert [found["m4"], found["m5"]] == pytest.approx(scores, abs=1e-3)
    assert advisor.predict("u0", "m4") == pytest.approx(rating, abs=1e-3)


def test_tuned_settings_open(v1):
    settings = goldspan.tuned_settings(v1 / "tuned.json", "recommender")
    assert settings == ("ease", {"penalty": None, "input": None})
