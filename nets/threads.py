"""Controls threads: one for a network, so that results repeat, and one at a time in an encoder."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock, RLock
from typing import Any

from threadpoolctl import ThreadpoolController

# An encoder keeps the state of a pass on itself, and several models may share one.
ENCODER_LOCK = RLock()


class _BlasLimit:
    """Holds numpy's BLAS to one thread while any of the program's threads is inside the limit."""

    def __init__(self) -> None:
        self.lock, self._inside = Lock(), 0
        self._limits: Any = None

    def __enter__(self) -> None:
        with self.lock:
            if not self._inside:
                self._limits = _blas().limit(limits=1)
            self._inside += 1

    def __exit__(self, *error: object) -> None:
        with self.lock:
            self._inside -= 1
            if not self._inside:
                self._limits.restore_original_limits()


@cache
def _blas() -> Any:
    """Find the loaded BLAS libraries once, since the search takes milliseconds."""
    import numpy  # noqa: F401

    return ThreadpoolController().select(user_api="blas")


_BLAS_LIMIT = _BlasLimit()
if hasattr(os, "register_at_fork"):  # A worker must not inherit a lock from a thread that it lacks.
    for _lock in (ENCODER_LOCK, _BLAS_LIMIT.lock):
        os.register_at_fork(
            before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
        )


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Run numpy's matrix products on one thread inside the block. More only slow small ones."""
    with _BLAS_LIMIT:
        yield


@contextmanager
def one_thread() -> Iterator[None]:
    """Run numpy's matrix products and torch, if it is imported, on one thread inside the block."""
    with ExitStack() as stack:
        stack.enter_context(_BLAS_LIMIT)
        if torch := sys.modules.get("torch"):
            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
        yield
