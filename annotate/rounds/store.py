"""Stores a round: its plan, its sample, and a log of every version of every annotation."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Literal, Self, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from goldspan.annotate.selection_source import RANDOM
from goldspan.corpora import GoldspanError, InputError, Review
from goldspan.corpora.digests import digest
from goldspan.corpora.files.atomic import atomic_file, atomic_folder
from goldspan.corpora.readers.label_studio.polarity import is_opinion
from goldspan.corpora.readers.label_studio.tasks import ResultItem
from goldspan.corpora.record import FORMAT_VERSION
from goldspan.corpora.schema import Schema

# From version 2 on, a task's id is masked, and a span's polarity is part of its label.
ROUND_VERSION = 2
PLAN, SAMPLE, LOG, DISPUTES = "round.json", "sample.jsonl", "pulled.jsonl", "disputes.jsonl"
GUIDELINE, IMPORTS, EXPORTS = "guideline.txt", "import", "exports"

Record = TypeVar("Record")
# Which links are pre-filled. With "none", annotators are not asked for any.
ShownLinks = Literal["all", "confident", "none"]


class RoundSettings(Struct):
    """Holds what `round open` was asked for, to tell a repeat from a different request."""

    corpus: str
    team: list[str]
    size: int
    overlap: int
    blind: float
    seed: int
    draw: str = RANDOM
    # The share of the sample that is drawn at random all the same.
    random: float = 1.0
    schema: Schema | None = None
    links: bool = True
    # Whether the log may hold e-mail addresses. A project's may not, since git takes it.
    addresses: bool = True


class Assignment(Struct, omit_defaults=True):
    """Holds the ids of the reviews that one person is to answer, in one project."""

    annotator: str
    reviews: list[str]
    blind: list[str] = []
    supervisor: bool = False
    replaced_by: str | None = None
    project: int | None = None
    drafts: list[str] = []  # The reviews with work that was not submitted, or not updated.
    # An import that the server took on in the background, and that was not seen to end.
    import_job: int | None = None


class RoundPlan(Struct, kw_only=True):
    """Holds the content of round.json."""

    v: int = ROUND_VERSION
    id: str = msgspec.field(default_factory=lambda: secrets.token_hex(6))
    name: str
    settings: RoundSettings
    labels: list[str]
    polarity: bool
    links: ShownLinks = "all"
    # What the labels stand for, and the categories to ask for. Rounds of release 0.1.0 have none.
    schema: Schema = msgspec.field(default_factory=Schema)
    # The reviews of the random part, in a round whose other reviews a model chose.
    random_part: list[str] | None = None
    offline: bool = False
    server: str | None = None
    assignments: list[Assignment] = msgspec.field(name="queues")

    @property
    def asks_links(self) -> bool:
        """Tell whether annotators are to link Opinions to their targets."""
        return self.links != "none" and any(map(is_opinion, self.labels))


class AnnotationVersion(Struct, omit_defaults=True, kw_only=True):
    """Holds one version of one annotation, as the server gave it."""

    annotator: str  # Whose project it was in.
    supervisor: bool = False
    review: str
    account: str | int | None
    annotation: str
    saved: str
    skipped: bool = False
    edited: bool = False
    seconds: float | None = None
    text: str | None = None  # Only where the task's text is no longer the review's.
    result: list[ResultItem]

    @property
    def flat(self) -> bool:
        """Tell whether it came from JSON-MIN or CSV, which have no region ids or links."""
        return bool(self.result) and self.result[0].id is None


class _Version(Struct):
    v: int = 1


def is_round(path: Path) -> bool:
    """Tell whether a folder holds a round."""
    # Unlike pathlib's, this test passes over a folder that may not be read.
    return os.path.isfile(path / PLAN)  # noqa: PTH113


def rounds_in(path: Path) -> list[Path]:
    """List the rounds that a path stands for: itself, or those in it if it is a folder."""
    if is_round(path):
        return [path]
    return sorted(filter(is_round, path.iterdir())) if path.is_dir() else []


class Round:
    """Opens a round's folder. The plan is read at once, and the other files when needed."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        if not is_round(self.folder):
            raise GoldspanError(
                f"{folder} is not a round: it has no {PLAN}. `goldspan round open` makes one."
            )
        path = self.folder / PLAN
        try:
            version = msgspec.json.decode(path.read_bytes(), type=_Version).v
            if version > ROUND_VERSION:
                raise InputError(
                    f"this round has format {version}, and this goldspan reads up to "
                    f"{ROUND_VERSION}. Upgrade goldspan.",
                    path,
                )
            self.plan = msgspec.json.decode(path.read_bytes(), type=RoundPlan)
        except msgspec.DecodeError as error:
            raise InputError(f"the plan is damaged ({error}).", path) from error

    @classmethod
    def create(
        cls, folder: Path, plan: RoundPlan, sample: Iterable[Review], guideline: str
    ) -> Self:
        """Write a new round, whole or not at all, and open it."""
        # No folder holds this marker, so none is ever replaced.
        with atomic_folder(folder, marker=plan.id) as draft:
            _append(draft / SAMPLE, map(_versioned, sample))
            (draft / GUIDELINE).write_text(guideline, encoding="utf-8")
            (draft / PLAN).write_bytes(_formatted(plan))
        return cls(folder)

    @classmethod
    @contextmanager
    def locked(cls, folder: str | Path) -> Iterator[Self]:
        """Open a round under a lock, so that a scheduled pull cannot undo another command."""
        from filelock import FileLock

        with FileLock(cls(folder).folder / ".lock"):
            yield cls(folder)

    @cached_property
    def sample(self) -> dict[str, Review]:
        """Read the round's reviews with their pre-labels, by id."""
        return {review.id: review for review in _read(self.folder / SAMPLE, Review)}

    @cached_property
    def disputes(self) -> dict[str, Review]:
        """Read the reviews that the supervisor is shown, with their merged spans, by id."""
        path = self.folder / DISPUTES
        return {review.id: review for review in _read(path, Review)} if path.exists() else {}

    @cached_property
    def log(self) -> list[AnnotationVersion]:
        """Read the annotation log, which has every version that was ever pulled."""
        path = self.folder / LOG
        return _read(path, AnnotationVersion) if path.exists() else []

    @property
    def guideline(self) -> str:
        """Read the guideline, which the user may have edited."""
        return (self.folder / GUIDELINE).read_text(encoding="utf-8-sig")

    def assignment_of(self, annotator: str, *, supervisor: bool = False) -> Assignment | None:
        """Find a person's assignment by their name, in any letter case."""
        wanted = (annotator.casefold(), supervisor)
        assignments = self.plan.assignments
        return next(
            (q for q in assignments if (q.annotator.casefold(), q.supervisor) == wanted), None
        )

    def blind(self, assignment: Assignment) -> set[str]:
        """Return a person's reviews that are not pre-filled, by design or for lack of labels."""
        unlabelled = {key for key in assignment.reviews if self.sample[key].spans is None}
        return set() if assignment.supervisor else unlabelled.union(assignment.blind)

    def save(self) -> None:
        """Write the plan, if it has changed."""
        if (content := _formatted(self.plan)) != (self.folder / PLAN).read_bytes():
            with atomic_file(self.folder / PLAN) as draft:
                draft.write_bytes(content)

    def add_disputes(self, reviews: list[Review]) -> None:
        """Store more reviews for the supervisor."""
        self.disputes.update({review.id: review for review in reviews})
        _append(self.folder / DISPUTES, map(_versioned, reviews))

    def logged_account(self, account: str | int | None) -> str | int | None:
        """Return an account as the log names it, which may be with a hash for its domain."""
        if self.plan.settings.addresses or not isinstance(account, str) or "@" not in account:
            return account
        name, _, domain = account.rpartition("@")
        return f"{name}@{digest(self.plan.id, domain)[:6]}"

    def add_versions(self, versions: Iterable[AnnotationVersion]) -> list[AnnotationVersion]:
        """Append the new versions to the log, and return them. Nothing ever leaves the log."""
        known = set(map(msgspec.json.encode, self.log))
        logged = (replace(one, account=self.logged_account(one.account)) for one in versions)
        lines = {msgspec.json.encode(version): version for version in logged}
        new = [version for line, version in lines.items() if line not in known]
        if new:
            _append(self.folder / LOG, new)
            self.log.extend(new)
        return new


def _formatted(plan: RoundPlan) -> bytes:
    return msgspec.json.format(msgspec.json.encode(plan), indent=1) + b"\n"


def _versioned(review: Review) -> dict[str, object]:
    return {"v": FORMAT_VERSION, **msgspec.to_builtins(review)}


def _append(path: Path, records: Iterable[object]) -> None:
    # A rewrite, since a crash in the middle of a true append would leave half a line.
    earlier = path.read_bytes().rstrip() + b"\n" if path.exists() else b""
    with atomic_file(path) as draft:
        draft.write_bytes(earlier.lstrip() + msgspec.json.Encoder().encode_lines(records))


def _read(path: Path, kind: type[Record]) -> list[Record]:
    decoder, records = msgspec.json.Decoder(kind), []
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                records += [decoder.decode(line)] if line.strip() else []
            except msgspec.DecodeError as error:
                raise InputError(f"the line is damaged ({error}).", path, number) from error
    return records
