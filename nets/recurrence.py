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
    """Holds the gates, before activation, and the cells, as (steps, directions, sequences, ...).

    The cells have one step more: the last, which is zero, stands before the first.
    """

    gates: Array
    cells: Array


def run(
    shares: Shares, recurrent: Array, lengths: Indexes, *, keep: bool = False
) -> tuple[Array, Steps]:
    """Return the states, as (time, sequences, directions * units) with zeros in the padding.

    `recurrent` is (directions, units, gates). With `keep`, all steps are kept, for `run_back`.
    """
    (directions, units, _), (time, sequences, _) = recurrent.shape, shares.rows.shape
    gates = np.empty((time if keep else 1, directions, sequences, 4 * units), np.float32)
    cells = np.empty((len(gates) + 1, directions, sequences, units), np.float32)
    gates[0] = cells[-1] = 0
    state = np.empty_like(cells[0])
    states = np.zeros((time, sequences, directions * units), np.float32)
    for step, active in enumerate(_unfinished(lengths)):
        own, now = gates[step % len(gates)], step % len(cells)
        if step:
            np.matmul(state[:, :active], recurrent, out=own[:, :active])
        lstm_kernels.advance(step, lengths, *shares, own, cells[now - 1], cells[now], state, states)
    return states, Steps(gates, cells)


def run_back(by_states: Array, steps: Steps, recurrent: Array, lengths: Indexes) -> Array:
    """Return the gradient by the inputs' shares, as (directions, time, sequences, gates).

    It overwrites the steps' gates.
    """
    gates, cells = steps
    by_state, by_cells = np.zeros_like(cells[:2])
    by_shares = np.zeros(gates.swapaxes(0, 1).shape, np.float32)
    back = recurrent.swapaxes(1, 2)
    for step, active in reversed(list(enumerate(_unfinished(lengths)))):
        own = gates[step], cells[step - 1], cells[step]
        lstm_kernels.retreat(step, lengths, by_states, *own, by_state, by_cells, by_shares)
        if step:
            np.matmul(gates[step, :, :active], back, out=by_state[:, :active])
    return by_shares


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
    counts: list[int] = np.searchsorted(-lengths, -np.arange(lengths[0])).tolist()
    return counts
