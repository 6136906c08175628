"""Chooses the labelled reviews that a prompt shows, and a schema where the user has given none."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from zlib import crc32

from msgspec.structs import replace

from goldspan.corpora import Review
from goldspan.corpora.categories import category_pairs
from goldspan.corpora.record import renumber_links
from goldspan.corpora.schema import Definition, Schema
from goldspan.corpora.scripts import density
from goldspan.train.general_schema import GENERAL_SCHEMA

from .parts import cut_into_parts

# Every request pays for every example, so a longer review shows only its opening.
_EXAMPLE_CHARACTERS = 400
_CANDIDATES = 2000


def complete_schema(schema: Schema | None, examples: Sequence[Review]) -> Schema:
    """Take what `schema` lacks from the examples. With neither, the labels are the general ones."""
    if schema is None:
        found = {name for each in examples for name, _ in category_pairs(each) or ()}
        schema = Schema(categories=dict.fromkeys(sorted(found), Definition()))
    if schema.labels:
        return schema
    general = GENERAL_SCHEMA.labels
    if names := sorted({span.label for each in examples for span in each.spans or ()}):
        return replace(schema, labels={name: general.get(name, Definition()) for name in names})
    return replace(schema, labels=general, guideline=schema.guideline or GENERAL_SCHEMA.guideline)


def choose_examples(reviews: Sequence[Review], schema: Schema, count: int) -> list[Review]:
    """Choose `count` labelled reviews that show most labels, polarities and categories.

    The choice does not depend on the order of `reviews`. It is the same for every request, so that
    a server can reuse its work on the prompt.
    """
    # One in which a label was not looked for would teach the model to overlook that label.
    whole = [each for each in reviews if schema.labels.keys() <= set(each.marked or schema.labels)]
    drawn = sorted(whole or reviews, key=lambda each: (crc32(each.text.encode()), each.text))
    openings = {each.text: each for each in map(_opening, drawn[:_CANDIDATES])}
    left = [(each, _traits(each)) for each in openings.values() if each.text.strip()]
    chosen: list[Review] = []
    shown: Counter[object] = Counter()
    while left and len(chosen) < count:
        # Only three new traits count, since the densest reviews are not typical ones.
        news = [min(3, sum(not shown[trait] for trait in traits)) for _, traits in left]
        example, traits = left.pop(news.index(max(news)))
        chosen.append(example)
        shown.update(traits)
    return chosen


def _traits(review: Review) -> set[object]:
    spans = review.spans or []
    return set(
        chain(
            [(span.label, span.polarity) for span in spans] or ["no span"],
            [("category", name) for name, _ in category_pairs(review) or ()],
            [("has a target", link.target is not None) for link in review.links or ()],
        )
    )


def _opening(review: Review) -> Review:
    """Return a short review, or the first sentences of a long one with their labels."""
    if len(review.text) <= _EXAMPLE_CHARACTERS // density(review.text):
        return review
    opening = review.text[: 2 * _EXAMPLE_CHARACTERS]
    start, part = next(cut_into_parts(opening, _EXAMPLE_CHARACTERS), (0, ""))
    text = opening[: start + len(part)]
    kept = {at: span for at, span in enumerate(review.spans or ()) if span.end <= len(text)}
    links = review.links and renumber_links(review.links, list(kept))
    return replace(review, text=text, spans=[*kept.values()], links=links, aspect_categories=None)
