"""Records how a review was drawn for a round: at random, or by a model.

Only the reviews that were drawn at random give unbiased estimates for the corpus.
"""

from msgspec.structs import replace

from goldspan.corpora import Review

# In a record's `meta` and in a task's data. A review without it counts as drawn at random.
DRAW_KEY = "goldspan_draw"
RANDOM, UNCERTAIN, SUSPECT, DISPUTED = "random", "uncertain", "suspect", "disputed"


def draw_of(review: Review) -> str | None:
    """Return how the review was drawn (RANDOM, UNCERTAIN and so on), or None if not recorded."""
    draw: str | None = (review.meta or {}).get(DRAW_KEY)
    return draw


def is_chosen(review: Review) -> bool:
    """Tell whether the review was chosen for being hard, and not drawn at random."""
    return draw_of(review) in (UNCERTAIN, SUSPECT, DISPUTED)


def with_draw(review: Review, draw: str | None) -> Review:
    """Return a copy of the review with `draw` in its `meta`. None removes the entry."""
    meta = {key: value for key, value in (review.meta or {}).items() if key != DRAW_KEY}
    return replace(review, meta=(meta | {DRAW_KEY: draw} if draw else meta) or None)
