"""Keeps a run's finished shards, so that the same run started again goes on where it stopped."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Generic, TypeVar

import msgspec
from filelock import FileLock, Timeout

from goldspan.corpora import GoldspanError, Review
from goldspan.corpora.files.atomic import naming
from goldspan.corpora.files.locations import is_url, plain, shown
from goldspan.corpora.files.outputs import STDOUT
from goldspan.corpora.shards import is_full
from goldspan.nets.caches import cache_folder, digest_files

T = TypeVar("T")

_SUFFIX = ".shard"
_DIGEST_BYTES = 16
# What these folders hold decides a shard's result, beside the pack or the model.
_CODE = ("corpora", "nets", "rules", "syntax", "train")


class ShardStore(Generic[T]):
    """Keeps each shard's result under a digest of its reviews and of all that labels them.

    So a changed input, pack or model finds nothing, and no list of changes has to be kept.
    """

    def __init__(
        self, folder: Path, format: str, identity: Callable[[], bytes | None], kind: type[T]
    ) -> None:
        self.folder, self._format, self._identity, self._kind = folder, format, identity, kind
        # How many reviews were taken from an earlier run.
        self.resumed = 0

    def name(self, shard: list[Review]) -> str | None:
        """Return the file name for a shard's result, or None if it is not to be kept.

        Nothing is kept without an identity. Nor is the last shard, which is all of a small run.
        """
        if not is_full(shard) or self._salt is None:
            return None
        return _digest(self._salt + msgspec.json.encode(shard)).hex() + _SUFFIX

    def find(self, name: str, reviews: int) -> T | None:
        """Return an earlier run's result for a shard of so many `reviews`, if it is whole."""
        with suppress(FileNotFoundError):
            stored = (self.folder / name).read_bytes()
            # A crash may have cut the file off.
            if _digest(content := stored[_DIGEST_BYTES:]) == stored[:_DIGEST_BYTES]:
                self.resumed += reviews
                return msgspec.msgpack.decode(content, type=self._kind)
        return None

    def keep(self, name: str, result: T) -> None:
        """Store a shard's result, with a checksum."""
        content = msgspec.msgpack.encode(result)
        (self.folder / name).write_bytes(_digest(content) + content)

    def clear(self) -> None:
        """Drop the shards of a run that would fail again in the same way."""
        for shard in self.folder.glob(f"*{_SUFFIX}"):
            shard.unlink()

    @cached_property
    def _salt(self) -> bytes | None:
        if not (identity := self._identity()):
            return None
        root = Path(__file__).parents[2]
        code = [file for folder in _CODE for file in sorted((root / folder).rglob("*.py"))]
        own = digest_files([*code, *sorted((root / "syntax/model").iterdir())])
        return own + self._format.encode() + identity


def _digest(content: bytes) -> bytes:
    return sha256(content).digest()[:_DIGEST_BYTES]


@contextmanager
def work_folder(out: str | os.PathLike[str]) -> Iterator[Path | None]:
    """Yield a hidden folder for one output's draft and shards, or None for a stream.

    The folder outlives a failure if it has shards. What a stream has passed on cannot be resumed.
    """
    out = plain(out)
    if is_url(out):
        folder = cache_folder() / "unfinished" / _digest(out.encode()).hex()
    elif out in STDOUT or (Path(out).exists() and not Path(out).is_file()):
        yield None
        return
    else:
        target = Path(out).resolve()
        folder = target.with_name(f".{target.name}.unfinished")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with naming(out, always=True):
        folder.mkdir(mode=0o700, exist_ok=True)
    try:
        lock = FileLock(folder / "lock").acquire(blocking=False)
    except Timeout:
        raise GoldspanError(f"Another run is writing {shown(out)}. Let it end first.") from None
    finished = False
    try:
        with lock:
            yield folder
        finished = True
    finally:
        if finished or not any(folder.glob(f"*{_SUFFIX}")):
            shutil.rmtree(folder, ignore_errors=True)
