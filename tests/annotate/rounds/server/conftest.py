"""A real Label Studio."""

import os
import shutil
import socket
from unittest.mock import patch

import pytest
from playwright.sync_api import sync_playwright

from goldspan.annotate.label_studio.server import LocalServer
from goldspan.workflows.annotation.studio import start_studio, stop_studio

from .calls import session
from .proxies import serve


@pytest.fixture(scope="session")
def running(tmp_path_factory):
    """One server for all of these files. No other test is left with its folder."""
    home = {"GOLDSPAN_STUDIO_HOME": str(tmp_path_factory.mktemp("studio"))}
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    try:
        with patch.dict(os.environ, home):
            status = start_studio(port=port)
        yield status
    finally:
        with patch.dict(os.environ, home):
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


@pytest.fixture
def proxy(studio):
    with serve(studio.url) as control:
        yield control


@pytest.fixture
def page():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "These tests need Chromium on PATH."
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1366, "height": 768}, ignore_https_errors=True)
        page.set_default_timeout(90_000)
        page.route("**/heidi-tips**", lambda route: route.abort())
        yield page
        browser.close()
