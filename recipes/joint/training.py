"""Trains spans, polarity and links together, on sets that follow different guidelines.

The span network is told each review's guideline, as an input and as a correction to its last layer.
Both reduce to a few weights of a plain tagger, which can therefore be switched between guidelines.
An encoder stays frozen, and learns through a low-rank adapter.
"""

import sys
import time
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np
import torch
from torch import nn

from goldspan.corpora import Review
from goldspan.corpora.iob import span_edges
from goldspan.nets.batching import make_batches
from goldspan.nets.loop import Schedule, fit
from goldspan.rules import Labeller
from goldspan.syntax import Analysis, tokenize
from goldspan.syntax.storage import load_network
from goldspan.train.embeddings.adapter import apply_adapter
from goldspan.train.embeddings.vectors import make_vectors
from goldspan.train.polarity.examples import PolarityExamples
from goldspan.train.polarity.model import PolarityModel
from goldspan.train.polarity.network import PolarityNetwork
from goldspan.train.settings import Settings
from goldspan.train.spans.features import (
    Featurizer,
    Preprocessed,
    Preprocessor,
    count_forms,
    make_vocabulary,
)
from goldspan.train.spans.network import TaggerNetwork
from goldspan.train.tagger.examples import GoldTags
from goldspan.train.tagger.model import Tagger
from goldspan.train.tagger.polarity_trainer import polarity_loss
from goldspan.train.weights import Weights


@dataclass
class Part:
    """Reviews of one guideline. With `adapt`, the pack that votes on them adapts to them first."""

    reviews: list[Review]
    guideline: str
    adapt: bool = False


@dataclass
class Plan:
    settings: Settings
    # The adapter's rank, or 0 to leave the encoder as it is.
    rank: int = 16
    adapter_rate: float = 6e-4
    # The share of the spans whose polarity and links an epoch teaches, and the size of its batches.
    polarity_share: float = 0.75
    polarity_tokens: int = 4096


@dataclass
class Trained:
    tagger: Tagger
    # For each guideline, the weights in which its tagger differs from the others'.
    guidelines: dict[str, dict[str, torch.Tensor]]
    adapter: dict[str, torch.Tensor]
    tokens: int
    history: list
    examples: PolarityExamples

    def following(self, guideline):
        self.tagger.network.load_state_dict(self.guidelines[guideline], strict=False)
        return self.tagger


class Adapter(nn.Module):
    def __init__(self, encoder, rank, rate_share):
        super().__init__()
        self.rate_share, self.names, self.hooks = rate_share, [], []
        self.downs, self.ups = nn.ParameterList(), nn.ParameterList()
        inside = set(encoder.stack.layers.modules()) if encoder and rank else ()
        for name, layer in encoder.model.named_modules() if inside else ():
            if isinstance(layer, nn.Linear) and layer in inside:
                self.hooks.append(layer.register_forward_hook(partial(self._add, len(self.names))))
                self.names.append(name)
                self.downs.append(torch.randn(rank, layer.in_features) * layer.in_features**-0.5)
                self.ups.append(torch.zeros(layer.out_features, rank))

    def _add(self, number, layer, inputs, output):
        lower = nn.functional.linear(inputs[0], self.downs[number])
        return output + nn.functional.linear(lower, self.ups[number])

    def detach(self):
        for hook in self.hooks:
            hook.remove()
        return {
            f"{name}.{side}": weight.detach().cpu().half()
            for name, *weights in zip(self.names, self.downs, self.ups, strict=True)
            for side, weight in zip(("down", "up"), weights, strict=True)
        }


class Joint(nn.Module):
    def __init__(self, featurizer, labels, votes, guidelines, encoder, plan):
        super().__init__()
        share = plan.adapter_rate / plan.settings.learning_rate
        self.adapter = Adapter(encoder, plan.rank, share)
        self.spans = TaggerNetwork(featurizer, labels, votes + guidelines, encoder)
        self.polarity = PolarityNetwork(featurizer, encoder)
        last = self.spans.last
        self.corrections = nn.Parameter(
            torch.zeros(guidelines, last.in_features + 1, last.out_features)
        )

    def train(self, mode=True):
        super().train(mode)
        if self.adapter.names:
            self.spans.encoder.model.train(mode)  # For its dropout.
        return self

    def emissions(self, features, batch, guideline):
        states = self.spans.states(features, batch)
        own = self.corrections[self.spans.tensor(guideline)]
        return (
            self.spans.last(states) + torch.einsum("tsw,swk->tsk", states, own[:, :-1]) + own[:, -1]
        )


def train_jointly(parts, labels, plan, device, seed=0):
    """Train one network on all `parts`. The first part's guideline is its default."""
    settings, began = plan.settings, time.monotonic()
    names = list(dict.fromkeys(part.guideline for part in parts))
    reviews = list(chain.from_iterable(part.reviews for part in parts))
    guideline = np.repeat(
        [names.index(p.guideline) for p in parts], [len(p.reviews) for p in parts]
    )
    labeller = Labeller(settings.rules).adapted(())[0] if settings.rules else None
    preprocessor = Preprocessor(load_network() if settings.needs_syntax else None, labeller)
    preprocessed = _preprocess(parts, reviews, preprocessor, settings)
    told = np.eye(len(names), dtype=np.float32)[guideline[preprocessed.tokens.text]]
    votes = told if preprocessed.votes is None else np.hstack([preprocessed.votes, told])

    torch.manual_seed(seed)
    vectors = settings.vectors and make_vectors(settings.vectors, (), seed)
    size = settings.vocabulary * ("word" in settings.features)
    featurizer = Featurizer(settings, _vocabulary(preprocessed, size), vectors)
    features, encoder = featurizer(replace(preprocessed, votes=votes)), None
    if settings.encoder:
        from goldspan.train.embeddings.encoder import Encoder

        encoder = Encoder(settings.encoder, settings)
        encoder.int8.enabled = False  # The adapter learns through the frozen layers.
    joint = Joint(featurizer, len(labels), preprocessor.vote_width, len(names), encoder, plan).to(
        device
    )

    gold, windows = GoldTags(reviews, preprocessed.tokens, labels), features.windows
    inputs = PolarityModel(labeller).inputs(reviews, features, None)
    contexts = inputs.contexts(settings.polarity_reach)
    examples = PolarityExamples(reviews, inputs, contexts, ratings=False)
    sentences = len(windows.starts) * settings.batch_tokens / len(preprocessed.tokens)
    groups = joint.polarity.groups(contexts, examples.rows, plan.polarity_tokens)
    spans = len(examples.rows) / len(groups)

    def span_step(batch):
        network, own = joint.spans, guideline[preprocessed.tokens.text[batch.positions[0]]]
        wanted = gold.allowed(batch), batch.lengths, np.ones(len(own), np.float32)
        scores = joint.emissions(features, batch, own)
        return network.output.loss(scores, *map(torch.from_numpy, wanted)) / sentences

    def polarity_step(group):
        return polarity_loss(joint.polarity, inputs, contexts, examples, group) / spans

    def steps(rng):
        batches = make_batches(windows.starts, windows.ends, settings.batch_tokens, rng)
        groups = joint.polarity.groups(contexts, examples.rows, plan.polarity_tokens, rng)
        groups = groups[: int(len(groups) * plan.polarity_share) + 1]
        mixed = [partial(span_step, each) for each in batches]
        mixed += [partial(polarity_step, each) for each in groups]
        return [mixed[at] for at in rng.permutation(len(mixed))]

    def say(what):
        print(f"{time.monotonic() - began:.0f} s: {what}", file=sys.stderr, flush=True)

    say(
        f"{len(preprocessed.tokens):,} tokens, {len(examples.rows):,} spans, {len(groups):,} groups"
    )
    schedule = Schedule(
        settings.epochs,
        settings.learning_rate,
        final_rate=0.02,
        seed=seed,
        warmup=0.06,
        keep_last=True,
    )
    history = fit(joint, steps, lambda step: step(), lambda: 0.0, schedule, say)
    tagger, guidelines, adapter = _to_tagger(joint, names, labels, preprocessor, featurizer)
    tagger.polarity = PolarityModel(labeller, examples.learned, Weights(joint.polarity))
    return Trained(tagger, guidelines, adapter, len(preprocessed.tokens), history, examples)


def _preprocess(parts, reviews, preprocessor, settings):
    tokens = tokenize([review.text for review in reviews], span_edges(reviews))
    if preprocessor.syntax is None:
        return Preprocessed(tokens, None, None)
    seen = []
    for part in parts:
        own = preprocessor
        if part.adapt and preprocessor.labeller:
            own = replace(preprocessor, labeller=Labeller(settings.rules).adapted(part.reviews)[0])
        seen.append(own(part.reviews, span_edges(part.reviews)))
    pos, chunk = (np.concatenate([each.tags(name) for each in seen]) for name in ("pos", "chunk"))
    votes = np.concatenate([each.votes for each in seen]) if preprocessor.labeller else None
    return Preprocessed(tokens, Analysis(tokens, pos, chunk), votes)


def _vocabulary(preprocessed, size):
    counts = count_forms(preprocessed)
    for form in [form for form in counts if len(form) > 4 and any(map(str.isdigit, form))]:
        del counts[form]
    return make_vocabulary(counts, size)


def _to_tagger(joint, names, labels, preprocessor, featurizer):
    """Make a plain tagger, and for each guideline the weights that turn it into that one's."""
    encoder, adapter = joint.spans.encoder, joint.adapter.detach()
    weights = {n: w for n, w in joint.spans.state_dict().items() if not n.startswith("encoder.")}
    guidelines = {name: {} for name in names}
    for side in ("ahead", "back"):
        inward, bias = f"lstm.{side}.weight_ih_l0", f"lstm.{side}.bias_ih_l0"
        weights[inward], told = weights[inward][:, : -len(names)], weights[inward][:, -len(names) :]
        for number, own in enumerate(guidelines.values()):
            own[bias] = weights[bias] + told[:, number]
    for correction, own in zip(joint.corrections.detach(), guidelines.values(), strict=True):
        own["last.weight"] = weights["last.weight"] + correction[:-1].T
        own["last.bias"] = weights["last.bias"] + correction[-1]
    network = TaggerNetwork(featurizer, len(labels), preprocessor.vote_width, encoder)
    network.to(joint.spans.device).load_state_dict(weights | guidelines[names[0]], strict=False)
    if encoder:
        from goldspan.train.embeddings.encoder_head import EncoderHead

        apply_adapter(encoder.model, adapter)
        joint.polarity.encoder = EncoderHead.blank(
            encoder, featurizer.settings, len(encoder.frozen), 0
        )
    return Tagger(labels, preprocessor, featurizer, Weights(network.eval())), guidelines, adapter
