"""A project goes through two rounds on the server, by `next` and `status` alone."""

import json

import pytest

from goldspan.annotate.label_studio.results import to_result
from goldspan.workflows.project.advance import advance_project

from ....workflows.project.simulation import TRUTH, edit, snapshot, write_project
from .calls import export, project_of, sign_up

pytestmark = pytest.mark.server
TEAM = ["pia", "quin"]


def answer_all(client, link, slips=0):
    """Give the true spans of each task that the stream offers, but miss the first Opinions."""
    while (offer := client.get(f"/api/projects/{project_of(link)}/next/")).status_code != 404:
        task = offer.json()
        result = to_result(TRUTH[task["data"]["text"]])[: 1 if (slips := slips - 1) >= 0 else None]
        answer = {"result": result, "lead_time": 90}
        client.post(f"/api/tasks/{task['id']}/annotations/", json=answer).raise_for_status()


def test_two_rounds(cli, studio, api, tmp_path):
    folder = write_project(tmp_path / "films", team=TEAM, offline=False, round_size=6, test_size=7)
    clients = {name: sign_up(studio, f"{name}@example.org") for name in TEAM}

    def work(status):
        for task in status.waiting:
            answer_all(clients[task.person], task.link, slips=task.person == TEAM[1])
        return advance_project(folder)

    status = advance_project(folder)
    test, first = (task.link for task in status.waiting if task.person == TEAM[0])
    assert [len(task["predictions"]) for task in export(api, test)] == [0] * 7

    # Before anyone has begun, other settings reach the same links.
    labels = {"Feature": "a part of the film", "Opinion": "what judges it"}
    edit(folder, schema={"guideline": "Leave out the article.", "labels": labels}, source="none")
    edit(folder, test_size=5)
    status = advance_project(folder)
    assert {test, first} < {task.link for task in status.waiting}
    assert [len(task["predictions"]) for task in export(api, first)] == [0] * 6
    page = api.get(f"/api/projects/{project_of(first)}/").json()
    assert "Leave out the article." in page["expert_instruction"]

    status = work(status)
    assert [(task.person, task.disputes, task.left) for task in status.waiting] == [
        (TEAM[0], True, 1)
    ] * 2
    status = work(status)
    assert (status.waiting, status.current) == ([], "model-1")
    status = work(work(advance_project(folder, new_round=True)))
    assert [one.rounds for one in status.scores] == [["round-1"], ["round-1", "round-2"]]

    before = snapshot(folder)
    shown = json.loads(cli("status", folder, "--json").stdout)
    assert [(one["stage"], one["answers"]) for one in shown["rounds"]] == [
        ("finished", answers) for answers in (10, 12, 12)
    ]
    assert shown["rounds"][1]["hours"] == pytest.approx(13 * 90 / 3600)
    assert (advance_project(folder).done, snapshot(folder)) == ([], before)
    secrets = studio.password, api.headers["Authorization"].split()[1], studio.invite.split("=")[1]
    for one in (*secrets, "@example.org"):
        assert not any(one.encode() in content for content in before.values())
