"""The advice follows from what the last round gained."""

import numpy as np
import pytest

from goldspan.workflows.project.advice import judge_last_round
from goldspan.workflows.project.history import Candidate, Scored


def scored(rounds, right):
    """A source, or a model of so many rounds, that has each review right or wrong."""
    candidate = Candidate(name=f"model-{rounds}", digest="", labels=[], rounds=["round"] * rounds)
    return Scored(candidate, np.array([(2.0 * each, 2.0) for each in right]))


@pytest.mark.parametrize(
    ("before", "after", "rounds", "action", "words"),
    [
        ([1, 0] * 50, [1, 1, 1, 0] * 25, 2, "go on", "the last round helped"),
        ([1, 1, 1, 0] * 25, [1, 0] * 50, 2, "check the answers", "did harm"),
        ([1, 0] * 500, [0, 1] + [1, 0] * 499, 2, "stop", "gained less than 0.02"),
        ([1, 0] * 50, [0, 1] * 5 + [1, 0] * 45, 2, "enlarge the test", "too small to tell"),
        ([1, 0] * 100, [0, 1] * 5 + [1, 0] * 95, 2, "go on", "One more will show the trend"),
        ([1, 0] * 5, [1, 0] * 5, 2, "enlarge the test", "with 10 reviews, is too small"),
        ([1, 0] * 50, [1, 0] * 50, 1, "go on", "One round shows no trend"),
    ],
)
def test_the_advice(before, after, rounds, action, words):
    advice = judge_last_round([scored(rounds - 1, before), scored(rounds, after)], "next")
    assert advice.action == action and words in advice.text


@pytest.mark.parametrize(("gained", "action"), [(2, "stop"), (8, "go on")])
def test_two_rounds_decide_what_one_leaves_open(gained, action):
    before, after = [1, 0] * 100, [0, 1] * 5 + [1, 0] * 95
    first = before[: -2 * gained] + [0] * (2 * gained)
    advice = judge_last_round([scored(1, first), scored(2, before), scored(3, after)], "next")
    assert advice.action == action and f"together gained +{gained / 200:.3f}" in advice.text
