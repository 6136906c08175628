"""What surrounds a tagger's training run: progress callbacks, threads and the encoder's cache."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

import torch

from goldspan.corpora import GoldspanError
from goldspan.nets.batching import Batch, make_batches
from goldspan.nets.checkpoint import CheckpointError
from goldspan.nets.devices import batch_size_on
from goldspan.nets.threads import one_thread
from goldspan.syntax import Tokens
from goldspan.train.settings import Settings
from goldspan.train.spans.features import Features
from goldspan.train.spans.scoring import BATCH_TOKENS

from .record import EpochRecord

if TYPE_CHECKING:
    from goldspan.train.embeddings.encoder import Encoder


class Callback:
    """Receives the events of a training run. This base class ignores them all."""

    def progress(self, stage: str, done: float) -> None:
        """Report that the share `done`, from 0 to 1, of a stage is finished."""

    def epoch(self, record: EpochRecord, epochs: int) -> None:
        """Report a finished epoch, out of `epochs` at most."""

    def resumed(self, epoch: int) -> None:
        """Report that training goes on from a checkpoint, after `epoch`."""


@contextmanager
def training_run(settings: Settings) -> Iterator[None]:
    """Set up threads for training, and leave the caller's random state as it was."""
    # Threads only slow a small network down, and would make it depend on the machine.
    with nullcontext() if settings.encoder else one_thread(), torch.random.fork_rng([]):
        try:
            yield
        except CheckpointError as error:
            raise GoldspanError(str(error)) from error


def fill_cache(encoder: "Encoder", parts: list[Features], callback: Callback) -> None:
    """Cache the output of the encoder's frozen layers for every window of `parts`."""
    size = batch_size_on(encoder.model.device, BATCH_TOKENS // 2)
    batched = [
        (part.tokens, make_batches(part.windows.starts, part.windows.ends, size)) for part in parts
    ]
    cache_batches(encoder, batched, callback)


def cache_batches(
    encoder: "Encoder", parts: Sequence[tuple[Tokens, list[Batch]]], callback: Callback
) -> None:
    """Cache the output of the encoder's frozen layers for these batches, reporting progress."""
    total, done = sum(int(batch.lengths.sum()) for _, batches in parts for batch in batches), 0

    def advance(count: int) -> None:
        nonlocal done
        done += count
        callback.progress("Encoding", done / total)

    for tokens, batches in parts:
        encoder.fill_cache(tokens, batches, advance)
