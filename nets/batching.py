"""Groups sequences, given as bounds into flat arrays, into padded batches."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Indexes = NDArray[np.intp]


class Batch(NamedTuple):
    """Where a batch's tokens lie in the flat arrays. Padding repeats a sequence's last token."""

    positions: Indexes  # (time, sequences)
    mask: NDArray[np.bool_]  # (time, sequences)
    lengths: Indexes  # (sequences,)


def make_batches(
    starts: Indexes, ends: Indexes, max_tokens: int, rng: np.random.Generator | None = None
) -> list[Batch]:
    """Batch sequences of like length, so that little is padded. `rng` shuffles, for training."""
    lengths = ends - starts
    ties = np.arange(len(lengths)) if rng is None else rng.permutation(len(lengths))
    order = np.lexsort((ties, -lengths))
    order = order[lengths[order] > 0]
    batches = [_pad(starts[group], lengths[group]) for group in _fill(order, lengths, max_tokens)]
    return batches if rng is None else [batches[i] for i in rng.permutation(len(batches))]


def split_long(bounds: Indexes, max_length: int) -> Indexes:
    """Add bounds that cut each overlong sequence into even parts."""
    lengths = np.diff(bounds)
    cuts = [
        np.linspace(bounds[i], bounds[i + 1], -(-lengths[i] // max_length), False, dtype=np.intp)
        for i in np.flatnonzero(lengths > max_length)
    ]
    return np.unique(np.concatenate([bounds, *cuts])) if cuts else bounds


def _fill(order: Indexes, lengths: Indexes, max_tokens: int) -> Iterator[Indexes]:
    first = 0
    while first < len(order):
        size = max(1, max_tokens // lengths[order[first]])
        yield order[first : first + size]
        first += size


def _pad(starts: Indexes, lengths: Indexes) -> Batch:
    steps = np.arange(lengths[0])[:, None]
    return Batch(starts + np.minimum(steps, lengths - 1), steps < lengths, lengths)
