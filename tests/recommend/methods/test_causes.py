"""A reason is a cause: without it, the item's score falls. What is disliked is no reason."""

from dataclasses import replace

import numpy as np
import pytest

from goldspan.recommend import make_recommender
from goldspan.recommend.advisor import Advisor
from goldspan.recommend.core.dataset import MentionTable
from goldspan.recommend.methods.blend import model as blend

USERS = np.arange(90)


@pytest.fixture(scope="module")
def model(films):
    return make_recommender().fit(films)


@pytest.fixture(scope="module")
def told(model):
    """Every reason of every list, with the indexes of its user and item."""
    users, items = model.data.user_index, model.data.item_index
    return [
        (users[advice.user], items[each.item], reason)
        for advice in Advisor(model).top_all(k=8, reasons=9)
        for each in advice
        for reason in each.reasons
    ]


def with_sentiment(data, rows, value):
    score = np.where(rows[data.mentions.row], np.nan_to_num(value), data.mentions.score)
    return replace(
        data,
        sentiment=np.where(rows, value, data.sentiment),
        mentions=data.mentions._replace(score=score),
    )


def without_cause(data, user, item, reason):
    own, theirs = data.user == user, data.item == item
    if reason.kind in ("item", "alike"):
        return data.take(~(own & (data.item == data.item_index[reason.about])), renumber=False)
    if reason.kind == "aspect":
        named = data.mention_aspect == data.aspects.index(reason.about)
        kept = ~(own[data.mentions.row] & named)
        return replace(data, mentions=MentionTable(*(each[kept] for each in data.mentions)))
    if reason.kind == "tag":
        return replace(data, tags=[[] if n == item else each for n, each in enumerate(data.tags)])
    if reason.kind == "quality":
        return replace(data, rating=np.where(theirs, np.nan, data.rating))
    return with_sentiment(data, theirs, np.nan)


@pytest.mark.parametrize("kind", ["item", "alike", "aspect", "tag", "quality", "sentiment"])
def test_without_its_cause_an_item_falls(model, told, kind, monkeypatch):
    monkeypatch.setattr(blend, "fit_weights", lambda *arguments: model.weights)
    cases = [case for case in told if case[2].kind == kind]
    assert len(cases) >= 4
    for user, item, reason in cases[:: len(cases) // 4][:4]:
        other = make_recommender().fit(without_cause(model.data, user, item, reason))
        assert other.scores([user])[0, item] < model.scores([user])[0, item], reason


def test_no_reason_rests_on_a_dislike_or_a_minority(model, told):
    for user, _, reason in told:
        counts = reason.counts
        if reason.kind in ("item", "alike"):
            assert model.data.likes[user, model.data.item_index[reason.about]]
        for some, everyone in (("liked", "both"), ("liked", "rated"), ("praised", "named")):
            assert everyone not in counts or 2 * counts[some] > counts[everyone]
        assert reason.kind == "base" or reason.weight > 0


def test_the_order_of_ids_says_nothing(films, model):
    last = len(films.items) - 1
    place = np.random.default_rng(0).permutation(last + 1)
    back = np.argsort(place).tolist()
    shuffled = replace(
        films,
        item=place[films.item],
        tags=[films.tags[each] for each in back],
        listed=films.listed[back],
    )
    scores = make_recommender().fit(shuffled).scores(USERS)[:, place]
    good = ~films.disliked_items
    assert np.corrcoef(scores[:, good].ravel(), model.scores(USERS)[:, good].ravel())[0, 1] > 0.98


@pytest.mark.parametrize("change", ["ratings", "text beside good ratings", "text alone"])
def test_an_item_that_everyone_pans_leaves_the_lists(films, model, change):
    favourite = np.bincount(model.top(USERS, 3)[0].ravel()).argmax()
    rows = films.item == favourite
    panned = with_sentiment(films, rows, -1.0)
    if change == "ratings":
        panned = replace(films, rating=np.where(rows, 1, films.rating), liked=films.liked & ~rows)
    elif change == "text alone":
        panned = panned.without_ratings()
    assert favourite not in make_recommender().fit(panned).top(USERS, 3)[0]


def test_an_item_that_most_dislike_comes_last_and_with_a_caveat(model):
    advice = Advisor(model).top("u00", 46)
    disliked = [model.data.disliked_items[model.data.item_index[each.item]] for each in advice]
    assert any(disliked) and disliked == sorted(disliked)
    assert [
        any(said.kind == "caveat" for said in each.reviewers_say) for each in advice
    ] == disliked
