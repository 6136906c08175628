"""Rounds through a proxy that injects faults."""

import socket
import subprocess
import sys
from collections import Counter

import httpx
import pytest

from goldspan.annotate.label_studio.client import Credentials, ServerError
from goldspan.workflows.annotation.rounds import open_round
from goldspan.workflows.answers import load_answers

from .calls import project_of, projects_named, work

pytestmark = pytest.mark.server


@pytest.mark.parametrize("reply", [httpx.Response(502, text="Bad Gateway"), None])
def test_a_lost_reply_duplicates_nothing(proxy, api, token, silver, tmp_path, reply):
    def lose_replies_to_posts(request, forward):
        answer = forward()
        return reply if request.startswith("POST") else answer

    proxy.fault, name = lose_replies_to_posts, "gateway" if reply else "dropped"
    open_round(
        silver, tmp_path / name, ["a", "b"], size=5, credentials=Credentials(proxy.url, token)
    )
    assert [project["task_number"] for project in projects_named(api, name)] == [5, 5]


def test_an_import_that_lands_after_its_retry_began_duplicates_nothing(
    proxy, api, token, silver, tmp_path
):
    held = []

    def hold_the_first_import(request, forward):
        if not request.endswith("/import"):
            return forward()
        held.append(forward)
        if len(held) == 1:
            return None
        held[0]()
        return forward()

    proxy.fault = hold_the_first_import
    credentials = Credentials(proxy.url, token)
    open_round(silver, tmp_path / "late", ["a"], size=5, credentials=credentials)
    assert len(held) == 2
    assert [project["task_number"] for project in projects_named(api, "late")] == [5]


def test_a_silent_server_is_given_up(silver, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(ServerError, match="ReadTimeout"):
            open_round(
                silver, tmp_path / "r", ["a"], credentials=Credentials(url, "0", timeout=0.2)
            )


def test_a_killed_open_carries_on(proxy, cli, api, token, silver, tmp_path, monkeypatch):
    seen = Counter()

    def kill_after_the_second_project(request, forward):
        answer = forward()
        seen[request] += 1
        if seen["POST /api/projects/"] < 2:
            return answer
        return process.kill()

    monkeypatch.setenv("LABEL_STUDIO_URL", proxy.url)
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", token)
    proxy.fault = kill_after_the_second_project
    command = ["round", "open", silver, tmp_path / "killed", "--annotators", "a,b,c", "--size", "4"]
    process = subprocess.Popen([sys.executable, "-m", "goldspan", *command])
    assert process.wait() == -9
    proxy.fault = lambda request, forward: forward()
    assert cli(*command).stdout == cli(*command).stdout
    assert [project["task_number"] for project in projects_named(api, "killed")] == [4, 4, 4]


def test_a_failed_pull_keeps_what_arrived(proxy, cli, api, token, silver, tmp_path, monkeypatch):
    folder = tmp_path / "halfway"
    people = open_round(silver, folder, ["a", "b"], size=2).people
    for person in people:
        work(api, person.link)
    broken = f"/projects/{project_of(people[1].link)}/export"
    proxy.fault = lambda request, forward: httpx.Response(502) if broken in request else forward()
    monkeypatch.setenv("LABEL_STUDIO_URL", proxy.url)
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", token)
    failure = cli("round", "pull", folder, code=1).stderr
    assert "HTTP 502" in failure and token not in failure
    assert [vote.annotator for vote in load_answers(folder).votes] == ["a", "a"]
