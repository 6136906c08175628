"""Reads a tagger from its folder.

Only the bundled taggers leave out the pack, syntax model and vectors that the package has anyway,
and only they take their encoder from the hub.
"""

from contextlib import AbstractContextManager, nullcontext
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from goldspan.corpora import InputError
from goldspan.corpora.schema import Schema, load_schema
from goldspan.rules import Labeller, load_pack
from goldspan.rules.pack.model import PACK_FILE
from goldspan.syntax.storage import BUNDLED_MODEL, load_network
from goldspan.train.bundled_models import (
    BUNDLED_MODELS,
    MOVIE,
    OUTSIDE_SHIFTS,
    is_bundled,
    model_folder,
)
from goldspan.train.embeddings.vectors import BUNDLED_VECTORS, WordVectors
from goldspan.train.general_schema import GENERAL_SCHEMA
from goldspan.train.polarity.storage import load_polarity
from goldspan.train.settings import Settings
from goldspan.train.spans.features import Featurizer, Preprocessor
from goldspan.train.spans.scoring import tagger_shapes
from goldspan.train.weights import Weights, load_weights, read_weights

from .model import Tagger
from .saving import (
    CATEGORIES,
    ENCODER,
    FOLDER,
    HASHES,
    POLARITY,
    RULES,
    SCHEMA,
    SYNTAX,
    VECTORS,
    VOCABULARY,
    WEIGHTS,
    TaggerConfig,
    own_weights,
)

if TYPE_CHECKING:
    from goldspan.train.embeddings.encoder import Encoder
    from goldspan.train.spans.network import TaggerNetwork

ADAPTER = "adapter.safetensors"


def load_tagger(model: str | PathLike[str] | None) -> Tagger:
    """Read a tagger from its folder or by its bundled name. None is the movie tagger."""
    folder = BUNDLED_MODELS[MOVIE] if model is None else model_folder(model)
    with FOLDER.reading(folder) as content:
        config = msgspec.json.decode(content, type=TaggerConfig)
        with _same_random_state() if config.settings.encoder else nullcontext():
            return _assemble(config, folder)


def _same_random_state() -> AbstractContextManager[None]:
    import torch

    kept: AbstractContextManager[None] = torch.random.fork_rng([])
    return kept


class _Parts(NamedTuple):
    """Holds what a bundled tagger takes from elsewhere, and any other from its own folder."""

    labeller: Labeller | None
    encoder: "Encoder | None"
    syntax: Path
    vectors: Path
    schema: Schema | None
    outside_shift: float = 0.0


def _bundled_parts(settings: Settings, folder: Path) -> _Parts:
    labeller, encoder = Labeller(settings.rules).adapted(())[0] if settings.rules else None, None
    if settings.encoder:
        from safetensors.torch import load_file

        from goldspan.train.embeddings.adapter import apply_adapter
        from goldspan.train.embeddings.download import encoder_folder
        from goldspan.train.embeddings.encoder import Encoder

        encoder = Encoder(encoder_folder(settings.encoder, folder.name), settings)
        apply_adapter(encoder.model, load_file(folder / ADAPTER))
    schema = None if folder.resolve() == BUNDLED_MODELS[MOVIE].resolve() else GENERAL_SCHEMA
    shift = OUTSIDE_SHIFTS.get(folder.name, 0)
    return _Parts(labeller, encoder, BUNDLED_MODEL, BUNDLED_VECTORS, schema, shift)


def _own_parts(settings: Settings, labels: list[str], folder: Path) -> _Parts:
    labeller = encoder = None
    if settings.rules:
        labeller = Labeller(load_pack(folder / RULES, alone=True))
        for label in labeller.pack.later_terms.always.keys() - set(labels):
            problem = f"the tagger does not mark {label}, so its always list must stay empty."
            raise InputError(problem, folder / RULES / PACK_FILE)
    if settings.encoder:
        from goldspan.train.embeddings.encoder import Encoder

        if not (folder / ENCODER).is_dir():  # Or its name would be looked up on the hub.
            raise FileNotFoundError(f"it has no folder {ENCODER}")
        encoder = Encoder(folder / ENCODER, settings, whole=True)
    schema = load_schema(folder / SCHEMA) if (folder / SCHEMA).exists() else None
    return _Parts(labeller, encoder, folder / SYNTAX, folder / VECTORS, schema)


def _assemble(config: TaggerConfig, folder: Path) -> Tagger:
    settings = config.settings
    if is_bundled(folder):
        parts = _bundled_parts(settings, folder)
    else:
        parts = _own_parts(settings, config.labels, folder)
    syntax = load_network(parts.syntax) if settings.needs_syntax else None
    preprocessor = Preprocessor(syntax, parts.labeller)
    featurizer = Featurizer(
        settings,
        msgspec.json.decode((folder / VOCABULARY).read_bytes(), type=list[str]),
        WordVectors.load(parts.vectors) if settings.vectors else None,
    )
    weights = _load_weights(folder, featurizer, len(config.labels), preprocessor.vote_width, parts)
    polarity = (
        load_polarity(folder / POLARITY, preprocessor, featurizer, parts.encoder)
        if config.judges
        else None
    )
    categories = None
    if (folder / CATEGORIES).is_dir():
        from goldspan.train.categories.storage import load_categories

        categories = load_categories(folder / CATEGORIES)
    hashes = msgspec.json.decode((folder / HASHES).read_bytes(), type=frozenset[int])
    return Tagger(
        config.labels,
        preprocessor,
        featurizer,
        weights,
        config.calibration,
        config.training,
        hashes,
        polarity=polarity,
        schema=parts.schema,
        categories=categories,
    )


def _load_weights(
    folder: Path, featurizer: Featurizer, labels: int, votes: int, parts: _Parts
) -> "Weights[TaggerNetwork]":
    blank = partial(_blank, featurizer, labels, votes, parts.encoder)
    if parts.encoder:
        network = blank()
        load_weights(network, own_weights(network), folder / WEIGHTS)
        return Weights(network.eval())
    arrays = read_weights(folder / WEIGHTS, tagger_shapes(featurizer, labels, votes))
    arrays["last.bias"][0] += parts.outside_shift
    return Weights((blank, arrays))


def _blank(
    featurizer: Featurizer, labels: int, votes: int, encoder: "Encoder | None"
) -> "TaggerNetwork":
    from goldspan.train.spans.network import TaggerNetwork

    return TaggerNetwork(featurizer, labels, votes, encoder)
