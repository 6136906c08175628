"""Reviews as arrays: what every recommender learns from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from goldspan.corpora.aspects.boilerplate import find_boilerplate, passage_at
from goldspan.corpora.ids import authored_key

Array = NDArray[Any]
UNKNOWN = -1
# Two people may both write "Great strings", but hardly the same whole sentence.
_SURELY_COPIED = 40
# Text overrules ratings only where negative reviews outnumber positive ones by this factor.
_PANNED = 4


class MentionTable(NamedTuple):
    """One entry for each time that a review names an aspect, in the order of the rows."""

    row: Array
    term: Array  # into Dataset.terms
    opinion: Array  # into Dataset.opinions; UNKNOWN where none is linked
    score: Array  # -1 to 1; 0 where it is neutral or not known
    start: Array  # offsets into the row's text; UNKNOWN where there is no text
    end: Array
    merit: Array  # as a quote; 0 where it must not be quoted


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Holds reviews as columns, one row for each. `build_dataset` makes one.

    The lists of names are sorted, and the arrays hold indexes into them.
    """

    users: list[str]
    items: list[str]
    titles: list[str | None]  # for each item
    tags: list[list[str]]  # for each item: genres, tags and other metadata terms
    listed: Array  # for each item: it is in the catalogue even if no row names it
    terms: list[str]
    term_aspects: list[str]  # for each term: the aspect that it names
    opinions: list[str]

    user: Array  # UNKNOWN where the review has no author
    item: Array
    rating: Array  # NaN where missing
    liked: Array
    time: Array  # seconds; NaN where missing
    sentiment: Array  # of the whole text, -1 to 1; NaN where not known
    ids: list[str]
    texts: list[str]
    categories: list[dict[str, int] | None]  # the aspect categories that it judges, with the signs
    mentions: MentionTable

    def __len__(self) -> int:
        return len(self.item)

    def __repr__(self) -> str:
        return f"<Dataset of {len(self)} reviews, {len(self.users)} users, {len(self.items)} items>"

    def columns(self) -> dict[str, Any]:
        """Return all fields by name."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @cached_property
    def user_index(self) -> dict[str, int]:
        """Map each user's id to its index."""
        return numbered(self.users)

    @cached_property
    def item_index(self) -> dict[str, int]:
        """Map each item's id to its index."""
        return numbered(self.items)

    @cached_property
    def aspects(self) -> list[str]:
        """Return the aspects' names, sorted."""
        return sorted(set(self.term_aspects))

    @cached_property
    def mention_aspect(self) -> Array:
        """Return each mention's index into `aspects`."""
        return indexes(self.term_aspects, numbered(self.aspects))[self.mentions.term]

    @cached_property
    def seen(self) -> csr_array:
        """Return users by items, with 1 where there is a review."""
        return self.matrix(np.ones(len(self)))

    @cached_property
    def likes(self) -> csr_array:
        """Return users by items, with 1 where the user liked the item."""
        return self.matrix(self.liked)

    @cached_property
    def item_likes(self) -> Array:
        """Count the reviews that like each item, with or without a user."""
        return np.bincount(self.item[self.liked], minlength=len(self.items))

    @cached_property
    def verdict(self) -> Array:
        """Return 1 for each review that likes its item, -1 for one that does not, and else 0.

        The rating decides or, where there is none, the text.
        """
        by_text = np.sign(np.nan_to_num(self.sentiment))
        return np.asarray(np.where(np.isnan(self.rating), by_text, 2 * self.liked - 1), np.int8)

    @cached_property
    def disliked_items(self) -> Array:
        """Mark the items that most raters do not like, or that reviews with text clearly pan.

        Where an item has no rating, it is enough that more reviews are negative than positive.
        """
        rated = ~np.isnan(self.rating)
        raters, fans, warm, cold = (
            np.bincount(self.item[rows], minlength=len(self.items))
            for rows in (rated, rated & self.liked, self.sentiment > 0, self.sentiment < 0)
        )
        return np.where(
            raters > 0, (2 * fans < raters) | (cold > _PANNED * (warm + 1)), cold > warm
        )

    @cached_property
    def age(self) -> Array:
        """Return the share of reviews that are later than each, which suits any unit of time.

        A tie counts half, and a review without a time gets 0.5.
        """
        known = np.sort(self.time[~np.isnan(self.time)])
        place = (np.searchsorted(known, self.time) + np.searchsorted(known, self.time, "right")) / 2
        return np.where(np.isnan(self.time), 0.5, 1 - place / max(len(known), 1))

    def matrix(self, values: Array) -> csr_array:
        """Arrange `values`, one for each row, as users by items. Zeros and NaN are left out."""
        kept = (self.user != UNKNOWN) & (values != 0) & ~np.isnan(values)
        cells = values[kept].astype(np.float32), (self.user[kept], self.item[kept])
        return csr_array(cells, shape=(len(self.users), len(self.items)))

    @cached_property
    def copies(self) -> Array:
        """Give each row a number that it shares only with copies of the same review."""
        numbers: dict[Any, int] = {}
        found = np.arange(len(self))
        for row, (user, text) in enumerate(zip(self.user.tolist(), self.texts, strict=True)):
            if text and not text.isspace():
                author = f"row {row}" if user == UNKNOWN else f"user {user}"
                found[row] = numbers.setdefault(authored_key(text, author, _SURELY_COPIED), row)
        return np.unique(found, return_inverse=True)[1]

    def take(self, rows: Array, *, renumber: bool = True) -> Self:
        """Return the data set of `rows`, a mask or a list of indexes, in their old order.

        With `renumber`, names that no row uses are dropped. Without it the lists of names stay
        whole, so that a method can validate on a part of its training data without translating
        indexes.
        """
        kept = np.zeros(len(self), bool)
        kept[rows] = True
        chosen = np.flatnonzero(kept)
        mentions = MentionTable(*(column[kept[self.mentions.row]] for column in self.mentions))
        arrays = ("user", "item", "rating", "liked", "time", "sentiment")
        part = replace(
            self,
            ids=_pick(self.ids, chosen),
            texts=_pick(self.texts, chosen),
            categories=_pick(self.categories, chosen),
            mentions=mentions._replace(row=_renumbered(mentions.row, chosen)),
            **{name: getattr(self, name)[kept] for name in arrays},
        )
        return part._without_unused_names() if renumber else part

    def without_boilerplate(self) -> Self:
        """Drop the mentions in sentences that a site repeats.

        It learns from all rows: split first.
        """
        if not (len(row := self.mentions.row) and any(self.texts)):
            return self
        passages = list(map(passage_at, _pick(self.texts, row), self.mentions.end.tolist()))
        boilerplate = find_boilerplate(passages, self.copies[row], self.mentions.score != 0)
        mentions = MentionTable(*(column[~boilerplate] for column in self.mentions))
        return (
            replace(self, mentions=mentions)._without_unused_names() if boilerplate.any() else self
        )

    def without_sentiment(self) -> Self:
        """Keep the texts and mentions, and drop their polarity and the likes that came from it."""
        return replace(
            self,
            mentions=self.mentions._replace(score=np.zeros_like(self.mentions.score)),
            sentiment=np.full_like(self.sentiment, np.nan),
            liked=self.liked | np.isnan(self.rating).all(),
        )

    def without_ratings(self) -> Self:
        """Drop the ratings. A review is then a like unless its text is negative."""
        return replace(self, rating=np.full_like(self.rating, np.nan), liked=~(self.sentiment < 0))

    def without_aspects(self) -> Self:
        """Drop all mentions of aspects."""
        mentions = MentionTable(*(column[:0] for column in self.mentions))
        return replace(self, mentions=mentions, terms=[], term_aspects=[], opinions=[])

    def without_text(self) -> Self:
        """Keep only ratings, times and metadata. Copies can then not be found, so split first."""
        return replace(self.without_sentiment().without_aspects(), texts=[""] * len(self))

    def _without_unused_names(self) -> Self:
        users = np.unique(self.user[self.user != UNKNOWN])
        items = np.union1d(self.item, np.flatnonzero(self.listed))
        term, opinion = self.mentions.term, self.mentions.opinion
        terms, opinions = np.unique(term), np.unique(opinion[opinion != UNKNOWN])
        return replace(
            self,
            users=_pick(self.users, users),
            user=_renumbered(self.user, users),
            items=_pick(self.items, items),
            item=_renumbered(self.item, items),
            titles=_pick(self.titles, items),
            tags=_pick(self.tags, items),
            listed=self.listed[items],
            terms=_pick(self.terms, terms),
            term_aspects=_pick(self.term_aspects, terms),
            opinions=_pick(self.opinions, opinions),
            mentions=self.mentions._replace(
                term=_renumbered(term, terms), opinion=_renumbered(opinion, opinions)
            ),
        )


def numbered(names: Sequence[str]) -> dict[str, int]:
    """Map each name to its position."""
    return {name: number for number, name in enumerate(names)}


def indexes(names: Sequence[str | None], index: Mapping[Any, int]) -> Array:
    """Look each name up in `index`. A missing one gives UNKNOWN."""
    return np.fromiter((index.get(name, UNKNOWN) for name in names), np.int32, len(names))


def _pick(values: list[Any], chosen: Array) -> list[Any]:
    return [values[each] for each in chosen.tolist()]


def _renumbered(values: Array, kept: Array) -> Array:
    return np.where(values == UNKNOWN, UNKNOWN, np.searchsorted(kept, values)).astype(np.int32)
