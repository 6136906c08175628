"""Gives aspects and texts their categories, from descriptions or from what gold has taught."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from goldspan.corpora import Review, Span
from goldspan.corpora.categories import without_categories
from goldspan.corpora.mentions import NAME_LABELS
from goldspan.corpora.record import AspectCategory, Polarity
from goldspan.corpora.schema import Definition
from goldspan.syntax.language import language_of

from .embedders import Vectors, embed
from .matcher import Embedders, Matcher, embed_passages
from .passages import Passage, find_passages

# Gives the spans of some reviews their polarity, as a source's `add_sentiment` does.
Judge = Callable[[list[Review]], tuple[list[Review], object]]

# The kinds of passage: an aspect, and a clause with an Opinion of no aspect, with an aspect, or
# with no span.
ASPECT, IMPLICIT, AROUND_ASPECT, BARE = range(4)
# For each kind, the score that a description must beat.
_LEAST = np.array([1.0, 2.0, 2.0, 2.4], np.float32)
# For each kind, the probability that a learned category must beat. F1 peaks below a half.
_LEAST_PROBABILITY = np.array([0.2, 0.3, 0.3, 0.3], np.float32)
_CHUNK = 2000


@dataclass
class Learned:
    """Holds a multinomial logistic regression over passages, whose last class is "no category".

    `weights` and `bias` act on a passage's vector from the `embedders`. They are added to `prior`
    times the matcher's scores, and to the logit of no category that `none` gives each kind.
    """

    embedders: Embedders
    weights: Vectors
    bias: Vectors
    none: Vectors
    prior: float


@dataclass
class CategoryModel:
    """Chooses among the categories in `definitions`, by them alone or with what it has `learned`.

    `encoder` is as for `Matcher`.
    """

    definitions: Mapping[str, Definition]
    encoder: bool = False
    learned: Learned | None = None

    @cached_property
    def matcher(self) -> Matcher:
        """Return the matcher of the descriptions."""
        return Matcher(self.definitions, encoder=self.encoder)

    def warm_up(self) -> None:
        """Load what a learned model's workers should share."""
        for embedder in self.learned.embedders if self.learned else ():
            embed(["a"], embedder)

    def annotate(self, reviews: list[Review], judge: Judge | None) -> list[Review]:
        """Return copies of the tagged reviews with categories, in place of any that they have.

        `judge` gives the polarity of a clause in which no span has one. A review that has not been
        tagged is returned as it is.
        """
        done = [
            without_categories(review) if review.spans is not None else review for review in reviews
        ]
        tagged = [review for review in done if review.spans is not None]
        passages = category_passages(tagged)
        names, kinds = self.matcher.names, kinds_of(passages)
        chosen = self._choose(tagged, passages, kinds).tolist() if passages else []
        found: list[list[tuple[int, str, Polarity | None]]] = [[] for _ in tagged]
        bare = []
        for passage, kind, code in zip(passages, kinds.tolist(), chosen, strict=True):
            if code < 0:
                continue
            review, own = tagged[passage.review], found[passage.review]
            if passage.span is not None and review.spans:
                span = review.spans[passage.span]
                span.category = names[code]
                own.append((span.start, names[code], span.polarity))
            elif kind != IMPLICIT and any(name == names[code] for _, name, _ in own):
                continue  # The aspects come first, and they say more than a clause can.
            elif (polarity := _clause_polarity(review, passage)) or not judge:
                own.append((passage.start, names[code], polarity))
            else:
                bare.append((passage, names[code]))
        judged = (
            judge([_as_aspect(tagged[p.review], p) for p, _ in bare])[0] if bare and judge else []
        )
        for (passage, name), answer in zip(bare, judged, strict=True):
            polarity = answer.spans[0].polarity if answer.spans else None
            found[passage.review].append((passage.start, name, polarity))
        for review, own in zip(tagged, found, strict=True):
            pairs = dict.fromkeys(each[1:] for each in sorted(own, key=lambda each: each[0]))
            review.aspect_categories = [AspectCategory(*pair) for pair in pairs]
        return done

    def inputs(self, passages: Sequence[Passage], embedders: Embedders) -> tuple[Vectors, Vectors]:
        """Return each passage's vector and its matcher's scores, which `Learned` acts on."""
        if len(passages) > _CHUNK:
            starts = range(0, len(passages), _CHUNK)
            chunks = [self.inputs(passages[at : at + _CHUNK], embedders) for at in starts]
            return np.vstack([each[0] for each in chunks]), np.vstack([each[1] for each in chunks])
        parts = {embedder: embed_passages(passages, embedder) for embedder in embedders}
        vectors = np.hstack([part.sum(1) for part in parts.values()]) / (2 * len(parts) ** 0.5)
        return vectors, self.matcher.logits(passages, parts)

    def _choose(
        self, reviews: list[Review], passages: list[Passage], kinds: NDArray[np.intp]
    ) -> NDArray[np.intp]:
        """Return each passage's category, or -1."""
        if (learned := self.learned) is None:
            scores = self.matcher.scores(reviews, passages)
            return np.where(scores.max(1) > _LEAST[kinds], scores.argmax(1), -1)
        from scipy.special import softmax

        vectors, scores = self.inputs(passages, learned.embedders)
        logits = np.column_stack([learned.prior * scores, learned.none[kinds]])
        shares = softmax(logits + vectors @ learned.weights + learned.bias, 1)[:, :-1]
        return np.where(shares.max(1) > _LEAST_PROBABILITY[kinds], shares.argmax(1), -1)


def category_passages(reviews: Sequence[Review]) -> list[Passage]:
    """Return the passages that may have a category: all but those of people and films."""
    return [
        each
        for each in find_passages(reviews)
        if each.span is None
        or (reviews[each.review].spans or [])[each.span].label not in NAME_LABELS
    ]


def kinds_of(passages: Sequence[Passage]) -> NDArray[np.intp]:
    """Return the kind of each passage, such as `ASPECT`."""
    taken = {(each.review, each.start) for each in passages if each.span is not None}

    def kind(passage: Passage) -> int:
        if passage.span is not None:
            return ASPECT
        if passage.opinions:
            return IMPLICIT
        return AROUND_ASPECT if (passage.review, passage.start) in taken else BARE

    return np.array([kind(each) for each in passages], np.intp)


def _clause_polarity(review: Review, clause: Passage) -> Polarity | None:
    """Return the polarity of a clause's Opinion of no aspect or, failing that, of any in it."""
    spans = review.spans or []
    links = sorted(review.links or (), key=lambda link: link.target is not None)
    placed = [(spans[link.opinion], link.polarity) for link in links]
    placed += [(span, span.polarity) for span in spans]
    inside = (polarity for span, polarity in placed if clause.start <= span.start < clause.end)
    return next(filter(None, inside), None)


def _as_aspect(review: Review, clause: Passage) -> Review:
    """Make a review of a clause's sentence, in which the clause is the one aspect."""
    start = max(clause.sentence.find(clause.clause), 0)
    return Review(
        id=review.id,
        text=clause.sentence,
        # So short a text could be taken for another language.
        language=language_of(review),
        marked=["Feature"],
        spans=[Span(start, start + len(clause.clause), "Feature")],
    )
