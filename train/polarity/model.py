"""Gives spans their polarity and links: by the network where it learned them, else by the rules."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from goldspan.corpora import Link, Review
from goldspan.nets.arrays import softmax
from goldspan.nets.batching import Indexes
from goldspan.nets.threads import one_blas_thread
from goldspan.rules import Labeller
from goldspan.rules.polarity.linking import WHOLE, Pairs
from goldspan.rules.polarity.records import links_by_review, marks_opinions, set_polarities
from goldspan.rules.polarity.targets import CONFLICT, NEGATIVE, POLARITIES, POSITIVE, PolarityResult
from goldspan.train.spans.features import Features, RuleOutput
from goldspan.train.weights import Weights

from .heads import Logits, tabulated_scorer
from .inputs import PolarityInputs
from .record import Learned
from .span_table import SpanBatch

if TYPE_CHECKING:
    from .network import PolarityNetwork

Probabilities = NDArray[np.float32]
# A token's start and end in its text, and its share of the attention.
Attended = list[tuple[int, int, float]]

_BATCH_TOKENS, _ENCODER_TOKENS = 8192, 1024
# The rules have a vote on each link, which a confident network outweighs.
# Both values were chosen on the dev part of ASTE's laptops.
_RULES_WEIGHT, _LINK_THRESHOLD = 0.3, 0.45


class PolarityProbabilities(NamedTuple):
    """Holds the network's predictions. Spans, targets and opinions go by the span table's rows."""

    spans: Probabilities  # (spans, polarities)
    targets: Indexes  # (pairs,)
    opinions: Indexes  # (pairs,)
    links: Probabilities  # (pairs,)
    link_polarities: Probabilities  # (pairs, polarities)


@dataclass
class PolarityModel:
    """Predicts polarity and links: by the network for what it `learned`, else by the rules."""

    # Without rules, as in other languages, a span that the network did not learn has no polarity.
    rules: Labeller | None
    learned: Learned = Learned()  # noqa: RUF009
    weights: "Weights[PolarityNetwork] | None" = None

    @property
    def network(self) -> "PolarityNetwork | None":
        """Return the network as a torch module, if there is one."""
        return self.weights.module if self.weights else None

    def inputs(
        self, reviews: Sequence[Review], features: Features, rule_output: RuleOutput | None
    ) -> PolarityInputs:
        """Prepare a shard. `rule_output` is reused only if it comes from this model's own pack."""
        own = rule_output and self.rules and rule_output.context.pack is self.rules.pack
        return PolarityInputs(reviews, features, self.rules, rule_output if own else None)

    def annotate(
        self,
        reviews: Sequence[Review],
        features: Features,
        rule_output: RuleOutput | None,
        *,
        use_confidence: bool = False,
    ) -> None:
        """Set the reviews' polarity and links in place.

        With `use_confidence`, a link's probability is multiplied by the geometric mean of its two
        spans' confidences.
        """
        links: list[list[Link]] = [[] for _ in reviews]
        if any(review.spans for review in reviews):
            inputs = self.inputs(reviews, features, rule_output)
            table, reading = inputs.table, self.read(inputs, use_confidence=use_confidence)
            only = None if self.rules else self._has_learned_label(inputs)
            set_polarities(table.targets, reading, only)
            links = links_by_review(table.opinions, table.targets, reading, len(reviews))
        for review, own in zip(reviews, links, strict=True):
            looked = (self.rules or self.learned.links) and review.spans is not None
            review.links = own if looked and marks_opinions(review) else None

    @one_blas_thread()
    def read(self, inputs: PolarityInputs, *, use_confidence: bool = False) -> PolarityResult:
        """Return the rules' polarity and links, with the network's in place of those it learned."""
        ruled, table = inputs.ruled, inputs.table
        if self.weights is None or not len(table):
            return ruled
        learned = self._has_learned_label(inputs)
        predicted = self.predict_proba(inputs, np.flatnonzero(learned | self.learned.links))
        probabilities = predicted.spans[: table.first_opinion]
        reading = ruled._replace(
            scores=np.where(
                learned, probabilities[:, POSITIVE] - probabilities[:, NEGATIVE], ruled.scores
            ),
            polarities=np.where(learned, _decide(probabilities), ruled.polarities),
        )
        if self.learned.links:
            reading = self._link(inputs, reading, predicted, use_confidence)
        return reading if self.learned.link_polarity else _follow_targets(reading, learned)

    def attention(self, inputs: PolarityInputs) -> dict[int, Attended]:
        """Return the attention weights of a single review's spans, by each span's index."""
        tokens, found = inputs.features.tokens, {}
        for group, scores in self._run(inputs, np.flatnonzero(self._has_learned_label(inputs))):
            weights = scores.attention.mean(0)
            for sequence, length in enumerate(group.batch.lengths):
                at = group.batch.positions[:length, sequence]
                columns = tokens.start[at], tokens.end[at], weights[:length, sequence]
                index = int(inputs.table.targets.number[group.spans[sequence]])
                found[index] = list(zip(*(each.tolist() for each in columns), strict=True))
        return dict(sorted(found.items()))

    def predict_proba(self, inputs: PolarityInputs, spans: Indexes) -> PolarityProbabilities:
        """Predict the rows `spans`, as the mean of the heads' probabilities. Other rows are 0."""
        probabilities = np.zeros((len(inputs.table), len(POLARITIES)), dtype=np.float32)
        pairs = [(spans[:0], spans[:0], probabilities[:0, 0], probabilities[:0])]
        for group, scores in self._run(inputs, spans):
            probabilities[group.spans] = softmax(scores.polarity, -1).mean(0)
            if self.learned.links:
                link = (1 + np.tanh(scores.link / 2).mean(0)) / 2  # The sigmoid, with no overflow.
                polarity = softmax(scores.link_polarity, -1).mean(0)
                pairs.append((group.pair_targets, group.pair_opinions, link, polarity))
        return PolarityProbabilities(probabilities, *map(np.concatenate, zip(*pairs, strict=True)))

    def _run(self, inputs: PolarityInputs, spans: Indexes) -> Iterator[tuple[SpanBatch, Logits]]:
        if not (self.weights and len(spans)):
            return
        contexts = inputs.contexts(inputs.features.featurizer.settings.polarity_reach)
        if arrays := self.weights.arrays():
            score = tabulated_scorer(arrays, inputs, contexts, spans, links=self.learned.links)
            groups = contexts.by_length(spans, _BATCH_TOKENS)
        else:
            from goldspan.nets.devices import batch_size_on

            network = self.weights.module
            score = network.scorer(inputs, contexts, links=self.learned.links)
            tokens = _ENCODER_TOKENS if network.encoder else _BATCH_TOKENS
            groups = network.groups(contexts, spans, batch_size_on(network.device, tokens))
        for group in groups:
            yield group, score(group)

    def _has_learned_label(self, inputs: PolarityInputs) -> NDArray[np.bool_]:
        labels = set(self.learned.labels)
        return np.array([span.label in labels for span in inputs.table.targets.spans], dtype=bool)

    def _link(
        self,
        inputs: PolarityInputs,
        reading: PolarityResult,
        predicted: PolarityProbabilities,
        use_confidence: bool,
    ) -> PolarityResult:
        """Link each pair that is likely enough. An opinion with no target goes to the whole."""
        table, ruled = inputs.table, inputs.linked_by_rules(predicted.targets, predicted.opinions)
        probability = predicted.links + _RULES_WEIGHT * bool(self.rules) * (ruled - predicted.links)
        if use_confidence:
            spans = [*table.targets.spans, *table.opinions.spans]
            confidence = np.array([span.confidence or 0 for span in spans], dtype=np.float32)
            probability = probability * np.sqrt(
                confidence[predicted.targets] * confidence[predicted.opinions]
            )
        kept = probability >= _LINK_THRESHOLD
        targets = np.bincount(predicted.opinions[kept], minlength=len(table))
        alone = np.flatnonzero(table.is_opinion & (targets == 0))
        links = Pairs(
            np.r_[predicted.opinions[kept], alone] - table.first_opinion,
            np.r_[predicted.targets[kept], np.full_like(alone, WHOLE)],
        )
        polarities = inputs.opinion_polarities[links.opinion]
        if self.learned.link_polarity:
            polarities[: kept.sum()] = _decide(predicted.link_polarities[kept])
        if self.learned.whole_polarity:
            polarities[kept.sum() :] = _decide(self.predict_proba(inputs, alone).spans[alone])
        order = np.lexsort((links.target, links.opinion))
        return reading._replace(links=links.where(order), link_polarities=polarities[order])


def _decide(probabilities: Probabilities) -> Indexes:
    """Choose the likeliest polarity, but `conflict`, which is rare, only above one half."""
    return np.where(
        probabilities[:, CONFLICT] > 0.5, CONFLICT, probabilities[:, :CONFLICT].argmax(1)
    )


def _follow_targets(reading: PolarityResult, learned: NDArray[np.bool_]) -> PolarityResult:
    """Give a target's only link the positive or negative polarity that the network found for it."""
    targets, polarities = reading.links.target, reading.link_polarities.copy()
    counts = np.bincount(targets[targets != WHOLE], minlength=len(learned))
    is_polar = (reading.polarities == NEGATIVE) | (reading.polarities == POSITIVE)
    leads = learned & (counts == 1) & is_polar
    follows = np.append(leads, False)[targets]
    polarities[follows] = reading.polarities[targets[follows]]
    return reading._replace(link_polarities=polarities)
