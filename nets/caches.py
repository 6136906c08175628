"""Where goldspan keeps what it can make again."""

import os
import pickle
import sys
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from hashlib import file_digest, sha256
from pathlib import Path
from typing import TypeVar
from zlib import crc32

from platformdirs import user_cache_path

T = TypeVar("T")


def cache_folder() -> Path:
    """Make the user's cache folder or, without a writable home, a private temporary one."""
    # Without a home, platformdirs raises an error or, in older versions, keeps the `~`.
    with suppress(OSError, RuntimeError):
        if (usual := user_cache_path("goldspan")).is_absolute():
            return _writable(usual)
    with suppress(OSError):
        if not hasattr(os, "getuid"):  # On Windows, each user has a temporary folder.
            return _writable(Path(tempfile.gettempdir(), "goldspan-cache"))
        spare = Path(tempfile.gettempdir(), f"goldspan-cache-{os.getuid()}")
        spare.mkdir(mode=0o700, exist_ok=True)
        # Compiled code is loaded from it, so nobody else may have put anything there.
        found = spare.lstat()
        if found.st_uid == os.getuid() and not found.st_mode & 0o077:
            return _writable(spare)
    raise PermissionError(
        "Nothing can be cached in your home or in a private temporary folder. "
        "Set XDG_CACHE_HOME to a folder that you can write to."
    )


def cached(name: str, sources: Iterable[Path], build: Callable[[], T]) -> T:
    """Return what `build` makes, from the cache unless the files that it depends on have changed.

    `sources` must hold its code too. Like numba's cache, this one is read with pickle.
    """
    # Each installation has its own entry, which is replaced when it is out of date.
    place = sha256(os.fsencode(__file__ + sys.executable)).hexdigest()[:16]
    stamp, path = digest_files(sources), None
    with suppress(Exception):  # Whatever is wrong with an entry, it can be made again.
        path = cache_folder() / "built" / f"{name}-{place}"
        stored = memoryview(path.read_bytes())
        if stored[:36] == stamp + crc32(stored[36:]).to_bytes(4):
            found: T = pickle.loads(stored[36:])
            return found
    built = build()
    if path:
        content, draft = pickle.dumps(built, 5), path.with_suffix(f".{os.urandom(8).hex()}")
        with suppress(OSError):
            path.parent.mkdir(mode=0o700, exist_ok=True)
            try:
                draft.write_bytes(stamp + crc32(content).to_bytes(4) + content)
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)
    return built


def digest_files(files: Iterable[Path]) -> bytes:
    """Hash the contents of the files, in order."""
    digest = sha256()
    for path in files:
        with path.open("rb") as file:
            digest.update(file_digest(file, "sha256").digest())
    return digest.digest()


def has_home() -> bool:
    """Say whether the user has a home folder. In a container, a user id may have none."""
    return os.path.expanduser("~") != "~"  # noqa: PTH111


def _writable(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=folder).close()
    return folder
