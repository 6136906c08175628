"""A real Label Studio."""

import os
import shutil
import socket
from unittest.mock import patch

import pytest
from playwright.sync_api import expect, sync_playwright

from goldspan.annotate.label_studio import client
from goldspan.annotate.label_studio.server import LocalServer
from goldspan.workflows.annotation.studio import start_studio, stop_studio

from .calls import session
from .proxies import serve

PATIENCE = 120_000  # In milliseconds, for a busy machine.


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
    monkeypatch.setattr(client, "_PAUSES", (0, 0, 0))
    return running


@pytest.fixture
def token(studio):
    return LocalServer().state().token


@pytest.fixture
def api(studio, token):
    with session(studio, headers={"Authorization": f"Token {token}"}) as lead:
        yield lead


@pytest.fixture
def proxy(studio):
    with serve(studio.url) as control:
        yield control


@pytest.fixture(scope="package")
def browser():
    """One profile for all tests, since loading Label Studio's scripts anew takes seconds."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "These tests need Chromium on PATH."
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium) as one,
    ):
        screen = {"width": 1366, "height": 768}
        context = one.new_context(viewport=screen, ignore_https_errors=True)
        context.set_default_timeout(PATIENCE)
        expect.set_options(timeout=PATIENCE)
        yield context


@pytest.fixture
def page(browser):
    browser.clear_cookies()
    with browser.new_page() as page:
        # The tips would have the server ask GitHub. `page.route` would switch the cache off.
        devtools = browser.new_cdp_session(page)
        devtools.send("Network.enable")
        devtools.send("Network.setBlockedURLs", {"urls": ["*heidi-tips*"]})
        yield page
        page.evaluate("localStorage.clear()")  # It holds the theme, and which panels are open.
