"""Labels files of reviews with a rule pack, or any other source of spans."""

import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from os import PathLike
from pathlib import Path

from goldspan.corpora import (
    GoldspanError,
    Inputs,
    Location,
    ReadOptions,
    Review,
    protect_inputs,
    read_reviews,
)
from goldspan.corpora.notes import keeping
from goldspan.corpora.options import DEFAULT_OPTIONS
from goldspan.corpora.schema import SchemaLike, load_schema
from goldspan.rules import Labeller, Pack
from goldspan.rules.source import SpanSource, name_of
from goldspan.workflows.default_source import choose_source
from goldspan.workflows.domain import noting_other_domain
from goldspan.workflows.runtime.write import UNANSWERED, WriteSummary, write_corpus
from goldspan.workflows.sources import Rules, open_rules

UNLABELLED = "reviews without labels, left as they are (--keep-spans marks no span)"
# Chooses a source by the reviews, and returns them all again.
Choose = Callable[[Iterable[Review]], tuple[SpanSource, Iterator[Review]]]


def label(
    inputs: Inputs,
    out: Location,
    rules: "Rules | None" = None,
    *,
    schema: SchemaLike | None = None,
    llm: str | None = None,
    llm_url: str | None = None,
    examples: Inputs | None = None,
    options: ReadOptions = DEFAULT_OPTIONS,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> WriteSummary:
    """Label the reviews in the files `inputs`, and write them to `out`.

    `rules` is a pack, its name or path, or any `SpanSource`. By default the input decides: the pack
    `movie` for films, the tagger `reviews` for other English reviews, and `reviews-multilingual`
    for those in other languages. Spans already in the input are never read. `options` says how to
    read the files. The work is spread over `workers` processes (by default one for each core), or
    over the Dask cluster at `scheduler`. `progress` draws a bar.

    With a `schema`, as `load_schema` takes it, the spans get its labels by their descriptions.

    `llm` names a language model to ask instead, on the server at `llm_url`. Its prompt is made from
    `schema` and the labelled `examples`. For its other settings, give a `LanguageModel` as `rules`.
    """
    if llm is not None and rules is None:
        from goldspan.train.llm.source import LanguageModel

        rules, schema = LanguageModel(llm, llm_url, schema=schema, examples=examples), None
    elif any(each is not None for each in (llm, llm_url, examples)):
        raise GoldspanError("Give `llm` or `rules`, and `llm_url` and `examples` only with `llm`.")
    protect_inputs(inputs, out)
    source = None if rules is None else open_rules(rules)
    for_films = source and source.rule_pack and source.rule_pack.name == "movie"
    # A cluster's machines may have no GPU.
    choose = partial(choose_source, device="auto" if scheduler is None else "cpu")
    return label_files(
        inputs,
        out,
        source or choose,
        schema=schema,
        other_domain="try --rules generic" if for_films else None,
        options=options,
        workers=workers,
        scheduler=scheduler,
        progress=progress,
    )


def label_files(
    inputs: Inputs,
    out: Location,
    source: SpanSource | Choose,
    *,
    schema: SchemaLike | None = None,
    keep_spans: bool = False,
    digest: Callable[[], bytes] | None = None,
    other_domain: str | None,
    options: ReadOptions,
    workers: int | None,
    scheduler: str | None,
    progress: bool,
) -> WriteSummary:
    """Stream files through a source of spans into `out`, for both `label` and `tag`.

    `digest` is a quicker way to the source's own. `other_domain` is the advice to give if the
    source is made for films and the reviews are of something else.
    """
    began = time.perf_counter()
    protect_inputs([schema] if isinstance(schema, str | PathLike) else [], out)
    chosen = None if schema is None else load_schema(schema)
    with keeping() as kept:
        reviews: Iterable[Review] = read_reviews(inputs, options, keep_spans=keep_spans)
        if not isinstance(source, SpanSource):
            source, reviews = source(reviews)
        protect_inputs(source.input_files, out)
        source, reviews = source.adapted(reviews)
        if chosen is not None:
            from goldspan.train.categories.schema_source import SchemaSource

            source = SchemaSource(source, chosen)
        source.warm_up()
        summary = write_corpus(
            noting_other_domain(reviews, other_domain) if other_domain else reviews,
            out,
            annotate=source.add_sentiment if keep_spans else source.annotate,
            reads=source.reads,
            source=source,
            identity=partial(_identity, source, digest or source.digest, keep_spans),
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        )
    if keep_spans and UNANSWERED in summary.notes:
        kept.counts[UNLABELLED] = summary.notes.pop(UNANSWERED)
    summary.notes |= kept.counts
    summary.seconds = time.perf_counter() - began
    return summary


def _identity(
    source: SpanSource, digest: Callable[[], bytes | None], keep_spans: bool
) -> bytes | None:
    own = digest()
    return own and repr((name_of(source), source.labels, source.schema, keep_spans, own)).encode()


def as_labeller(rules: str | Path | Pack | Labeller) -> Labeller:
    """Load a pack by its name or path, unless it is loaded already."""
    return rules if isinstance(rules, Labeller) else Labeller(rules)
