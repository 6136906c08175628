"""Keeps a language model's answers on disk, so that none is paid for twice."""

from hashlib import sha256
from pathlib import Path

import msgspec

from goldspan.nets.caches import cache_folder

_VERSION = 1


class Answer(msgspec.Struct, frozen=True):
    """Holds the `text` that a model answered, which is empty if it refused."""

    text: str
    cut_off: bool = False


class AnswerCache:
    """Stores each answer under a hash of its request. `settings` are all but the messages."""

    def __init__(self, settings: object) -> None:
        # Answers quote the reviews, so the folder is private.
        self.folder = cache_folder() / "llm"
        self.folder.mkdir(mode=0o700, exist_ok=True)
        self._salt = msgspec.json.encode([_VERSION, settings], order="sorted")

    def find(self, messages: object) -> Answer | None:
        """Return the stored answer, unless there is none or a crash has cut its file off."""
        try:
            return msgspec.json.decode(self._path(messages).read_bytes(), type=Answer)
        except (FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError):
            return None

    def keep(self, messages: object, answer: Answer) -> None:
        """Store an answer."""
        path = self._path(messages)
        path.parent.mkdir(mode=0o700, exist_ok=True)
        path.write_bytes(msgspec.json.encode(answer))

    def _path(self, messages: object) -> Path:
        name = sha256(self._salt + msgspec.json.encode(messages)).hexdigest()
        return self.folder / name[:2] / f"{name[2:]}.json"
