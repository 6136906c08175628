"""Learns the weights of the default's terms, from reviews that the terms have not seen."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array, vstack

from goldspan.recommend.core.dataset import UNKNOWN, Array, Dataset
from goldspan.recommend.core.matrices import scaled
from goldspan.recommend.core.ranking import batches, best_unseen
from goldspan.recommend.core.splits import validation_parts

from .item_terms import ITEM_KINDS, item_terms
from .matches import fit_matches
from .profiles import word_profiles
from .terms import KINDS, PRIORS, Terms

# A few weights need no more users than this from each held-out part.
_MOST_USERS = 1500
_SHORTLIST = 100


def fit_weights(
    data: Dataset, words: csr_array, least: Array, penalty: float, forward: bool, seed: int
) -> Array:
    """Return a row of weights for users with a history, and one for new users.

    No weight falls below `least`, and `penalty` draws them towards PRIORS.
    """
    priors, own = np.maximum(PRIORS, least), slice(len(ITEM_KINDS))
    parts = validation_parts(data, forward, seed)
    lists = [each for held in parts for each in _shortlists(data, held, words, priors, seed)]
    if not lists:
        return np.array([priors, priors])
    aimed = sum(len(users) for users, *_ in lists)
    for held in validation_parts(data, False, seed):
        if not any(np.array_equal(held, each) for each in parts):
            lists += _shortlists(data, held, words, priors, seed)
    users, values, likes, listed = (np.concatenate(each) for each in zip(*lists, strict=True))
    # Random parts add evidence on the matches, but would mislead on what is popular next. So the
    # items' own terms have a second set of weights there, which is dropped afterwards.
    spare = np.zeros_like(values[..., own])
    spare[aimed:], values[aimed:, :, own] = values[aimed:, :, own], 0
    values = np.concatenate([values, spare], axis=-1)
    priors, least = np.append(priors, priors[own]), np.append(least, least[own])
    weights = [
        _fit_softmax(values[rows], likes[rows], listed[rows], priors, least, penalty)
        for rows in (users != UNKNOWN, users == UNKNOWN)
    ]
    return np.array(weights)[:, : len(KINDS)]


def _shortlists(
    data: Dataset, held: Array, words: csr_array, priors: Array, seed: int
) -> Iterator[tuple[Array, Array, Array, Array]]:
    """Yield users, and for their best items by `priors`: the terms, the likes, and if it is one.

    Only the head of a list is ever shown, so the weights are fitted to order that.
    """
    train = data.take(~held, renumber=False)
    terms = Terms(item_terms(train), fit_matches(train, word_profiles(train, words[~held]), seed))
    # An item that is first reviewed in the held-out part could only ever be a like.
    known = np.bincount(train.item, minlength=len(data.items)) > 0
    likes = data.matrix(held & data.liked & known[data.item])
    likes = scaled(likes, np.maximum(likes.sum(axis=1), 1) ** -0.5)
    asked = np.random.default_rng(seed).permutation(np.flatnonzero(np.diff(likes.indptr)))
    has_history = np.diff(train.seen.indptr)[asked] > 0
    # All new users get one list, so their likes are pooled.
    pooled = csr_array(likes[asked[~has_history]].sum(axis=0)[None])
    everyone, likes = np.append(asked[has_history][:_MOST_USERS], UNKNOWN), vstack([likes, pooled])
    for batch in batches(len(everyone), 4 * len(data.items)):
        users = everyone[batch]
        personal = terms.personal(users)
        scores = np.where(known, terms.total(np.tile(priors, (len(users), 1)), personal), -np.inf)
        items = best_unseen(scores, train.seen, users, _SHORTLIST)[0]
        values = np.zeros((*items.shape, len(KINDS)), np.float32)
        values[..., : len(ITEM_KINDS)] = terms.of_items.T[items]
        for place, each in personal.items():
            values[..., place] = np.take_along_axis(each, items, 1)
        found = np.take_along_axis(likes[users].toarray(), items, 1) * (items != UNKNOWN)
        useful = found.any(axis=1)
        yield users[useful], values[useful], found[useful], (items != UNKNOWN)[useful]


def _fit_softmax(
    values: Array, likes: Array, listed: Array, priors: Array, least: Array, penalty: float
) -> Array:
    """Maximise the likelihood of the `likes` under a softmax over each list."""
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    flat = values.reshape(-1, len(priors)).astype(float)

    def loss(weights: Array) -> tuple[float, Array]:
        logs = log_softmax(np.where(listed, (flat @ weights).reshape(likes.shape), -1e9), axis=1)
        errors = np.exp(logs) * likes.sum(axis=1, keepdims=True) - likes
        away = weights - priors
        value = penalty * away @ away - np.sum(likes * logs)
        return value, 2 * penalty * away + errors.ravel() @ flat

    return np.asarray(minimize(loss, priors, jac=True, bounds=[(each, None) for each in least]).x)
