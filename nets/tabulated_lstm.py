"""A trained LSTM for tagging on a CPU. The syntax, span and polarity networks all run on it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from . import interpreting
from .arrays import Arrays, Shapes
from .batching import Indexes
from .compiling import Array
from .recurrence import Shares, run, run_uncompiled

# In a short job of fewer tokens than this, loading the kernel would take far longer than it saves.
_WORTH_COMPILING = 4000
_DIRECTIONS = ("ahead", "back")


class StackedWeights(NamedTuple):
    """Holds an LSTM's weights, with the directions as their first dimension."""

    inward: Array  # (directions, inputs, gates)
    recurrent: Array  # (directions, units, gates)
    bias: Array  # (directions, gates)


def stack_lstm(weights: Arrays, name: str) -> StackedWeights:
    """Collect the weights of the PaddedLSTM called `name`."""

    def stack(kind: str) -> Array:
        keys = (f"{name}.{direction}.{kind}_l0" for direction in _DIRECTIONS)
        return np.array([weights[key] for key in keys if key in weights])

    bias = stack("bias_ih") + stack("bias_hh")
    return StackedWeights(stack("weight_ih").mT, stack("weight_hh").mT.copy(), bias)


class TabulatedLSTM:
    """Computes PaddedLSTM's states from its weights, for inputs that are rows of `embeddings`.

    A word adds the same to the gates wherever it stands, so each embedding is multiplied by the
    input weights once, and a token only looks its rows up.
    """

    def __init__(
        self,
        weights: StackedWeights,
        embeddings: Sequence[Array],
        tokens: int,
        *,
        summed: bool = False,
    ) -> None:
        """Tabulate the embeddings, whose rows are `summed` or else joined to form an input.

        `tokens` is about how many it will read.
        """
        inward, self._recurrent, self._bias = weights
        self._firsts = np.cumsum([0, *map(len, embeddings)])
        self._table = np.empty((len(inward), self._firsts[-1], inward.shape[2]), np.float32)
        self._compiled = tokens >= _WORTH_COMPILING or not interpreting.active
        for first, vectors in zip(self._firsts, embeddings, strict=False):
            count, width = vectors.shape
            np.matmul(vectors, inward[:, :width], out=self._table[:, first : first + count])
            inward = inward if summed else inward[:, width:]

    def __call__(
        self, rows: Sequence[Array], lengths: Indexes, values: Array | None = None
    ) -> Array:
        """Return a batch's states, as (time, sequences, width). Those in the padding mean nothing.

        `rows` holds the tokens' rows in each embedding, as (time, sequences). With `values`, which
        are (time, sequences, rows), the last embedding gives instead its rows' weighted sum.
        """
        places = np.stack(rows, -1, dtype=np.intp)
        places += self._firsts[: len(rows)]
        if values is None:
            values = np.empty((*places.shape[:2], 0), np.float32)
        shares = Shares(self._table, self._bias, places, values)
        if self._compiled:
            return run(shares, self._recurrent, lengths)[0]
        return run_uncompiled(shares, self._recurrent, lengths)


def lstm_shapes(name: str, inputs: int, units: int, *, bidirectional: bool = True) -> Shapes:
    """Return the shapes of the weights of a PaddedLSTM called `name`."""
    ends = {"weight_ih": (inputs,), "weight_hh": (units,), "bias_ih": (), "bias_hh": ()}
    return {
        f"{name}.{direction}.{part}_l0": (4 * units, *end)
        for direction in _DIRECTIONS[: 1 + bidirectional]
        for part, end in ends.items()
    }
