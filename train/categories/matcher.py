"""Scores passages against a schema's names, descriptions and examples, with no gold."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from goldspan.corpora import Review
from goldspan.corpora.schema import Definition
from goldspan.syntax.language import ENGLISH, detect_language, language_of
from goldspan.train.aspects.similarity import english

from . import known
from .embedders import ENGLISH_ENCODER, LETTERS, MULTILINGUAL_ENCODER, WORDS, Vectors, embed
from .passages import Passage

# What the cosines of the term, the opinions, the clause and the sentence count for: in the passage
# of an aspect, and in that of a clause. They were fitted on the benchmark's train parts.
_WEIGHTS = {
    WORDS: ((7.0, 4.5, 2.0, 3.5), (0.0, 3.0, 6.5, 6.5)),
    LETTERS: ((2.0, 2.0, 2.0, 2.0), (0.0, 2.0, 2.0, 2.0)),
    ENGLISH_ENCODER: ((5.0, 10.0, 7.0, 4.0), (0.0, 6.0, 8.0, 9.0)),
    MULTILINGUAL_ENCODER: ((6.0, 6.0, 5.0, 4.0), (0.0, 5.0, 7.5, 7.5)),
}
# What the probability from the known categories counts for, above or below its usual value.
_KNOWN_WEIGHT, _KNOWN_USUAL = 3.0, 0.1
# A score is measured from the mean of all, so a short schema is filled up with unrelated topics.
_FILLERS = ("yesterday", "a friend", "the reason", "some things", "a question")
_PHRASE_BREAK = re.compile(r"[,;，、،]|\b(?:and|such as)\b")
_NAME_BREAK = re.compile(r"[_#/]+|(?<=[a-z])(?=[A-Z])")

Embedders = tuple[str, ...]


def choose_embedders(in_english: bool, encoder: bool) -> Embedders:
    """Return the embedders for English or other text. English needs an `encoder` only if asked."""
    if not in_english:
        return (MULTILINGUAL_ENCODER,)
    return (WORDS, ENGLISH_ENCODER) if encoder else (WORDS,)


def embed_passages(passages: Sequence[Passage], embedder: str) -> Vectors:
    """Return the vectors of the terms, opinions, clauses and sentences, as (passages, 4, width)."""
    texts = [text for p in passages for text in (p.term, p.opinions, p.clause, p.sentence)]
    vectors = embed(texts, embedder)
    return vectors.reshape(len(passages), 4, vectors.shape[1])


class Matcher:
    """Scores passages against `definitions`, which are a schema's labels or its categories.

    English is read through the bundled word vectors and, with `encoder`, a sentence encoder too.
    Any other language, of a review or of the definitions, needs the multilingual sentence encoder.

    >>> from .passages import find_passages
    >>> matcher = Matcher({"price": Definition("what it costs"), "food": Definition()})
    >>> reviews = [Review(id="1", text="Far too expensive.")]
    >>> matcher.names[matcher.scores(reviews, find_passages(reviews))[0].argmax()]
    'price'
    """

    def __init__(self, definitions: Mapping[str, Definition], *, encoder: bool = False) -> None:
        self.names, self.encoder = list(definitions), encoder
        self._phrases = [phrases_of(name, each) for name, each in definitions.items()]
        self.in_english = _in_english([each[0] for each in self._phrases])
        self._phrases += [[each, each] for each in _FILLERS[len(self.names) - 1 :]]
        self._vectors: dict[str, list[Vectors]] = {}

    def scores(self, reviews: Sequence[Review], passages: Sequence[Passage]) -> Vectors:
        """Return how well each of the `passages` of `reviews` fits each name, a row for each.

        A score is a logit: 0 is no better than the others, and 2 or more is a clear fit.
        """
        kinds = list(map(self.is_english, reviews))
        found = np.zeros((len(passages), len(self.names)), np.float32)
        for kind in set(kinds):
            rows = [row for row, each in enumerate(passages) if kinds[each.review] == kind]
            if rows:
                own = [passages[row] for row in rows]
                embedders = choose_embedders(kind, self.encoder)
                found[rows] = self.logits(own, {e: embed_passages(own, e) for e in embedders})
        return found

    def is_english(self, review: Review) -> bool:
        """Say whether both the definitions and this review are in English."""
        return self.in_english and language_of(review) == ENGLISH

    def prepare(self, reviews: Sequence[Review]) -> bool:
        """Load what these reviews need, and say whether anything was not loaded before."""
        before = len(self._vectors)
        for kind in set(map(self.is_english, reviews)):
            for embedder in choose_embedders(kind, self.encoder):
                self._embedded(embedder)
        return len(self._vectors) > before

    def logits(self, passages: Sequence[Passage], vectors: Mapping[str, Vectors]) -> Vectors:
        """Score `passages`, given their `vectors` from `embed_passages` for each embedder."""
        scores: Vectors = np.mean([self._fit(passages, vectors[e], e) for e in vectors], 0)
        if WORDS in vectors:
            shares = known.load_known(known.BUNDLED).probabilities(vectors[WORDS], self._likeness)
            scores += _KNOWN_WEIGHT * (shares - _KNOWN_USUAL)
        return scores

    def nearness(self, terms: Vectors) -> Vectors:
        """Return the cosine between the word vectors of `terms` and each definition."""
        definitions = self._embedded(WORDS)[: len(self.names)]
        return np.column_stack([_blend(terms @ phrases.T) for phrases in definitions])

    @cached_property
    def _likeness(self) -> Vectors:
        names = known.load_known(known.BUNDLED).names
        passages = [Passage(0, 0, 0, 0, name, name, name, name) for name in names]
        return self._fit(passages, embed_passages(passages, WORDS), WORDS)

    def _fit(self, passages: Sequence[Passage], vectors: Vectors, embedder: str) -> Vectors:
        weights = np.array(_WEIGHTS[embedder], np.float32)[[int(p.span is None) for p in passages]]
        columns = []
        for phrases in self._embedded(embedder):
            cosines = (vectors.reshape(-1, phrases.shape[1]) @ phrases.T).reshape(
                len(passages), 4, len(phrases)
            )
            # A sentence is compared with the whole definition. Its parts are short, and are also
            # compared with the name, and with the nearest phrase or example.
            fit = _blend(cosines)
            fit[:, 3] = cosines[:, 3, 0]
            columns.append((fit * weights).sum(1))
        scores = np.stack(columns, 1)
        centred: Vectors = (scores - scores.mean(1, keepdims=True))[:, : len(self.names)]
        return centred

    def _embedded(self, embedder: str) -> list[Vectors]:
        if embedder not in self._vectors:
            vectors = embed([each for phrases in self._phrases for each in phrases], embedder)
            self._vectors[embedder] = np.split(vectors, np.cumsum([*map(len, self._phrases)])[:-1])
        return self._vectors[embedder]


def _blend(cosines: Vectors) -> Vectors:
    """Average the cosines to a whole definition, to its name, and to its nearest phrase."""
    mean: Vectors = (cosines[..., 0] + cosines[..., 1] + cosines[..., 1:].max(-1)) / 3
    return mean


def _in_english(definitions: list[str]) -> bool:
    """Say whether definitions are in English, which may be all loanwords: `espresso`, `barista`."""
    text = ". ".join(definitions)
    if detect_language(text) == ENGLISH:
        return True
    return bool(english().find(re.findall(r"[^\W\d_]+", text.lower())).all())


def phrases_of(name: str, definition: Definition) -> list[str]:
    """Return the whole definition, the name, and then each phrase and example."""
    words = _NAME_BREAK.sub(" ", name).lower()
    told = ", ".join(filter(None, (definition.description, *definition.examples)))
    phrases = filter(None, map(str.strip, _PHRASE_BREAK.split(definition.description)))
    return [f"{words}: {told}" if told else words, words, *phrases, *definition.examples]
