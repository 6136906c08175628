"""Tokenizes texts into hashes of their lower-case words, with no Python object for any word.

A linear model needs neither offsets nor spellings, and making them, as goldspan.syntax does, would
take most of its time. Stored models hold these hashes, so the five-byte stems and the hash must
not change, and the tokens only with a new `TOKENIZER`.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goldspan.corpora.record import ZERO_WIDTH
from goldspan.corpora.scripts import MARKS, UNSPACED
from goldspan.nets.compiling import Array, compiled

Keys = NDArray[np.uint64]

_STEM_BYTES = 5
_PLAIN_SIGNS = str.maketrans("’‘´\x92“”…", "''''\"\".", ZERO_WIDTH + "\ufe0f")
_FOREIGN = re.compile(r"[^\x00-\x7f]+")
# Signs, emoji and the characters of scripts that have no spaces each stand alone. Version 1 took
# the marks of Arabic and Hebrew for signs, and Hindi's full stop for a letter.
TOKENIZER = 2
_IDEOGRAPH = r"[\u3040-\u30ff\u4e00-\u9fff]"
_ALONE = {
    1: re.compile(rf"[^\w\u0300-\u036f\u0900-\u0dff'\".]|{_IDEOGRAPH}"),
    # Thai and its like have no spaces, so their marks are the only places to cut.
    2: re.compile(rf"[^\w{MARKS}'\".]|{_IDEOGRAPH}|(?=[{MARKS}])[{UNSPACED}]"),
}

_SPACE, _SIGN, _LETTER, _DIGIT = range(4)
_KINDS = np.array(
    [
        _DIGIT if sign.isdigit() else _LETTER if sign.isalpha() else _SIGN * (sign > " ")
        for sign in map(chr, range(128))
    ]
    + [_LETTER] * 128,
    np.uint8,
)
_KINDS[ord("\n")] = _SIGN
_APOSTROPHE, _HYPHEN, _POINT, _SLASH, _N, _T = b"'-./nt"


class Words(NamedTuple):
    """Text `t` is `keys[bounds[t] : bounds[t + 1]]`. A line break is a word, and ends each text."""

    keys: Keys
    # Of each word's first five bytes.
    stems: Keys
    bounds: NDArray[np.int64]


def read_words(texts: Sequence[str], version: int = TOKENIZER) -> Words:
    """Tokenize and hash the texts, as this `version` of the tokenizer does.

    >>> bool((read_words(["Didn’t GO..."]).keys == read_words(["did n't go ."]).keys).all())
    True
    """
    encoded = [(_plain(text, _ALONE[version]).lower().strip() + "\n").encode() for text in texts]
    ends = np.cumsum([len(each) for each in encoded], dtype=np.int64)
    # The blanks let the kernel look ahead without minding the end.
    return Words(*_hash_words(np.frombuffer(b"".join([*encoded, b"   "]), np.uint8), ends, _KINDS))


def word_keys(words: Sequence[str]) -> tuple[Keys, NDArray[np.intp]]:
    """Return the keys of the entries that are single words, and those entries' indexes."""
    keys, _, bounds = read_words(words)
    single = np.flatnonzero(np.diff(bounds) == 2)
    return keys[bounds[single]], single


def _plain(text: str, alone: re.Pattern[str]) -> str:
    if text.isascii():
        return text
    return _FOREIGN.sub(lambda run: alone.sub(_spaced, run[0].translate(_PLAIN_SIGNS)), text)


def _spaced(sign: re.Match[str]) -> str:
    return " " if sign[0].isspace() else f" {sign[0]} "


@compiled
def _hash_words(data: Array, ends: Array, kinds: Array) -> tuple[Array, Array, Array]:
    keys, stems = np.empty(len(data), np.uint64), np.empty(len(data), np.uint64)
    bounds, used, at = np.zeros(len(ends) + 1, np.int64), 0, 0
    for text, end in enumerate(ends):
        while at < end:
            first, kind = at, kinds[data[at]]
            at += 1
            if kind == _SPACE:
                continue
            stop = at
            if kind == _SIGN:
                # A run of one sign counts once.
                while at < end and data[at] == data[first]:
                    at += 1
            else:
                at = stop = _word_end(data, first, kinds)
            key = stem = np.uint64(0xCBF29CE484222325)
            for place in range(first, stop):
                key = (key ^ np.uint64(data[place])) * np.uint64(0x9E3779B97F4A7C15)
                key ^= key >> np.uint64(32)
                stem = key if place - first < _STEM_BYTES else stem
            keys[used], stems[used] = key, stem
            used += 1
        bounds[text + 1] = used
    return keys[:used].copy(), stems[:used].copy(), bounds


@compiled
def _word_end(data: Array, first: int, kinds: Array) -> int:
    """Find a word's end. `well-made`, `8/10` and `n't` are words, and `didn't` is two."""
    at = first + 1
    while True:
        while kinds[data[at]] >= _LETTER:
            at += 1
        sign, following = data[at], kinds[data[at + 1]]
        if sign == _APOSTROPHE and data[at - 1] == _N and data[at + 1] == _T:
            return at + 2 if at - 1 == first else at - 1
        in_number = kinds[data[at - 1]] == following == _DIGIT and sign in (_POINT, _SLASH)
        if not (in_number or (sign == _HYPHEN and following >= _LETTER)):
            return at
        at += 1
