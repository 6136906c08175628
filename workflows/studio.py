"""Starts, stops and finds a Label Studio server."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from ..annotate.client import Access, Client, ServerError, check_access, persist
from ..annotate.server import LOOPBACK, LocalServer
from ..corpora import GoldspanError


@dataclass
class StudioStatus:
    running: bool
    home: str
    url: str | None = None
    shared: bool = False  # Whether other machines can reach it.
    login: str | None = None
    password: str | None = field(default=None, repr=False)
    invite: str | None = field(default=None, repr=False)


def start_studio(
    *,
    host: str | None = None,
    port: int | None = None,
    tell: Callable[[str], None] = lambda _: None,
) -> StudioStatus:
    """Install Label Studio if need be and start it, or report the one that is running."""
    LocalServer().start(host, port, tell)
    return studio_status()


def stop_studio() -> bool:
    """Return whether it was running. Its projects and accounts stay."""
    return LocalServer().stop()


def studio_status() -> StudioStatus:
    server = LocalServer()
    state = server.state()
    if state is None or server.process() is None:
        return StudioStatus(False, str(server.home))
    with closing(Client(state.access())) as client:
        invite = persist(client.invite_link)
    shared = state.host not in (LOOPBACK, "localhost")
    return StudioStatus(
        True, str(server.home), client.public_url, shared, state.login, state.password, invite
    )


@contextmanager
def connect(access: Access | None = None) -> Iterator[Client]:
    with closing(Client(access or _find_access())) as client:
        yield client


def _find_access() -> Access:
    """The server that the environment names, else the one that `studio start` started.

    A round folder never decides where a token is sent: it may have come from someone else.
    """
    url, token = (os.environ.get(f"LABEL_STUDIO_{name}", "").strip() for name in ("URL", "API_KEY"))
    if url and token:
        return check_access(url, token)
    server = LocalServer()
    state = server.state()
    own = state.access() if state and server.process() else None
    if own and (not url or _netloc(url) == _netloc(own.url)):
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
