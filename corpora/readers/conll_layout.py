"""Works out which columns of a CoNLL file hold the words and the tags."""

import re
from collections import Counter
from typing import NamedTuple

from ..iob import is_tag

DOCSTART = "-DOCSTART-"
_INDEX = re.compile(r"\d+(?:[-.]\d+)?")


class Layout(NamedTuple):
    width: int
    word: int
    # -1 for the last column, and None in a file without tags.
    tag: int | None
    # Whether the first column numbers the words.
    numbered: bool = False
    # Whether tags are labels without a prefix, as in `Paris LOC`.
    bare: bool = False


def split_cells(line: str) -> list[str]:
    # Not str.split: a no-break space can be a word, or part of one.
    line = line.strip(" \t\r\n")
    if "\t" in line:
        return [cell.strip(" ") for cell in line.split("\t") if cell]
    cells = line.split(" ")
    return [cell for cell in cells if cell] if "" in cells else cells


def find_layout(head: str, tag_column: int | None = None) -> Layout:
    rows = _token_rows(head)
    if not rows:
        return Layout(5, 0, -1)
    width = Counter(map(len, rows)).most_common(1)[0][0]
    if '{"v":' in head.partition("\n")[0]:
        return Layout(width, 0, tag_column - 1 if tag_column else -1)  # goldspan wrote it.
    columns = list(zip(*(cells for cells in rows if len(cells) == width), strict=True))
    numbered = width > 2 and all(map(_INDEX.fullmatch, columns[0]))
    tag = tag_column - 1 if tag_column else None
    if tag is None and width > 1:
        tag = next((at for at in reversed(range(width)) if _holds_tags(columns[at])), None)
    word = next((at for at in range(numbered, width) if at != tag), 0)
    values = columns[tag] if tag is not None and tag < width else ()
    labels = {value for value in values if value != "O"}
    bare = bool(labels) and not any(map(is_tag, labels))
    return Layout(width, word, -1 if tag == width - 1 else tag, numbered, bare)


def is_conll(head: str) -> bool:
    if head.startswith(DOCSTART):
        return True
    rows, layout = _token_rows(head), find_layout(head)
    if not rows or sum(len(cells) == layout.width for cells in rows) < 0.8 * len(rows):
        return False
    if layout.tag is None:
        return layout.numbered and layout.width == 10  # CoNLL-U
    # "Jackie O" and "Loved U-Turn" are reviews, so it takes more than one such line.
    return len(rows) > 2 and any("O" in cells for cells in rows)


def _token_rows(head: str) -> list[list[str]]:
    rows = [cells for cells in map(split_cells, re.split(r"[\r\n]", head)) if cells]
    plain = [cells for cells in rows if cells[0][0] != "#" and cells[0] != DOCSTART]
    return plain or [cells for cells in rows if cells[0] != DOCSTART and is_tag(cells[-1])]


def _holds_tags(values: tuple[str, ...]) -> bool:
    tags = [value for value in values if is_tag(value)]
    if any(tag != "O" for tag in tags):
        return len(tags) > 0.5 * len(values)
    return len(tags) >= 0.25 * len(values)
