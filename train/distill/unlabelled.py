"""Chooses the unlabelled sentences that a student learns from, and has a teacher tag them."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from goldspan.corpora import Review
from goldspan.nets.batching import Indexes, make_batches
from goldspan.rules.source import SpanSource
from goldspan.train.spans.confidence import span_marginals
from goldspan.train.spans.features import VOTES_PER_LABEL, Preprocessed
from goldspan.train.tagger.model import Tagger

Marginals = NDArray[np.float32]  # (tokens, tags)

_CHARACTERS_PER_TOKEN = 5
# An encoder reads a tier's sentences by length, which saves padding, and may stop after any batch.
_TIER_TOKENS, _BATCH_TOKENS = 30_000, 1024
# Without it, the most uncertain sentences for their length would all be fragments.
_SENTENCE_COST = 8
# How many reviews a teacher that is no tagger labels between two looks at the clock.
_BATCH_REVIEWS = 100


def first_reviews(reviews: Iterable[Review], tokens: int) -> list[Review]:
    """Take reviews with distinct texts until they hold about `tokens` tokens."""
    found, room = dict[str, Review](), tokens * _CHARACTERS_PER_TOKEN
    for review in reviews:
        if found.setdefault(review.text, review) is review:
            room -= len(review.text)
        if room <= 0:
            break
    return list(found.values())


def new_sentences(raw: Preprocessed, labelled: Iterable[Preprocessed]) -> Indexes:
    """Return the numbers of the distinct sentences that no labelled review holds.

    Sentences that differ only in case or spacing count as the same.
    """
    seen = {key for part in labelled for key in _sentence_keys(part)}
    numbers = []
    for number, key in enumerate(_sentence_keys(raw)):
        if key not in seen:
            seen.add(key)
            numbers.append(number)
    return np.array(numbers, dtype=np.intp)


def most_uncertain(raw: Preprocessed, sentences: Indexes, marginals: Marginals) -> Indexes:
    """Sort sentences by the tagger's uncertainty per token, highest first."""
    bounds = raw.tokens.sentence_bounds
    uncertainty = np.add.reduceat(1 - marginals.max(1), bounds[:-1]) / (
        np.diff(bounds) + _SENTENCE_COST
    )
    return sentences[np.argsort(-uncertainty[sentences], kind="stable")]


def up_to(raw: Preprocessed, sentences: Indexes, tokens: int) -> Indexes:
    """Return as many of the first `sentences` as reach `tokens` tokens."""
    lengths = np.diff(raw.tokens.sentence_bounds)[sentences]
    return sentences[: np.searchsorted(np.cumsum(lengths), tokens) + 1]


def read(
    teacher: Tagger, raw: Preprocessed, sentences: Indexes
) -> Iterator[tuple[Indexes, Marginals]]:
    """Yield token positions with the teacher's marginals for them.

    A teacher with an encoder is slow, so it yields a few sentences at a time and can be stopped.
    """
    features, encoder = teacher.featurizer(raw), teacher.encoder
    for group in _groups(features.bounds, sentences) if encoder else [np.sort(sentences)]:
        inside = np.isin(raw.tokens.sentence, group, kind="table")
        part, positions = features.only(inside), np.flatnonzero(inside)
        if encoder and encoder.caches_unlabelled:
            windows = part.windows
            batches = make_batches(windows.starts, windows.ends, teacher.batch_tokens)
            encoder.fill_cache(raw.tokens, batches, lambda tokens: None)
        emissions = teacher.emissions(part)[positions]
        bounds = np.concatenate([[0], np.cumsum(np.diff(features.bounds)[np.sort(group)])])
        yield positions, teacher.decode_scores(emissions, bounds).marginals


def for_labels(marginals: Marginals, known: list[str], wanted: list[str]) -> Marginals:
    """Turn marginals for the `known` labels into those for `wanted`. Other spans count as none."""
    if known == wanted:
        return marginals
    inside = marginals[:, [2 * known.index(label) + tag for label in wanted for tag in (1, 2)]]
    return np.column_stack([(1 - inside.sum(1)).clip(0), inside])


def by_review(raw: Preprocessed, sentences: Indexes) -> Indexes:
    """Bring each review's `sentences` together, at the place of its first."""
    text = raw.tokens.text[raw.tokens.sentence_bounds[sentences]]
    _, first, review = np.unique(text, return_index=True, return_inverse=True)
    return sentences[np.argsort(first[review], kind="stable")]


def read_spans(
    teacher: SpanSource,
    reviews: list[Review],
    raw: Preprocessed,
    sentences: Indexes,
    labels: list[str],
) -> Iterator[tuple[Indexes, Marginals]]:
    """Yield token positions with marginals for `labels`, made from a teacher's spans.

    The teacher labels the `reviews` that hold the sentences. One that it leaves unlabelled teaches
    nothing.
    """
    tokens = raw.tokens
    wanted = np.isin(tokens.sentence, sentences, kind="table")
    texts = list(dict.fromkeys(tokens.text[tokens.sentence_bounds[sentences]].tolist()))
    for start in range(0, len(texts), _BATCH_REVIEWS):
        batch = texts[start : start + _BATCH_REVIEWS]
        positions, marginals = [np.zeros(0, np.intp)], [np.zeros((0, 2 * len(labels) + 1), "f4")]
        labelled = teacher.annotate([reviews[text] for text in batch])[0]
        for text, review in zip(batch, labelled, strict=True):
            if review.spans is not None:
                low, high = tokens.text_bounds[text : text + 2]
                positions.append(low + np.flatnonzero(wanted[low:high]))
                marginals.append(span_marginals(tokens, text, review, labels)[wanted[low:high]])
        yield np.concatenate(positions), np.concatenate(marginals)


def blend_rules(marginals: Marginals, raw: Preprocessed, tagger: Tagger, share: float) -> Marginals:
    """Move the marginals by `share` towards the rules' spans, for the labels that both know."""
    if raw.votes is None or tagger.preprocessor.labeller is None:
        return marginals
    ruled, labels = marginals.copy(), tagger.preprocessor.labeller.pack.labels
    for number, label in enumerate(tagger.labels):
        if label in labels:
            stop = (labels.index(label) + 1) * VOTES_PER_LABEL
            ruled[:, 2 * number + 1 : 2 * number + 3] = raw.votes[:, stop - 2 : stop]
    ruled[:, 0] = (1 - ruled[:, 1:].sum(1)).clip(0)
    ruled /= ruled.sum(1, keepdims=True)
    return marginals + np.float32(share) * (ruled - marginals)


def _groups(bounds: Indexes, sentences: Indexes) -> Iterator[Indexes]:
    tiers = np.cumsum(np.diff(bounds)[sentences]) // _TIER_TOKENS
    for tier in np.split(sentences, np.flatnonzero(np.diff(tiers)) + 1):
        # Shuffled, or a teacher that runs out of time would have read the long sentences only.
        rng = np.random.default_rng(0)
        for batch in make_batches(bounds[tier], bounds[tier + 1], _BATCH_TOKENS, rng):
            yield tier[batch.sequences]


def _sentence_keys(preprocessed: Preprocessed) -> Iterator[str]:
    forms = np.array(preprocessed.tokens.forms, dtype=object)[preprocessed.tokens.word].tolist()
    for first, stop in pairwise(preprocessed.tokens.sentence_bounds.tolist()):
        # Joined without spaces, since a span's edge may have cut a labelled token in two.
        yield "".join(forms[first:stop])
