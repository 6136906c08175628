"""Reviews with their spans, as a page or as terminal text."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import click

from ..corpora import Review
from .highlight import Palette, to_terminal
from .page import write_page
from .terminal import printable


def write_reviews_page(
    reviews: Sequence[Review], path: str | Path, source: str, *, more: bool = False
) -> None:
    spans = [span for review in reviews for span in review.spans or ()]
    counts = Counter(span.label for span in spans)
    write_page(
        path,
        "reviews.html",
        reviews=reviews,
        source=source,
        more=more,
        counts=dict(counts.most_common()),
        palette=Palette(sorted(counts)),
        has_polarity=any(span.polarity for span in spans),
        describe=_describe,
    )


def format_reviews(reviews: Iterable[Review]) -> Iterator[str]:
    """Yield a coloured block for each review."""
    palette = Palette()
    for review in reviews:
        heading = click.style(printable(review.id), bold=True)
        if details := _describe(review):
            heading += "  " + click.style(printable(details), dim=True)
        yield f"{heading}\n{to_terminal(review.text, review.spans, palette)}\n"


def _describe(review: Review) -> str:
    facts = {
        "annotator": review.annotator,
        "title": review.title,
        "item": review.item,
        "user": review.user,
        "rating": review.rating,
    }
    parts = [f"{name} {value}" for name, value in facts.items() if value is not None]
    return " · ".join(parts + ["unlabelled"] * (review.spans is None))
