"""PaddedLSTM on `recurrence`, which trains small networks on a CPU faster than torch's own."""

from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .batching import Indexes
from .lstm import PaddedLSTM
from .recurrence import Shares, run, run_back
from .threads import one_blas_thread


class CompiledLSTM(PaddedLSTM):
    """Computes PaddedLSTM's states from the same weights, with compiled kernels on a CPU."""

    def forward(self, vectors: Tensor, lengths: Tensor, rows: Indexes | None = None) -> Tensor:
        """Map (time, sequences, inputs) to (time, sequences, width). The longest comes first.

        With `rows`, the inputs are `vectors[rows]`, which saves work where tokens share a vector.
        """
        if not vectors.is_cpu:
            return super().forward(vectors if rows is None else vectors[rows], lengths)
        if rows is None:
            rows = np.arange(vectors.shape[:2].numel()).reshape(vectors.shape[:2])
            vectors = vectors.flatten(0, 1)
        weights = [each for lstm in (self.ahead, self.back) if lstm for each in self.weights(lstm)]
        states: Tensor = _Recurrence.apply(rows, lengths.numpy(), vectors, *weights)  # type: ignore[no-untyped-call]
        return states


class _Recurrence(torch.autograd.Function):
    @staticmethod
    @one_blas_thread()
    def forward(
        ctx: Any, rows: Indexes, lengths: Indexes, vectors: Tensor, *weights: Tensor
    ) -> Tensor:
        inputs, *arrays = (each.detach().numpy() for each in (vectors, *weights))
        inward, recurrent, bias, other_bias = (np.array(arrays[kind::4]) for kind in range(4))
        nothing = np.empty((*rows.shape, 0), np.float32)
        shares = Shares(inputs @ inward.mT, bias + other_bias, rows[..., None].copy(), nothing)
        states, steps = run(shares, recurrent.mT.copy(), lengths, keep=any(ctx.needs_input_grad))
        ctx.kept = inputs, inward, (shares, recurrent.mT, lengths, steps)
        return torch.from_numpy(states)

    @staticmethod
    @one_blas_thread()
    def backward(ctx: Any, by_states: Tensor) -> tuple[Tensor | None, ...]:
        inputs, inward, forward = ctx.kept
        del ctx.kept  # The steps are overwritten, so a second backward pass must fail.
        by_table, by_recurrent = run_back(by_states.contiguous().numpy(), *forward)
        by_bias = np.ones(len(inputs), np.float32) @ by_table
        by_weights = zip(by_table.mT @ inputs, by_recurrent, by_bias, by_bias.copy(), strict=True)
        gradients = [(by_table @ inward).sum(0), *chain.from_iterable(by_weights)]
        return None, None, *map(torch.from_numpy, gradients)
