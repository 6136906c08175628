"""The bundled syntax model on disk."""

import json
from pathlib import Path

from safetensors.torch import load_file, save

from .network import SyntaxNetwork

BUNDLED_MODEL = Path(__file__).parent / "model"


def save_network(network: SyntaxNetwork, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    config = {
        "width": network.words.embedding_dim,
        "units": network.lstm.width // 2,
        "buckets": network.spelling.num_embeddings,
        "vocabulary": list(network.word_ids),
    }
    (folder / "config.json").write_text(json.dumps(config), encoding="utf-8")
    weights = {name: values.half() for name, values in network.state_dict().items()}
    (folder / "weights.safetensors").write_bytes(save(weights))


def load_network(folder: Path = BUNDLED_MODEL) -> SyntaxNetwork:
    network = SyntaxNetwork(**json.loads((folder / "config.json").read_bytes()))
    network.load_state_dict(load_file(folder / "weights.safetensors"))
    return network.eval()
