"""Additive attention over a sequence, guided by a query."""

from torch import Tensor, nn

from .arrays import attend


class AdditiveAttention(nn.Module):
    """Weighs the time steps by softmax(v · tanh(W state + U query + b) + prior)."""

    def __init__(self, width: int, inner: int) -> None:
        super().__init__()
        self.by_state = nn.Linear(width, inner, bias=False)
        self.by_query = nn.Linear(width, inner)
        self.score = nn.Linear(inner, 1, bias=False)

    def forward(self, states: Tensor, query: Tensor, prior: Tensor, mask: Tensor) -> Tensor:
        """Return the weights, (time, sequences), of `states`, (time, sequences, width).

        `query` is (sequences, width). `prior` and `mask` have the shape of the weights.
        """
        weights: Tensor = attend(dict(self.named_parameters()), states, query, prior, mask)
        return weights
