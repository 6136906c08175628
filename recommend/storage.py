"""A recommender on disk: JSON and arrays in a folder that needs nothing else."""

from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from safetensors.numpy import load_file, save
from scipy.sparse import csr_array, issparse

from goldspan.corpora.aspects.quotable import GIVEN
from goldspan.corpora.files.model_folder import StoredFolder
from goldspan.corpora.notes import muted, note

from .core.base import Recommender
from .core.dataset import Array, Dataset, MentionTable
from .registry import make_recommender

RECOMMENDER_VERSION = 2
CONFIG, _VALUES, _ARRAYS = "recommender.json", "values.json", "arrays.safetensors"
_FOLDER = StoredFolder(
    "recommender", "recommend fit", CONFIG, RECOMMENDER_VERSION, (_VALUES, _ARRAYS)
)
check_destination = _FOLDER.check_destination


class _Config(msgspec.Struct):
    version: int
    method: str
    settings: dict[str, Any]


def save_recommender(model: Recommender[Any], folder: str | Path) -> None:
    """Write the fitted `model` into `folder`, with its reviews, since reasons quote them."""
    arrays: dict[str, Array] = {}
    columns = model.data.columns() | {"mentions": model.data.mentions._asdict()}
    fitted = {name: getattr(model, name) for name in model.stored}
    state = {"data": columns, "model": fitted}
    values = msgspec.json.encode(_pack(state, arrays))
    config = _Config(RECOMMENDER_VERSION, model.name, msgspec.to_builtins(model.settings))
    with _FOLDER.writing(folder) as draft:
        (draft / CONFIG).write_bytes(msgspec.json.format(msgspec.json.encode(config)) + b"\n")
        (draft / _VALUES).write_bytes(values)
        # Not `save_file`, which ignores the umask, and raises no OSError on a full disk.
        (draft / _ARRAYS).write_bytes(save(arrays))


def load_recommender(folder: str | Path) -> Recommender[Any]:
    """Read the fitted method that `save_recommender` wrote into `folder`."""
    folder = Path(folder)
    with _FOLDER.reading(folder) as content:
        config = msgspec.json.decode(content, type=_Config)
        with muted():
            model = make_recommender(config.method, config.settings)
        values = msgspec.json.decode((folder / _VALUES).read_bytes())
        state = _unpack(values, load_file(folder / _ARRAYS))
        columns = state["data"] if config.version > 1 else _migrated(state["data"])
        model.data = Dataset(**columns | {"mentions": MentionTable(**columns["mentions"])})
        if config.version == 1 and config.method == "blend":
            note(
                f"Note: {folder} is from an earlier release, and is fitted again from the reviews "
                "that it holds. `goldspan recommend fit` makes one that opens at once."
            )
            return model.fit(model.data)
        for name in model.stored:
            setattr(model, name, state["model"][name])
    return model


def _migrated(columns: dict[str, Any]) -> dict[str, Any]:
    """Add to the data of version 1 what it lacks: categories, and the mentions' merit as quotes."""
    mentions = columns["mentions"]
    sureness = np.abs(mentions["score"])
    # Only labels that state no doubt have a score of 1 or -1.
    merit = sureness / (1 + (mentions["opinion"] < 0)) + GIVEN * (sureness == 1)
    return columns | {
        "categories": [None] * len(columns["ids"]),
        "mentions": mentions | {"merit": merit * (mentions["start"] >= 0)},
    }


def _pack(value: Any, arrays: dict[str, Array]) -> dict[str, Any]:
    """Describe a value in JSON, and move its arrays to `arrays`."""
    if issparse(value):
        rows = value.tocsr()
        pieces = [_pack(each, arrays) for each in (rows.data, rows.indices, rows.indptr)]
        return {"sparse": pieces, "shape": [int(each) for each in rows.shape]}
    if isinstance(value, np.ndarray):
        # An array that several others share is written once.
        key = next((key for key, each in arrays.items() if each is value), str(len(arrays)))
        arrays[key] = np.asarray(value, order="C")
        return {"array": key}
    if isinstance(value, tuple):
        return {"tuple": [_pack(each, arrays) for each in value]}
    if isinstance(value, dict):
        return {"dict": {name: _pack(each, arrays) for name, each in value.items()}}
    return {"plain": value.item() if isinstance(value, np.generic) else value}


def _unpack(packed: dict[str, Any], arrays: dict[str, Array]) -> Any:
    if "sparse" in packed:
        pieces = tuple(_unpack(each, arrays) for each in packed["sparse"])
        rows = csr_array(pieces, shape=tuple(packed["shape"]))
        rows.check_format()  # scipy's kernels trust the indexes.
        return rows
    if "array" in packed:
        return arrays[packed["array"]]
    if "tuple" in packed:
        return tuple(_unpack(each, arrays) for each in packed["tuple"])
    if "dict" in packed:
        return {name: _unpack(each, arrays) for name, each in packed["dict"].items()}
    return packed["plain"]
