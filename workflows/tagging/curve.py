"""Measures how a tagger's F1 grows with the corpus."""

from collections.abc import Mapping
from itertools import pairwise
from os import fspath
from pathlib import Path
from typing import Any

import numpy as np

from goldspan.annotate.agreement.bootstrap import Estimate
from goldspan.annotate.arrays import Floats
from goldspan.annotate.selection_source import is_chosen
from goldspan.corpora import GoldspanError, Location, Review, protect_inputs
from goldspan.corpora.notes import Tell, note, telling
from goldspan.corpora.options import DEFAULT_OPTIONS, ReadOptions
from goldspan.corpora.shards import shards
from goldspan.reports.curve import Curve, Point, write_curve_page
from goldspan.reports.wording import describe_inputs
from goldspan.train.analysis.folds import count_with_spans, stratified_folds, train_on
from goldspan.train.tagger.model import Tagger
from goldspan.train.tagger.start import choose_start
from goldspan.workflows.f1_intervals import f1_counts, f1_gain, f1_interval
from goldspan.workflows.runtime.progress import progress_bar

from .reading import is_path, listed, read_corpus

_FOLDS = 4
# Of the reviews outside a fold.
_SHARES = (1 / 8, 1 / 4, 1 / 2, 1)
_FEWEST_WITH_SPANS, _FEWEST_SCORED = 32, 10


@telling
def learning_curve(
    corpora: Any,
    *,
    html: str | Path | None = None,
    start: Location | None = None,
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    options: ReadOptions = DEFAULT_OPTIONS,
    progress: bool = False,
    tell: Tell | None = None,
) -> Curve:
    """Cross-validate taggers on growing parts of `corpora`, and measure what each step gains.

    Reviews that a model chose are trained on, but only the others are scored. `html` gets the
    chart. The other arguments are those of `train_tagger`.
    """
    corpora = listed(corpora)
    paths = [fspath(each) for each in corpora if is_path(each)]
    if html is not None:
        protect_inputs(paths, html)
    corpus = read_corpus(corpora, options)
    corpus.report()
    reviews = corpus.gold
    if silver := len(corpus.reviews) - len(reviews):
        note(
            f"Left out {silver:,} silver reviews, since a curve measures what people's labels add."
        )
    _check_size(reviews)
    chosen, first = choose_start(corpus, start, preset, None, settings)
    if first:
        note(f"Every tagger starts from the model {first.name}.")
    sizes = np.zeros((len(_SHARES), _FOLDS))
    by_fold: list[list[Floats]] = [[] for _ in _SHARES]
    with progress_bar("Training", sizes.size, show=progress) as advance:
        for fold, (rest, held) in enumerate(stratified_folds(reviews, _FOLDS, seed, is_chosen)):
            scored = [review for review in held if not is_chosen(review)]
            for point, share in enumerate(_SHARES):
                part = _head(rest, share)
                by_fold[point].append(_count(train_on(part, chosen, seed + fold, first), scored))
                sizes[point, fold] = len(part)
                advance(1)
    counts = [np.concatenate(each) for each in by_fold]
    gains = [Estimate(), *(f1_gain(*pair, seed) for pair in pairwise(counts))]
    points = [
        Point(round(size), f1_interval(own, seed), gain)
        for size, own, gain in zip(sizes.mean(1), counts, gains, strict=True)
    ]
    curve = Curve(reviews=len(reviews), scored=len(counts[0]), folds=_FOLDS, points=points)
    if html is not None:
        write_curve_page(curve, html, describe_inputs(paths))
    return curve


def _check_size(reviews: list[Review]) -> None:
    if (count := count_with_spans(reviews)) < _FEWEST_WITH_SPANS:
        raise GoldspanError(
            f"A learning curve needs {_FEWEST_WITH_SPANS} different reviews with spans, and the "
            f"corpus has {count}. At this size, more reviews are sure to help."
        )
    if (count := count_with_spans([r for r in reviews if not is_chosen(r)])) < _FEWEST_SCORED:
        raise GoldspanError(
            f"Only reviews drawn at random can be scored, and {count} of those have spans; a curve "
            f"needs {_FEWEST_SCORED}. Open a round without --model, or with a larger --random."
        )


def _head(reviews: list[Review], share: float) -> list[Review]:
    size = round(share * len(reviews))
    while count_with_spans(reviews[:size]) < 2:  # Many copies of one review may come first.
        size += 1
    return reviews[:size]


def _count(tagger: Tagger, reviews: list[Review]) -> Floats:
    return f1_counts(
        reviews, (one for shard in shards(reviews) for one in tagger.annotate(shard)[0])
    )
