"""Names with a score for each label, as sorted keys, so that millions load at once."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from ..corpora import InputError
from ..corpora.atomic import atomic_folder
from .keys import Keys
from .wordlist import Scores

CATALOG_FILE = "catalog.json"
_VERSION = 1


class Table(NamedTuple):
    label: str
    keys: Keys  # Sorted.
    scores: Scores

    @classmethod
    def build(cls, label: str, keys: Keys, scores: Scores) -> Self:
        """A name that stands several times keeps its highest score."""
        order = np.argsort(keys)[np.count_nonzero(keys == 0) :]
        keys, scores = keys[order], scores[order]
        firsts = np.flatnonzero(np.diff(keys, prepend=np.uint64(0)))
        return cls(label, keys[firsts], np.maximum.reduceat(scores, firsts))


class Catalog:
    def __init__(self, tables: Iterable[Table] = ()) -> None:
        self.tables = [table for table in tables if len(table.keys)]

    def has(self, label: str) -> bool:
        return any(table.label == label for table in self.tables)

    def scores(self, label: str, keys: Keys) -> Scores:
        """The highest score of each key, and NaN for a name that is not there."""
        found = np.full(len(keys), np.nan, dtype=np.float32)
        for table in self.tables:
            if table.label == label:
                places = np.minimum(np.searchsorted(table.keys, keys), len(table.keys) - 1)
                hits = (table.keys[places] == keys).nonzero()[0]
                found[hits] = np.fmax(found[hits], table.scores[places[hits]])
        return found

    def save(self, folder: str | Path) -> None:
        with atomic_folder(folder, CATALOG_FILE) as draft:
            for number, table in enumerate(self.tables):
                np.save(draft / f"{number}.keys.npy", table.keys)
                np.save(draft / f"{number}.scores.npy", table.scores)
            index = {"version": _VERSION, "labels": [table.label for table in self.tables]}
            (draft / CATALOG_FILE).write_text(json.dumps(index), encoding="utf-8")

    @classmethod
    def open(cls, folder: Path) -> Self:
        """The arrays are mapped, not read, so workers share them."""
        try:
            index = json.loads((folder / CATALOG_FILE).read_bytes())
            if index["version"] > _VERSION:
                raise InputError(f"format {index['version']} needs a newer goldspan.", folder)
            return cls(
                Table(
                    label,
                    np.load(folder / f"{number}.keys.npy", mmap_mode="r").view(np.ndarray),
                    np.load(folder / f"{number}.scores.npy", mmap_mode="r").view(np.ndarray),
                )
                for number, label in enumerate(index["labels"])
            )
        except (ValueError, KeyError, TypeError, EOFError) as error:
            problem = f"this catalogue is damaged ({error}). Run `goldspan catalog import` again."
            raise InputError(problem, folder) from error
