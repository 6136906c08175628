"""Gives passages the categories of public English sets, which a schema's own often resemble."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save
from scipy.special import softmax

from .embedders import Vectors

BUNDLED = Path(__file__).parents[1] / "bundled" / "categories.safetensors"
# The score that a schema's category must beat to stand for a known one.
_LEAST = 4.0
# How strongly the sets whose categories are most like the schema's are preferred.
_SHARPNESS = 8


@dataclass
class KnownCategories:
    """Holds a network with one hidden layer, from a passage's word vectors to the `names`.

    `sets` has a row for each set, which marks the names that the set uses. The outputs are the
    names, "no category", and the set that a passage is from. Each layer's last row is its bias.
    recipes/known_categories.py trains it.
    """

    names: list[str]
    sets: NDArray[np.bool_]
    first: Vectors
    second: Vectors

    def save(self, path: Path) -> None:
        """Write it to one safetensors file."""
        names = np.frombuffer("\n".join(self.names).encode(), np.uint8)
        layers = {"first": self.first.astype(np.float16), "second": self.second.astype(np.float16)}
        layers = {name: np.ascontiguousarray(each) for name, each in layers.items()}
        path.write_bytes(save({"names": names, "sets": self.sets, **layers}))

    def probabilities(self, vectors: Vectors, likeness: Vectors) -> Vectors:
        """Return the probability of each of a schema's categories, a row for each passage.

        `vectors` are from `embed_passages`, and `likeness` scores each known name against the
        schema's. Each set answers with its own categories, and counts as far as they cover the
        schema and the passage is like its own.
        """
        stands_for = softmax(np.pad(likeness, ((0, 0), (0, 1)), constant_values=_LEAST), 1)[:, :-1]
        covers = np.array([stands_for[used].max(0).mean() for used in self.sets])
        inputs = vectors.reshape(len(vectors), len(self.first) - 1)
        hidden = np.maximum(inputs @ self.first[:-1] + self.first[-1], 0)
        logits, origins = np.hsplit(hidden @ self.second[:-1] + self.second[-1], [-len(self.sets)])
        weights = softmax(origins + _SHARPNESS * covers, 1)
        found = np.zeros((len(vectors), likeness.shape[1]), np.float32)
        for used, weight in zip(self.sets, weights.T, strict=True):
            shares = softmax(logits[:, np.append(used, True)], 1)[:, :-1]
            found += weight[:, None] * (shares @ stands_for[used])
        return found


@cache
def load_known(path: Path) -> KnownCategories:
    """Read what `save` wrote, once."""
    stored = load_file(path)
    names = stored["names"].tobytes().decode().split("\n")
    first, second = (stored[name].astype(np.float32) for name in ("first", "second"))
    return KnownCategories(names, stored["sets"], first, second)
