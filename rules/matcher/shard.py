"""Computes the features of a shard's tokens that patterns can test."""

from collections.abc import Callable, Hashable, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from itertools import count
from typing import Any, TypeVar

import numpy as np

from goldspan.corpora import Review
from goldspan.nets import interpreting
from goldspan.nets.compiling import Array, interpretable
from goldspan.rules.keys import SpanKeys
from goldspan.syntax import CASES, Analysis
from goldspan.syntax.tokens import Indexes, Mask

from .kernels import find_phrases
from .ranges import NO_RANGES, Ranges, distinct
from .wordlist import Lexicon, Scores

T = TypeVar("T")

# Several values of these features can hold at once, so their codes have a bit for each.
FLAG_FEATURES = ("space", "style")
_SHORT_REVIEW_TOKENS = 20
_SHOUTED_WORDS, _CAPITALISED_WORDS = 3, 8
_LITTLE_WORDS = frozenset(("a", "the", "and", "but", "of", "to", "in", "is", "was", "it", "i"))
_NO_SCORES = np.zeros(0, np.float32)
_UPPER_CASE = CASES.index("UC")


class Shard:
    """Holds a batch of analysed reviews.

    `forms` numbers the distinct words in their normal form, and `form` gives each token's number.
    """

    def __init__(self, reviews: Sequence[Review], analysis: Analysis, lexicon: Lexicon) -> None:
        self.reviews, self.lexicon = reviews, lexicon
        self.has_titles = any(review.title for review in reviews)
        interpreting.expect(len(analysis.tokens))
        forms = analysis.tokens.forms
        self.forms = dict(zip(dict.fromkeys(forms), count()))
        self._rows: dict[Lexicon, Indexes] = {}
        # Each form's score in each list, and whether it has one.
        self.scores = lexicon.current_scores(self._rows_in)
        self.listed = ~np.isnan(self.scores)
        numbers = np.fromiter(map(self.forms.__getitem__, forms), np.intp)
        self._read(analysis, numbers[analysis.tokens.word])

    def _read(self, analysis: Analysis, form: Indexes) -> None:
        self.analysis, self.form = analysis, form
        self.tokens = tokens = analysis.tokens
        units = (tokens.sentence_bounds, tokens.sentence), (tokens.text_bounds, tokens.text)
        # For each token, the start and end of its sentence and of its review.
        self.bounds = np.array([edges[end:][own] for edges, own in units for end in (0, 1)])
        self.sentence_start, self.sentence_end, self.review_start, self.review_end = self.bounds
        self._known: dict[Hashable, Any] = {}

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute something once for this shard, since many rules ask for the same."""
        if key not in self._known:
            self._known[key] = compute()
        answer: T = self._known[key]
        return answer

    def only(self, kept: Mask) -> "Shard":
        """Make a shard that reads as if the reviews held just these tokens."""
        tokens, before = self.tokens, np.concatenate(([0], np.cumsum(kept)))
        fewer = replace(
            tokens,
            word=tokens.word[kept],
            start=tokens.start[kept],
            end=tokens.end[kept],
            text_bounds=before[tokens.text_bounds],
            sentence_bounds=distinct(before[tokens.sentence_bounds]),
        )
        analysis = Analysis(fewer, self.analysis.pos[kept], self.analysis.chunk[kept])
        shard = copy(self)
        shard._read(analysis, self.form[kept])
        # What is known of each word is not worked out again.
        vars(analysis)["case"], shard._kind = self.analysis.case[kept], self._kind[kept]
        vars(shard).pop("keys", None)
        return shard

    def word_scores(self, list_name: str) -> Scores:
        """Return each token's score in a list, or NaN where it is not listed."""
        return self.scores[:, self.lexicon.columns[list_name]].take(self.form)

    def phrases(self, list_name: str) -> tuple[Ranges, Scores]:
        """Find the list's entries of several tokens, in order, with their scores."""

        def compute() -> tuple[Ranges, Scores]:
            lexicon = self.lexicon.holding(list_name)
            found = self.phrases_of(lexicon)
            scores = lexicon.phrase_scores[found[2], lexicon.columns[list_name]]
            if not len(rows := (~np.isnan(scores)).nonzero()[0]):
                return NO_RANGES, _NO_SCORES
            return Ranges(found[0][rows], found[1][rows]), scores[rows]

        return self.once(("phrases", list_name), compute)

    def phrases_of(self, lexicon: Lexicon) -> Indexes:
        """Find all of a lexicon's phrases, as three rows: first token, last, and phrase."""
        return self.once(
            lexicon, lambda: find_phrases(self._rows_in(lexicon)[self.form], *lexicon.trie)
        )

    def _rows_in(self, lexicon: Lexicon) -> Indexes:
        if lexicon not in self._rows:
            self._rows[lexicon] = lexicon.rows(self.forms)
        return self._rows[lexicon]

    @cached_property
    def keys(self) -> SpanKeys:
        """Prepare to hash ranges of the tokens, as catalogues hash names."""
        return SpanKeys(self.tokens)

    def codes(self, feature: str) -> Indexes:
        """Return each token's value of a feature other than `word`, `stem` and `in`."""
        if feature in ("pos", "chunk", "case"):
            return np.asarray(getattr(self.analysis, feature), dtype=np.intp)
        codes: Indexes = getattr(self, f"_{feature}")
        return codes

    @cached_property
    def _kind(self) -> Indexes:
        kinds = [0 if form[0].isalpha() else 1 if form[0].isdigit() else 2 for form in self.forms]
        return np.array(kinds, dtype=np.intp)[self.form]

    @property
    def _space(self) -> Indexes:
        # The ends of a shard have space beside them, as the ends of any review do.
        spaced = np.ones(len(self.tokens) + 1, dtype=np.intp)
        spaced[1:-1] = self.tokens.start[1:] != self.tokens.end[:-1]
        spaced[self.tokens.text_bounds] = 1
        return spaced[:-1] + 2 * spaced[1:]

    @property
    def _style(self) -> Indexes:
        tokens, little = self.tokens, np.zeros(len(self.forms), np.uint8)
        for word in self.forms.keys() & _LITTLE_WORDS:
            little[self.forms[word]] = 1 + (word == "i")
        words = self.analysis.case, self._kind, little[self.form]
        return _styles(*words, tokens.sentence_bounds, tokens.text_bounds)


@interpretable
def _styles(case: Array, kind: Array, little: Array, sentences: Array, reviews: Array) -> Indexes:
    """Give each token the bits `shouted`, `lower` and `short`. `little` is 2 for the word I."""
    styles, sentence = np.zeros(len(case), np.intp), 0
    for review in range(len(reviews) - 1):
        capitals = 0
        while sentences[sentence] < reviews[review + 1]:
            start, end = sentences[sentence], sentences[sentence + 1]
            upper = words = lower = littles = 0
            for token in range(start, end):
                upper += case[token] == _UPPER_CASE
                words += kind[token] == 0
                lower += (kind[token] == 0) & (case[token] == 0)
                littles += little[token] > 0
                capitals += (case[token] > 0) & (token > start) & (little[token] < 2)
            # Lists of names have a capital on every word too, but no little words between them.
            titled = not lower and words >= _CAPITALISED_WORDS and littles > 1
            if titled or (upper >= min(_SHOUTED_WORDS, words) and upper > 0.6 * words):
                styles[start:end] = 1
            sentence += 1
        is_short = reviews[review + 1] - reviews[review] <= _SHORT_REVIEW_TOKENS
        for token in range(reviews[review], reviews[review + 1]):
            styles[token] += (0 if capitals else 2) + (4 if is_short else 0)
    return styles
