"""What a linear model sees of a text: its words and phrases, with negation and position."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from goldspan.nets.compiling import Array, compiled

from .vocabulary import Vocabulary
from .words import TOKENIZER, Keys, read_words

# Where a word stands. The opening is a headline, or the first words of a text that has none.
NEGATED, AFTER_CONTRAST, OPENING = 1, 2, 4
_NEGATION_REACH, _OPENING_WORDS = 5, 15
# How much is read: the opening alone, runs of up to three words, or stems and gapped pairs too.
OPENING_ONLY, PLAINLY, CLOSELY = range(3)

_NEGATOR, _CONTRAST, _PAUSE, _STOP, _BREAK = range(1, 6)
# Not the base pack's list of negators: stored models depend on this one, and a pack may be edited.
_ROLES = {
    _NEGATOR: "not n't no never nothing without hardly barely cannot neither nor "
    "dont didnt doesnt isnt wasnt cant wont",
    _CONTRAST: "but however though although",
    _PAUSE: ", ; : ( )",
    _STOP: ". ! ?",
    _BREAK: "",
}


class TokenizedTexts:
    """Holds some texts as hashed tokens, made once for all the linear models."""

    def __init__(self, texts: Sequence[str], version: int = TOKENIZER) -> None:
        self.words = read_words(texts, version)
        # Each token is `distinct[word]`.
        self.distinct, self.word = _number(self.words.keys)
        roles = np.zeros(len(self.distinct), np.uint8)
        for role, vocabulary in _role_words().items():
            roles[vocabulary.find(self.distinct) >= 0] = role
        self.places: NDArray[np.uint8] = _places(self.word, self.words.bounds, roles)

    def __len__(self) -> int:
        return len(self.words.bounds) - 1

    def fingerprints(self) -> Keys:
        """Return a hash for each text, which texts with the same words in any order share."""
        sums: Keys = np.add.reduceat(self.words.keys, self.words.bounds[:-1])
        return sums

    def counts(self, kept: NDArray[np.bool_]) -> Any:
        """Count each distinct word in each text, over the tokens that are `kept`."""
        size = len(self.distinct)
        counted = _count(self.word, self.words.bounds, kept, size)
        return sparse.csr_array(counted, shape=(len(self), size))

    def phrases(self, detail: int) -> tuple[Keys, NDArray[np.int64]]:
        """Return the hashes of each text's distinct phrases, and the texts' bounds among them."""
        return _phrases(*self.words, self.places, detail)


@cache
def _role_words() -> dict[int, Vocabulary]:
    keys = {role: read_words([words]).keys for role, words in _ROLES.items()}
    # Each text ends in a line break, which is all that the empty one holds.
    return {
        role: Vocabulary(np.sort(own[:-1] if len(own) > 1 else own)) for role, own in keys.items()
    }


@compiled
def _number(keys: Array) -> tuple[Array, Array]:
    """Return the distinct keys in order of appearance, and each key's index among them."""
    bits = int(np.log2(len(keys))) + 2
    slots, numbers = np.zeros(1 << bits, np.int32), np.empty(len(keys), np.int32)
    distinct, used = np.empty_like(keys), 0
    for at, key in enumerate(keys):
        slot = np.int64(key >> np.uint64(64 - bits))
        while slots[slot] and distinct[slots[slot] - 1] != key:
            slot = (slot + 1) & (len(slots) - 1)
        if not slots[slot]:
            distinct[used] = key
            used += 1
            slots[slot] = used
        numbers[at] = slots[slot] - 1
    return distinct[:used].copy(), numbers


@compiled
def _places(word: Array, bounds: Array, roles: Array) -> Array:
    """Flag each token as NEGATED, AFTER_CONTRAST and OPENING, as far as it is."""
    places = np.zeros(len(word), np.uint8)
    for text in range(len(bounds) - 1):
        negated, contrasted, opening = 0, False, _OPENING_WORDS
        for at in range(bounds[text], bounds[text + 1]):
            role = roles[word[at]]
            negated = 0 if role >= _CONTRAST else negated - 1
            contrasted = (contrasted or role == _CONTRAST) and role < _STOP
            places[at] = (
                NEGATED * (negated > 0) + AFTER_CONTRAST * contrasted + OPENING * (opening > 0)
            )
            negated = _NEGATION_REACH + 1 if role == _NEGATOR else negated
            opening = 0 if role == _BREAK else opening - 1
    return places


@compiled
def _count(word: Array, bounds: Array, kept: Array, size: int) -> tuple[Array, Array, Array]:
    """Return the data, indices and indptr of a sparse table of texts by words."""
    counts, columns = np.zeros(len(word), np.float32), np.empty(len(word), np.int32)
    ends, slots, used = np.zeros(len(bounds), np.int32), np.full(size, -1), 0
    for text in range(len(bounds) - 1):
        for at in range(bounds[text], bounds[text + 1]):
            if kept[at]:
                if slots[word[at]] < ends[text]:
                    slots[word[at]], columns[used] = used, word[at]
                    used += 1
                counts[slots[word[at]]] += 1
        ends[text + 1] = used
    return counts[:used].copy(), columns[:used].copy(), ends


@compiled
def _join(first: Any, second: Any) -> Any:
    mixed = (np.uint64(first) ^ (np.uint64(first) >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
    return (mixed + np.uint64(second)) * np.uint64(0x9E3779B97F4A7C15)


@compiled
def _phrases(
    words: Array, stems: Array, bounds: Array, places: Array, detail: int
) -> tuple[Array, Array]:
    own = np.empty(9, np.uint64)
    keys = np.empty(len(own) * len(words), np.uint64)
    ends, used = np.zeros(len(bounds), np.int64), 0
    for text in range(len(bounds) - 1):
        stop = bounds[text + 1]
        if detail == OPENING_ONLY:
            stop = min(stop, bounds[text] + _OPENING_WORDS)
        # An open-addressed set of this text's keys.
        bits = int(np.log2(len(own) * (stop - bounds[text]))) + 1
        seen = np.zeros(1 << bits, np.uint64)
        before = earlier = np.uint64(0)
        for at in range(bounds[text], stop):
            this, place, count = words[at], places[at], 0
            pair = _join(before, this)
            if detail != OPENING_ONLY:
                own[0], own[1], own[2] = this, _join(1, pair), _join(_join(2, earlier), pair)
                count = 3
                if detail == CLOSELY:
                    own[3] = _join(_join(3, earlier), this)
                    own[4], count = _join(4 + (place & NEGATED), stems[at]), 5
                for kind in (NEGATED, AFTER_CONTRAST):
                    if place & kind:
                        own[count] = _join(8 + kind, this)
                        count += 1
            if place & OPENING:
                own[count], own[count + 1] = _join(6, this), _join(7, pair)
                count += 2
            for number in range(count):
                key = own[number]
                slot = np.int64(key >> np.uint64(64 - bits))
                while seen[slot] and seen[slot] != key:
                    slot = (slot + 1) & (len(seen) - 1)
                if not seen[slot]:
                    seen[slot] = keys[used] = key
                    used += 1
            earlier, before = before, this
        ends[text + 1] = used
    return keys[:used], ends
