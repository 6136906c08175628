"""Scores and compares sources of spans, and the paper's variants."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import partial
from itertools import chain
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any

from msgspec import Struct, structs

from goldspan.corpora import GoldspanError, Inputs, Location, Review, protect_inputs
from goldspan.corpora.categories import without_categories
from goldspan.corpora.files.inputs import input_names
from goldspan.corpora.notes import Tell, note, telling
from goldspan.corpora.options import DEFAULT_OPTIONS, ReadOptions
from goldspan.corpora.results import ALL, Result, Results, frame_of
from goldspan.corpora.schema import SchemaLike, load_schema
from goldspan.corpora.splitting import without_copies
from goldspan.reports.evaluation import write_evaluation
from goldspan.reports.wording import describe_inputs, plural
from goldspan.rules.polarity.records import without_sentiment
from goldspan.rules.source import SpanSource, name_of
from goldspan.syntax.language_filter import report_unread
from goldspan.train.analysis.ablation import ScoreSpreads, VariantResult, run_variants
from goldspan.train.settings import VARIANTS, choose_settings, variant_name
from goldspan.train.tagger.evaluation import (
    ComparedTagger,
    Comparison,
    Evaluation,
    compare,
    summarise,
)
from goldspan.train.tagger.examples import Corpus, check_labels, split_reviews
from goldspan.train.tagger.model import Tagger, has_sentiment
from goldspan.train.tagger.trainer import Trainer
from goldspan.workflows.default_source import choose_source
from goldspan.workflows.f1_intervals import f1_counts, f1_gain, f1_interval
from goldspan.workflows.runtime.devices import check_device
from goldspan.workflows.runtime.pools import map_shards
from goldspan.workflows.runtime.progress import progress_bar
from goldspan.workflows.sources import Model, open_source

from .training import ProgressCallback, is_path, listed, read_corpus, read_gold

if TYPE_CHECKING:
    from pandas import DataFrame


# The paper's share of test reviews.
TEST_SHARE = 0.2
HELD_OUT = "held out"


class Ablation(Result, Struct, frozen=True):
    """Holds each variant's scores on each test corpus."""

    seeds: list[int]
    train_reviews: int
    test_reviews: dict[str, int]
    results: list[VariantResult]

    def to_frame(self) -> "DataFrame":
        """Return a row for each variant, test set and label, with means over the seeds."""
        rows = (
            (each.variant, each.test, label, scores)
            for each in self.results
            for label, scores in {**each.labels, ALL: each.micro}.items()
        )
        return frame_of({"variant": str, "test": str, "label": str, "": ScoreSpreads}, rows)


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


@telling
def ablate(
    corpora: Any,
    *,
    tests: Sequence[Location] | Mapping[str, Any] = (),
    variants: Sequence[str] = (),
    seeds: int = 3,
    settings: Mapping[str, Any] | None = None,
    device: str = "auto",
    options: ReadOptions = DEFAULT_OPTIONS,
    progress: bool = False,
    tell: Tell | None = None,
) -> Ablation:
    """Train the paper's `variants` on `corpora`, and score them on each of the corpora `tests`.

    Without `tests`, a fifth of the corpus is held out. Without `variants`, all twelve run. Each is
    trained `seeds` times, with the seeds 0, 1 and so on. The other arguments are those of
    `train_tagger`.
    """
    names = list(dict.fromkeys(map(variant_name, variants))) or list(VARIANTS)
    changes = dict(settings or {})
    check_device(device)
    if fixed := sorted(changes.keys() & VARIANTS["lstm"].keys()):
        raise GoldspanError(f"The variants set {fixed[0]} themselves. Choose among them instead.")
    if seeds < 1:
        raise GoldspanError(f"An ablation needs at least one seed, not {seeds}.")
    chosen = choose_settings("paper", "bilstm+pos+chunk", changes)
    corpus = read_corpus(corpora, options)
    tests = _named(tests)
    held = {name: read_gold(test, options).reviews for name, test in tests.items()}
    if not held:
        held = {HELD_OUT: split_reviews(corpus.reviews, TEST_SHARE, limit=None)[1]}
    rest = without_copies(corpus.reviews, chain.from_iterable(held.values()))
    if tests and len(rest) < len(corpus.reviews):
        note(
            f"Left out {plural(len(corpus.reviews) - len(rest), 'review')} that the tests hold too."
        )
    for reviews in held.values():
        check_labels(reviews, corpus.labels)
    trainer = Trainer(Corpus(rest, corpus.sources, corpus.notes), chosen)
    trainer.corpus.report()
    results = []
    with closing(ProgressCallback(progress, epochs=False)) as display:
        for result in run_variants(trainer, held, names, range(seeds), device, display):
            note(f"{result.variant} on {result.test}: F1 {result.micro.f1.mean:.3f}")
            results.append(result)
    sizes = {name: len(reviews) for name, reviews in held.items()}
    return Ablation(list(range(seeds)), len(trainer.train), sizes, results)


def _named(tests: Sequence[Location] | Mapping[str, Any]) -> Mapping[str, Any]:
    if isinstance(tests, Mapping):
        return tests
    given = listed(tests)
    paths = input_names(given)
    short = {describe_inputs([path]): each for path, each in zip(paths, given, strict=True)}
    return short if len(short) == len(paths) else dict(zip(paths, given, strict=True))
