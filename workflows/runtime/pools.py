"""Runs a job over a corpus's shards: here, on several processes, or on a Dask cluster."""

import multiprocessing
import os
import signal
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import partial
from itertools import chain, groupby, islice
from multiprocessing.connection import wait
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from goldspan.corpora import GoldspanError, Review
from goldspan.corpora.notes import note
from goldspan.corpora.shards import shards
from goldspan.nets import interpreting

from .jobs import Job, Pool, UnsendableError, pack_job, unpack_job
from .resuming import ShardStore

if TYPE_CHECKING:
    from goldspan.rules.source import SpanSource

T = TypeVar("T")

# A fork shares the loaded libraries and models, but only Linux forks safely.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"
_MOST_ON_WINDOWS = 61


def map_shards(
    job: Job[T],
    reviews: Iterable[Review],
    workers: int | None = None,
    *,
    scheduler: str | None = None,
    store: ShardStore[T] | None = None,
    source: "SpanSource | None" = None,
) -> Generator[T, None, None]:
    """Yield `job(shard)` in input order, reading only a little ahead.

    `workers` is by default the number of cores. A `store` supplies and keeps finished shards.
    The `source` of spans that the job runs, if any, cuts the shards and may limit the workers.
    """
    for filled, waiting in groupby(source.shards(reviews) if source else shards(reviews), bool):
        if not filled:
            continue
        first = list(islice(waiting, workers or _cores()))
        running: deque[Callable[[], T]] = deque()
        count = min(len(first), (source.max_workers if source else None) or len(first))
        if source and count > 1 and scheduler is None:
            interpreting.stop()
            source.warm_up()
        with _open_pool(job, count, scheduler) as pool:
            for shard in chain(first, waiting):
                running.append(_resumed(pool, shard, store) if store else pool.start(shard))
                while len(running) > pool.room():
                    yield running.popleft()()
            while running:
                yield running.popleft()()


def _resumed(pool: Pool, shard: list[Review], store: ShardStore[T]) -> Callable[[], T]:
    if (name := store.name(shard)) is None:
        return pool.start(shard)
    if (earlier := store.find(name, len(shard))) is not None:
        return lambda: earlier
    wait_for = pool.start(shard)

    def finish() -> T:
        result: T = wait_for()
        store.keep(name, result)
        return result

    return finish


def _open_pool(job: Job[T], workers: int, scheduler: str | None) -> AbstractContextManager[Pool]:
    if scheduler is not None:
        from .cluster import cluster_pool

        return cluster_pool(job, scheduler)
    # The workers of a `multiprocessing.Pool` are daemons, which may have no children.
    if workers < 2 or multiprocessing.current_process().daemon:
        return nullcontext(_here(job))
    return _process_pool(job, min(workers, _MOST_ON_WINDOWS) if os.name == "nt" else workers)


def _here(job: Job[T]) -> Pool:
    return Pool(lambda shard: partial(job, shard), lambda: 0)


@contextmanager
def _process_pool(job: Job[T], workers: int) -> Iterator[Pool]:
    with ExitStack() as stack:
        given = job if START_METHOD == "fork" else _saved(job, stack)
        if given is None:
            yield _here(job)
            return
        context = multiprocessing.get_context(START_METHOD)
        pool = ProcessPoolExecutor(workers, context, _start_worker, (given,))
        stack.callback(pool.shutdown, cancel_futures=True)
        try:
            yield Pool(lambda shard: pool.submit(_run_job, shard).result, lambda: 2 * workers)
        except BrokenProcessPool as error:
            problem = "A worker was killed, perhaps for lack of memory. "
            advice = "Try again with fewer --workers."
            if START_METHOD == "spawn":
                advice += ' In a script, call goldspan under `if __name__ == "__main__":`.'
            raise GoldspanError(problem + advice) from error


def _saved(job: Job[T], stack: ExitStack) -> Path | None:
    """Save a job for spawned workers, with the code of the user's functions.

    Sent down a pipe, a large job would block for ever if a worker died on starting.
    """
    path = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="goldspan-")), "job")
    try:
        with path.open("wb") as file:
            pack_job(job, file)
    except UnsendableError as error:
        note(f"Working in one process, since {error}.")
        return None
    return path


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


_job: Job[Any]


def _start_worker(job: Job[Any] | Path) -> None:
    global _job
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl-C.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _job = unpack_job(job) if isinstance(job, Path) else job


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        wait([parent.sentinel])
        os._exit(1)


def _run_job(shard: list[Review]) -> Any:
    return _job(shard)
