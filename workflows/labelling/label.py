"""Labels reviews with a rule pack, or any other source of spans."""

import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, overload

from goldspan.corpora import (
    GoldspanError,
    Inputs,
    Location,
    ReadOptions,
    Review,
    protect_inputs,
    read_reviews,
)
from goldspan.corpora.files.outputs import guarded
from goldspan.corpora.notes import keeping, warn_counts
from goldspan.corpora.options import DEFAULT_OPTIONS
from goldspan.corpora.results import Results
from goldspan.corpora.schema import SchemaLike, load_schema
from goldspan.nets import interpreting
from goldspan.rules import Labeller, Pack
from goldspan.rules.source import SpanSource, name_of
from goldspan.syntax.language_filter import report_unread
from goldspan.workflows.default_source import choose_source
from goldspan.workflows.domain import noting_other_domain
from goldspan.workflows.runtime.devices import device_for
from goldspan.workflows.runtime.write import (
    UNANSWERED,
    WriteSummary,
    collect_corpus,
    count_unanswered,
    write_corpus,
)
from goldspan.workflows.sources import Rules, open_rules

UNLABELLED = "reviews without labels, left as they are (--keep-spans marks no span)"
# Chooses a source by the reviews, and returns them all again.
Choose = Callable[[Iterable[Review]], tuple[SpanSource, Iterator[Review]]]


@overload
def label(
    inputs: Inputs, out: None = None, rules: "Rules | None" = None, **options: Any
) -> Results[Review]: ...
@overload
def label(
    inputs: Inputs, out: Location, rules: "Rules | None" = None, **options: Any
) -> WriteSummary: ...
def label(  # type: ignore[misc]
    inputs: Inputs,
    out: Location | None = None,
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
) -> WriteSummary | Results[Review]:
    """Label the reviews in `inputs`, and write them to `out` or, without one, return them.

    `inputs` is a path, a DataFrame or a list, as for `read_reviews`.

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
    inputs = guarded(inputs, out)
    source = None if rules is None else open_rules(rules)
    for_films = source and source.rule_pack and source.rule_pack.name == "movie"
    choose = partial(choose_source, device=device_for("auto", scheduler))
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
    out: Location | None,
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
) -> WriteSummary | Results[Review]:
    """Stream reviews through a source of spans into `out` or a list, for both `label` and `tag`.

    `digest` is a quicker way to the source's own. `other_domain` is the advice to give if the
    source is made for films and the reviews are of something else.
    """
    began = time.perf_counter()
    guarded(schema if isinstance(schema, str | PathLike) else [], out)
    chosen = None if schema is None else load_schema(schema)
    with keeping() as kept, interpreting.while_short():
        stream = read_reviews(inputs, options, keep_spans=keep_spans)
        reviews: Iterable[Review] = stream
        if not isinstance(source, SpanSource):
            source, reviews = source(reviews)
        if out is not None:
            protect_inputs(source.input_files, out)
        source, reviews = source.adapted(reviews)
        if chosen is not None:
            from goldspan.train.categories.schema_source import SchemaSource

            source = SchemaSource(source, chosen)
        reviews = noting_other_domain(reviews, other_domain) if other_domain else reviews
        annotate = source.add_sentiment if keep_spans else source.annotate
        if out is None:
            labelled = collect_corpus(reviews, annotate, source, workers, scheduler, progress)
        else:
            summary = write_corpus(
                reviews,
                out,
                annotate=annotate,
                reads=source.reads,
                source=source,
                identity=partial(_identity, source, digest or source.digest, keep_spans),
                workers=workers,
                scheduler=scheduler,
                progress=progress,
            )
    if out is None:
        report_unread(source.reads, labelled, refuse=True)
        left = {UNLABELLED if keep_spans else UNANSWERED: count_unanswered(source.reads, labelled)}
        warn_counts({**kept.counts, **left})
        return Results(labelled, Review, stream.rows)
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
