"""Describes users and items by the words of their reviews."""

from array import array
from collections import Counter, defaultdict
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from goldspan.corpora.scripts import index_terms
from goldspan.recommend.core.dataset import Array, Dataset
from goldspan.recommend.core.matrices import one_hot, scaled, strongest
from goldspan.recommend.core.neighbours import unit_rows

# A profile keeps this many words or tags, of a vocabulary of this many words.
_PROFILE, _VOCABULARY = 300, 20_000
# A word in a greater share of the reviews tells no topic.
_COMMON = 0.1
# A word names a topic if it is in an aspect's term in this share of the reviews that use it.
_TOPICAL = 0.1


class WordProfiles(NamedTuple):
    """Holds users by words and items by words."""

    users: csr_array
    items: csr_array


def word_profiles(data: Dataset, words: csr_array) -> WordProfiles:
    """Sum `words`, which has a row for each review, into the profiles of users and items."""
    return WordProfiles._make(
        profiles(csr_array(one_hot(owner, len(names)).T @ words))
        for owner, names in ((data.user, data.users), (data.item, data.items))
    )


def profiles(counts: csr_array) -> csr_array:
    """Turn counts into TF-IDF rows of length 1."""
    return unit_rows(strongest(scaled(counts.log1p(), columns=rarity(counts)), _PROFILE))


def rarity(counts: csr_array) -> Array:
    """Return each column's inverse document frequency, or 0 if it links no two rows."""
    rows = np.bincount(counts.indices, minlength=counts.shape[1])
    return np.asarray(np.log((counts.shape[0] + 2) / (rows + 1)) * (rows > 1))


def count_words(data: Dataset) -> tuple[list[str], csr_array]:
    """Return the words that tell topics apart, and reviews by words, with 1 where one is used.

    The words of a review that has no text, such as one made of tuples, are its aspects' terms.
    """
    codes: defaultdict[str, int] = defaultdict(count().__next__)
    columns, ends = array("i"), [0]
    terms = [data.terms[term] for term in data.mentions.term.tolist()]
    bounds = np.searchsorted(data.mentions.row, np.arange(len(data) + 1)).tolist()
    for row, text in enumerate(data.texts):
        own = index_terms(text.casefold()) if text else terms[bounds[row] : bounds[row + 1]]
        columns.extend(map(codes.__getitem__, dict.fromkeys(own)))
        ends.append(len(columns))
    found, names = np.array(columns, np.int32), list(codes)
    table = csr_array((np.ones(len(found), np.float32), found, ends), (len(data), len(codes)))
    reviews = np.bincount(found, minlength=len(codes))
    most = max(_COMMON * np.count_nonzero(np.diff(ends)), 20)
    useful = np.flatnonzero((reviews > 1) & (reviews <= most))
    useful = useful[np.argsort(-reviews[useful], kind="stable")[:_VOCABULARY]]
    return [names[each] for each in useful], table[:, useful]


def topical_words(data: Dataset, names: list[str], words: csr_array) -> Array:
    """Mark the words that are worth naming. Others, such as `his` or `very`, only tell a style."""
    as_term: Counter[str] = Counter()
    mentions = np.bincount(data.mentions.term, minlength=len(data.terms))
    for term, uses in zip(data.terms, mentions.tolist(), strict=True):
        # Of a longer term only the last word counts, as the others may be `of` or `the`.
        as_term.update(dict.fromkeys({term, *list(index_terms(term))[-1:]}, uses))
    return np.asarray([as_term[name] for name in names] >= _TOPICAL * words.sum(axis=0))
