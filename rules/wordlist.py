"""Lists of words and phrases, each entry with a score."""

from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import repeat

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

    def word_scores(self, forms: Iterable[str]) -> Scores:
        """The score of each form, and NaN where it is not listed."""
        return np.fromiter(map(self._split[0].get, forms, repeat(np.nan)), np.float32)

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

    def phrase_scores(self, encode: Callable[[dict[str, int]], Indexes]) -> list[Scores]:
        """For lengths 2, 3, ...: the score of the phrase that starts at each token, or NaN.

        `encode` numbers the tokens by the given vocabulary, with 0 for others and a closing 0.
        """
        if not self._split[1]:
            return []
        numbers, edges, targets, scores = self._trie
        words, size = encode(numbers), len(numbers) + 1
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
