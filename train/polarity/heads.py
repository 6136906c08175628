"""What a polarity head reads and computes. Training runs it in torch, and tagging in numpy."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goldspan.nets.arrays import (
    Arrays,
    Shapes,
    Values,
    attend,
    library,
    linear,
    linear_shapes,
    part,
)
from goldspan.nets.batching import Indexes, spread
from goldspan.nets.tabulated_lstm import TabulatedLSTM, lstm_shapes, stack_lstm
from goldspan.rules.polarity.targets import POLARITIES
from goldspan.syntax import POS_TAGS
from goldspan.train.spans.features import Featurizer
from goldspan.train.spans.word_layer import embed_words, word_shapes

from .inputs import (
    LINKED_OPINION,
    ROLES,
    SPAN_RULE_FEATURES,
    THE_OPINION,
    THE_TARGET,
    TOKEN_RULE_FEATURES,
    PolarityInputs,
)
from .span_table import SpanBatch, SpanContexts

# Distances share an embedding from each of these on.
_STEPS = np.array([1, 2, 3, 4, 6, 8, 12, 16])
# How many embeddings that makes, and the one for the span's own tokens.
DISTANCES, NO_DISTANCE = 2 * len(_STEPS) + 1, len(_STEPS)
_BUCKET = np.searchsorted(_STEPS, np.arange(_STEPS[-1] + 1), side="right")
_SIGNED_BUCKET = NO_DISTANCE + np.concatenate([-_BUCKET[:0:-1], _BUCKET])


class HeadInputs(NamedTuple):
    """Holds a batch's arrays or tensors. All but the last three are (time, sequences, ...)."""

    role: Values
    pos: Values
    distance: Values
    rule_features: Values
    inside: Values  # Weights that average the span's own tokens.
    mask: Values
    lengths: Values
    span_rule_features: Values
    pairs: Values  # (3, pairs): the sequence, and the times of the opinion's first and last token


class Logits(NamedTuple):
    """Holds a head's scores for a batch. Those of all heads have them as a first dimension more."""

    polarity: Values  # (sequences, classes)
    link: Values  # (pairs,)
    link_polarity: Values  # (pairs, classes)
    attention: Values  # (time, sequences): weights, not logits


# Scores a batch with every head.
Scorer = Callable[[SpanBatch], Logits]


def gather(
    inputs: PolarityInputs,
    contexts: SpanContexts,
    group: SpanBatch,
    *,
    links: bool,
    shown: NDArray[np.bool_] | None = None,
) -> HeadInputs:
    """Collect a batch's inputs, with `links` its pairs too. Only spans `shown` see the rules."""
    features, table = inputs.features, inputs.table
    spans, at = group.spans, group.batch.positions
    offset = at - np.minimum(np.maximum(at, table.first[spans]), table.stop[spans] - 1)
    sequences, opinions = group.pair_sequences, group.pair_opinions
    last = np.minimum(table.stop[opinions], contexts.ends[spans[sequences]]) - 1
    pairs = np.array([sequences, table.first[opinions], last])
    pairs[1:] -= at[0, sequences]

    roles, linked = inputs.roles[at], inputs.linked_by_rules(group.pair_targets, opinions)
    by_token, by_span = inputs.token_rule_features.take(at, 0), inputs.span_rule_features[spans]
    if shown is not None:
        linked &= shown[sequences]
        by_token, by_span = by_token * shown[:, None], by_span * shown[:, None]
    roles[pairs[1:, linked], sequences[linked]] = LINKED_OPINION
    roles = np.where(offset == 0, np.where(table.is_opinion[spans], THE_OPINION, THE_TARGET), roles)
    pos = features.by_token["pos"][at].astype(np.intp) if "pos" in features.by_token else at * 0
    inside = ((offset == 0) & group.batch.mask).astype(np.float32)
    return HeadInputs(
        roles,
        pos,
        _SIGNED_BUCKET.take(offset + _STEPS[-1], mode="clip"),
        by_token,
        inside / inside.sum(0),
        group.batch.mask,
        group.batch.lengths,
        by_span,
        pairs if links else pairs[:, :0],
    )


def read_out(
    weights: Mapping[str, Values], states: Values, batch: HeadInputs, encoded: Values = None
) -> Logits:
    """Score a batch from the states of a head's LSTM, and of its encoder if it has one."""
    xp = library(states)

    def weighted(values: Values, shares: Values) -> Values:
        return xp.einsum("tsw,ts->sw", values, shares)

    aspect, nearness = weighted(states, batch.inside), weights["nearness"][batch.distance]
    attention = attend(part(weights, "attention"), states, aspect, nearness, batch.mask)
    attended = xp.concatenate([weighted(states, attention), batch.span_rule_features], -1)
    polarity = linear(weights, "polarity", attended)
    if encoded is not None:
        polarity = polarity + linear(weights, "shortcut", weighted(encoded, batch.inside))

    sequence, first, last = batch.pairs
    pairs = xp.concatenate([states[first, sequence], states[last, sequence], aspect[sequence]], -1)
    apart = weights["pair_distance.weight"][batch.distance[first, sequence]]
    link = linear(weights, "link", (linear(weights, "pair", pairs) + apart).clip(min=0))
    # A link mostly has its target's polarity, so it learns only the difference.
    return Logits(polarity, link[:, 0], link[:, 1:] + polarity[sequence], attention)


def tabulated_scorer(
    weights: Arrays, inputs: PolarityInputs, contexts: SpanContexts, spans: Indexes, *, links: bool
) -> Scorer:
    """Do for `spans` what PolarityNetwork.scorer does, with each input looked up in a table."""
    features = inputs.features
    read = features.tokens.word[spread(contexts.starts[spans], contexts.ends[spans])[1]]
    is_read = np.bincount(read) > 0
    words, rows = np.flatnonzero(is_read), np.cumsum(is_read) - 1
    heads = []
    for number in range(features.featurizer.settings.polarity_heads):
        own = part(weights, f"heads.{number}")
        embeddings = [embed_words(part(own, "words"), features, words)]
        embeddings += [own[f"{name}.weight"] for name in ("role", "pos", "distance")]
        embeddings.append(own["from_hints.weight"].T)
        lstm = TabulatedLSTM(stack_lstm(own, "lstm"), embeddings, len(read), summed=True)
        heads.append((own, lstm))

    def score(group: SpanBatch) -> Logits:
        batch = gather(inputs, contexts, group, links=links)
        word = rows[features.tokens.word[group.batch.positions]]
        places = [word, batch.role, batch.pos, batch.distance]
        scores = [
            read_out(own, lstm(places, batch.lengths, batch.rule_features), batch)
            for own, lstm in heads
        ]
        return Logits(*map(np.array, zip(*scores, strict=True)))

    return score


def polarity_shapes(featurizer: Featurizer) -> Shapes:
    """Return the shapes of the weights of a PolarityNetwork without an encoder."""
    units, classes = featurizer.settings.polarity_units, len(POLARITIES)
    width, states = units * 3 // 2, 2 * units
    head = {
        **word_shapes("words", featurizer, width, own=not featurizer.vectors),
        "from_hints.weight": (width, TOKEN_RULE_FEATURES),
        "pos.weight": (len(POS_TAGS), width),
        "role.weight": (len(ROLES), width),
        "distance.weight": (DISTANCES, width),
        **lstm_shapes("lstm", width, units),
        "attention.by_state.weight": (units, states),
        **linear_shapes("attention.by_query", states, units),
        "attention.score.weight": (1, units),
        "nearness": (DISTANCES,),
        **linear_shapes("polarity", states + SPAN_RULE_FEATURES, classes),
        **linear_shapes("pair", 3 * states, states),
        "pair_distance.weight": (DISTANCES, states),
        **linear_shapes("link", states, 1 + classes),
    }
    heads = range(featurizer.settings.polarity_heads)
    return {f"heads.{number}.{name}": shape for number in heads for name, shape in head.items()}
