"""The terms of the default's score that match a user with an item."""

from array import array
from collections import defaultdict
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from goldspan.corpora.scripts import index_terms
from goldspan.recommend.core.aspects import AspectTable
from goldspan.recommend.core.dataset import Array, Dataset
from goldspan.recommend.core.matrices import one_hot, scaled, strongest, with_unknown_row
from goldspan.recommend.core.neighbours import unit_rows

# A profile keeps this many words or aspects, of a vocabulary of this many words.
_PROFILE, _VOCABULARY = 300, 20_000
# A word in a greater share of the reviews tells no topic.
_COMMON = 0.1
_SCALE_USERS = 200


class Match(NamedTuple):
    """Matches users with items as `users @ through @ items`, over items, words, aspects or tags.

    `users` ends in an empty row, which the index UNKNOWN finds. `through` may be None.
    """

    users: csr_array
    through: csr_array | None
    items: csr_array

    def values(self, users: Array) -> Array:
        """Return the match of each of `users` with every item."""
        rows = self.users[users]
        if self.through is not None:
            rows = rows @ self.through
        return np.asarray((rows @ self.items).toarray())


def fit_matches(data: Dataset, words: csr_array) -> dict[str, Match]:
    """Return the matches that the data allows, by their kind. `words` has a row for each review.

    Each is scaled so that a user's best unseen item has about 1.
    """
    table, history = AspectTable(data), _history(data)
    found = {"item": _co_reviews(data, history)}
    if words.nnz:
        by_user, by_item = (
            _profiles(csr_array(one_hot(owner, len(names)).T @ words))
            for owner, names in ((data.user, data.users), (data.item, data.items))
        )
        found["text"] = Match(by_user, None, csr_array(by_item.T))
    if table.praised.nnz:
        found["aspect"] = _aspects(table)
    if table.tagged.nnz:
        tags = _profiles(table.tagged)
        found["tag"] = Match(unit_rows(history @ tags), None, csr_array(tags.T))
    users = np.flatnonzero(np.diff(data.seen.indptr))
    users = users[:: len(users) // _SCALE_USERS + 1]
    unseen = data.seen[users].toarray() == 0
    for kind, match in found.items():
        best = (match.values(users) * unseen).max(axis=1)
        scale = float(best[best > 0].mean()) if best.any() else 1.0
        found[kind] = match._replace(users=with_unknown_row(match.users / scale))
    return found


def _history(data: Dataset) -> csr_array:
    """Return users by the items that they did not dislike. Later reviews count a little more."""
    keys = data.user + 1 - data.age
    ordered = np.sort(keys)
    later = np.searchsorted(ordered, data.user + 1) - np.searchsorted(ordered, keys, "right")
    return unit_rows(data.matrix((data.verdict >= 0) * (1.0 + later) ** -0.25))


def _co_reviews(data: Dataset, history: csr_array) -> Match:
    """Walk from a user's items to their reviewers, and on to what those did not dislike.

    A step through a prolific user or a much-reviewed item says less about taste.
    """
    by_user, by_item = ((data.seen.sum(axis=axis) + 1) ** -0.5 for axis in (1, 0))
    reviewers = csr_array(scaled(data.seen, by_user, by_item).T)
    return Match(history, reviewers, scaled(data.matrix(data.verdict >= 0), columns=by_item))


def _aspects(table: AspectTable) -> Match:
    """Match the aspects that users write about with those that items are mostly praised for."""
    # An aspect that all items share, such as a hotel's rooms, still tells them apart by its praise.
    rarity = 1 + _rarity(table.named)
    praise = scaled((2 * table.praised - table.named).maximum(0).log1p(), columns=rarity)
    talk = scaled(table.named.log1p(), columns=rarity).power(2).sum(axis=1)
    praise = scaled(praise, (talk + talk.mean() + 1e-9) ** -0.5)
    attention = unit_rows(scaled(table.attention.log1p(), columns=rarity))
    return Match(attention, None, csr_array(praise.T))


def _profiles(counts: csr_array) -> csr_array:
    """Turn counts into TF-IDF rows of length 1."""
    return unit_rows(strongest(scaled(counts.log1p(), columns=_rarity(counts)), _PROFILE))


def _rarity(counts: csr_array) -> Array:
    """Return each column's inverse document frequency, or 0 if it links no two rows."""
    rows = np.bincount(counts.indices, minlength=counts.shape[1])
    return np.asarray(np.log((counts.shape[0] + 2) / (rows + 1)) * (rows > 1))


def count_words(data: Dataset) -> tuple[list[str], csr_array]:
    """Return the words that tell topics apart, and reviews by words, with 1 where one is used."""
    codes: defaultdict[str, int] = defaultdict(count().__next__)
    columns, ends = array("i"), [0]
    for text in data.texts:
        columns.extend(map(codes.__getitem__, dict.fromkeys(index_terms(text.casefold()))))
        ends.append(len(columns))
    found, names = np.array(columns, np.int32), list(codes)
    table = csr_array((np.ones(len(found), np.float32), found, ends), (len(data), len(codes)))
    reviews = np.bincount(found, minlength=len(codes))
    most = max(_COMMON * np.count_nonzero(np.diff(ends)), 20)
    useful = np.flatnonzero((reviews > 1) & (reviews <= most))
    useful = useful[np.argsort(-reviews[useful], kind="stable")[:_VOCABULARY]]
    return [names[each] for each in useful], table[:, useful]
