"""Runs a job's shards on a Dask cluster."""

import pickle
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import lru_cache, partial
from importlib.metadata import version
from io import BytesIO
from math import ceil
from typing import Any

from goldspan.corpora import GoldspanError, Review
from goldspan.corpora.errors import import_extra
from goldspan.corpora.files.locations import shown

from .jobs import Job, Pool, UnsendableError, pack_job, unpack_job

_CONNECT_SECONDS, _FIRST_WORKER_SECONDS = 10, 300
# A worker holds a job as it came, as Dask's result and unpacked.
_COPIES_OF_JOB = 4
# A job keeps caches and sets torch's threads, so a worker's threads take turns.
_ONE_AT_A_TIME = threading.Lock()


@contextmanager
def cluster_pool(job: Job[Any], address: str) -> Iterator[Pool]:
    """Send a job to the workers of the Dask scheduler at `address`, and yield their pool."""
    distributed = import_extra("distributed", "cluster", "--scheduler")
    import dask

    try:
        pack_job(job, file := BytesIO())
    except UnsendableError as error:
        raise GoldspanError(f"Leave out --scheduler: {error}.") from None
    content = file.getvalue()
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise GoldspanError(
            f"No Dask scheduler answers at {shown(address)}. Give the address that "
            "`dask scheduler` prints, such as tcp://10.0.0.5:8786."
        ) from error
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "100GB"}):
        try:
            client.wait_for_workers(1, timeout=_FIRST_WORKER_SECONDS)
        except TimeoutError:
            raise GoldspanError(
                f"No worker joined {shown(address)} in {_FIRST_WORKER_SECONDS} s. "
                f"Start some: dask worker {shown(address)} --nworkers auto --nthreads 1"
            ) from None
        checked: set[str] = set()

        def room() -> int:
            workers = set(client.nthreads())
            if workers - checked:
                _check_workers(client)
                _check_memory(client, len(content))
                checked.update(workers)
            return 2 * len(workers) + 2

        room()
        # Scattered data would die with its workers. A task's result is made again.
        packed = client.submit(bytes, content, pure=False)
        packed.exception()  # Waits without fetching.
        client.replicate(packed)

        def start(shard: list[Review]) -> Callable[[], Any]:
            # As bytes, or Dask would search every review for tasks.
            future = client.submit(partial(_run, pickle.dumps(shard)), packed, pure=False)
            return partial(future.result)

        try:
            yield Pool(start, room)
        except distributed.KilledWorker as error:
            raise GoldspanError(
                "One shard killed several workers, perhaps for lack of memory. Give each 2 GB."
            ) from error
        except (CancelledError, distributed.comm.CommClosedError) as error:
            raise GoldspanError(
                f"The scheduler at {shown(address)} was lost. Run this again to go on."
            ) from error


def _check_workers(client: Any) -> None:
    """Refuse workers with another version of goldspan, which could give other spans."""
    own = version("goldspan")
    for worker, found in client.run(version, "goldspan", on_error="return").items():
        if found != own and not isinstance(found, OSError):  # That one has just died.
            has = f"goldspan {found}" if isinstance(found, str) else "no goldspan"
            raise GoldspanError(f"The worker {worker} has {has}. Install {own} on every worker.")


def _check_memory(client: Any, size: int) -> None:
    """Refuse workers that an encoder would kill, since Dask would restart them for ever."""
    limits = client.run(
        lambda dask_worker: dask_worker.memory_manager.memory_limit, on_error="ignore"
    )
    for worker, limit in limits.items():
        if limit and limit < _COPIES_OF_JOB * size:
            raise GoldspanError(
                f"The worker {worker} may use {limit / 1e9:.1f} GB, too little for this model. "
                f"Start each with --memory-limit {ceil(_COPIES_OF_JOB * size / 1e9) + 1}GB."
            )


def _run(shard: bytes, job: bytes) -> Any:
    with _ONE_AT_A_TIME:
        return _unpacked(job)(pickle.loads(shard))


@lru_cache(maxsize=1)
def _unpacked(job: bytes) -> Any:
    return unpack_job(job)
