import re
from collections import Counter

import pytest

from goldspan.corpora import GoldspanError
from goldspan.recommend.core.base import Part
from goldspan.recommend.explain.claims import Claims
from goldspan.recommend.explain.evidence import AspectCounts, Evidence
from goldspan.recommend.explain.phrases import aspect_phrase, of
from goldspan.recommend.explain.reasons import Explainer
from goldspan.recommend.registry import METHODS
from goldspan.workflows.recommend.fit import fit_recommender, load_recommender

QUICK = {"gat": {"epochs": 2}}


@pytest.fixture(scope="module")
def advisor(folder):
    return load_recommender(folder)


def recount(reason, user, item, records):
    """What the reason should say, from the input alone."""
    of_item = [each for each in records if each["item"] == item]
    of_user = [each for each in records if each["user"] == user]
    liked = [each for each in of_item if each["rating"] >= 4]
    if reason.kind in ("aspect", "want", "praise", "complaint"):
        said = Counter(each["meta"]["verdicts"].get(reason.about) for each in of_item)
        return {
            "named": len(of_item) - said[None],
            "praised": said["positive"],
            "faulted": said["negative"],
            "own": sum(reason.about in each["meta"]["verdicts"] for each in of_user),
            "written": len(of_user),
        }
    if reason.kind == "item":
        others = {each["user"] for each in records if each["item"] == reason.about}
        [own] = [each for each in of_user if each["item"] == reason.about]
        assert reason.text.startswith("you liked") and own["rating"] >= 4
        return {
            "both": sum(each["user"] in others for each in of_item),
            "liked": sum(each["user"] in others for each in liked),
        }
    if reason.kind == "user":
        theirs = {each["item"] for each in records if each["user"] == reason.about}
        return {"shared": sum(each["item"] in theirs for each in of_user)}
    leanings = [Counter(each["meta"]["verdicts"].values()) for each in of_item]
    return {
        "reviews": len(of_item),
        "rated": len(of_item),
        "liked": len(liked),
        "people": len(liked),
        "lately": 0,
        "warm": sum(said["positive"] > said["negative"] for said in leanings),
        "judged": sum(said["positive"] != said["negative"] for said in leanings),
    }


def check(advice, records):
    by_id = {each["id"]: each for each in records}
    for found in advice:
        assert found.reasons
        for reason in (*found.reasons, *found.reviewers_say):
            true = recount(reason, advice.user, found.item, records)
            assert reason.counts == {name: true[name] for name in reason.counts}, reason
            stated = re.findall(r"(?<![\w.])(?<!Film )\d+(?![\d.])", reason.text)
            assert set(map(int, stated)) <= set(reason.counts.values()), reason
            if reason.quote:
                source = by_id[reason.quote.review]
                assert reason.quote.text in source["text"]
                assert (source["item"], source["user"]) == (found.item, reason.quote.user)
                if "praised" in true:
                    praised, faulted = true["praised"], true["faulted"]
                    word = "superb" if praised > faulted else "dreadful" if faulted else "there"
                    assert f"The {reason.about} is {word}" in reason.quote.text
                else:
                    assert source["rating"] >= 4


@pytest.mark.parametrize("method", METHODS)
def test_counts_and_quotes_are_those_of_the_input(records, method):
    advisor = fit_recommender(records, method=method, settings=QUICK.get(method))
    data, lists = advisor.model.data, list(advisor.top_all(advisor.users[:12], 5))
    for advice in lists:
        check(advice, records)
        assert not {each.item for each in advice} & {
            each["item"] for each in records if each["user"] == advice.user
        }
    for found in lists[0]:
        parts = advisor.model.parts(data.user_index[lists[0].user], data.item_index[found.item])
        for reason in found.reasons:
            real = [part.value for part in parts if part.kind == reason.kind]
            assert reason.kind == "base" or pytest.approx(reason.weight, abs=1e-4) in [
                *real,
                sum(real),
            ]
    if method == "blend":
        reasons = [reason for advice in lists for each in advice for reason in each.reasons]
        assert any(reason.kind == "aspect" and reason.quote for reason in reasons)


def test_a_wish_finds_the_items_that_are_praised_for_it(advisor, records):
    advice = advisor.top(want="Acting", k=24)
    check(advice, records)
    assert {int(each.item[1:]) % 4 for each in advice.recommendations[:4]} == {1}
    assert "praise it" in advice[0].reasons[0].text
    assert all(
        2 * each.reasons[0].counts["praised"] > each.reasons[0].counts["named"] for each in advice
    )
    assert len(advice) < 24 and advice.note == "Nothing else meets this wish."


def test_what_is_avoided_is_left_out_whether_praised_faulted_or_untagged(advisor):
    gory = {"i00", "i04", "i08"}
    assert gory & {each.item for each in advisor.top(want="music", k=6)}
    assert {each.item for each in advisor.top(avoid="gore", k=24)} == set(advisor.items) - gory
    assert not gory & {each.item for each in advisor.top(want="music", avoid="gore", k=6)}
    assert "i08" not in {each.item for each in advisor.top(avoid="bucket", k=24)}


def test_wishes_go_on_top_of_a_history(advisor, records):
    seen = {each["item"] for each in records if each["user"] == "u00"}
    advice = advisor.top("u00", 30, want=["acting"])
    check(advice, records)
    assert {each.item for each in advice} == {
        each.item for each in advisor.top(k=30, want="acting")
    } - seen
    assert int(advice[0].item[1:]) % 4 == 1
    spared = [each.item for each in advisor.top("u01", 30) if each.item > "i08"]
    assert [e.item for e in advisor.top("u01", 30, avoid="gore") if e.item > "i08"] == spared


@pytest.mark.parametrize(
    ("preferences", "message"),
    [
        ({"want": "visulas"}, "'visulas'. Try 'visuals'"),
        ({"avoid": "goree"}, "'goree'. Try 'gore'"),
        ({"want": "plot, acting", "avoid": "plots"}, "both wanted and avoided"),
    ],
)
def test_unknown_and_clashing_preferences_are_refused(advisor, preferences, message):
    with pytest.raises(GoldspanError, match=message):
        advisor.top(**preferences)


def test_similar_items_say_what_they_share(advisor, records):
    advice = advisor.similar("film 05", 3)
    assert advice.like == "i05" and {int(each.item[1:]) % 4 for each in advice} == {1}
    for each in advice:
        users = Counter(r["user"] for r in records if r["item"] in ("i05", each.item))
        assert each.reasons[0].counts["both"] == sum(count == 2 for count in users.values())


@pytest.mark.parametrize(
    ("found", "aspect", "phrase"),
    [
        ((16, 14, 1), "soundtrack", "14 of 16 reviewers who mention it praise it"),
        ((1, 1, 0), "strings", "the one reviewer who mentions them praises them"),
        ((2, 0, 2), "bass", "both reviewers who mention it fault it"),
        ((2, 2, 0), "zoom lens", "both reviewers who mention it praise it"),
        ((3, 2, 0), "Al Pacino", "2 of 3 reviewers who mention Al Pacino approve"),
    ],
)
def test_verdicts_never_overstate(found, aspect, phrase):
    assert aspect_phrase(AspectCounts(*found), aspect) == phrase


def test_none_is_said_plainly():
    assert of(0, 3, "person", "who rated it", "like") == "none of 3 people who rated it likes"


@pytest.mark.parametrize("typed", ["battery", "Batteries"])
def test_a_wish_may_be_singular_or_plural(typed):
    spans = [{"start": 5, "end": 12, "label": "Feature", "polarity": "positive"}]
    given = [
        {"item": "a", "text": "Good battery.", "spans": spans},
        {"item": "b", "text": "It eats batteries.", "spans": []},
        {"item": "c", "text": "It has a batter bowl.", "spans": []},
    ]
    advisor = fit_recommender(given, method="popularity")
    assert advisor.top(want=typed)[0].reasons[0].counts["praised"] == 1
    assert [each.item for each in advisor.top(avoid=typed)] == ["c"]


def test_warmth_is_quoted_from_a_review_that_is_counted_as_warm():
    spans = [{"start": 5, "end": 9, "label": "Feature", "polarity": "positive"}]
    given = [
        {"user": "u1", "item": "a", "rating": 2, "text": "Good tone.", "spans": spans},
        {"user": "u2", "item": "a", "rating": 5, "text": "It came today.", "spans": []},
    ]
    model = fit_recommender(given, method="popularity").model
    explainer = Explainer(Claims(Evidence(model.data, model.aspects)))
    [reason], _ = explainer.explain(-1, 0, [Part("sentiment", 1.0)], [], 3)
    assert (reason.counts, reason.quote) == ({"judged": 1, "warm": 1}, None)
