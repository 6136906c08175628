"""Finds the labels in a corpus that a tagger finds hardest to believe."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from ..corpora import Review, Span, span_errors
from ..corpora.iob import resolve_overlaps
from ..corpora.scores import SpanError
from ..corpora.shards import shards
from ..nets.threads import one_thread
from .examples import span_edges
from .folds import deal_folds, train_on
from .settings import Settings
from .tagger import Tagger

FOLDS = 4
# Well short of the default: a tagger that stops early has not yet learned the corpus's slips.
_FOLD_SETTINGS = Settings(training_tokens=300_000)
# More text than this slows each fold and hardly changes the ranking.
_FOLD_CHARACTERS = 1_500_000


class Doubt(NamedTuple):
    review: Review
    # From the corpus's side: `missed` is a span that it lacks, and `predicted` is the suggestion.
    error: SpanError
    # The logarithm, to base 10, of how much likelier the tagger finds its own reading.
    strength: float


def find_doubts(tagger: Tagger, reviews: Sequence[Review]) -> Iterator[Doubt]:
    """The reviews say what they mark. The tagger must not have been trained on them."""
    for shard in shards(reviews):
        with one_thread():
            # Cut at the spans' edges, or a span inside a token would always look wrong.
            features = tagger.featurizer(tagger.observer(shard, span_edges(shard)))
            decoded = tagger.decode(features)
        tokens = features.tokens
        first, stop, label = decoded.spans.T
        limits = np.searchsorted(first, tokens.text_bounds)
        for number, review in enumerate(shard):
            own = slice(*limits[number : number + 2])
            starts, ends = tokens.start[first[own]].tolist(), tokens.end[stop[own] - 1].tolist()
            names = [tagger.labels[each] for each in label[own]]
            found = list(map(Span, starts, ends, names))
            part = slice(*tokens.text_bounds[number : number + 2])
            beliefs = _Beliefs(
                decoded.marginals[part], tokens.start[part], tokens.end[part], tagger.labels
            )
            for error in _differences(review, found, tagger.labels):
                yield Doubt(review, error, beliefs.strength(error, review.marked or ()))


def cross_validated_doubts(
    reviews: Sequence[Review],
    corpus: Sequence[Review],
    seed: int,
    advance: Callable[[float], None],
) -> Iterator[Doubt]:
    """Judge `reviews`, which are part of `corpus`, each by a new tagger that never saw it."""
    wanted = {review.id for review in reviews}
    for rest, held in deal_folds(corpus, FOLDS, seed):
        if judged := [review for review in held if review.id in wanted]:
            before = np.cumsum([0, *(len(review.text) for review in rest[:-1])])
            enough = rest[: np.searchsorted(before, _FOLD_CHARACTERS)]
            yield from find_doubts(train_on(enough, _FOLD_SETTINGS, seed), judged)
        advance(1)


def _differences(review: Review, found: list[Span], known: list[str]) -> list[SpanError]:
    """A tagger can say nothing of labels that it does not know, nor of a span inside another."""
    spans = review.spans or []
    marked = [label for label in review.marked or () if label in known]
    flat = [span for span in resolve_overlaps(spans) if span.label in marked]
    kept = set(map(id, flat))
    beyond = [span for span in spans if id(span) not in kept]
    errors = span_errors(replace(review, spans=flat, marked=marked), replace(review, spans=found))
    return [
        error
        for error in errors
        if not any(
            span and span.start < other.end and other.start < span.end
            for span in (error.gold, error.predicted)
            for other in beyond
        )
    ]


class _Beliefs(NamedTuple):
    """One review's marginals, (tokens, tags), with its tokens' edges."""

    marginals: NDArray[np.float32]
    starts: NDArray[np.intp]
    ends: NDArray[np.intp]
    labels: list[str]

    def strength(self, error: SpanError, marked: Sequence[str]) -> float:
        edges = [at for span in (error.gold, error.predicted) if span for at in self._range(span)]
        place = range(min(edges), max(edges))
        # Outside all spans, a token may still have a label that nobody looked for.
        outside = np.repeat([True, *(name not in marked for name in self.labels)], 2)[1:]
        suggested, given = (self._belief(one, place, outside) for one in (error[2], error[1]))
        return float(np.log10(suggested / given))

    def _belief(self, span: Span | None, place: range, outside: NDArray[np.bool_]) -> float:
        """A reading is no likelier than its least likely token."""
        chances = self.marginals[place.start : place.stop] @ outside
        if span:
            first, stop = self._range(span)
            tags = 2 * self.labels.index(span.label) + 1 + (np.arange(first, stop) > first)
            own = self.marginals[np.arange(first, stop), tags]
            chances[first - place.start : stop - place.start] = own
        return max(float(chances.min(initial=1)), 1e-30)

    def _range(self, span: Span) -> tuple[int, int]:
        return (
            int(np.searchsorted(self.ends, span.start, side="right")),
            int(np.searchsorted(self.starts, span.end)),
        )
