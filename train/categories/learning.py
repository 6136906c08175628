"""Learns categories from gold, where they may stand on spans, on whole texts or on both."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy

from goldspan.corpora import GoldspanError, Review
from goldspan.corpora.categories import category_pairs
from goldspan.corpora.schema import MAX_NAMES, Definition
from goldspan.nets.threads import one_thread
from goldspan.syntax.language import ENGLISH
from goldspan.syntax.language_filter import main_languages

from .embedders import LETTERS, WORDS
from .matcher import choose_embedders
from .model import CategoryModel, Learned, category_passages, kinds_of

# The logit of no category, for each kind of passage. It is not learned: gold has an Opinion just
# where it has a category, and a tagger's own spans tell far less.
_NONE = np.array([2.3, 2.0, 2.5, 3.0], np.float32)
# The L2 penalties: on the weights over word vectors or others, the biases, and the prior's gain.
_WORDS_PENALTY, _PENALTY, _BIAS_PENALTY, _PRIOR_PENALTY = 0.3, 0.15, 0.5, 2.0
# What a span's own category counts for, beside those of its text.
_SPAN_SHARE = 0.25
_STEPS = 50


def learn_categories(
    gold: Sequence[Review],
    described: Mapping[str, Definition],
    *,
    encoder: bool,
    importance: NDArray[np.float32] | None = None,
) -> CategoryModel:
    """Learn from `gold` reviews, each of which has spans and was searched for categories.

    The categories are those in `described`, which serve as a prior, and any others that the gold
    has. A sentence encoder is used only with `encoder`. A text has a category if its likeliest
    passage does (multiple-instance learning), so nobody has to say where in a text it is.
    `importance` says how much each review counts, if not 1.
    """
    sets = [{name for name, _ in category_pairs(review) or ()} for review in gold]
    on_spans = {span.category for review in gold for span in review.spans or () if span.category}
    others = sorted(on_spans.union(*sets) - described.keys())
    model = CategoryModel({**described, **dict.fromkeys(others, Definition())}, encoder)
    if len(model.definitions) > MAX_NAMES:
        raise GoldspanError(
            f"The corpus has {len(model.definitions):,} categories, and the limit is {MAX_NAMES}."
        )
    english = main_languages(gold) == [ENGLISH]
    embedders = choose_embedders(english, encoder) if english or encoder else (LETTERS,)
    codes = {name: code for code, name in enumerate(model.definitions)}
    passages = category_passages(gold)
    own = [None if p.span is None else (gold[p.review].spans or [])[p.span] for p in passages]
    vectors, scores = model.inputs(passages, embedders)
    centre = vectors.mean(0)
    weights, bias, prior = _fit(
        torch.from_numpy(vectors - centre),
        torch.from_numpy(scores),
        torch.from_numpy(_NONE[kinds_of(passages)]),
        torch.tensor([passage.review for passage in passages]),
        torch.tensor([[float(name in each) for name in codes] for each in sets]),
        torch.tensor([codes[span.category] if span and span.category else -1 for span in own]),
        None if importance is None else torch.from_numpy(importance),
        _WORDS_PENALTY if embedders == (WORDS,) else _PENALTY,
    )
    shift = bias.numpy() - centre @ weights.numpy()
    model.learned = Learned(embedders, weights.numpy(), shift, _NONE, float(prior))
    return model


def category_loss(
    logits: Tensor,
    review: Tensor,
    wanted: Tensor,
    span_codes: Tensor,
    importance: Tensor | None = None,
) -> Tensor:
    """Sum the cross-entropy of the texts' categories, and of the spans' own.

    `wanted` and `importance` have a row for each text, and the others one for each passage: its
    `logits` with "no category" last, the number of its `review`, and its span's category or -1.
    """
    logs, named = logits.log_softmax(1), span_codes >= 0
    shares = logs[:, :-1].exp()
    owners = review[:, None].expand_as(shares)
    best = torch.zeros_like(wanted).scatter_reduce(0, owners, shares, "amax")
    weights = wanted.new_ones(len(wanted)) if importance is None else importance
    texts = binary_cross_entropy(
        1e-6 + best * (1 - 2e-6), wanted, weights[:, None], reduction="sum"
    )
    return texts - _SPAN_SHARE * (logs[named, span_codes[named]] * weights[review[named]]).sum()


@one_thread()
def _fit(
    vectors: Tensor,
    scores: Tensor,
    none: Tensor,
    review: Tensor,
    wanted: Tensor,
    span_codes: Tensor,
    importance: Tensor | None,
    penalty: float,
) -> tuple[Tensor, Tensor, Tensor]:
    """Return the weights, the biases and the prior's gain. The first four have a row a passage."""
    classes = scores.shape[1] + 1
    weights = torch.zeros(vectors.shape[1], classes, requires_grad=True)
    bias, prior = torch.zeros(classes, requires_grad=True), torch.ones((), requires_grad=True)
    optimiser = torch.optim.LBFGS(
        [weights, bias, prior], max_iter=_STEPS, history_size=10, line_search_fn="strong_wolfe"
    )

    def loss() -> Tensor:
        optimiser.zero_grad()
        logits = torch.column_stack([prior * scores, none]) + vectors @ weights + bias
        total = (
            category_loss(logits, review, wanted, span_codes, importance)
            + penalty * weights.square().sum()
            + _BIAS_PENALTY * bias.square().sum()
            + _PRIOR_PENALTY * (prior - 1).square()
        )
        torch.autograd.backward(total)
        return total.detach()

    optimiser.step(loss)  # type: ignore[no-untyped-call, unused-ignore]
    return weights.detach(), bias.detach(), prior.detach()
