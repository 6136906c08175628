"""A summary of praise and blame: for the terminal, and as a table or JSON."""

import csv
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from os import fspath
from pathlib import Path

import msgspec

from goldspan.corpora import GoldspanError, Location
from goldspan.corpora.aspects.cells import Quote
from goldspan.corpora.aspects.summary import (
    AspectScore,
    AspectSummary,
    CategoryScore,
    ItemSummary,
)
from goldspan.corpora.files.atomic import atomic_file
from goldspan.corpora.files.locations import shown
from goldspan.corpora.files.spreadsheet import as_cell
from goldspan.corpora.scripts import isolate

from .terminal import format_table, single_line
from .wording import plural

_QUOTED_ASPECTS = _MEMBERS = 3
_FIGURES = ("reviews", "praise", "blame", "share", "low", "high", "verdict")


def describe_counts(summary: AspectSummary) -> str:
    """Say where a summary's counts come from, and what its intervals allow for."""
    if summary.counts == "labels":
        return "The counts follow the labels as given. The 95% intervals allow only for chance."
    if summary.counts == "tagger":
        return (
            "The counts are the tagger's. The 95% intervals allow for chance, not for its errors."
        )
    return (
        f"Counts with a range are corrected by {summary.validated:,} validated reviews, and "
        "their 95% intervals allow for the tagger's errors. Any others are the tagger's."
    )


def format_summary(summary: AspectSummary, top: int | None, limit: int | None) -> Iterator[str]:
    """Yield a block of text for each item, after one for all reviews unless they are of one."""
    if summary.item_count != 1 or summary.items[0].reviews != summary.reviews:
        of_items = f" of {plural(summary.item_count, 'item')}" * bool(summary.item_count)
        heading = f"Overall: {plural(summary.reviews, 'review')}{of_items}"
        yield _block(heading, summary.overall, top, summary)
    for item in summary.items[:limit]:
        heading = f"{_name(item)}: {plural(item.reviews, 'review')}"
        whole = summary.item_count == 1 and item.reviews == summary.reviews
        yield _block(heading, item.aspects, top, summary if whole else item)
    yield describe_counts(summary) + "\n"


def summary_writer(out: Location) -> Callable[[AspectSummary], None]:
    """Return the function that writes a summary to `out`, or refuse its extension at once."""
    suffix, writers = Path(out).suffix.lower(), {".csv": _write_csv, ".json": _write_json}
    if suffix not in writers:
        raise GoldspanError(
            f"{shown(out)}: a summary is written as .csv or .json. "
            "--html and --tuples give the others."
        )
    return partial(writers[suffix], fspath(out))


def _block(
    heading: str, scores: Sequence[AspectScore], top: int | None, sums: AspectSummary | ItemSummary
) -> str:
    lead = [single_line(heading)]
    lead += ["", _category_table(sums.categories)] if sums.categories else []
    if not scores:
        return "\n".join([*lead, "No aspect is named.\n"])
    listed = scores[:top]
    table = format_table(
        ["aspect", *_FIGURES, "in words"], [(*_figures(each), _words(each)) for each in listed]
    )
    blamed = sorted((each for each in listed if each.blame_quotes), key=lambda each: -each.blame)
    praised = sorted((each for each in listed if each.praise_quotes), key=lambda each: -each.praise)
    lines = [_quoted("-", each, q) for each in blamed[:_QUOTED_ASPECTS] for q in each.blame_quotes]
    lines += [
        _quoted("+", each, q) for each in praised[:_QUOTED_ASPECTS] for q in each.praise_quotes
    ]
    return "\n".join([*lead, "", table, *[""] * bool(lines), *lines, ""])


def _figures(score: AspectScore) -> tuple[object, ...]:
    praise: int | str = score.praise
    blame: int | str = score.blame
    if ends := score.correction:
        praise = f"{praise:,} ({ends.praise_low:,} to {ends.praise_high:,})"
        blame = f"{blame:,} ({ends.blame_low:,} to {ends.blame_high:,})"
    shares = score.share, score.low, score.high
    return score.aspect, score.reviews, praise, blame, *shares, score.verdict or ""


def _category_table(scores: Sequence[CategoryScore]) -> str:
    members = [", ".join(one.aspect for one in each.aspects[:_MEMBERS]) for each in scores]
    said = members if any(members) else map(_words, scores)
    return format_table(
        ["category", *_FIGURES, "aspects" if any(members) else "in words"],
        [(*_figures(each), last) for each, last in zip(scores, said, strict=True)],
    )


def _words(score: AspectScore) -> str:
    signed = [f"+{word}" for word in score.praise_words[:1]]
    return " ".join(signed + [f"-{word}" for word in score.blame_words[:1]])


def _quoted(sign: str, score: AspectScore, quote: Quote) -> str:
    return single_line(f"{sign} {isolate(score.aspect)}: “{isolate(quote.text)}” ({quote.review})")


def _name(item: ItemSummary) -> str:
    return f"{isolate(item.title)} ({isolate(item.item)})" if item.title else isolate(item.item)


def _write_json(path: str, summary: AspectSummary) -> None:
    with atomic_file(path) as draft:
        draft.write_bytes(msgspec.json.encode(summary) + b"\n")


def _write_csv(path: str, summary: AspectSummary) -> None:
    """Write a row for each aspect: first those of all reviews, which have no item."""
    # Excel takes a file without the mark for one in the local code page.
    with atomic_file(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(summary.columns())
        writer.writerows(map(as_cell, row) for row in summary.rows())
