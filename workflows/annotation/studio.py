"""Starts, stops and finds a Label Studio server."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from goldspan.annotate.label_studio.client import (
    Client,
    Credentials,
    ServerError,
    check_credentials,
    retry,
)
from goldspan.annotate.label_studio.server import LOOPBACK, LocalServer, NoHomeError
from goldspan.corpora import GoldspanError
from goldspan.corpora.notes import Tell, telling
from goldspan.corpora.results import Result


@dataclass(repr=False)
class StudioStatus(Result):
    """Describes the local server. Only `running` and `home` are set while it is stopped."""

    running: bool
    home: str
    url: str | None = None
    shared: bool = False  # Whether other machines can reach it.
    login: str | None = None
    password: str | None = field(default=None, repr=False)
    invite: str | None = field(default=None, repr=False)
    proxy_to: str | None = None  # Where the proxy at `url` must send requests, if there is one.


@telling
def start_studio(
    *,
    host: str | None = None,
    port: int | None = None,
    public_url: str | None = None,
    tell: Tell | None = None,
) -> StudioStatus:
    """Install Label Studio if need be and start it, or report the one that is running.

    Args:
        host: The address to listen on: 127.0.0.1 by default. 0.0.0.0 lets other machines in.
        port: The port. By default it is the last one, or the first free one from 8080.
        public_url: Where people reach it through a proxy. Later starts keep it, until it is "".
        tell: A function that is given a line before each slow step.
    """
    LocalServer().start(host, port, public_url)
    return studio_status()


def stop_studio() -> bool:
    """Stop the local server, and return whether it was running. Projects and accounts stay."""
    return LocalServer().stop()


def studio_status() -> StudioStatus:
    """Say whether the local server runs, with its login and invite link if it does."""
    server = LocalServer()
    state = server.state()
    if state is None or server.process() is None:
        return StudioStatus(False, str(server.home))
    with closing(Client(state.credentials())) as client:
        invite = retry(client.invite_link)
    shared = state.host not in (LOOPBACK, "localhost")
    login, proxy_to = (state.login, state.password), client.url if state.public_url else None
    return StudioStatus(True, str(server.home), client.public_url, shared, *login, invite, proxy_to)


@contextmanager
def connect(credentials: Credentials | None = None) -> Iterator[Client]:
    """Open a client for the given server, or else for the default one."""
    with closing(Client(credentials or _find_credentials())) as client:
        yield client


def _find_credentials() -> Credentials:
    """Find the server that the environment names, else the one that `studio start` started.

    A round folder never decides where a token is sent: it may have come from someone else.
    """
    url, token = (os.environ.get(f"LABEL_STUDIO_{name}", "").strip() for name in ("URL", "API_KEY"))
    if url and token:
        return check_credentials(url, token)
    own = None
    with suppress(NoHomeError):
        server = LocalServer()
        state = server.state()
        own = state.credentials() if state and server.process() else None
    if own and (not url or _netloc(url) in (_netloc(own.url), _netloc(own.public_url or own.url))):
        return own
    if url or token:
        given, missing = ("URL", "API_KEY") if url else ("API_KEY", "URL")
        raise GoldspanError(f"LABEL_STUDIO_{given} is set but LABEL_STUDIO_{missing} is not.")
    raise ServerError(
        "No Label Studio is running. Run `goldspan studio start`, or set LABEL_STUDIO_URL and "
        "LABEL_STUDIO_API_KEY to use another server."
    )


def _netloc(url: str) -> str:
    return urlsplit(url).netloc.replace("localhost", LOOPBACK)
