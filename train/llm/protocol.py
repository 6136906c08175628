"""Writes the requests and reads the responses of the chat protocol, in which servers differ."""

import re
import time
from collections.abc import Mapping, Set
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, TypeAlias

import msgspec

from .cache import Answer

Messages: TypeAlias = list[dict[str, str]]

# What a server may refuse, in the order in which it is given up, and the words of its complaint.
_LIMIT = r"max_\w*tokens|in the completion"
_FORMAT = r"response.?format|json.?(schema|object|mode)|schema|grammar|structured|guided"
_COMPLAINTS = {
    "temperature": "temperature",
    "max_tokens": _LIMIT,
    "max_completion_tokens": _LIMIT,
    "system": r"system.{0,3}(role|message|prompt|instruction)|'system'|developer instruction",
    "json_schema": _FORMAT,
    "json_object": _FORMAT,
}
_MESSAGE_KEYS = ("message", "error", "detail")
_FILTERED = re.compile(r"content.?(filter|polic|management)|moderation|flagged", re.IGNORECASE)


class _Message(msgspec.Struct):
    content: str | list[dict[str, Any]] | None = None
    reasoning: Any = None
    reasoning_content: Any = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Usage(msgspec.Struct):
    total_tokens: int | None = None
    completion_tokens_details: dict[str, Any] | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]
    usage: _Usage | None = None


def request_body(
    messages: Messages, json_schema: Mapping[str, Any], max_tokens: int, refused: Set[str]
) -> dict[str, Any]:
    """Return a request without what the server has `refused`. The first message is the system's."""
    if "system" in refused:
        system, first, *rest = messages
        messages = [first | {"content": f"{system['content']}\n\n{first['content']}"}, *rest]
    body: dict[str, Any] = {"messages": messages}
    if "temperature" not in refused:
        body["temperature"] = 0
    # Ollama knows only the older name, and OpenAI's reasoning models only the newer.
    if names := [name for name in ("max_tokens", "max_completion_tokens") if name not in refused]:
        body[names[0]] = max_tokens
    if "json_schema" not in refused:
        strict = {"name": "spans", "strict": True, "schema": json_schema}
        body["response_format"] = {"type": "json_schema", "json_schema": strict}
    elif "json_object" not in refused:
        body["response_format"] = {"type": "json_object"}
    return body


def next_refused(complaint: str, refused: Set[str]) -> str | None:
    """Name the part of a request that a server's `complaint` is about, if it can be left out.

    >>> next_refused("Use 'max_completion_tokens' instead of 'max_tokens'.", {"temperature"})
    'max_tokens'
    """
    for name, words in _COMPLAINTS.items():
        if name not in refused and re.search(words, complaint, re.IGNORECASE):
            return name
    return None


def is_filtered(complaint: str) -> bool:
    """Say whether a server has turned a review away for what it says."""
    return _FILTERED.search(complaint) is not None


def read_completion(response: str) -> tuple[Answer, int, bool] | None:
    """Return a response's answer, its tokens and whether the model reasoned, if it is an answer."""
    try:
        completion = msgspec.json.decode(response, type=_Completion)
        choice = completion.choices[0]
    except (msgspec.DecodeError, IndexError, RecursionError):
        return None
    message, usage = choice.message, completion.usage or _Usage()
    text = message.content or ""
    if isinstance(text, list):
        text = "".join(str(part.get("text", "")) for part in text if part.get("type") == "text")
    hidden = (usage.completion_tokens_details or {}).get("reasoning_tokens")
    reasoned = hidden or message.reasoning or message.reasoning_content or "think>" in text
    answer = Answer(text, choice.finish_reason == "length")
    return answer, usage.total_tokens or 0, bool(reasoned or (answer.cut_off and not text))


def complaint_in(body: object) -> str:
    """Return the message in the body of an error, wherever the server has put it.

    >>> complaint_in({"error": {"message": "Not  allowed.", "param": "temperature"}})
    'Not allowed (temperature)'
    """
    about, body = None, body[0] if isinstance(body, list) and body else body
    while isinstance(body, dict) and (keys := [key for key in _MESSAGE_KEYS if body.get(key)]):
        about, body = body.get("param") or body.get("code"), body[keys[0]]
    message = " ".join(str(body or "").split()).rstrip(".")
    return f"{message} ({about})" if isinstance(about, str) and about not in message else message


def seconds_to_wait(headers: Mapping[str, str]) -> float:
    """Return how long the header Retry-After asks to wait, or 0.

    >>> seconds_to_wait({"retry-after": "2"}), seconds_to_wait({"retry-after": "soon"})
    (2.0, 0.0)
    """
    value = headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(value))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    return 0.0
