"""Trains a tagger's polarity model on the polarity and the links in its corpus."""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path

import msgspec
import torch
from msgspec import structs
from torch import Tensor, nn

from goldspan.corpora import Review
from goldspan.corpora.notes import count_lines, note
from goldspan.corpora.scoring.polarity import score_links, score_polarity
from goldspan.nets.checkpoint import Checkpoint
from goldspan.nets.loop import Schedule, fit, suited_epochs
from goldspan.rules.labeller import plain_rules
from goldspan.rules.polarity.records import OPINION, without_sentiment
from goldspan.syntax.language import ENGLISH
from goldspan.train.polarity.examples import NO_LINK, PolarityExamples
from goldspan.train.polarity.inputs import PolarityInputs
from goldspan.train.polarity.model import PolarityModel
from goldspan.train.polarity.network import PolarityNetwork
from goldspan.train.polarity.record import DevScores, Learned, PolarityRecord
from goldspan.train.polarity.span_table import SpanBatch, SpanContexts
from goldspan.train.settings import Settings
from goldspan.train.weights import Weights

from .callbacks import Callback, cache_batches, fill_cache, training_run
from .examples import review_weights
from .model import Tagger, has_sentiment
from .soft_labels import FEWEST_STEPS
from .start import Start
from .transfer import Fallback, with_words_of

_BATCH_TOKENS = 600
# The spans that training reads over all epochs, and the fewest and the most epochs.
_PLAIN_EFFORT, _ENCODER_EFFORT = (30_000, 3, 12), (10_000, 2, 4)
_STAGE = "Polarity"


class PolarityTrainer:
    """Adds a polarity model to a trained tagger, and leaves its span network as it is.

    If the tagger was fine-tuned from `start`, so is its polarity model. The reviews whose ids are
    in `silver` weigh less.
    """

    def __init__(
        self,
        tagger: Tagger,
        train: Sequence[Review],
        dev: Sequence[Review],
        start: Start | None = None,
        silver: Container[str] = (),
    ) -> None:
        self.tagger, self.train, self.dev = tagger, list(train), list(dev)
        self.silver = silver
        match = tagger.record.start if tagger.record else None
        self.start = start if match else None
        rules = tagger.preprocessor.labeller
        if not (rules and rules.pack.reads_sentiment):
            rules = plain_rules() if tagger.languages[:1] in ([], [ENGLISH]) else None
        self.ruled = PolarityModel(rules)
        self.source = self.start.tagger.polarity if self.start else None
        self.inherited = Learned()
        if start and match and self.source and _can_inherit(tagger.settings, start.settings):
            self.inherited = _under_labels(self.source.learned, match.labels)

    def run(
        self, seed: int = 0, checkpoint: Path | None = None, callback: Callback | None = None
    ) -> Tagger:
        """Return a copy of the tagger with a polarity model.

        Whatever the corpus has too few examples of is left to the start, or else to the rules.
        """
        tagger, settings, callback = self.tagger, self.tagger.settings, callback or Callback()
        has_labels = settings.weak_ratings or any(map(has_sentiment, self.train))
        if not (settings.polarity and (has_labels or self.inherited)):
            return replace(tagger, polarity=self.ruled)
        # A network that learned without rules is not given any now.
        without_rules = self.inherited and self.source and self.source.rules is None
        model = PolarityModel(None if without_rules else self.ruled.rules, self.inherited)
        examples = None
        if has_labels:
            inputs = model.inputs(self.train, *tagger.featurize_with_spans(self.train))
            contexts = inputs.contexts(settings.polarity_reach)
            weights = review_weights(self.train, self.silver)
            examples = PolarityExamples(
                self.train, inputs, contexts, ratings=settings.weak_ratings, weights=weights
            )
            for line in count_lines(examples.notes):
                note(line)
            model.learned |= examples.learned
        if not model.learned:
            return replace(tagger, polarity=self.ruled)
        epochs, examples = 0, examples if examples and examples.learned else None
        with training_run(settings):
            network = self._build(seed, trained=bool(examples)).eval()
            model.weights = Weights(network)
            if network.encoder and self.start:
                depth = len(network.encoder.frozen)
                network.encoder.cache = self.start.caches.setdefault(depth, {})
            score = self._scorer(network, callback)
            if examples:
                if network.encoder:
                    groups = contexts.by_sentence(examples.rows, 2 * _BATCH_TOKENS)
                    batches = [contexts.sentences(group.spans)[0] for group in groups]
                    cache_batches(network.encoder, [(inputs.features.tokens, batches)], callback)
                saved = (
                    Checkpoint(checkpoint, self._fingerprint(inputs, seed)) if checkpoint else None
                )
                fallback = (
                    Fallback(network, lambda: _total(score(model))) if self.inherited else None
                )
                epochs = _fit(network, inputs, contexts, examples, settings, seed, saved, callback)
                if fallback:
                    fallback.apply()
            record = PolarityRecord(
                learned=model.learned,
                spans=examples.spans if examples else 0,
                weak_spans=examples.weak_spans if examples else 0,
                links=examples.links if examples else 0,
                epochs=epochs,
                dev=score(model),
                rules_dev=score(self.ruled) if self.ruled.rules else DevScores(),
            )
            if network.encoder:
                network.encoder.cache = {}
        whole = tagger.record and structs.replace(tagger.record, polarity=record)
        return replace(tagger, polarity=model, record=whole)

    def _build(self, seed: int, *, trained: bool) -> PolarityNetwork:
        torch.manual_seed(seed)
        settings, encoder_head = self.tagger.settings, None
        source = self.source.network if self.source else None
        if trunk := self.tagger.network.encoder:
            from goldspan.train.embeddings.encoder_head import EncoderHead

            if self.start and (begun := self.start.tagger.network.encoder):
                # Layers of its own would only slow down a network that is not trained.
                own = structs.replace(settings, polarity_layers=settings.polarity_layers * trained)
                encoder_head = EncoderHead.copied(trunk, own, (source and source.encoder) or begun)
            else:
                encoder_head = EncoderHead.pretrained(trunk, settings)
        network = PolarityNetwork(self.tagger.featurizer, encoder_head)
        if self.inherited and self.start and source:
            weights = with_words_of(self.tagger, self.start.tagger, source.heads.state_dict())
            network.heads.load_state_dict(weights)
        elif settings.polarity_pretrained:
            network.start_pretrained()
        return network.to(self.tagger.network.device)

    def _scorer(
        self, network: PolarityNetwork, callback: Callback
    ) -> Callable[[PolarityModel], DevScores]:
        """Return a function that scores a model on the dev split, which is read only once."""
        if not any(map(has_sentiment, self.dev)):
            return lambda model: DevScores()
        reviews = list(map(without_sentiment, self.dev))
        features, rule_output = self.tagger.featurize_with_spans(reviews)
        if network.encoder:
            fill_cache(network.encoder, [features], callback)

        def score(model: PolarityModel) -> DevScores:
            model.annotate(reviews, features, rule_output)
            polarity, links = score_polarity(self.dev, reviews), score_links(self.dev, reviews)
            return DevScores(
                accuracy=polarity.three_classes.accuracy if polarity else None,
                pair_f1=links.pairs.f1 if links else None,
                triplet_f1=links.triplets.f1 if links and links.triplets else None,
            )

        return score

    def _fingerprint(self, inputs: PolarityInputs, seed: int) -> str:
        words = list(self.tagger.featurizer.word_ids)
        digest = blake2b(msgspec.json.encode([self.tagger.settings, seed, self.train, words]))
        digest.update(msgspec.json.encode(self.tagger.record and self.tagger.record.start))
        digest.update(inputs.span_rule_features.tobytes())
        if vectors := self.tagger.featurizer.vectors:
            digest.update(vectors.values.tobytes())
        return digest.hexdigest()


def _can_inherit(settings: Settings, start: Settings) -> bool:
    sizes = [(each.polarity_units, each.polarity_heads) for each in (settings, start)]
    return settings.polarity_pretrained and sizes[0] == sizes[1]


def _under_labels(learned: Learned, matches: Mapping[str, str]) -> Learned:
    """Say what a start's network knows of the labels that began as its own."""
    labels = tuple(
        sorted(own for own in matches if matches[own] in learned.labels and own != OPINION)
    )
    # Links lead from the label Opinion, and from no other.
    return structs.replace(learned, labels=labels) if OPINION in matches else Learned(labels=labels)


def _total(scores: DevScores) -> float:
    return float(sum(each or 0 for each in structs.astuple(scores)))


def polarity_loss(
    network: PolarityNetwork,
    inputs: PolarityInputs,
    contexts: SpanContexts,
    examples: PolarityExamples,
    group: SpanBatch,
) -> Tensor:
    """Sum the cross-entropy of a batch's polarities, links and links' polarities."""
    scores = network(inputs, contexts, group, links=examples.learned.links)
    gold = network.tensor(examples.gold[group.spans] * examples.weights[group.spans, None])
    total: Tensor = -(scores.polarity.log_softmax(-1) * gold).sum()
    if examples.learned.links:
        pairs = network.tensor(examples.pairs(group))
        linked = (pairs != NO_LINK).float().expand_as(scores.link)
        weights = network.tensor(examples.weights[group.pair_targets])
        known = network.tensor(examples.linked[group.pair_targets]) * weights
        total += nn.functional.binary_cross_entropy_with_logits(
            scores.link, linked, known, reduction="sum"
        )
        polar = pairs >= 0
        right = scores.link_polarity.log_softmax(-1)[:, polar, pairs[polar]]
        total -= (right * weights[polar]).sum()
    return total


def _fit(
    network: PolarityNetwork,
    inputs: PolarityInputs,
    contexts: SpanContexts,
    examples: PolarityExamples,
    settings: Settings,
    seed: int,
    checkpoint: Checkpoint | None,
    callback: Callback,
) -> int:
    rows = examples.rows
    effort = _ENCODER_EFFORT if network.encoder else _PLAIN_EFFORT
    epochs = settings.polarity_epochs or suited_epochs(len(rows), *effort)
    # An encoder's batch counts a sentence once, however many spans it holds.
    share = 2 if network.encoder else 1
    tokens = int((contexts.ends - contexts.starts)[rows].sum())
    size = min(_BATCH_TOKENS, tokens // FEWEST_STEPS) // share
    # One divisor for all batches, or a span of a long sentence would count for more.
    divisor = settings.polarity_heads * len(rows) / len(network.groups(contexts, rows, size))

    def loss(group: SpanBatch) -> Tensor:
        return polarity_loss(network, inputs, contexts, examples, group) / divisor

    # A few hundred dev spans would choose an epoch by luck, and the falling rate favours the last.
    schedule = Schedule(
        epochs, settings.polarity_rate, final_rate=0.02, seed=seed, warmup=0.1, keep_last=True
    )
    fit(
        network,
        lambda rng: network.groups(contexts, rows, size, rng),
        loss,
        lambda: 0.0,
        schedule,
        on_step=lambda done: callback.progress(_STAGE, done),
        checkpoint=checkpoint,
    )
    return epochs
