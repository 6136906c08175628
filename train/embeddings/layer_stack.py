"""Runs part of a Hugging Face encoder's layers, whatever its architecture.

Each architecture prepares its own masks and positions for its layers, so we cannot call them
ourselves. We call the whole model, with stand-ins in place of the layers that are not wanted.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch import Tensor, nn

from goldspan.nets.devices import mixed_precision, send

# One sequence's word pieces, as the tokenizer numbers them.
Pieces = tuple[int, ...]


class LayerStack:
    """Runs all of an encoder's layers, or the lower or upper ones alone.

    States are (sequences, pieces, width).
    """

    def __init__(self, model: Any, padding: int) -> None:
        self.model, self.padding, self.layers = model, padding, layers_of(model)
        # Some layers return their states alone, and others first in a tuple of this length.
        self._tuple_length = 0
        with torch.no_grad(), self.layers[0].register_forward_hook(self._note_form):
            self.run([(padding + 1,) * 3])

    def run(self, rows: Sequence[Pieces]) -> Tensor:
        """Return the whole model's output."""
        longest, device = max(map(len, rows)), self.model.device
        ids = torch.tensor([row + (self.padding,) * (longest - len(row)) for row in rows])
        mask = torch.arange(longest) < torch.tensor([len(row) for row in rows])[:, None]
        ids, mask = send(ids, device), send(mask.long(), device)
        with mixed_precision(device):
            output = self.model(input_ids=ids, attention_mask=mask)
        states: Tensor = output.last_hidden_state.float()
        return states

    def run_lower(self, rows: Sequence[Pieces], depth: int, last: int = 1) -> list[Tensor]:
        """Run the lowest `depth` layers only, and return the outputs of the `last` of them."""
        outputs: list[Tensor] = []

        def keep(layer: nn.Module, arguments: Any, output: Any) -> None:
            outputs.append(states_in(output)[:, : max(map(len, rows))].float())

        with ExitStack() as stack:
            for layer in self.layers[:depth][-last:]:
                stack.enter_context(layer.register_forward_hook(keep))
            stack.enter_context(self._leaving_out(range(depth, len(self.layers))))
            self.run(rows)
        return outputs

    def run_upper(self, rows: Sequence[Pieces], depth: int, lower: Tensor) -> Tensor:
        """Return the whole model's output, given that of its lowest `depth` layers."""
        with self._leaving_out(range(depth), send(lower, self.model.device)):
            return self.run(rows)

    @contextmanager
    def _leaving_out(self, numbers: range, states: Tensor | None = None) -> Iterator[None]:
        real = {number: self.layers[number] for number in numbers}
        for number, layer in real.items():
            self.layers[number] = _StandIn(layer, states, self._tuple_length)
        try:
            yield
        finally:
            for number, layer in real.items():
                self.layers[number] = layer

    def _note_form(self, layer: nn.Module, arguments: Any, output: Any) -> None:
        self._tuple_length = 0 if isinstance(output, Tensor) else len(output)


class _StandIn(nn.Module):
    """Does none of a layer's work: it returns `states`, or else its own input."""

    def __init__(self, layer: nn.Module, states: Tensor | None, tuple_length: int) -> None:
        super().__init__()
        self.layer, self.states, self.tuple_length = layer, states, tuple_length

    def __getattr__(self, name: str) -> Any:
        """Ask the real layer, since some models look up a layer's kind of attention."""
        layer = super().__getattr__("layer")
        return layer if name == "layer" else getattr(layer, name)

    def forward(self, hidden_states: Tensor, *arguments: Any, **named: Any) -> Any:
        states = hidden_states if self.states is None else self.states
        # Longformer pads its input further, to a whole number of attention windows.
        if missing := hidden_states.shape[1] - states.shape[1]:
            states = nn.functional.pad(states, (0, 0, 0, missing))
        return (states, *[None] * (self.tuple_length - 1)) if self.tuple_length else states


def states_in(output: Any) -> Tensor:
    """Return the states in a layer's output, which may be a tuple."""
    states: Tensor = output if isinstance(output, Tensor) else output[0]
    return states


def layers_of(model: Any) -> nn.ModuleList:
    """Find a model's layers. Raises ValueError if they are not one plain list, as BERT's are."""
    for module in model.modules():
        if isinstance(module, nn.ModuleList) and len(module) == model.config.num_hidden_layers:
            return module
    raise ValueError("it has no plain stack of layers, as BERT has.")
