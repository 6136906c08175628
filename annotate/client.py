"""The calls that rounds make to a Label Studio server, through its SDK."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urlsplit

import msgspec

from ..corpora.errors import GoldspanError, import_extra
from .tasks import REVIEW_KEY, Task

_PAGE = 1000
_PAUSES = (0.2, 1.0, 3.0)
_LOOPBACK = ("localhost", "127.0.0.1", "::1")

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


class Project(NamedTuple):
    id: int
    title: str
    description: str


class StoredTask(NamedTuple):
    id: int
    review: str | None
    touched: bool


def check_access(url: str, token: str) -> Access:
    """Accept an address and a token as people paste them. No message repeats the token."""
    parts = urlsplit(url.strip())
    if "@" in url or parts.scheme not in ("http", "https") or not parts.hostname:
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
    def __init__(self, access: Access) -> None:
        # The base class has every route, and loads in a tenth of the time of `LabelStudio`.
        sdk = import_extra("label_studio_sdk.base_client", "studio", "Talking to Label Studio")
        import httpx

        self.url, self.public_url = access.url, access.public_url or access.url
        # A proxy named in the environment must not be sent the token of a local server.
        local = urlsplit(access.url).hostname in _LOOPBACK
        self._http = httpx.Client(trust_env=not local)
        with self._explained("log in"):
            # With retries on, the SDK sends an import again after a 502 and doubles the tasks.
            self._sdk = sdk.LabelStudioBase(
                base_url=access.url,
                api_key=access.token,
                timeout=access.timeout,
                max_retries=0,
                httpx_client=self._http,
            )

    def close(self) -> None:
        self._http.close()

    def projects(self) -> list[Project]:
        with self._explained("list the projects"):
            rows = self._pages(self._sdk.projects.list, "count", include="id,title,description")
            return sorted(Project(row.id, row.title or "", row.description or "") for row in rows)

    def create_project(self, **settings: Any) -> int:
        with self._explained("create a project"):
            return int(self._sdk.projects.create(**settings).id)

    def delete_project(self, project: int) -> None:
        with self._explained("delete a duplicate project"):
            self._sdk.projects.delete(project)

    def stored_tasks(self, project: int) -> list[StoredTask]:
        with self._explained(f"list the tasks of project {project}"):
            rows = self._pages(
                self._sdk.tasks.list,
                "total",
                project=project,
                fields="task_only",
                include="id,data,total_annotations,cancelled_annotations,draft_exists",
                resolve_uri=False,
            )
            return [
                StoredTask(
                    row.id,
                    row.data.get(REVIEW_KEY),
                    bool(row.total_annotations or row.cancelled_annotations or row.draft_exists),
                )
                for row in rows
            ]

    def import_tasks(self, project: int, tasks: Sequence[dict[str, Any]]) -> None:
        with self._explained(f"import tasks into project {project}"):
            for start in range(0, len(tasks), _PAGE):
                self._sdk.projects.import_tasks(project, request=tasks[start : start + _PAGE])

    def delete_task(self, task: int) -> None:
        with self._explained("delete a duplicate task"):
            self._sdk.tasks.delete(task)

    def export(self, project: int) -> list[Task]:
        """This route is the quickest of those that include skips and everybody's drafts."""
        with self._explained(f"export project {project}"):
            chunks = self._sdk.projects.exports.download_sync(
                project, export_type="JSON", download_all_tasks=True, download_resources=False
            )
            return msgspec.json.decode(b"".join(chunks), type=list[Task])

    def emails(self) -> dict[int, str]:
        with self._explained("list the users"):
            return {user.id: user.email for user in self._sdk.users.list()}

    def invite_link(self) -> str:
        with self._explained("get the invite link"):
            token = self._sdk.organizations.invites.get_invite_link().token
            return f"{self.public_url}/user/signup/?token={token}"

    @staticmethod
    def _pages(route: Callable[..., Any], total_field: str, **query: Any) -> list[Any]:
        """The SDK's own pager takes any 404 for the end, and so could pass off a part as all."""
        rows: list[Any] = []
        number = 0
        while True:
            number += 1
            page = route(page=number, page_size=_PAGE, **query)
            rows += page.items or []
            if not page.items or len(rows) >= getattr(page.response, total_field):
                return rows

    @contextmanager
    def _explained(self, action: str) -> Iterator[None]:
        """The SDK's errors print whole responses, so they are replaced and not chained."""
        import httpx
        from label_studio_sdk.core.api_error import ApiError

        failed = f"Could not {action} at {self.url}"
        again = "Repeat the command: it carries on where it stopped and duplicates nothing."
        try:
            yield
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.InvalidURL) as error:
            raise ServerError(
                f"{failed}: {error}. Check LABEL_STUDIO_URL, or run `goldspan studio start`."
            ) from None
        except (httpx.HTTPError, ValueError) as error:
            raise PassingError(f"{failed}: {type(error).__name__}. {again}") from None
        except ApiError as error:
            status = error.status_code or 0
            if status >= 500 or status in (408, 429):
                raise PassingError(f"{failed}: HTTP {status}. {again}") from None
            raise ServerError(f"{failed}: {_refusal(status, error.body)}") from None


def _refusal(status: int, body: object) -> str:
    if status == 401:
        return (
            "the server refused the token. Put a personal access token from Account & Settings "
            "in LABEL_STUDIO_API_KEY; a legacy token works only where those are switched on."
        )
    if isinstance(body, dict):
        return f"HTTP {status}, {str(body.get('validation_errors') or body.get('detail'))[:300]}"
    kind = "a redirect" if 300 <= status < 400 else "not from Label Studio"
    return f"the answer is {kind} (HTTP {status}). Check LABEL_STUDIO_URL."
