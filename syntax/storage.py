"""A syntax model on disk."""

import json
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save

from .network import SyntaxNetwork

BUNDLED_MODEL = Path(__file__).parent / "model"


def save_network(network: SyntaxNetwork, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    config = {"vocabulary": list(network.word_ids)}
    (folder / "config.json").write_text(json.dumps(config), encoding="utf-8")
    weights = {name: values.astype(np.float16) for name, values in network.weights.items()}
    (folder / "weights.safetensors").write_bytes(save(weights))


def load_network(folder: Path = BUNDLED_MODEL) -> SyntaxNetwork:
    vocabulary = json.loads((folder / "config.json").read_bytes())["vocabulary"]
    return SyntaxNetwork(vocabulary, load_file(folder / "weights.safetensors"))
