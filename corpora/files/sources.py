"""Turns paths, folders, archives and stdin into streams of bytes and lines."""

import codecs
import gzip
import io
import os
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from goldspan.corpora import limits
from goldspan.corpora.errors import InputError

from .folders import data_files, is_marker, partition_of
from .inputs import Inputs as Inputs
from .inputs import Location as Location
from .inputs import input_paths as input_paths
from .locations import below_glob, is_url, matching, open_remote, remote_files, shown

HEAD_BYTES = 1 << 16
_ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


@dataclass
class Expansion:
    """Counts the bytes that one file has been unpacked to, with all the archives in it."""

    packed: Callable[[], int]
    expanded: int = 0

    def add(self, size: int, name: str) -> None:
        """Count `size` more bytes, and refuse the file `name` if it has expanded too far."""
        self.expanded += size
        check_expansion(self.expanded, self.packed(), name)


class _Metered(io.RawIOBase):
    """Counts the bytes read, and refuses an archive that is damaged or expands too far."""

    def __init__(self, stream: Any, name: str, expansion: Expansion | None) -> None:
        self.stream, self.place, self.expansion, self.count = stream, name, expansion, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            data = self.stream.read(len(buffer))
        except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile) as error:
            raise InputError(f"the archive is cut off or damaged ({error}).", self.place) from None
        self.count += len(data)
        if self.expansion:
            self.expansion.add(len(data), self.place)
        buffer[: len(data)] = data
        return len(data)


def check_expansion(expanded: int, packed: int, name: str) -> None:
    """Refuse a file that expands past the limit, as a zip bomb does."""
    if expanded > max(limits.FREE_EXPANSION, limits.MAX_EXPANSION * packed):
        raise InputError(
            f"it expands to more than {limits.MAX_EXPANSION} times its size, which is the limit. "
            "If you trust it, unpack it first.",
            name,
        )


@dataclass
class Source:
    """Holds one file's unpacked bytes. They can be read once, but `head` looks ahead."""

    name: str
    suffix: str
    stream: "io.BufferedReader[Any]"
    encoding: str
    # Set where the bytes are those of a regular file.
    path: Path | None = None
    # The file's place in the folder or zip archive that was named as the input.
    member: str | None = None
    format: str | None = None
    # The columns that folders such as `item=Heat` stand for.
    partition: dict[str, str | None] = field(init=False)

    def __post_init__(self) -> None:
        self.partition = partition_of(self.member or "")
        self.head_bytes = self.stream.peek(HEAD_BYTES)
        is_utf8 = codecs.lookup(self.encoding).name == "utf-8"
        self._codec = "utf-8-sig" if is_utf8 else self.encoding

    @cached_property
    def head(self) -> str:
        """Return the first lines without reading them, to recognise the format by."""
        text = self.head_bytes.decode(self._codec, errors="replace")
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        if len(self.head_bytes) >= HEAD_BYTES and "\n" in text:
            return text[: text.rindex("\n") + 1]
        return text

    def lines(self, *, piece: int | None = None) -> Iterator[str]:
        """Yield the lines with their ends. With `piece`, cut longer ones to that length."""
        text = io.TextIOWrapper(self.stream, self._codec, newline="")
        number, longest = 1, limits.MAX_RECORD_CHARACTERS
        try:
            for line in iter(partial(text.readline, piece or longest + 1), ""):
                if len(line) > longest:
                    raise self.too_long(number)
                yield line
                number += line[-1] in "\r\n"
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                number += error.object.count(b"\n", 0, error.start)
            raise self.error(
                f"the bytes are not {self.encoding.upper()}. Name the file's encoding with "
                "--encoding, such as cp1252 (Excel's CSV) or utf-16 (Excel's Unicode Text).",
                number,
            ) from None

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """Yield the bytes as a file that can seek, which may be a temporary copy."""
        with self.path.open("rb") if self.path else tempfile.TemporaryFile() as file:
            if not self.path:
                shutil.copyfileobj(self.stream, file)
                file.seek(0)
            yield file

    def error(self, problem: str, line: int | None = None) -> InputError:
        """Return an error that names this file, for the caller to raise."""
        return InputError(problem, self.name, line)

    def too_long(self, line: int) -> InputError:
        """Return the error for a record that is longer than the limit."""
        limit = limits.MAX_RECORD_CHARACTERS
        return self.error(f"the record is longer than the limit of {limit:,} characters.", line)


def open_sources(path: str, encoding: str) -> Iterator[Source]:
    """Yield each file in `path`. A source is closed when the next is asked for."""
    if path == "-":
        yield from _unpack(sys.stdin.buffer, "stdin", encoding)
    elif is_url(path):
        yield from _open_url(path, encoding)
    elif (found := matching(path)) != [path]:
        for each in found:
            yield from _matched(open_sources(each, encoding), below_glob(path, each))
    elif Path(path).is_dir():
        members = (file.relative_to(path).as_posix() for file in Path(path).rglob("*"))
        files = [name for name in data_files(members) if Path(path, name).is_file()]
        if not files:
            raise InputError("the folder holds no files to read.", path)
        for member in files:
            yield from _open_file(Path(path, member), encoding, member)
    else:
        yield from _open_file(Path(path), encoding, None)


def _matched(sources: Iterator[Source], below: str) -> Iterator[Source]:
    """Pass on what a glob matched, with the partition that its wildcards stood for."""
    if not is_marker(below):
        for source in sources:
            folder = "/" if source.member else ""
            source.partition = partition_of(below + folder) | source.partition
            yield source


def _open_url(url: str, encoding: str) -> Iterator[Source]:
    root, paths = remote_files(url)
    folder = root.rstrip("/") + "/"
    if paths == [root]:
        yield from _open_remote(url, root, encoding, None)
    elif not paths[0].startswith(folder):
        for path in paths:
            yield from _matched(_open_remote(url, path, encoding, None), below_glob(root, path))
    elif members := data_files(path.removeprefix(folder) for path in paths):
        for member in members:
            yield from _open_remote(url, folder + member, encoding, member)
    else:
        raise InputError("the folder holds no files to read.", shown(url))


def _open_remote(url: str, path: str, encoding: str, member: str | None) -> Iterator[Source]:
    name = shown(path if is_url(path) else f"{url.partition('://')[0]}://{path}")
    with open_remote(url, path) as file:
        yield from _unpack(file, name, encoding, member=member)


def check_exists(path: str) -> None:
    """Refuse a path, glob or URL that names no file."""
    if is_url(path):
        remote_files(path)
    elif path != "-" and not os.path.exists(matching(path)[0]):  # noqa: PTH110
        is_sentence = " " in path and "/" not in path and not Path(path).suffix[1:].isalnum()
        hint = " In Python, give a review's text in a list." * is_sentence
        raise InputError(f"no such file or folder.{hint}", f"{path:.200}")


def _open_file(path: Path, encoding: str, member: str | None) -> Iterator[Source]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"{error.strerror}.", path) from None
    with file:
        regular = path if path.is_file() else None
        yield from _unpack(file, str(path), encoding, path=regular, member=member)


def _unpack(
    stream: Any,
    name: str,
    encoding: str,
    *,
    path: Path | None = None,
    member: str | None = None,
    expansion: Expansion | None = None,
    depth: int = 0,
) -> Iterator[Source]:
    if depth > limits.MAX_ARCHIVE_DEPTH:
        raise InputError(f"archives are nested more than {limits.MAX_ARCHIVE_DEPTH} deep.", name)
    meter = _Metered(stream, name, expansion)
    suffix = PurePosixPath(name.lower().removesuffix(".gz")).suffix
    source = Source(name, suffix, io.BufferedReader(meter, HEAD_BYTES), encoding, path, member)
    if source.head_bytes.startswith(b"\x1f\x8b"):
        with suppress(zlib.error):  # Reading reports damage. This only makes a refusal quick.
            start = zlib.decompressobj(wbits=31).decompress(source.head_bytes)
            check_expansion(len(start), len(source.head_bytes), name)
        with gzip.open(source.stream) as inner:
            outermost = expansion or Expansion(lambda: meter.count)
            yield from _unpack(
                inner, name, encoding, member=member, expansion=outermost, depth=depth + 1
            )
    elif source.head_bytes.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        with source.seekable() as file:
            yield from _unzip(source, file, expansion, depth)
    else:
        yield source


def _unzip(
    source: Source, file: IO[bytes], expansion: Expansion | None, depth: int
) -> Iterator[Source]:
    size = os.fstat(file.fileno()).st_size
    expansion = expansion or Expansion(lambda: size)
    try:
        archive = zipfile.ZipFile(file)
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError) as error:
        raise source.error(f"the archive is cut off or damaged ({error}).") from None
    declared = sum(entry.file_size for entry in archive.infolist())
    check_expansion(expansion.expanded + declared, expansion.packed(), source.name)
    # zipfile unpacks the other methods without a bound.
    if any(entry.compress_type not in _ZIP_METHODS for entry in archive.infolist()):
        raise source.error("only the usual zip method, deflate, is read. Unpack it first.")
    names = archive.namelist()
    if "xl/workbook.xml" in names:
        file.seek(0)
        workbook = io.BufferedReader(_Metered(file, source.name, None), HEAD_BYTES)
        yield Source(source.name, ".xlsx", workbook, source.encoding, source.path, source.member)
        return
    if "[Content_Types].xml" in names or "mimetype" in names:
        raise source.error("this kind of office file is not read. Save it as .xlsx, CSV or text.")
    wanted = set(data_files(names))
    entries = [each for each in archive.infolist() if each.filename in wanted and not each.is_dir()]
    if not entries:
        raise source.error("the archive holds no files to read.")
    for entry in sorted(entries, key=lambda each: each.filename):
        name = f"{source.name}/{entry.filename}"
        try:
            inner = archive.open(entry)
        except (RuntimeError, zipfile.BadZipFile, ValueError, OSError) as error:
            raise InputError(f"it cannot be unpacked ({error}).", name) from None
        with inner:
            member = entry.filename if len(entries) > 1 else source.member
            yield from _unpack(
                inner, name, source.encoding, member=member, expansion=expansion, depth=depth + 1
            )
