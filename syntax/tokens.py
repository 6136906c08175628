"""Keeps the tokens and sentences of many texts in flat arrays."""

from collections import defaultdict
from collections.abc import Callable, Sequence, Sized
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from goldspan.corpora.scripts import OTHER_CLOSERS, OTHER_COMMAS, OTHER_STOPS
from goldspan.nets.batching import spread

from .apostrophes import apostrophe_cuts, splittable
from .spelling import normal_form
from .tokenizer import split_chunks, split_words

Indexes = NDArray[np.intp]
Mask = NDArray[np.bool_]

_CLOSERS = frozenset("\"'”’)]" + OTHER_CLOSERS)
_OPENERS = frozenset("\"'“‘([¿¡«„")
_FULL_STOPS = frozenset("." + OTHER_STOPS)
_CONTINUING = ".,;:!?)" + OTHER_COMMAS + OTHER_STOPS
# Two spaces part texts or chunks that are read together, so that none sees the next.
_APART = "  "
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
    joined, shifts = _APART.join(texts), _starts(texts, len(_APART))
    tokens = _read(joined)
    if cuts is not None:
        own = np.fromiter(chain.from_iterable(cuts), np.intp)
        tokens = _cut(joined, tokens, own + shifts[:-1].repeat(np.diff(_starts(cuts, 0))))
    words, word, start, end = _cut(joined, tokens, _apostrophe_cuts(texts, shifts, tokens))
    text_bounds = start.searchsorted(shifts)
    opens = np.zeros(len(word) + 1, dtype=bool)
    opens[text_bounds] = True
    if len(word):
        opens[1:-1] |= _sentence_breaks(words, word, *_gaps(joined, start, end), opens[:-1])
    shift = shifts[:-1].repeat(text_bounds[1:] - text_bounds[:-1])
    return Tokens(texts, words, word, start - shift, end - shift, text_bounds, opens.nonzero()[0])


def from_sentences(sentences: Sequence[Sequence[str]]) -> Tokens:
    """Take sentences that are split already, each as a text of its own."""
    every = list(chain.from_iterable(sentences))
    bounds, starts = _starts(sentences, 0), _starts(every, 1)
    shift = starts[bounds[:-1]].repeat(np.diff(bounds))
    start, end = starts[:-1] - shift, starts[1:] - 1 - shift
    texts = [" ".join(words) for words in sentences]
    return Tokens(texts, *_number(every), start, end, bounds, np.unique(bounds))


class _Placed(NamedTuple):
    """Holds tokens as `Tokens` does, but with offsets into the texts joined."""

    words: list[str]
    word: Indexes
    start: Indexes
    end: Indexes


def _read(text: str) -> _Placed:
    """Find the tokens. The regular expression is slow, so it reads each distinct chunk once."""
    chunks, chunk = _number(split_chunks(text))
    pieces = split_words(_APART.join(chunks))
    words, word = _number(pieces[1::2])
    edges, places = _starts(pieces, 0), _starts(chunks, len(_APART))
    start, end = edges[1:-1:2], edges[2::2]
    bounds = start.searchsorted(places)
    owner, token = spread(bounds[:-1][chunk], bounds[1:][chunk])
    sizes = (places[1:] - places[:-1] - len(_APART) + 1)[chunk]
    shift = (sizes.cumsum() - sizes - places[chunk])[owner]
    return _Placed(words, word[token], start[token] + shift, end[token] + shift)


def _starts(parts: Sequence[Sized], between: int) -> Indexes:
    """Return where each part would start, and one more, with so many items `between` them."""
    starts = np.fromiter(chain([-between], map(len, parts)), np.intp, len(parts) + 1)
    return (starts + between).cumsum()


def _cut(text: str, tokens: _Placed, offsets: Indexes | list[int]) -> _Placed:
    """Split each token that an offset lies inside."""
    if not len(offsets):
        return tokens
    _, _, start, end = tokens
    inside = np.unique(
        np.compress(start.searchsorted(offsets) > end.searchsorted(offsets, "right"), offsets)
    )
    if not len(inside):
        return tokens
    start, end = (np.insert(edge, edge.searchsorted(inside), inside) for edge in (start, end))
    spelt = list(map(text.__getitem__, map(slice, start.tolist(), end.tolist())))
    return _Placed(*_number(spelt), start, end)


def _apostrophe_cuts(texts: Sequence[str], shifts: Indexes, tokens: _Placed) -> list[int]:
    """Return the offsets at which the language of each text splits words at an apostrophe."""
    if not (wanted := splittable(tokens.words)):
        return []
    is_wanted = np.zeros(len(tokens.words), dtype=bool)
    is_wanted[wanted] = True
    found = is_wanted[tokens.word].nonzero()[0]
    start, word = tokens.start[found], tokens.word[found]
    owners = shifts.searchsorted(start, "right") - 1
    words: defaultdict[int, list[tuple[int, str]]] = defaultdict(list)
    for text, at, number in zip(owners.tolist(), start.tolist(), word.tolist(), strict=True):
        words[text].append((at, tokens.words[number]))
    return [cut for text, own in words.items() for cut in apostrophe_cuts(texts[text], own)]


def _gaps(text: str, start: Indexes, end: Indexes) -> tuple[Mask, Indexes]:
    """Say for each token whether it touches the one before, and how many line breaks part them."""
    width, lines = start.copy(), np.zeros(len(start), np.intp)
    width[1:] -= end[:-1]
    spaced = np.frombuffer(text.encode("ascii", "replace"), np.uint8)[start - 1] == ord(" ")
    unusual = (width > spaced).nonzero()[0]
    edges = zip(start[unusual].tolist(), width[unusual].tolist(), strict=True)
    lines[unusual] = [len(f"-{text[at - size : at]}-".splitlines()) - 1 for at, size in edges]
    return width == 0, lines


def _number(strings: list[str]) -> tuple[list[str], Indexes]:
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    numbered = np.fromiter(map(numbers.__getitem__, strings), np.intp, len(strings))
    return list(numbers), numbered


def _sentence_breaks(
    words: list[str], word: Indexes, touches: Mask, lines: Indexes, opens_text: Mask
) -> Mask:
    """Say for each token but the first whether a sentence opens there."""
    # The first letter of a word or number says all.
    roles = b"".join(map(_roles, [each[0] if each[0].isalnum() else each for each in words]))
    table = np.frombuffer(roles, bool).reshape(-1, 6).T.copy()
    full_stop, other_stop, closer, opener, continuing, capital = table.take(word, 1)
    attached = touches & ~opens_text
    closer &= attached
    if "»" in words:  # French puts a space before it. German opens a quote with it.
        closer |= (word == words.index("»")) & ~np.append(attached[1:], False) & ~opens_text
    if "|" in words:  # It is typed for the stop of Hindi and Bengali.
        full_stop[1:] |= (word[1:] == words.index("|")) & _in_block(words, "\u0900", "\u09ff")[
            word[:-1]
        ]
    thai = _in_block(words, "\u0e01", "\u0e4e")[word] if max(words) > "\u0e00" else None
    if thai is not None:  # A dot between its letters marks an abbreviation.
        full_stop[1:-1] &= ~(thai[:-2] & thai[2:] & attached[2:])
    continues = continuing | closer

    # A stop ends its sentence after the quotes and brackets that close on it.
    ended = full_stop | other_stop
    for _ in range(2):
        ended[1:] |= ended[:-1] & closer[1:]
    breaks = ended[:-1] & ~continues[1:] & (full_stop[:-1] | capital[1:] | opener[1:])
    # A single line break before a lower-case word is hard wrapping, not a new sentence.
    found: Mask = breaks | (lines[1:] > 1) | ((lines[1:] == 1) & (capital[1:] | ended[:-1]))
    if thai is not None:
        spaces = np.flatnonzero(thai[:-1] & thai[1:] & ~attached[1:])
        _break_thai(found, spaces, words, word, opens_text)
    return found


@lru_cache(maxsize=20_000)
def _roles(word: str) -> bytes:
    """Say whether it is a full stop, another stop, a closer, an opener, goes on, has a capital."""
    first, stops = word[0], word[0] in "!?" or word.startswith(_SOFT_STOPS)
    signs = word in _FULL_STOPS, stops, word in _CLOSERS, word in _OPENERS, first in _CONTINUING
    # A letter of a script without case may open a sentence, as a capital does.
    return bytes((*signs, first.isalpha() and not first.islower()))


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


def _owners(bounds: Indexes) -> Indexes:
    return np.arange(len(bounds) - 1).repeat(bounds[1:] - bounds[:-1])
