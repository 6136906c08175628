"""Tokenizes texts, and gives each token its part of speech, chunk and case."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Protocol

import numpy as np
from numpy.typing import NDArray

from goldspan.corpora import TokenTable, as_reviews
from goldspan.corpora.files.inputs import is_pandas
from goldspan.corpora.results import Result, frame_of

from .language import ENGLISH
from .spelling import CASES, case_of
from .tagsets import ALL_POS_TAGS, CHUNK_TAGS, NO_POS, repair_chunks
from .tokens import Tokens, tokenize

if TYPE_CHECKING:
    from pandas import DataFrame


Codes = NDArray[np.uint8]
WordVectors = Callable[[list[str]], NDArray[np.float32]]


@dataclass(frozen=True, repr=False)
class Analysis(Result):
    """Holds tokens, each with an index into ALL_POS_TAGS, CHUNK_TAGS and CASES."""

    tokens: Tokens
    pos: Codes
    chunk: Codes

    @cached_property
    def case(self) -> Codes:
        """Return each token's index into CASES."""
        return self.tokens.per_word(case_of, np.uint8)

    @property
    def has_pos(self) -> bool:
        """Say whether the tokens were tagged, which outside English takes a spaCy pipeline."""
        return bool((self.pos != NO_POS).any())

    def tables(self) -> list[TokenTable]:
        """Return one table for each text, with its tokens' offsets and tags as plain lists."""
        tokens = self.tokens
        tags = ((ALL_POS_TAGS, self.pos), (CHUNK_TAGS, self.chunk), (CASES, self.case))
        columns = [tokens.start.tolist(), tokens.end.tolist(), tokens.opens_sentence.tolist()]
        columns += [np.array(names, dtype=object)[codes].tolist() for names, codes in tags]
        return [
            TokenTable(*(column[first:last] for column in columns))
            for first, last in pairwise(tokens.text_bounds.tolist())
        ]

    def to_frame(self) -> "DataFrame":
        """Return a row for each token, with the index of its `text` among those analysed."""
        columns = {"text": int, "token": str, "start": int, "end": int, "opens_sentence": bool}
        rows = (
            (number, self.tokens.texts[number][row[0] : row[1]], *row)
            for number, table in enumerate(self.tables())
            for row in zip(*table, strict=True)
        )
        return frame_of(columns | dict.fromkeys(("pos", "chunk", "case"), str), rows)


class PosTagger(Protocol):
    """Tags tokens with parts of speech and chunks."""

    def predict(self, tokens: Tokens) -> tuple[Codes, Codes]:
        """Return each token's index into ALL_POS_TAGS and into CHUNK_TAGS."""


class _NoTagger:
    """Stands in for the bundled model, whose tags would be noise outside English."""

    def predict(self, tokens: Tokens) -> tuple[Codes, Codes]:
        return np.full(len(tokens), NO_POS, np.uint8), np.zeros(len(tokens), np.uint8)


def analyse(
    texts: Sequence[str],
    cuts: Sequence[Sequence[int]] | None = None,
    spacy: str | None = None,
    language: str | None = None,
) -> Analysis:
    """Split `texts` into tokens and sentences, and tag parts of speech, chunks and case.

    `cuts` gives for each text the offsets that no token may cross, such as the edges of its spans.
    `spacy` names an installed spaCy pipeline to tag parts of speech in place of the bundled model.
    A `language` other than English has no chunks, and only that pipeline's Universal POS tags.
    """
    if is_pandas(texts):
        texts = [review.text for review in as_reviews(texts, keep_spans=False)]
    tokens = tokenize(texts, cuts)
    pos, chunk = load_pos_tagger(spacy, language).predict(tokens)
    return Analysis(tokens, pos, repair_chunks(chunk, tokens.opens_sentence))


def word_vectors(spacy: str | None, language: str | None = None) -> WordVectors | None:
    """Return the function that looks up the chosen pipeline's word vectors, if it has any."""
    return getattr(load_pos_tagger(spacy, language), "word_vectors", None)


def load_pos_tagger(spacy: str | None, language: str | None = None) -> PosTagger:
    """Load the bundled model, or the spaCy pipeline of this name, once for each process."""
    return _load(spacy, language or ENGLISH)


@cache
def _load(spacy: str | None, language: str) -> PosTagger:
    if spacy is not None:
        from .spacy_tagger import SpacyTagger, UniversalTagger

        return SpacyTagger(spacy) if language == ENGLISH else UniversalTagger(spacy, language)
    if language != ENGLISH:
        return _NoTagger()
    from .storage import load_network

    return load_network()
