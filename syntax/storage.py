"""Saves and loads a syntax model."""

import json
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save

from goldspan.nets.arrays import Arrays, linear_shapes, shapes_of
from goldspan.nets.tabulated_lstm import lstm_shapes

from .network import SyntaxNetwork
from .tagsets import CHUNK_TAGS, POS_TAGS

BUNDLED_MODEL = Path(__file__).parent / "model"


def save_network(network: SyntaxNetwork, folder: Path) -> None:
    """Write the vocabulary, and the weights in half precision, into `folder`."""
    folder.mkdir(exist_ok=True)
    config = {"vocabulary": list(network.word_ids)}
    (folder / "config.json").write_text(json.dumps(config), encoding="utf-8")
    weights = {name: values.astype(np.float16) for name, values in network.weights.items()}
    (folder / "weights.safetensors").write_bytes(save(weights))


def load_network(folder: Path = BUNDLED_MODEL) -> SyntaxNetwork:
    """Load the syntax model in `folder`, by default the bundled one."""
    vocabulary = json.loads((folder / "config.json").read_bytes())["vocabulary"]
    weights = load_file(folder / "weights.safetensors")
    _check_shapes(weights, len(vocabulary))
    return SyntaxNetwork(vocabulary, weights)


def _check_shapes(weights: Arrays, words: int) -> None:
    """Refuse weights of other shapes, which would fail only once they are used."""
    width, units = weights["words.weight"].shape[1], weights["heads.weight"].shape[1] // 2
    wanted = {
        "words.weight": (words + 1, width),
        "spelling.weight": (len(weights["spelling.weight"]), width),
        **lstm_shapes("lstm", width, units),
        **linear_shapes("heads", 2 * units, len(POS_TAGS) + len(CHUNK_TAGS)),
    }
    if shapes_of(weights) != wanted:
        raise ValueError("the syntax model's weights do not fit each other")
