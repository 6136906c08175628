"""Decodes tag scores into spans, with a CRF's transitions or with none.

Tag 0 is O, and tags 2k + 1 and 2k + 2 are B- and I- of label k.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import crf_kernels, interpreting
from .arrays import Shapes, Values, to_numpy
from .batching import Indexes

# Finite, so that no gradient becomes NaN, and outside the parameters, so that it is not unlearned.
PENALTY = -1e4
# Where pytorch-crf's weights lie in one matrix, whose last row starts and last column ends.
PLACES: dict[str, tuple[int | slice, int | slice]] = {
    "transitions": np.s_[:-1, :-1],
    "start_transitions": np.s_[-1, :-1],
    "end_transitions": np.s_[:-1, -1],
}


class Decoded(NamedTuple):
    """Holds the best tags of some sequences, the spans that they make, and their probabilities."""

    path: Indexes  # (tokens,)
    marginals: NDArray[np.float32]  # (tokens, tags)
    spans: Indexes  # (spans, 3): the first token, the one after the last, and the label
    probabilities: NDArray[np.float64]  # (spans,): of exactly that span


def decode(emissions: NDArray[np.float32], bounds: Indexes, crf: Mapping[str, Values]) -> Decoded:
    """Decode the sequences `emissions[bounds[n]:bounds[n + 1]]`, none of which is empty.

    `crf` holds pytorch-crf's weights. If it is empty, each token is tagged by itself.
    """
    interpreting.expect(len(emissions) // 2)
    transitions = transition_matrix(crf, emissions.shape[1])
    return Decoded(*crf_kernels.decode(emissions, bounds, transitions, np.exp(transitions)))


def transition_matrix(crf: Mapping[str, Values], tags: int) -> NDArray[np.float64]:
    """Join a CRF's weights as PLACES says, and add PENALTY to the moves that IOB forbids."""
    matrix = np.zeros((tags + 1, tags + 1))
    if crf:
        for inside in range(2, tags, 2):
            matrix[:, inside] = PENALTY
            matrix[inside - 1 : inside + 1, inside] = 0
        for name, place in PLACES.items():
            matrix[place] += to_numpy(crf[name])
    return matrix


def crf_shapes(name: str, tags: int) -> Shapes:
    """Return the shapes of the weights of a CRF called `name`."""
    matrix = np.empty((tags + 1, tags + 1))
    return {f"{name}.{part}": matrix[place].shape for part, place in PLACES.items()}
