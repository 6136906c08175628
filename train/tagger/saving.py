"""Writes a tagger to a folder that needs nothing else, and holds no pickle."""

from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from goldspan.corpora.files.model_folder import CARD, StoredFolder
from goldspan.rules.pack.saving import write_pack
from goldspan.rules.pack.sharing import without_examples
from goldspan.syntax.storage import save_network
from goldspan.train.polarity.storage import save_polarity
from goldspan.train.settings import Settings
from goldspan.train.spans.calibration import Calibration
from goldspan.train.weights import save_weights

from .card import is_own_card, model_card
from .parts import TaggerParts
from .record import TrainingRecord

if TYPE_CHECKING:
    from torch import Tensor

    from goldspan.train.spans.network import TaggerNetwork

MODEL_VERSION = 1
CONFIG = "tagger.json"
WEIGHTS, VECTORS, VOCABULARY = "weights.safetensors", "vectors.safetensors", "vocabulary.json"
HASHES, SYNTAX, RULES, ENCODER = "trained-on.json", "syntax", "rules", "encoder"
POLARITY, SCHEMA, CATEGORIES = "polarity", "schema.yaml", "categories"
_PARTS = (
    CARD,
    WEIGHTS,
    VECTORS,
    VOCABULARY,
    HASHES,
    SYNTAX,
    RULES,
    ENCODER,
    SCHEMA,
    POLARITY,
    CATEGORIES,
)


class TaggerConfig(Struct, forbid_unknown_fields=True):
    """Holds the content of tagger.json."""

    version: int
    labels: list[str]
    settings: Settings
    calibration: Calibration
    training: TrainingRecord | None
    # Whether it has the folder POLARITY.
    judges: bool = False


def _has_own_card(folder: Path) -> bool:
    try:
        config = msgspec.json.decode((folder / CONFIG).read_bytes(), type=TaggerConfig)
    except msgspec.DecodeError:
        return False
    card = (folder / CARD).read_text(encoding="utf-8", errors="replace")
    return config.training is not None and is_own_card(card, config.settings, config.training)


FOLDER = StoredFolder("model", "train", CONFIG, MODEL_VERSION, _PARTS, _has_own_card)
check_destination = FOLDER.check_destination


def save_tagger(tagger: TaggerParts, folder: str | Path) -> None:
    """Write a tagger to a folder, whole or not at all."""
    # A model is passed on, and the folders it was made in are nobody else's business.
    places = {name: getattr(tagger.settings, name) for name in ("rules", "vectors", "encoder")}
    names = {key: Path(at).resolve().name for key, at in places.items() if at and Path(at).exists()}
    settings = msgspec.structs.replace(tagger.settings, **names)
    config = TaggerConfig(
        MODEL_VERSION,
        tagger.labels,
        settings,
        tagger.calibration,
        tagger.record,
        tagger.polarity is not None,
    )
    with FOLDER.writing(folder) as draft:
        (draft / CONFIG).write_bytes(msgspec.json.format(msgspec.json.encode(config)) + b"\n")
        (draft / VOCABULARY).write_bytes(msgspec.json.encode(list(tagger.featurizer.word_ids)))
        (draft / HASHES).write_bytes(msgspec.json.encode(sorted(tagger.trained_on)))
        save_weights(tagger.weights.arrays() or own_weights(tagger.network), draft / WEIGHTS)
        if tagger.schema:
            (draft / SCHEMA).write_text(tagger.schema.to_yaml(), encoding="utf-8")
        if tagger.record:
            (draft / CARD).write_text(model_card(settings, tagger.record), encoding="utf-8")
        if tagger.featurizer.vectors:
            tagger.featurizer.vectors.save(draft / VECTORS)
        if tagger.preprocessor.syntax:
            save_network(tagger.preprocessor.syntax, draft / SYNTAX)
        if tagger.preprocessor.labeller:
            pack = without_examples(tagger.preprocessor.labeller.pack)
            write_pack(pack, draft / RULES, tagger.labels)
        if tagger.encoder:
            tagger.encoder.save(draft / ENCODER)
        if tagger.polarity:
            save_polarity(tagger.polarity, tagger.preprocessor, draft / POLARITY)
        if tagger.categories:
            from goldspan.train.categories.storage import save_categories

            save_categories(tagger.categories, draft / CATEGORIES)


def own_weights(network: "TaggerNetwork") -> "dict[str, Tensor]":
    """Return all weights but the encoder's, which are kept in Hugging Face's own layout."""
    weights = network.state_dict().items()
    return {name: each for name, each in weights if not name.startswith("encoder.")}
