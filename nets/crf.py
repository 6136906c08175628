"""The output layers: a CRF that keeps to legal IOB, and a softmax.

Tag 0 is O, and tags 2k + 1 and 2k + 2 are B- and I- of label k. The gold is a mask of the tags
allowed at each token, so a corpus may say nothing about some labels.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torchcrf import CRF

from . import crf_kernels
from .decoding import PENALTY, PLACES, transition_matrix


class Softmax(nn.Module):
    """Tags each token by itself. An I- tag that continues nothing opens a span."""

    def __init__(self, labels: int) -> None:
        super().__init__()
        self.tags = 2 * labels + 1

    def loss(self, emissions: Tensor, allowed: Tensor, lengths: Tensor, weights: Tensor) -> Tensor:
        """Return minus the log probability of the allowed paths, as a weighted sum over sequences.

        `emissions` and `allowed` are (time, sequences, tags); the others are (sequences,).
        """
        losses = emissions.logsumexp(-1) - emissions.masked_fill(~allowed, PENALTY).logsumexp(-1)
        return (losses * _mask(emissions, lengths) * weights).sum()

    def crf_weights(self) -> dict[str, Tensor]:
        """Return what `decoding.decode` takes."""
        return {name.removeprefix("crf."): each for name, each in self.named_parameters()}


class ConstrainedCRF(Softmax):
    """Wraps pytorch-crf's layer, ruling out illegal transitions and adding compiled kernels."""

    def __init__(self, labels: int) -> None:
        super().__init__(labels)
        self.crf = CRF(self.tags)

    def loss(self, emissions: Tensor, allowed: Tensor, lengths: Tensor, weights: Tensor) -> Tensor:
        """Compute the loss with the compiled kernels, on the CPU."""
        # Also for a GPU: the scores are few, and its own loop over the tokens is far slower.
        crf = (getattr(self.crf, name) for name in PLACES)
        inputs = (each.cpu() for each in (allowed, lengths, weights, emissions, *crf))
        loss: Tensor = _KernelLoss.apply(*inputs)  # type: ignore[no-untyped-call]
        return loss.to(emissions.device)


class _KernelLoss(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, allowed: Tensor, lengths: Tensor, weights: Tensor, scores: Tensor, *crf: Tensor
    ) -> Tensor:
        transitions = transition_matrix(dict(zip(PLACES, crf, strict=True)), scores.shape[-1])
        arrays = [
            each.detach().contiguous().numpy() for each in (scores, allowed, lengths, weights)
        ]
        arrays.append(np.exp(transitions))
        loss, by_score, by_move = crf_kernels.loss_and_gradients(*arrays)
        ctx.gradients = [by_score, *(by_move[at].astype(by_score.dtype) for at in PLACES.values())]
        return scores.new_tensor(loss)

    @staticmethod
    def backward(ctx: Any, outer: Tensor) -> tuple[Tensor | None, ...]:
        return None, None, None, *(torch.from_numpy(each * outer.item()) for each in ctx.gradients)


def _mask(emissions: Tensor, lengths: Tensor) -> Tensor:
    return torch.arange(len(emissions), device=emissions.device)[:, None] < lengths
