"""Operations on sparse tables."""

import numpy as np
from scipy.sparse import csr_array, diags_array

from .dataset import UNKNOWN, Array


def one_hot(columns: Array, width: int) -> csr_array:
    """Make a row for each entry, with 1 in that column. The row of an UNKNOWN is empty."""
    rows = np.flatnonzero(columns != UNKNOWN)
    ones = np.ones(len(rows), np.float32)
    return csr_array((ones, (rows, columns[rows])), shape=(len(columns), width))


def with_unknown_row(table: csr_array) -> csr_array:
    """Append a row of zeros, which the index UNKNOWN (-1) finds."""
    cells = table.data.astype(np.float32), table.indices, np.append(table.indptr, table.indptr[-1])
    return csr_array(cells, shape=(table.shape[0] + 1, table.shape[1]))


def scaled(table: csr_array, rows: Array | None = None, columns: Array | None = None) -> csr_array:
    """Multiply each row by its entry of `rows`, and each column by its entry of `columns`."""
    if rows is not None:
        table = diags_array(rows.astype(np.float32)) @ table
    if columns is not None:
        table = table @ diags_array(columns.astype(np.float32))
    return csr_array(table)


def strongest(table: csr_array, keep: int) -> csr_array:
    """Keep in each row only the `keep` greatest values."""
    table = csr_array(table, copy=True)
    for row in np.flatnonzero(np.diff(table.indptr) > keep).tolist():
        values = table.data[table.indptr[row] : table.indptr[row + 1]]
        values[np.argpartition(values, -keep)[:-keep]] = 0
    table.eliminate_zeros()
    return table
