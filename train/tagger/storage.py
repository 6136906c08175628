"""Reads a tagger from its folder.

Only the bundled taggers leave out the pack, syntax model and vectors that the package has anyway,
and only they take their encoder from the hub.
"""

from os import PathLike
from pathlib import Path

import msgspec
import torch
from safetensors.torch import load_file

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
from goldspan.train.embeddings.adapter import apply_adapter
from goldspan.train.embeddings.vectors import BUNDLED_VECTORS, WordVectors
from goldspan.train.general_schema import GENERAL_SCHEMA
from goldspan.train.polarity.storage import load_polarity
from goldspan.train.spans.features import Featurizer, Preprocessor
from goldspan.train.spans.network import TaggerNetwork
from goldspan.train.weights import load_weights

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

ADAPTER = "adapter.safetensors"


def load_tagger(model: str | PathLike[str] | None) -> Tagger:
    """Read a tagger from its folder or by its bundled name. None is the movie tagger."""
    folder = BUNDLED_MODELS[MOVIE] if model is None else model_folder(model)
    with FOLDER.reading(folder) as config, torch.random.fork_rng([]):
        return _assemble(msgspec.json.decode(config, type=TaggerConfig), folder)


def _schema_of(folder: Path) -> Schema | None:
    if (folder / SCHEMA).exists():
        return load_schema(folder / SCHEMA)
    is_general = is_bundled(folder) and folder.resolve() != BUNDLED_MODELS[MOVIE].resolve()
    return GENERAL_SCHEMA if is_general else None


def _assemble(config: TaggerConfig, folder: Path) -> Tagger:
    settings, labeller, encoder = config.settings, None, None
    bundled = is_bundled(folder)
    if settings.rules and bundled:
        labeller = Labeller(settings.rules).adapted(())[0]
    elif settings.rules:
        labeller = Labeller(load_pack(folder / RULES, alone=True))
        for label in labeller.pack.later_terms.always.keys() - set(config.labels):
            problem = f"the tagger does not mark {label}, so its always list must stay empty."
            raise InputError(problem, folder / RULES / PACK_FILE)
    if settings.encoder:
        from goldspan.train.embeddings.download import encoder_folder
        from goldspan.train.embeddings.encoder import Encoder

        if bundled:
            encoder = Encoder(encoder_folder(settings.encoder, folder.name), settings)
            apply_adapter(encoder.model, load_file(folder / ADAPTER))
        elif (folder / ENCODER).is_dir():  # Or its name would be looked up on the hub.
            encoder = Encoder(folder / ENCODER, settings, whole=True)
        else:
            raise FileNotFoundError(f"it has no folder {ENCODER}")
    syntax, vectors = (folder / SYNTAX, folder / VECTORS)
    if bundled:
        syntax, vectors = BUNDLED_MODEL, BUNDLED_VECTORS
    preprocessor = Preprocessor(load_network(syntax) if settings.needs_syntax else None, labeller)
    featurizer = Featurizer(
        settings,
        msgspec.json.decode((folder / VOCABULARY).read_bytes(), type=list[str]),
        WordVectors.load(vectors) if settings.vectors else None,
    )
    network = TaggerNetwork(featurizer, len(config.labels), preprocessor.vote_width, encoder)
    load_weights(network, own_weights(network), folder / WEIGHTS)
    if bundled:
        network.last.bias.data[0] += OUTSIDE_SHIFTS.get(folder.name, 0)
    polarity = (
        load_polarity(folder / POLARITY, preprocessor, featurizer, network)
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
        network.eval(),
        config.calibration,
        config.training,
        hashes,
        polarity=polarity,
        schema=_schema_of(folder),
        categories=categories,
    )
