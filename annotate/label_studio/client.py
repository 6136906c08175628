"""Makes the calls that rounds need to a Label Studio server, through its SDK."""

import re
import time
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate, count
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar
from urllib.parse import urlsplit

import msgspec

from goldspan.corpora.errors import GoldspanError, import_extra
from goldspan.corpora.readers.label_studio.masking import REVIEW_KEY, unmasked
from goldspan.corpora.readers.label_studio.tasks import Task

if TYPE_CHECKING:
    import httpx

_PAGE = 1000
_IMPORT_BYTES = 1_000_000  # By default, nginx refuses a body of more than 1,048,576.
_PAUSES = (0.2, 1.0, 3.0)
_PENDING = ("created", "in_progress")
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_AGAIN = "Repeat the command: it carries on where it stopped and duplicates nothing."
# Only Label Studio's own pages are cut from an address, since a prefix may start like one.
_OWN_PAGE = re.compile(
    r"/(api(/(projects|tasks|users)(/\d+)?)?|organization|user/(login|signup|account(/[\w-]+)?)"
    r"|projects(/\d+(/(data|settings|dashboard|members)(/[\w-]+)?)?)?)$"
)

Result = TypeVar("Result")


class ServerError(GoldspanError):
    """The server is unreachable or refuses. `status` is the HTTP status, if it answered."""

    status: int | None = None


class TransientError(ServerError):
    """A call failed, but a retry may work. The server may have carried it out all the same."""


@dataclass(frozen=True)
class Credentials:
    """Says where a server is and how to log in to it."""

    url: str
    token: str = field(repr=False)
    public_url: str | None = None  # Where other people reach the server, if not at `url`.
    timeout: float = 300
    own: bool = False  # Whether `studio start` started it.

    @property
    def local(self) -> bool:
        """Tell whether the server is on this machine."""
        return self.own or urlsplit(self.url).hostname in _LOOPBACK


class Project(NamedTuple):
    id: int
    title: str
    description: str
    model_version: str


def server_url(url: str, name: str) -> str:
    """Return the root of the server that a pasted address is on. Errors call the address `name`."""
    try:
        parts = urlsplit(url.strip())
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:  # An unclosed bracket, or a port that is no number.
        usable = False
    if not usable or re.search(r"[@\s]", url.strip()) or not url.strip().isprintable():
        raise GoldspanError(
            f"{name} must start with http:// or https:// and hold no user or password, "
            "like https://labels.example.org or http://localhost:8080."
        )
    return f"{parts.scheme}://{parts.netloc}{_OWN_PAGE.sub('', parts.path.rstrip('/'))}"


def check_credentials(url: str, token: str) -> Credentials:
    """Accept an address and a token as people paste them. No message repeats the token."""
    url = server_url(url, "LABEL_STUDIO_URL")
    token = re.sub(r"^(Token|Bearer) +", "", token.strip())
    if not re.fullmatch(r"[\w.-]+", token, re.ASCII):
        raise GoldspanError(
            "LABEL_STUDIO_API_KEY does not hold a token. Copy one from Label Studio's "
            "Account & Settings page."
        )
    return Credentials(url, token)


def retry(step: Callable[[], Result]) -> Result:
    """Run a step that is safe to repeat, and try it again after each `TransientError`."""
    for pause in _PAUSES:
        try:
            return step()
        except TransientError:
            time.sleep(pause)
    return step()


class Client:
    """Calls one server, and turns each failure into a `ServerError` that says what to do."""

    def __init__(self, credentials: Credentials) -> None:
        # `LabelStudio` adds helpers to this class that import pandas, 0.5 s on every command.
        sdk = import_extra("label_studio_sdk.base_client", "studio", "Using Label Studio")
        import httpx

        self.url, self.public_url = credentials.url, credentials.public_url or credentials.url
        self._timeout, self._authorization = credentials.timeout, ""
        self._http = httpx.Client(
            # A proxy named in the environment must not be sent the token of a local server.
            trust_env=not credentials.local,
            verify=httpx.create_ssl_context(),  # SSL_CERT_FILE holds for a local server too.
            timeout=credentials.timeout,
            event_hooks={"request": [self._keep_authorization], "response": [_raise_for_status]},
        )
        with self._explained("log in"):
            # With retries on, the SDK sends a POST again after a 502 and doubles what it made.
            self._sdk = sdk.LabelStudioBase(
                base_url=self.url, api_key=credentials.token, max_retries=0, httpx_client=self._http
            )

    def close(self) -> None:
        self._http.close()

    def projects(self) -> list[Project]:
        """List the server's projects, by id."""
        with self._explained("list the projects"):
            listing = partial(self._sdk.projects.list, include=",".join(Project._fields))
            rows = _all_pages(listing, "count")
            return sorted(
                Project(row.id, row.title or "", row.description or "", row.model_version or "")
                for row in rows
            )

    def create_project(self, settings: dict[str, Any]) -> int:
        """Create a project, and return its id."""
        with self._explained("create a project"):
            return msgspec.convert(self._sdk.projects.create(**settings).id, int)

    def update_project(self, project: int, settings: dict[str, Any]) -> None:
        with self._explained(f"update project {project}"):
            self._sdk.projects.update(project, **settings)

    def delete_project(self, project: int) -> None:
        with self._explained("delete a duplicate project"):
            self._sdk.projects.delete(project)

    def stored_reviews(self, project: int) -> list[str | None]:
        """Return the review id of each task, or None for a task that is not goldspan's."""
        query = {"project": project, "fields": "task_only", "include": "id,data"}
        with self._explained(f"list project {project}"):
            rows = _all_pages(partial(self._sdk.tasks.list, **query), "total")
            return [unmasked(row.data).get(REVIEW_KEY) for row in rows]

    def import_tasks(
        self, project: int, tasks: Sequence[dict[str, Any]], queued: Callable[[int], None]
    ) -> None:
        """Send tasks, and return once they are stored.

        Enterprise and cloud servers import in the background. `queued` gets each such job's id.
        """
        limit, rows = _IMPORT_BYTES, [msgspec.json.encode(task) for task in tasks]
        while rows:
            batch = _first_batch(rows, limit)
            try:
                job = self._post_tasks(project, body := b"[%s]" % b",".join(batch))
            except ServerError as error:
                if error.status != 413 or len(batch) == 1:
                    raise
                limit = len(body) // 2
                continue
            if job is not None:
                queued(job)
                if (outcome := self._await_import(project, job)).status == "failed":
                    raise ServerError(
                        f"The import into project {project} at {self.url} failed: "
                        f"{str(outcome.error or 'no reason given')[:300]!r}. {_AGAIN}"
                    )
            del rows[: len(batch)]

    def await_imports(self, project: int, known: int | None) -> None:
        """Wait for the job `known`, and any other that the server lists, to end either way."""
        jobs = set() if known is None else {known}
        # The free edition has no such list, and a server may have forgotten an old job.
        with _unless_absent(), self._explained(f"list the imports of project {project}"):
            rows = _all_pages(partial(self._sdk.projects.imports.list, project), "count")
            jobs.update(row.id for row in rows if row.status in _PENDING)
        for job in jobs:
            with _unless_absent():
                self._await_import(project, job)

    def delete_task(self, task: object) -> None:
        with self._explained("delete an unanswered task"):
            self._sdk.tasks.delete(str(task))

    def reopen_task(self, task: Task) -> None:
        """Let a task take one annotation more than it has."""
        with self._explained("reopen a task that a visitor answered"):
            self._sdk.tasks.update(
                str(task.id), overlap=len(task.annotations) + 1, is_labeled=False
            )

    def export(self, project: int) -> list[Task]:
        """Return all of a project's tasks, by the quickest route that has skips and all drafts."""
        with self._explained(f"export project {project}"):
            chunks = self._sdk.projects.exports.download_sync(
                project, export_type="JSON", download_all_tasks=True, download_resources=False
            )
            return msgspec.json.decode(b"".join(chunks), type=list[Task])

    def emails(self) -> dict[int | None, str | None]:
        """Return each user's e-mail address, by user id."""
        with self._explained("list the users"):
            return {user.id: user.email for user in self._sdk.users.list()}

    def invite_link(self) -> str:
        """Return the link through which annotators sign up."""
        with self._explained("get the invite link"):
            token = self._sdk.organizations.invites.get_invite_link().token
        return f"{self.public_url}/user/signup/?token={token}"

    def _keep_authorization(self, request: "httpx.Request") -> None:
        self._authorization = request.headers.get("Authorization", self._authorization)

    def _post_tasks(self, project: int, body: bytes) -> int | None:
        """Post an import with the login of the SDK's last call, and return the id of its job.

        The SDK's own call takes 0.6 s to encode a default round, and msgspec 0.01 s.
        """
        headers = {"Authorization": self._authorization, "Content-Type": "application/json"}
        try:
            with self._explained(f"import tasks into project {project}"):
                url = f"{self.url}/api/projects/{project}/import"
                reply = self._http.post(url, content=body, headers=headers)
                return msgspec.json.decode(reply.content, type=dict[str, Any]).get("import")
        except ServerError as error:
            if error.status == 401:  # That login lasts five minutes, and a retry renews it.
                raise TransientError(str(error)) from None
            raise

    def _await_import(self, project: int, job: int) -> Any:
        deadline, pause = time.monotonic() + self._timeout, 0.1
        while time.monotonic() < deadline:
            with self._explained(f"follow import {job} into project {project}"):
                outcome = self._sdk.projects.imports.get(project, job)
                if outcome.status in ("completed", "failed"):
                    return outcome
            time.sleep(pause)
            pause = min(pause * 1.5, 2)
        raise ServerError(
            f"{self.url} is still importing into project {project} after {self._timeout:g} s. "
            f"{_AGAIN}"
        )

    @contextmanager
    def _explained(self, action: str) -> Iterator[None]:
        """Replace the libraries' errors, without chaining, since they may print whole requests."""
        import httpx
        from label_studio_sdk.core import ApiError

        failed = f"Could not {action} at {self.url}"
        try:
            yield
        except httpx.HTTPStatusError as error:
            raise _refusal(failed, error.response.status_code, error.response.text) from None
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.InvalidURL) as error:
            advice = "Check LABEL_STUDIO_URL, or run `goldspan studio start`."
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                advice = "For a private authority, name its certificate in SSL_CERT_FILE."
            raise ServerError(f"{failed}: {error}. {advice}") from None
        except httpx.HTTPError as error:
            raise TransientError(f"{failed}: {type(error).__name__}. {_AGAIN}") from None
        # The SDK does not check a reply's shape, so another service's JSON fails where it is used.
        except (ApiError, AttributeError, TypeError, ValueError, msgspec.DecodeError) as error:
            if isinstance(error, ApiError) and error.status_code == 401:  # An expired token.
                raise _refusal(failed, 401, "") from None
            raise TransientError(
                f"{failed}: the reply is not Label Studio's. Check LABEL_STUDIO_URL, and try again."
            ) from None


def _raise_for_status(response: "httpx.Response") -> None:
    """Raise before the SDK does, which loses the status of a login that a proxy refuses."""
    if not response.is_success:
        response.read()
        response.raise_for_status()


def _refusal(failed: str, status: int, reply: str) -> ServerError:
    kind = ServerError
    if status >= 500 or status in (408, 429):
        kind, cause = TransientError, f"HTTP {status}. {_AGAIN}"
    elif status == 401:
        cause = (
            "the server refused the token. Put a personal access token from Account & Settings in "
            "LABEL_STUDIO_API_KEY; a legacy token works only where those are switched on."
        )
    elif status == 413:
        cause = (
            "HTTP 413, the request is too large for the server or a proxy before it, and cannot be "
            f"split. Raise the limit (client_max_body_size in nginx). {_AGAIN}"
        )
    else:
        try:
            details = msgspec.json.decode(reply, type=dict[str, Any])
            cause = repr(details.get("validation_errors") or details.get("detail"))[:300]
        except msgspec.DecodeError:
            what = "a redirect" if 300 <= status < 400 else "not Label Studio's"
            cause = f"the reply is {what}. Check LABEL_STUDIO_URL."
        cause = f"HTTP {status}, {cause}"
    error = kind(f"{failed}: {cause}")
    error.status = status
    return error


@contextmanager
def _unless_absent() -> Iterator[None]:
    try:
        yield
    except ServerError as error:
        if error.status not in (403, 404, 405):
            raise


def _all_pages(listing: Callable[..., Any], total: str) -> list[Any]:
    """Read pages up to the reply's field `total`. The SDK's pager reads on until it gets a 404."""
    rows: list[Any] = []
    for number in count(1):
        page = listing(page=number, page_size=_PAGE)
        rows += page.items
        if not page.items or len(rows) >= getattr(page.response, total):
            break
    return rows


def _first_batch(rows: list[bytes], limit: int) -> list[bytes]:
    """Return the leading rows that fit in a JSON list of `limit` bytes, and one at least."""
    sizes = list(accumulate(len(row) + 1 for row in rows[:_PAGE]))
    return rows[: max(1, bisect_left(sizes, limit))]
