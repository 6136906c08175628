"""Lists of words and phrases, each entry with a score."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import chain, count, repeat

import numpy as np
from numpy.typing import NDArray

from ..syntax.spelling import normal_form
from ..syntax.tokenizer import split_words
from ..syntax.tokens import Indexes

Scores = NDArray[np.float32]


class WordList:
    """Case is ignored, and `top notch` also finds `top-notch`."""

    def __init__(self, entries: dict[str, float]) -> None:
        self.entries = entries

    @cached_property
    def _split(self) -> tuple[dict[str, float], dict[tuple[str, ...], float]]:
        words: dict[str, float] = {}
        phrases: dict[tuple[str, ...], float] = {}
        for entry, score in self.entries.items():
            if entry.isalpha():
                words[entry.lower()] = score
                continue
            forms = tuple(map(normal_form, split_words(entry)[1::2]))
            if len(forms) == 1:
                words[forms[0]] = score
            else:
                phrases[forms] = score
                words.setdefault("-".join(forms), score)
        return words, phrases

    @property
    def words(self) -> dict[str, float]:
        """The entries that are one token."""
        return self._split[0]

    @property
    def phrase_words(self) -> dict[str, int]:
        """The tokens of the longer entries, numbered from 1."""
        return self._trie[0]

    @cached_property
    def _trie(self) -> tuple[dict[str, int], Indexes, Indexes, Scores]:
        """Word numbers; sorted `node * size + word` edges; their targets; each node's score."""
        phrases = self._split[1]
        words = dict.fromkeys(word for phrase in phrases for word in phrase)
        numbers = {word: number for number, word in enumerate(words, 1)}
        edges: dict[int, int] = {}
        scores = np.full(sum(map(len, phrases)) + 1, np.nan, dtype=np.float32)
        for phrase, score in phrases.items():
            node = 0
            for word in phrase:
                node = edges.setdefault(node * (len(numbers) + 1) + numbers[word], len(edges) + 1)
            scores[node] = score
        keys = sorted(edges)
        return numbers, np.array(keys), np.array([edges[key] for key in keys]), scores

    def phrase_scores(self, words: Indexes) -> list[Scores]:
        """For lengths 2, 3, ...: the score of the phrase that starts at each token, or NaN.

        `words` numbers the tokens by `phrase_words`, with 0 for others and a closing 0.
        """
        numbers, edges, targets, scores = self._trie
        size = len(numbers) + 1
        roots = np.zeros(size, dtype=np.intp)
        roots[edges[edges < size]] = targets[edges < size]
        starts = np.flatnonzero((roots[words[:-1]] > 0) & (words[1:] > 0))
        nodes = roots[words[starts]]
        by_length: list[Scores] = []
        while True:
            wanted = nodes * size + words[starts + len(by_length) + 1]
            places = np.minimum(np.searchsorted(edges, wanted), len(edges) - 1)
            alive = edges[places] == wanted
            starts, nodes = starts[alive], targets[places[alive]]
            if not len(starts):
                return by_length
            by_length.append(np.full(len(words), np.nan, dtype=np.float32))
            by_length[-1][starts] = scores[nodes]


class Lexicon:
    """All of a pack's lists over one numbering of words, so that a word is looked up only once."""

    def __init__(self, lists: Mapping[str, WordList]) -> None:
        self.lists = lists
        words = chain.from_iterable(chain(each.words, each.phrase_words) for each in lists.values())
        self._rows = dict(zip(dict.fromkeys(words), count(1)))
        self.scores = {name: self._column(each.words, np.nan) for name, each in lists.items()}
        self.phrase_words = {
            name: self._column(each.phrase_words, 0).astype(np.intp)
            for name, each in lists.items()
            if each.phrase_words
        }

    def rows(self, words: Iterable[str]) -> Indexes:
        """Each word's place in `scores` and `phrase_words`; 0 if no list has it."""
        return np.fromiter(map(self._rows.get, words, repeat(0)), np.intp)

    def _column(self, values: Mapping[str, float], missing: float) -> Scores:
        column = np.full(len(self._rows) + 1, missing, dtype=np.float32)
        column[self.rows(values)] = np.fromiter(values.values(), np.float32)
        return column
