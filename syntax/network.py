"""Tags parts of speech and chunks together, with a small BiLSTM."""

from collections.abc import Mapping
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from goldspan.nets.arrays import Arrays
from goldspan.nets.batching import make_batches, split_long
from goldspan.nets.compiling import Array
from goldspan.nets.tabulated_lstm import TabulatedLSTM, stack_lstm
from goldspan.nets.threads import one_blas_thread

from .spelling import spelling_features
from .tagsets import POS_TAGS
from .tokens import Tokens

# A step then has enough sentences for BLAS to reach its full speed.
_BATCH_TOKENS = 6144
# A text without full stops is cut, as the LSTM keeps about a kilobyte for each token of a batch.
_LONGEST_SENTENCE = 10_000


def word_features(
    words: list[str], forms: list[str], word_ids: Mapping[str, int], buckets: int
) -> tuple[Array, Array]:
    """Return word ids (words,), 0 for an unknown form, and spelling buckets (words, features)."""
    ids = np.fromiter(map(word_ids.get, forms, repeat(0)), np.int64, len(forms))
    return ids, spelling_features(words) % buckets


class SyntaxNetwork:
    """Runs summed word and spelling embeddings through a BiLSTM and two heads.

    The weights have torch's layout. `ahead` and `back` are the stored names of the directions.
    """

    def __init__(self, vocabulary: list[str], weights: Arrays) -> None:
        self.word_ids = dict(zip(vocabulary, range(1, len(vocabulary) + 1), strict=True))
        # A text needs few rows of the large table, so it is not worth widening as a whole.
        self.weights = {
            name: values if name == "words.weight" else values.astype(np.float32)
            for name, values in weights.items()
        }
        self._lstm = stack_lstm(self.weights, "lstm")

    @one_blas_thread()
    def predict(self, tokens: Tokens) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
        """Return each token's index into POS_TAGS and into CHUNK_TAGS."""
        weights, spelling = self.weights, self.weights["spelling.weight"]
        ids, buckets = word_features(tokens.words, tokens.forms, self.word_ids, len(spelling))
        vectors = weights["words.weight"].take(ids, 0).astype(np.float32)
        for column in buckets.T:
            vectors += spelling.take(column, 0)
        lstm = TabulatedLSTM(self._lstm, [vectors], len(tokens))
        pos, chunk = np.zeros((2, len(tokens)), dtype=np.uint8)
        bounds = split_long(tokens.sentence_bounds, _LONGEST_SENTENCE)
        for batch in make_batches(bounds[:-1], bounds[1:], _BATCH_TOKENS):
            states = lstm([tokens.word[batch.positions]], batch.lengths)
            places = batch.positions[batch.mask]
            scores = weights["heads.weight"] @ states.reshape(batch.mask.size, -1).T
            scores += weights["heads.bias"][:, None]
            pos[places] = _best_rows(scores[: len(POS_TAGS)])[batch.mask.ravel()]
            chunk[places] = _best_rows(scores[len(POS_TAGS) :])[batch.mask.ravel()]
        return pos, chunk


def _best_rows(scores: Array) -> Array:
    """Return `scores.argmax(0)`, which numpy works out slowly, one short column at a time."""
    to_last = np.arange(len(scores), dtype=np.uint8)[::-1]
    best: Array = to_last[0] - ((scores == scores.max(0)) * to_last[:, None]).max(0)
    return best
