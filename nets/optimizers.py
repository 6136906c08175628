"""The optimizers, each with a twin for sparse embeddings."""

from typing import Any, Literal

import torch
from torch import Tensor, nn

OptimizerName = Literal["adam", "rmsprop"]
# Keras's defaults.
RMSPROP_DECAY, RMSPROP_EPSILON = 0.9, 1e-7


class RMSprop(torch.optim.Optimizer):
    """torch's RMSprop, for sparse gradients too.

    A row without a gradient does not move, and its running average only decays, so the decay can
    wait until the row is next used. The result is that of the dense optimizer.
    """

    def __init__(self, groups: list[dict[str, Any]]) -> None:
        super().__init__(groups, {"lr": 1e-3})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is not None:
                    self._update(weight, weight.grad, group["lr"])

    def _update(self, weight: Tensor, gradient: Tensor, rate: float) -> None:
        state = self.state[weight]
        if not state:
            state["squares"] = torch.zeros_like(weight)
            if gradient.is_sparse:
                state["now"], state["used"] = weight.new_zeros(()), weight.new_zeros(len(weight), 1)
        if not gradient.is_sparse:
            squares = state["squares"].lerp_(gradient.square(), 1 - RMSPROP_DECAY)
            weight.addcdiv_(gradient, squares.sqrt().add_(RMSPROP_EPSILON), value=-rate)
            return
        gradient = gradient.coalesce()
        rows, values = gradient.indices()[0], gradient.values()
        waited = state["now"].add_(1) - state["used"].index_select(0, rows)
        squares = state["squares"].index_select(0, rows).mul_(RMSPROP_DECAY**waited)
        squares.addcmul_(values, values, value=1 - RMSPROP_DECAY)
        state["squares"].index_copy_(0, rows, squares)
        state["used"].index_fill_(0, rows, state["now"])
        weight.index_add_(0, rows, values / squares.sqrt_().add_(RMSPROP_EPSILON), alpha=-rate)


def make_optimizers(network: nn.Module, name: OptimizerName) -> list[torch.optim.Optimizer]:
    """Each group's `share` of the learning rate is the `rate_share` of its module, or 1."""
    sparse, dense = split_parameters(network)
    shares = {
        id(parameter): module.rate_share
        for module in network.modules()
        if hasattr(module, "rate_share")
        for parameter in module.parameters()
    }

    def groups(parameters: list[Tensor]) -> list[dict[str, Any]]:
        grouped: dict[Any, list[Tensor]] = {}
        for parameter in parameters:
            grouped.setdefault(shares.get(id(parameter), 1.0), []).append(parameter)
        return [{"params": members, "share": share} for share, members in grouped.items()]

    if name == "rmsprop":
        return [RMSprop(groups(dense + sparse))]
    adam = torch.optim.Adam(groups(dense), fused=True)
    return [adam, torch.optim.SparseAdam(groups(sparse))] if sparse else [adam]


def split_parameters(network: nn.Module) -> tuple[list[Tensor], list[Tensor]]:
    """The trained parameters with sparse gradients, and those with dense ones."""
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
