"""The one training loop."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

B = TypeVar("B")


@dataclass(frozen=True)
class Schedule:
    epochs: int
    learning_rate: float = 3e-3
    # Epochs without a better dev score before training stops.
    patience: int = 5
    # The rate falls in a line to this share of its first value.
    final_rate: float = 0.05
    clip: float = 5.0
    seed: int = 0


class Epoch(NamedTuple):
    number: int
    loss: float
    dev_score: float


def fit(
    network: nn.Module,
    batches: Callable[[np.random.Generator], Sequence[B]],
    loss: Callable[[B], Tensor],
    dev_score: Callable[[], float],
    schedule: Schedule,
    on_epoch: Callable[[Epoch], None] = lambda epoch: None,
) -> list[Epoch]:
    """Train `network`, and leave it with the weights of the epoch that scored best on dev."""
    sparse, dense = _split_parameters(network)
    optimizers: list[torch.optim.Optimizer] = [torch.optim.Adam(dense, fused=True)]
    if sparse:
        optimizers.append(torch.optim.SparseAdam(sparse))
    history: list[Epoch] = []
    best_weights = copy.deepcopy(network.state_dict())
    for number in range(1, schedule.epochs + 1):
        rng = np.random.default_rng([schedule.seed, number])
        torch.manual_seed(int(rng.integers(2**32)))
        network.train()
        epoch_batches, total = batches(rng), 0.0
        for step, batch in enumerate(epoch_batches):
            done = (number - 1 + step / len(epoch_batches)) / schedule.epochs
            network.zero_grad()
            value = loss(batch)
            value.backward()
            nn.utils.clip_grad_norm_(dense, schedule.clip)
            for optimizer in optimizers:
                for group in optimizer.param_groups:
                    group["lr"] = schedule.learning_rate * (1 - done * (1 - schedule.final_rate))
                optimizer.step()
            total += value.item()
        network.eval()
        with torch.no_grad():
            history.append(Epoch(number, total / len(epoch_batches), dev_score()))
        on_epoch(history[-1])
        best = max(history, key=lambda epoch: epoch.dev_score)
        if best.number == number:
            best_weights = copy.deepcopy(network.state_dict())
        elif number - best.number >= schedule.patience:
            break
    network.load_state_dict(best_weights)
    return history


def _split_parameters(network: nn.Module) -> tuple[list[Tensor], list[Tensor]]:
    sparse_ids = {
        id(module.weight)
        for module in network.modules()
        if isinstance(module, nn.Embedding | nn.EmbeddingBag) and module.sparse
    }
    trained = [parameter for parameter in network.parameters() if parameter.requires_grad]
    return (
        [parameter for parameter in trained if id(parameter) in sparse_ids],
        [parameter for parameter in trained if id(parameter) not in sparse_ids],
    )
