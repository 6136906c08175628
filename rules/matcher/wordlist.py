"""Holds and indexes lists of words and phrases, each entry with a score."""

import re
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from functools import cached_property
from itertools import chain, count, repeat
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from goldspan.syntax.apostrophes import split_apostrophes
from goldspan.syntax.spelling import normal_form
from goldspan.syntax.tokenizer import split_words
from goldspan.syntax.tokens import Indexes

T = TypeVar("T")
Scores = NDArray[np.float32]

_INNER_HYPHEN = re.compile(r"(?<=\w)-(?=\w)")


def words_of_entry(entry: str, *, hyphens: bool = False) -> tuple[str, ...]:
    """Split an entry into the forms of its tokens, and at inner hyphens unless they are to stay."""
    if entry.isascii() and entry.isalpha():
        return (entry.lower(),)
    spaced = entry if hyphens else _INNER_HYPHEN.sub(" ", entry)
    return tuple(map(normal_form, split_words(spaced)[1::2]))


class WordList:
    """Holds scored entries. Case is ignored, and `top notch` also finds `top-notch`."""

    def __init__(self, entries: dict[str, float]) -> None:
        self.entries = entries

    def __getstate__(self) -> dict[str, Any]:
        # This is as large as the entries, and a pack with its lexicon seldom needs it again.
        return {name: value for name, value in vars(self).items() if name != "_split"}

    @cached_property
    def _split(self) -> tuple[dict[str, float], dict[tuple[str, ...], float]]:
        words: dict[str, float] = {}
        phrases: dict[tuple[str, ...], float] = {}
        for entry, score in self.entries.items():
            if entry.isascii() and entry.isalpha():
                words[entry.lower()] = score
                continue
            forms = words_of_entry(entry, hyphens=True)
            if len(forms) == 1:
                words[forms[0]] = score
            elif forms:
                phrases[forms] = score
                words.setdefault("-".join(forms), score)
            if (parts := split_apostrophes(forms)) != forms:
                phrases.setdefault(parts, score)
        return words, phrases

    @property
    def words(self) -> dict[str, float]:
        """Return the entries that are one token, in their normal form."""
        return self._split[0]

    def score_of(self, entry: str) -> float | None:
        """Find the score that the list gives this text, however the entry for it is written."""
        words, phrases = self._split
        forms = words_of_entry(entry, hyphens=True)
        return phrases.get(forms, words.get("-".join(forms)))

    @cached_property
    def is_scored(self) -> bool:
        """Say whether any entry has a score other than 1."""
        return any(score != 1 for score in self.entries.values())

    @cached_property
    def high_score(self) -> float:
        """Return the 95th percentile of the scores, or 1 if that is higher."""
        return max(round(float(np.quantile([*self.entries.values(), 1], 0.95)), 2), 1.0)

    @cached_property
    def lowest_score(self) -> float:
        """Return the lowest score, or 0 for an empty list."""
        return min(self.entries.values(), default=0.0)

    @cached_property
    def longest(self) -> int:
        """Count the tokens of the longest entry."""
        return max(map(len, self._split[1]), default=1)


class Lexicon:
    """Numbers the entries of all of a pack's lists together, so that each is looked up once.

    `scores` has a row for each word and `phrase_scores` for each longer entry. Both have a column
    for each list, with NaN where it lacks the entry. Row 0 is for all that no list has.
    """

    def __init__(self, lists: Mapping[str, WordList]) -> None:
        self.columns = dict(zip(lists, count()))
        words = [each._split[0] for each in lists.values()]
        phrases = [each._split[1] for each in lists.values()]
        numbers = _numbered(chain.from_iterable(phrases))
        self._rows = _numbered(chain(*words, *numbers))
        self.scores, self.phrase_scores = _scores(words, self._rows), _scores(phrases, numbers)
        self.trie = self._trie(numbers)
        self.apart: Lexicon | None = None

    def growing(self, lists: Mapping[str, WordList]) -> "Lexicon":
        """Return a copy in which these lists have gained entries.

        They are numbered apart, so that the other lists are not indexed again.
        """
        grown = copy(self)
        grown.apart = Lexicon(lists)
        return grown

    def holding(self, list_name: str) -> "Lexicon":
        """Return the lexicon that has the list's current entries: this one, or the one apart."""
        return self.apart if self.apart and list_name in self.apart.columns else self

    def rows(self, words: Iterable[str]) -> Indexes:
        """Return each word's row of `scores`."""
        return np.fromiter(map(self._rows.get, words, repeat(0)), np.intp)

    def current_scores(self, rows_in: Callable[["Lexicon"], Indexes]) -> Scores:
        """Return the scores (words, lists) of some words, given their rows in any lexicon."""
        scores = self.scores.take(rows_in(self), 0)
        if apart := self.apart:
            columns = [self.columns[name] for name in apart.columns]
            scores[:, columns] = apart.scores.take(rows_in(apart), 0)
        return scores

    def _trie(self, phrases: Mapping[tuple[str, ...], int]) -> tuple[Indexes, ...]:
        """Build a trie of the phrases, in four arrays.

        They hold each first word's node, a hash table of the edges `node * words + word`, the node
        that each slot's edge leads to, and the phrase that ends at each node.
        """
        size, rows, ends = len(self.scores), self._rows, []
        edges: dict[int, int] = {}
        for phrase in phrases:
            node = 0
            for word in phrase:
                node = edges.setdefault(node * size + rows[word], len(edges) + 1)
            ends.append(node)
        roots, ending = np.zeros(size, np.intp), np.zeros(len(edges) + 1, np.intp)
        ending[ends] = list(phrases.values())
        slots, targets = [0] * (4 * len(edges) + 1), [0] * (4 * len(edges) + 1)
        for edge, node in edges.items():
            if edge < size:
                roots[edge] = node
                continue
            slot = edge % len(slots)
            while slots[slot]:
                slot = (slot + 1) % len(slots)
            slots[slot], targets[slot] = edge, node
        return roots, np.array(slots, np.intp), np.array(targets, np.intp), ending


def _numbered(entries: Iterable[T]) -> dict[T, int]:
    return dict(zip(dict.fromkeys(entries), count(1)))


def _scores(lists: list[Any], rows: Mapping[Any, int]) -> Scores:
    scores = np.full((len(rows) + 1, len(lists)), np.nan, dtype=np.float32)
    for column, entries in enumerate(lists):
        own = np.fromiter(map(rows.__getitem__, entries), np.intp, len(entries))
        scores[own, column] = np.fromiter(entries.values(), np.float32, len(entries))
    return scores
