"""Sends requests to a language model: within a cap, at the server's pace, and never twice."""

import re
import time
from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from itertools import count
from threading import Event, Lock
from typing import Any

from goldspan.corpora.errors import GoldspanError, import_extra

from .address import KEY_VARIABLE, Address
from .cache import Answer, AnswerCache
from .protocol import (
    Messages,
    complaint_in,
    is_filtered,
    next_refused,
    read_completion,
    request_body,
    seconds_to_wait,
)

REQUESTS = "requests sent"
TOKENS = "tokens used, by the server's count"

# The tries of one request. With pauses that double, those after a 429 outlast a minute's limit.
_TRIES, _TRIES_WHEN_LIMITED = 3, 9
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.5, 300
_CONNECT_SECONDS, _ANSWER_SECONDS = 10, 600
_REASONING_TOKENS = 16_000
# So many failures in a row are not the reviews' fault: before the first answer, and after it.
_FAILURES_AT_FIRST, _FAILURES_LATER = 3, 20
_PLAIN_HEADERS = ("accept", "content-type", "user-agent")
_BAD_KEY = re.compile(r"api.?key", re.IGNORECASE)


class CapReachedError(Exception):
    """Says that no more requests may be sent."""


class _RequestError(Exception):
    """Holds a failed request's `status` (0 if it had no response), its reason and `pause`."""

    def __init__(self, status: int, reason: str, pause: float = 0) -> None:
        self.status, self.reason, self.pause = status, reason, pause

    def names(self, word: str) -> bool:
        return re.search(rf"(?<!\w){re.escape(word)}(?!\w)", self.reason) is not None


class ChatClient:
    """Asks `model` at `address` for answers in the shape of `json_schema`, from any thread.

    `parameters` go into every request. `max_requests` caps the requests, with every retry.
    """

    def __init__(
        self,
        model: str,
        address: Address,
        json_schema: Mapping[str, Any],
        parameters: Mapping[str, Any],
        max_requests: int,
    ) -> None:
        self.model, self.address, self.requests_left = model, address, max_requests
        self._json_schema, self._parameters = json_schema, parameters
        self.cache = AnswerCache([address.url, model, parameters, json_schema])
        self.usage: Counter[str] = Counter()
        self.last_failure: str | None = None
        self._lock, self._first_request = Lock(), Lock()
        # What has been learned about the server.
        self._has_answered, self._has_cached = False, False
        self._refused: frozenset[str] = frozenset()
        self._reasoning_tokens, self._paused_until, self._failures = 0, 0.0, 0

    def ask(self, messages: Messages, max_tokens: int, stop: Event) -> Answer | None:
        """Return the answer to `messages`, or None if the server failed on them.

        Raise `GoldspanError` if it would fail on any. No request is sent once `stop` is set.
        """
        if answer := self.cache.find(messages):
            self._has_cached = True
            return answer
        # One request goes at a time until one is answered, so that a wrong key is tried once.
        with self._first_request:
            if not self._has_answered:
                return self._ask(messages, max_tokens, stop)
        return self._ask(messages, max_tokens, stop)

    def check_answered(self) -> None:
        """Raise the server's last error if it has failed on everything so far."""
        if self.last_failure and not (self._has_answered or self._has_cached):
            raise GoldspanError(self.last_failure)

    def _ask(self, messages: Messages, max_tokens: int, stop: Event) -> Answer | None:
        try:
            if answer := self._with_retries(messages, max_tokens, stop):
                self.cache.keep(messages, answer)
        except (GoldspanError, OSError):
            stop.set()  # Here, before a thread that waits can send the same mistake.
            raise
        return answer

    def _with_retries(self, messages: Messages, max_tokens: int, stop: Event) -> Answer | None:
        refused, tries = self._refused, count(1)
        while True:
            self._take_turn(stop)
            room = self._reasoning_tokens
            body = request_body(messages, self._json_schema, max_tokens + room, refused)
            try:
                answer, reasoned = self._post(body)
            except _RequestError as error:
                failure = error
            else:
                self._has_answered, self._failures = True, 0
                self._refused |= refused
                if reasoned:
                    self._reasoning_tokens = _REASONING_TOKENS
                if answer.cut_off and reasoned and not room:
                    continue
                return answer
            if failure.status in (400, 403) and is_filtered(failure.reason):
                return Answer("")
            self._check_not_fatal(failure)
            if name := self._to_leave_out(failure, refused):
                refused |= {name}
            elif not self._pause(failure, next(tries), stop):
                self._give_up(failure)
                return None

    def _take_turn(self, stop: Event) -> None:
        """Wait for the end of any pause, and count one request."""
        while self.requests_left and (seconds := self._paused_until - time.monotonic()) > 0:
            if stop.wait(seconds):
                break
        with self._lock:
            if stop.is_set() or not self.requests_left:
                raise CapReachedError
            self.requests_left -= 1
            self.usage[REQUESTS] += 1

    def _post(self, body: dict[str, Any]) -> tuple[Answer, bool]:
        """Send one request. Return its answer, and whether the model reasoned."""
        openai, client, headers = self._connection
        if self._parameters.keys() & {"max_tokens", "max_completion_tokens"}:
            body = {name: value for name, value in body.items() if not name.startswith("max_")}
        body = {"model": self.model, **body, **self._parameters}
        try:
            response = client.post(
                "/chat/completions", cast_to=str, body=body, options={"headers": headers}
            )
        except openai.APIStatusError as error:
            status = 402 if error.code == "insufficient_quota" else error.status_code
            pause = seconds_to_wait(error.response.headers)
            raise _RequestError(status, complaint_in(error.body), pause) from None
        except openai.APIConnectionError as error:
            raise _RequestError(0, str(error.__cause__ or "") or error.message) from None
        if (completion := read_completion(response)) is None:
            raise _RequestError(200, f"no chat completion, but {complaint_in(response)}")
        answer, tokens, reasoned = completion
        with self._lock:
            self.usage[TOKENS] += tokens
        return Answer(self.address.without_key(answer.text), answer.cut_off), reasoned

    @cached_property
    def _connection(self) -> tuple[Any, Any, dict[str, Any]]:
        """Return the `openai` module, its client, and the headers to add or to leave out."""
        openai, address = import_extra("openai", "llm", "A language model"), self.address
        client = openai.OpenAI(
            base_url=address.url,
            api_key="unused",
            max_retries=0,
            timeout=openai.Timeout(_ANSWER_SECONDS, connect=_CONNECT_SECONDS),
            # A redirect, or a proxy of plain HTTP, would show the text to a host that is not named.
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False, trust_env=address.origin.startswith("https")
            ),
        )
        others = () if address.takes_openai_settings else client.default_headers
        headers = {name: openai.Omit() for name in others if name.lower() not in _PLAIN_HEADERS}
        headers["Authorization"] = f"Bearer {address.key}" if address.key else openai.Omit()
        return openai, client, headers

    def _to_leave_out(self, failure: _RequestError, refused: frozenset[str]) -> str | None:
        """Name the part of the request to try without."""
        if failure.status not in (400, 422, 500, 501):
            return None
        name = next_refused(failure.reason, refused)
        # Not every server says what it dislikes, and most often that is structured output.
        if not (name or self._has_answered or failure.status == 500):
            return next_refused("response_format", refused)
        return name

    def _check_not_fatal(self, failure: _RequestError) -> None:
        """Raise an error if no other review would fare better."""
        status, origin = failure.status, self.address.origin
        # Once the server has answered, a request that it rejects is that review's own trouble.
        rejected = status in (400, 422) and not self._has_answered
        if status == 401 or (rejected and _BAD_KEY.search(failure.reason)):
            # The server's own words may hold a part of the key.
            problem = "refused the key" if self.address.key else "needs a key"
            raise GoldspanError(
                f"{origin} {problem} ({status}). Set {KEY_VARIABLE} to a valid one."
            )
        if 300 <= status < 400:
            raise GoldspanError(
                f"{origin} redirects to another address ({status}), and text goes only to the one "
                "that you named. Give the right one with --llm-url."
            )
        if failure.pause > _LONGEST_PAUSE_SECONDS:
            raise self._error(
                failure, f"It asks to wait {failure.pause:,.0f} s, so run this later."
            )
        if status in (402, 403):
            raise self._error(failure, "Check your account and its key.")
        if rejected and (own := [name for name in self._parameters if failure.names(name)]):
            raise self._error(failure, f"Change or leave out --set {own[0]}.")
        about_model = failure.names(self.model) and not next_refused(failure.reason, set())
        if status in (404, 405) or (rejected and about_model):
            raise self._error(failure, "Check --llm, and --llm-url, which mostly ends in /v1.")
        if status == 0 and not self._has_answered:
            raise self._error(failure, "Check --llm-url, and that the server runs.")

    def _pause(self, failure: _RequestError, tries: int, stop: Event) -> bool:
        """Wait before another try, or return False if there is to be none."""
        limited = failure.status == 429
        if 400 <= failure.status < 500 and failure.status not in (408, 409, 429):
            return False
        seconds = failure.pause or _FIRST_PAUSE_SECONDS * 2 ** (tries - 1)
        if limited or failure.pause:  # The limit is the account's, so all threads wait.
            with self._lock:
                self._paused_until = max(self._paused_until, time.monotonic() + seconds)
        if tries >= (_TRIES_WHEN_LIMITED if limited else _TRIES):
            return False
        if self.requests_left:
            stop.wait(seconds)
        return True

    def _give_up(self, failure: _RequestError) -> None:
        self.last_failure = str(self._error(failure))
        with self._lock:
            self._failures += 1
        most = _FAILURES_LATER if self._has_answered or self._has_cached else _FAILURES_AT_FIRST
        if self._failures >= most or failure.status == 429:
            raise self._error(failure, "It keeps failing, so the run has stopped.")

    def _error(self, failure: _RequestError, advice: str = "") -> GoldspanError:
        what = f"answered {failure.status}" if failure.status else "cannot be reached"
        reason = self.address.without_key_parts(failure.reason)[:300].rstrip(".")
        kept = "The answers so far are cached." * self._has_answered
        sentences = (f"{self.address.origin} {what}: {reason or 'no reason given'}.", advice, kept)
        return GoldspanError(" ".join(filter(None, sentences)))
