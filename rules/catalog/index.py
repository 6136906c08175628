"""Indexes scored names by sorted keys, so that millions load at once."""

import json
from collections.abc import Iterable
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from goldspan.corpora.files.model_folder import StoredFolder
from goldspan.rules.keys import Keys
from goldspan.rules.matcher.wordlist import Scores

CATALOG_FILE = "catalog.json"
_FOLDER = StoredFolder(
    "catalogue", "catalog import", CATALOG_FILE, 1, ("*.keys.npy", "*.scores.npy")
)
_MISSING = np.float32("nan")
check_destination = _FOLDER.check_destination


class NameTable(NamedTuple):
    """Holds one label's names as sorted keys, each with a score."""

    label: str
    keys: Keys  # Sorted.
    scores: Scores
    # If the names are a few that a database confirmed, about how many it holds.
    among: int = 0

    @classmethod
    def build(cls, label: str, keys: Keys, scores: Scores) -> Self:
        """Sort keys into a table. A name that stands several times keeps its highest score."""
        order = np.argsort(keys)[np.count_nonzero(keys == 0) :]
        keys, scores = keys[order], scores[order]
        firsts = np.flatnonzero(np.diff(keys, prepend=np.uint64(0)))
        return cls(label, keys[firsts], np.maximum.reduceat(scores, firsts))

    def look_up(self, keys: Keys) -> Scores:
        """Return each key's score, or NaN. The table must hold some name."""
        places = self.keys[:-1].searchsorted(keys)
        return np.where(self.keys[places] == keys, self.scores[places], _MISSING)


class Catalog:
    """Looks names up in several tables, as a gazetteer."""

    def __init__(self, tables: Iterable[NameTable] = ()) -> None:
        self.tables = [table for table in tables if len(table.keys)]
        self._labels = {table.label for table in self.tables}

    def has(self, label: str) -> bool:
        """Say whether it holds any name of the label."""
        return label in self._labels

    def size(self, label: str) -> int:
        """Count the label's names, or the names among which a table's were looked up."""
        return sum(table.among or len(table.keys) for table in self.tables if table.label == label)

    def scores(self, label: str, keys: Keys) -> Scores:
        """Return the highest score of each key, or NaN for a name that is not there."""
        found = [table.look_up(keys) for table in self.tables if table.label == label]
        return reduce(np.fmax, found) if found else np.full(len(keys), _MISSING)

    def save(self, folder: str | Path) -> None:
        """Write the catalogue as a folder that `open` reads."""
        with _FOLDER.writing(folder) as draft:
            for number, table in enumerate(self.tables):
                _save(draft / f"{number}.keys.npy", table.keys)
                _save(draft / f"{number}.scores.npy", table.scores)
            index = {"version": _FOLDER.version, "labels": [table.label for table in self.tables]}
            (draft / CATALOG_FILE).write_text(json.dumps(index), encoding="utf-8")

    @classmethod
    def open(cls, folder: Path) -> Self:
        """Open a saved catalogue. Its arrays are memory-mapped, so workers share them."""
        with _FOLDER.reading(folder) as index:
            tables = [
                NameTable(
                    label,
                    _map(folder / f"{number}.keys.npy", np.uint64),
                    _map(folder / f"{number}.scores.npy", np.float32),
                )
                for number, label in enumerate(json.loads(index)["labels"])
            ]
            if any(len(table.keys) != len(table.scores) for table in tables):
                raise ValueError("it has more names than scores, or fewer")
            return cls(tables)


def _save(path: Path, values: NDArray[Any]) -> None:
    """Write an array as `np.save` does, but let the error say why a write failed."""
    with path.open("wb") as file:
        npy.write_array_header_1_0(file, npy.header_data_from_array_1_0(values))
        file.write(values.data)


def _map(path: Path, kind: type) -> NDArray[Any]:
    values: NDArray[Any] = npy.open_memmap(path, "r").view(np.ndarray)
    if values.dtype != kind or values.ndim != 1:
        raise ValueError(f"{path.name} holds other values")
    return values
