from dataclasses import replace

import numpy as np
import pytest

from goldspan.recommend import UNKNOWN, make_recommender

USERS = np.arange(90)


def test_words_alone_can_match_users_to_items(rated):
    """No two users share an item, and ids say nothing, so only the text can tell."""
    names = np.random.default_rng(0).permutation(120)
    data = rated(
        *(
            (f"u{n // 2:02}", f"i{names[n]:03}", 5, f"My topic{n // 2 % 10} no{n}")
            for n in range(120)
        )
    )
    topic = (np.argsort(names) // 2) % 10
    for given, least, most in ((data, 0.9, 1), (data.without_text(), 0, 0.3)):
        top = make_recommender("blend").fit(given).top(np.arange(60), 3)[0]
        assert least <= np.mean(topic[top] == np.arange(60)[:, None] % 10) <= most


def test_a_newcomer_gets_what_other_newcomers_chose(rated):
    """Regulars like the classics most of all, but those who come only once like what is new."""
    regulars = [(f"r{u}", f"old{i}", 5, "", 10**9 + i) for u in range(40) for i in range(5)]
    once = [(f"n{u}", f"new{u % 10}", 5, "", 10**9 + 10**8 + u) for u in range(200)]
    model = make_recommender("blend").fit(rated(*regulars, *once))
    (items,), (scores,) = model.top([UNKNOWN], 3)
    assert all(model.data.items[item].startswith("new") for item in items)
    assert sum(part.value for part in model.parts(UNKNOWN, items[0])) == pytest.approx(
        scores[0], abs=1e-4
    )


def test_random_parts_do_not_teach_what_is_popular_next(rated):
    """Items are in fashion one after another, and the early ones had the most reviews."""
    random = np.random.default_rng(0)
    items = np.sort(random.triangular(0, 0, 40, 3000)) + random.normal(0, 1.5, 3000)
    rows = {
        (f"u{random.integers(600)}", f"i{round(item):02}"): 10**9 + 3600 * hour
        for hour, item in enumerate(items.clip(0, 32))
    }
    data = rated(*((*pair, 5, "", time) for pair, time in rows.items()))

    def weight_of_the_latest_reviews(forward):
        return make_recommender("blend", {"forward": forward}).fit(data).weights[0, 0]

    assert weight_of_the_latest_reviews(True) > 0.5 > weight_of_the_latest_reviews(False)


def test_a_few_dated_reviews_among_undated_ones_do_no_harm(film_split):
    time = np.full(len(film_split.train), np.nan)
    time[:2] = 1e9, 2e9
    model = make_recommender("blend").fit(replace(film_split.train, time=time))
    assert np.isfinite(model.scores(USERS)).all()


def test_a_few_prolific_users_are_told_apart(rated):
    """All review the classics, and each camp of six users has 30 rare films of its own."""
    chance = np.random.default_rng(0)
    data = rated(
        *((f"u{user:02}", f"classic{n}", 5) for user in range(18) for n in range(20)),
        *(
            (f"u{user:02}", f"rare{n:02}-{user % 3}", 5)
            for user in range(18)
            for n in chance.permutation(30)[:15]
        ),
    )
    model = make_recommender("blend").fit(data)
    for user, items in enumerate(model.top(np.arange(18), 5)[0]):
        assert {data.items[item][-1] for item in items} == {str(user % 3)}
        parts = model.parts(user, items[0])
        assert sum(part.value for part in parts) == pytest.approx(
            model.scores([user])[0, items[0]], abs=1e-3
        )


def test_only_words_that_name_aspects_are_given_as_topics(films):
    model = make_recommender("blend").fit(
        replace(films, texts=[f"{text} Truly{n % 30}" for n, text in enumerate(films.texts)])
    )
    named = {word for word, topical in zip(model.words, model.topical, strict=True) if topical}
    assert "truly1" in model.words and named <= set(films.terms)
