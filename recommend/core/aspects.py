"""Counts which aspects users write about, and which ones items are praised or faulted for."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from .dataset import UNKNOWN, Array, Dataset, indexes, numbered

# To judge one of these is to judge the item itself.
_WHOLE_ITEM = {"product", "item", "purchase", "thing", "stuff", "movie", "film"}


class AspectTable:
    """Counts reviews, not mentions: a review that names an aspect twice counts once."""

    def __init__(self, data: Dataset) -> None:
        self._data, width = data, max(len(data.aspects), 1)
        cells = data.mentions.row.astype(np.int64) * width + data.mention_aspect
        voices, voice, counts = np.unique(cells, return_inverse=True, return_counts=True)
        # One entry for each review and aspect that it names.
        self.row, self.aspect = np.divmod(voices, width)
        self.score = np.bincount(voice, data.mentions.score, len(voices)) / counts

    @cached_property
    def attention(self) -> csr_array:
        """Count, as users by aspects, the user's reviews that name the aspect."""
        return self._count(self._data.user, len(self._data.users), np.ones(len(self.row), bool))

    @cached_property
    def named(self) -> csr_array:
        """Count, as items by aspects, the item's reviews that name the aspect."""
        return self._count(self._data.item, len(self._data.items), np.ones(len(self.row), bool))

    @cached_property
    def praised(self) -> csr_array:
        """Count, as items by aspects, the item's reviews that praise the aspect."""
        return self._count(self._data.item, len(self._data.items), self.score > 0)

    @cached_property
    def faulted(self) -> csr_array:
        """Count, as items by aspects, the item's reviews that complain of the aspect."""
        return self._count(self._data.item, len(self._data.items), self.score < 0)

    @cached_property
    def tag_names(self) -> list[str]:
        """Return all items' tags, sorted."""
        return sorted({tag for tags in self._data.tags for tag in tags})

    @cached_property
    def tagged(self) -> csr_array:
        """Return items by `tag_names`, with 1 where the item has the tag."""
        tags = [sorted(set(each)) for each in self._data.tags]
        index = numbered(self.tag_names)
        columns = indexes([tag for each in tags for tag in each], index)
        cells = np.ones(len(columns), np.float32), columns, np.cumsum([0, *map(len, tags)])
        return csr_array(cells, shape=(len(tags), len(index)))

    @cached_property
    def commonest(self) -> Array:
        """Return the aspects' indexes, the most reviewed first."""
        return np.argsort(
            -np.bincount(self.aspect, minlength=len(self._data.aspects)), kind="stable"
        )

    @cached_property
    def specific(self) -> Array:
        """Mark the aspects that are no mere word for the item, such as `product`."""
        names = self._data.aspects
        return np.array([name.removesuffix("s") not in _WHOLE_ITEM for name in names], bool)

    def _count(self, owners: Array, height: int, chosen: Array) -> csr_array:
        owner = owners[self.row]
        kept = chosen & (owner != UNKNOWN)
        cells = np.ones(kept.sum(), np.float32), (owner[kept], self.aspect[kept])
        return csr_array(cells, shape=(height, len(self._data.aspects)))
