"""Reads a few rows of a sparse table, where scipy's indexing would be too slow for one answer."""

import numpy as np
from scipy.sparse import csr_array

from .dataset import Array


def row_of(table: csr_array, row: int) -> tuple[Array, Array]:
    """Return a row's columns and their values."""
    cells = slice(table.indptr[row], table.indptr[row + 1])
    return table.indices[cells], table.data[cells]


def common(own: Array, theirs: Array) -> tuple[Array, Array, Array]:
    """Return the values of `own` that the sorted `theirs` holds too, and their places in each."""
    if not len(theirs):
        return own[:0], own[:0], own[:0]
    places = theirs.searchsorted(own)
    (here,) = (theirs.take(places, mode="clip") == own).nonzero()
    return own[here], here, places[here]


def cells_of(table: csr_array, rows: Array) -> tuple[Array, Array, Array]:
    """Return, for each value in `rows`, its row's place in `rows`, its column and itself."""
    starts = table.indptr[rows]
    sizes = table.indptr[rows + 1] - starts
    owner = np.arange(len(rows)).repeat(sizes)
    places = np.arange(len(owner)) + (starts - sizes.cumsum() + sizes)[owner]
    return owner, table.indices[places], table.data[places]


def dense_rows(table: csr_array, rows: Array) -> Array:
    """Return these rows as a numpy array."""
    found = np.zeros((len(rows), table.shape[1]), np.float32)
    owner, columns, values = cells_of(table, rows)
    found[owner, columns] = values
    return found
