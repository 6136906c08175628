"""Masks what a task must carry and an annotator must not read: its review's id, and its draw.

Label Studio shows all of a task's data in its table, and an id such as `neg/9498_1` gives the
rating away. The mask is no cipher. It needs no key, so that an export can be read on its own.
"""

import json
from contextlib import suppress
from hashlib import shake_128
from typing import Any

REVIEW_KEY = "goldspan_id"
_PREFIX, _DIGEST_BYTES = "gs2-", 8


def mask(fields: dict[str, str]) -> str:
    """Return a value for `REVIEW_KEY` that stands for `fields`, and is unlike that of similar ones.

    >>> unmasked({"text": "Fine.", REVIEW_KEY: mask({REVIEW_KEY: "neg/9498_1"})})
    {'text': 'Fine.', 'goldspan_id': 'neg/9498_1'}
    """
    content = json.dumps(fields).encode()
    content += b" " * (-len(content) % 32)  # A length could tell a rating of 10 from one of 1.
    digest = shake_128(content).digest(_DIGEST_BYTES)
    return _PREFIX + (digest + _scramble(content, digest)).hex()


def unmasked(data: dict[str, Any]) -> dict[str, Any]:
    """Return a task's data with the masked fields restored. Rounds of version 1 masked none."""
    if isinstance(value := data.get(REVIEW_KEY), str) and value.startswith(_PREFIX):
        with suppress(ValueError, TypeError):
            stored = bytes.fromhex(value.removeprefix(_PREFIX))
            digest = stored[:_DIGEST_BYTES]
            content = _scramble(stored[_DIGEST_BYTES:], digest)
            if shake_128(content).digest(_DIGEST_BYTES) == digest:
                return {**data, **json.loads(content)}
    return data


def _scramble(content: bytes, seed: bytes) -> bytes:
    noise = shake_128(seed).digest(len(content))
    return (int.from_bytes(content) ^ int.from_bytes(noise)).to_bytes(len(content))
