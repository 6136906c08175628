"""An encoder that reads whole reviews, and is cheap to fine-tune on a CPU."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import adaptive_avg_pool1d

from goldspan.corpora import GoldspanError
from goldspan.nets.batching import make_batches
from goldspan.nets.devices import batch_size_on
from goldspan.train.embeddings.encoder import Encoder
from goldspan.train.embeddings.pieces import split_into_pieces
from goldspan.train.settings import choose_settings

from .excerpts import excerpts

_PARTS = 8
_SUMMARISED_LAYERS = 4
_BATCH_PIECES = 1024


class Digests(NamedTuple):
    """Holds the frozen layers' output for some reviews, pooled to a fixed size."""

    # (reviews, vectors, width): the review's states averaged in parts, then the question's own.
    states: Tensor
    # (reviews, 2, width): the review's mean state and the mask's, over the last few layers.
    summaries: Tensor


class ReviewEncoder(Encoder):
    """The frozen layers read a review and then "It was [MASK].", once.

    The tuned layers read only a digest of that, some 14 vectors in place of hundreds.
    """

    def __init__(
        self, source: str | Path, layers: int, tuned: int, pieces: int, *, whole: bool = False
    ) -> None:
        sizes = {"encoder_layers": layers, "tuned_layers": tuned, "window": 16}
        super().__init__(source, choose_settings("best", changes=sizes), whole=whole)
        if not self.frozen or self.tokenizer.mask_token_id is None:
            raise GoldspanError(
                f"{source} needs a mask token, and more layers than the {tuned} to be tuned."
            )
        stop = self._pieces_of(".")
        self._question = (*self._pieces_of(" It was"), self.tokenizer.mask_token_id, *stop)
        self.mask_place = -1 - len(stop) - len(self.closing)
        self._length = min(pieces, self.room) - len(self._question)

    @torch.no_grad()
    def digest(
        self, texts: Sequence[str], words: dict[str, float], advance: Callable[[int], None]
    ) -> Digests:
        """Run the frozen layers on the texts. `words` mark a sentence as worth keeping."""
        rows = [
            (*self.opening, *(body or self._pieces_of(".")), *self._question, *self.closing)
            for body in excerpts(texts, self._length, self._pieces_of, words)
        ]
        head, tail = len(self.opening), len(self._question + self.closing)
        states = torch.empty(len(rows), head + _PARTS + tail, self.width)
        summaries = torch.empty(len(rows), 2, self.width)
        lengths = np.array([len(row) for row in rows])
        size = batch_size_on(self.model.device, _BATCH_PIECES)
        for batch in make_batches(np.zeros_like(lengths), lengths, size):
            layers = self._last_frozen([rows[number] for number in batch.sequences])
            for number, top, mean, end in zip(
                batch.sequences, layers[-1], layers.mean(0), batch.lengths, strict=True
            ):
                parts = adaptive_avg_pool1d(top[head : end - tail].T, _PARTS).T
                states[number] = torch.cat([top[:head], parts, top[end - tail : end]])
                summaries[number, 0] = mean[head : end - tail].mean(0)
                summaries[number, 1] = mean[end + self.mask_place]
            advance(len(batch.sequences))
        return Digests(states, summaries)

    def _last_frozen(self, rows: list[tuple[int, ...]]) -> Tensor:
        """Return the last frozen layers' states, (layers, rows, pieces, width)."""
        return torch.stack(self.stack.run_lower(rows, len(self.frozen), _SUMMARISED_LAYERS)).cpu()

    def finish(self, states: Tensor) -> Tensor:
        """Run the tuned layers on digests' states, and return the same shape."""
        rows = [self._question[:1] * states.shape[1]] * len(states)
        return self.stack.run_upper(rows, len(self.frozen), states)

    def _pieces_of(self, text: str) -> list[int]:
        return split_into_pieces(self.tokenizer, text)
