"""The calls that rounds make to a Label Studio server, through its SDK."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urlsplit

import msgspec

from ..corpora.errors import GoldspanError, import_extra
from .tasks import REVIEW_KEY, Task, User

_PAGE = 1000
_PAUSES = (0.2, 1.0, 3.0)
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_AGAIN = "Repeat the command: it carries on where it stopped and duplicates nothing."

Result = TypeVar("Result")


class ServerError(GoldspanError):
    """The server is away or refuses."""


class PassingError(ServerError):
    """A call failed in a way that may pass. The server may have carried it out all the same."""


@dataclass(frozen=True)
class Access:
    url: str
    token: str = field(repr=False)
    public_url: str | None = None  # Where other people reach the server, if not at `url`.
    timeout: float = 300
    own: bool = False  # Whether `studio start` started it.

    @property
    def local(self) -> bool:
        return self.own or urlsplit(self.url).hostname in _LOOPBACK


class _Created(msgspec.Struct):
    id: int


class Project(NamedTuple):
    id: int
    title: str
    description: str


def check_access(url: str, token: str) -> Access:
    """Accept an address and a token as people paste them. No message repeats the token."""
    try:
        parts = urlsplit(url.strip())
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:  # An unclosed bracket, or a port that is no number.
        usable = False
    if not usable or re.search(r"[@\s]", url.strip()) or not url.strip().isprintable():
        raise GoldspanError(
            "LABEL_STUDIO_URL must start with http:// or https:// and hold no user or password, "
            "like http://localhost:8080."
        )
    path = re.sub(r"/(projects|user|api)(/.*)?$", "", parts.path).rstrip("/")
    token = re.sub(r"^(Token|Bearer) +", "", token.strip())
    if not re.fullmatch(r"[\w.-]+", token, re.ASCII):
        raise GoldspanError(
            "LABEL_STUDIO_API_KEY does not hold a token. Copy one from Label Studio's "
            "Account & Settings page."
        )
    return Access(f"{parts.scheme}://{parts.netloc}{path}", token)


def persist(step: Callable[[], Result]) -> Result:
    """Repeat a step that is safe to repeat while it fails in a way that may pass."""
    for pause in _PAUSES:
        try:
            return step()
        except PassingError:
            time.sleep(pause)
    return step()


class Client:
    """Uses the SDK's transport, which handles both kinds of token, and not its typed routes.

    Those spend a third of the server's time again on encoding an import, and their pager takes
    any 404 for the end of a list.
    """

    def __init__(self, access: Access) -> None:
        sdk = import_extra("label_studio_sdk.core.client_wrapper", "studio", "Using Label Studio")
        import httpx

        self.url, self.public_url = access.url, access.public_url or access.url
        # A proxy named in the environment must not be sent the token of a local server.
        self._http = httpx.Client(trust_env=not access.local, timeout=access.timeout)
        with self._explained("log in"):
            # With retries on, the SDK sends an import again after a 502 and doubles the tasks.
            self._transport = sdk.SyncClientWrapper(
                base_url=access.url, api_key=access.token, max_retries=0, httpx_client=self._http
            ).httpx_client

    def close(self) -> None:
        self._http.close()

    def projects(self) -> list[Project]:
        query = {"include": "id,title,description"}
        rows = self._pages("list the projects", "projects/", query, "results", "count")
        return sorted(
            Project(row["id"], row["title"] or "", row["description"] or "") for row in rows
        )

    def create_project(self, settings: dict[str, Any]) -> int:
        return self._call("create a project", "POST", "projects/", _Created, body=settings).id

    def delete_project(self, project: int) -> None:
        self._call("delete a duplicate project", "DELETE", f"projects/{project}/", object)

    def stored_reviews(self, project: int) -> list[str | None]:
        """The review id of each task, or None for a task that is not goldspan's."""
        query = {"project": project, "fields": "task_only", "include": "id,data"}
        rows = self._pages(f"list project {project}", "tasks/", query, "tasks", "total")
        return [row["data"].get(REVIEW_KEY) for row in rows]

    def import_tasks(self, project: int, tasks: Sequence[dict[str, Any]]) -> None:
        action, route = f"import tasks into project {project}", f"projects/{project}/import"
        for start in range(0, len(tasks), _PAGE):
            self._call(action, "POST", route, object, body=tasks[start : start + _PAGE])

    def delete_task(self, task: object) -> None:
        self._call("delete a duplicate task", "DELETE", f"tasks/{task}/", object)

    def export(self, project: int) -> list[Task]:
        """This route is the quickest of those that include skips and everybody's drafts."""
        query = {"exportType": "JSON", "download_all_tasks": "true", "download_resources": "false"}
        route = f"projects/{project}/export"
        return self._call(f"export project {project}", "GET", route, list[Task], query)

    def emails(self) -> dict[int | None, str | None]:
        users = self._call("list the users", "GET", "users/", list[User])
        return {user.id: user.email for user in users}

    def invite_link(self) -> str:
        token = self._call("get the invite link", "GET", "invite", dict[str, Any])["token"]
        return f"{self.public_url}/user/signup/?token={token}"

    def _pages(
        self, action: str, route: str, query: dict[str, Any], items: str, total: str
    ) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = []
        for number in count(1):
            paged = {**query, "page": number, "page_size": _PAGE}
            page = self._call(action, "GET", route, dict[str, Any], paged)
            rows += page[items]
            if not page[items] or len(rows) >= page[total]:
                break
        return rows

    def _call(
        self,
        action: str,
        method: str,
        route: str,
        kind: type[Result],
        query: dict[str, Any] | None = None,
        body: object = None,
    ) -> Result:
        with self._explained(action):
            response = self._transport.request(
                f"api/{route}",
                method=method,
                params=query,
                content=None if body is None else msgspec.json.encode(body),
                headers={"content-type": "application/json"},
            )
            if not response.is_success:
                raise self._refusal(action, response.status_code, response.text)
            return msgspec.json.decode(response.content or b"null", type=kind)

    @contextmanager
    def _explained(self, action: str) -> Iterator[None]:
        """The libraries' errors may print whole requests, so they are replaced and not chained."""
        import httpx
        from label_studio_sdk.core.api_error import ApiError

        failed = f"Could not {action} at {self.url}"
        try:
            yield
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.InvalidURL) as error:
            raise ServerError(
                f"{failed}: {error}. Check LABEL_STUDIO_URL, or run `goldspan studio start`."
            ) from None
        except httpx.HTTPError as error:
            raise PassingError(f"{failed}: {type(error).__name__}. {_AGAIN}") from None
        except (ValueError, msgspec.DecodeError) as error:
            problem = "the reply is not Label Studio's. Check LABEL_STUDIO_URL, and try again"
            raise PassingError(f"{failed}: {problem} ({error}).") from None
        except ApiError as error:  # From trading a personal access token.
            raise self._refusal(action, error.status_code or 401, "") from None

    def _refusal(self, action: str, status: int, reply: str) -> ServerError:
        failed = f"Could not {action} at {self.url}"
        if status >= 500 or status in (408, 429):
            return PassingError(f"{failed}: HTTP {status}. {_AGAIN}")
        if status == 401:
            return ServerError(
                f"{failed}: the server refused the token. Put a personal access token from "
                "Account & Settings in LABEL_STUDIO_API_KEY; a legacy token works only where "
                "those are switched on."
            )
        try:
            details = msgspec.json.decode(reply, type=dict[str, Any])
        except msgspec.DecodeError:
            kind = "a redirect" if 300 <= status < 400 else "not Label Studio's"
            cause = f"the reply is {kind}. Check LABEL_STUDIO_URL."
        else:
            cause = repr(details.get("validation_errors") or details.get("detail"))[:300]
        return ServerError(f"{failed}: HTTP {status}, {cause}")
