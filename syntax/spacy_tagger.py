"""Takes parts of speech and word vectors from an installed spaCy pipeline."""

from itertools import pairwise

import numpy as np
import spacy
from numpy.typing import NDArray
from spacy.tokens import Doc

from goldspan.corpora import GoldspanError
from goldspan.corpora.language_codes import language_code
from goldspan.nets.batching import split_long

from .storage import load_network
from .tagsets import ALL_POS_TAGS, NO_POS, POS_TAGS, UNIVERSAL_TAGS
from .tokens import Tokens

_POS_CODES = {tag: code for code, tag in enumerate(POS_TAGS)}
_UNIVERSAL_CODES = {tag: ALL_POS_TAGS.index(tag) for tag in UNIVERSAL_TAGS}
_UNUSED = ["parser", "ner", "lemmatizer", "senter"]
_LONGEST_DOC = 5000
# Sudachi, spaCy's Japanese tokenizer, refuses a text of more than 49,149 bytes.
_LONGEST_TEXT_TOKENS = 1000


class _Pipeline:
    def __init__(self, name: str) -> None:
        try:
            self.pipeline = spacy.load(name, exclude=_UNUSED)
        except OSError as error:
            raise GoldspanError(
                f"spaCy has no pipeline {name!r}. Install it with `python -m spacy download "
                f"{name}`, or leave out --spacy."
            ) from error
        except ImportError as error:  # Those for Chinese, Japanese and others need a tokenizer.
            raise GoldspanError(f"The spaCy pipeline {name!r} lacks a package: {error}") from error
        self.word_vectors = self._look_up if self.pipeline.vocab.vectors.size else None

    def _look_up(self, words: list[str]) -> NDArray[np.float32]:
        """Return unit vectors, and zeros for an unknown word."""
        table = self.pipeline.vocab.vectors
        rows = np.asarray(table.find(keys=words))
        vectors = np.asarray(table.data)[rows] * (rows >= 0)[:, None]
        return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9), "f4")


class SpacyTagger(_Pipeline):
    """Tags goldspan's English tokens. spaCy has no CoNLL chunks, so the bundled model's stay."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        if self.pipeline("It works.")[1].tag_ not in _POS_CODES:
            raise GoldspanError(
                f"The spaCy pipeline {name!r} gives no Penn Treebank tags. Choose an English "
                "pipeline with a tagger, such as en_core_web_sm, or state the pack's `language`."
            )
        self.chunker = load_network()

    def predict(self, tokens: Tokens) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
        """Return each token's index into ALL_POS_TAGS and into CHUNK_TAGS."""
        words = [tokens.words[number] for number in tokens.word.tolist()]
        bounds = split_long(np.unique(tokens.text_bounds), _LONGEST_DOC)
        with self.pipeline.memory_zone():
            docs = (Doc(self.pipeline.vocab, words[a:b]) for a, b in pairwise(bounds))
            pos = [
                _POS_CODES.get(token.tag_, NO_POS)
                for doc in self.pipeline.pipe(docs, batch_size=32)
                for token in doc
            ]
        return np.array(pos, dtype=np.uint8), self.chunker.predict(tokens)[1]


class UniversalTagger(_Pipeline):
    """Gives each token the Universal POS tag of the pipeline's own word in which it starts.

    The pipeline splits the text itself, since its tagger knows Chinese words and not characters.
    """

    def __init__(self, name: str, language: str) -> None:
        super().__init__(name)
        if language_code(self.pipeline.lang or "") not in (None, language):
            raise GoldspanError(
                f"The spaCy pipeline {name!r} is for the language {self.pipeline.lang}, and the "
                f"pack for {language}. Choose one from https://spacy.io/models/{language}."
            )
        if not self.pipeline("a 1").has_annotation("POS"):
            raise GoldspanError(f"The spaCy pipeline {name!r} tags no parts of speech.")

    def predict(self, tokens: Tokens) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
        """Return each token's index into ALL_POS_TAGS, and no chunks."""
        pos = np.full(len(tokens), NO_POS, dtype=np.uint8)
        parts = list(pairwise(split_long(np.unique(tokens.text_bounds), _LONGEST_TEXT_TOKENS)))
        texts = (
            tokens.texts[tokens.text[a]][tokens.start[a] : tokens.end[b - 1]] for a, b in parts
        )
        with self.pipeline.memory_zone():
            for (a, b), doc in zip(parts, self.pipeline.pipe(texts, batch_size=32), strict=True):
                codes = np.array([_UNIVERSAL_CODES.get(word.pos_, NO_POS) for word in doc])
                starts = tokens.start[a:b] - tokens.start[a]
                pos[a:b] = codes[np.searchsorted([word.idx for word in doc], starts, "right") - 1]
        return pos, np.zeros(len(tokens), dtype=np.uint8)
