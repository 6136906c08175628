"""Writes reviews with their predicted sentiment."""

import csv
import io
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from os import PathLike
from typing import TYPE_CHECKING, Any, overload

from msgspec import Struct

from goldspan.corpora import (
    Encoded,
    GoldspanError,
    Inputs,
    OutputFormat,
    ReadOptions,
    Review,
    output_format,
    protect_inputs,
    read_reviews,
)
from goldspan.corpora.files.outputs import guarded
from goldspan.corpora.files.spreadsheet import as_cell
from goldspan.corpora.options import DEFAULT_OPTIONS
from goldspan.corpora.results import Result, Results, frame_of
from goldspan.corpora.shards import shards, warm_up
from goldspan.corpora.writers import count_dropped
from goldspan.syntax.language_filter import unread_notes
from goldspan.train.sentiment.model import PREDICTED, Prediction, SentimentModel, with_prediction
from goldspan.workflows.runtime.devices import usable_workers
from goldspan.workflows.runtime.pools import map_shards
from goldspan.workflows.runtime.progress import progress_bar
from goldspan.workflows.runtime.write import token_tables

from .train import load_sentiment

if TYPE_CHECKING:
    from pandas import DataFrame


_FIELDS = ("user", "item", "title", "rating", "time", "text")


class PredictionSummary(Result, Struct):
    """Counts the reviews that were classified, in all and by class."""

    reviews: int
    classes: dict[str, int]
    seconds: float
    notes: dict[str, int]

    def to_frame(self) -> "DataFrame":
        """Return a row for each class, with its number of reviews."""
        return frame_of({"sentiment": str, "reviews": int}, self.classes.items())


@overload
def predict_sentiment(
    inputs: Inputs, out: None = None, model: Any = ..., **options: Any
) -> Results[Prediction]: ...
@overload
def predict_sentiment(
    inputs: Inputs, out: str | PathLike[str], model: Any, **options: Any
) -> PredictionSummary: ...
def predict_sentiment(  # type: ignore[misc]
    inputs: Inputs,
    out: str | PathLike[str] | None = None,
    model: str | PathLike[str] | SentimentModel | None = None,
    *,
    options: ReadOptions = DEFAULT_OPTIONS,
    workers: int | None = None,
    device: str = "auto",
    progress: bool = False,
) -> PredictionSummary | Results[Prediction]:
    """Write the reviews of `inputs` to `out` with their predicted sentiment.

    `inputs` is a path, a DataFrame or a list. Files are streamed, so they may be of any size.
    `out` is a file, whose extension picks the format. The predictions go into `meta`, or into
        columns of their own in a CSV. Without it they are made in this process, and returned.
    `model` is a SentimentModel or its folder.
    `options` says how to read the files and which columns hold what.
    `workers` is the number of processes.
    `device` is where the neural methods run, such as "cpu" or "cuda".
    `progress` shows a bar on stderr.
    """
    if model is None:
        raise GoldspanError("Name a sentiment model: model=FOLDER. `train_sentiment` makes one.")
    inputs = guarded(inputs, out)
    if out is None:
        return load_sentiment(model, device=device)(inputs, options)
    began, chosen = time.perf_counter(), output_format(out)
    if not isinstance(model, SentimentModel):
        protect_inputs(model, out)
    model, notes = load_sentiment(model, device=device), Counter[str]()
    parts = shards(read_reviews(inputs, options, notes=notes))
    first = next(parts, [])
    columns = _columns(model, first) if chosen.name == "span_table" else None
    job = _Predict(model, options, chosen, columns)
    warm_up(job)
    if model.tagging:
        workers = model.tagging.max_workers or workers
    # The JSONL writer appends bytes as they come, which is all that a plain table needs.
    plain = OutputFormat("jsonl", chosen.gzipped) if columns else chosen
    reviews = chain(first, chain.from_iterable(parts))
    classes = Counter(dict.fromkeys(model.card.task.classes, 0))
    unread: Counter[str] = Counter()
    with (
        plain.open(out) as sink,
        progress_bar("Reviews", show=progress and out != "-") as advance,
        closing(map_shards(job, reviews, usable_workers(workers))) as results,
    ):
        if columns:
            sink.append(Encoded(_csv([columns]), 1))
        for encoded, counts, left in results:
            sink.append(encoded)
            classes.update(counts)
            unread += left
            advance(encoded.reviews)
        notes.update(unread_notes(unread, classes.total() + unread.total()))
    notes.update(sink.notes)
    seconds = time.perf_counter() - began
    return PredictionSummary(classes.total(), dict(classes), seconds, dict(+notes))  # type: ignore[arg-type]


@dataclass(frozen=True)
class _Predict:
    model: SentimentModel
    options: ReadOptions
    format: OutputFormat
    # Those of a CSV file.
    columns: list[str] | None

    def __call__(self, reviews: list[Review]) -> tuple[Encoded, Counter[Any], Counter[str]]:
        predictions = self.model.predict(reviews, self.options)
        predicted = list(map(with_prediction, reviews, predictions))
        if self.columns:
            encoded = Encoded(
                _csv([_row(each, self.columns) for each in predicted]), len(predicted)
            )
            spans = sum(len(each.spans or ()) for each in reviews)
            encoded.notes["spans left out of the table"] = spans
            dropped = ("links", "aspect_categories", "annotator")
            encoded.notes.update(count_dropped(reviews, dropped, "the table"))
        elif self.format.needs_tokens:
            tables = token_tables(predicted)
            encoded = self.format.encode(predicted, tables)
        else:
            encoded = self.format.encode(predicted)
        encoded.notes["reviews without text"] = sum(not each.text.strip() for each in reviews)
        if summary := self.model.summary(self.options):
            encoded.notes[f"reviews without {summary.name}"] = summary.values(reviews).count(None)
        classes = Counter(each.sentiment for each in predictions if each.sentiment)
        return encoded, classes, Counter(each.language for each in predictions if each.language)


def _columns(model: SentimentModel, first: Sequence[Review]) -> list[str]:
    """List a CSV's columns. The extra ones are the first reviews'; later ones go into `meta`."""
    (example,) = model.predict([Review(id="", text="")])
    own = ["id", *example.columns(), *_FIELDS]
    others = (name for review in first for name in review.meta or ())
    kept = [name for name in dict.fromkeys(others) if name not in (*own, *PREDICTED, "meta")]
    return [*own, *kept, "meta"]


def _row(review: Review, columns: list[str]) -> list[Any]:
    meta = (review.meta or {}) | ({"language": review.language} if review.language else {})
    cells = [
        getattr(review, name) if name in ("id", *_FIELDS) else meta.pop(name, None)
        for name in columns[:-1]
    ]
    return [*cells, meta or None]


def _csv(rows: Sequence[Sequence[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(as_cell, row) for row in rows)
    return text.getvalue().encode()
