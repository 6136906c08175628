"""Counts the reviews that praise and blame each aspect, overall and for each item."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np
from msgspec import Struct, field, structs
from numpy.typing import NDArray

from goldspan.corpora.mentions import QUOTE_WIDTH, Mentions
from goldspan.corpora.scoring.intervals import wilson_interval

from .collect import AspectCorpus

SUMMARY_VERSION = 1
_WORDS = 3
# How many aspects are listed under a category.
_MEMBERS = 8
# How many quotes are cut for each that is shown.
_CANDIDATES = 5

Indexes = NDArray[np.intp]
Verdict = Literal["praised", "blamed"]


class Quote(Struct, frozen=True, gc=False):
    """A verbatim piece of a review. `start` and `end` place the aspect's term in `text`."""

    review: str
    text: str
    start: int
    end: int


class AspectScore(Struct, frozen=True, gc=False):
    """Counts the reviews that mention, praise and blame one aspect.

    A review that neither praises nor blames it is neutral or evenly mixed.
    """

    aspect: str
    reviews: int
    praise: int
    blame: int
    # Praise as a share of praise and blame, with Wilson's 95% interval. None without either.
    share: float | None
    low: float | None
    high: float | None
    # Set where the interval lies on one side of a half.
    verdict: Verdict | None
    praise_words: list[str]
    blame_words: list[str]
    praise_quotes: list[Quote]
    blame_quotes: list[Quote]


class CategoryScore(AspectScore, frozen=True):
    """Counts the reviews of a category, and holds its commonest `aspects`.

    `aspect` is the category's name, which JSON calls `category`.
    """

    aspect: str = field(name="category")
    aspects: list[AspectScore] = []


class ItemSummary(Struct, frozen=True):
    """Holds the scores of one item's aspects."""

    item: str
    title: str | None
    reviews: int
    # From the most often judged down.
    aspects: list[AspectScore]
    categories: list[CategoryScore] = []


class AspectSummary(Struct, frozen=True, kw_only=True):
    """Holds the scores of the aspects, over all reviews and for each item."""

    v: int = SUMMARY_VERSION
    reviews: int
    # Copies of a review, which `reviews` and `overall` leave out.
    duplicates: int
    overall: list[AspectScore]
    # The sums by aspect category, if the reviews have categories.
    categories: list[CategoryScore] = []
    # The commonest terms of each aspect in `overall`.
    terms: dict[str, list[str]]
    # From the most reviewed down. `item_count` includes those past the limit.
    items: list[ItemSummary]
    item_count: int


class AspectIndex(NamedTuple):
    """Gives each mention's aspect, as an index into `names`. -1 leaves the mention out."""

    of_row: Indexes
    names: Sequence[str]


def summarise(
    corpus: AspectCorpus,
    aspects: AspectIndex,
    *,
    top: int | None,
    limit: int | None,
    quotes: int,
    narrowed: bool = False,
) -> AspectSummary:
    """Count praise and blame for each aspect, overall and by item.

    The result has at most `limit` items, `top` aspects for each, and `quotes` quotes for each side
    of an aspect. None sets no bound. If `aspects` is `narrowed` to some, a category counts only
    where one of those names it.
    """
    counter = _Counter(corpus, corpus.mentions, aspects, quotes)
    copies, item = np.array(corpus.seen_elsewhere, bool), np.array(corpus.item, np.intp)
    everything = -copies.astype(np.intp)
    overall = counter.count(everything, None)[0]

    names = list(corpus.items)
    sizes = np.bincount(item[item >= 0], minlength=len(names))
    chosen = sorted(range(len(names)), key=lambda code: (-sizes[code], names[code]))[:limit]
    by_item = np.where(np.isin(item, chosen), item, -1)
    scores = counter.count(by_item, top)
    by_category = _by_category(corpus, aspects, narrowed)
    categories, item_categories = _sum_up(
        corpus, *by_category, aspects, quotes, everything, by_item
    )
    return AspectSummary(
        reviews=int((~copies).sum()),
        duplicates=corpus.duplicates + int(copies.sum()),
        overall=overall,
        categories=categories,
        terms=counter.terms(),
        items=[
            ItemSummary(
                names[code],
                corpus.titles.get(names[code]),
                int(sizes[code]),
                scores[code],
                item_categories.get(code, []),
            )
            for code in chosen
        ],
        item_count=len(names),
    )


def _by_category(
    corpus: AspectCorpus, aspects: AspectIndex, narrowed: bool
) -> tuple[Mentions, AspectIndex]:
    """Return the mentions, with an empty one for each category that no word names, by category."""
    mentions, names = corpus.mentions, list(corpus.categories)
    counted = aspects.of_row >= 0 if narrowed else ~corpus.boilerplate
    named = np.where(counted, np.array(corpus.category, np.intp), -1)
    if narrowed or not corpus.implicit:
        return mentions, AspectIndex(named, names)
    review, code, sign = np.array(corpus.implicit, np.int32).reshape(-1, 3).T
    added = dict.fromkeys(("start", "end", "term", "label", "score", "confidence"), 0 * review)
    added |= {"review": review, "sign": sign, "judged": sign != 0}
    added["link_bounds"] = np.full(len(review), mentions.link_bounds[-1])
    columns: dict[str, Any] = {k: np.append(getattr(mentions, k), v) for k, v in added.items()}
    return replace(mentions, **columns), AspectIndex(np.append(named, code), names)


def _sum_up(
    corpus: AspectCorpus,
    mentions: Mentions,
    categories: AspectIndex,
    aspects: AspectIndex,
    quotes: int,
    everything: Indexes,
    by_item: Indexes,
) -> tuple[list[CategoryScore], dict[int, list[CategoryScore]]]:
    """Score the categories over all reviews, with the aspects of each, and for each item."""
    if not (categories.of_row >= 0).any():
        return [], {}
    counter, overall = _Counter(corpus, mentions, categories, quotes), []
    named = categories.of_row[: len(aspects.of_row)]
    for score in counter.count(everything, None)[0]:
        own = np.where(named == categories.names.index(score.aspect), aspects.of_row, -1)
        members: list[AspectScore] = []
        if (own >= 0).any():
            within = _Counter(corpus, corpus.mentions, AspectIndex(own, aspects.names), 0)
            members = within.count(everything, _MEMBERS)[0]
        overall.append(CategoryScore(**structs.asdict(score), aspects=members))
    return overall, {
        item: [CategoryScore(**structs.asdict(score)) for score in scores]
        for item, scores in counter.count(by_item, None).items()
    }


class _Counter:
    """Counts reviews by aspect.

    A cell holds what one review says of one aspect. An entry sums an aspect's cells over a group of
    reviews, such as those of one item.
    """

    def __init__(
        self, corpus: AspectCorpus, mentions: Mentions, aspects: AspectIndex, quotes: int
    ) -> None:
        self.corpus, self.aspects, self.quotes = corpus, aspects, quotes
        self.mentions, self.width = mentions, len(aspects.names)
        self.rows = rows = np.flatnonzero(aspects.of_row >= 0)
        keys = mentions.review[rows].astype(np.intp) * self.width + aspects.of_row[rows]
        self.cells, cell = np.unique(keys, return_inverse=True)
        self.sides = np.sign(np.bincount(cell, mentions.sign[rows])).astype(np.intp)

        # Only what agrees with its review's say may speak for it.
        speaks = (mentions.sign[rows] == self.sides[cell]) & (self.sides[cell] != 0)
        cell_of = np.full(len(mentions), -1)
        cell_of[rows[speaks]] = cell[speaks]
        target = mentions.link_row
        phrase = 2 * mentions.link_opinion + mentions.link_negated
        # A word that mostly stands on the other side, as `perfect` in blame, was likely misread.
        usual = np.bincount(phrase, mentions.link_sign)[phrase] * mentions.link_sign >= 0
        agrees = (cell_of[target] >= 0) & (mentions.link_sign == mentions.sign[target])
        links = np.flatnonzero(agrees & usual)
        self.vocabulary = 2 * len(mentions.opinions) or 1
        self.said = np.unique(cell_of[target[links]] * self.vocabulary + phrase[links])

        # The surest quote has a strong score, and an opinion word right beside the term.
        nearness = np.zeros(len(mentions))
        distance = np.abs(mentions.link_start[links] - mentions.start[target[links]])
        np.maximum.at(nearness, target[links], 1 / (1 + distance / 100))
        self.merit, speakers = np.abs(mentions.score) + nearness, rows[speaks]
        self.speakers = speakers[_leaders(cell[speaks], self.merit[speakers], 1)]
        self.speaker_cells = cell_of[self.speakers]

    def count(self, scope: Indexes, top: int | None) -> defaultdict[int, list[AspectScore]]:
        """Score the aspects of each group. `scope` gives each review's group, or -1."""
        review, aspect = np.divmod(self.cells, self.width)
        keys, entry = np.unique(scope[review] * self.width + aspect, return_inverse=True)
        group, aspect = np.divmod(keys, self.width)
        total = np.bincount(entry)
        praise, blame = (np.bincount(entry[self.sides == s], minlength=len(keys)) for s in (1, -1))
        judged = praise + blame
        shown = _leaders(group, judged + total / (total.max() + 1), top or len(keys))
        shown = shown[group[shown] >= 0]
        slot = np.where(np.isin(entry, shown), 2 * entry + (self.sides < 0), -1)
        words, quotes = self._words(slot), self._quotes(slot)

        scores: defaultdict[int, list[AspectScore]] = defaultdict(list)
        shares = (praise / np.maximum(judged, 1), *wilson_interval(praise, judged))
        columns = (group, aspect, total, praise, blame, *(each.round(4) for each in shares))
        for at, *row in zip(shown.tolist(), *(c[shown].tolist() for c in columns), strict=True):
            owner, code, reviews, for_, against, share, low, high = row
            verdict: Verdict | None = "praised" if low > 0.5 else "blamed" if high < 0.5 else None
            if not for_ + against:
                share = low = high = None
            scores[owner].append(
                AspectScore(
                    self.aspects.names[code],
                    reviews,
                    for_,
                    against,
                    share,
                    low,
                    high,
                    verdict,
                    words[2 * at],
                    words[2 * at + 1],
                    quotes[2 * at],
                    quotes[2 * at + 1],
                )
            )
        return scores

    def terms(self) -> dict[str, list[str]]:
        mentions = self.mentions
        keys = self.aspects.of_row[self.rows] * len(mentions.terms) + mentions.term[self.rows]
        terms: dict[str, list[str]] = {}
        for aspect, term in _commonest(keys, len(mentions.terms), 8):
            terms.setdefault(self.aspects.names[aspect], []).append(mentions.terms[term])
        return terms

    def _words(self, slot: Indexes) -> defaultdict[int, list[str]]:
        cell, phrase = np.divmod(self.said, self.vocabulary)
        keys = slot[cell] * self.vocabulary + phrase
        words: defaultdict[int, list[str]] = defaultdict(list)
        for at, code in _commonest(keys[keys >= 0], self.vocabulary, _WORDS):
            words[at].append("not " * (code % 2) + self.mentions.opinions[code // 2])
        return words

    def _quotes(self, slot: Indexes) -> defaultdict[int, list[Quote]]:
        slots = slot[self.speaker_cells]
        best = _leaders(slots, self.merit[self.speakers], _CANDIDATES * self.quotes)
        best = best[slots[best] >= 0]
        rows = self.speakers[best]
        # A short quote is seldom about several things at once. Equal ones are one quote.
        offers: defaultdict[int, dict[str, tuple[float, Quote]]] = defaultdict(dict)
        for at, merit, quote in zip(
            slots[best].tolist(), self.merit[rows].tolist(), self._cut(rows), strict=True
        ):
            if quote.text:
                worth = merit - len(quote.text) / (2 * QUOTE_WIDTH)
                offers[at].setdefault(quote.text.casefold(), (worth, quote))
        quotes: defaultdict[int, list[Quote]] = defaultdict(list)
        for at, own in offers.items():
            ranked = sorted(own.values(), key=lambda offer: -offer[0])
            quotes[at] = [quote for _, quote in ranked[: self.quotes]]
        return quotes

    def _cut(self, rows: Indexes) -> Iterator[Quote]:
        mentions = self.mentions
        columns = (rows, mentions.review[rows], mentions.start[rows], mentions.end[rows])
        for row, review, start, end in zip(*(each.tolist() for each in columns), strict=True):
            text = self.corpus.text(review)
            if start == end:  # No word names the category, so only a whole text is sure to show it.
                low, high = 0, len(text) * (len(text) <= QUOTE_WIDTH)
            else:
                low, high = mentions.quote_bounds(row, text) if text else (0, 0)
            yield Quote(self.corpus.ids[review], text[low:high], start - low, end - low)


def _leaders(group: Indexes, merit: NDArray[Any], count: int) -> Indexes:
    """Return the indexes of each group's best members, by group and then from the best down."""
    order = np.lexsort((-merit, group))
    rank = np.arange(len(order)) - np.searchsorted(group[order], group[order])
    return order[rank < count]


def _commonest(keys: Indexes, width: int, count: int) -> list[tuple[int, int]]:
    """Pair each group with its commonest members. A key is `group * width + member`."""
    distinct, counts = np.unique(keys, return_counts=True)
    group, member = np.divmod(distinct[_leaders(distinct // width, counts, count)], width)
    return list(zip(group.tolist(), member.tolist(), strict=True))
