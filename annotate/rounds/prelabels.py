"""Chooses which of a review's links an annotator is shown."""

from msgspec.structs import replace

from goldspan.corpora import Link, Review
from goldspan.corpora.readers.label_studio.polarity import is_opinion
from goldspan.corpora.scripts import count_words

from .store import ShownLinks

# Past either limit, the rules' links are wrong more often than right (benchmarks/links.py).
MIN_CONFIDENCE, MAX_WORDS_BETWEEN = 0.6, 2


def as_prefilled(review: Review, shown: ShownLinks) -> Review:
    """Return the review with only the links to pre-fill.

    The Opinion of a link that is left out has no polarity, or it would pass for one of the whole.
    """
    if shown == "all":
        return review
    if shown == "confident":
        return replace(review, links=[x for x in review.links or () if is_confident(review, x)])
    spans = [replace(s, polarity=None) if is_opinion(s.label) else s for s in review.spans or ()]
    return replace(review, spans=spans, links=None)


def is_confident(review: Review, link: Link) -> bool:
    """Tell whether a link's ends are confident and close. A link to the whole draws no arrow."""
    if link.target is None:
        return True
    spans = review.spans or []
    first, last = sorted((spans[link.target], spans[link.opinion]), key=lambda span: span.start)
    if any(end.confidence is not None and end.confidence < MIN_CONFIDENCE for end in (first, last)):
        return False
    return count_words(review.text[first.end : last.start]) <= MAX_WORDS_BETWEEN
