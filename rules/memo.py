"""Remembers what was worked out about each word, as most words come again in the next shard."""

from collections.abc import Callable
from itertools import compress, count, repeat
from operator import not_

import numpy as np
from numpy.typing import DTypeLike

from goldspan.nets.compiling import Array

_MOST_WORDS = 200_000


class Memo:
    """Wraps a function from words to rows of `width` numbers, which then sees only new words."""

    def __init__(self, compute: Callable[[list[str]], Array], kind: DTypeLike, width: int) -> None:
        self._compute, self._kind, self._width = compute, kind, width
        self._rows: dict[str, bytes] = {}

    def __call__(self, words: list[str]) -> Array:
        if len(self._rows) > _MOST_WORDS:
            self._rows.clear()
        rows = list(map(self._rows.get, words, repeat(b"")))
        if new := list(compress(count(), map(not_, rows))):
            table = self._compute([words[at] for at in new])
            shared: dict[bytes, bytes] = {}
            for at, row in zip(new, table.view(f"V{table[0].nbytes}")[:, 0].tolist(), strict=True):
                self._rows[words[at]] = rows[at] = shared.setdefault(row, row)
        return np.frombuffer(bytearray().join(rows), self._kind).reshape(-1, self._width)
