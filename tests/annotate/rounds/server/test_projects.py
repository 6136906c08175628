"""Answers survive changes to the projects, the team and the server."""

import json
import shutil
from collections import Counter
from pathlib import Path

import pytest

from goldspan.annotate.rounds.push import project_settings
from goldspan.annotate.rounds.store import Round
from goldspan.workflows.annotation.rounds import adjudicate_round, open_round, pull_round
from goldspan.workflows.annotation.studio import start_studio
from goldspan.workflows.answers import load_answers

from .calls import export, project_of, sign_up, work

pytestmark = pytest.mark.server


def test_a_copy_that_holds_a_draft_is_not_deleted(api, silver, tmp_path):
    (person,) = open_round(silver, tmp_path / "copies", ["a"], size=1).people
    copies = [{"data": export(api, person.link)[0]["data"]}] * 2
    api.post(f"/api/projects/{project_of(person.link)}/import", json=copies).raise_for_status()
    started = export(api, person.link)[1]["id"]
    api.post(f"/api/tasks/{started}/drafts", json={"result": []}).raise_for_status()
    open_round(silver, tmp_path / "copies", ["a"], size=1)
    assert [task["id"] for task in export(api, person.link)] == [started]


def test_answers_outlive_their_tasks_and_projects(cli, studio, api, silver, tmp_path):
    folder = tmp_path / "deleted"
    command = ["round", "open", silver, folder, "--annotators", "a,b", "--size", 3, "--json"]
    links = [person["link"] for person in json.loads(cli(*command).stdout)["people"]]
    second = sign_up(studio, "ann05@example.org")
    assert (work(api, links[0]), work(second, links[1], count=1)) == (3, 1)
    assert pull_round(folder).answers == 4
    api.delete(f"/api/tasks/{export(api, links[0])[0]['id']}/").raise_for_status()
    api.delete(f"/api/projects/{project_of(links[1])}/").raise_for_status()
    status = pull_round(folder)
    assert status.answers == 4 and "b has no project" in status.notes[0]
    links = [person["link"] for person in json.loads(cli(*command).stdout)["people"]]
    assert [len(export(api, link)) for link in links] == [2, 2]


def test_a_team_changes_midway_and_a_visitor_takes_no_task(cli, studio, api, silver, tmp_path):
    folder = tmp_path / "midway"
    (person,) = open_round(silver, folder, ["ann07"], size=4, blind=0.5).people
    api.get(f"/api/projects/{project_of(person.link)}/next/").raise_for_status()
    client = sign_up(studio, "ann07@example.org")
    assert work(client, person.link, count=2) == 2
    tasks = export(api, person.link)
    assert [len(task["annotations"]) for task in tasks] == [1, 1, 0, 0]
    skip = {"result": [], "was_cancelled": True}
    client.post(f"/api/tasks/{tasks[2]['id']}/annotations/", json=skip).raise_for_status()
    client.post(f"/api/tasks/{tasks[3]['id']}/drafts", json={"result": []}).raise_for_status()
    (person,) = pull_round(folder).people
    assert (person.answered, person.skipped, person.drafts, person.seconds) == (2, 1, 1, 40)
    for _ in range(2):
        cli("round", "replace", folder, "ann07", "ann08")
        cli("round", "add", folder, "ann09")
    newcomers = pull_round(folder).people[1:]
    done = [work(sign_up(studio, f"{one.annotator}@example.org"), one.link) for one in newcomers]
    assert done == [2, 4]
    pull_round(folder)
    answers = load_answers(folder)
    assert set(Counter(vote.id for vote in answers.votes).values()) == {2}
    unmarked = {(vote.id, vote.annotator) for vote in answers.votes if not vote.spans}
    assert answers.blind == unmarked and len(unmarked) == 4


def test_a_pull_gives_back_what_a_visitor_answered(studio, api, silver, tmp_path):
    (person,) = open_round(silver, tmp_path / "visited", ["ann06"], size=3).people
    owner = sign_up(studio, "ann06@example.org")
    assert (work(api, person.link, count=1), work(owner, person.link)) == (1, 2)
    pull_round(tmp_path / "visited")
    assert work(owner, person.link) == 1
    assert api.get(f"/api/projects/{project_of(person.link)}/").json()["finished_task_number"] == 3


def test_a_project_of_version_1_gets_no_task_that_its_page_cannot_show(api, tmp_path):
    stored = Path(__file__).parents[3] / "stored/v1/round"
    folder = shutil.copytree(
        stored, tmp_path / "old", ignore=shutil.ignore_patterns("bo.json", "pulled.jsonl")
    )
    round_, old = Round(folder), {"label_config": (stored / "import/config.xml").read_text()}
    settings = project_settings(round_, round_.assignment_of("bo")) | old
    project = api.post("/api/projects/", json=settings | {"model_version": "goldspan"}).json()["id"]
    api.post(
        f"/api/projects/{project}/import", json=json.loads((stored / "import/bo.json").read_text())
    )
    round_.plan.offline = False
    round_.save()
    assert work(api, f"/projects/{project}/", lambda result: [], count=1) == 1

    _, bo, chief = adjudicate_round(folder, "chief").people
    assert (bo.answered, project_of(bo.link), len(export(api, chief.link))) == (1, project, 1)
    api.delete(f"/api/tasks/{export(api, bo.link)[-1]['id']}/").raise_for_status()
    _, bo, _ = adjudicate_round(folder).people
    assert project_of(bo.link) != project and work(api, bo.link) == 3
    assert pull_round(folder).people[1].answered == 4


@pytest.mark.parametrize("kind", ["JSON", "JSON_MIN", "CSV"])
def test_offline_files_go_through_a_server_and_come_back(cli, api, silver, tmp_path, kind):
    folder = tmp_path / "offline"
    open_round(silver, folder, ["ann01"], size=3, blind=0, offline=True)
    settings = {"title": "By hand", "label_config": (folder / "import/config.xml").read_text()}
    project = api.post("/api/projects/", json=settings).json()["id"]
    upload = {"file": ("ann01.json", (folder / "import/ann01.json").read_bytes())}
    api.post(f"/api/projects/{project}/import", files=upload)
    link = f"/projects/{project}/"
    work(api, link, count=1)
    work(api, link, lambda result: [], count=1)
    download = tmp_path / ("download.csv" if kind == "CSV" else "download.json")
    query = {"exportType": kind, "download_all_tasks": True}
    download.write_bytes(api.get(f"/api/projects/{project}/export", params=query).content)
    cli("round", "pull", folder, download)
    for source in (folder, download):
        votes = load_answers(source).votes
        assert [(vote.annotator, len(vote.spans)) for vote in votes] == [("ann01", 3), ("ann01", 0)]
        assert votes[0].spans[0].polarity == "negative"


def test_a_restart_keeps_the_links_and_the_work(cli, studio, api, silver, tmp_path):
    folder = tmp_path / "restart"
    (person,) = open_round(silver, folder, ["a"], size=2).people
    work(api, person.link)
    assert "Stopped" in cli("studio", "stop").stderr
    assert "not running" in cli("studio", "status").stdout
    assert "from the last pull" in cli("round", "status", folder).stderr
    assert start_studio() == studio
    assert pull_round(folder).answers == 2
