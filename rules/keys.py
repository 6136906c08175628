"""Hashes names to 64-bit keys that ignore case, accents and punctuation.

A key is a polynomial of the name's letters, so the key of any run of tokens follows from running
sums, and millions of names are compared without making a string.
"""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from goldspan.corpora.scripts import UNSPACED
from goldspan.nets.compiling import Array, interpretable
from goldspan.syntax.tokenizer import is_clitic
from goldspan.syntax.tokens import Indexes, Tokens

from .memo import Memo

Keys = NDArray[np.uint64]

_BASE = 0x9E3779B97F4A7C15
_INVERSE = pow(_BASE, -1, 2**64)
_SILENT = re.compile(r"[\u0300-\u036f'’‘´`\x92]+")
# A lone space is right as it is, and replacing each would take most of the time.
_SEPARATORS = re.compile(r"[^\w\0](?:[^\w\0]+|(?<! ))")
# Each of these is a token, so a name is hashed as if spaces parted them.
_UNSPACED = re.compile(f"[{UNSPACED}]")


def name_keys(names: Sequence[str]) -> Keys:
    """Hash each name. One without letters or digits gets the key 0."""
    return _polynomials([" " + name for name in names])[0]


class SpanKeys:
    """Hashes ranges of tokens to the same keys that `name_keys` gives their text."""

    def __init__(self, tokens: Tokens) -> None:
        keys, lengths, forward, backward = _hashed(tokens.words).take(tokens.word, 0).T
        ahead, self.back = _running_product(forward), _running_product(backward)
        self._lengths = lengths
        self.sums = np.zeros(len(tokens) + 1, dtype=np.uint64)
        (keys * ahead[:-1]).cumsum(out=self.sums[1:])

    def __call__(self, first: Indexes, last: Indexes) -> Keys:
        return range_keys(self.sums, self.back, first, last)

    def find(self, names: Sequence[str], wanted: Indexes) -> tuple[Indexes, Indexes]:
        """Find the ranges that spell a name. `wanted[i]` says which name may start at token `i`."""
        keys, lengths = _polynomials([" " + name for name in names])
        offsets = (self._lengths.cumsum() - self._lengths).astype(np.intp)
        first = np.flatnonzero((self._lengths > 0) & (lengths[wanted] > 0))
        last = offsets.searchsorted(offsets[first] + lengths[wanted[first]])
        same = self(first, last) == keys[wanted[first]]
        return first[same], last[same]


@interpretable
def range_keys(sums: Keys, back: Keys, first: Array, last: Array) -> Keys:
    """Hash ranges of tokens, given the two arrays of a `SpanKeys`."""
    keys = np.empty(len(first), np.uint64)
    for i in range(len(first)):
        # As Python, the operators would warn that these wrap around.
        keys[i] = np.multiply(np.subtract(sums[last[i]], sums[first[i]]), back[first[i]])
    return keys


def _hash_words(words: list[str]) -> Keys:
    """Return each word's key, its letters, and the base and its inverse to that power."""
    keys, lengths = _polynomials([" " + w if w.isalpha() or not is_clitic(w) else w for w in words])
    powers = (_powers(base, int(lengths.max()))[lengths] for base in (_BASE, _INVERSE))
    return np.column_stack((keys, lengths.astype(np.uint64), *powers))


_hashed = Memo(_hash_words, np.uint64, 4)


def _polynomials(strings: list[str]) -> tuple[Keys, Indexes]:
    if not strings:
        return np.zeros(0, dtype=np.uint64), np.zeros(0, dtype=np.intp)
    joined = "\0".join([string.replace("\0", " ") for string in strings]) + "\0"
    if not joined.isascii():
        joined = _UNSPACED.sub(r" \g<0> ", joined)
    # Apostrophes go first, as decomposing would turn some of them into spaces.
    folded = unicodedata.normalize("NFKD", _SILENT.sub("", joined).replace("&", " and "))
    folded = _SEPARATORS.sub(" ", _SILENT.sub("", folded.casefold())).replace(" \0", "\0")
    letters = np.frombuffer(folded.encode(), dtype=np.uint8)
    ends = np.flatnonzero(letters == 0)
    starts = np.concatenate(([0], ends[:-1] + 1))
    lengths = ends - starts
    places = np.arange(len(letters)) - np.repeat(starts, lengths + 1)
    return np.add.reduceat(letters * _powers(_BASE, int(lengths.max()))[places], starts), lengths


def _powers(base: int, highest: int) -> Keys:
    return _running_product(np.full(highest, base, dtype=np.uint64))


def _running_product(factors: Keys) -> Keys:
    products = np.empty(len(factors) + 1, dtype=np.uint64)
    products[0] = 1
    factors.cumprod(out=products[1:])
    return products
