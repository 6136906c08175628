"""Gives each review an id of its own, and recognises copies of a text."""

import errno
import sqlite3
from functools import cached_property
from hashlib import blake2b
from itertools import count

from .record import Review

_INSERT = "INSERT OR IGNORE INTO ids VALUES (?, ?, 1)"


def text_id(text: str) -> str:
    """Make an id from a text, so that it survives renaming, reordering and converting the file."""
    return "r" + blake2b(text.encode(), digest_size=6).hexdigest()


def text_key(text: str) -> bytes:
    """Return a key that copies share: texts that differ only in letter case or white space."""
    return blake2b("".join(text.casefold().split()).encode(), digest_size=8).digest()


def authored_key(text: str, author: object, distinctive: int) -> bytes:
    """Return a key that copies share, as `text_key` does, but keep short texts apart.

    Two people may both write "Great price", so a text of fewer than `distinctive` characters is a
    copy only of its own author's.
    """
    is_short = len(" ".join(text.split(maxsplit=distinctive))) < distinctive
    return text_key(text) + (str(author or "").encode() if is_short else b"")


class IdRegister:
    """Keeps ids unique. A later review with a taken id gets `id~2`, `id~3` and so on."""

    def __init__(self) -> None:
        # Opening the database would be a tenth of the work on a single review, so it waits here.
        self._first: tuple[str, int] | None = None

    @cached_property
    def _taken(self) -> sqlite3.Cursor:
        # A database without a name spills to a temporary file, so memory stays flat.
        cursor = sqlite3.connect("", check_same_thread=False).cursor()
        cursor.execute("PRAGMA cache_size = -64000")
        cursor.execute("CREATE TABLE ids (id TEXT PRIMARY KEY, content, copies) WITHOUT ROWID")
        return cursor.execute(_INSERT, self._first or ())

    def claim(self, review: Review) -> tuple[str, bool]:
        """Return the review's id, and whether it is one more answer to an earlier review."""
        wanted, content = review.id, hash(review.text)
        if self._add(wanted, content):
            return wanted, False
        earlier, copies = self._find(wanted)
        is_answer = review.annotator is not None
        if is_answer and earlier == content:
            return wanted, True
        for copy in count(2 if is_answer else copies + 1):
            other = f"{wanted}~{copy}"
            if self._add(other, content):
                break
            if is_answer and self._find(other)[0] == content:
                return other, True
        self._taken.execute("UPDATE ids SET copies = ? WHERE id = ?", (copy, wanted))
        return other, False

    def close(self) -> None:
        """Free the register, and delete its temporary file."""
        if "_taken" in vars(self):
            self._taken.connection.close()

    def _add(self, name: str, content: int) -> bool:
        if self._first is None:
            name.encode()  # Refuses half of a surrogate pair, as the database would.
            self._first = name, content
            return True
        try:
            return self._taken.execute(_INSERT, (name, content)).rowcount == 1
        except sqlite3.OperationalError as error:
            raise OSError(errno.ENOSPC, "No room") from error

    def _find(self, name: str) -> tuple[int, int]:
        select = "SELECT content, copies FROM ids WHERE id = ?"
        content, copies = self._taken.execute(select, (name,)).fetchone()
        return content, copies
