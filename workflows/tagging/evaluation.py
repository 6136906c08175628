"""Scores and compares sources of spans."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import partial
from os import PathLike, fspath
from typing import Any

from msgspec import structs

from goldspan.corpora import GoldspanError, Inputs, Location, Review, protect_inputs
from goldspan.corpora.categories import without_categories
from goldspan.corpora.notes import Tell, note, telling
from goldspan.corpora.options import DEFAULT_OPTIONS, ReadOptions
from goldspan.corpora.results import Results
from goldspan.corpora.schema import SchemaLike, load_schema
from goldspan.reports.evaluation import write_evaluation
from goldspan.reports.wording import plural
from goldspan.rules.polarity.records import without_sentiment
from goldspan.rules.source import SpanSource, name_of
from goldspan.syntax.language_filter import report_unread
from goldspan.train.tagger.evaluation import (
    ComparedTagger,
    Comparison,
    Evaluation,
    compare,
    summarise,
)
from goldspan.train.tagger.examples import Corpus, check_labels
from goldspan.train.tagger.model import Tagger, has_sentiment
from goldspan.workflows.default_source import choose_source
from goldspan.workflows.f1_intervals import f1_counts, f1_gain, f1_interval
from goldspan.workflows.runtime.pools import map_shards
from goldspan.workflows.runtime.progress import progress_bar
from goldspan.workflows.sources import Model, open_source

from .reading import is_path, listed, read_gold


@telling
def evaluate(
    corpora: Any,
    model: "Model | Inputs | None" = None,
    *,
    schema: SchemaLike | None = None,
    html: Location | None = None,
    device: str = "auto",
    options: ReadOptions = DEFAULT_OPTIONS,
    progress: bool = False,
    tell: Tell | None = None,
) -> Evaluation:
    """Score a source of spans on `corpora`, which are paths or labelled reviews.

    `model` is a tagger's folder or bundled name, a pack's path or name (`"rules:movie"` for that
    pack), any `SpanSource`, or predictions: a file, a DataFrame or a list of reviews. By default
    the texts decide, as for `tag`.
    A tagger is loaded on `device`. With a `schema`, the spans get its labels first, as in `tag`.

    `html` gets the error analysis as a page. `options` says how to read files, `progress` draws a
    bar, and `tell` gets the notes.
    """
    corpus = _read_gold(corpora, [model, schema], html, options)
    result, comparisons = _score(corpus, model, schema, "The source", device, progress)
    if html is not None:
        write_evaluation(fspath(html), result, comparisons, _source(corpus))
    return result


@telling
def compare_taggers(
    corpora: Any,
    models: "Sequence[Model] | Mapping[str, Model | Inputs]",
    *,
    schema: SchemaLike | None = None,
    html: Location | None = None,
    device: str = "auto",
    options: ReadOptions = DEFAULT_OPTIONS,
    progress: bool = False,
    tell: Tell | None = None,
) -> Results[ComparedTagger]:
    """Score several sources on the same reviews, and compare each with the first.

    Each difference in F1 has a 95% interval from a paired bootstrap. `models` lists what `evaluate`
    takes as its `model`, or maps names to such. `html` gets the comparison and the error analysis
    of the last. The other arguments are as for `evaluate`.
    """
    named: list[tuple[str, Model | Inputs]]
    if isinstance(models, Mapping):
        named = list(models.items())
    elif not all(isinstance(one, str | PathLike | SpanSource) for one in models):
        raise GoldspanError('Give predictions in memory a name each, as in {"mine": frame}.')
    else:
        named = [
            (name_of(one) if isinstance(one, SpanSource) else fspath(one), one) for one in models
        ]
    if not named:
        raise GoldspanError("Name at least one source to compare.")
    corpus = _read_gold(corpora, [*(model for _, model in named), schema], html, options)
    compared, first = [], None
    for name, model in named:
        result, comparisons = _score(corpus, model, schema, name, device, progress)
        counts = f1_counts(corpus.reviews, (each.predicted for each in comparisons))
        first = counts if first is None else first
        gain, f1 = f1_gain(first, counts), f1_interval(counts)
        compared.append(
            ComparedTagger(name, result, gain.value, gain.low, gain.high, f1.low, f1.high)
        )
    if html is not None:
        write_evaluation(fspath(html), result, comparisons, _source(corpus), compared)
    return Results(compared, ComparedTagger)


def _read_gold(
    corpora: Any, others: list[Any], html: Location | None, options: ReadOptions
) -> Corpus:
    corpora = listed(corpora)
    if html is not None:
        protect_inputs([each for each in (*corpora, *others) if is_path(each)], html)
    corpus = read_gold(corpora, options)
    corpus.report()
    taken = {review.id for review in corpus.reviews}
    corpus.reviews += [
        structs.replace(each, id=f"#{at}/{each.id}" if each.id in taken else each.id, marked=[])
        for at, each in enumerate(corpus.without_spans)
    ]
    return corpus


def _source(corpus: Corpus) -> str:
    return ", ".join(each.name for each in corpus.sources)


def _score(
    corpus: Corpus,
    model: "Model | Inputs | None",
    schema: SchemaLike | None,
    name: str,
    device: str,
    progress: bool,
) -> tuple[Evaluation, list[Comparison]]:
    tagger: SpanSource
    if model is None:
        films = any("Movie" in (review.marked or ()) for review in corpus.reviews) or None
        tagger = choose_source(corpus.reviews, film_rules=False, films=films, device=device)[0]
    else:
        tagger = open_source(model, device).adapted(corpus.reviews)[0]
    judges = tagger.gives_polarity and not (isinstance(tagger, Tagger) and tagger.polarity is None)
    if schema is not None:
        from goldspan.train.categories.schema_source import SchemaSource

        tagger = SchemaSource(tagger, load_schema(schema))
    gives_categories = schema or not isinstance(tagger, Tagger) or tagger.categories
    if not (corpus.without_spans and gives_categories):
        check_labels(corpus.reviews, tagger.labels)
    predicted: list[Review] = []
    judged: list[Review] = []
    job = partial(_predict, tagger, judges and any(map(has_sentiment, corpus.reviews)))
    # Only an encoder is worth other processes.
    workers = None if tagger.is_slow else 1
    with (
        progress_bar("Reviews", len(corpus.reviews), show=progress) as advance,
        closing(map_shards(job, corpus.reviews, workers, source=tagger)) as results,
    ):
        for own_spans, gold_spans in results:
            predicted += own_spans
            judged += gold_spans
            advance(len(own_spans))
    report_unread(tagger.reads, predicted)
    if all(review.spans is None for review in predicted):
        raise GoldspanError(f"{name} labels none of these reviews. Predict from the gold itself.")
    comparisons = compare(corpus.reviews, predicted, judged)
    result = summarise(comparisons, tagger)
    if result.trained_on:
        note(
            f"{name} was trained on {result.trained_on:,} of these "
            f"{plural(len(predicted), 'review')}, which raises its scores."
        )
    return result, comparisons


def _predict(
    tagger: SpanSource, judges: bool, shard: list[Review]
) -> tuple[list[Review], list[Review]]:
    """Return a shard with the tagger's spans and, if it `judges`, with its polarity on the gold."""
    shard = list(map(without_categories, shard))
    # A review that it does not read would keep the gold's polarity.
    judged = tagger.add_sentiment(list(map(without_sentiment, shard)))[0] if judges else []
    return tagger.annotate(shard)[0], judged
