"""The terms of the default's score that match a user with an item."""

from functools import reduce
from operator import matmul
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack, issparse

from goldspan.recommend.core.aspects import AspectTable
from goldspan.recommend.core.dataset import Array, Dataset
from goldspan.recommend.core.matrices import scaled, with_unknown_row
from goldspan.recommend.core.neighbours import unit_rows
from goldspan.recommend.core.ridge import ridge_inverse

from .profiles import WordProfiles, profiles, rarity

# Ages are shares of all reviews. At these, a user's own review and anyone else's count half.
_OWN_HALF_LIFE, _OTHERS_HALF_LIFE = 0.2, 0.5
# How many kinds of item, and how many topics, are told apart.
_KINDS, _TOPICS = 16, 32
# What an item's words count towards its kind, beside its reviewers.
_WORDS_IN_KIND = 0.7
# The regression inverts a matrix of users. Its penalty is a multiple of that matrix's diagonal.
_FEW_USERS, _PENALTY = 2000, 4.0
_SCALE_USERS = 200
# A smaller match is rounding error.
_NOISE = 1e-5


class Match(NamedTuple):
    """Matches users with items as `users @ through[0] @ ... @ items`, or 0 where that is negative.

    The columns of `users` are the causes: items, words, aspects or tags. It ends in an empty row,
    which the index UNKNOWN finds. The other matrices may be sparse or dense.
    """

    users: csr_array
    through: tuple[Any, ...]
    items: Any

    def values(self, users: Array) -> Array:
        """Return the match of each of `users` with every item."""
        found = reduce(matmul, (*self.through, self.items), self.users[users])
        return np.asarray(found.toarray() if issparse(found) else found.clip(0))


def fit_matches(data: Dataset, words: WordProfiles, seed: int) -> dict[str, Match]:
    """Return the matches that the data allows, by their kind.

    Each is scaled so that a user's best unseen item has about 1.
    """
    table, history = AspectTable(data), _history(data)
    # A step through a prolific user or a much-reviewed item says less about taste.
    by_user, by_item = ((data.seen.sum(axis=axis) + 1) ** -0.5 for axis in (1, 0))
    reviewers = csr_array(scaled(data.seen, by_user, by_item).T)
    described = hstack([unit_rows(reviewers), _WORDS_IN_KIND * words.items], format="csr")
    kinds = _svd(described, _KINDS, seed)[0] * len(data.items) ** 0.5
    few_users = 0 < len(data.users) < min(len(data.items), _FEW_USERS)
    found = {
        "item": _regression(data, by_item) if few_users else _walk(data, reviewers, by_item),
        "alike": Match(history, (kinds,), kinds.T.copy()),
    }
    if words.items.nnz:
        found["text"] = _topics(words, seed)
    if table.praised.nnz:
        found["aspect"] = _aspects(table)
    if table.tagged.nnz:
        tags = profiles(table.tagged)
        found["tag"] = Match(unit_rows(history @ tags), (), csr_array(tags.T))
    users = np.flatnonzero(np.diff(data.seen.indptr))
    users = users[:: len(users) // _SCALE_USERS + 1]
    unseen = data.seen[users].toarray() == 0
    for kind, match in found.items():
        best = (match.values(users) * unseen).max(axis=1)
        scale = float(best[best > _NOISE].mean()) if (best > _NOISE).any() else 1.0
        found[kind] = match._replace(users=with_unknown_row(match.users / scale))
    return found


def _history(data: Dataset) -> csr_array:
    """Return users by the items that they did not dislike. Later reviews count a little more."""
    keys = data.user + 1 - data.age
    ordered = np.sort(keys)
    later = np.searchsorted(ordered, data.user + 1) - np.searchsorted(ordered, keys, "right")
    return unit_rows(data.matrix((data.verdict >= 0) * (1.0 + later) ** -0.25))


def _regression(data: Dataset, by_item: Array) -> Match:
    """Regress each item on the others, in the dual form.

    Where a few people review much, all share items, and a walk would only find the popular ones.
    """
    seen = scaled(data.seen, columns=by_item**0.5)
    penalty = _PENALTY * max(seen.power(2).sum() / len(data.users), 1)
    reviewers = csr_array(seen.T)
    return Match(unit_rows(seen), (reviewers, ridge_inverse(reviewers, penalty) * penalty), seen)


def _walk(data: Dataset, reviewers: csr_array, by_item: Array) -> Match:
    """Walk from a user's items to their reviewers, and on to what those did not dislike."""
    own, theirs = (
        data.matrix((data.verdict >= 0) * 0.5 ** (data.age / half_life))
        for half_life in (_OWN_HALF_LIFE, _OTHERS_HALF_LIFE)
    )
    own = scaled(own, (own.sum(axis=1) + 0.3) ** -0.5)
    return Match(own, (reviewers,), scaled(theirs, columns=by_item))


def _topics(words: WordProfiles, seed: int) -> Match:
    """Match by the cosine of the user's and the item's words, in latent semantic analysis."""
    items, sizes, topics = _svd(words.items, _TOPICS, seed)
    items, by_word = items * sizes, topics.T.copy()
    items /= np.linalg.norm(items, axis=1, keepdims=True) + _NOISE
    lengths = np.linalg.norm(words.users @ by_word, axis=1) + _NOISE**0.5
    return Match(scaled(words.users, 1 / lengths), (by_word,), items.T.copy())


def _aspects(table: AspectTable) -> Match:
    """Match the aspects that users write about with those that items are mostly praised for."""
    # An aspect that all items share, such as a hotel's rooms, still tells them apart by its praise.
    weights = (1 + rarity(table.named)) * table.specific
    praise = scaled((2 * table.praised - table.named).maximum(0).log1p(), columns=weights)
    talk = scaled(table.named.log1p(), columns=weights).power(2).sum(axis=1)
    praise = scaled(praise, (talk + talk.mean() + 1e-9) ** -0.5)
    attention = unit_rows(scaled(table.attention.log1p(), columns=weights))
    return Match(attention, (), csr_array(praise.T))


def _svd(table: csr_array, rank: int, seed: int) -> tuple[Array, Array, Array]:
    """Return U, s and V' of a truncated SVD. A small table gets a lower rank, to generalise."""
    from sklearn.utils.extmath import randomized_svd

    if not table.nnz:
        table = csr_array((table.shape[0], 1))
    rank = min(rank, table.shape[0] // 10 + 2, *table.shape)
    left, sizes, right = randomized_svd(table.astype(np.float32), rank, n_iter=4, random_state=seed)
    real = sizes > _NOISE
    return left * real, sizes, right * real[:, None]
