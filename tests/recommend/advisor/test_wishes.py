"""A wish is a requirement, and is matched by meaning and by category."""

import pytest

from goldspan.workflows.recommend.fit import fit_recommender


def advisor_of(items=None, **texts):
    given = [
        {"item": item, "spans": []} | (each if isinstance(each, dict) else {"text": each})
        for item, each in texts.items()
    ]
    return fit_recommender(given, items=items, method="popularity")


def listed(advisor, **wishes):
    return [each.item for each in advisor.top(**wishes)]


def test_what_nothing_meets_is_said():
    advisor = advisor_of(a="A cheap tuner.", b="A fine strap.", c="A long cable.")
    advice = advisor.top(want="tuner", avoid="cheap")
    assert not advice.recommendations and advice.to_frame().empty
    assert str(advice).endswith(
        "Nothing meets all these wishes. One at a time, want tuner: 1 item; avoid cheap: 2 items."
    )


def test_a_subject_is_avoided_under_other_names_unless_it_is_denied():
    advisor = advisor_of(
        a="A tale of wife beating.", b="There is no violence.", c="A picnic.", d=""
    )
    assert set(listed(advisor, avoid="violence")) == {"b", "c"}


def test_a_want_is_met_by_a_word_that_praises_it():
    advisor = advisor_of(
        a="It was spotless.", b="It was filthy.", c="It was not spotless.", d="Hm."
    )
    assert listed(advisor, want="cleanliness") == ["a"]


def test_a_category_needs_no_word():
    a, b = (
        {"text": f"Visit {n}.", "aspect_categories": [{"category": "staff_care", "polarity": side}]}
        for n, side in enumerate(["positive", "negative"])
    )
    advisor = advisor_of(a=a, b=b, c="Another visit.")
    assert listed(advisor, want="staff care") == ["a"]
    assert set(listed(advisor, avoid="staff care")) == {"a", "c"}


def test_to_name_a_title_is_not_to_use_its_words():
    face = {"title": "Funny Face", "text": "Funny Face is a dance film."}
    assert listed(advisor_of(a=face, b="So funny."), want="funny") == ["b"]


@pytest.mark.parametrize("order", ["abc", "cba"])
def test_a_tag_goes_before_a_longer_tag_and_that_before_a_title(order):
    facts = [("Comedy Club", "drama"), ("Two", "dark comedy"), ("Three", "comedy")]
    items = [
        {"item": item, "title": title, "genres": tag}
        for item, (title, tag) in zip(order, facts, strict=True)
    ]
    rated = {"rating": 5, "text": ""}
    assert listed(advisor_of(items, a=rated, b=rated, c=rated), want="comedy") == list(order[::-1])
