"""Reviews with their spans, as a page or as terminal text."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import click
from markupsafe import Markup

from goldspan.corpora import Review
from goldspan.corpora.categories import category_pairs
from goldspan.corpora.scripts import isolate
from goldspan.corpora.span_filter import span_facets

from .highlight import SIGNS, Palette, to_terminal
from .links import Attention, attention_rows, format_links, link_diagrams
from .page import PAGE_BYTES, render_part, write_page
from .passages import Passage, Passages
from .terminal import printable

# The first reviews are written out, with their arrows and attention, until either limit is met.
# The script draws the others from data, since a browser is slow to lay out many.
_WRITTEN, _WRITTEN_BYTES = 1000, 2_000_000
_LABELS_IN_LEGEND = 60


class Shown(NamedTuple):
    """Holds a review to show, with a tagger's attention for its spans if there is any."""

    review: Review
    attention: Attention

    @classmethod
    def tabulate(cls, shown: Iterable["Shown"], per: str = "span") -> Any:
        """Return their reviews as one DataFrame."""
        return Review.tabulate([each.review for each in shown], per)


def write_reviews_page(
    shown: Iterator[Shown], path: str | Path, source: str, limit: int | None, filters: str = ""
) -> tuple[int, bool]:
    """Count up to `limit` reviews, and write as many as fit as a page.

    `source` names the inputs, and `filters` says how the reviews were chosen. Return how many the
    page holds, and whether there are more.
    """
    labels: Counter[str] = Counter()
    choices: dict[str, set[str]] = {
        "label": set(),
        "polarity": set(),
        "category": set(),
        "source": set(),
    }
    total = 0

    def count(each: Shown) -> Shown:
        nonlocal total
        total += 1
        labels.update(span.label for span in each.review.spans or ())
        return each

    def offer(each: Shown) -> Passage:
        for facets in span_facets(each.review):
            for facet, values in facets.items():
                choices[facet].update(values)
        return _passage(each.review)

    counted = map(count, islice(shown, limit))
    first = list(islice(counted, _WRITTEN))
    passages = Passages(Palette(sorted(labels)))
    cards = list(_cards(first, passages.palette))
    passages.add("", map(offer, chain(first, counted)), 0)
    passages.fill(PAGE_BYTES - sum(len(card.encode()) for card in cards))
    deque(counted, maxlen=0)
    held, unread = len(passages.lists[0][2]), next(shown, None) is not None
    write_page(
        path,
        "reviews.html",
        passages=passages,
        cards=cards,
        held=held,
        total=total,
        unread=unread,
        source=source,
        filters=filters,
        labels=labels.most_common(_LABELS_IN_LEGEND),
        choices={facet: sorted(values) for facet, values in choices.items() if values},
        has_confidence=any(s.confidence is not None for r, _ in first for s in r.spans or ()),
        has_drawings=any(review.links or attention for review, attention in first),
    )
    return held, unread or held < total


def format_reviews(shown: Iterable[Shown]) -> Iterator[str]:
    """Yield a coloured block for each review."""
    palette = Palette()
    for review, attention in shown:
        heading = click.style(printable(review.id), bold=True)
        if details := _describe(review):
            heading += "  " + click.style(printable(details), dim=True)
        passage = to_terminal(review.text, review.spans, palette)
        yield "\n".join([heading, passage, *format_links(review, attention), ""])


def _cards(first: Sequence[Shown], palette: Palette) -> Iterator[Markup]:
    size = 0
    for review, attention in first:
        card = render_part(
            "review.html",
            passage=_passage(review),
            palette=palette,
            diagrams=link_diagrams(review, palette),
            unfolded=len(first) <= 100,
            attention=attention_rows(review, attention),
            signs=SIGNS,
        )
        # One huge review may pass the limit, but must leave room for its data.
        if (size := size + len(card.encode())) < PAGE_BYTES * 2 // 3:
            yield card
        if size > _WRITTEN_BYTES:
            return


def _passage(review: Review) -> Passage:
    return Passage(
        review.id,
        review.text,
        {"": review.spans or ()},
        about=_describe(review),
        language=review.language,
        links=review.links or (),
        categories=review.aspect_categories or (),
    )


def _describe(review: Review) -> str:
    facts = {
        "annotator": review.annotator,
        "title": review.title,
        "item": review.item,
        "user": review.user,
        "rating": review.rating,
    }
    if pairs := category_pairs(review):
        facts["categories"] = ", ".join(name + SIGNS[polarity] for name, polarity in pairs)
    parts = [f"{name} {isolate(str(value))}" for name, value in facts.items() if value is not None]
    return " · ".join(parts + ["unlabelled"] * (review.spans is None))
