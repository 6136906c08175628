"""Reaches a project's Label Studio server, and starts it only when people need it."""

from contextlib import ExitStack, suppress

from goldspan.annotate.label_studio.client import Client, Credentials, ServerError, retry
from goldspan.corpora import GoldspanError
from goldspan.workflows.annotation.studio import connect, start_studio

from .config import CONFIG
from .folder import Project


class Server(ExitStack):
    """Connects on first use. The user's environment names the server, and never the project."""

    def __init__(self, project: Project, credentials: Credentials | None) -> None:
        super().__init__()
        self._project, self._credentials = project, credentials
        self._client: Client | None = None

    def if_running(self) -> Client | None:
        """Return a client, or None if no server is named and the local one is stopped."""
        if self._client is None:
            with suppress(ServerError):
                self._client = self.enter_context(connect(self._credentials))
        return self._client

    def for_rounds(self) -> Client | None:
        """Return a client of a server that answers, or None if the project is offline."""
        if self._project.config.offline:
            return None
        try:
            if self.if_running() is None:
                self._project.did(f"Started Label Studio at {start_studio().url}.")
            self._client = client = self._client or self.enter_context(connect(self._credentials))
            retry(client.emails)
        except GoldspanError as error:
            raise GoldspanError(
                f"{error}\nTo work through files with no server, set `offline: true` in {CONFIG}."
            ) from None
        return client
