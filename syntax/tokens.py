"""Keeps the tokens and sentences of many texts in flat arrays."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from goldspan.corpora.scripts import OTHER_CLOSERS, OTHER_COMMAS, OTHER_STOPS

from .apostrophes import apostrophe_cuts, splittable
from .spelling import normal_form
from .tokenizer import split_words

Indexes = NDArray[np.intp]
Mask = NDArray[np.bool_]

_CLOSERS = frozenset("\"'”’)]" + OTHER_CLOSERS)
_FULL_STOPS = frozenset("." + OTHER_STOPS)
_CONTINUING = ".,;:!?)" + OTHER_COMMAS + OTHER_STOPS
_SOFT_STOPS = ("..", "…")
# Thai has no stop, and a space ends a phrase as well as a sentence. So one counts only after a
# polite particle, or once a sentence has this many tokens.
_THAI_ENDINGS, _THAI_SENTENCE = ("ครับ", "คับ", "ค่ะ", "คะ", "จ้า", "จ้ะ"), 150


@dataclass(frozen=True)
class Tokens:
    """Holds the tokens of many texts.

    Token `i` is `words[word[i]]`, at `start[i]:end[i]` of its own text. Text `t` holds the tokens
    `text_bounds[t]:text_bounds[t + 1]`, and likewise for sentences.
    """

    texts: Sequence[str]
    words: list[str]
    word: Indexes
    start: Indexes
    end: Indexes
    text_bounds: Indexes
    sentence_bounds: Indexes

    def __len__(self) -> int:
        return len(self.word)

    @cached_property
    def forms(self) -> list[str]:
        """Return the normal form of each of `words`."""
        return list(map(normal_form, self.words))

    @cached_property
    def text(self) -> Indexes:
        """Return for each token the number of its text."""
        return _owners(self.text_bounds)

    @cached_property
    def sentence(self) -> Indexes:
        """Return for each token the number of its sentence, counted over all texts."""
        return _owners(self.sentence_bounds)

    @cached_property
    def opens_sentence(self) -> Mask:
        """Say for each token whether it is the first of its sentence."""
        opens = np.zeros(len(self), dtype=bool)
        opens[self.sentence_bounds[:-1]] = True
        return opens

    def per_word(self, feature: Callable[[str], Any], dtype: DTypeLike = bool) -> NDArray[Any]:
        """Compute a feature once for each distinct word, and return it for each token."""
        return np.fromiter(map(feature, self.words), dtype, len(self.words))[self.word]

    def covering(self, text: int, start: int, end: int) -> tuple[int, int]:
        """Return the range of the tokens that the characters `start:end` of a text touch."""
        first, last = self.text_bounds[text : text + 2]
        return (
            int(first + np.searchsorted(self.end[first:last], start, side="right")),
            int(first + np.searchsorted(self.start[first:last], end)),
        )


def tokenize(texts: Sequence[str], cuts: Sequence[Sequence[int]] | None = None) -> Tokens:
    """Split texts into tokens and sentences.

    `cuts` gives, for each text, offsets that no token may cross, such as the edges of its spans.
    """
    pieces = [split_words(text) for text in texts]
    if cuts is not None:
        pieces = [_cut(parts, offsets) for parts, offsets in zip(pieces, cuts, strict=True)]
    tokens = _assemble(texts, pieces)
    if not (further := _apostrophe_cuts(tokens)):
        return tokens
    return _assemble(texts, [_cut(parts, further.get(n, ())) for n, parts in enumerate(pieces)])


def from_sentences(sentences: Sequence[Sequence[str]]) -> Tokens:
    """Take sentences that are split already, each as a text of its own."""
    pieces = [
        [*chain.from_iterable((" " if i else "", word) for i, word in enumerate(words)), ""]
        for words in sentences
    ]
    return _assemble(["".join(parts) for parts in pieces], pieces, split_sentences=False)


def _apostrophe_cuts(tokens: Tokens) -> dict[int, list[int]]:
    """Map the number of each text that has words to split at an apostrophe to those offsets."""
    if not (wanted := splittable(tokens.words)):
        return {}
    words: defaultdict[int, list[tuple[int, str]]] = defaultdict(list)
    for at in np.flatnonzero(np.isin(tokens.word, wanted)).tolist():
        text = int(tokens.text_bounds.searchsorted(at, "right")) - 1
        words[text].append((int(tokens.start[at]), tokens.words[tokens.word[at]]))
    return {n: cuts for n in words if (cuts := apostrophe_cuts(tokens.texts[n], words[n]))}


def _assemble(
    texts: Sequence[str], pieces: list[list[str]], *, split_sentences: bool = True
) -> Tokens:
    counts = np.array([len(parts) // 2 for parts in pieces], dtype=np.intp)
    text_bounds = np.concatenate(([0], np.cumsum(counts)))
    words, word = _number(list(chain.from_iterable(parts[1::2] for parts in pieces)))
    gaps, gap = _number(list(chain.from_iterable(parts[:-1:2] for parts in pieces)))
    length = np.fromiter(map(len, words), np.intp, len(words))[word]
    end = np.cumsum(length + np.fromiter(map(len, gaps), np.intp, len(gaps))[gap])
    end -= np.repeat(np.concatenate(([0], end))[text_bounds[:-1]], counts)

    opens = np.zeros(len(word) + 1, dtype=bool)
    opens[text_bounds] = True
    if split_sentences and len(word):
        opens[1:-1] |= _sentence_breaks(words, word, gaps, gap, opens[:-1])
    return Tokens(texts, words, word, end - length, end, text_bounds, np.flatnonzero(opens))


def _number(strings: list[str]) -> tuple[list[str], Indexes]:
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    numbered = np.fromiter(map(numbers.__getitem__, strings), np.intp, len(strings))
    return list(numbers), numbered


def _sentence_breaks(
    words: list[str], word: Indexes, gaps: list[str], gap: Indexes, opens_text: Mask
) -> Mask:
    """Say for each token but the first whether a sentence opens there."""
    signs = [(i, sign) for i, sign in enumerate(words) if not sign[0].isalnum()]

    def among(test: Callable[[str], bool]) -> Mask:
        table = np.zeros(len(words), dtype=bool)
        table[[i for i, sign in signs if test(sign)]] = True
        return table[word]

    full_stop = among(_FULL_STOPS.__contains__)
    other_stop = among(lambda sign: sign[0] in "!?" or sign.startswith(_SOFT_STOPS))
    attached = np.array([not space for space in gaps])[gap] & ~opens_text
    closer = among(_CLOSERS.__contains__) & attached
    opener = among(lambda sign: sign in "\"'“‘([¿¡«„")
    present = {sign for _, sign in signs}
    if "»" in present:  # French puts a space before it. German opens a quote with it.
        closer |= among("»".__eq__) & ~np.append(attached[1:], False) & ~opens_text
    if "|" in present:  # It is typed for the stop of Hindi and Bengali.
        full_stop[1:] |= among("|".__eq__)[1:] & _in_block(words, "\u0900", "\u09ff")[word[:-1]]
    thai = _in_block(words, "\u0e01", "\u0e4e")[word] if max(words) > "\u0e00" else None
    if thai is not None:  # A dot between its letters marks an abbreviation.
        full_stop[1:-1] &= ~(thai[:-2] & thai[2:] & attached[2:])
    # A letter of a script without case may open a sentence, as a capital does.
    capital = np.array([not each[0].islower() and each[0].isalpha() for each in words])[word]
    continues = among(lambda sign: sign[0] in _CONTINUING) | closer

    # A stop ends its sentence after the quotes and brackets that close on it.
    ended = full_stop | other_stop
    for _ in range(2):
        ended[1:] |= ended[:-1] & closer[1:]
    breaks = ended[:-1] & ~continues[1:] & (full_stop[:-1] | capital[1:] | opener[1:])
    # A single line break before a lower-case word is hard wrapping, not a new sentence.
    lines = np.array([len(f"-{space}-".splitlines()) - 1 for space in gaps])[gap]
    found: Mask = breaks | (lines[1:] > 1) | ((lines[1:] == 1) & (capital[1:] | ended[:-1]))
    if thai is not None:
        spaces = np.flatnonzero(thai[:-1] & thai[1:] & ~attached[1:])
        _break_thai(found, spaces, words, word, opens_text)
    return found


def _break_thai(
    breaks: Mask, spaces: Indexes, words: list[str], word: Indexes, opens_text: Mask
) -> None:
    """Add to `breaks` those `spaces` that end a sentence, each given by the token before it."""
    for at in spaces.tolist():
        ending = "".join(words[each] for each in word[max(at - 3, 0) : at + 1])
        low = max(at - _THAI_SENTENCE, 0)
        is_long = not (breaks[low:at].any() or opens_text[low : at + 1].any())
        breaks[at] |= is_long or ending.endswith(_THAI_ENDINGS)


def _in_block(words: list[str], first: str, last: str) -> Mask:
    return np.array([first <= each[0] <= last for each in words])


def _cut(pieces: list[str], offsets: Sequence[int]) -> list[str]:
    if not offsets:
        return pieces
    waiting = sorted(set(offsets), reverse=True)
    result, position = [], 0
    for index, piece in enumerate(pieces):
        stop = position + len(piece)
        while waiting and waiting[-1] < stop:
            inside = waiting.pop() - position
            if index % 2 and inside > 0:
                result += [piece[:inside], ""]
                piece, position = piece[inside:], position + inside
        result.append(piece)
        position = stop
    return result


def _owners(bounds: Indexes) -> Indexes:
    return np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
