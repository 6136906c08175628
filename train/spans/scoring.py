"""Scores each token's tags: in numpy on a CPU, and by the torch module with an encoder or a GPU."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from goldspan.nets.arrays import Arrays, Shapes, Values, linear, linear_shapes, part, to_numpy
from goldspan.nets.batching import Batch, make_batches
from goldspan.nets.decoding import crf_shapes
from goldspan.nets.tabulated_lstm import TabulatedLSTM, lstm_shapes, stack_lstm
from goldspan.nets.threads import one_blas_thread
from goldspan.train.weights import Weights

from .features import TAG_FEATURES, Features, Featurizer
from .word_layer import embed_words, word_shapes

if TYPE_CHECKING:
    from .network import TaggerNetwork

BATCH_TOKENS = 2048
# Gives a batch's LSTM states and its emission scores, as (time, sequences, ...).
Scorer = Callable[[Batch], tuple[Values, Values]]


@one_blas_thread()
def emissions(
    weights: "Weights[TaggerNetwork]",
    features: Features,
    tags: int,
    batch_tokens: int = BATCH_TOKENS,
    kept_states: NDArray[np.float16] | None = None,
) -> NDArray[np.float32]:
    """Score every token's tags, as (tokens, tags), each in the window responsible for it.

    The LSTM's states are written to `kept_states`, if that is given.
    """
    windows, found = features.windows, np.empty((len(features.tokens), tags), dtype=np.float32)
    if not len(found):
        return found
    # Without an encoder a batch is so little work that its overhead counts.
    batch_tokens *= 1 if weights.encoder else 4
    if arrays := weights.arrays():
        score = _scorer(arrays, features)
    else:
        from goldspan.nets.devices import batch_size_on

        score = weights.module.scorer(features)
        batch_tokens = batch_size_on(weights.module.device, batch_tokens)
    for batch in make_batches(windows.starts, windows.ends, batch_tokens):
        own = batch.mask & (batch.positions >= windows.firsts[batch.sequences])
        own &= batch.positions < windows.stops[batch.sequences]
        states, scores = score(batch)
        found[batch.positions[own]] = to_numpy(scores)[own]
        if kept_states is not None:
            kept_states[batch.positions[own]] = to_numpy(states)[own]
    return found


def _scorer(weights: Arrays, features: Features) -> Scorer:
    """Do what TaggerNetwork.scorer does, with each input looked up in a table."""
    tokens = features.tokens
    votes = features.preprocessed.votes if features.featurizer.settings.rules else None
    columns, embeddings = [tokens.word], [embed_words(part(weights, "words"), features)]
    if features.by_token:  # Few combinations of tags occur, so one look-up serves for all tags.
        tables = [weights[f"tags.{name}.weight"] for name in features.by_token]
        sizes = [len(table) for table in tables]
        keys = np.ravel_multi_index(tuple(features.by_token.values()), sizes)
        occurring = np.bincount(keys).nonzero()[0]
        rows = np.empty(occurring[-1] + 1, np.intp)
        rows[occurring] = np.arange(len(occurring))
        columns.append(rows[keys])
        tags = zip(tables, np.unravel_index(occurring, sizes), strict=True)
        embeddings.append(np.concatenate([table[own] for table, own in tags], 1))
    if votes is not None:
        embeddings.append(np.eye(votes.shape[1], dtype=np.float32))
    lstm = TabulatedLSTM(stack_lstm(weights, "lstm"), embeddings, len(tokens))

    def score(batch: Batch) -> tuple[Values, Values]:
        values = None if votes is None else votes.take(batch.positions, 0)
        hidden = states = lstm([each[batch.positions] for each in columns], batch.lengths, values)
        if "hidden.0.weight" in weights:
            hidden = linear(weights, "hidden.0", states).clip(min=0)
        return states, linear(weights, "last", hidden)

    return score


def tagger_shapes(featurizer: Featurizer, labels: int, votes: int) -> Shapes:
    """Return the shapes of the weights of a TaggerNetwork without an encoder."""
    settings, tags = featurizer.settings, 2 * labels + 1
    read = {name: size for name, size in TAG_FEATURES.items() if name in settings.features}
    states = settings.units * (1 + settings.bidirectional)
    inputs = settings.word_width + len(read) * settings.tag_width + votes
    return (
        word_shapes("words", featurizer, settings.word_width)
        | {f"tags.{name}.weight": (size, settings.tag_width) for name, size in read.items()}
        | lstm_shapes("lstm", inputs, settings.units, bidirectional=settings.bidirectional)
        | (linear_shapes("hidden.0", states, settings.dense) if settings.dense else {})
        | linear_shapes("last", settings.dense or states, tags)
        | (crf_shapes("output.crf", tags) if settings.crf else {})
    )
