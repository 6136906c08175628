"""All of an LSTM's step but its matrix product, and the gradient of that, compiled.

Gates are in torch's order: i, f, g, o. Both directions take a step together: the first from each
sequence's start, and the second from its end. The arrays are those of `recurrence`.
"""

from typing import Any

import numpy as np

from .compiling import Array, compiled

_ONE, _HALF, _LIMIT = np.float32(1), np.float32(0.5), np.float32(7.9)
# Eigen's rational approximation, good to single precision. A call of libm's is not vectorised.
_ABOVE = tuple(map(np.float32, [1.394553628e-8, 2.102733560e-5, 3.520756727e-3, 1.340216100e-1]))
_BELOW = tuple(map(np.float32, [8.015776984e-7, 3.326951409e-4, 2.597254514e-2, 4.673548340e-1]))


@compiled
def _tanh(x: Any) -> Any:
    x = _LIMIT if x > _LIMIT else x
    x = -_LIMIT if x < -_LIMIT else x
    s, a, b = x * x, _ABOVE, _BELOW
    above = (((a[0] * s + a[1]) * s + a[2]) * s + a[3]) * s + _ONE
    return x * above / ((((b[0] * s + b[1]) * s + b[2]) * s + b[3]) * s + _ONE)


@compiled
def _sigmoid(x: Any) -> Any:
    return _tanh(x * _HALF) * _HALF + _HALF


@compiled
def _quarters(row: Array) -> tuple[Array, Array, Array, Array]:
    size = len(row) // 4
    return row[:size], row[size:], row[2 * size :], row[3 * size :]


@compiled
def advance(
    step: int,
    lengths: Array,
    table: Array,
    bias: Array,
    rows: Array,
    values: Array,
    gates: Array,
    cells: Array,
    hidden: Array,
    states: Array,
) -> None:
    """Add the inputs' share to the step's gates, and fill in its cells, `hidden` and `states`."""
    directions, slots, sequences, units = cells.shape
    now, last, new = step % gates.shape[1], step % slots, (step + 1) % slots
    weighed = table.shape[1] - values.shape[2]
    while lengths[sequences - 1] <= step:
        sequences -= 1
    for d in range(directions):
        # A word's row is seldom in the cache. In a loop this short, several load at once.
        for n in range(sequences):
            t = lengths[n] - 1 - step if d else step
            row, share = gates[d, now, n], table[d, rows[t, n, 0]]
            for j in range(4 * units):
                row[j] += share[j] + bias[d, j]
        for n in range(sequences):
            t = lengths[n] - 1 - step if d else step
            row = gates[d, now, n]
            for k in range(1, rows.shape[2]):
                share = table[d, rows[t, n, k]]
                for j in range(4 * units):
                    row[j] += share[j]
            for k in range(values.shape[2]):
                value, share = values[t, n, k], table[d, weighed + k]
                if value != 0:
                    for j in range(4 * units):
                        row[j] += value * share[j]
            i, f, g, o = _quarters(row)
            old, cell, own = cells[d, last, n], cells[d, new, n], hidden[d, new, n]
            for j in range(units):
                cell[j] = _sigmoid(f[j]) * old[j] + _sigmoid(i[j]) * _tanh(g[j])
            out = states[t, n, d * units :]
            for j in range(units):
                out[j] = own[j] = _sigmoid(o[j]) * _tanh(cell[j])


@compiled
def retreat(
    step: int,
    lengths: Array,
    rows: Array,
    gates: Array,
    cells: Array,
    by_states: Array,
    by_hidden: Array,
    by_cells: Array,
    by_table: Array,
) -> None:
    """Replace the step's gates with the gradient by them, and add that to the tokens' `rows`.

    `by_hidden` and `by_cells` come in from the following step. `by_cells` is passed on.
    """
    directions, sequences, units = by_hidden.shape
    for d in range(directions):
        for n in range(sequences):
            if step >= lengths[n]:
                break
            t = lengths[n] - 1 - step if d else step
            row, out = gates[d, step, n], by_table[d, rows[t, n]]
            i, f, g, o = _quarters(row)
            old, cell, carried = cells[d, step, n], cells[d, step + 1, n], by_cells[d, n]
            outer, later = by_states[t, n, d * units :], by_hidden[d, n]
            for j in range(units):
                total, gate, squashed = outer[j] + later[j], _sigmoid(o[j]), _tanh(cell[j])
                o[j] = total * squashed * gate * (_ONE - gate)
                carried[j] += total * gate * (_ONE - squashed * squashed)
            for j in range(units):
                gate, new, kept = _sigmoid(i[j]), _tanh(g[j]), _sigmoid(f[j])
                i[j] = carried[j] * new * gate * (_ONE - gate)
                g[j] = carried[j] * gate * (_ONE - new * new)
                f[j] = carried[j] * old[j] * kept * (_ONE - kept)
                carried[j] *= kept
            for j in range(4 * units):
                out[j] += row[j]
