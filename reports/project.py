"""Holds a project's status, and shows it as text and as a page."""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from goldspan.annotate.agreement.bootstrap import Estimate
from goldspan.annotate.rounds.progress import PersonStatus
from goldspan.corpora.digests import Provenance
from goldspan.corpora.results import Result, frame_of

from .curve import describe_gain
from .page import write_page
from .terminal import format_table, printable
from .wording import between, plural

if TYPE_CHECKING:
    from pandas import DataFrame

FORMAT_VERSION = 1
_WIDTH = 100


class RoundSummary(Struct, kw_only=True):
    """Holds one round's progress, hours and agreement. `test` says that it is of the test part."""

    name: str
    test: bool
    stage: str  # "annotation", "disputes", "finished" or "closed".
    reviews: int
    answers: int
    left: int  # Tasks that people have still to answer.
    hours: float | None  # None if no answer was timed.
    # Span F1 between annotators, and Fleiss' kappa. None if no review has two answers.
    agreement: Estimate | None
    kappa: float | None
    trend: Literal["rising", "falling", "no clear change"] | None = None
    label_agreement: dict[str, Estimate]
    people: list[PersonStatus]
    notes: list[str]


class SourceScore(Struct, kw_only=True):
    """Holds a source's or model's F1 on the test part, and its `gain` over the one `against`."""

    name: str
    # What a model of the project's was trained on.
    rounds: list[str]
    reviews: int | None
    f1: Estimate
    against: str | None
    gain: Estimate
    current: bool
    provenance: Provenance | None


class Task(Struct):
    """Says how many reviews, or `disputes`, a person has `left` in a round, and where they are."""

    person: str
    round: str
    disputes: bool
    left: int
    # An address on the server or, offline, the file to import into Label Studio.
    link: str | None
    # Offline, the same tasks as plain records.
    records: str | None = None


class Advice(Struct):
    """Says what to do now, and why. `label` is the one whose guideline needs work, if any."""

    action: Literal[
        "wait",
        "next",
        "fix the guideline",
        "check the answers",
        "go on",
        "enlarge the test",
        "stop",
    ]
    text: str
    label: str | None = None


class ProjectStatus(Result, Struct, kw_only=True):
    """Holds a project's `rounds`, the `scores` on its test part, who is `waiting`, and `advice`.

    `current` names what tags the reviews, and `done` lists what the call changed.
    """

    v: int = FORMAT_VERSION
    name: str
    rounds: list[RoundSummary]
    test_reviews: int
    scores: list[SourceScore]
    current: str | None
    waiting: list[Task]
    # Offline, where answered files go.
    answers_folder: str | None = None
    done: list[str]
    notes: list[str]
    advice: Advice | None = None

    def to_frame(self) -> "DataFrame":
        """Return a row for each source and model."""
        return frame_of(SourceScore, self.scores)


def format_project(status: ProjectStatus) -> str:
    """Lay a project's status out for the terminal. It ends with the advice."""
    blocks = [
        _rounds(status.rounds),
        _hours(status.rounds),
        _scores(status),
        "\n".join(_wrapped(line) for line in _notes(status)),
        _tasks(status),
        _wrapped(status.advice.text) if status.advice else "",
    ]
    return "\n\n".join(filter(None, blocks))


def write_project_page(status: ProjectStatus, path: str | Path, folder: Path) -> None:
    """Write a project's status as a page. It may be passed on, so it omits where `folder` lies."""
    advice = status.advice.text if status.advice else ""
    advice = advice.replace(str(folder), status.name) if folder.is_absolute() else advice
    compared = [one for one in status.rounds if one.agreement]
    labels = list(dict.fromkeys(label for one in compared for label in one.label_agreement))
    context = {"compared": compared, "labels": labels, "hours": _hours_by_person(status.rounds)}
    helpers = {"gain": describe_gain, "time": _time, "notes": _notes(status)}
    write_page(path, "project.html", status=status, advice=advice, **context, **helpers)


def _notes(status: ProjectStatus) -> list[str]:
    """List the notes on the project, on its open rounds and on its last."""
    recent = [one for one in status.rounds if one.left or one is status.rounds[-1]]
    return [*(f"{one.name}: {line}" for one in recent for line in one.notes), *status.notes]


def _rounds(rounds: list[RoundSummary]) -> str:
    if not rounds:
        return "No round is open yet."
    header = ["round", "stage", "reviews", "answers", "left", "time"]
    rows: list[list[object]] = [
        [one.name, one.stage, one.reviews, one.answers, one.left, _time(one.hours)]
        for one in rounds
    ]
    if any(one.agreement for one in rounds):
        header += ["agreement (span F1)", "kappa", "trend"]
        for row, one in zip(rows, rounds, strict=True):
            row += [one.agreement and _estimate(one.agreement, ".2f"), one.kappa, one.trend]
    return format_table(header, rows)


def _hours(rounds: list[RoundSummary]) -> str:
    people = _hours_by_person(rounds)
    rows = [[name, *map(_time, hours)] for name, hours in people.items()]
    return format_table(["person", *(one.name for one in rounds), "all"], rows) if people else ""


def _hours_by_person(rounds: list[RoundSummary]) -> dict[str, list[float]]:
    """Give each person who was timed their hours in each round, and last in all."""
    people: dict[str, list[float]] = {}
    for place, one in enumerate(rounds):
        for person in one.people:
            if person.seconds:
                hours = people.setdefault(person.annotator, [0.0] * (len(rounds) + 1))
                hours[place] += person.seconds / 3600
                hours[-1] += person.seconds / 3600
    return people


def _scores(status: ProjectStatus) -> str:
    rows = [
        (
            one.name,
            one.reviews,
            _estimate(one.f1, ".3f"),
            describe_gain(one.gain) or None,
            "current" * one.current,
        )
        for one in status.scores
    ]
    table = format_table(
        ("source or model", "trained on", "F1", "against the one before", ""), rows
    )
    heading = f"On the test part of {plural(status.test_reviews, 'review')}, with 95% intervals:"
    return f"{heading}\n{table}" if rows else ""


def _tasks(status: ProjectStatus) -> str:
    if not status.waiting:
        return ""
    rows = [
        (
            one.person,
            f"{'settle' if one.disputes else 'answer'} "
            f"{plural(one.left, 'dispute' if one.disputes else 'review')} of {one.round}",
            one.records or one.link,
        )
        for one in status.waiting
    ]
    table = format_table(("who", "must", "where"), rows)
    if status.answers_folder is None:
        return table
    example = Path(status.waiting[0].link or "")
    return f"{table}\n" + _wrapped(
        f"Put the answered files in {status.answers_folder}. People who have a Label Studio "
        f"of their own can import {example} and its like instead, with the config beside it, and "
        "send a JSON export."
    )


def _estimate(estimate: Estimate, style: str) -> str | None:
    interval = between(estimate.low, estimate.high, style)
    known = estimate.value is not None
    return f"{estimate.value:{style}}{f' ({interval})' * bool(interval)}" if known else None


def _time(hours: float | None) -> str:
    if not hours:
        return "-"
    return f"{hours:.1f} h" if hours >= 1 else f"{max(round(60 * hours), 1)} min"


def _wrapped(text: str) -> str:
    """Wrap a text at spaces, but not within a `command`, which people copy."""
    parts = printable(text).split("`")
    parts[1::2] = [part.replace(" ", "\0") for part in parts[1::2]]
    lines = textwrap.fill("`".join(parts), _WIDTH, break_long_words=False, break_on_hyphens=False)
    return lines.replace("\0", " ")
