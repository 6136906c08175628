"""Labels and encodes a corpus shard by shard, and writes the results in order."""

import time
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import closing, nullcontext
from dataclasses import dataclass
from functools import partial
from os import PathLike
from typing import TYPE_CHECKING

from msgspec import Struct

from goldspan.corpora import Encoded, Inputs, OutputFormat, Review, TokenTable, output_format
from goldspan.corpora.iob import span_edges
from goldspan.corpora.read import reviews_in
from goldspan.corpora.record import stored_spans
from goldspan.corpora.results import Result, frame_of
from goldspan.syntax import Analysis, analyse
from goldspan.syntax.language import language_of
from goldspan.syntax.language_filter import (
    LanguageError,
    Reads,
    count_unread,
    is_read,
    unread_notes,
)

from .pools import map_shards
from .progress import progress_bar
from .resuming import ShardStore, work_folder

if TYPE_CHECKING:
    from pandas import DataFrame

    from goldspan.rules.source import SpanSource

# Labels a shard. It may hand on its analysis, if its spans lie on those tokens.
Annotate = Callable[[list[Review]], tuple[list[Review], Analysis | None]]

UNANSWERED = "reviews that the source of spans left unlabelled"
RESUMED = "reviews taken from an unfinished run"


class WriteSummary(Result, Struct):
    """Counts the reviews that were written, and their spans by label."""

    reviews: int
    spans: dict[str, int]
    # Reviews that were labelled and hold no span.
    empty: int
    seconds: float
    # What the format could not hold, and how often.
    notes: dict[str, int]

    def to_frame(self) -> "DataFrame":
        """Return a row for each label, with its number of spans."""
        return frame_of({"label": str, "spans": int}, self.spans.items())


class _Result(Struct):
    encoded: Encoded
    spans: dict[str, int]
    empty: int
    # Reviews that were not labelled, by their language.
    unread: dict[str, int]
    unanswered: int


def write_corpus(
    reviews: Inputs,
    out: str | PathLike[str],
    *,
    annotate: Annotate | None = None,
    reads: Reads | None = None,
    source: "SpanSource | None" = None,
    identity: Callable[[], bytes | None] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> WriteSummary:
    """Write `reviews` to `out`, in the format that its extension picks.

    `workers`, `scheduler` and `progress` are as for `label`, and do not change the bytes written.
    `annotate` labels each shard on the way, and `reads` says which languages it reads: nothing is
    written if most reviews are in others. An interrupted run resumes if `identity` returns a digest
    of all that `annotate` depends on. `source` is the source of spans behind `annotate`, which
    then cuts the shards.
    """
    began = time.perf_counter()
    job = _Encode(output_format(out), annotate, reads)
    reviews = reviews_in(reviews, out)
    if annotate is None and not job.format.needs_tokens:
        workers = 1  # Handing the reviews over would cost more than encoding them.
    spans: Counter[str] = Counter()
    unread: Counter[str] = Counter()
    empty, unanswered, store = 0, 0, None
    with work_folder(out) if identity else nullcontext() as folder:
        if folder and identity:
            store = ShardStore(folder, job.format.name, identity, _Result)
        with (
            job.format.open(out, drafts=folder) as sink,
            progress_bar("Reviews", show=progress and out != "-") as advance,
            closing(
                map_shards(job, reviews, workers, scheduler=scheduler, store=store, source=source)
            ) as results,
        ):
            for result in results:
                sink.append(result.encoded)
                spans.update(result.spans)
                unread.update(result.unread)
                empty += result.empty
                unanswered += result.unanswered
                advance(result.encoded.reviews)
            try:
                notes = unread_notes(unread, sink.reviews)
            except LanguageError:
                if store:
                    store.clear()
                raise
    others = {UNANSWERED: unanswered, RESUMED: store.resumed if store else 0}
    notes |= dict(sink.notes) | {what: count for what, count in others.items() if count}
    seconds = time.perf_counter() - began
    return WriteSummary(sink.reviews, dict(spans.most_common()), empty, seconds, notes)


def collect_corpus(
    reviews: Iterable[Review],
    annotate: Annotate,
    source: "SpanSource",
    workers: int | None,
    scheduler: str | None,
    progress: bool,
) -> list[Review]:
    """Label `reviews` as `write_corpus` does, and return them in place of writing them."""
    job, labelled = partial(_without_analysis, annotate), []
    with (
        progress_bar("Reviews", show=progress) as advance,
        closing(map_shards(job, reviews, workers, scheduler=scheduler, source=source)) as results,
    ):
        for shard in results:
            labelled += shard
            advance(len(shard))
    return labelled


def _without_analysis(annotate: Annotate, reviews: list[Review]) -> list[Review]:
    return annotate(reviews)[0]


def count_unanswered(reads: Reads, reviews: Iterable[Review]) -> int:
    """Count the reviews that are unlabelled for another reason than their text."""
    return sum(is_read(reads, one) for one in reviews if one.spans is None and one.text.strip())


@dataclass(frozen=True)
class _Encode:
    format: OutputFormat
    annotate: Annotate | None
    reads: Reads | None

    def __call__(self, reviews: list[Review]) -> _Result:
        reviews, analysis = self.annotate(reviews) if self.annotate else (reviews, None)
        tables = None
        if self.format.needs_tokens:
            tables = token_tables(reviews) if analysis is None else analysis.tables()
        spans = list(map(stored_spans, reviews))
        counts = Counter([span.label for each in spans for span in each or ()])
        empty = spans.count([])
        unread = count_unread(self.reads, reviews) if self.reads else {}
        unanswered = count_unanswered(self.reads, reviews) if self.reads else 0
        return _Result(self.format.encode(reviews, tables), counts, empty, unread, unanswered)


def token_tables(reviews: list[Review]) -> list[TokenTable]:
    """Analyse each of `reviews` in its own language, so that only English gets English tags."""
    languages = [language_of(review) for review in reviews]
    tables = {}
    for language in set(languages):
        own = [review for review, its in zip(reviews, languages, strict=True) if its == language]
        analysis = analyse([review.text for review in own], span_edges(own), language=language)
        tables[language] = iter(analysis.tables())
    return [next(tables[language]) for language in languages]
