"""Gives the spans of a general tagger or pack the labels of a user's schema, with no gold."""

from collections.abc import Collection, Sequence

import numpy as np
from msgspec.structs import replace

from goldspan.corpora import Link, Review, Span
from goldspan.corpora.mentions import normal_term
from goldspan.corpora.schema import Schema
from goldspan.train.aspects.spellings import term_key

from .embedders import WORDS, embed
from .matcher import Matcher, phrases_of
from .passages import OPINION, Passage
from .topics import DEFINES_WHOLE, NAMES_WHOLE, rival_cosines

FEATURE = "Feature"
# A schema's label with one of these names takes the Features that fit no other.
_CATCH_ALLS = ("feature", "other")
# A Feature whose best score is lower fits no label. Word vectors give unrelated words higher scores
# than the multilingual encoder does.
_LEAST_IN_ENGLISH, _LEAST_MULTILINGUAL = 3.0, 0.5
# In English a label's cosine may also be at most this much lower than that of a common topic.
_RIVAL_MARGIN = 0.1


class Relabeller:
    """Call it on tagged reviews to leave them with the labels of `schema` and no others.

    A span whose label the schema has, in any letter case, keeps it. A Feature gets the label whose
    name, description and examples it fits best, out of those that the spans' source did not look
    for. If it fits none, it gets the label named Other or Feature, or else is dropped. A word for
    the whole, such as `hotel`, fits only a label for the whole, and an example always gets its
    label. Any other span is dropped. `encoder` is as for `Matcher`.

    >>> from goldspan.corpora import Span
    >>> from goldspan.corpora.schema import load_schema
    >>> relabel = Relabeller(load_schema({"labels": ["Room", "Staff"]}))
    >>> review = Review(id="1", text="A rude receptionist.", spans=[Span(7, 19, "Feature")])
    >>> relabel([review])[0].spans[0].label
    'Staff'
    """

    def __init__(self, schema: Schema, *, encoder: bool = False) -> None:
        self.labels = list(schema.labels)
        self._spelling = {name.casefold(): name for name in self.labels}
        self._catch_all = next(filter(None, map(self._spelling.get, _CATCH_ALLS[::-1])), None)
        self._wanted = {
            name: definition
            for name, definition in schema.labels.items()
            if name.casefold() not in (OPINION.casefold(), *_CATCH_ALLS)
        }
        self._examples = {
            _key(example): name
            for name, definition in schema.labels.items()
            for example in (name, *definition.examples)
            if name != OPINION
        }
        phrases = {name: phrases_of(name, each) for name, each in self._wanted.items()}
        self._for_wholes = [n for n in phrases if any(map(DEFINES_WHOLE.search, phrases[n]))]
        self._name_wholes = {n for n in phrases if any(map(NAMES_WHOLE.search, phrases[n]))}
        self.matcher = Matcher(self._wanted, encoder=encoder) if self._wanted else None

    def __call__(self, reviews: Sequence[Review]) -> list[Review]:
        """Return copies of the reviews. Polarity and the links between the kept spans stay."""
        matched = self._match(reviews)
        return [
            self._relabelled(review, matched.get(number, {}))
            if review.spans is not None
            else review
            for number, review in enumerate(reviews)
        ]

    def describe(self, given: Collection[str]) -> list[str]:
        """Say what becomes of the spans of a source that looks for the labels `given`."""
        lines = []
        if FEATURE in given and (open_ := [name for name in self._wanted if name not in given]):
            rest = "is left out. A label named Other would keep it"
            lines.append(
                f"Each aspect gets the label that it fits best, of {', '.join(open_)}. One "
                f"that fits none {f'is {self._catch_all}' if self._catch_all else rest}."
            )
        lost = [name for name in given if name.casefold() not in self._spelling]
        if lines or self._catch_all:
            lost = [name for name in lost if name != FEATURE]
        if lost:
            advice = " Name the label for the words that judge Opinion." * (OPINION in lost)
            lines.append(f"The schema has no {', '.join(lost)}, so none is marked.{advice}")
        return lines

    def _match(self, reviews: Sequence[Review]) -> dict[int, dict[int, str | None]]:
        """Return the label of each Feature, by the indexes of its review and its span."""
        numbers = [n for n, review in enumerate(reviews) if self.open_labels(review)]
        if not numbers or self.matcher is None:
            return {}
        own = [reviews[number] for number in numbers]
        # A label says what a thing is, so only its words are read, and not what is said about it.
        passages = [
            Passage(number, index, span.start, span.end, term, term, term, term)
            for number, review in enumerate(own)
            for index, span in enumerate(review.spans or ())
            if span.label == FEATURE and (term := review.text[span.start : span.end])
        ]
        allowed = [self.open_labels(review) for review in own]
        scores = self.matcher.scores(own, passages)
        english = np.array(list(map(self.matcher.is_english, own)))[[p.review for p in passages]]
        fits = scores >= np.where(english, _LEAST_IN_ENGLISH, _LEAST_MULTILINGUAL)[:, None]
        if english.any():
            terms = embed([passage.term for passage in passages], WORDS)
            near = self.matcher.nearness(terms) + _RIVAL_MARGIN >= rival_cosines(terms)[:, None]
            fits &= near | ~english[:, None]
        matched: dict[int, dict[int, str | None]] = {}
        for passage, row, fit in zip(passages, scores.tolist(), fits.tolist(), strict=True):
            names, open_ = self.matcher.names, allowed[passage.review]
            best = max(map(names.index, open_), key=row.__getitem__)
            label = names[best] if fit[best] else self._catch_all
            if NAMES_WHOLE.search(passage.term) and label not in self._name_wholes:
                label = next((n for n in self._for_wholes if n in open_), self._catch_all)
            label = self._examples.get(_key(passage.term), label)
            matched.setdefault(numbers[passage.review], {})[passage.span or 0] = label
        return matched

    def open_labels(self, review: Review) -> list[str]:
        """List the labels that a review's Features may get: those that were not looked for."""
        found = {span.label for span in review.spans or ()}
        if FEATURE not in found:
            return []
        looked_for = {name.casefold() for name in found.union(review.marked or ())}
        return [name for name in self._wanted if name.casefold() not in looked_for]

    def _relabelled(self, review: Review, matched: dict[int, str | None]) -> Review:
        spans: list[Span] = []
        places: dict[int | None, int | None] = {None: None}
        for index, span in enumerate(review.spans or ()):
            label = self._spelling.get(span.label.casefold())
            if span.label == FEATURE:
                label = matched.get(index, label or self._catch_all)
            if label:
                places[index] = len(spans)
                spans.append(replace(span, label=label))
        links = [
            Link(places[link.target], opinion, link.polarity)
            for link in review.links or ()
            if link.target in places and (opinion := places.get(link.opinion)) is not None
        ]
        has_links = review.links is not None and OPINION in self.labels
        return replace(
            review, spans=spans, links=links if has_links else None, marked=self.labels.copy()
        )


def _key(term: str) -> str:
    return term_key(normal_term(term))
