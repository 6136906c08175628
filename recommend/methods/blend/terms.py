"""Lists the terms of the default's score, and computes them."""

from typing import NamedTuple

import numpy as np

from goldspan.recommend.core.dataset import Array

from .item_terms import ITEM_KINDS
from .matches import Match

# A match enters the score raised to these powers. Two of them let the fit choose a curve.
POWERS = (
    ("item", 0.5),
    ("item", 1.0),
    ("alike", 0.5),
    ("text", 2.0),
    ("aspect", 2.0),
    ("tag", 1.0),
)
KINDS = (*ITEM_KINDS, *(kind for kind, _ in POWERS))
# For each of KINDS, the weight that holds until the reviews show another.
PRIORS = np.array([0.1, 0.4, 0.3, 0.2, 0.5, 1.0, 1.0, 1.0, 0.5, 1.2, 0.8, 0.5, 0.5])


class Terms(NamedTuple):
    """Holds the terms of one data set: the items' own, and the matches by their kind."""

    of_items: Array
    matches: dict[str, Match]

    def personal(self, users: Array) -> dict[int, Array]:
        """Return the terms that come from matches, as users by items, by their place in KINDS."""
        values = {kind: match.values(users) for kind, match in self.matches.items()}
        return {
            place: values[kind] ** power
            for place, (kind, power) in enumerate(POWERS, len(ITEM_KINDS))
            if kind in values
        }

    def total(self, weights: Array, personal: dict[int, Array]) -> Array:
        """Sum the terms, given the `personal` ones. `weights` has a row for each of their users."""
        weights = weights.astype(np.float32)
        scores: Array = weights[:, : len(ITEM_KINDS)] @ self.of_items
        for place, values in personal.items():
            scores += weights[:, [place]] * values
        return scores
