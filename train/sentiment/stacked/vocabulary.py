"""Finds hashed words and phrases among those that a model knows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from goldspan.nets.compiling import Array, compiled

from .words import Keys


class Vocabulary:
    """Holds sorted hashes. They are evenly spread, so their first bits say where to find one."""

    def __init__(self, keys: Keys) -> None:
        self.keys = keys
        bits = len(keys).bit_length() + 1
        self._shift = np.uint64(64 - bits)
        sizes = np.bincount((keys >> self._shift).astype(np.intp), minlength=2**bits)
        self._starts = np.r_[0, np.cumsum(sizes)].astype(np.int32)

    @classmethod
    def of_repeated(cls, keys: Keys, most: int) -> "Vocabulary":
        """Keep the keys that occur at least twice, and of those at most the `most` commonest."""
        distinct, counts = np.unique(keys, return_counts=True)
        repeated = counts[counts > 1]
        least = np.sort(repeated)[-most - 1] + 1 if len(repeated) > most else 2
        return cls(distinct[counts >= least])

    def find(self, keys: Keys) -> NDArray[np.int32]:
        """Return each key's index, or -1."""
        places: NDArray[np.int32] = _find(keys, self.keys, self._starts, self._shift)
        return places

    def matrix(self, keys: Keys, bounds: NDArray[np.int64], values: Array | None = None) -> Any:
        """Return (texts, vocabulary), with 1 or with `values` for the keys that it holds."""
        places = self.find(keys)
        known = np.flatnonzero(places >= 0)
        data = np.ones(len(known), np.float32) if values is None else values[known]
        ends = np.searchsorted(known, bounds).astype(np.int32 if len(known) < 2**31 else np.int64)
        return sparse.csr_array((data, places[known], ends), (len(bounds) - 1, len(self.keys)))


@compiled
def _find(keys: Array, known: Array, starts: Array, shift: Any) -> Array:
    places = np.empty(len(keys), np.int32)
    # Two loops, so that the first one's reads from memory do not wait for each other.
    for number in range(len(keys)):
        places[number] = starts[keys[number] >> shift]
    for number in range(len(keys)):
        at = places[number]
        while at < len(known) and known[at] < keys[number]:
            at += 1
        places[number] = at if at < len(known) and known[at] == keys[number] else -1
    return places
