"""Reduces mentions to cells. A cell holds what one review says of one aspect."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from goldspan.corpora.mentions import QUOTE_WIDTH, Mentions, quote_bounds
from goldspan.corpora.scripts import density

from .collect import AspectCorpus
from .quotable import GIVEN, is_direct, quote_merits

_WORDS, _TERMS = 3, 8
# An opinion is listed only where its target's score is this far from 0.
_LEAST_FOR_WORDS = 0.6
# How many quotes are read for each that is shown.
_CANDIDATES = 8
# A shorter quote says little, and a longer one is often about several things at once.
_BEST_LENGTH, _PER_CHARACTER = 35, 0.002

Indexes = NDArray[np.intp]


class Quote(Struct, frozen=True, gc=False):
    """A verbatim piece of a review. `start` and `end` place the aspect's term in `text`."""

    review: str
    text: str
    start: int
    end: int


class AspectIndex(NamedTuple):
    """Gives each mention's aspect, as an index into `names`. -1 leaves the mention out."""

    of_row: Indexes
    names: Sequence[str]


class Cells:
    """Holds cells as columns, by `aspect` and then by `review`.

    `side` is 1 for praise, -1 for blame, and 0 where the review is neutral or evenly mixed.
    `speaker` is the mention that shows it best, and `merit` that mention's merit as a quote.
    """

    def __init__(self, corpus: AspectCorpus, mentions: Mentions, aspects: AspectIndex) -> None:
        self.corpus, self.mentions, self.names = corpus, mentions, aspects.names
        self.of_row = aspects.of_row
        rows = np.flatnonzero(aspects.of_row >= 0)
        keys = aspects.of_row[rows] * mentions.reviews + mentions.review[rows]
        self._keys, cell = np.unique(keys, return_inverse=True)
        self.aspect, self.review = np.divmod(self._keys, mentions.reviews or 1)
        self.side: Indexes = np.sign(np.bincount(cell, mentions.sign[rows])).astype(np.intp)

        # Only what agrees with its review's say may speak for it.
        agrees = mentions.sign[rows] == self.side[cell]
        merit = quote_merits(mentions, corpus.rating_signs)[rows] * agrees
        best = leaders(cell, agrees + merit, 1)
        self.speaker, self.merit = rows[best], merit[best]
        self._cell_of = np.full(len(mentions), -1)
        self._cell_of[rows[agrees]] = cell[agrees]
        self._passages: dict[int, Quote] = {}
        self._worths: dict[int, float | None] = {}

    def __len__(self) -> int:
        return len(self.review)

    def find(self, aspect: int, review: int) -> int:
        """Return the cell of an aspect and a review, which must have one."""
        return int(self._keys.searchsorted(aspect * self.mentions.reviews + review))

    def passage(self, cell: int) -> Quote:
        """Cut the sentence of a cell's speaker, whether or not it may be quoted."""
        if cell not in self._passages:
            row, review = self.speaker.item(cell), self.review.item(cell)
            start, end = self.mentions.start.item(row), self.mentions.end.item(row)
            text = self.corpus.text(review)
            # Where no word names a category, any part of the text may show it.
            named = text and start < end
            low, high = self.mentions.quote_bounds(row, text) if named else (0, 3 * QUOTE_WIDTH)
            found = Quote(self.corpus.ids[review], text[low:high], start - low, end - low)
            self._passages[cell] = found
        return self._passages[cell]

    def quotes(self, slot: Indexes, count: int) -> defaultdict[int, list[Quote]]:
        """Choose up to `count` quotes for each slot. `slot` gives each cell's, or -1."""
        cells = np.flatnonzero((slot >= 0) & (self.merit > 0))
        cells = cells[leaders(slot[cells], self.merit[cells], _CANDIDATES * count)]
        offers: defaultdict[int, dict[str, tuple[float, Quote]]] = defaultdict(dict)
        for at, cell in zip(slot[cells].tolist(), cells.tolist(), strict=True):
            if cell not in self._worths:
                self._worths[cell] = self._worth(cell)
            if (worth := self._worths[cell]) is not None:
                quote = self.passage(cell)
                offers[at].setdefault(quote.text.casefold(), (worth, quote))
        quotes: defaultdict[int, list[Quote]] = defaultdict(list)
        for at, own in offers.items():
            ranked = sorted(own.values(), key=lambda offer: -offer[0])
            quotes[at] = [quote for _, quote in ranked[:count]]
        return quotes

    def words(self, slot: Indexes) -> defaultdict[int, list[str]]:
        """List the commonest opinions of each slot. `slot` gives each cell's, or -1."""
        mentions = self.mentions
        cell, sign = self._cell_of[mentions.link_row], mentions.link_sign
        phrase, width = (
            2 * mentions.link_opinion + mentions.link_negated,
            2 * len(mentions.opinions),
        )
        # A word that mostly stands on the other side, as `perfect` in blame, was likely misread.
        usual = np.bincount(phrase, sign)[phrase] * sign >= 0
        said = (cell >= 0) & usual & (sign * mentions.score[mentions.link_row] >= _LEAST_FOR_WORDS)
        cell, phrase = np.divmod(np.unique(cell[said] * width + phrase[said]), width)
        keys = slot[cell] * width + phrase
        words: defaultdict[int, list[str]] = defaultdict(list)
        for at, code in _commonest(keys[keys >= 0], width, _WORDS):
            words[at].append("not " * (code % 2) + mentions.opinions[code // 2])
        return words

    def terms(self) -> dict[str, list[str]]:
        """List the commonest terms of each aspect."""
        mentions, rows = self.mentions, self.of_row >= 0
        keys = self.of_row[rows] * len(mentions.terms) + mentions.term[rows]
        terms: dict[str, list[str]] = {}
        for aspect, term in _commonest(keys, len(mentions.terms), _TERMS):
            terms.setdefault(self.names[aspect], []).append(mentions.terms[term])
        return terms

    def _worth(self, cell: int) -> float | None:
        """Rate a cell's sentence as a quote, or return None if it must not be one."""
        quote, row = self.passage(cell), self.speaker.item(cell)
        merit: float = self.merit.item(cell)
        length = len(quote.text) * density(quote.text)
        if quote.start == quote.end:  # No word names the category, so the text must be short.
            return merit - length * _PER_CHARACTER if 0 < length <= QUOTE_WIDTH else None
        if not length:
            return None
        worth = merit - abs(length - _BEST_LENGTH) * _PER_CHARACTER
        if not is_direct(quote.text, praise=self.side.item(cell) > 0):
            return worth - 1 if merit > GIVEN else None
        if merit > GIVEN:
            return worth
        # What was cut from a long sentence may turn its sense.
        text, mentions = self.corpus.text(self.review.item(cell)), self.mentions
        place = mentions.start.item(row), mentions.end.item(row)
        low, high = quote_bounds(text, *place, 4 * QUOTE_WIDTH)
        return worth if high - low <= len(quote.text) else None


def category_cells(
    corpus: AspectCorpus, counted: NDArray[np.bool_] | None, names: Sequence[str]
) -> Cells:
    """Make the cells of the categories in `names`.

    If only the mentions in `counted` count, so do only the categories that one of them names.
    """
    codes = np.array([*(names.index(n) if n in names else -1 for n in corpus.categories), -1])
    mentions, kept = corpus.mentions, ~corpus.boilerplate if counted is None else counted
    named = np.where(kept, codes[np.array(corpus.category, np.intp)], -1)
    if counted is not None or not corpus.implicit:
        return Cells(corpus, mentions, AspectIndex(named, names))
    # A category that no word names gets an empty mention. A model states no confidence in it.
    review, code, sign = np.array(corpus.implicit, np.int32).reshape(-1, 3).T
    added = dict.fromkeys(("start", "end", "term", "label", "score"), 0 * review)
    added |= {"review": review, "sign": sign, "judged": sign != 0}
    added["confidence"] = np.full(len(review), np.nan if mentions.given.all() else 0)
    added["link_bounds"] = np.full(len(review), mentions.link_bounds[-1])
    columns: dict[str, Any] = {k: np.append(getattr(mentions, k), v) for k, v in added.items()}
    index = AspectIndex(np.append(named, codes[code]), names)
    return Cells(corpus, replace(mentions, **columns), index)


def ranks(group: Indexes, merit: NDArray[Any]) -> tuple[Indexes, Indexes]:
    """Order members by group and then from the best down. Return the order, and the ranks in it."""
    order = np.lexsort((-merit, group))
    return order, np.arange(len(order)) - np.searchsorted(group[order], group[order])


def leaders(group: Indexes, merit: NDArray[Any], count: int) -> Indexes:
    """Return the indexes of each group's best members, by group and then from the best down."""
    order, rank = ranks(group, merit)
    return order[rank < count]


def _commonest(keys: Indexes, width: int, count: int) -> list[tuple[int, int]]:
    """Pair each group with its commonest members. A key is `group * width + member`."""
    distinct, counts = np.unique(keys, return_counts=True)
    group, member = np.divmod(distinct[leaders(distinct // width, counts, count)], width)
    return list(zip(group.tolist(), member.tolist(), strict=True))
