"""Finds likely label errors: the places where a tagger most firmly disagrees with a corpus."""

from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from goldspan.corpora import Review, Span, span_errors
from goldspan.corpora.iob import resolve_overlaps, span_edges
from goldspan.corpora.scoring.spans import SpanError
from goldspan.corpora.shards import shards
from goldspan.nets.decoding import Decoded
from goldspan.nets.threads import one_thread
from goldspan.syntax import Tokens
from goldspan.train.tagger.examples import Corpus
from goldspan.train.tagger.model import Tagger
from goldspan.train.tagger.start import choose_start

from .folds import stratified_folds, train_on

FOLDS = 4
# Well short of the default: a tagger that stops early has not yet learned the corpus's slips.
_FOLD_SETTINGS = {"training_tokens": 300_000, "tuned_layers": 0}
# Each fold's tagger learns from this much text at most, which bounds the time.
_FOLD_CHARACTERS, _ENCODER_CHARACTERS = 1_500_000, 100_000


class LabelError(NamedTuple):
    """Holds one place where the tagger and the corpus disagree, and how strongly."""

    review: Review
    # From the corpus's side: `missed` is a span that it lacks, and `predicted` is the suggestion.
    error: SpanError
    # The logarithm, to base 10, of how much likelier the tagger finds its own reading.
    strength: float


def find_label_errors(
    tagger: Tagger, reviews: Sequence[Review], peers: Sequence[Tagger] = ()
) -> Iterator[LabelError]:
    """Yield each place where the tagger's spans differ from a review's own.

    The reviews must say what they mark, and the tagger must not have been trained on them. `peers`
    are taggers with the same labels that may have been. They add no errors, but give half of each
    error's strength, since they easily learn a span that is rare but right, and not a slip.
    """
    for shard in shards(reviews):
        tokens, decoded = _read(tagger, shard)
        marginals = [decoded.marginals, *(_read(peer, shard)[1].marginals for peer in peers)]
        first, stop, label = decoded.spans.T
        limits = np.searchsorted(first, tokens.text_bounds)
        for number, review in enumerate(shard):
            own = slice(*limits[number : number + 2])
            starts, ends = tokens.start[first[own]].tolist(), tokens.end[stop[own] - 1].tolist()
            found = list(map(Span, starts, ends, (tagger.labels[each] for each in label[own])))
            part = slice(*tokens.text_bounds[number : number + 2])
            readings = [
                _ReviewMarginals(each[part], tokens.start[part], tokens.end[part], tagger.labels)
                for each in marginals
            ]
            for error in _differences(review, found, tagger.labels):
                mine, *theirs = (one.strength(error, review.marked or ()) for one in readings)
                yield LabelError(review, error, (mine + fmean(theirs or [mine])) / 2)


def cross_validated_label_errors(
    reviews: Sequence[Review],
    corpus: Sequence[Review],
    seed: int,
    advance: Callable[[float], None],
) -> Iterator[LabelError]:
    """Find label errors in `reviews`, a part of `corpus`, with new taggers that never saw them."""
    wanted, folds = {review.id for review in reviews}, []
    settings, start = choose_start(Corpus(list(corpus)), changes=_FOLD_SETTINGS)
    most = _ENCODER_CHARACTERS if settings.encoder else _FOLD_CHARACTERS
    for rest, held in stratified_folds(corpus, FOLDS, seed):
        if checked := [review for review in held if review.id in wanted]:
            before = np.cumsum([0, *(len(review.text) for review in rest[:-1])])
            enough = rest[: np.searchsorted(before, most)]
            folds.append((train_on(enough, settings, seed, start), checked))
        advance(1)
    for tagger, checked in folds:
        peers = [one for one, _ in folds if one is not tagger and one.labels == tagger.labels]
        yield from find_label_errors(tagger, checked, peers)


@one_thread()
def _read(tagger: Tagger, shard: list[Review]) -> tuple[Tokens, Decoded]:
    # Cut at the spans' edges, or a span inside a token would always look wrong.
    features = tagger.featurizer(tagger.preprocessor(shard, span_edges(shard)))
    return features.tokens, tagger.decode(features)


def _differences(review: Review, found: list[Span], known: list[str]) -> list[SpanError]:
    """Compare spans, leaving out labels that the tagger does not know and spans inside others."""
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


class _ReviewMarginals(NamedTuple):
    """Holds one review's marginals, (tokens, tags), with its tokens' edges."""

    marginals: NDArray[np.float32]
    starts: NDArray[np.intp]
    ends: NDArray[np.intp]
    labels: list[str]

    def strength(self, error: SpanError, marked: Sequence[str]) -> float:
        """Return log10 of the probability of the tagger's tags over that of the corpus's."""
        edges = [at for span in (error.gold, error.predicted) if span for at in self._range(span)]
        place = range(min(edges), max(edges))
        # Outside all spans, a token may still have a label that nobody looked for.
        outside = np.repeat([True, *(name not in marked for name in self.labels)], 2)[1:]
        suggested, given = (
            self._probability(one, place, outside) for one in (error.predicted, error.gold)
        )
        return float(np.log10(suggested / given))

    def _probability(self, span: Span | None, place: range, outside: NDArray[np.bool_]) -> float:
        """Return the probability of the least likely token, if `place` held just this span."""
        probabilities = self.marginals[place.start : place.stop] @ outside
        if span:
            first, stop = self._range(span)
            tags = 2 * self.labels.index(span.label) + 1 + (np.arange(first, stop) > first)
            own = self.marginals[np.arange(first, stop), tags]
            probabilities[first - place.start : stop - place.start] = own
        return max(float(probabilities.min(initial=1)), 1e-30)

    def _range(self, span: Span) -> tuple[int, int]:
        return (
            int(np.searchsorted(self.ends, span.start, side="right")),
            int(np.searchsorted(self.starts, span.end)),
        )
