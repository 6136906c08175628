"""Trains, loads and runs taggers."""

from collections import Counter
from os import PathLike

import torch

from ..corpora import GoldspanError, Inputs, protect_inputs, read_reviews
from ..corpora.options import DEFAULT_OPTIONS, ReadOptions
from ..nets.devices import choose_device
from ..train.storage import load_tagger
from ..train.tagger import Tagger
from .workers import WriteSummary, write_corpus

Location = str | PathLike[str]


def load(model: Location | None = None, *, device: str = "auto") -> Tagger:
    """Open a model folder, or by default the bundled movie tagger.

    `auto` puts a tagger on CUDA only if it has an encoder to speed up.
    """
    tagger = load_tagger(model)
    tagger.network.to(find_device(device if tagger.network.encoder or device != "auto" else "cpu"))
    return tagger


def tag(
    inputs: Inputs,
    out: Location,
    *,
    model: Location | Tagger | None = None,
    options: ReadOptions = DEFAULT_OPTIONS,
    workers: int | None = None,
    device: str = "auto",
    progress: bool = False,
) -> WriteSummary:
    """Stream reviews through a tagger. Spans already in the input are never read."""
    protect_inputs(inputs, out)
    notes: Counter[str] = Counter()
    reviews = read_reviews(inputs, options, keep_spans=False, notes=notes)
    tagger = model if isinstance(model, Tagger) else load(model, device=device)
    if tagger.network.device.type != "cpu":
        workers = 1  # CUDA does not survive a fork.
    tagger("Loads the compiled code once, for all workers.")
    summary = write_corpus(
        reviews, out, annotate=tagger.annotate, workers=workers, progress=progress
    )
    summary.notes.update(notes)
    return summary


def find_device(name: str) -> torch.device:
    try:
        return choose_device(name)
    except ValueError as error:
        raise GoldspanError(str(error)) from None
