"""Checks before any work that an output can be written, and replaces nothing that is needed."""

import errno
import os
import sys
from contextlib import suppress
from fnmatch import fnmatchcase
from glob import has_magic
from os import PathLike, fspath
from pathlib import Path
from tempfile import TemporaryFile
from typing import TextIO

from goldspan.corpora.errors import GoldspanError

from .atomic import naming
from .inputs import Inputs, ResolvedInputs, as_inputs, input_paths
from .locations import is_url, matching, plain, shown

STDOUT = ("-", "/dev/stdout")
# It takes two entries to know a folder, since a user's own file may be called tagger.json.
_STORED = {
    "model": [("tagger.json", "vocabulary.json"), ("sentiment.json", "trained-on")],
    "recommender": [("recommender.json", "arrays.safetensors")],
    "catalogue": [("catalog.json", "0.keys.npy")],
}


def guarded(inputs: Inputs, out: str | PathLike[str] | None) -> ResolvedInputs:
    """Return `as_inputs(inputs)`, once `protect_inputs` has accepted any output."""
    inputs = as_inputs(inputs)
    if out is not None:
        protect_inputs(inputs, out)
    return inputs


def protect_inputs(inputs: Inputs, out: str | PathLike[str]) -> None:
    """Refuse an output that would replace an input, or be read as one next time.

    `inputs` are the files, folders or globs to be read, and `out` is the file to be written, or "-"
    for stdout. An output that cannot be written is refused too.
    """
    if fspath(out) in STDOUT:
        for path in (each for name in input_paths(inputs) for each in matching(name)):
            if _is_redirected(sys.stdout, Path(path)):
                raise GoldspanError(f"stdout goes to the input {path}. Write to another file.")
        return
    if not is_url(plain(out)) and Path(plain(out)).is_dir():
        raise GoldspanError(f"{fspath(out)} is a folder. Name a file to write.")
    check_output(inputs, out)


def check_output(inputs: Inputs, out: str | PathLike[str]) -> None:
    """Refuse a file or folder that overlaps the inputs or a model, or cannot be written."""
    out, names = plain(out), input_paths(inputs)
    target = Path(os.path.realpath(out))
    for name in names:
        if is_url(out):
            read = out == name or fnmatchcase(out, name) or out.startswith(name.rstrip("/") + "/")
        else:
            read = not Path(name).exists() and _fits(target, name)
        if read:
            raise GoldspanError(f"{shown(out)} is among the inputs {shown(name)}. Write elsewhere.")
    if is_url(out):
        return
    for path in (Path(found) for name in names for found in matching(name)):
        if _is_redirected(sys.stdin, target) if str(path) == "-" else _holds(path, target):
            raise GoldspanError(f"{out} is also an input. Write to another file.")
        if path.is_dir() and target.is_relative_to(path.resolve()):
            raise GoldspanError(
                f"{out} is inside the input folder {path}. Write it somewhere else."
            )
    for kind, signs in _STORED.items():
        if any(all((up / n).exists() for n in names) for up in target.parents for names in signs):
            raise GoldspanError(f"{out} is inside a {kind}'s folder. Write it somewhere else.")
    check_writable(out)


def check_writable(out: str | PathLike[str]) -> None:
    """Check that `out` can be written, with a temporary file that leaves nothing behind."""
    given, target = Path(plain(out)), Path(os.path.realpath(plain(out)))
    with naming(out, always=True):
        with suppress(FileNotFoundError):
            given.stat()  # Fails for a loop of links, or a file in place of a folder.
            if not os.access(given, os.W_OK):
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
            if not (given.is_file() or given.is_dir()):
                return  # A device or a pipe.
        with TemporaryFile(buffering=0, dir=next(filter(Path.exists, target.parents))) as probe:
            probe.write(b"\0")


def _holds(path: Path, target: Path) -> bool:
    """Say whether `path` is the file `target`, or a folder with a link to it."""
    if not target.is_file():
        return False
    files = filter(Path.is_symlink, path.rglob("*")) if path.is_dir() else [path]
    return any(file.is_file() and file.samefile(target) for file in files)


def _is_redirected(stream: TextIO, path: Path) -> bool:
    with suppress(OSError, ValueError, AttributeError):  # Not every stream has a file behind it.
        return path.is_file() and os.path.samestat(os.fstat(stream.fileno()), path.stat())
    return False


def _fits(path: Path, pattern: str) -> bool:
    """Say whether a local glob would find the path, if it existed."""
    if not has_magic(pattern):
        return False
    whole = Path(pattern).resolve()
    if "**" in whole.parts:
        return fnmatchcase(str(path), str(whole).replace("**/", "*"))
    return path.match(str(whole))
