"""Carries spans from records to token ranges, and their sentiment back."""

from collections.abc import Sequence
from itertools import chain, compress, pairwise
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from msgspec import structs

from goldspan.corpora import Link, Review, Span
from goldspan.corpora.record import Polarity
from goldspan.rules.matcher.ranges import Ranges
from goldspan.syntax.tokens import Indexes, Mask, Tokens

from .linking import WHOLE
from .targets import POLARITIES, PolarityResult

OPINION = "Opinion"
_EDGES = attrgetter("start"), attrgetter("end")


class PlacedSpans(NamedTuple):
    """Holds a shard's spans in order, each with its review, its index there and its tokens."""

    spans: list[Span]
    review: Indexes
    number: Indexes
    ranges: Ranges

    def where(self, chosen: Mask | Indexes) -> "PlacedSpans":
        """Select spans by a mask or indexes."""
        rows = np.arange(len(self.spans))[chosen]
        spans = [self.spans[row] for row in rows.tolist()]
        return PlacedSpans(spans, self.review[rows], self.number[rows], self.ranges.where(rows))


def marks_opinions(review: Review) -> bool:
    """Say whether the review's labelling looked for Opinions."""
    return OPINION in (review.marked or [span.label for span in review.spans or ()])


def without_sentiment(review: Review) -> Review:
    """Copy a review and its spans, without their polarity and links."""
    spans = review.spans and [structs.replace(s, polarity=None, score=None) for s in review.spans]
    return structs.replace(review, spans=spans, links=None)


def place_spans(tokens: Tokens, reviews: Sequence[Review]) -> tuple[PlacedSpans, PlacedSpans]:
    """Find the tokens of the opinions and of the targets, leaving out spans that touch none."""
    own = [review.spans or [] for review in reviews]
    spans = list(chain.from_iterable(own))
    counts = np.fromiter(map(len, own), np.intp, len(own))
    review = np.arange(len(reviews)).repeat(counts)
    number = np.arange(len(spans)) - (counts.cumsum() - counts)[review]
    # Offsets of different reviews are kept apart, so that one search serves them all.
    shift, token_shift = review << 32, tokens.text << 32
    starts, ends = (np.fromiter(map(edge, spans), np.intp, len(spans)) + shift for edge in _EDGES)
    first = (tokens.end + token_shift).searchsorted(starts, "right")
    ranges = Ranges(first, (tokens.start + token_shift).searchsorted(ends))
    order = first.argsort(kind="stable")
    order = order[(ranges.last > first)[order]]
    is_opinion = np.array([span.label == OPINION for span in spans], dtype=bool)[order]
    placed = PlacedSpans(spans, review, number, ranges)
    return placed.where(order[is_opinion]), placed.where(order[~is_opinion])


def set_polarities(targets: PlacedSpans, reading: PolarityResult, only: Mask | None = None) -> None:
    """Write each target's polarity and score into its span, or `only` those of some targets."""
    scores = (reading.scores.round(2) + 0.0).tolist()  # Adding zero turns -0.0 into 0.0.
    rows = zip(targets.spans, _named(reading.polarities), scores, strict=True)
    for span, polarity, score in rows if only is None else compress(rows, only):
        span.polarity, span.score = polarity, score


def links_by_review(
    opinions: PlacedSpans, targets: PlacedSpans, reading: PolarityResult, reviews: int
) -> list[list[Link]]:
    """Turn the shard's links into `Link`s between span indexes, one list for each review."""
    opinion, target = reading.links
    numbers = np.concatenate((targets.number, [WHOLE]))[target].tolist()
    columns = numbers, opinions.number[opinion].tolist(), _named(reading.link_polarities)
    links = [Link(None if t == WHOLE else t, o, p) for t, o, p in zip(*columns, strict=True)]
    edges = opinions.review[opinion].searchsorted(np.arange(reviews + 1)).tolist()
    return [links[low:high] for low, high in pairwise(edges)]


def _named(codes: Indexes) -> list[Polarity]:
    return [POLARITIES[code] for code in codes.tolist()]
