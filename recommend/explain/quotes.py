"""Finds the reviewers' own words for a claim."""

import re
from functools import lru_cache

import numpy as np

from goldspan.corpora.aspects.quotable import GIVEN, is_direct
from goldspan.corpora.mentions import is_negated, quote_bounds
from goldspan.corpora.scripts import OTHER_STOPS
from goldspan.recommend.core.dataset import UNKNOWN, Array
from goldspan.recommend.results import Quote

from .evidence import Evidence, PositionIndex

_CANDIDATES, _WIDTH = 5, 220
_CACHED = 100_000


class Quotes:
    """Finds quotes. Where it returns a list, the most fitting one is first."""

    def __init__(self, evidence: Evidence) -> None:
        self._data = evidence.data
        data, mentions, table = self._data, self._data.mentions, evidence.table
        width = max(len(data.aspects), 1)
        # A quote must come from a review that is counted on the side that it is quoted for.
        voice = np.searchsorted(
            table.row * width + table.aspect,
            mentions.row.astype(np.int64) * width + data.mention_aspect,
        )
        quotable = (np.sign(table.score[voice]) == np.sign(mentions.score)) & (mentions.merit > 0)
        items = np.where(quotable, data.item[mentions.row], UNKNOWN)
        self._by_item = PositionIndex(items, -mentions.merit)
        self.on_aspect = lru_cache(_CACHED)(self._on_aspect)
        self.on_item = lru_cache(_CACHED)(self._on_item)

    def among(self, item: int, mentions: Array) -> list[Quote]:
        """Quote praise of the item from these mentions."""
        own = self._by_item[item]
        return self._best(own[np.isin(own, mentions) & (self._data.mentions.score[own] > 0)])

    def using(self, pattern: re.Pattern[str], rows: Array) -> list[Quote]:
        """Quote where the first few of these reviews use a word, and do not deny it."""
        quotes = [
            self._around(row, *use.span())
            for row in rows[:_CANDIDATES].tolist()
            for use in pattern.finditer(self._data.texts[row])
            if self._data.verdict[row] >= 0 and not is_negated(use.string, use.start())
        ]
        return [quote for quote in quotes if is_direct(quote.text)]

    def _around(self, row: int, start: int, end: int) -> Quote:
        """Quote the sentence around the characters from `start` to `end` of a review."""
        low, high = quote_bounds(self._data.texts[row], start, end, _WIDTH)
        return self._quote(row, low, high)

    def _on_aspect(self, item: int, aspect: int, side: int) -> list[Quote]:
        own, data = self._by_item[item], self._data
        return self._best(
            own[(data.mention_aspect[own] == aspect) & (side * data.mentions.score[own] > 0)]
        )

    def _on_item(self, item: int) -> list[Quote]:
        """Quote praise from the reviews that are positive in both text and rating."""
        data, own = self._data, self._by_item[item]
        pleased = data.mentions.row[own]
        pleased = (data.verdict[pleased] > 0) & (data.sentiment[pleased] > 0)
        return self._best(own[pleased & (data.mentions.score[own] > 0)])

    def _best(self, chosen: Array) -> list[Quote]:
        """Quote the first few of the `chosen` mentions. Direct, whole sentences come first."""
        data, quotes = self._data, []
        for mention in chosen[:_CANDIDATES].tolist():
            row, _, opinion, score, start, end, merit = (
                each.item(mention) for each in data.mentions
            )
            quote = self._around(row, start, end)
            says_it = opinion == UNKNOWN or data.opinions[opinion] in quote.text.lower()
            direct = is_direct(quote.text, praise=score > 0)
            if says_it and (direct or merit > GIVEN):
                quotes.append((direct, _is_whole(quote), quote))
                if direct and _is_whole(quote):
                    break
        return [quote for *_, quote in sorted(quotes, key=lambda each: each[:2], reverse=True)]

    def _quote(self, row: int, start: int, end: int) -> Quote:
        data = self._data
        user = None if data.user[row] == UNKNOWN else data.users[data.user[row]]
        return Quote(data.texts[row][start:end].strip(), data.ids[row], user)


def _is_whole(quote: Quote) -> bool:
    text = quote.text
    return text[0].isalpha() and not text[0].islower() and text[-1] in ".!" + OTHER_STOPS
