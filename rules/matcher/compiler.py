"""Compiles a pack's patterns into the steps that find all of their matches in a shard."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from .kernels import STORE, run_patterns
from .pattern import LONGEST_MATCH, Choice, Edge, Pattern, Phrase, Repeat, Series, Token
from .shard import Shard
from .token_predicates import ANY_ROW, EDGE_ROW, Table, TokenPredicates, single_word
from .wordlist import WordList

_POSSIBLE_LENGTHS = (2 << LONGEST_MATCH) - 1


class MatchRows(NamedTuple):
    """Says where a pattern's matches are: those of `n` tokens start at the bits of `row + n`."""

    row: int
    shortest: int
    longest: int


# The empty pattern, which matches everywhere.
ANYWHERE = MatchRows(0, 0, 0)


class CompiledPatterns:
    """Holds patterns as graphs without loops, whose edges each cross a token or a phrase."""

    def __init__(
        self, parsed: Mapping[str, Pattern], lists: Mapping[str, WordList], language: str | None
    ) -> None:
        self.predicates = TokenPredicates(parsed.values(), lists, language)
        self._written: list[int] = [0, STORE, 0, 1]
        self._size = self._nodes = 1
        rows = {pattern: self._add(pattern) for pattern in dict.fromkeys(parsed.values())}
        self.rows = {source: rows[pattern] for source, pattern in parsed.items()}
        self._steps = np.array(self._written, dtype=np.intp).reshape(-1, 4)

    def match(self, shard: Shard) -> Table:
        """Find where each pattern matches. A match may still cross the end of a sentence."""
        table = self.predicates.table(shard)
        matches = np.zeros((self._size, table.shape[1]), np.uint64)
        run_patterns(self._steps, self._nodes, table, matches)
        return matches

    def _add(self, pattern: Pattern) -> MatchRows:
        # For each node, a bit for each number of tokens that can lead to it.
        self._lengths = [1]
        self._emit(pattern, 0, end := self._node())
        lengths = self._lengths[end]
        shortest, longest = max((lengths & -lengths).bit_length() - 1, 0), lengths.bit_length() - 1
        rows = MatchRows(self._size - shortest, shortest, longest)
        self._written += end, STORE, rows.row, len(self._lengths)
        self._size += longest + 1 - shortest
        self._nodes = max(self._nodes, len(self._lengths))
        return rows

    def _emit(self, pattern: Pattern, source: int, target: int) -> None:
        """Add the steps by which the pattern leads from one node to another."""
        if not self._lengths[source]:
            return
        if isinstance(pattern, Token):
            self._step(source, target, self.predicates.token_rows[pattern], 1)
        elif isinstance(pattern, Repeat):
            for done in range(pattern.most):
                if done >= pattern.least:
                    self._step(source, target, ANY_ROW, 0)
                reached = target if done + 1 == pattern.most else self._node()
                self._emit(pattern.body, source, reached)
                source = reached
            if not pattern.most:
                self._step(source, target, ANY_ROW, 0)
        elif isinstance(pattern, Series):
            for part in pattern.parts[:-1]:
                self._emit(part, source, reached := self._node())
                source = reached
            self._emit(pattern.parts[-1], source, target)
        elif isinstance(pattern, Choice):
            for option in pattern.options:
                self._emit(option, source, target)
        elif isinstance(pattern, Edge):
            self._step(source, target, EDGE_ROW, 0)
        else:
            self._emit_phrase(pattern, source, target)

    def _emit_phrase(self, phrase: Phrase, source: int, target: int) -> None:
        self._emit(single_word(phrase), source, target)
        row, longest = self.predicates.phrase_rows.get(phrase.list_name, (0, 1))
        for length in range(2, longest + 1):
            self._step(source, target, row + length, length)

    def _node(self) -> int:
        self._lengths.append(0)
        return len(self._lengths) - 1

    def _step(self, source: int, target: int, row: int, length: int) -> None:
        if lengths := self._lengths[source] << length & _POSSIBLE_LENGTHS:
            self._lengths[target] |= lengths
            self._written += source, target, row, length
