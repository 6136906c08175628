"""Chooses spans by their label, polarity, category, source and confidence."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from .errors import GoldspanError
from .record import Review

_PLURALS = {
    "label": "labels",
    "polarity": "polarities",
    "category": "categories",
    "source": "sources",
}
_MOST_NAMES = 30


class SpanFilter:
    """Passes a span that has one of the `wanted` values of each facet, in any letter case.

    Its confidence must be from `low` to `high`, if either is given.
    """

    def __init__(
        self, wanted: Mapping[str, Collection[str]], low: float | None, high: float | None
    ) -> None:
        self._wanted = {
            facet: {name.casefold() for name in names} for facet, names in wanted.items() if names
        }
        self._bounded = low is not None or high is not None
        self._low, self._high = low or 0.0, 1.0 if high is None else high
        if not 0 <= self._low <= self._high <= 1:
            raise GoldspanError(
                f"no confidence is from {self._low:g} to {self._high:g}. "
                "The bounds lie from 0 to 1, and the minimum is the lower."
            )
        # What the reviews had, until one passes.
        self._seen: defaultdict[str, set[str]] = defaultdict(set)
        self._confidences: set[float] = set()
        self._passed = False

    def __bool__(self) -> bool:
        return bool(self._wanted or self._bounded)

    def select(self, review: Review) -> list[int] | None:
        """Return the indexes of the spans that pass, or None if nothing in the review does.

        A category that no word names passes too, so the list may be empty.
        """
        spans, passing = review.spans or [], []
        for number, facets in enumerate(span_facets(review)):
            confidence = spans[number].confidence if number < len(spans) else None
            if not self._passed:
                self._remember(facets, confidence)
            inside = confidence is not None and self._low <= confidence <= self._high
            if (inside or not self._bounded) and all(
                any(name.casefold() in names for name in facets.get(facet, ()))
                for facet, names in self._wanted.items()
            ):
                passing.append(number)
        self._passed |= bool(passing)
        return [number for number in passing if number < len(spans)] if passing else None

    def describe_seen(self) -> str:
        """Say which values the reviews had instead, for when none has passed."""
        sentences = []
        for facet in self._wanted:
            names = sorted(self._seen[facet])
            listed = ", ".join(names[:_MOST_NAMES]) + " and more" * (len(names) > _MOST_NAMES)
            sentences.append(
                f"The {_PLURALS[facet]} are {listed}." if names else f"No span has a {facet}."
            )
        if self._bounded and (seen := self._confidences):
            sentences.append(f"The confidences are from {min(seen):g} to {max(seen):g}.")
        elif self._bounded:
            sentences.append("No span has a confidence.")
        return " ".join(sentences)

    def _remember(self, facets: Mapping[str, Collection[str]], confidence: float | None) -> None:
        for facet in self._wanted:
            self._seen[facet].update(facets.get(facet, ()))
        if confidence is not None:
            self._confidences.add(confidence)


def span_facets(review: Review) -> Iterator[dict[str, Collection[str]]]:
    """Yield the values that filters look at, for each span and then each category of a review.

    A span without a polarity has those of its links. `facets` in reviews.js does the same.
    """
    linked: defaultdict[int | None, set[str]] = defaultdict(set)
    for link in review.links or ():
        for end in (link.target, link.opinion) if link.polarity else ():
            linked[end].add(str(link.polarity))
    for number, span in enumerate(review.spans or ()):
        yield {
            "label": [span.label],
            "polarity": [span.polarity] if span.polarity else linked.get(number, ()),
            "category": [span.category] if span.category else (),
            "source": [*filter(None, [span.source]), *(span.votes or ())],
        }
    for each in review.aspect_categories or ():
        yield {"category": [each.category], "polarity": [each.polarity] if each.polarity else ()}
