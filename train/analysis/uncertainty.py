"""Measures how uncertain a source of spans is of each token, for active learning."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from goldspan.corpora import Review
from goldspan.corpora.shards import shards
from goldspan.nets.threads import one_thread
from goldspan.rules.source import SpanSource
from goldspan.syntax import Tokens
from goldspan.syntax.tokens import tokenize
from goldspan.train.embeddings.vectors import BUNDLED_VECTORS, WordVectors
from goldspan.train.spans.confidence import span_marginals
from goldspan.train.tagger.model import Tagger

# A tagger from a few hundred reviews is overconfident. This divides its scores.
_TEMPERATURE = 2
# A shard's tokens, the form of each distinct word, and each token's tag probabilities.
_Marginals = tuple[Tokens, Sequence[str], NDArray[np.float32]]


def token_entropies(
    source: SpanSource, reviews: Sequence[Review], advance: Callable[[float], None]
) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.float64], NDArray[np.float32]]:
    """Return the reviews' token bounds, each token's word and entropy, and each word's vector.

    A tagger has a probability for every tag of every token. For another source they come from its
    spans' confidence, so the entropy is 0 outside spans, and everywhere if it gives no confidence.
    """
    if isinstance(source, Tagger):
        read, table = partial(_tagger_marginals, source), source.featurizer.vectors
    else:
        read, table = partial(_source_marginals, source), WordVectors.load(BUNDLED_VECTORS)
    numbers: dict[str, int] = {}
    lengths, words, entropies = [np.zeros(1, np.intp)], [], []
    for shard in shards(reviews):
        tokens, forms, marginals = read(shard)
        own = [numbers.setdefault(form, len(numbers)) for form in forms]
        lengths.append(np.diff(tokens.text_bounds))
        words.append(np.array(own, dtype=np.intp)[tokens.word])
        entropies.append(-(marginals * np.log(marginals.clip(1e-9))).sum(1, dtype=np.float64))
        advance(len(shard))
    bounds = np.cumsum(np.concatenate(lengths))
    vectors = table.take(table.find(numbers)) if table else np.zeros((len(numbers), 0), np.float32)
    return bounds, np.concatenate(words), np.concatenate(entropies), vectors


@one_thread()
def _tagger_marginals(tagger: Tagger, shard: list[Review]) -> _Marginals:
    features = tagger.featurizer(tagger.preprocessor(shard))
    scores = tagger.emissions(features) / np.float32(_TEMPERATURE)
    marginals = tagger.decode_scores(scores, features.bounds).marginals.clip(1e-9, 1)
    return features.tokens, features.tokens.forms, marginals


def _source_marginals(source: SpanSource, shard: list[Review]) -> _Marginals:
    tokens = tokenize([review.text for review in shard])
    labelled = enumerate(source.annotate(shard)[0])
    marginals = [span_marginals(tokens, text, review, source.labels) for text, review in labelled]
    return tokens, [word.lower() for word in tokens.words], np.concatenate(marginals)
