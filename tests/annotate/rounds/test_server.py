"""Rounds on a real Label Studio. The proxy only injects faults."""

import json
import shutil
import socket
import stat
import subprocess
import sys
import threading
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import httpx
import pytest
from playwright.sync_api import sync_playwright

from goldspan.annotate.client import Access
from goldspan.annotate.server import LocalServer
from goldspan.corpora import Link, read_reviews
from goldspan.workflows.answers import load_answers
from goldspan.workflows.rounds import open_round, pull_round
from goldspan.workflows.studio import start_studio, stop_studio

pytestmark = pytest.mark.server

PASSWORD = "a long enough password"


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GOLDSPAN_STUDIO_HOME", str(tmp_path_factory.mktemp("studio")))
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        try:
            yield start_studio(port=port)
        finally:
            stop_studio()


@pytest.fixture(autouse=True)
def studio(running, no_server, monkeypatch):
    monkeypatch.setenv("GOLDSPAN_STUDIO_HOME", running.home)
    return running


@pytest.fixture
def token(studio):
    return LocalServer().state().token


@pytest.fixture
def api(studio, token):
    with session(studio, headers={"Authorization": f"Token {token}"}) as client:
        yield client


def session(studio, **options):
    return httpx.Client(base_url=studio.url, trust_env=False, timeout=120, **options)


def post_form(client, url, **fields):
    client.get(url)
    return client.post(url, data={**fields, "csrfmiddlewaretoken": client.cookies["csrftoken"]})


def sign_up(studio, email):
    client = session(studio)
    form = {"email": email, "password": PASSWORD, "how_find_us": "Other"}
    assert post_form(client, studio.invite, **form).status_code == 302
    return client


def project_of(link):
    return int(link.split("/projects/")[1].split("/")[0])


def export(api, link, kind="JSON"):
    query = {"exportType": kind, "download_all_tasks": True}
    return api.get(f"/api/projects/{project_of(link)}/export", params=query).json()


def work(client, link, change=lambda result: result, count=99):
    """Answer the tasks that the labelling stream offers, as the editor does."""
    for done in range(count):
        offer = client.get(f"/api/projects/{project_of(link)}/next/")
        if offer.status_code == 404:
            return done
        task = offer.json()
        result = task["predictions"][0]["result"] if task["predictions"] else []
        answer = {"result": change(result), "lead_time": 20}
        client.post(f"/api/tasks/{task['id']}/annotations/", json=answer).raise_for_status()
    return count


def projects_named(api, name):
    projects = api.get("/api/projects/", params={"page_size": 1000}).json()["results"]
    return [project for project in projects if project["title"].startswith(f"{name}:")]


@pytest.fixture
def page():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "These tests need Chromium on PATH."
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1366, "height": 800})
        page.set_default_timeout(90_000)
        page.route("**/heidi-tips**", lambda route: route.abort())
        yield page
        browser.close()


def drag_over(page, words):
    left, right, middle = page.evaluate(
        """words => {
            const root = document.querySelector('.lsf-htx-richtext');
            const nodes = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
            while (!nodes.nextNode().data.includes(words));
            const range = new Range(), start = nodes.currentNode.data.indexOf(words);
            range.setStart(nodes.currentNode, start);
            range.setEnd(nodes.currentNode, start + words.length);
            const box = range.getBoundingClientRect();
            return [box.left, box.right, box.top + box.height / 2];
        }""",
        words,
    )
    page.mouse.move(left + 1, middle)
    page.mouse.down()
    page.mouse.move(right - 1, middle, steps=5)
    page.mouse.up()


def test_from_start_to_a_curated_corpus(cli, studio, silver, tmp_path, page, token):
    shown = cli("studio", "start").stdout
    assert studio.password in shown and studio.invite in shown and token not in shown
    folder, team = tmp_path / "round1", tmp_path / "team.txt"
    team.write_text("ann01@example.org\nann02@example.org\n")
    opened = cli("round", "open", silver, folder, "--size", 2, "--annotators", team, "--overlap", 2)
    links = {line.split()[0]: line.split()[-1] for line in opened.stdout.splitlines()[1:]}
    first, second = (sign_up(studio, email) for email in links)

    page.goto(f"{studio.url}/user/login/")
    page.fill("#email", "ann01@example.org")
    page.fill("#password", PASSWORD)
    page.click("button[type=submit]")
    page.goto(links["ann01@example.org"])

    def span(words):
        return page.locator(".htx-highlight", has_text=words)

    def press(key):
        page.wait_for_timeout(500)
        page.keyboard.press(key)
        page.wait_for_timeout(500)

    span("Lupino").wait_for()
    page.wait_for_timeout(1000)
    span("Lupino").click()
    press("Backspace")
    press("1")
    drag_over(page, " Lupino")
    span("Lupino").wait_for()
    press("4")
    drag_over(page, "shines")
    span("shines").click()
    press("q")
    press("Alt+r")
    span("Lupino").click()
    with page.expect_response(lambda response: "/annotations" in response.url):
        press("Control+Enter")
    page.get_by_text("Review 2 of 2").wait_for()

    assert json.loads(cli("round", "pull", folder, "--json").stdout)["new"] == 1
    (vote,) = load_answers(folder).votes
    corrected = [
        ("plot", "Feature", "negative"),
        ("dull", "Opinion", None),
        ("Lupino", "Person", None),
        ("shines", "Opinion", None),
    ]

    def marks(review):
        return [(review.text[s.start : s.end], s.label, s.polarity) for s in review.spans]

    assert marks(vote) == corrected
    assert vote.links == [Link(0, 1, "negative"), Link(2, 3, "positive")]

    assert work(first, links["ann01@example.org"]) == 1
    assert work(second, links["ann02@example.org"]) == 2
    cli("round", "pull", folder)
    agreement = json.loads(cli("agree", folder, "--json").stdout)
    assert (agreement["annotators"], agreement["reviews"]) == (2, 2)
    assert agreement["span_f1"] == pytest.approx(10 / 13, abs=1e-3)
    cli("curate", folder, "-o", tmp_path / "gold.jsonl")
    assert vote.id not in [review.id for review in read_reviews(tmp_path / "gold.jsonl")]

    link = cli("round", "adjudicate", folder, "--supervisor", "chief@example.org").stdout.split()[
        -1
    ]
    ruling = export(first, links["ann01@example.org"])[0]["annotations"][0]["result"]
    assert work(sign_up(studio, "chief@example.org"), link, lambda _: ruling) == 1
    cli("round", "pull", folder)
    cli("curate", folder, "-o", tmp_path / "gold.jsonl")
    gold = {review.id: review for review in read_reviews(tmp_path / "gold.jsonl")}
    assert len(gold) == 2 and marks(gold[vote.id]) == corrected

    kept = [LocalServer().log, *(path for path in folder.rglob("*") if path.is_file())]
    secrets = (token, studio.password, studio.invite.split("=")[1])
    assert not [path for path in kept if any(secret in path.read_text() for secret in secrets)]


def test_the_server_is_closed(studio):
    server = LocalServer()
    listening = [one for one in server.process().net_connections() if one.status == "LISTEN"]
    assert [one.laddr.ip for one in listening] == ["127.0.0.1"]
    assert stat.S_IMODE((server.home / "secrets.json").stat().st_mode) == 0o600
    form = {"email": "stranger@example.org", "password": PASSWORD, "how_find_us": "Other"}
    assert post_form(session(studio), "/user/signup/", **form).status_code == 403


@pytest.fixture
def proxy(studio):
    """Forwards everything, and lets `fault(request, forward)` spoil the outcome."""
    upstream = session(studio)

    class Handler(BaseHTTPRequestHandler):
        def handle_any(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            headers = {name: self.headers[name] for name in self.headers if name != "Host"}
            reply = control.fault(
                f"{self.command} {self.path}",
                lambda: upstream.request(self.command, self.path, content=body, headers=headers),
            )
            if reply is not None:
                self.send_response(reply.status_code)
                self.send_header("Content-Length", str(len(reply.content)))
                self.end_headers()
                self.wfile.write(reply.content)

        do_GET = do_POST = do_DELETE = handle_any

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        control = SimpleNamespace(url=url, fault=lambda request, forward: forward())
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield control
        server.shutdown()


@pytest.mark.parametrize("reply", [httpx.Response(502, text="Bad Gateway"), None])
def test_a_lost_reply_duplicates_nothing(proxy, api, token, silver, tmp_path, reply):
    def lose_replies_to_posts(request, forward):
        answer = forward()
        return reply if request.startswith("POST") else answer

    proxy.fault, name = lose_replies_to_posts, "gateway" if reply else "dropped"
    open_round(silver, tmp_path / name, ["a", "b"], size=5, access=Access(proxy.url, token))
    assert [project["task_number"] for project in projects_named(api, name)] == [5, 5]


def test_an_import_that_lands_after_its_timeout_duplicates_nothing(
    proxy, api, token, silver, tmp_path
):
    held = []

    def hold_the_first_import(request, forward):
        if "/import" not in request:
            return forward()
        held.append(forward)
        if len(held) == 1:
            return time.sleep(6)
        held[0]()
        return forward()

    proxy.fault = hold_the_first_import
    access = Access(proxy.url, token, timeout=5)
    open_round(silver, tmp_path / "late", ["a"], size=5, access=access)
    assert len(held) == 2
    assert [project["task_number"] for project in projects_named(api, "late")] == [5]


def test_a_copy_that_holds_a_draft_is_not_deleted(api, silver, tmp_path):
    (person,) = open_round(silver, tmp_path / "copies", ["a"], size=1).people
    copies = [{"data": export(api, person.link)[0]["data"]}] * 2
    api.post(f"/api/projects/{project_of(person.link)}/import", json=copies).raise_for_status()
    started = export(api, person.link)[1]["id"]
    api.post(f"/api/tasks/{started}/drafts", json={"result": []}).raise_for_status()
    open_round(silver, tmp_path / "copies", ["a"], size=1)
    assert [task["id"] for task in export(api, person.link)] == [started]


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


def test_a_personal_access_token(cli, studio, api, silver, tmp_path, monkeypatch):
    browser = session(studio)
    post_form(browser, "/user/login/", email=studio.login, password=studio.password)
    personal = browser.post("/api/token/").json()["token"]
    monkeypatch.setenv("GOLDSPAN_STUDIO_HOME", str(tmp_path / "none"))
    monkeypatch.setenv("LABEL_STUDIO_URL", f"{studio.url}/projects/")
    command = ["round", "open", silver, tmp_path / "personal", "--annotators", "a,b", "--size", 2]
    for wrong in (personal[:-4] + "AAAA", "0" * 40):
        monkeypatch.setenv("LABEL_STUDIO_API_KEY", wrong)
        failure = cli(*command, code=1).stderr
        assert "refused the token" in failure and wrong not in failure
        assert not (tmp_path / "personal").exists()
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", personal)
    cli(*command)
    assert [project["task_number"] for project in projects_named(api, "personal")] == [2, 2]


@pytest.mark.parametrize("kind", ["JSON", "JSON_MIN"])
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
    (tmp_path / "download.json").write_text(json.dumps(export(api, link, kind)))
    cli("round", "pull", folder, tmp_path / "download.json")
    for source in (folder, tmp_path / "download.json"):
        votes = load_answers(source).votes
        assert [(vote.annotator, len(vote.spans)) for vote in votes] == [("ann01", 3), ("ann01", 0)]


def test_a_restart_keeps_the_links_and_the_work(cli, studio, api, silver, tmp_path):
    folder = tmp_path / "restart"
    (person,) = open_round(silver, folder, ["a"], size=2).people
    work(api, person.link)
    assert "Stopped" in cli("studio", "stop").stderr
    assert "not running" in cli("studio", "status").stdout
    assert "from the last pull" in cli("round", "status", folder).stderr
    assert start_studio() == studio
    assert pull_round(folder).answers == 2
