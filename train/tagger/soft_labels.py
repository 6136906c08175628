"""A teacher's tag probabilities for unlabelled text, and the loss that fits a student to them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from goldspan.nets.arrays import to_numpy
from goldspan.nets.batching import Batch, make_batches
from goldspan.nets.decoding import decode
from goldspan.train.spans.features import Features, Preprocessed
from goldspan.train.spans.network import TaggerNetwork

from .model import Tagger

# A step computes one batch's loss, and an epoch is a list of them.
Step = Callable[[], Tensor]
Epochs = Callable[[np.random.Generator], list[Step]]

# A small corpus gets smaller batches, so that a pass over it still makes this many updates.
FEWEST_STEPS = 16
# What a token's mean squared error on the hints counts for, beside its cross-entropy.
_HINT_WEIGHT = 2.0


@dataclass(frozen=True)
class SoftLabels:
    """Holds a teacher's marginals for the tokens in `mask`."""

    preprocessed: Preprocessed
    mask: NDArray[np.bool_]  # (tokens,): whole sentences
    marginals: NDArray[np.float32]  # (tokens, tags)
    out_of_time: Callable[[], bool] = lambda: False
    # The student reads each sentence about this often, over all epochs.
    passes: int = 4
    # The reviews' whole texts, if `preprocessed` holds only their sentences. Privacy goes by these.
    reviews: Sequence[str] = ()
    # The teacher's hidden states, of variance 1, which the student's learn to foretell (FitNets).
    hints: NDArray[np.float32] | None = None

    def mixed_in(self, student: Tagger, labelled: Epochs, epochs: int, divisor: float) -> Epochs:
        """Add a share of the unlabelled sentences to each epoch of `labelled`.

        A batch's loss is divided by `divisor` times the batch size in tokens, so that a token
        counts as much as a labelled one.
        """
        features = student.featurizer(self.preprocessed)
        size = min(2 * student.settings.batch_tokens, int(self.mask.sum()) // FEWEST_STEPS + 1)
        windows = features.only(self.mask).windows

        def step(batch: Batch) -> Tensor:
            if self.out_of_time():
                return torch.zeros((), requires_grad=True)
            return self.loss(student.network, features, batch) / (divisor * size)

        def steps(rng: np.random.Generator) -> list[Step]:
            batches = make_batches(windows.starts, windows.ends, size, rng)
            share = batches[: -(-len(batches) * self.passes // epochs)]
            mixed = labelled(rng) + [partial(step, batch) for batch in share]
            return [mixed[at] for at in rng.permutation(len(mixed))]

        return steps

    def loss(self, network: TaggerNetwork, features: Features, batch: Batch) -> Tensor:
        """Return a zero whose gradient is that of the cross-entropy, and of the hints' error.

        By the emissions, the first is the student's marginals minus the teacher's. The CRF's
        transitions learn from the labelled reviews only.
        """
        states = network.states(features, batch).transpose(0, 1)[network.tensor(batch.mask.T)]
        emissions, tokens = network.last(network.hidden(states)), batch.positions.T[batch.mask.T]
        bounds = np.concatenate([[0], np.cumsum(batch.lengths)])
        own = decode(to_numpy(emissions), bounds, network.output.crf_weights()).marginals
        wanted = self.marginals[tokens]
        # A window that opens inside a span must open it anew.
        wanted[bounds[:-1], 1::2] += wanted[bounds[:-1], 2::2]
        wanted[bounds[:-1], 2::2] = 0
        pull: Tensor = (emissions * network.tensor(own - wanted)).sum()
        if self.hints is not None:
            foretold = states @ network.tensor(_projection(states.shape[1], self.hints.shape[1]))
            errors = (foretold - network.tensor(self.hints[tokens])).square()
            pull = pull + _HINT_WEIGHT * errors.mean(1).sum()
        return pull - pull.detach()


@cache
def _projection(states: int, hints: int) -> NDArray[np.float32]:
    """Return a fixed random map from states to hints, so that the student needs no more weights."""
    return np.random.default_rng(0).normal(0, 4 / states**0.5, (states, hints)).astype(np.float32)
