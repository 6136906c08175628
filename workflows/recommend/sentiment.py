"""Gives reviews the scores of a sentiment model, which then stand for their sentiment."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import structs

from goldspan.corpora import GoldspanError, Location, ReadOptions, Review, read_reviews
from goldspan.corpora.interactions.read import Interactions
from goldspan.corpora.notes import note
from goldspan.corpora.readers.plain.tuples import holds_tuples
from goldspan.corpora.shards import shards
from goldspan.recommend.core.build import SENTIMENT
from goldspan.train.sentiment.model import CLASS, SCORE, SentimentModel

Sentiment = SentimentModel | Location | Mapping[str, float]
UNSCORED = "reviews with text but no sentiment score, for which their spans' polarity counts"
TAUGHT = "reviews that the sentiment model was trained on, so that it knows their verdicts"


def with_sentiment(
    found: Interactions, sentiment: Sentiment | None, options: ReadOptions
) -> Interactions:
    """Return the reviews with their scores. With None, those of `sentiment predict` are used."""
    reviews, notes = found.reviews, Counter(found.notes)
    if sentiment is None:
        if not any(each.meta and each.meta.get(CLASS) for each in reviews):
            return found
        note(f"The reviews' sentiment is that of their column {SCORE}.")
        sentiment = SCORE
    if isinstance(sentiment, Mapping):
        scores = [sentiment.get(each.id) for each in reviews]
    elif isinstance(sentiment, SentimentModel) or Path(sentiment).is_dir():
        scores = _predicted(sentiment, reviews, options, notes)
    elif Path(sentiment).is_file():
        by_text = {each.text: _cell(each, SCORE) for each in read_reviews(sentiment) if each.text}
        scores = [by_text.get(each.text) for each in reviews]
    else:
        scores = [_cell(each, fspath(sentiment)) for each in reviews]
    if all(score is None for score in scores):
        name = (
            repr(fspath(sentiment)) if isinstance(sentiment, str | PathLike) else "what was given"
        )
        raise GoldspanError(
            f"No review has a sentiment score in {name}. Name a sentiment model's folder, a file "
            "that `goldspan sentiment predict` wrote for these reviews, or a column of scores."
        )
    pairs = list(zip(reviews, scores, strict=True))
    notes += Counter({UNSCORED: sum(bool(each.text) and score is None for each, score in pairs)})
    return replace(found, reviews=[_scored(*pair) for pair in pairs], notes=notes)


def _predicted(
    source: SentimentModel | Location,
    reviews: Sequence[Review],
    options: ReadOptions,
    notes: Counter[str],
) -> list[Any]:
    from goldspan.train.sentiment.training_data import text_keys
    from goldspan.workflows.sentiment.train import load_sentiment

    model = load_sentiment(source)
    rows = [row for row, each in enumerate(reviews) if each.text.strip() and not holds_tuples(each)]
    written = [reviews[row] for row in rows]
    notes[TAUGHT] += int(np.isin(text_keys(written), model.trained_on).sum())
    found = (each.score for shard in shards(written) for each in model.predict(shard, options))
    scores = dict(zip(rows, found, strict=True))
    return [scores.get(row) for row in range(len(reviews))]


def _cell(review: Review, column: str) -> Any:
    value = (review.meta or {}).get(column)
    return None if value == "" else value


def _scored(review: Review, given: Any) -> Review:
    if given is None:
        return review
    try:
        score = float(given)
    except (TypeError, ValueError):
        score = float("inf")
    if abs(score) > 1:
        raise GoldspanError(
            f"The review {review.id} has the sentiment score {given!r}. It must be a number from "
            "-1 (negative) to 1 (positive)."
        )
    return structs.replace(review, meta=(review.meta or {}) | {SENTIMENT: score})
