"""A batch of analysed reviews, and what the rules ask about its tokens."""

import re
from collections.abc import Callable, Hashable, Sequence
from fnmatch import translate
from functools import cached_property, lru_cache, reduce
from itertools import count
from operator import or_
from typing import Any, TypeVar

import numpy as np
from Stemmer import Stemmer

from ..corpora import Review
from ..syntax import CASES, Analysis
from ..syntax.spelling import normal_form
from ..syntax.tokens import Indexes, Mask
from .keys import SpanKeys
from .pattern import CLOSED_FEATURES, Test, Token
from .wordlist import Lexicon, Scores

T = TypeVar("T")

_SHORT_REVIEW_TOKENS = 20
_SHOUTED_WORDS, _CAPITALISED_WORDS = 3, 8
_LITTLE_WORD = Token(
    (Test("word", frozenset(["a", "the", "and", "but", "of", "to", "in", "is", "was", "it", "i"])),)
)


class Shard:
    """Arrays over tokens have one more entry, which index -1 and the last index both reach."""

    def __init__(self, reviews: Sequence[Review], analysis: Analysis, lexicon: Lexicon) -> None:
        self.reviews, self.analysis, self.lexicon = reviews, analysis, lexicon
        self.tokens = tokens = analysis.tokens
        forms = list(map(normal_form, tokens.words))
        self.forms = dict(zip(dict.fromkeys(forms), count()))
        self.form = np.fromiter(map(self.forms.__getitem__, forms), np.intp)[tokens.word]
        self._rows = lexicon.rows(self.forms)
        self.sentence_start = tokens.sentence_bounds[tokens.sentence]
        self.sentence_end = tokens.sentence_bounds[tokens.sentence + 1]
        self._known: dict[Hashable, Any] = {}

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Many rules ask the same question; it is answered once."""
        if key not in self._known:
            self._known[key] = compute()
        answer: T = self._known[key]
        return answer

    def fits(self, token: Token) -> Mask:
        def compute() -> Mask:
            mask = np.ones(len(self.tokens) + 1, dtype=bool)
            mask[-1] = False
            for test in token.tests:
                mask[:-1] &= self._passes(test)
            return mask

        return self.once(token, compute)

    def form_scores(self, list_name: str) -> Scores:
        """For each of `forms`; NaN where it is not listed."""
        return self.once(("forms", list_name), lambda: self.lexicon.scores[list_name][self._rows])

    def entry_scores(self, list_name: str) -> list[Scores]:
        """For lengths 1, 2, ...: the score of the entry that starts at each token, or NaN."""

        def compute() -> list[Scores]:
            scores = [np.append(self.form_scores(list_name).take(self.form), np.float32("nan"))]
            if (numbers := self.lexicon.phrase_words.get(list_name)) is not None:
                words = np.append(numbers[self._rows].take(self.form), 0)
                scores += self.lexicon.lists[list_name].phrase_scores(words)
            return scores

        return self.once(("entries", list_name), compute)

    @cached_property
    def keys(self) -> SpanKeys:
        return SpanKeys(self.tokens)

    def _passes(self, test: Test) -> Mask:
        return self.once(test, lambda: self._has(test) ^ test.negated)

    def _has(self, test: Test) -> Mask:
        if test.feature in ("space", "style"):
            masks = self._spaces if test.feature == "space" else self._styles
            return reduce(or_, [masks[value] for value in test.values])
        if test.feature in CLOSED_FEATURES:
            codes = self._kind if test.feature == "kind" else getattr(self.analysis, test.feature)
            wanted = np.array([tag in test.values for tag in CLOSED_FEATURES[test.feature]])
            return wanted.take(codes)
        table = np.zeros(len(self.forms), dtype=bool)
        if test.feature == "in":
            for name in test.values:
                table |= ~np.isnan(self.form_scores(name))
        elif test.feature == "stem":
            table |= np.fromiter(map(set(map(stem, test.values)).__contains__, self._stems), bool)
        else:
            table[[self.forms[word] for word in test.values if word in self.forms]] = True
        if test.globs:
            fits = re.compile("|".join(map(translate, test.globs))).match
            strings = self._stems if test.feature == "stem" else self.forms
            table |= np.fromiter(map(bool, map(fits, strings)), bool)
        return table.take(self.form)

    @cached_property
    def _stems(self) -> list[str]:
        return list(map(stem, self.forms))

    @cached_property
    def _kind(self) -> Indexes:
        kinds = [0 if form[0].isalpha() else 1 if form[0].isdigit() else 2 for form in self.forms]
        return np.array(kinds, dtype=np.intp)[self.form]

    @cached_property
    def _spaces(self) -> dict[str, Mask]:
        before = self.tokens.start != np.roll(self.tokens.end, 1)
        return {"before": before, "after": np.roll(before, -1)}

    @cached_property
    def _styles(self) -> dict[str, Mask]:
        tokens, case = self.tokens, self.analysis.case
        upper = np.bincount(tokens.sentence, case == CASES.index("UC"))
        words = np.bincount(tokens.sentence, self._kind == 0)
        shouted = (upper >= np.minimum(_SHOUTED_WORDS, words)) & (upper > 0.6 * words)
        # Lists of names have a capital on every word too, but no little words between them.
        little = np.bincount(tokens.sentence, self.fits(_LITTLE_WORD)[:-1])
        lower = np.bincount(tokens.sentence, (case == 0) & (self._kind == 0))
        shouted |= (lower == 0) & (words >= _CAPITALISED_WORDS) & (little > 1)
        capitals = (case > 0) & ~tokens.opens_sentence & (self.form != self.forms.get("i", -1))
        return {
            "shouted": shouted[tokens.sentence],
            "lower": (np.bincount(tokens.text, capitals) == 0)[tokens.text],
            "short": (np.diff(tokens.text_bounds) <= _SHORT_REVIEW_TOKENS)[tokens.text],
        }


_STEMMER = Stemmer("english", 0)


@lru_cache(maxsize=200_000)
def stem(form: str) -> str:
    return str(_STEMMER.stemWord(form))
