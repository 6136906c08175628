"""Controls threads: one for torch, so that results repeat, and one at a time in an encoder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

import torch

# An encoder keeps the state of a pass on itself, and several models may share one.
ENCODER_LOCK = RLock()
if hasattr(os, "register_at_fork"):  # A worker must not inherit it from a thread that it lacks.
    os.register_at_fork(
        before=ENCODER_LOCK.acquire,
        after_in_parent=ENCODER_LOCK.release,
        after_in_child=ENCODER_LOCK.release,
    )


@contextmanager
def one_thread() -> Iterator[None]:
    """Run torch on one thread inside the block."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
