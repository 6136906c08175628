"""Saves and loads the folder `polarity` of a tagger."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from goldspan.nets.arrays import Values
from goldspan.rules import Labeller, load_pack
from goldspan.rules.pack.saving import write_pack
from goldspan.rules.pack.sharing import without_examples
from goldspan.train.spans.features import Featurizer, Preprocessor
from goldspan.train.weights import Weights, load_weights, read_weights, save_weights

from .heads import polarity_shapes
from .model import PolarityModel
from .record import Learned

if TYPE_CHECKING:
    from goldspan.train.embeddings.encoder import Encoder
    from goldspan.train.embeddings.encoder_head import EncoderHead

    from .network import PolarityNetwork

_CONFIG, WEIGHTS, _RULES = "polarity.json", "weights.safetensors", "rules"


class _Config(Struct, forbid_unknown_fields=True, omit_defaults=True):
    learned: Learned
    # If not, the tagger's pack reads sentiment too.
    own_rules: bool
    # How many of the encoder's layers are the tagger's, and how many more are in `WEIGHTS`.
    layers: tuple[int, int] | None
    without_rules: bool = False


def save_polarity(model: PolarityModel, preprocessor: Preprocessor, folder: Path) -> None:
    """Write a polarity model, with its pack if that is not the tagger's."""
    folder.mkdir()
    encoder_head = model.weights.encoder if model.weights else None
    layers = (len(encoder_head.frozen), len(encoder_head.tuned)) if encoder_head else None
    own_rules = model.rules not in (None, preprocessor.labeller)
    config = _Config(model.learned, own_rules, layers, model.rules is None)
    (folder / _CONFIG).write_bytes(msgspec.json.format(msgspec.json.encode(config)) + b"\n")
    if model.rules and own_rules:
        write_pack(without_examples(model.rules.pack), folder / _RULES)
    if model.weights:
        save_weights(model.weights.arrays() or _own_weights(model.weights.module), folder / WEIGHTS)


def load_polarity(
    folder: Path, preprocessor: Preprocessor, featurizer: Featurizer, encoder: "Encoder | None"
) -> PolarityModel:
    """Read a polarity model. It may share the tagger's pack and encoder."""
    config = msgspec.json.decode((folder / _CONFIG).read_bytes(), type=_Config)
    rules = None if config.without_rules else preprocessor.labeller
    if config.own_rules:
        rules = Labeller(load_pack(folder / _RULES, alone=True))
    if rules is None and not config.without_rules:
        raise ValueError(f"{_CONFIG} needs a pack that the model lacks")
    if not config.learned:
        return PolarityModel(rules)
    if not (encoder and config.layers):
        arrays = read_weights(folder / WEIGHTS, polarity_shapes(featurizer))
        return PolarityModel(rules, config.learned, Weights((partial(_blank, featurizer), arrays)))
    from goldspan.train.embeddings.encoder_head import EncoderHead

    network = _blank(featurizer, EncoderHead.blank(encoder, featurizer.settings, *config.layers))
    load_weights(network, _own_weights(network), folder / WEIGHTS)
    return PolarityModel(rules, config.learned, Weights(network.eval()))


def _blank(featurizer: Featurizer, encoder: "EncoderHead | None" = None) -> "PolarityNetwork":
    from .network import PolarityNetwork

    return PolarityNetwork(featurizer, encoder)


def _own_weights(network: "PolarityNetwork") -> dict[str, Values]:
    """Return all weights but those of the encoder's layers that the tagger holds already."""
    return {name: each for name, each in network.named_parameters() if each.requires_grad}
