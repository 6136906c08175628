"""Holds, saves and loads a network's weights. Only a network that needs torch imports it."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np
from safetensors.numpy import load_file, save

from goldspan.nets.arrays import Arrays, Shapes, Values, shapes_of, to_numpy

if TYPE_CHECKING:
    from torch import nn

N = TypeVar("N", bound="nn.Module")


class Weights(Generic[N]):
    """Holds a network's weights: as arrays after loading, and in a torch module once one is needed.

    Training, an encoder and a GPU need the module. All other tagging reads `arrays`.
    """

    def __init__(self, held: N | tuple[Callable[[], N], Arrays]) -> None:
        """Take a module, or a function that makes an untrained one with the arrays to fill it."""
        self._held: N | tuple[Callable[[], N], Arrays] = held

    @property
    def module(self) -> N:
        """Return the torch module. It holds the weights from then on, so changes to it count."""
        if isinstance(held := self._held, tuple):
            import torch

            with torch.random.fork_rng([]):
                module = held[0]()
            fill(module, held[1])
            held = self._held = module.eval()
        return held

    @property
    def encoder(self) -> Any:
        """Return the encoder that the network reads through, or None."""
        return None if isinstance(self._held, tuple) else self._held.encoder

    @property
    def on_cpu(self) -> bool:
        """Say whether the weights are on the CPU."""
        return isinstance(self._held, tuple) or next(self._held.parameters()).is_cpu

    def arrays(self) -> Arrays | None:
        """Return the weights by name, not as copies, or None if only the module can run them."""
        if isinstance(held := self._held, tuple):
            return held[1]
        if self.encoder or not self.on_cpu:
            return None
        return {name: to_numpy(each) for name, each in held.named_parameters()}

    def to(self, device: Any) -> None:
        """Move the weights to a torch device. None leaves them where they are."""
        if device is not None and not (self.on_cpu and str(device) == "cpu"):
            self.module.to(device)


def save_weights(weights: Mapping[str, Values], path: Path) -> None:
    """Write named arrays, or tensors from any device, to `path`."""
    path.write_bytes(save({n: np.asarray(to_numpy(w), order="C") for n, w in weights.items()}))


def read_weights(path: Path, wanted: Shapes) -> Arrays:
    """Read weights in single precision. The file must hold just the `wanted` names and shapes."""
    weights = load_file(path)
    if shapes_of(weights) != wanted:
        raise ValueError(f"{path.name} does not fit the model's settings")
    return {name: each.astype(np.float32, copy=False) for name, each in weights.items()}


def load_weights(network: "nn.Module", wanted: Mapping[str, Values], path: Path) -> None:
    """Load weights into `network`. The file must hold just the `wanted` names and shapes."""
    fill(network, read_weights(path, shapes_of(wanted)))


def fill(network: "nn.Module", weights: Arrays) -> None:
    """Copy arrays into the network's weights of the same names."""
    import torch

    network.load_state_dict({n: torch.from_numpy(w) for n, w in weights.items()}, strict=False)
