"""PaddedLSTM on `recurrence`, which trains small networks on a CPU faster than torch's own."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from .lstm import PaddedLSTM
from .recurrence import Shares, run, run_back
from .threads import one_blas_thread


class CompiledLSTM(PaddedLSTM):
    """Computes PaddedLSTM's states from the same weights, with compiled kernels on a CPU."""

    def forward(self, vectors: Tensor, lengths: Tensor) -> Tensor:
        """Map (time, sequences, inputs) to (time, sequences, width). The longest comes first."""
        if not vectors.is_cpu:
            return super().forward(vectors, lengths)
        weights = [each for lstm in (self.ahead, self.back) if lstm for each in self.weights(lstm)]
        states: Tensor = _Recurrence.apply(vectors, lengths, *weights)  # type: ignore[no-untyped-call]
        return states


class _Recurrence(torch.autograd.Function):
    @staticmethod
    @one_blas_thread()
    def forward(ctx: Any, vectors: Tensor, lengths: Tensor, *weights: Tensor) -> Tensor:
        inward, recurrent, bias, other_bias = (
            np.array([each.detach().numpy() for each in weights[kind::4]]) for kind in range(4)
        )
        (time, sequences, _), inputs = vectors.shape, vectors.detach().flatten(0, 1).numpy()
        rows = np.arange(len(inputs)).reshape(time, sequences, 1)
        nothing = np.empty((time, sequences, 0), np.float32)
        shares = Shares(inputs @ inward.swapaxes(1, 2), bias + other_bias, rows, nothing)
        recurrent = recurrent.swapaxes(1, 2)
        states, steps = run(shares, recurrent, lengths.numpy(), keep=any(ctx.needs_input_grad))
        ctx.kept = inputs, inward, states, steps, recurrent, lengths.numpy()
        return torch.from_numpy(states)

    @staticmethod
    @one_blas_thread()
    def backward(ctx: Any, by_states: Tensor) -> tuple[Tensor | None, ...]:
        inputs, inward, states, steps, recurrent, lengths = ctx.kept
        del ctx.kept  # The steps are overwritten, so a second backward pass must fail.
        by_shares = run_back(by_states.contiguous().numpy(), steps, recurrent, lengths)
        by_shares = by_shares.reshape(len(inward), len(inputs), -1)
        states = states.reshape(len(inputs), len(inward), -1)
        by_weights = []
        # A state feeds the gates of its sequence's next token, or in the other direction its last.
        later, earlier = slice(len(lengths), None), slice(-len(lengths))
        for d, by_gates in enumerate(by_shares):
            fed, feeding = (earlier, later) if d else (later, earlier)
            by_bias = np.ones(len(inputs), np.float32) @ by_gates
            by_recurrent = by_gates[fed].T @ states[feeding, d]
            by_weights += [by_gates.T @ inputs, by_recurrent, by_bias, by_bias.copy()]
        by_inputs = (by_shares @ inward).sum(0).reshape(*by_states.shape[:2], -1)
        return torch.from_numpy(by_inputs), None, *map(torch.from_numpy, by_weights)
