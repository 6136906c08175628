"""Recommendations as terminal text, CSV, JSON or a page."""

import csv
import io
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any, NamedTuple, TextIO

import click
import msgspec

from goldspan.corpora.files.atomic import atomic_file
from goldspan.corpora.files.spreadsheet import escape_cell
from goldspan.corpora.scripts import isolate, isolate_runs
from goldspan.recommend.results import COLUMNS, RecommendationList

from .terminal import printable

FORMATS = (".csv", ".json", ".jsonl", ".html", ".txt")
# Past this many recommendations a page takes seconds to open, so it takes no further user.
PAGE_LIMIT = 20_000
_STYLES: dict[str, dict[str, Any]] = {
    "heading": {"bold": True, "underline": True},
    "item": {"bold": True},
    "remark": {"dim": True},
    "quote": {"italic": True, "dim": True},
}


class Written(NamedTuple):
    """Counts what was written."""

    lists: int
    recommendations: int
    # Whether a page left lists out.
    cut: bool = False


def format_list(result: RecommendationList) -> str:
    """Lay out one list for a terminal, with styles."""
    return "\n".join(
        click.style(line, **_STYLES[role]) if role in _STYLES else line
        for role, text in result.lines()
        for line in [_in_order(role, printable(text).replace("\n", " "))]
    )


def _in_order(role: str, line: str) -> str:
    if role != "quote":
        return isolate_runs(line)
    quote = line.lstrip()
    return line.removesuffix(quote) + isolate(quote)


def write(
    lists: RecommendationList | Iterable[RecommendationList], path: str, suffix: str
) -> Written:
    """Write lists in the format of `suffix`.

    In JSON, one list is an object and several an array.
    """
    single = isinstance(lists, RecommendationList)
    every = iter([lists] if isinstance(lists, RecommendationList) else lists)
    if suffix == ".html":
        return _write_page(every, path)
    sizes: list[int] = []

    def counted() -> Iterator[RecommendationList]:
        for result in every:
            sizes.append(len(result))
            yield result

    with _open(path) as file:
        if suffix == ".csv":
            _write_csv(counted(), file)
        elif suffix == ".txt":
            file.writelines(click.unstyle(format_list(each)) + "\n\n" for each in counted())
        elif suffix == ".jsonl":
            file.writelines(_json(each) + "\n" for each in counted())
        elif single:
            file.writelines(msgspec.json.format(_json(each)) + "\n" for each in counted())
        else:
            file.write("[")
            file.writelines(f"{',' * bool(n)}\n{_json(each)}" for n, each in enumerate(counted()))
            file.write("\n]\n")
    return Written(len(sizes), sum(sizes))


def _json(result: RecommendationList) -> str:
    return msgspec.json.encode(result).decode()


def _write_csv(lists: Iterator[RecommendationList], file: TextIO) -> None:
    first = next(lists, None)
    rows = csv.writer(file, lineterminator="\n")
    rows.writerow(["user" if first is None else first.owner[0], *COLUMNS])
    for result in chain([] if first is None else [first], lists):
        for each in result:
            item, rank, score, *texts = each.cells()
            names = map(escape_cell, (result.owner[1], item))
            rows.writerow([*names, rank, f"{score:.7g}", *map(escape_cell, texts)])


def _write_page(lists: Iterator[RecommendationList], path: str) -> Written:
    from .page import write_page

    shown, total = [], 0
    for result in lists:
        shown.append(result)
        total += len(result)
        if total >= PAGE_LIMIT:
            break
    cut = next(lists, None) is not None
    counts = Counter((each.item, each.title) for result in shown for each in result)
    write_page(path, "recommendations.html", lists=shown, cut=cut, counts=counts, total=total)
    return Written(len(shown), total, cut)


@contextmanager
def _open(path: str) -> Iterator[TextIO]:
    if path != "-":
        with atomic_file(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            yield file
    else:
        yield _Printable() if sys.stdout.isatty() else sys.stdout


class _Printable(io.StringIO):
    def write(self, text: str) -> int:
        return sys.stdout.write(printable(text))
