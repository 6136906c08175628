"""Rounds behind the proxies and on the editions that teams really have."""

import json
import shlex
import shutil
from itertools import count
from types import SimpleNamespace
from unittest.mock import patch

import psutil
import pytest

from goldspan.annotate.label_studio import client
from goldspan.annotate.label_studio.client import Credentials, ServerError
from goldspan.annotate.label_studio.server import LocalServer
from goldspan.corpora import Review, write_reviews
from goldspan.workflows.annotation.rounds import open_round, pull_round
from goldspan.workflows.annotation.studio import start_studio, stop_studio

from .calls import projects_named, work
from .proxies import BackgroundImports, certificate, serve

pytestmark = pytest.mark.server

PREFIX = "/user/ann/proxy/8080"


def sizes(api, name):
    return [project["task_number"] for project in projects_named(api, name)]


def test_imports_fit_a_body_limit(proxy, api, token, tmp_path):
    corpus, credentials = tmp_path / "long.jsonl", Credentials(proxy.url, token)
    write_reviews((Review(id=f"r{n}", text=f"{n} " + "très " * 5000) for n in range(80)), corpus)
    open_round(corpus, tmp_path / "nginx", ["a"], credentials=credentials)
    assert (sizes(api, "nginx"), proxy.strays) == ([80], [])

    options = {"size": 12, "reuse": True, "credentials": credentials}
    proxy.limit = 28_000  # A project fits, and no task does.
    with pytest.raises(ServerError, match=r"import tasks .* HTTP 413, .* too large .* Raise the"):
        open_round(corpus, tmp_path / "tight", ["a"], **options)
    proxy.limit = 100_000
    open_round(corpus, tmp_path / "tight", ["a"], **options)
    assert sizes(api, "tight") == [12]


def test_a_server_under_a_prefix(cli, studio, api, token, silver, tmp_path, monkeypatch):
    with serve(studio.url, PREFIX) as proxy:
        monkeypatch.setenv("LABEL_STUDIO_URL", f"{proxy.url}/projects/")
        monkeypatch.setenv("LABEL_STUDIO_API_KEY", token)
        (person,) = open_round(silver, tmp_path / "prefix", ["a"], size=2).people
        assert person.link.startswith(f"{proxy.url}/projects/") and work(api, person.link) == 2
        assert (pull_round(tmp_path / "prefix").answers, proxy.strays) == (2, [])


@pytest.fixture
def enterprise(proxy):
    proxy.fault = BackgroundImports()
    return proxy.fault


def test_a_failed_background_import_fails(
    cli, proxy, enterprise, api, token, silver, tmp_path, monkeypatch
):
    monkeypatch.setenv("LABEL_STUDIO_URL", proxy.url)
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", token)
    command = ["round", "open", silver, tmp_path / "failed", "--annotators", "a@b.org", "--size", 3]
    enterprise.error = "The quota is used up"
    assert "The quota is used up" in cli(*command, code=1).stderr
    enterprise.error = None
    for _ in range(2):
        cli(*command)
        assert (sizes(api, "failed"), len(enterprise.jobs)) == ([3], 2)


def test_a_repeat_waits_for_a_background_import(proxy, enterprise, api, token, silver, tmp_path):
    credentials, enterprise.stalled = Credentials(proxy.url, token), True
    clock = SimpleNamespace(monotonic=count(step=100).__next__, sleep=lambda seconds: None)
    with patch.object(client, "time", clock), pytest.raises(ServerError, match="still importing"):
        open_round(silver, tmp_path / "slow", ["a"], size=3, credentials=credentials)
    enterprise.stalled = False
    open_round(silver, tmp_path / "slow", ["a"], size=3, credentials=credentials)
    assert (sizes(api, "slow"), len(enterprise.jobs)) == ([3], 1)
    assert "import_job" not in (tmp_path / "slow/round.json").read_text()


def test_a_background_import_whose_id_was_lost(proxy, enterprise, api, token, silver, tmp_path):
    enterprise.lose_reply = enterprise.lists_jobs = True
    open_round(
        silver, tmp_path / "unseen", ["a"], size=3, credentials=Credentials(proxy.url, token)
    )
    assert (sizes(api, "unseen"), len(enterprise.jobs)) == ([3], 1)


@pytest.fixture
def launcher(studio, tmp_path, monkeypatch):
    """Stop the server, and give it a venv whose python only starts the real one, as on Windows."""
    real = LocalServer().venv
    stop_studio()
    with monkeypatch.context() as changes:
        changes.setattr("platformdirs.user_cache_path", lambda name: tmp_path)
        (tmp_path / real.name / "bin").mkdir(parents=True)
        for name in ("installed", "pyvenv.cfg"):
            shutil.copy(real / name, tmp_path / real.name)
        script = tmp_path / real.name / "bin/python"
        script.write_text(f'#!/bin/sh\n{shlex.quote(str(real / "bin/python"))} "$@"\nexit $?\n')
        script.chmod(0o755)
        yield
        stop_studio()
    assert start_studio(public_url="") == studio


@pytest.mark.parametrize("prefix", ["", PREFIX])
def test_a_browser_behind_tls_and_a_server_behind_a_launcher(
    cli, studio, token, launcher, page, silver, tmp_path, monkeypatch, prefix
):
    pem, folder = certificate(tmp_path), tmp_path / "public"
    with serve(studio.url, prefix, pem) as proxy:
        status = json.loads(
            cli("studio", "start", "--public-url", f"{proxy.url}/", "--json").stdout
        )
        assert (status["url"], status["proxy_to"]) == (proxy.url, studio.url)
        assert status["invite"].startswith(f"{proxy.url}/user/signup/?token=")
        assert proxy.url in cli("studio", "start").stdout
        assert "studio stop" in cli("studio", "start", "--public-url", "", code=1).stderr
        (person,) = open_round(silver, folder, ["a"], size=2, blind=0).people
        assert person.link.startswith(f"{proxy.url}/projects/")

        page.goto(person.link)
        assert page.url.startswith(f"{proxy.url}/user/login/")
        page.fill("#email", studio.login)
        page.fill("#password", studio.password)
        with page.expect_response(lambda reply: reply.request.method == "POST") as login:
            page.click("button[type=submit]")
        assert login.value.status == 302
        page.wait_for_selector(".htx-highlight")
        with page.expect_response(lambda reply: "/annotations" in reply.url):
            page.get_by_test_id("bottombar-submit-button").click()
        assert all(cookie["secure"] for cookie in page.context.cookies())

        monkeypatch.setenv("LABEL_STUDIO_URL", proxy.url)
        monkeypatch.setenv("LABEL_STUDIO_API_KEY", token)
        assert "SSL_CERT_FILE" in cli("round", "pull", folder, code=1).stderr
        monkeypatch.setenv("SSL_CERT_FILE", str(pem))
        assert pull_round(folder).answers == 1
        # It names its fonts and its service worker from the root, and works without them.
        assert not [one for one in proxy.strays if not one.startswith(("/static/fonts/", "/sw.js"))]

    server = LocalServer().process()
    assert server.parent().name() in ("python", "sh")
    assert "Stopped" in cli("studio", "stop").stderr
    assert not psutil.wait_procs([server], timeout=20)[1]
