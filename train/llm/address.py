"""Finds the address of a language model's server, and the key that may be sent to it."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from goldspan.corpora import GoldspanError

KEY_VARIABLE = "GOLDSPAN_LLM_KEY"
_EXAMPLE = "http://localhost:11434/v1"
# Shorter keys are placeholders, such as `EMPTY`, and an answer may well hold those letters.
_SHORTEST_SECRET = 8


@dataclass(frozen=True)
class Address:
    """Holds a server's `url`, the `origin` that messages name, and its `key` if it has one.

    `takes_openai_settings` says whether the OPENAI_ variables are meant for this server.
    """

    url: str = field(repr=False)
    origin: str
    key: str = field(repr=False)
    takes_openai_settings: bool

    def without_key(self, text: str) -> str:
        """Return what the server sent, without the key if it has echoed that."""
        return text.replace(self.key, "[key]") if len(self.key) >= _SHORTEST_SECRET else text

    def without_key_parts(self, complaint: str) -> str:
        """Return a server's complaint without any word that holds a part of the key."""
        starts = range(len(self.key) - _SHORTEST_SECRET + 1)
        parts = "|".join(re.escape(self.key[at : at + _SHORTEST_SECRET]) for at in starts)
        words = complaint.split(" ")
        return " ".join("[key]" if parts and re.search(parts, w, re.I) else w for w in words)


def find_address(url: str | None, key: str | None) -> Address:
    """Complete `url` and `key` from the environment. There is no default server."""
    openai_url = os.environ.get("OPENAI_BASE_URL", "").strip()
    if url is None:
        url = os.environ.get("GOLDSPAN_LLM_URL") or openai_url
    if not (url := url.strip()):
        raise GoldspanError(
            "No address is named for the language model, so nothing was sent. Give --llm-url or "
            f"set GOLDSPAN_LLM_URL, as in {_EXAMPLE} for Ollama or https://api.openai.com/v1."
        )
    # These messages never repeat the address, since it may hold a secret.
    if "@" in url or "?" in url:
        raise GoldspanError(
            "The language model's address has a password or a query, which would end up in logs. "
            f"Take it out, and put the key in {KEY_VARIABLE}."
        )
    if (origin := _origin(url)) is None:
        raise GoldspanError(f"The language model's address must be a URL, such as {_EXAMPLE}.")
    is_openai = origin in ("https://api.openai.com", _origin(openai_url))
    if key is None:
        key = os.environ.get(KEY_VARIABLE) or os.environ.get("OPENAI_API_KEY", "") * is_openai
    key = key.strip()
    if not (key.isascii() and key.isprintable()):
        raise GoldspanError(
            "The language model's key has a character that no key has. Set it anew."
        )
    return Address(url.rstrip("/").removesuffix("/chat/completions"), origin, key, is_openai)


def _origin(url: str) -> str | None:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return None
    whole = valid and url.isprintable() and not {" ", "#"} & set(url)
    return f"{parts.scheme}://{parts.netloc.lower()}" if whole else None
