"""A BiLSTM with aspect attention. It reads the words around one span, knowing which that is."""

from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from goldspan.nets.arrays import to_numpy
from goldspan.nets.attention import AdditiveAttention
from goldspan.nets.batching import Indexes
from goldspan.nets.compiled_lstm import CompiledLSTM
from goldspan.rules.polarity.targets import NEGATIVE, POLARITIES, POSITIVE
from goldspan.syntax import POS_TAGS
from goldspan.train.embeddings.vectors import BUNDLED_VECTORS
from goldspan.train.settings import BUNDLED, Settings
from goldspan.train.spans.features import Features, Featurizer
from goldspan.train.spans.network import WordLayer, drop_by_sequence, small_embedding
from goldspan.train.weights import load_weights

from .heads import (
    DISTANCES,
    NO_DISTANCE,
    HeadInputs,
    Logits,
    Scorer,
    gather,
    read_out,
)
from .inputs import ROLES, SPAN_RULE_FEATURES, TOKEN_RULE_FEATURES, PolarityInputs
from .span_table import SpanBatch, SpanContexts

if TYPE_CHECKING:
    from goldspan.train.embeddings.encoder_head import EncoderHead

PRETRAINED_HEAD, _PRETRAINED_UNITS = BUNDLED_VECTORS.with_name("polarity.safetensors"), 32
# A pack that was fitted on the corpus reads it better than other text, so it is hidden at times.
_RULE_DROPOUT = 0.3


class PolarityNetwork(nn.Module):
    """Scores polarity and links with an ensemble of heads, which share an encoder if any."""

    anchor: Tensor

    def __init__(self, featurizer: Featurizer, encoder: "EncoderHead | None") -> None:
        super().__init__()
        # It follows the network to any device, and is found far faster than a parameter.
        self.register_buffer("anchor", torch.empty(0), persistent=False)
        self.encoder, settings = encoder, featurizer.settings
        self.heads = nn.ModuleList(
            _Head(featurizer, settings.polarity_units, encoder.width if encoder else 0)
            for _ in range(settings.polarity_heads)
        )
        if encoder and _reads_bundled_inputs(settings):
            # It errs in other places than an encoder does, and knows much before any training.
            self.heads.append(_Head(featurizer, _PRETRAINED_UNITS, 0))

    def start_pretrained(self) -> None:
        """Give the bundled weights to each head that they fit."""
        for head in self.heads:
            if head.fits_pretrained:
                load_weights(head, dict(head.named_parameters()), PRETRAINED_HEAD)

    @property
    def device(self) -> torch.device:
        """Return the device that the weights are on."""
        return self.anchor.device

    def tensor(self, values: NDArray[Any]) -> Tensor:
        """Turn an array into a tensor on the network's device."""
        return torch.from_numpy(values).to(self.device)

    @torch.inference_mode()
    def scorer(self, inputs: PolarityInputs, contexts: SpanContexts, *, links: bool) -> Scorer:
        """Return a function that scores batches of this shard, as arrays."""
        features, words = inputs.features, np.arange(len(inputs.features.tokens.words))
        embedded = [
            head.get_submodule("words")(features, words, self.device) for head in self.heads
        ]

        @torch.inference_mode()
        def score(group: SpanBatch) -> Logits:
            return Logits(*map(to_numpy, self(inputs, contexts, group, embedded, links=links)))

        return score

    def groups(
        self,
        contexts: SpanContexts,
        spans: Indexes,
        tokens: int,
        rng: np.random.Generator | None = None,
    ) -> list[SpanBatch]:
        """Batch spans in the way that is fastest for this network."""
        return (contexts.by_sentence if self.encoder else contexts.by_length)(spans, tokens, rng)

    def forward(
        self,
        inputs: PolarityInputs,
        contexts: SpanContexts,
        group: SpanBatch,
        embedded: list[Tensor] | None = None,
        *,
        links: bool,
    ) -> Logits:
        """Score a batch's spans with every head, and with `links` its pairs too."""
        features, spans, at = inputs.features, group.spans, group.batch.positions
        shown = (torch.rand(len(spans)) >= _RULE_DROPOUT).numpy() if self.training else None
        arrays = gather(inputs, contexts, group, links=links, shown=shown)
        batch, encoded = HeadInputs(*map(self.tensor, arrays)), None
        if self.encoder:
            sentences, sequence = contexts.sentences(spans)
            place = (at - sentences.positions[0, sequence]) * len(sentences.lengths) + sequence
            states = self.encoder(features.tokens, sentences).flatten(0, 1)
            encoded = nn.functional.embedding(self.tensor(place), states)
        words = features.tokens.word[at]
        scores = [
            head(features, words, batch, encoded, embedded[number] if embedded else None)
            for number, head in enumerate(self.heads)
        ]
        return Logits(*map(torch.stack, zip(*scores, strict=True)))


class _Head(nn.Module):
    def __init__(self, featurizer: Featurizer, units: int, encoded: int) -> None:
        super().__init__()
        settings = featurizer.settings
        self.dropout = settings.polarity_dropout
        self.fits_pretrained = (
            _reads_bundled_inputs(settings) and units == _PRETRAINED_UNITS and not encoded
        )
        width = units * 3 // 2
        # Beside pretrained vectors, embeddings of its own only help it to memorise.
        self.words = WordLayer(featurizer, width, own=not (featurizer.vectors or encoded))
        self.from_encoder = nn.Linear(encoded, width) if encoded else None
        # A skip connection from the encoder, by which its layers learn faster.
        self.shortcut = nn.Linear(encoded, len(POLARITIES), bias=False) if encoded else None
        self.from_hints = nn.Linear(TOKEN_RULE_FEATURES, width, bias=False)
        self.pos = small_embedding(len(POS_TAGS), width)
        self.role = small_embedding(len(ROLES), width)
        self.distance = small_embedding(DISTANCES, width)
        self.lstm = CompiledLSTM(width, units)
        self.attention = AdditiveAttention(self.lstm.width, units)
        # Attention starts out on the nearest words, which a small corpus is slow to teach.
        self.nearness = nn.Parameter(-0.3 * (torch.arange(DISTANCES) - NO_DISTANCE).abs())
        self.polarity = nn.Linear(self.lstm.width + SPAN_RULE_FEATURES, len(POLARITIES))
        # It starts out agreeing with the rules' score, which a small corpus then only corrects.
        with torch.no_grad():
            self.polarity.weight[[NEGATIVE, POSITIVE], -SPAN_RULE_FEATURES] = torch.tensor(
                [-1.0, 1.0]
            )
        self.pair = nn.Linear(3 * self.lstm.width, self.lstm.width)
        self.pair_distance = small_embedding(DISTANCES, self.lstm.width)
        self.link = nn.Linear(self.lstm.width, 1 + len(POLARITIES))

    def forward(
        self,
        features: Features,
        words: Indexes,
        batch: HeadInputs,
        encoded: Tensor | None,
        embedded: Tensor | None,
    ) -> Logits:
        weights, device = dict(self.named_parameters()), batch.mask.device
        if embedded is None:
            vectors = self.words(features, words.ravel(), device).view(*words.shape, -1)
        else:
            vectors = nn.functional.embedding(torch.from_numpy(words).to(device), embedded)
        if self.from_encoder and encoded is not None:
            vectors = vectors + self.from_encoder(self._drop(encoded))
            # An encoder that can lean on the rules' polarity learns less.
            batch = batch._replace(
                rule_features=batch.rule_features * 0,
                span_rule_features=batch.span_rule_features * 0,
            )
        vectors = self._drop(vectors) + self.from_hints(batch.rule_features)
        vectors += self.role(batch.role) + self.pos(batch.pos) + self.distance(batch.distance)
        states = self._drop(self.lstm(vectors, batch.lengths))
        return read_out(weights, states, batch, encoded if self.shortcut else None)

    def _drop(self, values: Tensor) -> Tensor:
        return drop_by_sequence(values, self.dropout * self.training)


def _reads_bundled_inputs(settings: Settings) -> bool:
    read = {"affix", "char", "pos"}.intersection(settings.features)
    return settings.vectors == BUNDLED and read == {"pos"}
