"""An LSTM over padded batches."""

import torch
from torch import Tensor, nn


class PaddedLSTM(nn.Module):
    """A one- or two-way LSTM whose output does not depend on the padding.

    Each sequence is reversed within its own length for the backward pass. That gives the result
    of packed sequences while staying on torch's much faster kernel for dense input.
    """

    def __init__(self, inputs: int, units: int, *, bidirectional: bool = True) -> None:
        super().__init__()
        self.ahead = nn.LSTM(inputs, units)
        self.back = nn.LSTM(inputs, units) if bidirectional else None
        self.width = units * (2 if bidirectional else 1)

    def forward(self, vectors: Tensor, lengths: Tensor) -> Tensor:
        """(time, sequences, inputs) to (time, sequences, width)."""
        states: Tensor = self.ahead(vectors)[0]
        if self.back is None:
            return states
        time, sequences, _ = vectors.shape
        steps = torch.arange(time, device=vectors.device)[:, None]
        mirrored = torch.where(steps < lengths, lengths - 1 - steps, steps)
        rows = (mirrored * sequences + torch.arange(sequences, device=vectors.device)).flatten()

        def reverse(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, rows).view_as(values)

        return torch.cat([states, reverse(self.back(reverse(vectors))[0])], dim=-1)
