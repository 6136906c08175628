"""Derives features from a word's spelling."""

import re
import struct
from functools import lru_cache
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

# Lower, title, upper and mixed case. Words without letters count as lower case.
CASES = ("LC", "TC", "UC", "MC")
SPELLING_FEATURES = 6

_PLAIN_SIGNS = str.maketrans("’‘´`\x92“”", "'''''\"\"")
_DIGIT = re.compile(r"\d")
_REPEATS = re.compile(r"(.)\1\1+")
_PACK, _SALTS = struct.Struct(f"<{SPELLING_FEATURES}I").pack, range(SPELLING_FEATURES)


def normal_form(word: str) -> str:
    """Put a word in lower case, with plain quotes."""
    return word.lower() if word.isalpha() else word.lower().translate(_PLAIN_SIGNS)


def case_of(word: str) -> int:
    """Return an index into CASES. `I` and `McQueen` are TC, `DVD` is UC and `iPod` is MC."""
    if word[0].isupper():
        return 2 if word.isupper() and sum(map(str.isalpha, word)) > 1 else 1
    return 0 if word == word.lower() else 3


def spelling_features(words: list[str]) -> NDArray[np.int64]:
    """Hash each word's shape and affixes, as (words, SPELLING_FEATURES)."""
    hashes = np.frombuffer(b"".join(map(_hash_spelling, words)), dtype="<u4")
    return hashes.reshape(-1, SPELLING_FEATURES).astype(np.int64)


@lru_cache(maxsize=200_000)
def _hash_spelling(word: str) -> bytes:
    lower = normal_form(word)
    if word.isalpha():
        shape = f"{case_of(word)}{min(len(word), 4)}"
    else:
        lower = _DIGIT.sub("0", lower)
        outline = "".join("a" if sign.isalpha() else sign for sign in lower[:20])
        shape = str(case_of(word)) + _REPEATS.sub(r"\1\1", outline)
    parts = (shape, lower[:3], lower[-1:], lower[-2:], lower[-3:], lower[-4:])
    return _PACK(*map(crc32, [part.encode("utf-8", "replace") for part in parts], _SALTS))
