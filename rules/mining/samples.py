"""Chooses the raw reviews to mine."""

from collections.abc import Iterable

from ...corpora import Review

FEWEST_REVIEWS = 10


def wording(text: str) -> str:
    """The same for copies of a review."""
    return " ".join(text.casefold().split())


def first_texts(
    reviews: Iterable[Review], characters: int, most: int, without: Iterable[Review] = ()
) -> list[Review]:
    """The first reviews that say something new, so that a copy is no second witness."""
    seen, sample = {"", *(wording(review.text) for review in without)}, []
    for review in reviews:
        if (words := wording(review.text)) not in seen:
            seen.add(words)
            sample.append(Review(id=review.id, text=review.text[:characters], title=review.title))
            if (characters := characters - len(review.text)) <= 0 or len(sample) >= most:
                break
    return sample
