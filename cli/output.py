"""How commands print: results to stdout, notes to stderr."""

import logging
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click
import msgspec

from goldspan.corpora.files.locations import shown
from goldspan.corpora.notes import count_lines, logger
from goldspan.reports.terminal import format_table, printable
from goldspan.reports.wording import plural

if TYPE_CHECKING:
    from goldspan.workflows.runtime.write import WriteSummary

json_option = click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")


def print_json(result: object) -> None:
    """Print a result to stdout as indented JSON."""
    click.echo(msgspec.json.format(msgspec.json.encode(result)))


def note(*lines: str) -> None:
    """Print lines on stderr. They may quote users' files, so they are made safe for a terminal."""
    for line in lines:
        # A progress bar makes room for what goes through sys.stderr, which `err` alone bypasses.
        click.echo(printable(line), file=sys.stderr, err=True)


class _Printer(logging.Handler):
    """Prints each note once, since a command may read its input twice."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        line = record.getMessage()
        if line not in self._said or getattr(record, "repeats", False):
            self._said.add(line)
            note(line)


@contextmanager
def printing_notes() -> Iterator[None]:
    """Print the library's notes on stderr while a command runs."""
    printer, level, propagate = _Printer(), logger.level, logger.propagate
    logger.addHandler(printer)
    logger.setLevel(logging.INFO)
    logger.propagate = False
    try:
        yield
    finally:
        logger.removeHandler(printer)
        logger.setLevel(level)
        logger.propagate = propagate


def place(out: str) -> str:
    """Name an output as a note should, without any password in it."""
    return "stdout" if out == "-" else shown(out)


def check_stdout(out: str | None, as_json: bool) -> None:
    """Refuse --json if the output goes to stdout as well."""
    if as_json and out == "-":
        raise click.UsageError("--json and `-o -` would both write to stdout. Drop one.")


def note_counts(counts: Mapping[str, int]) -> None:
    """Print a note for each count that is not zero."""
    note(*count_lines(counts))


def print_written(verb: str, summary: "WriteSummary", out: str, as_json: bool) -> None:
    """Print the closing summary of a command that writes a corpus."""
    if as_json:
        click.echo(msgspec.json.encode(summary), err=out == "-")
        return
    from goldspan.workflows.runtime.write import UNANSWERED

    notes, done = dict(summary.notes), plural(summary.reviews, "review")
    if left := notes.pop(UNANSWERED, 0):
        done = f"{summary.reviews - left:,} of {done}"
    note(f"{verb} {done} in {summary.seconds:.1f} s, to {place(out)}.")
    if summary.spans:
        note("Spans: " + ", ".join(f"{n:,} {name}" for name, n in summary.spans.items()))
    note_counts({"reviews without a span": summary.empty} | notes)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print aligned columns: text to the left, figures to the right."""
    click.echo(format_table(header, rows))
