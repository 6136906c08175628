"""Embeds a word from all that depends on it alone, so that tagging does so once for each word."""

from functools import reduce

import numpy as np

from goldspan.nets.arrays import Arrays, Shapes, linear, linear_shapes
from goldspan.nets.batching import Indexes
from goldspan.nets.compiling import Array

from .features import AFFIX_BUCKETS, Features, Featurizer

CHAR_WIDTH, CHAR_WINDOW = 16, 3


def embed_words(weights: Arrays, features: Features, words: Indexes | slice = slice(None)) -> Array:
    """Return what a WordLayer with these weights gives some of the distinct words, in numpy."""
    found, vectors, parts = features.by_word, features.featurizer.vectors, []
    if (table := weights.get("parts.word.weight")) is not None:
        parts.append(table.take(found["word"][words], 0))
    if (table := weights.get("parts.affix.weight")) is not None:
        columns = found["affix"][words].T
        parts.append(reduce(np.add, (table.take(each, 0) for each in columns)) / len(columns))
    if "parts.char.filters.weight" in weights:
        parts.append(_convolve_letters(weights, found["char"][words]))
    if vectors:
        parts.append(linear(weights, "parts.vector", vectors.take(found["vector"][words])))
    return sum(parts[1:], parts[0])


def _convolve_letters(weights: Arrays, spelt: Indexes) -> Array:
    filters = weights["parts.char.filters.weight"]
    letters = np.pad(weights["parts.char.letters.weight"][spelt], ((0, 0), (1, 1), (0, 0)))
    best = np.full((len(spelt), len(filters)), -np.inf, np.float32)
    flat = filters.transpose(2, 1, 0).reshape(-1, len(filters))
    for first in range(spelt.shape[1]):
        window = letters[:, first : first + CHAR_WINDOW].reshape(-1, len(flat))
        np.maximum(best, window @ flat, out=best)
    return best + weights["parts.char.filters.bias"]


def word_shapes(name: str, featurizer: Featurizer, width: int, *, own: bool = True) -> Shapes:
    """Return the shapes of the weights of a WordLayer called `name`."""
    wanted, shapes = featurizer.settings.features, Shapes()
    if own and "word" in wanted:
        shapes["word.weight"] = (len(featurizer.word_ids) + 1, width)
    if "affix" in wanted:
        shapes["affix.weight"] = (AFFIX_BUCKETS, width)
    if "char" in wanted:
        shapes["char.letters.weight"] = (256, CHAR_WIDTH)
        shapes["char.filters.weight"] = (width, CHAR_WIDTH, CHAR_WINDOW)
        shapes["char.filters.bias"] = (width,)
    if featurizer.vectors:
        shapes |= linear_shapes("vector", featurizer.vectors.width, width)
    return {f"{name}.parts.{part}": shape for part, shape in shapes.items()}
