"""Draws the reviews for a round: a stratified sample, or those on which sources differ."""

import random
from collections import Counter
from collections.abc import Sequence

from goldspan.annotate.merging.sources import count_disputed
from goldspan.annotate.selection_source import DISPUTED, RANDOM, with_draw
from goldspan.corpora import Review

_LENGTH_BANDS = 3
_RATING_BANDS = 10
# Opening a review costs as much as reading this many characters.
_OVERHEAD = 100


def draw_sample(reviews: Sequence[Review], size: int, seed: int) -> list[Review]:
    """Draw a systematic sample: sort by rarest label, rating and length, and take every nth.

    Each stratum gets its share to within one review, however many strata there are, and a label too
    rare for a share still gets one. The result is in random order.
    """
    generator = random.Random(seed)
    order = list(range(len(reviews)))
    generator.shuffle(order)
    if size >= len(reviews):
        return [reviews[index] for index in order]
    labels = _rarest_labels(reviews)
    ratings = _rating_bands(reviews)
    lengths = _bands([len(review.text) for review in reviews], _LENGTH_BANDS)
    order.sort(key=lambda index: (labels[index], ratings[index], lengths[index]))
    offset = generator.randrange(len(order))
    chosen = [order[(offset + step * len(order)) // size] for step in range(size)]
    drawn = Counter(labels[index] for index in chosen)
    for label in sorted(set(labels) - set(drawn) - {""}):
        commonest, count = drawn.most_common(1)[0]
        if count > 1:
            places = [place for place, index in enumerate(chosen) if labels[index] == commonest]
            chosen[generator.choice(places)] = generator.choice(
                [index for index in order if labels[index] == label]
            )
            drawn[commonest] -= 1
    generator.shuffle(chosen)
    return [reviews[index] for index in chosen]


def draw_disputed(reviews: Sequence[Review], size: int, share: float, seed: int) -> list[Review]:
    """Draw a `share` at random, then the merged reviews with the most disputes for their length.

    The random part is drawn first, so that it describes the corpus. A pool that is taken whole
    describes itself. If few reviews are disputed, the sample is smaller than `size`.
    """
    count = len(reviews) if size >= len(reviews) else round(size * share)
    drawn = draw_sample(reviews, count, seed) if count else []
    taken = set(map(id, drawn))
    disputed = most_disputed([one for one in reviews if id(one) not in taken], size - count)
    sample = [with_draw(one, RANDOM) for one in drawn] + [with_draw(r, DISPUTED) for r in disputed]
    random.Random(seed).shuffle(sample)
    return sample


def most_disputed(reviews: Sequence[Review], size: int) -> list[Review]:
    """Return at most `size` reviews on which sources differ, the densest disputes first."""
    density = [count_disputed(one) / (len(one.text) + _OVERHEAD) for one in reviews]
    order = sorted(range(len(reviews)), key=lambda at: -density[at])
    return [reviews[at] for at in order[:size] if density[at]]


def _rarest_labels(reviews: Sequence[Review]) -> list[str]:
    present = [{span.label for span in review.spans or ()} for review in reviews]
    counts = Counter(label for labels in present for label in labels)
    return [min(labels, key=lambda one: (counts[one], one), default="") for labels in present]


def _rating_bands(reviews: Sequence[Review]) -> list[str]:
    ratings = [review.rating for review in reviews]
    numbers = sorted({rating for rating in ratings if isinstance(rating, int | float)})
    bands: dict[object, str] = {
        number: f"#{rank * _RATING_BANDS // len(numbers)}" for rank, number in enumerate(numbers)
    }
    return [bands.get(rating, str(rating)) for rating in ratings]


def _bands(values: list[int], count: int) -> list[int]:
    ordered = sorted(values)
    cuts = [ordered[len(ordered) * band // count] for band in range(1, count)]
    return [sum(value >= cut for cut in cuts) for value in values]
