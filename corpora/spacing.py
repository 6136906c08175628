"""Carries spans between texts that differ only in white space, as after a trip through CoNLL."""

from bisect import bisect_left

from msgspec.structs import replace

from .record import Review


def squeezed(text: str) -> str:
    """Return a text without its white space."""
    return "".join(text.split())


def onto_text(review: Review, text: str) -> Review:
    """Return the review with `text`, which is its own but for white space, and its spans moved.

    >>> from goldspan.corpora import Span
    >>> review = Review(id="1", text="Oh , dull .", spans=[Span(5, 9, "Opinion")])
    >>> onto_text(review, "Oh, dull.").spans[0].start
    4
    """
    if review.text == text:
        return review
    old, new = (
        [at for at, c in enumerate(each) if not c.isspace()] for each in (review.text, text)
    )
    spans = review.spans and [
        replace(
            span,
            start=new[bisect_left(old, span.start)],
            end=new[bisect_left(old, span.end) - 1] + 1,
        )
        for span in review.spans
    ]
    return replace(review, text=text, spans=spans)
