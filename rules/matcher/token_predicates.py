"""Evaluates what a pack's patterns ask about tokens, into one row of bits for each predicate."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import translate
from itertools import compress, count

import numpy as np
from numpy.typing import NDArray

from goldspan.rules.memo import Memo

from . import kernels
from .pattern import (
    CLOSED_FEATURES,
    LONGEST_MATCH,
    Choice,
    Pattern,
    Phrase,
    Repeat,
    Series,
    Test,
    Token,
)
from .shard import FLAG_FEATURES, Shard
from .stemming import stemmer
from .wordlist import Lexicon, WordList

# Bit `b` of column `k` is about token `64 * k + b`.
Table = NDArray[np.uint64]
Truths = NDArray[np.bool_]
EDGE_ROW, ANY_ROW = 0, 1
_EDGE_TEST = np.array([EDGE_ROW]), np.array([[False], [True]])


def single_word(phrase: Phrase) -> Token:
    """Return the token that matches the one-word entries of a list."""
    return Token((Test("in", frozenset([phrase.list_name])),))


class TokenPredicates:
    """Gives a row of the table to each predicate that the patterns use.

    The rows are: sentence edges, any token, each test, each token that is more than one test, and
    each list's phrases by length. A shard's lexicon must have been made of the same `lists`.
    """

    def __init__(
        self, patterns: Iterable[Pattern], lists: Mapping[str, WordList], language: str | None
    ) -> None:
        leaves = list(dict.fromkeys(leaf for each in patterns for leaf in _leaves(each)))
        phrases = [leaf for leaf in leaves if isinstance(leaf, Phrase)]
        tokens = [leaf for leaf in leaves if isinstance(leaf, Token)]
        tokens = list(dict.fromkeys([*tokens, *map(single_word, phrases)]))
        plain = dict.fromkeys(_plain(test) for token in tokens for test in token.tests)
        test_rows = dict(zip(plain, count(ANY_ROW + 1)))
        groups: dict[str, dict[Test, int]] = defaultdict(dict)
        for test, row in test_rows.items():
            groups["word" if test.feature == "stem" else test.feature][test] = row
        spelt, listed = groups.pop("word", {}), groups.pop("in", {})
        self._spelling = _Spelling(list(spelt), language)
        self._spelling_rows = np.fromiter(spelt.values(), np.intp)
        columns = dict(zip(lists, count()))
        named = [(columns[name], row) for test, row in listed.items() for name in test.values]
        self._list_columns, self._list_rows = np.array(named, np.intp).reshape(-1, 2).T.copy()
        self._closed = {
            name: (np.fromiter(group.values(), np.intp), _tagged(list(group), name))
            for name, group in groups.items()
        }

        self.token_rows = {Token((test,)): row for test, row in test_rows.items()}
        self.token_rows[Token(())] = ANY_ROW
        compound = [token for token in tokens if token not in self.token_rows]
        self._size = (first := ANY_ROW + 1 + len(test_rows)) + len(compound)
        self._compound = slice(first, self._size)
        self.token_rows |= zip(compound, count(first))
        # The first test of each token, then the second, and so on: (targets, sources, flips).
        levels = defaultdict(list)
        for token in compound:
            for level, test in enumerate(token.tests):
                levels[level].append(
                    (self.token_rows[token], test_rows[_plain(test)], -test.negated)
                )
        self._levels = [
            (targets, sources, flips.astype(np.uint64)[:, None])
            for targets, sources, flips in (np.array(each).T.copy() for each in levels.values())
        ]
        self.phrase_lists = [phrase.list_name for phrase in phrases]
        # For each list with phrases: the row for length 0, and the longest's length.
        self.phrase_rows: dict[str, tuple[int, int]] = {}
        for name in self.phrase_lists:
            if (longest := min(lists[name].longest, LONGEST_MATCH)) > 1:
                self.phrase_rows[name] = self._size - 2, longest
                self._size += longest - 1

    def table(self, shard: Shard) -> Table:
        """Evaluate every predicate on every token of the shard."""
        table = np.zeros((self._size, len(shard.tokens) // 64 + 2), dtype=np.uint64)
        table[ANY_ROW] = table[self._compound] = 2**64 - 1
        edges = np.zeros(len(shard.tokens) + 1, np.intp)
        edges[shard.tokens.sentence_bounds] = 1
        kernels.fill_rows(table, *_EDGE_TEST, edges)
        if self._spelling.width:
            spelt = self._spelling.truths(list(shard.forms))
            kernels.fill_rows(table, self._spelling_rows, spelt, shard.form)
        listed = shard.listed.take(self._list_columns, 1)
        kernels.fill_rows(table, self._list_rows, listed, shard.form)
        for name, tests in self._closed.items():
            kernels.fill_rows(table, *tests, shard.codes(name))
        for targets, sources, flips in self._levels:
            table[targets] &= table[sources] ^ flips
        for lexicon in filter(None, (shard.lexicon, shard.lexicon.apart)):
            self._mark_phrases(table, shard, lexicon)
        return table

    def _mark_phrases(self, table: Table, shard: Shard, lexicon: Lexicon) -> None:
        if not (found := shard.phrases_of(lexicon)).size:
            return
        names = [name for name in self.phrase_rows if shard.lexicon.holding(name) is lexicon]
        columns = np.array([lexicon.columns[name] for name in names], np.intp)
        rows = np.array([self.phrase_rows[name][0] for name in names], np.intp)
        lengths, scores = found[1] - found[0], lexicon.phrase_scores[found[2][:, None], columns]
        finds, lists = ((lengths <= LONGEST_MATCH)[:, None] > np.isnan(scores)).nonzero()
        column, bit = np.divmod(found[0][finds], 64)
        np.bitwise_or.at(table.view(np.int64), (rows[lists] + lengths[finds], column), 1 << bit)


def features_of(pattern: Pattern) -> set[str]:
    """Return the features that a pattern tests, such as `word` and `pos`."""
    tokens = (leaf for leaf in _leaves(pattern) if isinstance(leaf, Token))
    return {test.feature for token in tokens for test in token.tests}


def _plain(test: Test) -> Test:
    return test._replace(negated=False) if test.negated else test


def _leaves(pattern: Pattern) -> Iterator[Pattern]:
    match pattern:
        case Series(parts) | Choice(parts):
            for part in parts:
                yield from _leaves(part)
        case Repeat(body):
            yield from _leaves(body)
        case _:
            yield pattern


def _tagged(tests: list[Test], feature: str) -> Truths:
    """Tabulate the tests of a closed feature, as (codes, tests).

    A code is the index of a tag or, where several tags can hold, has a bit for each.
    """
    tags = CLOSED_FEATURES[feature]
    if feature in FLAG_FEATURES:
        codes = range(2 ** len(tags))
        held = [{tag for bit, tag in enumerate(tags) if code >> bit & 1} for code in codes]
    else:
        held = [{tag} for tag in tags]
    return np.array([[bool(own & test.values) for test in tests] for own in held])


class _Spelling:
    """Tests forms by their word or their stem, and remembers the outcomes."""

    def __init__(self, tests: list[Test], language: str | None) -> None:
        self.width, self._language, stem = len(tests), language, stemmer(language)
        self._exact: dict[str, dict[str, list[int]]] = defaultdict(dict)
        self._globs: dict[str, list[tuple[int, re.Pattern[str]]]] = defaultdict(list)
        for column, test in enumerate(tests):
            exact = self._exact[test.feature]
            for value in test.values:
                exact.setdefault(stem(value) if test.feature == "stem" else value, []).append(
                    column
                )
            if test.globs:
                glob = re.compile("|".join(map(translate, test.globs)))
                self._globs[test.feature].append((column, glob))
        self._any_glob = {
            feature: re.compile("|".join(glob.pattern for _, glob in globs))
            for feature, globs in self._globs.items()
        }
        self.truths = Memo(self._test, bool, self.width)

    def _test(self, forms: list[str]) -> Truths:
        truths = np.zeros((len(forms), self.width), dtype=bool)
        for feature, exact in self._exact.items():
            strings = list(map(stemmer(self._language), forms)) if feature == "stem" else forms
            for at in compress(count(), map(exact.get, strings)):
                truths[at, exact[strings[at]]] = True
            if any_glob := self._any_glob.get(feature):
                for at in compress(count(), map(any_glob.match, strings)):
                    for column, glob in self._globs[feature]:
                        if glob.match(strings[at]):
                            truths[at, column] = True
        return truths
