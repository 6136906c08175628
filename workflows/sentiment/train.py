"""Trains and loads the models that classify the sentiment of whole reviews."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from goldspan.corpora import (
    GoldspanError,
    Location,
    ReadOptions,
    Review,
    as_inputs,
    read_reviews,
)
from goldspan.corpora.files.inputs import input_paths
from goldspan.corpora.files.locations import local_path
from goldspan.corpora.notes import Tell, telling
from goldspan.corpora.one_answer import first_answers
from goldspan.corpora.options import DEFAULT_OPTIONS
from goldspan.corpora.ratings.values import CLASSES, ScaleLike
from goldspan.syntax.language_filter import main_languages
from goldspan.train.sentiment.method import Run, Task
from goldspan.train.sentiment.model import (
    SentimentCard,
    SentimentModel,
    check_destination,
    load_model,
    stored_settings,
)
from goldspan.train.sentiment.registry import DEFAULT_METHOD, find_method
from goldspan.train.sentiment.training_data import TrainingData, make_training_data
from goldspan.workflows.ensure_tagged import Tagging
from goldspan.workflows.runtime.devices import find_device
from goldspan.workflows.runtime.progress import progress_bar
from goldspan.workflows.sources import Model, Rules


@telling
def train_sentiment(
    data: Any,
    out: Location | None = None,
    *,
    method: str = DEFAULT_METHOD,
    classes: int | None = None,
    label_column: str | None = None,
    summary_column: str | None = None,
    scale: ScaleLike | None = None,
    settings: Mapping[str, Any] | None = None,
    rules: "Rules | None" = None,
    tagger: "Model | None" = None,
    seed: int = 0,
    device: str = "auto",
    workers: int | None = None,
    options: ReadOptions = DEFAULT_OPTIONS,
    progress: bool = False,
    tell: Tell | None = None,
) -> SentimentModel:
    """Train a model that predicts a whole review's sentiment, and its rating if there are any.

    `data` is one or more paths, a DataFrame, dicts or Reviews.
    `out` is a folder to write the model into. With None it is only returned.
    `method` is "stacked", "tfidf", "aspects", "edtcnet" or "encoders".
    `classes` is 2 or 3. By default there are 3 if one review in a hundred is neutral.
    `label_column` names the column of classes. By default they come from the ratings.
    `summary_column` names a headline to read with the text.
    `scale` is the range of what the classes come from, such as "1-5". By default it is inferred.
    `settings` changes the method's hyperparameters, by name.
    `rules` (a pack) or `tagger` (a folder) marks the spans for the method "aspects".
    `seed` fixes the random draws.
    `device` is where the neural methods and a tagger run, such as "cpu" or "cuda".
    `workers` is the number of processes that mark spans.
    `options` says how to read the files and which columns hold what.
    `progress` shows a bar on stderr.
    `tell` is called with each note, in place of the `goldspan` logger.
    """
    kind = find_method(method)
    kind.configured(Task(CLASSES[2]), settings)  # A wrong setting fails before any reading.
    check_tagging(method, rules or tagger)
    data = as_inputs(data)
    if out is not None:
        check_destination(local_path(out), map(Path, input_paths(data)))
    target = find_device(device, encoder=kind.has_encoder)
    tagging = Tagging(rules, tagger, device=device, workers=workers, progress=progress)
    if out is not None:
        tagging.check_savable()
    training = read_training_data(
        data, kind.reads_spans, options, classes, label_column, summary_column, scale
    )
    if kind.reads_spans:
        training = tag_training_data(training, tagging)
    with progress_bar("Training", 100, show=progress) as advance:
        shown = 0.0

        def on_step(done: float) -> None:
            nonlocal shown
            advance(100 * (done - shown))
            shown = done

        model = fit_sentiment(training, method, settings, Run(seed, target, on_step), tagging)
    if out is not None:
        model.save(out)
    return model


def check_tagging(method: str, named: object) -> None:
    """Refuse a pack or tagger, `named`, if the method reads no spans."""
    if named and not find_method(method).reads_spans:
        raise GoldspanError(
            f"The method {method} reads no spans. Leave out --rules and --model, "
            "or give --method aspects."
        )


def read_training_data(
    data: Any,
    spans: bool,
    options: ReadOptions,
    classes: int | None,
    label_column: str | None,
    summary_column: str | None,
    scale: ScaleLike | None,
) -> TrainingData:
    """Read what training and tuning learn from. `spans` keeps the reviews' spans."""
    return make_training_data(
        load_reviews(data, options, spans),
        classes=classes,
        label_column=label_column,
        summary_column=summary_column,
        scale=scale,
        spans=spans,
        options=options,
    )


def tag_training_data(training: TrainingData, tagging: Tagging) -> TrainingData:
    """Mark the examples' spans, and freeze `tagging`, so that new reviews are tagged alike."""
    reviews = training.examples.reviews
    tagged = list(tagging.fit(reviews)(reviews))
    return replace(training, examples=replace(training.examples, reviews=tagged))


def fit_sentiment(
    training: TrainingData,
    method: str,
    settings: Mapping[str, Any] | None,
    run: Run,
    tagging: Tagging | None = None,
) -> SentimentModel:
    """Fit the method on the training data, with a dev part cut from it, and make the model."""
    fitted = find_method(method).configured(training.task, settings)
    train, dev = training.split(run.seed)
    fitted.fit(train.examples, dev.examples, run)
    labels = training.examples.labels
    card = SentimentCard(
        method=method,
        settings=stored_settings(fitted),
        task=training.task,
        label_column=training.label_column,
        summary_column=training.summary_column,
        verdict_scale=training.verdict_scale,
        seed=run.seed,
        reviews={name: int(np.sum(labels == n)) for n, name in enumerate(training.task.classes)},
        languages=main_languages(training.examples.reviews),
    )
    if tagging is not None:
        # From here on it is given one shard at a time, inside a worker.
        tagging.workers, tagging.progress = 1, False
        tagging.counts_languages = False
    spans = tagging if fitted.reads_spans else None
    return SentimentModel(card, fitted, np.unique(training.keys), spans, training.left_out)


def load_sentiment(model: Location | SentimentModel, *, device: str = "auto") -> SentimentModel:
    """Open the folder `model`, which `train_sentiment` wrote. A loaded model is returned as it is.

    `device` is where the neural methods and a tagger run, such as "cpu" or "cuda".
    """
    if isinstance(model, SentimentModel):
        return model
    return load_model(Path(model), partial(find_device, device), partial(_shard_tagging, device))


def _shard_tagging(device: str, folder: Path) -> Tagging:
    tagging = Tagging.load(folder, device=device, workers=1)
    tagging.counts_languages = False
    return tagging


def load_reviews(data: Any, options: ReadOptions, spans: bool) -> list[Review]:
    """Read all of `data`, and take only the first of several people's answers to a review."""
    return list(first_answers(read_reviews(data, options, keep_spans=spans)))
