"""Makes a data set of reviews."""

from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np

from goldspan.corpora.aspects.quotable import quote_merits
from goldspan.corpora.errors import GoldspanError
from goldspan.corpora.mentions import SIGNS, find_mentions
from goldspan.corpora.ratings.values import ScaleLike, read_ratings
from goldspan.corpora.readers.plain.tuples import holds_tuples
from goldspan.corpora.record import Review
from goldspan.corpora.times import read_times

from .dataset import UNKNOWN, Array, Dataset, MentionTable, indexes, numbered

# The key in a review's `meta` for a sentiment model's score, from -1 to 1.
SENTIMENT = "recommender_sentiment"
NO_ITEM = "reviews skipped, as they name no item"
REPEATED = "reviews dropped for a later one of the same item by the same user"
COPIED = "reviews with no user dropped, as the item has the same text again"
UNDATED = "times ignored, as they are not dates"


def build_dataset(
    reviews: Iterable[Review],
    aspects: Mapping[str, str] | None = None,
    *,
    scale: ScaleLike | None = None,
    titles: Mapping[str, str] | None = None,
    tags: Mapping[str, Iterable[str]] | None = None,
    notes: Counter[str] | None = None,
) -> Dataset:
    """Turn `reviews` into the arrays that recommenders learn from.

    Reviews may be tagged, raw, bare ratings, or made of Cornac's tuples. Where none has a rating,
    all count as liked but those whose text is negative.

    `aspects` maps a term, as `normal_term` spells it, to its aspect. Any other term is an aspect by
        itself.
    `scale` is the ratings' range, such as "1-5". By default it is inferred.
    `titles` maps items' ids to their titles.
    `tags` maps items' ids to genres or other tags. Such an item joins the catalogue even if nobody
        reviewed it.
    `notes` is a Counter of what was dropped, which is added to.
    """
    given = list(reviews)
    rows = [review for review in given if review.item is not None]
    if not rows:
        raise GoldspanError("No review names an item. Name the column with --item-column.")
    values, found_scale = read_ratings(rows, scale)
    exact, time = np.array(values, float), read_times([review.time for review in rows])
    likes = exact >= (found_scale.liked_from if found_scale else np.inf)
    mentions, terms, opinions = _mentions(rows, np.where(np.isnan(exact), 0, 2 * likes - 1))
    sentiment = _sentiments(rows, mentions)
    unrated = found_scale is None or np.isnan(exact).all()
    tags = {item: sorted(set(each)) for item, each in (tags or {}).items() if each}
    named = {review.item: review.title for review in reversed(rows) if review.title}
    users = sorted({review.user for review in rows if review.user is not None})
    items = sorted({review.item or "" for review in rows} | tags.keys())
    data = Dataset(
        users=users,
        items=items,
        titles=[(titles or {}).get(item) or named.get(item) for item in items],
        tags=[list(tags.get(item, ())) for item in items],
        listed=np.array([item in tags for item in items]),
        terms=terms,
        term_aspects=[(aspects or {}).get(term, term) for term in terms],
        opinions=opinions,
        user=indexes([review.user for review in rows], numbered(users)),
        item=indexes([review.item for review in rows], numbered(items)),
        rating=exact.astype(np.float32),
        liked=~(sentiment < 0) if unrated else likes,
        time=time,
        sentiment=sentiment,
        ids=[review.id for review in rows],
        texts=["" if holds_tuples(review) else review.text for review in rows],
        categories=[_categories(review) for review in rows],
        mentions=mentions,
    )
    repeated, copied = _repeated(data), _copied(data)
    if notes is not None:
        counts = {
            NO_ITEM: len(given) - len(rows),
            REPEATED: int(repeated.sum()),
            COPIED: int(copied.sum()),
            UNDATED: int(np.isnan(time).sum()) - sum(review.time is None for review in rows),
        }
        notes.update({note: count for note, count in counts.items() if count})
    return data.take(~(repeated | copied))


def _mentions(rows: list[Review], rating_signs: Array) -> tuple[MentionTable, list[str], list[str]]:
    found = find_mentions(rows)
    terms, opinions = sorted(found.terms), sorted(found.opinions)
    linked = np.diff(found.link_bounds) > 0
    opinion = np.full(len(found), UNKNOWN, np.int32)
    first_link = found.link_opinion[found.link_bounds[:-1][linked]]
    opinion[linked] = indexes(found.opinions, numbered(opinions))[first_link]
    # The text of a review that was made of tuples is nobody's words, and must not be quoted.
    quotable = ~np.array([holds_tuples(review) for review in rows])[found.review]
    mentions = MentionTable(
        row=found.review,
        term=indexes(found.terms, numbered(terms))[found.term],
        opinion=opinion,
        score=np.where(found.sign == 0, 0, found.score).astype(np.float32),
        start=np.where(quotable, found.start, UNKNOWN),
        end=np.where(quotable, found.end, UNKNOWN),
        merit=(quote_merits(found, rating_signs) * quotable).astype(np.float32),
    )
    return mentions, terms, opinions


def _categories(review: Review) -> dict[str, int] | None:
    judged = [
        *(span for span in review.spans or () if span.category),
        *(review.aspect_categories or ()),
    ]
    return {str(each.category): SIGNS[each.polarity] for each in judged} or None


def _sentiments(rows: list[Review], mentions: MentionTable) -> Array:
    """Return each review's sentiment score, or else the mean polarity of its opinions."""
    total = np.bincount(mentions.row, mentions.score, len(rows)).astype(float)
    count = np.bincount(mentions.row[mentions.score != 0], minlength=len(rows))
    for row, review in enumerate(rows):
        for link in review.links or ():
            if link.target is None and (sign := SIGNS[link.polarity]):
                total[row] += sign
                count[row] += 1
    means = np.where(count > 0, total / np.maximum(count, 1), np.nan)
    given = np.array([(review.meta or {}).get(SENTIMENT) for review in rows], float)
    return np.where(np.isnan(given), means, given).astype(np.float32)


def _repeated(data: Dataset) -> Array:
    """Mark all but one of a user's reviews of an item.

    The latest rated one stays, or the longest.
    """
    length = np.fromiter(map(len, data.texts), int, len(data))
    time = np.nan_to_num(data.time, nan=-np.inf)
    order = np.lexsort((length, time, ~np.isnan(data.rating), data.item, data.user))
    user, item = data.user[order], data.item[order]
    repeated = np.zeros(len(data), bool)
    repeated[order[:-1]] = (user[1:] == user[:-1]) & (item[1:] == item[:-1]) & (user[1:] != UNKNOWN)
    return repeated


def _copied(data: Dataset) -> Array:
    """Mark the reviews with no user whose text another review of the item has too."""
    order = np.lexsort((data.user == UNKNOWN, data.item, data.copies))
    copy, item = data.copies[order], data.item[order]
    copied = np.zeros(len(data), bool)
    copied[order[1:]] = (copy[1:] == copy[:-1]) & (item[1:] == item[:-1])
    copied[data.user != UNKNOWN] = False
    return copied
