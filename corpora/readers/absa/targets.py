"""Builds Features, Opinions, links and categories from what data sets say of their targets."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, get_args

from goldspan.corpora.errors import GoldspanError
from goldspan.corpora.quotes import Place
from goldspan.corpora.record import AspectCategory, Link, Polarity, Review, Span

SECOND_CATEGORY = "further categories of one span, kept in `aspect_categories` only"
WORDLESS = "judgements dropped, since they have no target, opinion or category"
OTHER_RELATIONS = "relations dropped, since they do not join an Opinion to its target"

# The label in a unified tag, such as T-POS or B-NEG.
UNIFIED = re.compile(r"(?:T+-)?(POS|NEG|NEU|CON)")
_OPINION = re.compile(r"opinion|sentiment|polar.?expression|op[ni]?$", re.IGNORECASE)
_SpanKey = tuple[int, int, str]
# The indexes of two spans, or None for an end that is no span, and the relation's name.
Relation = tuple[int | None, int | None, str]

POLARITIES: dict[str, Polarity] = {
    name: polarity for polarity in get_args(Polarity) for name in (polarity, polarity[:3])
}
POLARITIES |= {"mixed": "conflict", "very positive": "positive", "very negative": "negative"}


def add_polarity(span: Span, name: str) -> bool:
    """Add the polarity called `name` to a span, and say whether `name` is one."""
    polarity = POLARITIES.get(name.strip().lower())
    if polarity is None:
        return False
    span.polarity = merged_polarity(span.polarity, polarity)
    return True


def merged_polarity(one: Polarity | None, other: Polarity | None) -> Polarity | None:
    """Merge a span's two polarities. Opposites make a conflict, and either replaces neutral."""
    if one in (None, "neutral"):
        return other or one
    return one if other in (None, one, "neutral") else "conflict"


def polarity_named(name: str) -> Polarity:
    """Return the polarity that a name such as `POS` stands for. Another name is refused."""
    if (polarity := POLARITIES.get(name.strip().lower())) is None:
        raise GoldspanError(f"the polarity {name!r:.40} is not positive, negative or neutral.")
    return polarity


class AnnotationBuilder:
    """Gathers one text's aspects, and makes spans, links and categories of them."""

    def __init__(self, warnings: list[str]) -> None:
        self.warnings = warnings
        self._spans: dict[_SpanKey, Span] = {}
        self._links: dict[tuple[_SpanKey | None, Place, Polarity | None], None] = {}
        self._categories: dict[tuple[str, Polarity | None], None] = {}

    def add(
        self,
        target: Place | None,
        opinion: Place | None,
        polarity: Polarity | None,
        category: str | None = None,
        label: str = "Feature",
    ) -> None:
        """Add one aspect. None stands for a target or an opinion that is implicit."""
        if target:
            span = self._span(target, label)
            add_polarity(span, polarity or "")
            span.category = span.category or category
            if category not in (None, span.category):
                self.warnings.append(SECOND_CATEGORY)
        if opinion:
            self._span(opinion, "Opinion")
            self._links[(*target, label) if target else None, opinion, polarity] = None
        if category:
            self._categories[category, polarity] = None
        elif polarity and not (target or opinion):
            self.warnings.append(WORDLESS)

    def fill(self, review: Review, marked: Sequence[str], *, categories: bool = False) -> None:
        """Annotate the review. `marked` and `categories` say what its file looked for."""
        index = {key: position for position, key in enumerate(sorted(self._spans))}
        if marked:
            review.marked, review.spans = list(marked), [self._spans[key] for key in index]
        if "Opinion" in marked:
            review.links = [
                Link(index[target] if target else None, index[*opinion, "Opinion"], sign)
                for target, opinion, sign in self._links
            ]
        if categories or self._categories:
            review.aspect_categories = [AspectCategory(*pair) for pair in self._categories]

    def _span(self, place: Place, label: str) -> Span:
        return self._spans.setdefault((*place, label), Span(*place, label))


def as_features(spans: Sequence[Span]) -> bool:
    """Make Features with polarity of spans whose tags were all unified ones, such as T-POS."""
    found = [UNIFIED.fullmatch(span.label) for span in spans]
    for span, match in zip(spans, found, strict=True) if all(found) else ():
        span.label, span.polarity = "Feature", polarity_named(match[1] if match else "")
    return all(found)


def link_relations(
    labels: Sequence[str], relations: Iterable[Relation], warnings: list[str]
) -> list[dict[str, Any]]:
    """Make links of the relations that join an opinion and another span, in either direction."""
    links = []
    for one, other, name in relations:
        ends = [end for end in (one, other) if end is not None]
        opinions = [end for end in ends if _OPINION.match(labels[end])]
        if len(ends) == 2 and len(opinions) == 1:
            ends.remove(opinions[0])
            polarity = POLARITIES.get(name.strip().lower())
            links.append({"target": ends[0], "opinion": opinions[0], "polarity": polarity})
        else:
            warnings.append(OTHER_RELATIONS)
    return links
