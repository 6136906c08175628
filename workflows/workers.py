"""Runs a job over a corpus's shards on several processes, and writes the results in order."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice
from multiprocessing.connection import wait
from os import PathLike
from typing import Any, TypeVar

from msgspec import Struct

from ..corpora import Encoded, GoldspanError, OutputFormat, Review, output_format
from ..corpora.iob import span_edges
from ..corpora.shards import shards
from ..syntax import Analysis, analyse
from .progress import progress_bar

T = TypeVar("T")

# Labels a shard. It may hand on its analysis, if its spans lie on those tokens.
Annotate = Callable[[list[Review]], tuple[list[Review], Analysis | None]]


class WriteSummary(Struct):
    reviews: int
    spans: dict[str, int]
    # Reviews that were labelled and hold no span.
    empty: int
    seconds: float
    # What the format could not hold, and how often.
    notes: dict[str, int]


def write_corpus(
    reviews: Iterable[Review],
    out: str | PathLike[str],
    *,
    annotate: Annotate | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> WriteSummary:
    """Write in the format that `out`'s extension picks. The bytes do not depend on `workers`."""
    began = time.perf_counter()
    job = _Encode(output_format(out), annotate)
    if annotate is None and not job.format.needs_tokens:
        workers = 1  # Handing the reviews over would cost more than encoding them.
    spans: Counter[str] = Counter()
    empty = 0
    with (
        job.format.open(out) as sink,
        progress_bar("Reviews", show=progress and out != "-") as advance,
        closing(map_shards(job, reviews, workers)) as results,
    ):
        for encoded, counts, without_spans in results:
            sink.append(encoded)
            spans += counts
            empty += without_spans
            advance(encoded.reviews)
    seconds = time.perf_counter() - began
    return WriteSummary(sink.reviews, dict(spans.most_common()), empty, seconds, dict(sink.notes))


def map_shards(
    job: Callable[[list[Review]], T], reviews: Iterable[Review], workers: int | None = None
) -> Generator[T, None, None]:
    """Yield `job(shard)` in input order, reading only a little ahead. None means all cores."""
    waiting = shards(reviews)
    first = list(islice(waiting, workers or _cores()))
    if len(first) < 2:
        yield from map(job, chain(first, waiting))
        return
    # A fork shares the loaded libraries and models, but only Linux forks safely.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(len(first), context, _start_worker, (job,))
    running: deque[Future[T]] = deque()
    try:
        for shard in chain(first, waiting):
            running.append(pool.submit(_run_job, shard))
            if len(running) > 2 * len(first):
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    except BrokenProcessPool as error:
        raise GoldspanError(
            "A worker was killed, perhaps for lack of memory. Try again with fewer --workers."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


@dataclass(frozen=True)
class _Encode:
    format: OutputFormat
    annotate: Annotate | None

    def __call__(self, reviews: list[Review]) -> tuple[Encoded, Counter[str], int]:
        reviews, analysis = self.annotate(reviews) if self.annotate else (reviews, None)
        tables = None
        if self.format.needs_tokens:
            if analysis is None:
                analysis = analyse([review.text for review in reviews], span_edges(reviews))
            tables = analysis.tables()
        counts = Counter([span.label for review in reviews for span in review.spans or ()])
        return self.format.encode(reviews, tables), counts, sum(r.spans == [] for r in reviews)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


_job: Callable[[list[Review]], Any]


def _start_worker(job: Callable[[list[Review]], Any]) -> None:
    global _job
    _job = job
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl-C.
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        wait([parent.sentinel])
        os._exit(1)


def _run_job(shard: list[Review]) -> Any:
    return _job(shard)
