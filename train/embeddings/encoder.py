"""A Hugging Face encoder as a source of word vectors in context."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from goldspan.corpora import GoldspanError
from goldspan.nets.batching import Batch
from goldspan.nets.devices import send
from goldspan.nets.threads import ENCODER_LOCK
from goldspan.syntax import Tokens
from goldspan.train.settings import Settings

from .encoder_files import load_encoder, quiet
from .int8 import SAMPLE, Int8Layers
from .layer_stack import LayerStack, Pieces
from .pieces import PieceSplitter, split_into_pieces

# Past this, the frozen layers' outputs are computed again in every epoch.
CACHE_BYTES = 4_000_000_000


class Encoder(nn.Module):
    """Gives each token a vector in context, from a Hugging Face model.

    The lower layers are frozen, and training caches their output so that they read a window once.
    On a CPU, layers run in 8-bit integers where they can, unless they are being trained.
    """

    def __init__(self, source: str | Path, settings: Settings, *, whole: bool = False) -> None:
        """Load the model at `source`. With `whole`, keep all layers, as a saved tagger needs."""
        super().__init__()
        tokenizer, model, self.depth = load_encoder(str(source), settings.encoder_layers, whole)
        self._adopt(tokenizer, model, settings, settings.tuned_layers, source)

    def _adopt(
        self, tokenizer: Any, model: Any, settings: Settings, tuned: int, source: str | Path
    ) -> None:
        self.tokenizer, self.model = tokenizer, model
        config = self.model.config
        self.width: int = config.hidden_size
        self.rate_share = settings.encoder_rate / settings.learning_rate
        self.stack = LayerStack(model, tokenizer.pad_token_id or 0)
        layers = self.stack.layers
        if tuned > len(layers):
            raise GoldspanError(
                f"tuned_layers is {tuned}, but {len(layers)} layers of {source} "
                "are used. Lower it, or raise encoder_layers."
            )
        frozen = len(layers) - tuned
        self.model.requires_grad_(False)
        self.tuned = [layer.requires_grad_(True) for layer in layers[frozen:]]
        self.frozen = list(layers[:frozen])
        self.cache: dict[Pieces, Tensor] = {}
        # Whether unlabelled text is cached too, since a student will read it again.
        self.caches_unlabelled = False
        self._splitter = PieceSplitter(tokenizer)
        # How much more the cache takes of what is read in passing.
        self.spare_bytes = 0
        # A head that runs the shared layers for this encoder too. The list keeps it from torch.
        self.readers: list[Encoder] = []

        marked = self.tokenizer("a", return_special_tokens_mask=True)
        inner = [at for at, special in enumerate(marked["special_tokens_mask"]) if not special]
        self.opening = tuple(marked["input_ids"][: inner[0]])
        self.closing = tuple(marked["input_ids"][inner[-1] + 1 :])
        # RoBERTa keeps two positions for itself.
        room = min(self.tokenizer.model_max_length, config.max_position_embeddings - 2)
        self.room = room - len(self.opening + self.closing)
        if self.room < settings.window:
            raise GoldspanError(
                f"{source} reads too few tokens. Set window to {self.room} or less."
            )
        sample = [split_into_pieces(tokenizer, text)[: self.room] for text in SAMPLE]
        self.int8 = Int8Layers(model, [(*self.opening, *row, *self.closing) for row in sample])

    def copy(self, settings: Settings) -> "Encoder":
        """Return an encoder whose tuned layers start as copies of these. It shares all others."""
        other = Encoder.__new__(Encoder)
        nn.Module.__init__(other)
        other.depth, tuned = self.depth, settings.tuned_layers
        other._adopt(self.tokenizer, self.copy_top(tuned), settings, tuned, "the encoder")
        other.int8.share(self.int8, len(other.frozen))
        return other

    def copy_top(self, layers: int) -> Any:
        """Return the model with copies of its top `layers`, and the very same weights below."""
        top = self.stack.layers[max(len(self.stack.layers) - layers, 0) :]
        copied = set(map(id, top.parameters()))
        shared = {id(each): each for each in self.model.parameters() if id(each) not in copied}
        return deepcopy(self.model, shared)

    def train(self, mode: bool = True) -> "Encoder":
        """Set the tuned layers' mode. The frozen ones never use dropout."""
        super().train(False)
        for layer in self.tuned:
            layer.train(mode)
        return self

    def save(self, folder: Path) -> None:
        """Write the model and its tokenizer in Hugging Face's layout."""
        with quiet():
            self.model.save_pretrained(folder)
            self.tokenizer.save_pretrained(folder)

    def forward(self, tokens: Tokens, batch: Batch) -> Tensor:
        """Return each token's mean of its first and last piece, as (time, sequences, width)."""
        with ENCODER_LOCK:
            rows, edges = self._split(tokens, batch)
            states = self._encode(rows)
        sequences = torch.arange(len(rows), device=states.device)
        first, last = send(torch.from_numpy(edges), states.device)
        return (states[sequences, first] + states[sequences, last]) / 2

    @torch.no_grad()
    def fill_cache(
        self, tokens: Tokens, batches: Sequence[Batch], advance: Callable[[int], None]
    ) -> None:
        """Cache the frozen layers' output for these batches, as far as there is room."""
        size = sum(states.nbytes for states in self.cache.values())
        for batch in batches if self.frozen else ():
            if size < CACHE_BYTES:
                for row, states in self._run_frozen(self._split(tokens, batch)[0]).items():
                    self.cache[row] = states.to("cpu", copy=True)
                    size += states.nbytes
            advance(int(batch.lengths.sum()))

    def frozen_states(self, rows: list[Pieces]) -> list[Tensor]:
        """Return the frozen layers' output for each sequence, and cache it if there is room."""
        new = self._run_frozen(rows)
        if self.spare_bytes > 0:
            self.cache |= new
            self.spare_bytes -= sum(states.nbytes for states in new.values())
        device = self.model.device
        return [new[row] if row in new else send(self.cache[row], device) for row in rows]

    def _run_frozen(self, rows: list[Pieces]) -> dict[Pieces, Tensor]:
        """Run the frozen layers on the sequences that are not cached."""
        rows, depth = (
            [row for row in dict.fromkeys(rows) if row not in self.cache],
            len(self.frozen),
        )
        if not rows:
            return {}
        if self.int8.usable:
            return dict(zip(rows, self.int8.run(rows, range(depth)), strict=True))
        (output,) = self.stack.run_lower(rows, depth)
        return {row: states[: len(row)] for row, states in zip(rows, output, strict=True)}

    def _encode(self, rows: list[Pieces]) -> Tensor:
        cached, in_int8 = all(row in self.cache for row in rows), self.int8.usable
        reader = self.readers[-1] if self.readers and not cached else self
        if not (reader.frozen and (cached or in_int8 or reader.spare_bytes > 0)):
            return self.stack.run(rows)
        states, depth = reader.frozen_states(rows), len(reader.frozen)
        if not in_int8 or (self.tuned and torch.is_grad_enabled()):
            return self.stack.run_upper(rows, depth, pad_sequence(states, batch_first=True))
        states = self.int8.run(rows, range(depth, len(self.stack.layers)), states)
        return pad_sequence(states, batch_first=True)

    def _split(self, tokens: Tokens, batch: Batch) -> tuple[list[Pieces], Any]:
        """Return each sequence's word pieces, and each token's first and last piece.

        The second is a (2, time, sequences) array.
        """
        at = batch.positions
        spaced = tokens.start[at] != tokens.end[at - 1]
        spaced[0] = True
        rows, edges = [], np.zeros((2, *at.shape), dtype=np.intp)
        columns = zip(tokens.word[at].T.tolist(), spaced.T.tolist(), batch.lengths, strict=True)
        for number, (words, gaps, n) in enumerate(columns):
            written = [" " * gap + tokens.words[w] for w, gap in zip(words[:n], gaps, strict=False)]
            parts = self._splitter.split(written)
            if sum(map(len, parts)) > self.room:
                # Long words give up their middles, so that no word is cut off.
                most = self.room // len(parts)
                parts = [p if len(p) <= most else p[: most - 1] + p[-1:] for p in parts]
            stops = np.cumsum([len(self.opening), *map(len, parts)])
            # A token inside the piece before it takes the sequence's opening as its first piece.
            edges[:, : len(parts), number] = stops[:-1] * (np.diff(stops) > 0), stops[1:] - 1
            rows.append((*self.opening, *chain.from_iterable(parts), *self.closing))
        return rows, edges
