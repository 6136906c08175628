"""Writes the page of a summary. It holds every cell, and its script counts them for any view."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from goldspan.corpora.aspects.cells import Cells, Indexes, ranks
from goldspan.corpora.aspects.collect import AspectCorpus
from goldspan.corpora.aspects.summary import AspectScore, AspectSummary
from goldspan.corpora.scripts import is_right_to_left
from goldspan.corpora.times import read_times

from .aspects import describe_counts
from .page import PAGE_BYTES, write_page
from .passages import encode

_FEWEST_PERIODS, _MOST_PERIODS = 6, 36
# Smaller numbers than this are no dates: as seconds, they would all lie in early 1970.
_EARLIEST_SECONDS = 1e7
# Whether a passage is a quote of all reviews, and of its item.
_OVERALL, _OF_ITEM = 1, 2


def write_summary_page(
    summary: AspectSummary,
    kinds: tuple[Cells, Cells],
    path: str,
    source: str,
    *,
    top: int | None,
    with_text: bool,
) -> None:
    """Write `summary` as a page, with the cells of its aspects and categories in `kinds`.

    `source` names the inputs, and `top` limits an item's aspects. Unless `with_text` is set, the
    page holds no passage.
    """
    corpus = kinds[0].corpus
    place = {each.item: number for number, each in enumerate(summary.items)}
    item = np.array([*(place.get(name, -1) for name in corpus.items), -1])[corpus.item]
    days = _days(corpus)
    periods, period = _periods(days)
    counts = {
        "top": top,
        "items": [(each.item, each.title, each.reviews) for each in summary.items],
        "periods": periods,
        "item": item.tolist(),
        "period": period.tolist() if periods else [],
        "copies": np.flatnonzero(corpus.seen_elsewhere).tolist(),
        "kinds": [list(_aspects(summary, cells, kind)) for kind, cells in enumerate(kinds)],
    }
    packed = encode(counts)
    room = (PAGE_BYTES - len(packed)) * with_text
    passages = _passages(summary, kinds, item, days, room)
    write_page(
        path,
        "aspects.html",
        summary=summary,
        source=source,
        basis=describe_counts(summary),
        counts=msgspec.Raw(packed),
        held=passages,
        cells=sum(map(len, kinds)),
    )


def _scores(summary: AspectSummary, kind: int) -> Iterator[tuple[int, AspectScore]]:
    """Yield each score of aspects (`kind` 0) or categories (1), with its item's place or -1."""
    yield from ((-1, score) for score in (summary.categories if kind else summary.overall))
    for number, item in enumerate(summary.items):
        yield from ((number, score) for score in (item.categories if kind else item.aspects))


def _aspects(summary: AspectSummary, cells: Cells, kind: int) -> Iterator[list[Any]]:
    """Yield each aspect's name, cells, terms, opinions and corrected scores, for aspects.js."""
    overall = {score.aspect: score for score in (summary.categories if kind else summary.overall)}
    corrected: dict[str, dict[int, dict[str, Any]]] = {}
    for item, score in _scores(summary, kind) if summary.validated else ():
        if score.correction:
            figures = {name: getattr(score, name) for name in AspectScore.__struct_fields__[1:7]}
            ranges = msgspec.structs.asdict(score.correction)
            corrected.setdefault(score.aspect, {})[item] = figures | ranges
    bounds = np.searchsorted(cells.aspect, np.arange(len(cells.names) + 1)).tolist()
    # Steps from one review to the next are shorter to write than the reviews' numbers.
    follows = np.diff(cells.aspect, prepend=-1) == 0
    steps = np.where(follows, np.diff(cells.review, prepend=0), cells.review)
    packed = (3 * steps + cells.side + 1).tolist()
    members = {each.aspect: [one.aspect for one in each.aspects] for each in summary.categories}
    for code, name in enumerate(cells.names):
        terms = [
            term for term in (members if kind else summary.terms).get(name, ()) if term != name
        ]
        words = (each.blame_words, each.praise_words) if (each := overall.get(name)) else ((), ())
        yield [name, packed[bounds[code] : bounds[code + 1]], terms, *words, corrected.get(name, 0)]


def _passages(
    summary: AspectSummary, kinds: Sequence[Cells], item: Indexes, days: NDArray[Any], room: int
) -> list[msgspec.Raw]:
    """Cut the passages of as many cells as fit into `room` bytes, the most needed first."""
    corpus, dates = kinds[0].corpus, np.where(np.isnat(days), "", days.astype(str)).tolist()
    quoted = [_quoted(summary, cells, kind) for kind, cells in enumerate(kinds)]
    needs = [_need(cells, item, own) for cells, own in zip(kinds, quoted, strict=True)]
    flags, held = np.concatenate(quoted).tolist(), []
    for number in np.argsort(np.concatenate(needs), kind="stable").tolist():
        kind = int(number >= len(kinds[0]))
        cells, cell = kinds[kind], number - kind * len(kinds[0])
        passage, review = cells.passage(cell), cells.review.item(cell)
        if not passage.text:
            continue
        writing = corpus.languages[review] or "", int(is_right_to_left(passage.text))
        about = corpus.ratings[review], dates[review]
        packed = encode(
            (number, flags[number], *msgspec.structs.astuple(passage), *about, *writing)
        )
        if (room := room - len(packed) - 1) < 0:
            break
        held.append(msgspec.Raw(packed))
    return held


def _quoted(summary: AspectSummary, cells: Cells, kind: int) -> Indexes:
    """Flag the cells that the summary quotes."""
    reviews = {name: number for number, name in enumerate(cells.corpus.ids)}
    codes = {name: code for code, name in enumerate(cells.names)}
    flags = np.zeros(len(cells), np.intp)
    for item, score in _scores(summary, kind):
        for quote in (*score.blame_quotes, *score.praise_quotes):
            cell = cells.find(codes[score.aspect], reviews[quote.review])
            flags[cell] |= _OVERALL if item < 0 else _OF_ITEM
    return flags


def _need(cells: Cells, item: Indexes, quoted: Indexes) -> NDArray[np.float64]:
    """Order cells for a page that cannot hold all: lower numbers go in first.

    Quotes lead. Then each count gets a few passages, and a larger count more. Blame gets twice as
    many as praise.
    """
    overall = 3 * cells.aspect + cells.side + 1
    by_item = overall * (item.max() + 2) + item[cells.review] + 1
    need = np.full(len(cells), np.inf)
    for group in (overall, by_item):
        order, rank = ranks(group, cells.merit + np.abs(cells.mentions.score[cells.speaker]))
        _, place, sizes = np.unique(group[order], return_inverse=True, return_counts=True)
        need[order] = np.minimum(need[order], (rank + 1) / np.sqrt(sizes[place]))
    need *= np.array([1, 8, 2])[cells.side + 1]
    return np.where(quoted & _OVERALL, -2, np.where(quoted, -1, need))


def _days(corpus: AspectCorpus) -> NDArray[np.datetime64]:
    seconds = read_times(corpus.times)
    return (
        np.where(np.abs(seconds) >= _EARLIEST_SECONDS, seconds, np.nan)
        .astype("M8[s]")
        .astype("M8[D]")
    )


def _periods(days: NDArray[np.datetime64]) -> tuple[list[str], Indexes]:
    """Name the periods from the first day to the last, and return each day's period or -1."""
    dated = ~np.isnat(days)
    if not dated.any():
        return [], np.zeros(0, np.intp)
    # A few early reviews should not stretch the chart.
    ordered = np.sort(days[dated])
    for unit in ("Y", "3M", "M", "W", "D"):
        first, last = ordered[[len(ordered) // 100, -1]].astype(f"M8[{unit}]")
        if (last - first).astype(int) + 1 >= _FEWEST_PERIODS:
            break
    steps, first = days.astype(first.dtype), max(first, last - (_MOST_PERIODS - 1))
    names = np.arange(first, last + 1).astype(str).tolist()
    if unit == "3M":
        names = [f"{name[:4]} Q{int(name[5:]) // 3 + 1}" for name in names]
    elif unit == "W":
        names = [f"week of {name}" for name in names]
    if (steps < first).any():
        names[0] = f"up to {names[0]}"
    period = np.where(dated, (steps - first).astype(np.intp).clip(0), -1)
    return names if len(names) > 1 else [], period
