"""Scores a sentiment model on reviews with ratings or labels."""

from collections.abc import Sequence
from contextlib import closing
from functools import partial
from os import fspath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from goldspan.corpora import GoldspanError, Location, ReadOptions, Review, as_inputs, protect_inputs
from goldspan.corpora.files.inputs import input_paths
from goldspan.corpora.notes import Tell, note, telling
from goldspan.corpora.options import DEFAULT_OPTIONS
from goldspan.corpora.ratings.values import ScaleLike
from goldspan.corpora.shards import warm_up
from goldspan.reports.wording import describe_inputs
from goldspan.syntax.language_filter import keep_read
from goldspan.train.sentiment.labels import Column, likely_label_columns, read_targets, readable
from goldspan.train.sentiment.method import NO_CLASS, Predictions
from goldspan.train.sentiment.model import SentimentModel
from goldspan.train.sentiment.scoring import SentimentEvaluation, SentimentScores, score_sentiment
from goldspan.train.sentiment.training_data import text_keys
from goldspan.workflows.runtime.devices import usable_workers
from goldspan.workflows.runtime.pools import map_shards
from goldspan.workflows.runtime.progress import progress_bar

from .train import load_reviews, load_sentiment

NO_VALUE = "(none)"


@telling
def evaluate_sentiment(
    data: Any,
    model: Location | SentimentModel,
    *,
    by: str | Sequence[str] = (),
    label_column: str | None = None,
    scale: ScaleLike | None = None,
    keep_seen: bool = False,
    html: Location | None = None,
    options: ReadOptions = DEFAULT_OPTIONS,
    workers: int | None = None,
    device: str = "auto",
    progress: bool = False,
    tell: Tell | None = None,
) -> SentimentEvaluation:
    """Score a sentiment model on reviews that have ratings or labels.

    `data` is one or more paths, a DataFrame, dicts or Reviews.
    `model` is a SentimentModel or its folder.
    `by` names columns whose values are also scored one by one.
    `label_column` names the column of true classes. By default it is that of training.
    `scale` is the range of what the classes come from, such as "1-5".
    `keep_seen` also scores the texts that the model was trained on. Otherwise they are left out,
        unless there are no others.
    `html` is a file to write the scores into, as a page.
    `options` says how to read the files and which columns hold what.
    `workers` is the number of processes.
    `device` is where the neural methods run, such as "cpu" or "cuda".
    `progress` shows a bar on stderr.
    `tell` is called with each note, in place of the `goldspan` logger.
    """
    paths = input_paths(data := as_inputs(data))
    if html is not None and (read := paths + input_paths([model])):
        protect_inputs(read, html)
    model = load_sentiment(model, device=device)
    reviews, card = load_reviews(data, options, model.method.reads_spans), model.card
    if not reviews:
        raise GoldspanError("There are no reviews to score.")
    reviews = list(keep_read(model.reads, reviews))
    label_column = label_column or _label_column(model, reviews, options)
    label = Column.named(label_column, options) if label_column else None
    expected = card.verdict_scale if label_column == card.label_column else card.task.scale
    targets = read_targets(reviews, label, scale, expected=expected)
    groupings = {
        name: Column.named(name, options).require(reviews, "--by")
        for name in ([by] if isinstance(by, str) else by)
    }
    if (summary := model.summary(options)) and not any(summary.values(reviews)):
        note(f"The model also reads the column {summary.name}, which these reviews lack.")

    examples = targets.examples(readable(reviews, summary, False), card.task.classes)
    written = np.array([bool(text.strip()) for text in examples.texts])
    labelled = np.array([value is not None for value in targets.verdicts.values])
    seen = written & labelled & np.isin(text_keys(reviews), model.trained_on)
    keep_seen = keep_seen or np.array_equal(seen, written & labelled)
    rows = np.flatnonzero(written & labelled & (keep_seen | ~seen))
    if not len(rows):
        raise GoldspanError("No review has both a text and a rating or label to score against.")
    examples = examples.take(rows)
    probabilities, predicted_ratings = _predict_in_workers(
        model, [reviews[row] for row in rows], options, workers, progress
    )
    own, trained = targets.ratings.scale, card.task.scale
    if predicted_ratings is None or own is None or trained is None or own.high == 1 != trained.high:
        predicted_ratings = None  # Verdicts such as `fresh` are no ratings to be near to.
    elif own.high != trained.high:
        predicted_ratings = np.interp(
            predicted_ratings, (trained.low, trained.high), (own.low, own.high)
        )

    def score(at: NDArray[np.intp]) -> SentimentScores:
        predicted = Predictions(
            probabilities[at], None if predicted_ratings is None else predicted_ratings[at]
        )
        return score_sentiment(
            card.task.classes, examples.labels[at], examples.ratings[at], predicted
        )

    left_out = {
        "reviews without text": ~written,
        f"reviews without a {'label' if label else 'rating'}": written & ~labelled,
        "neutral reviews, in the figures for the two classes": examples.labels == NO_CLASS,
    }
    result = SentimentEvaluation(
        method=card.method,
        label_column=label_column,
        summary_column=card.summary_column,
        overall=score(np.arange(len(rows))),
        by={
            name: {key: score(at) for key, at in _groups([values[row] for row in rows]).items()}
            for name, values in groupings.items()
        },
        trained_on=int(seen.sum()),
        trained_on_scored=bool(keep_seen and seen.any()),
        left_out={reason: int(at.sum()) for reason, at in left_out.items() if at.any()},
    )
    if html is not None:
        from goldspan.reports.sentiment import write_sentiment_page

        source = describe_inputs([fspath(path) for path in paths]) or "the reviews given"
        write_sentiment_page(fspath(html), result, source)
    return result


def _label_column(model: SentimentModel, reviews: list[Review], options: ReadOptions) -> str | None:
    """Choose the column of true classes: the model's own, if these reviews have it."""
    name = model.card.label_column
    if name and any(each is not None for each in Column.named(name, options).values(reviews)):
        return name
    likely = likely_label_columns(reviews)
    other = likely[0] if len(likely) == 1 and all(r.rating is None for r in reviews) else None
    if name:
        note(f"These reviews lack the column {name}, so {other or 'the rating'} gives the classes.")
    return other


def _predict_in_workers(
    model: SentimentModel,
    reviews: list[Review],
    options: ReadOptions,
    workers: int | None,
    progress: bool,
) -> Predictions:
    job, parts = partial(model.predict_proba, options=options), []
    warm_up(job)
    if model.tagging:
        workers = model.tagging.max_workers or workers
    with (
        progress_bar("Reviews", len(reviews), show=progress) as advance,
        closing(map_shards(job, reviews, usable_workers(workers))) as results,
    ):
        for part in results:
            parts.append(part)
            advance(len(part.probabilities))
    ratings = [part.ratings for part in parts if part.ratings is not None]
    probabilities = np.concatenate([part.probabilities for part in parts])
    return Predictions(probabilities, np.concatenate(ratings) if ratings else None)


def _groups(values: list[Any]) -> dict[str, NDArray[np.intp]]:
    """Map each value to its rows. A review whose value is a list is in each entry's group."""
    groups: dict[str, list[int]] = {}
    for row, value in enumerate(values):
        entries = value if isinstance(value, list) and value else [value]
        names = ("" if each in (None, []) else str(each).strip() for each in entries)
        for name in dict.fromkeys(names):
            groups.setdefault(name or NO_VALUE, []).append(row)
    ranked = sorted(groups, key=lambda name: (-len(groups[name]), name))
    return {name: np.array(groups[name]) for name in ranked}
