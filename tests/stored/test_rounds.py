"""An offline round of version 1, with its answers."""

import json

import goldspan
from goldspan import Link

ANN = "ann@example.org"


def test_a_round_keeps_every_answer(v1):
    votes = goldspan.load_answers(v1 / "round").votes
    assert {(vote.id, vote.annotator): len(vote.spans) for vote in votes} == {
        **{(key, name): 2 for key in ("r46", "r0", "r43", "r39") for name in (ANN, "bo")},
        ("r46", "bo"): 0,
        ("r39", "bo"): 0,
    }
    vote = next(vote for vote in votes if (vote.id, vote.annotator) == ("r43", "bo"))
    assert [(span.label, span.polarity) for span in vote.spans] == [
        ("Feature", "positive"),
        ("Opinion", None),
    ]
    assert vote.links == [Link(0, 1, "positive")]


def test_a_round_knows_its_team_and_pulls_nothing_twice(v1):
    status = goldspan.pull_round(v1 / "round")
    assert (status.offline, status.reviews, status.answers, status.new) == (True, 4, 8, 0)
    people = [(each.annotator, each.answered, each.blind) for each in status.people]
    assert people == [(ANN, 4, 0), ("bo", 4, 1)]


def test_a_round_is_curated(v1):
    goldspan.curate(v1 / "round", v1 / "gold.jsonl", auto=True)
    gold = {review.id: review for review in goldspan.read_reviews(v1 / "gold.jsonl")}
    assert sorted(gold) == ["r0", "r39", "r43", "r46"]
    assert (gold["r0"].user, gold["r0"].links) == ("u0", [Link(0, 1, "negative")])


def test_a_round_is_adjudicated_on_todays_page(v1):
    folder = v1 / "round"
    assert goldspan.adjudicate_round(folder, "chief").new == 2
    tasks = json.loads((folder / "import/chief.disputes.json").read_text())
    value = {"start": 0, "end": 3, "labels": ["Feature (neutral)"]}
    ruling = [{"id": "new", "from_name": "goldspan_label", "type": "labels", "value": value}]
    for number, task in enumerate(tasks, 100):
        task["annotations"] = [{"id": number, "completed_by": 9, "result": ruling}]
    (folder / "exports/chief.json").write_text(json.dumps(tasks))
    assert goldspan.pull_round(folder).new == 2
    gold = {review.id: review for review in goldspan.curate(folder, v1 / "gold.jsonl").gold}
    assert [(span.end, span.polarity) for span in gold["r46"].spans] == [(3, "neutral")]
    assert gold["r0"].links == [Link(0, 1, "negative")]
    assert json.loads((folder / "round.json").read_text())["v"] == 2
