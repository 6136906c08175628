"""Counts from the reviews, looked up fast enough to explain every recommendation."""

from collections import Counter
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from goldspan.recommend.core.aspects import AspectTable
from goldspan.recommend.core.dataset import UNKNOWN, Array, Dataset
from goldspan.recommend.core.sparse_rows import common, row_of

_LATELY = 0.1


class PositionIndex:
    """Finds the positions in `keys` that hold a key, in the order of `within`. UNKNOWN has none."""

    def __init__(self, keys: Array, within: Array | None = None) -> None:
        order = np.argsort(keys, kind="stable") if within is None else np.lexsort((within, keys))
        self._order = order[keys[order] != UNKNOWN]
        self._keys = keys[self._order].astype(np.int64)

    def __getitem__(self, key: int) -> Array:
        start, end = self._keys.searchsorted((key, key + 1)).tolist()
        found: Array = self._order[start:end]
        return found


class AspectCounts(NamedTuple):
    """Counts one item's reviews by what they say of one aspect."""

    named: int
    praised: int
    faulted: int


class ItemStats(NamedTuple):
    """Counts one item's reviews by their ratings, sentiment and text."""

    reviews: int
    rated: int
    liked: int  # of those that are rated
    content: int  # reviews that do not dislike it
    lately: int  # of those, the ones among the latest tenth of all reviews
    judged: int  # reviews whose text is known to lean either way
    warm: int
    written: int  # reviews with text
    age: float  # of its first review


class Evidence:
    """Looks up and caches the counts that reasons state."""

    def __init__(self, data: Dataset, table: AspectTable) -> None:
        self.data, self.table = data, table
        self.rows_of_user, self.rows_of_item = PositionIndex(data.user), PositionIndex(data.item)
        self._signed = PositionIndex(np.where(data.user == UNKNOWN, UNKNOWN, data.item), data.user)
        self.rated = ~np.isnan(data.rating)
        self.written = np.fromiter(map(bool, data.texts), bool, len(data))
        # An unrated review may count as liked in a model, but no reason may say so.
        self.liked = data.liked & self.rated
        self.item_stats = cache(self._item_stats)
        self.history = lru_cache(256)(self._history)
        self.aspect_counts = lru_cache(100_000)(self._aspect_counts)
        self.spelling = cache(self._spelling)
        self._mentions_of_aspect = PositionIndex(data.mention_aspect)

    def name(self, item: int) -> str:
        """Return the item's title, or else its id."""
        return self.data.titles[item] or self.data.items[item]

    def _history(self, user: int) -> dict[int, int]:
        """Map each item that the user reviewed to its row."""
        rows = self.rows_of_user[user]
        return dict(zip(self.data.item[rows].tolist(), rows.tolist(), strict=True))

    def shared_reviewers(self, item: int, other: int) -> tuple[Array, Array]:
        """Return the rows of people who reviewed both: those of `item`, and those of `other`."""
        own, theirs = self._signed[item], self._signed[other]
        _, here, there = common(self.data.user[own], self.data.user[theirs])
        return own[here], theirs[there]

    def shared_items(self, user: int, other: int) -> int:
        """Count the items that both users reviewed."""
        return len(self.history(user).keys() & self.history(other).keys())

    def _aspect_counts(self, item: int, aspect: int) -> AspectCounts:
        table = self.table
        return AspectCounts(
            *(_cell(each, item, aspect) for each in (table.named, table.praised, table.faulted))
        )

    def attention(self, user: int, aspect: int) -> int:
        """Count the user's reviews that name the aspect."""
        return _cell(self.table.attention, user, aspect)

    def tagged_among(self, rows: Array, tag: int) -> Array:
        """Return the items of these rows that have the tag."""
        return common(self.data.item[rows], row_of(self._items_by_tag, tag)[0])[0]

    def tag_size(self, tag: int) -> int:
        """Count the items that have the tag."""
        return len(row_of(self._items_by_tag, tag)[0])

    @cached_property
    def rarity(self) -> Array:
        """Return each aspect's inverse frequency among items, or 0 if it is not specific."""
        spread = np.bincount(self.table.named.indices, minlength=len(self.data.aspects))
        rarity: Array = np.log1p(len(self.data.items) / spread.clip(1)) * self.table.specific
        return rarity

    @cached_property
    def _items_by_tag(self) -> csr_array:
        return csr_array(self.table.tagged.T)

    def _item_stats(self, item: int) -> ItemStats:
        data, rows = self.data, self.rows_of_item[item]
        sentiment, content, age = data.sentiment[rows], data.verdict[rows] >= 0, data.age[rows]
        lately, judged = content & (age < _LATELY), np.abs(sentiment) > 0
        marks = (self.rated[rows], self.liked[rows], content, lately, judged, sentiment > 0)
        counts = map(int, map(np.count_nonzero, (*marks, self.written[rows])))
        return ItemStats._make((len(rows), *counts, float(age.max(initial=0))))

    def _spelling(self, aspect: int) -> str:
        """Return an aspect's name, with capitals if reviewers use them, as in `Al Pacino`."""
        name, mentions = self.data.aspects[aspect], self.data.mentions
        some = self._mentions_of_aspect[aspect][:12]
        places = zip(
            *(each[some].tolist() for each in (mentions.row, mentions.start, mentions.end)),
            strict=True,
        )
        forms: Counter[str] = Counter()
        for row, start, end in places:
            text = self.data.texts[row]
            opens_sentence = not text[max(start - 2, 0) : start].strip('.!?"\n ')
            if text[start:end].lower() == name and (" " in name or not opens_sentence):
                form = text[start:end]
                forms[name if " " in name and form == name.capitalize() else form] += 1
        return forms.most_common(1)[0][0] if forms else name


def _cell(table: csr_array, row: int, column: int) -> int:
    columns, values = row_of(table, row)
    place = int(columns.searchsorted(column))
    return int(values[place]) if place < len(columns) and columns[place] == column else 0
