"""The default recommender: a weighted sum of a few terms that can each be put into words."""

from collections.abc import Sequence
from functools import cached_property
from itertools import repeat
from typing import Annotated, Any, ClassVar

import numpy as np
from msgspec import Meta
from scipy.sparse import csr_array, issparse

from goldspan.nets.search_space import Range, SearchSpace
from goldspan.recommend.core.base import NAMED_PARTS, MethodSettings, Part, Recommender
from goldspan.recommend.core.bias_terms import apply_terms, fit_terms, tune_dampings
from goldspan.recommend.core.dataset import UNKNOWN, Array, Dataset
from goldspan.recommend.core.sparse_rows import dense_rows, row_of

from .item_terms import ITEM_KINDS, item_terms
from .matches import Match, fit_matches
from .profiles import count_words, topical_words, word_profiles
from .terms import KINDS, POWERS, Terms
from .weights import fit_weights

# Puts an item that most dislike below all others.
_DISLIKED = -1000.0
# The least cosine at which two items are said to be of a kind.
_ALIKE = 0.7
Weight = Annotated[float, Meta(ge=0, le=20)]


class BlendSettings(MethodSettings, frozen=True):
    """The settings of the method `blend`."""

    # The least weights of how well an item is liked, and of its praise for the user's aspects.
    liking: Weight = 1.0
    aspects: Weight = 0.5
    # How firmly the weights keep to their priors.
    penalty: Annotated[float, Meta(gt=0, le=1e6)] = 3.0
    # False learns to find reviews of any time, as if there were no dates.
    forward: bool = True


class Blend(Recommender[BlendSettings]):
    """Sums how likely a user is to consider an item, how well it is liked, and for what.

    No weight is negative, so taking away the cause of a part lowers the score.
    """

    name = "blend"
    Settings = BlendSettings
    space: ClassVar[SearchSpace] = {
        "liking": Range(0.1, 5.0, log=True),
        "aspects": Range(0.05, 2.0, log=True),
        "penalty": Range(0.3, 100.0, log=True),
    }
    retired = ("folds", "units", "members", "decay", "dense_size", "shortlist")
    stored = ("weights", "matches", "words", "topical", "item_words", "biases")
    rates = handles_cold_start = True

    def _fit(self, data: Dataset, seed: int) -> None:
        settings, (self.words, words) = self.settings, count_words(data)
        # Sentiment stands in for the ratings that are missing.
        unrated = np.isnan(data.rating[data.verdict != 0]).sum() / max(np.sum(data.verdict != 0), 1)
        floors = {
            "quality": settings.liking,
            "sentiment": settings.liking * (0.5 + 1.5 * unrated),
            "aspect": settings.aspects,
        }
        least = np.array([floors.get(kind, 0.0) for kind in KINDS])
        self.weights = fit_weights(data, words, least, settings.penalty, settings.forward, seed)
        profiles = word_profiles(data, words)
        self.item_words, self.topical = profiles.items, topical_words(data, self.words, words)
        # A match comes back from disk as a plain tuple.
        self.matches: dict[str, Any] = fit_matches(data, profiles, seed)
        self.biases = fit_terms(data, data.rating, tune_dampings(data, data.rating, seed))

    def _scores(self, users: Array) -> Array:
        weights = self.weights[(users == UNKNOWN).astype(int)]
        scores = self._terms.total(weights, self._terms.personal(users))
        scores += self._demotion
        return scores

    def _parts(self, user: int, item: int) -> list[Part]:
        return self._list_parts(user, [item])[0]

    def _list_parts(self, user: int, items: Sequence[int]) -> list[list[Part]]:
        weights, chosen = self.weights[int(user == UNKNOWN)], np.array(items)
        own = self._terms.of_items[:, chosen].T * weights[: len(ITEM_KINDS)]
        parts = [
            [*map(Part, ITEM_KINDS, values), Part("disliked", self._demotion[item])]
            for item, values in zip(items, own.tolist(), strict=True)
        ]
        for kind in self.matches:
            causes, shares = self._shares(kind, user, chosen)
            match = shares.sum(axis=1).clip(0)
            term = sum(
                weight * match**power
                for weight, (each, power) in zip(weights[len(ITEM_KINDS) :], POWERS, strict=True)
                if each == kind
            )
            # The term is shared among the causes that speak for the item.
            shares = shares.clip(0)
            shares *= (term / shares.sum(axis=1).clip(1e-12))[:, None]
            shares *= self._nameable(kind, user, causes, chosen)
            order = np.argsort(-shares, axis=1, kind="stable")[:, :NAMED_PARTS]
            named = np.take_along_axis(shares, order, 1)
            rests = np.maximum(term - named.sum(axis=1), 0)
            for found, own, at, rest in zip(parts, named, causes[order], rests, strict=True):
                found += [*map(Part, repeat(kind), own.tolist(), at.tolist()), Part(kind, rest)]
        return parts

    def _shares(self, kind: str, user: int, items: Array) -> tuple[Array, Array]:
        """Return what the user's profile holds, and what each adds to the match with each item."""
        match = self._terms.matches[kind]
        causes, strengths = row_of(match.users, user % match.users.shape[0])
        sparse = self._by_item.get(kind)
        profiles = match.items.T[items] if sparse is None else dense_rows(sparse, items)
        if not match.through:
            return causes, profiles[:, causes] * strengths
        first, *later = match.through
        columns = profiles.T
        for step in reversed(later):
            columns = step @ columns
        return causes, (first[causes] @ columns).T * strengths

    def _nameable(self, kind: str, user: int, causes: Array, items: Array) -> Array:
        """Mark the causes that a reason may name for each item. The others go into the rest."""
        if kind == "text":
            return np.asarray(
                dense_rows(self.item_words, items)[:, causes] * self.topical[causes] > 0
            )
        if kind == "alike":
            [kinds] = self._terms.matches[kind].through
            own, theirs = kinds[items], kinds[causes]
            lengths = np.outer(np.linalg.norm(own, axis=1), np.linalg.norm(theirs, axis=1))
            return np.asarray(own @ theirs.T >= _ALIKE * lengths)
        if kind == "item" and user != UNKNOWN:
            return np.isin(causes, row_of(self._dislikes, user)[0], invert=True)
        return np.ones(len(causes), bool)

    def _predict(self, users: Array, items: Array) -> Array:
        return apply_terms(self.biases, users, items)

    def _similar(self, item: int) -> Array:
        """Return the mean cosine of the items' reviewers, words, praised aspects and tags."""
        profiles = [table for kind, table in self._by_item.items() if kind != "item"]
        profiles += [self.item_words] * bool(self.item_words.nnz)
        shared = [table @ table[[item]].toarray()[0] for table in profiles]
        similarity: Array = np.mean([super()._similar(item), *shared], axis=0)
        return similarity

    @cached_property
    def _terms(self) -> Terms:
        matches = {kind: Match(*match) for kind, match in self.matches.items()}
        return Terms(item_terms(self.data), matches)

    @cached_property
    def _by_item(self) -> dict[str, csr_array]:
        matches = self._terms.matches.items()
        return {kind: csr_array(each.items.T) for kind, each in matches if issparse(each.items)}

    @cached_property
    def _dislikes(self) -> csr_array:
        return self.data.matrix(self.data.verdict < 0)

    @cached_property
    def _demotion(self) -> Array:
        return (_DISLIKED * self.data.disliked_items).astype(np.float32)
