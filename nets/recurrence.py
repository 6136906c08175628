"""Runs an LSTM over a padded batch on the CPU, without torch.

A step is one matrix product over all unfinished sequences, by numpy's BLAS, and one kernel for the
rest. Arrays are in single precision, and a batch's longest sequence comes first.
"""

from typing import NamedTuple

import numpy as np

from . import lstm_kernels
from .batching import Indexes
from .compiling import Array


class Shares(NamedTuple):
    """Holds what the inputs add to the gates: `bias`, and rows of a table.

    A token adds its `rows`, and the table's last rows times its `values`.
    """

    table: Array  # (directions, rows, gates)
    bias: Array  # (directions, gates)
    rows: Indexes  # (time, sequences, rows of a token)
    values: Array  # (time, sequences, values of a token)


class Steps(NamedTuple):
    """Holds the gates before activation, the cells and the states, by (direction, step, sequence).

    Cells and states have one step more: the zeros that they start from.
    """

    gates: Array
    cells: Array
    hidden: Array


def run(
    shares: Shares, recurrent: Array, lengths: Indexes, *, keep: bool = False
) -> tuple[Array, Steps]:
    """Return the states, as (time, sequences, directions * units) with zeros in the padding.

    `recurrent` is (directions, units, gates). With `keep`, all steps are kept, for `run_back`.
    Otherwise each overwrites the last, and so stays in the processor's cache.
    """
    (directions, units, _), (time, sequences, _) = recurrent.shape, shares.rows.shape
    kept = time if keep else 1
    gates = np.zeros((directions, kept, sequences, 4 * units), np.float32)
    cells, hidden = np.zeros((2, directions, kept + 1, sequences, units), np.float32)
    states = np.zeros((time, sequences, directions * units), np.float32)
    for step, active in enumerate(_unfinished(lengths)):
        if step:
            last = hidden[:, step % (kept + 1), :active]
            np.matmul(last, recurrent, out=gates[:, step % kept, :active])
        lstm_kernels.advance(step, lengths, *shares, gates, cells, hidden, states)
    return states, Steps(gates, cells, hidden)


def run_back(
    by_states: Array, shares: Shares, recurrent: Array, lengths: Indexes, steps: Steps
) -> tuple[Array, Array]:
    """Return the gradients by the table and by `recurrent.mT`.

    Each token must have read one row, and no values. It overwrites the steps' gates.
    """
    (gates, cells, hidden), (directions, units, _) = steps, recurrent.shape
    by_hidden, by_cells = np.zeros((2, directions, len(lengths), units), np.float32)
    by_table, back, rows = np.zeros_like(shares.table), recurrent.mT, shares.rows[..., 0]
    for step, active in reversed(list(enumerate(_unfinished(lengths)))):
        lstm_kernels.retreat(
            step, lengths, rows, gates, cells, by_states, by_hidden, by_cells, by_table
        )
        if step:
            np.matmul(gates[:, step, :active], back, out=by_hidden[:, :active])
    fed = gates[:, 1:].reshape(directions, -1, 4 * units)
    return by_table, fed.mT @ hidden[:, 1:-1].reshape(directions, -1, units)


def run_uncompiled(shares: Shares, recurrent: Array, lengths: Indexes) -> Array:
    """Return the states of `run` by numpy alone, which is slower but has no kernel to load.

    The padding holds finite numbers of no meaning.
    """
    (table, bias, rows, values), (directions, units, _) = shares, recurrent.shape
    gates = table[:, rows].sum(3) + bias[:, None, None]
    gates += values @ table[:, None, table.shape[1] - values.shape[2] :]
    mirrored = lengths - 1 - np.arange(len(rows))[:, None], np.arange(len(lengths))
    gates[1:] = gates[1:, *mirrored]
    # A sigmoid is a tanh, scaled and shifted, so one call serves all four gates.
    scale = np.repeat(np.float32([0.5, 0.5, 1, 0.5]), units)  # type: ignore[arg-type]
    gates, recurrent, shift = gates * scale, recurrent * scale, 1 - scale
    states = np.empty((*gates.shape[:3], units), np.float32)
    state = cell = np.zeros((directions, len(lengths), units), np.float32)
    for step in range(len(rows)):
        opened = np.tanh(state @ recurrent + gates[:, step]) * scale + shift
        i, f, g, o = opened.reshape(directions, -1, 4, units).transpose(2, 0, 1, 3)
        cell = f * cell + i * g
        states[:, step] = state = o * np.tanh(cell)
    states[1:] = states[1:, *mirrored]
    return np.concatenate(states, -1)


def _unfinished(lengths: Indexes) -> list[int]:
    """Return how many sequences take each step."""
    if (lengths[1:] > lengths[:-1]).any():
        raise ValueError("a batch's sequences must be sorted from the longest down")
    counts: list[int] = (-lengths).searchsorted(-np.arange(lengths[0])).tolist()
    return counts
