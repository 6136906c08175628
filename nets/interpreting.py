"""Decides whether `interpretable` kernels run as Python, which is quicker for a short job.

A process has an allowance of tokens that takes about as long to interpret as numba takes to load.
Only a command or a whole workflow draws on it. A loaded labeller compiles on its first call, so
that no later call stalls.
"""

from collections.abc import Iterator
from contextlib import contextmanager

# A shard costs as much as this many more tokens.
_PER_SHARD = 30
_allowance = 600
# Results are the same either way, so threads may race for this.
active = False


@contextmanager
def while_short() -> Iterator[None]:
    """Interpret kernels inside the block, until the allowance is spent."""
    global active
    before, active = active, _allowance > 0
    try:
        yield
    finally:
        active = before and _allowance > 0


def expect(tokens: int) -> None:
    """Say that kernels are about to run on a shard of so many tokens."""
    global _allowance
    _allowance -= tokens + _PER_SHARD
    if _allowance <= 0:
        stop()


def stop() -> None:
    """Compile from now on, as before workers are forked that should share the compiled code."""
    global _allowance, active
    _allowance, active = 0, False
