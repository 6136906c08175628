"""Labels reviews with a tagger, or any other source of spans."""

from functools import partial
from os import PathLike
from typing import Any, overload

from goldspan.corpora import GoldspanError, Inputs, Location, Review
from goldspan.corpora.files.outputs import guarded
from goldspan.corpora.notes import note
from goldspan.corpora.options import DEFAULT_OPTIONS, ReadOptions
from goldspan.corpora.results import Results
from goldspan.corpora.schema import SchemaLike
from goldspan.train.bundled_models import MOVIE, digest_model
from goldspan.workflows.default_source import choose_source
from goldspan.workflows.labelling.label import label_files
from goldspan.workflows.runtime.devices import device_for
from goldspan.workflows.runtime.write import WriteSummary
from goldspan.workflows.sources import Catalogs, Model, open_model


@overload
def tag(inputs: Inputs, out: None = None, **options: Any) -> Results[Review]: ...
@overload
def tag(inputs: Inputs, out: Location, **options: Any) -> WriteSummary: ...
def tag(  # type: ignore[misc]
    inputs: Inputs,
    out: Location | None = None,
    *,
    model: "Model | None" = None,
    catalog: Catalogs = (),
    schema: SchemaLike | None = None,
    keep_spans: bool = False,
    options: ReadOptions = DEFAULT_OPTIONS,
    workers: int | None = None,
    scheduler: str | None = None,
    device: str = "auto",
    progress: bool = False,
) -> WriteSummary | Results[Review]:
    """Tag the reviews in `inputs`, and write them to `out` or, without one, return them.

    `model` is a tagger's folder, a bundled tagger's name or any `SpanSource`. By default the input
    decides: `movie` for films, `reviews` for other English reviews, and `reviews-multilingual` for
    those in other languages. A tagger is loaded on `device`. Spans already in the input are never
    read. With `keep_spans` they stay instead, and only get polarity and links anew. The other
    arguments are those of `label`.

    `catalog` gives one or more catalogues, whose names are marked too. The default is then `movie`.
    """
    inputs, device = guarded(inputs, out), device_for(device, scheduler)
    if catalog and keep_spans:
        raise GoldspanError("--keep-spans marks no new spans, so leave out --catalog.")
    if catalog and model is None:
        note("Tagging with --model movie, since a catalogue was given.")
        model = MOVIE
    source = None if model is None else open_model(model, device, catalog)
    # A tagger would save itself to make its digest, and one from a folder has no need to.
    digest = partial(digest_model, model) if isinstance(model, str | PathLike) else None
    return label_files(
        inputs,
        out,
        source or partial(choose_source, film_rules=False, device=device),
        schema=schema,
        keep_spans=keep_spans,
        digest=None if catalog else digest,
        other_domain="try --model reviews" if model == MOVIE else None,
        options=options,
        workers=workers,
        scheduler=scheduler,
        progress=progress,
    )
