"""Tells the paths among a function's inputs from the reviews that it is given in memory."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, islice
from typing import Any

from goldspan.corpora.errors import InputError
from goldspan.corpora.record import Review
from goldspan.corpora.results import RowIndex

from .locations import is_url, matching, plain

Location = str | os.PathLike[str]
# A path, a DataFrame, a Series, or any number of these or of texts, dicts and Reviews.
Inputs = Location | Review | Iterable[Any]

_DATA_FILE = re.compile(
    r"(?i).*\.(csv|tsv|jsonl?|ndjson|txt|xlsx?|parquet|conllu?|iob|bio|spacy|xml|ann|dat|gz|zip)"
)
# So many strings of a list are looked up on disk. A list of paths shows in its first.
_LOOKED_UP = 100


class ResolvedInputs(list[Any]):
    """Inputs in which every string is known to be a path, whether or not it names a file."""


@dataclass
class InMemory:
    """One input that is no file: a DataFrame, a Series, or texts, dicts and Reviews."""

    data: Any
    name: str
    rows: RowIndex | None

    def place(self, number: int) -> str:
        """Name the row or record with this number, counted from 1, as its owner would."""
        if not is_pandas(self.data):
            return f"record {number}"
        (label,) = self.data.index[number - 1 : number].tolist()
        position = "" if self.data.index.is_unique else f" (iloc {number - 1})"
        return f"{self.name}, row {label!r}{position}"


def as_inputs(inputs: Inputs, *, texts: bool = False) -> ResolvedInputs:
    """List `inputs` as paths and `InMemory`s, which can be looked at without using up a generator.

    A lone string is a path. The strings of a list are paths if one of them names a file or has a
    data file's extension, and otherwise texts. With `texts`, only a `Path` is a path.

    >>> as_inputs(["a.csv", "b.csv"]), [each.name for each in as_inputs(["Fine.", "Dull."])]
    (['a.csv', 'b.csv'], ['the reviews'])
    """
    if isinstance(inputs, ResolvedInputs):
        return inputs
    found = ResolvedInputs()
    for part in _parts(inputs, texts):
        if isinstance(part, str | InMemory):
            found.append(part)
            continue
        name = f"the {type(part).__name__}" if is_pandas(part) else "the reviews"
        rows = RowIndex.of(part) if is_pandas(part) else getattr(inputs, "rows", None)
        name += f" (input {len(found) + 1})" * bool(found)
        found.append(InMemory(part, name, rows if isinstance(rows, RowIndex) else None))
    return found


def input_paths(inputs: Inputs) -> list[str]:
    """List the paths among `inputs`. Any string counts as one, so call `as_inputs` on texts."""
    alone = isinstance(inputs, str | Mapping | Review) or _is_whole(inputs)
    given: Any = [inputs] if alone else inputs
    return ResolvedInputs(plain(each) for each in given if isinstance(each, str | os.PathLike))


def input_names(inputs: Inputs) -> list[str]:
    """List what messages call each of `inputs`."""
    return [each.name if type(each) is InMemory else plain(each) for each in as_inputs(inputs)]


def row_index(inputs: ResolvedInputs) -> RowIndex | None:
    """Return where the reviews lie in the user's DataFrame, if that is the only input."""
    return inputs[0].rows if len(inputs) == 1 and type(inputs[0]) is InMemory else None


def is_frame(value: object) -> bool:
    """Say whether one of the inputs that `as_inputs` lists is a DataFrame."""
    return isinstance(value, InMemory) and is_pandas(value.data) and value.data.ndim == 2


def is_pandas(value: object) -> bool:
    """Say whether a value is a DataFrame or a Series, without importing pandas."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.DataFrame | pandas.Series)


def _parts(inputs: Any, texts: bool) -> Iterator[Any]:
    """Yield each path as a string, each table, and each run of records."""
    if isinstance(inputs, str) and not texts:
        inputs = ResolvedInputs([inputs])
    elif isinstance(inputs, str | Mapping | Review) or _is_whole(inputs):
        inputs = [inputs]
    elif not isinstance(inputs, Iterable) or isinstance(inputs, bytes) or hasattr(inputs, "read"):
        raise InputError("give a path, a DataFrame, or a list of reviews.", f"{inputs!r:.40}")
    elif not isinstance(inputs, Sequence):
        rest = iter(inputs)
        first = list(islice(rest, 1))
        if first and not (_is_whole(first[0]) or (not texts and _may_be_path(first[0]))):
            yield chain(first, rest)
            return
        inputs = [*first, *rest]
    paths = isinstance(inputs, ResolvedInputs) or (not texts and _holds_paths(inputs))
    # Asking once for each type spares a long list a call for each review.
    kinds = {type(each): each for each in inputs}
    whole = {kind: _is_whole(it) or (paths and isinstance(it, str)) for kind, it in kinds.items()}
    for alone, run in groupby(inputs, lambda each: whole[type(each)]):
        if not alone:
            yield list(run)
            continue
        for each in run:
            if isinstance(each, str | os.PathLike):
                yield plain(each)
            else:
                yield each.to_pandas() if hasattr(each, "to_pandas") else each


def _is_whole(value: object) -> bool:
    """Say whether a value is an input by itself. Arrow's and Polars' tables have `to_pandas`."""
    whole = isinstance(value, os.PathLike | InMemory)
    return whole or is_pandas(value) or hasattr(value, "to_pandas")


def _holds_paths(inputs: Sequence[Any]) -> bool:
    """Say whether a list's strings are paths, and refuse a list of both paths and texts."""
    head = list(islice(inputs, _LOOKED_UP))
    strings = [each for each in head if isinstance(each, str)]
    others = [each for each in strings if not _may_be_path(each)]
    # A review may be just "-", "." or a link, so those alone prove nothing.
    named = (each for each in head if isinstance(each, os.PathLike) or _names_file(each))
    if others and (path := next(named, None)):
        raise InputError(
            f"no such file or folder. The list is read as paths, since it holds "
            f"{os.fspath(path)!r:.60}. Give texts as `goldspan.as_reviews(texts)`.",
            f"{others[0]:.200}",
        )
    return not others


def _may_be_path(value: object) -> bool:
    if not isinstance(value, str) or len(value) > 4096 or "\0" in value:
        return False
    if value == "-" or _DATA_FILE.fullmatch(value) or (is_url(value) and " " not in value):
        return True
    # A review of "**" must not search the disk.
    is_glob = ("/" in value or " " not in value) and re.search(r"\w", value)
    return os.path.exists(matching(value)[0] if is_glob else plain(value))  # noqa: PTH110


def _names_file(value: Any) -> bool:
    return _may_be_path(value) and not is_url(value) and bool(re.search(r"\w", value))
