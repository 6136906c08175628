"""Gathers in one pass what a summary needs of each review: its mentions, user, item and text."""

import sys
import tempfile
from array import array
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from goldspan.corpora.categories import category_pairs
from goldspan.corpora.errors import GoldspanError
from goldspan.corpora.ids import authored_key
from goldspan.corpora.mentions import SIGNS, Mentions, find_mentions
from goldspan.corpora.ratings.origins import Origin, origin_of
from goldspan.corpora.ratings.values import read_values
from goldspan.corpora.readers.plain.tuples import holds_tuples
from goldspan.corpora.record import Review

from .boilerplate import find_boilerplate, passage_at

# A text this long has one author.
_DISTINCTIVE_CHARACTERS = 100


def item_of(review: Review) -> str | None:
    """Return the review's item, or its title if it names none."""
    return review.item or review.title


def fingerprint(review: Review) -> bytes:
    """Return a key that copies of a review share, whatever their ids, items and spelling."""
    distinctive = sys.maxsize if holds_tuples(review) else _DISTINCTIVE_CHARACTERS
    return authored_key(review.text, review.user, distinctive)


class AspectCorpus:
    """Holds a column for each fact about the reviews, and their mentions.

    The texts are kept in a temporary file, so close the corpus once the quotes are cut.
    """

    mentions: Mentions
    # For each mention, whether it stands in a boilerplate sentence.
    boilerplate: NDArray[np.bool_]

    def __init__(self) -> None:
        self.ids: list[str] = []
        self.users: list[str | None] = []
        self.languages: list[str | None] = []
        # As they were typed.
        self.ratings: list[int | float | str | None] = []
        self.times: list[int | float | str | None] = []
        self.fingerprints: list[bytes] = []
        # An index into `items`, or -1.
        self.item: list[int] = []
        # Shops show one review under every colour and size of a product.
        self.seen_elsewhere: list[bool] = []
        self.items: dict[str, int] = {}
        self.titles: dict[str, str] = {}
        self.duplicates = 0
        self.categories: dict[str, int] = {}
        # Each mention's index into `categories`, or -1.
        self.category = array("i")
        # The review, category and sign of each category that a text has and none of its spans.
        self.implicit = array("i")
        self._texts = tempfile.TemporaryFile()  # noqa: SIM115
        self._offsets = [0]
        self._origins: list[Origin] = []
        self._passages = array("q")

    def read(self, reviews: Iterable[Review]) -> None:
        """Take in the reviews. Copies of one review of one item count once."""
        self.mentions = find_mentions(self._distinct(reviews))
        review = self.mentions.review
        owners = np.where(np.array(self.seen_elsewhere, bool)[review], -1, review)
        self.boilerplate = find_boilerplate(self._passages, owners, self.mentions.sign != 0)

    @cached_property
    def rating_signs(self) -> NDArray[np.intp]:
        """Return 1 for each review that likes its item, -1 for one that dislikes it, or else 0."""
        try:
            values, scale = read_values(self.ratings, origins=self._origins)
        except GoldspanError:  # Ratings only help to choose quotes, so unclear ones stop nothing.
            scale = None
        if scale is None:
            return np.zeros(len(self.ids), np.intp)
        ratings = np.array(values, float)
        return (ratings >= scale.liked_from).astype(np.intp) - (ratings <= scale.disliked_to)

    def text(self, review: int) -> str:
        """Return the text of the review with this number, or "" if it has nothing to quote."""
        start, end = self._offsets[review : review + 2]
        self._texts.seek(start)
        return self._texts.read(end - start).decode()

    def close(self) -> None:
        """Delete the temporary file of texts."""
        self._texts.close()

    def _add_categories(self, review: Review) -> None:
        codes, spans = self.categories, [s for s in review.spans or () if s.label != "Opinion"]
        self.category.extend(
            [codes.setdefault(s.category, len(codes)) if s.category else -1 for s in spans]
        )
        if review.aspect_categories:
            named = {(span.category, span.polarity) for span in spans}
            for name, polarity in category_pairs(review) or ():
                if (name, polarity) not in named:
                    code = codes.setdefault(name, len(codes))
                    self.implicit.extend((len(self.ids) - 1, code, SIGNS[polarity]))

    def _distinct(self, reviews: Iterable[Review]) -> Iterator[Review]:
        prints: set[bytes] = set()
        placed: set[tuple[bytes, int]] = set()
        for review in reviews:
            if not review.text.strip():
                continue
            name, mark = item_of(review), fingerprint(review)
            item = -1 if name is None else self.items.setdefault(name, len(self.items))
            if name and review.title and review.title != name:
                self.titles.setdefault(name, review.title)
            if (mark, item) in placed:
                self.duplicates += 1
                continue
            self.ids.append(review.id)
            self.users.append(review.user)
            self.languages.append(review.language)
            self.ratings.append(review.rating)
            self._origins.append(origin_of(review))
            self.times.append(review.time)
            self.fingerprints.append(mark)
            self.item.append(item)
            self.seen_elsewhere.append(mark in prints)
            prints.add(mark)
            placed.add((mark, item))
            self._add_categories(review)
            says = review.spans or review.aspect_categories
            quotable = review.text if says and not holds_tuples(review) else ""
            self._offsets.append(self._offsets[-1] + self._texts.write(quotable.encode()))
            self._passages.extend(
                passage_at(quotable, span.end)
                for span in review.spans or ()
                if span.label != "Opinion"
            )
            yield review
