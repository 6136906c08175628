"""Computes chance-corrected agreement: Fleiss' and Cohen's kappa, and Krippendorff's alpha."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec import Struct
from scipy import sparse

from goldspan.annotate.arrays import Floats, Indexes, tabulate

from .bootstrap import Estimate, bootstrap

EQUAL_RATERS = "Fleiss (1971)"
UNEQUAL_RATERS = "Fleiss (1971) for unequal rater counts: every item weighs the same"


class Coefficients(Struct):
    """Holds the agreement on the items that have two or more ratings.

    `categories` has the kappa of each category against all others.
    """

    items: int
    fleiss_kappa: Estimate
    observed_agreement: Estimate
    chance_agreement: float | None
    krippendorff_alpha: Estimate
    categories: dict[str, Estimate]
    method: str


@dataclass(frozen=True)
class CategoryRatings:
    """Holds ratings, with one entry of `item`, `annotator` and `category` for each.

    Item `i` is in the review `review[i]`, and stands for `copies[i]` items that were rated alike.
    """

    names: Sequence[str]
    item: Indexes
    annotator: Indexes
    category: Indexes
    review: Indexes
    copies: Indexes

    @cached_property
    def counts(self) -> Floats:
        """Count the ratings, as (items, categories)."""
        return tabulate(self.item, self.category, None, (len(self.review), len(self.names)))

    def coefficients(self, seed: int, among: slice = slice(None)) -> Coefficients:
        """Measure agreement on the items `among`."""
        return measure_counts(
            self.counts[among], self.names, seed, self.review[among], self.copies[among]
        )

    def cohen_kappas(self, team: int) -> Floats:
        """Return each pair's kappa on the items both rated, or NaN, as (annotators, annotators)."""

        def table(chosen: slice | np.ndarray, values: Floats) -> sparse.csr_array:
            places = (self.item[chosen], self.annotator[chosen])
            return sparse.csr_array((values[chosen], places), shape=(len(self.review), team))

        ones, copies = np.ones(len(self.item)), self.copies[self.item].astype(float)
        present = table(slice(None), copies)
        shared, agreed, by_chance = np.zeros((3, team, team))
        for category in range(len(self.names)):
            chosen = self.category == category
            chose = table(chosen, ones).T.tocsr()
            agreed += (chose @ table(chosen, copies)).toarray()
            margin = (chose @ present).toarray()
            shared += margin
            by_chance += margin * margin.T
        with np.errstate(divide="ignore", invalid="ignore"):
            kappas: Floats = (agreed * shared - by_chance) / (shared**2 - by_chance)
        return kappas

    def confusion(self) -> list[list[int]]:
        """Count how often one person chose the row's category and a colleague the column's."""
        weighted = self.counts * self.copies[:, None]
        pairs = weighted.T @ self.counts - np.diag(weighted.sum(0))
        return [[round(cell) for cell in row] for row in pairs]


def measure_counts(
    counts: Floats,
    names: Sequence[str],
    seed: int,
    review: Indexes | None = None,
    copies: Indexes | None = None,
) -> Coefficients:
    """Measure agreement in a table of (items, categories).

    The bootstrap resamples the items of one `review` together, or else items one by one.
    """
    review = np.arange(len(counts)) if review is None else review
    copies = np.ones(len(counts), dtype=np.intp) if copies is None else copies
    usable = (counts.sum(1) > 1) & (copies > 0)
    counts, review, copies = counts[usable], review[usable], copies[usable]

    raters = counts.sum(1, keepdims=True)
    agreeing = counts * (counts - 1) / (raters * (raters - 1))
    parts = np.stack((counts / raters, agreeing, counts, agreeing * raters), axis=1)
    sums = np.zeros((review.max(initial=-1) + 1, *parts.shape[1:]))
    np.add.at(sums, review, parts * copies[:, None, None])
    kappa, observed, chance, alpha, *each = bootstrap(sums, _metrics, seed)

    equal = len(np.unique(raters)) <= 1
    return Coefficients(
        int(copies.sum()),
        kappa,
        observed,
        chance.value,
        alpha,
        dict(zip(names, each, strict=True)),
        EQUAL_RATERS if equal else UNEQUAL_RATERS,
    )


def _metrics(totals: Floats) -> Floats:
    shares, agreeing, ratings, coinciding = np.moveaxis(totals, 1, 0)
    items, pooled = shares.sum(1, keepdims=True), ratings.sum(1)
    prevalence = shares / items
    observed, chance = agreeing.sum(1) / shares.sum(1), (prevalence**2).sum(1)
    kappa = (observed - chance) / (1 - chance)
    alpha = 1 - (pooled - 1) * (pooled - coinciding.sum(1)) / (pooled**2 - (ratings**2).sum(1))
    each = 1 - (shares - agreeing) / (shares * (1 - prevalence))
    return np.column_stack((kappa, observed, chance, alpha, each))
