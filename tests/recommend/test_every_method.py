"""What holds for every registered method."""

import json
import subprocess
import sys
from dataclasses import replace

import msgspec
import numpy as np
import pytest

from goldspan.corpora import GoldspanError
from goldspan.nets.search_space import Choice
from goldspan.recommend import (
    METHODS,
    UNKNOWN,
    build_dataset,
    load_recommender,
    make_recommender,
    measure_ranking,
    rating_errors,
    save_recommender,
)
from goldspan.recommend.advisor import Advisor
from goldspan.recommend.core.base import PART_KINDS
from goldspan.recommend.core.splits import held_out

IMPERSONAL = {"popularity", "recent", "biases"}


def fit(name, data):
    return make_recommender(name).fit(data, seed=3)


def everyone(model):
    return np.arange(len(model.data.users))


@pytest.fixture(scope="module")
def models(film_split):
    fitted = {}
    return lambda name: fitted.get(name) or fitted.setdefault(name, fit(name, film_split.train))


@pytest.fixture(params=METHODS)
def name(request):
    return request.param


@pytest.fixture
def model(name, models):
    return models(name)


def test_it_knows_its_name(name, model):
    assert model.name == name


def test_it_scores_the_whole_catalogue(model):
    scores = model.scores([0, UNKNOWN, 5])
    assert scores.shape == (3, 46)
    assert np.isfinite(scores).all()
    assert (np.ptp(scores, axis=1) > 0).all()
    assert model.scores([]).shape == (0, 46)


def test_batching_and_asking_again_change_nothing(model):
    together = model.scores(everyone(model))
    model.top(everyone(model))
    for user in (0, 17, 89):
        np.testing.assert_allclose(model.scores([user])[0], together[user], rtol=1e-4, atol=1e-5)


def test_the_top_is_the_best_of_the_unseen(model):
    items, values = model.top(everyone(model), 5)
    scores = np.where(model.data.seen.toarray() > 0, -np.inf, model.scores(everyone(model)))
    np.testing.assert_allclose(values, -np.sort(-scores)[:, :5], rtol=1e-4, atol=1e-5)
    np.testing.assert_allclose(values, np.take_along_axis(scores, items, 1), rtol=1e-4, atol=1e-5)


def test_a_long_list_ends_when_the_unseen_run_out(model):
    (items,), _ = model.top([0], 1000)
    unseen = np.flatnonzero(model.data.seen[[0]].toarray()[0] == 0)
    assert sorted(items[: len(unseen)]) == unseen.tolist()
    assert (items[len(unseen) :] == UNKNOWN).all()


def test_parts_add_up_to_the_score(model):
    for user in (0, 40, UNKNOWN):
        for item, score in enumerate(model.scores([user])[0]):
            parts = model.parts(user, item)
            assert sum(part.value for part in parts) == pytest.approx(score, rel=1e-3, abs=1e-4)
            assert {part.kind for part in parts} <= PART_KINDS.keys()
            for part in parts:
                if part.kind == "item" and part.index is not None:
                    assert model.data.seen[user, part.index]


def test_it_finds_the_camps(name, model, models, film_split):
    ndcg = measure_ranking(model, film_split.test).ndcg.mean()
    popular = measure_ranking(models("popularity"), film_split.test).ndcg.mean()
    assert ndcg > (0.1 if name in IMPERSONAL else 1.3 * popular)


def test_ratings_beat_the_mean_and_stay_on_the_scale(model, film_split):
    assert (
        np.sqrt(np.mean(rating_errors(model, film_split.test) ** 2)) < film_split.test.rating.std()
    )
    ratings = model.predict([0, UNKNOWN, 0, UNKNOWN, 0], [1, 1, UNKNOWN, UNKNOWN, 45])
    assert ((ratings >= 1) & (ratings <= 5)).all()


def test_similar_items_are_of_the_same_camp(model):
    same = []
    for item in range(30):
        items, similarity = model.similar(item, 3)
        assert item not in items
        assert (np.diff(similarity) <= 0).all()
        same += [other % 3 == item % 3 for other in items]
    assert len(same) > 60
    assert np.mean(same) > 0.8


def test_wishes_steer_someone_with_no_history(model):
    def camps(k, **preferences):
        return {int(each.item[1:]) % 3 for each in Advisor(model).top(k=k, **preferences)}

    assert camps(5, want="soundtrack") == {0}
    assert camps(5, want="Horror") == camps(3, want="monsters") == {1}
    assert camps(10, want="plot", avoid=["gore", "monsters"]) == {0, 2}


def test_a_lists_parts_add_up_too(model):
    for user in (0, UNKNOWN):
        (items,), (scores,) = model.top([user], 5)
        found = model.list_parts(user, items.tolist())
        totals = [sum(part.value for part in parts) for parts in found]
        assert totals == pytest.approx(scores, rel=1e-3, abs=1e-4)


def test_saving_changes_no_answer(model, tmp_path):
    save_recommender(model, tmp_path / "model")
    loaded = load_recommender(tmp_path / "model")
    users = everyone(model)
    np.testing.assert_array_equal(loaded.scores(users), model.scores(users))
    np.testing.assert_array_equal(
        loaded.predict(users, users % 46), model.predict(users, users % 46)
    )
    np.testing.assert_array_equal(loaded.similar(2), model.similar(2))
    assert loaded.parts(1, 4) == model.parts(1, 4)
    assert loaded.settings == model.settings


def test_answering_imports_no_heavy_library(models, tmp_path):
    for name in METHODS:
        save_recommender(models(name), tmp_path / name)
    script = """
import json, pathlib, sys
from goldspan.recommend import load_recommender
for folder in pathlib.Path(sys.argv[1]).iterdir():
    model = load_recommender(folder)
    model.top([0]), model.parts(0, 1), model.similar(0), model.predict([0], [1])
print(json.dumps(sorted({"torch", "sklearn", "implicit", "spacy", "pandas"} & set(sys.modules))))
"""
    done = subprocess.run([sys.executable, "-c", script, tmp_path], capture_output=True, check=True)
    assert json.loads(done.stdout) == []


def test_other_test_reviews_move_no_score(name, model, films, film_reviews):
    """This also shows that a second fit with the same seed gives the same model."""
    held = held_out(films, "random", 0.2, seed=1)
    changed = [
        msgspec.structs.replace(
            review,
            text=review.text.replace("plot", "zoom") + " Quite unheard-of words.",
            rating=6 - review.rating,
            time=5,
            item=f"new{row}" if row % 2 else review.item,
        )
        if held[row]
        else review
        for row, review in enumerate(film_reviews)
    ]
    tags = dict(zip(films.items, films.tags, strict=True))
    other = fit(name, build_dataset(changed, {"monster": "creature"}, tags=tags).take(~held))
    users = everyone(model)
    np.testing.assert_array_equal(other.scores(users), model.scores(users))
    np.testing.assert_array_equal(
        other.predict(users, users % 46), model.predict(users, users % 46)
    )


def test_it_needs_no_ratings_text_or_times(name, film_split):
    train = film_split.train.take(np.arange(160)).without_text()
    nothing = np.full(len(train), np.nan)
    bare = replace(train, rating=nothing, time=nothing, liked=np.ones(len(train), bool))
    model = fit(name, bare)
    assert np.isfinite(model.scores(everyone(model))).all()
    assert np.isnan(model.predict([0], [1])).all()


@pytest.mark.parametrize(
    "rows",
    [
        [("u1", "a", 5)],
        [("u1", "a", 1), ("u2", "b", 1), ("u2", "c", 2)],
        [(None, "a", 5, "A fine plot."), (None, "b", 1, "A dull plot.")],
        [("u1", "a", "fresh"), ("u1", "b", "rotten"), ("u2", "a", "fresh"), ("u3", "c", None)],
    ],
    ids=["one review", "nothing liked", "no users", "verdicts"],
)
def test_next_to_no_data_still_gives_answers(name, rated, rows):
    model = fit(name, rated(*rows, scale="1-5"))
    users = [*everyone(model), UNKNOWN]
    assert np.isfinite(model.scores(users)).all()
    assert np.isfinite(model.predict(users, [0] * len(users))).all()
    assert model.top([UNKNOWN], 1)[0].tolist() == [[0]]
    assert 0 not in model.similar(0)[0]
    advisor = Advisor(model)
    for advice in (*advisor.top_all([*advisor.users, None]), advisor.similar("a")):
        assert all(each.reasons for each in advice)
        assert not {(advice.user, each.item) for each in advice} & {r[:2] for r in rows if r[0]}


def test_its_search_space_holds_real_settings(name):
    for key, values in make_recommender(name).space.items():
        for value in values.values if isinstance(values, Choice) else (values.low, values.high):
            assert getattr(make_recommender(name, {key: value}).settings, key) == value
    with pytest.raises(GoldspanError, match="no setting 'colour'"):
        make_recommender(name, {"colour": "red"})
