"""The optimizers, each with a twin for sparse embeddings."""

from typing import Any, Literal

import torch
from torch import Tensor, nn

OptimizerName = Literal["adam", "rmsprop"]
# Keras's defaults.
RMSPROP_DECAY, RMSPROP_EPSILON = 0.9, 1e-7


class RMSprop(torch.optim.Optimizer):
    """Does what torch's RMSprop does, for sparse gradients too.

    A row without a gradient does not move, and its running average only decays, so the decay can
    wait until the row is next used. The result is that of the dense optimizer.
    """

    def __init__(self, groups: list[dict[str, Any]]) -> None:
        super().__init__(groups, {"lr": 1e-3})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        """Update every parameter that has a gradient."""
        for group in self.param_groups:
            dense = []
            for weight in (each for each in group["params"] if each.grad is not None):
                if not self.state[weight]:
                    self.state[weight]["squares"] = torch.zeros_like(weight)
                if weight.grad.is_sparse:
                    self._update_rows(weight, weight.grad, group["lr"])
                else:
                    dense.append(weight)
            if dense:
                self._update(dense, group["lr"])

    def _update(self, weights: list[Any], rate: float) -> None:
        gradients = [weight.grad for weight in weights]
        squares = [self.state[weight]["squares"] for weight in weights]
        torch._foreach_mul_(squares, RMSPROP_DECAY)
        torch._foreach_addcmul_(squares, gradients, gradients, 1 - RMSPROP_DECAY)
        roots = torch._foreach_sqrt(squares)
        torch._foreach_add_(roots, RMSPROP_EPSILON)
        torch._foreach_addcdiv_(weights, gradients, roots, -rate)

    def _update_rows(self, weight: Tensor, gradient: Tensor, rate: float) -> None:
        state = self.state[weight]
        if "now" not in state:
            state["now"], state["used"] = weight.new_zeros(()), weight.new_zeros(len(weight), 1)
        gradient = gradient.coalesce()
        rows, values = gradient.indices()[0], gradient.values()
        waited = state["now"].add_(1) - state["used"].index_select(0, rows)
        squares = state["squares"].index_select(0, rows).mul_(RMSPROP_DECAY**waited)
        squares.addcmul_(values, values, value=1 - RMSPROP_DECAY)
        state["squares"].index_copy_(0, rows, squares)
        state["used"].index_fill_(0, rows, state["now"])
        weight.index_add_(0, rows, values / squares.sqrt_().add_(RMSPROP_EPSILON), alpha=-rate)


def make_optimizers(network: nn.Module, name: OptimizerName) -> list[torch.optim.Optimizer]:
    """Make the optimizers for a network's dense and sparse parameters.

    Each parameter group's `share` of the learning rate is the `rate_share` of its module, or 1.
    """
    for module in network.modules():
        # Apple's GPUs have few operations on sparse tensors, if any.
        if isinstance(module, nn.Embedding | nn.EmbeddingBag) and module.weight.is_mps:
            module.sparse = False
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
    """Return the trained parameters with sparse gradients, and those with dense ones."""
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
