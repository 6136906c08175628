"""Writes spans, links and categories as Label Studio's `result` items."""

from collections.abc import Collection
from typing import Any

from goldspan.corpora import Review
from goldspan.corpora.readers.label_studio.categories import category_mark
from goldspan.corpora.readers.label_studio.polarity import join_label
from goldspan.corpora.readers.label_studio.tasks import (
    LABEL_TAG,
    SPAN_CATEGORY_TAG,
    TEXT_CATEGORIES_TAG,
)
from goldspan.corpora.record import Polarity

OPINION = "Opinion"
# The name of the labelling config's Text tag.
TEXT_TAG = "text"


def opinion_polarities(review: Review) -> dict[int, set[Polarity]]:
    """Return the polarities of each Opinion's links, by its place among the spans."""
    polarities: dict[int, set[Polarity]] = {}
    for link in review.links or ():
        if link.polarity:
            polarities.setdefault(link.opinion, set()).add(link.polarity)
    return polarities


def to_result(review: Review, categories: Collection[str] = ()) -> list[dict[str, Any]]:
    """Convert a review's spans, polarities, links and those of `categories` to `result` items.

    An Opinion without a polarity is read with that of each target, so one correction mends both.
    It is given the polarity that its links share only where their targets do not say as much.
    """
    spans, links, polarities = review.spans or [], review.links or [], opinion_polarities(review)
    stated = {
        link.opinion
        for link in links
        if link.target is None
        or link.polarity == "conflict"
        or link.polarity != spans[link.target].polarity
    }
    items: list[dict[str, Any]] = []
    ids = []
    for index, span in enumerate(spans):
        linked = polarities.get(index, set())
        polarity = span.polarity or (min(linked) if len(linked) == 1 and index in stated else None)
        category = span.category if span.category in categories else None
        # The labelling page's style sheet reads the pre-filled category from the id, as we do.
        ids.append(f"s{index}{category_mark(category) if category else ''}")
        place = {"start": span.start, "end": span.end, "text": review.text[span.start : span.end]}
        region = {"id": ids[index], "to_name": TEXT_TAG}
        value = {**place, "labels": [join_label(span.label, polarity)]}
        items.append({**region, "from_name": LABEL_TAG, "type": "labels", "value": value})
        if category:
            choice = {"type": "choices", "value": {**place, "choices": [category]}}
            items.append({**region, "from_name": SPAN_CATEGORY_TAG, **choice})
    paths = [
        [one.category, *filter(None, [one.polarity])]
        for one in review.aspect_categories or ()
        if one.category in categories
    ]
    if paths:
        control = {"id": "categories", "from_name": TEXT_CATEGORIES_TAG, "to_name": TEXT_TAG}
        items.append({**control, "type": "taxonomy", "value": {"taxonomy": paths}})
    items += [
        {
            "type": "relation",
            "from_id": ids[link.opinion],
            "to_id": ids[link.target],
            "direction": "right",
        }
        for link in links
        if link.target is not None
    ]
    return items
