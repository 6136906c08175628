"""The one tagging network, in torch: embeddings, an LSTM, and a softmax or a CRF."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from goldspan.nets.batching import Batch, Indexes
from goldspan.nets.compiled_lstm import CompiledLSTM
from goldspan.nets.crf import ConstrainedCRF, Softmax
from goldspan.nets.devices import send

from .features import AFFIX_BUCKETS, TAG_FEATURES, Features, Featurizer
from .word_layer import CHAR_WIDTH, CHAR_WINDOW

if TYPE_CHECKING:
    from goldspan.train.embeddings.encoder import Encoder


class WordLayer(nn.Module):
    """Sums all that depends on the word alone. `embed_words` does the same without torch."""

    def __init__(self, featurizer: Featurizer, width: int, *, own: bool = True) -> None:
        """Make a part for each word feature. Without `own`, words get no trained embedding."""
        super().__init__()
        settings = featurizer.settings
        self.vectors, self.width = featurizer.vectors, width
        self.word_dropout = settings.word_dropout
        self.parts = nn.ModuleDict()
        if own and "word" in settings.features:
            self.parts["word"] = small_embedding(len(featurizer.word_ids) + 1, width, sparse=True)
        if "affix" in settings.features:
            weights = small_embedding(AFFIX_BUCKETS, width).weight
            self.parts["affix"] = nn.EmbeddingBag.from_pretrained(
                weights, freeze=False, mode="mean", sparse=True
            )
        if "char" in settings.features:
            self.parts["char"] = _CharCNN(width)
        if self.vectors:
            self.parts["vector"] = nn.Linear(self.vectors.width, width)

    def forward(self, features: Features, words: Indexes, device: torch.device) -> Tensor:
        """Embed `words`, which are numbers of distinct words, as (words, width)."""
        total = torch.zeros(len(words), self.width, device=device)
        for name, part in self.parts.items():
            values = features.by_word[name][words]
            if self.training and self.word_dropout and name in ("word", "vector"):
                # Row 0 is the unknown word. Few words are unknown to the pretrained table.
                rate = self.word_dropout * (1 if name == "word" else 0.2)
                values = (values.T * (torch.rand(len(words)) >= rate).numpy()).T
            if self.vectors and name == "vector":
                values = self.vectors.take(values)
            total = total + part(torch.from_numpy(values).to(device))
        return total


class TaggerNetwork(nn.Module):
    """Scores each token's IOB tags. Tensors are (time, sequences, ...)."""

    def __init__(
        self, featurizer: Featurizer, labels: int, votes: int, encoder: "Encoder | None"
    ) -> None:
        super().__init__()
        settings = featurizer.settings
        self.dropout, self.reads_votes = settings.dropout, bool(votes)
        # Then the LSTM's input depends on a token's word and tags alone, as in the paper.
        self.has_static_inputs = not (votes or encoder or settings.dropout or settings.word_dropout)
        self.words = WordLayer(featurizer, settings.word_width)
        self.encoder = encoder
        self.from_encoder = encoder and nn.Linear(encoder.width, settings.word_width)
        self.tags = nn.ModuleDict(
            {
                name: small_embedding(size, settings.tag_width)
                for name, size in TAG_FEATURES.items()
                if name in settings.features
            }
        )
        self.lstm = CompiledLSTM(
            settings.word_width + len(self.tags) * settings.tag_width + votes,
            settings.units,
            bidirectional=settings.bidirectional,
            recurrent_dropout=settings.recurrent_dropout,
        )
        self.output = ConstrainedCRF(labels) if settings.crf else Softmax(labels)
        hidden = [nn.Linear(self.lstm.width, settings.dense), nn.ReLU()] if settings.dense else []
        self.last = nn.Linear(settings.dense or self.lstm.width, self.output.tags)
        self.hidden = nn.Sequential(*hidden)

    @property
    def device(self) -> torch.device:
        """Return the device that the weights are on."""
        return self.last.weight.device

    def tensor(self, values: NDArray[Any]) -> Tensor:
        """Turn an array into a tensor on the network's device."""
        return send(torch.from_numpy(values), self.device)

    def states(self, features: Features, batch: Batch, embedded: Tensor | None = None) -> Tensor:
        """Return the LSTM's states for a batch.

        `embedded` is the word layer's output for every distinct word, if that is at hand.
        """
        at, rows = batch.positions, None
        if self.has_static_inputs:
            at, rows = _distinct_tokens(features, at)
        words = features.tokens.word[at]
        if embedded is None:
            vectors = self.words(features, words.ravel(), self.device).view(*words.shape, -1)
        else:
            vectors = nn.functional.embedding(self.tensor(words), embedded)
        if self.encoder and self.from_encoder:
            vectors = vectors + self.from_encoder(self._drop(self.encoder(features.tokens, batch)))
        parts = [vectors, *self._beside_words(features, at)]
        inputs, lengths = self._drop(torch.cat(parts, -1)), self.tensor(batch.lengths)
        return self._drop(self.lstm(inputs, lengths, rows))

    def forward(self, features: Features, batch: Batch) -> Tensor:
        """Return a batch's emission scores, as (time, sequences, tags)."""
        scores: Tensor = self.last(self.hidden(self.states(features, batch)))
        return scores

    @torch.no_grad()
    def scorer(self, features: Features) -> Callable[[Batch], tuple[Tensor, Tensor]]:
        """Return a function that gives a batch's states and scores, without gradients."""
        embedded = self.words(features, np.arange(len(features.tokens.words)), self.device)

        @torch.no_grad()
        def score(batch: Batch) -> tuple[Tensor, Tensor]:
            states = self.states(features, batch, embedded)
            return states, self.last(self.hidden(states))

        return score

    def _beside_words(self, features: Features, at: Indexes) -> list[Tensor]:
        parts = [
            embedding(self.tensor(features.by_token[name][at].astype(np.intp)))
            for name, embedding in self.tags.items()
        ]
        if self.reads_votes and features.preprocessed.votes is not None:
            parts.append(self.tensor(features.preprocessed.votes.take(at, 0)))
        return parts

    def _drop(self, values: Tensor) -> Tensor:
        return drop_by_sequence(values, self.dropout * self.training)


class _CharCNN(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.letters = nn.Embedding(256, CHAR_WIDTH, padding_idx=0)
        self.filters = nn.Conv1d(CHAR_WIDTH, width, CHAR_WINDOW, padding=1)

    def forward(self, spelt: Tensor) -> Tensor:
        found: Tensor = self.filters(self.letters(spelt).transpose(1, 2))
        return found.amax(-1)


def _distinct_tokens(features: Features, at: Indexes) -> tuple[Indexes, Indexes]:
    """Return one of `at` for each distinct word with its tags, and each token's row among them."""
    keys = features.tokens.word[at].astype(np.int64)
    for name, codes in features.by_token.items():
        keys = keys * TAG_FEATURES[name] + codes[at]
    _, firsts, rows = np.unique(keys, return_index=True, return_inverse=True)
    return at.ravel()[firsts], rows.reshape(at.shape)


def drop_by_sequence(values: Tensor, rate: float) -> Tensor:
    """Apply dropout with one mask for each sequence, which is far cheaper to draw."""
    if not rate:
        return values
    kept = torch.rand(values.shape[1:], device=values.device) >= rate
    return values * (kept / (1 - rate))


def small_embedding(rows: int, width: int, *, sparse: bool = False) -> nn.Embedding:
    """Make an embedding with small first weights, as Keras does.

    torch's unit variance would drown what a few epochs can teach.
    """
    weights = torch.empty(rows, width).uniform_(-0.05, 0.05)
    embedding: nn.Embedding = nn.Embedding.from_pretrained(weights, freeze=False, sparse=sparse)
    return embedding
