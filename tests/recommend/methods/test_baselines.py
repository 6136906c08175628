import json

import numpy as np
import pytest

from goldspan.corpora import GoldspanError
from goldspan.recommend import load_recommender, make_recommender, measure_ranking, save_recommender
from goldspan.recommend.core import ranking


@pytest.mark.parametrize("rows", [700, 100], ids=["primal", "dual"])
def test_ease_is_a_ridge_regression_on_the_other_items(films, rows, monkeypatch):
    monkeypatch.setattr(ranking, "_BATCH_CELLS", 200)
    data = films.take(np.arange(rows))
    model = make_recommender("ease", {"penalty": "7", "input": "all"}).fit(data)
    seen = data.seen.toarray()
    scores = model.scores(np.arange(len(seen)))
    for item in (0, 9, 30):
        others = np.delete(seen, item, axis=1)
        weights = np.linalg.solve(others.T @ others + 7 * np.eye(45), others.T @ seen[:, item])
        np.testing.assert_allclose(scores[:, item], others @ weights, atol=1e-4)
        total = sum(part.value for part in model.parts(1, item))
        assert total == pytest.approx(scores[1, item], abs=1e-5)


def test_ease_keeps_to_its_size(films):
    model = make_recommender("ease", {"size": 10}).fit(films)
    assert model.solution["weights"].shape == (10, 10)
    assert (np.abs(model.scores(np.arange(90))).max(axis=0) > 1e-5).sum() == 10


def test_biases_tell_a_lenient_user_from_a_good_item(rated):
    rows = [(f"u{u}", f"i{i}", 2 + (u < 3) + 2 * (i < 2)) for u in range(8) for i in range(6)]
    model = make_recommender("biases").fit(rated(*rows[1:], scale="1-5"))
    assert max(model.dampings) <= 2  # The ratings hold no noise.
    assert model.predict([0, 7], [0, 5]) == pytest.approx([5, 2], abs=0.4)


def test_recent_popularity_prefers_the_likes_of_late(rated):
    data = rated(*((f"u{n}", "old" if n < 60 else "new", 5, "", 10**9 + n) for n in range(100)))
    firsts = [make_recommender(name).fit(data).top([-1], 1)[0] for name in ("popularity", "recent")]
    assert [data.items[first.item()] for first in firsts] == ["old", "new"]


def test_dislikes_are_counted_among_the_listed_items_that_the_user_judged(rated):
    train = rated(*((f"u{n}", item, 5) for n, item in enumerate("aaaabbbccd")), scale="1-5")
    test = rated(("v", "a", 1), ("v", "b", 5), ("v", "d", 2), scale="1-5")
    found = measure_ranking(make_recommender("popularity").fit(train), test, k=3)
    assert (found.disliked.tolist(), found.reviewed.tolist()) == ([1], [2])


def test_a_wrong_method_or_value_is_named():
    with pytest.raises(GoldspanError, match="no method 'svd'"):
        make_recommender("svd")
    with pytest.raises(GoldspanError, match="penalty"):
        make_recommender("ease", {"penalty": "-1"})


def test_none_leaves_a_setting_to_be_tuned():
    settings = make_recommender("biases", {"user-damping": "none", "item_damping": "3"}).settings
    assert (settings.user_damping, settings.item_damping) == (None, 3)


@pytest.fixture
def saved(films, tmp_path):
    save_recommender(make_recommender("biases").fit(films), tmp_path / "model")
    return tmp_path / "model"


def test_the_data_comes_back_from_disk(saved, films):
    np.testing.assert_equal(load_recommender(saved).data.columns(), films.columns())
    visible = [each for each in saved.iterdir() if not each.name.startswith(".")]
    assert {each.suffix for each in visible} == {".json", ".safetensors"}


def test_a_newer_format_is_refused(saved):
    (saved / "recommender.json").write_text(json.dumps({"version": 99}))
    with pytest.raises(GoldspanError, match="version 99"):
        load_recommender(saved)


@pytest.mark.parametrize("name", ["recommender.json", "values.json", "arrays.safetensors"])
def test_a_cut_off_file_is_reported(saved, name):
    (saved / name).write_bytes((saved / name).read_bytes()[:-20])
    with pytest.raises(GoldspanError, match="damaged"):
        load_recommender(saved)


def test_saving_never_costs_another_file(saved):
    model = load_recommender(saved)
    save_recommender(model, saved)
    (saved / "notes.txt").write_text("mine")
    for folder in (saved, saved.parent):
        with pytest.raises(GoldspanError, match="holds"):
            save_recommender(model, folder)
    assert (saved / "notes.txt").read_text() == "mine"
