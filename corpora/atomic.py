"""Output that appears whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import GoldspanError


@contextmanager
def atomic_file(path: str | Path) -> Iterator[Path]:
    """Yield a draft path that replaces `path` only if the block succeeds."""
    target = Path(path).resolve()
    if target.is_dir():
        raise GoldspanError(f"{path} is a folder. Name a file to write.")
    if target.exists() and not target.is_file():
        yield target  # A device or a pipe must be written to, not replaced.
        return
    draft = _draft_beside(target)
    try:
        draft.touch()
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def atomic_folder(path: str | Path, marker: str) -> Iterator[Path]:
    """Yield a draft folder that replaces `path` only if the block succeeds.

    A folder that holds files is replaced only if one of them is `marker`, which shows that it is
    an earlier output of the same kind.
    """
    target = Path(path).resolve()
    if target.is_file() or (
        target.is_dir() and any(target.iterdir()) and not (target / marker).exists()
    ):
        raise GoldspanError(f"{path} exists and holds other data. Name a new or empty folder.")
    draft, earlier = _draft_beside(target), _draft_beside(target)
    try:
        draft.mkdir()
        yield draft
        if target.exists():
            target.rename(earlier)
        draft.rename(target)
        shutil.rmtree(earlier, ignore_errors=True)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _draft_beside(target: Path) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    return target.with_name(f".{secrets.token_hex(4)}.part.{target.name}")
