"""Hands a round's tasks out as plain records, and takes exports and labelled files back in."""

import glob
import json
import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

import msgspec
from msgspec.structs import replace

from goldspan.annotate.label_studio.results import to_result
from goldspan.annotate.rounds.attribution import attribute_answers
from goldspan.annotate.rounds.label_config import DISPUTE_KEY
from goldspan.annotate.rounds.pull import pull_files
from goldspan.annotate.rounds.push import import_file
from goldspan.annotate.rounds.store import EXPORTS, AnnotationVersion, Assignment, Round
from goldspan.corpora import GoldspanError, InputError, Review, read_reviews
from goldspan.corpora.files.folders import data_files
from goldspan.corpora.files.sources import open_sources
from goldspan.corpora.files.written import files_in, is_unedited, read_checksums, update_folder
from goldspan.corpora.notes import Tell, muted, telling, warn, warn_counts
from goldspan.corpora.provenance import QUOTED, find_silver
from goldspan.corpora.readers.absa.aspects import JOINED
from goldspan.corpora.readers.label_studio.tasks import ResultItem
from goldspan.corpora.record import FORMAT_VERSION
from goldspan.corpora.schema import Definition, check_corpus
from goldspan.corpora.spacing import onto_text, squeezed

from .folder import ANSWERS, TASKS, Project

# In the annotation log, marks an answer that came in a labelled file.
_FROM_FILE = "file"
_SHOWN = ("label", "polarity", "category", "start", "end")
_Key = tuple[Round, str, bool, str]  # The round, the person, whether a ruling, and the review.


def task_file(round_: Round, link: str | Path) -> str:
    """Name the file of plain records that goes with a person's Label Studio import file."""
    return f"{round_.folder.name}-{Path(link).stem}.jsonl"


def write_task_files(project: Project, round_: Round) -> None:
    """Write each person's tasks as records. One that is being filled in where it lies stays."""
    folder, attribution = project.folder / TASKS, attribute_answers(round_)
    written = read_checksums(folder)
    for assignment in round_.plan.assignments:
        name = task_file(round_, import_file(round_, assignment))
        content = "".join(_tasks(round_, assignment)).encode()
        if assignment.replaced_by:
            update_folder(folder, {}, obsolete=[glob.escape(name)])
        elif written.get(name) != sha256(content).hexdigest() or not (folder / name).exists():
            update_folder(folder, {name: content})
        elif attribution.due(assignment) and not is_unedited(folder / name, written[name]):
            warn(f"{folder / name} was edited. It counts once it is in {ANSWERS}/.")
    (project.folder / ANSWERS).mkdir(exist_ok=True)


def _tasks(round_: Round, assignment: Assignment) -> Iterator[str]:
    """Make lines to edit by hand, with nothing that sways: no id, rating, source or confidence.

    They have no links, whose indexes would point elsewhere once a span is added or removed.
    """
    reviews = round_.disputes if assignment.supervisor else round_.sample
    blind = round_.blind(assignment)
    for number, key in enumerate(assignment.reviews, 1):
        review = reviews[key]
        task = Review(id=str(number), text=review.text, annotator=assignment.annotator)
        if assignment.supervisor:
            task.meta = {DISPUTE_KEY: (review.meta or {}).get(DISPUTE_KEY)}
        if key not in blind:
            task.aspect_categories = review.aspect_categories
        line = {"v": FORMAT_VERSION, **msgspec.to_builtins(task)}
        if key not in blind:
            line["spans"] = [
                {"text": one.text}
                | {name: value for name in _SHOWN if (value := getattr(one, name)) is not None}
                for one in review.spans or ()
            ]
        yield json.dumps(line, ensure_ascii=False) + "\n"


def collect_files(project: Project) -> None:
    """Log the answers in `answers/`, and in the rounds' own `exports/`.

    If a file is faulty, the others are logged before its error is raised.
    """
    rounds, notes = project.rounds(), Counter[str]()
    answers: dict[_Key, list[ResultItem]] = {}
    errors: list[GoldspanError] = []
    for name, path in _files([project.folder / ANSWERS, *(r.folder / EXPORTS for r in rounds)]):
        try:
            if not _pull_export(rounds, path, notes):
                answers |= _read_labelled(rounds, name, path, notes)
        except GoldspanError as error:
            errors.append(error)
    for round_ in rounds:
        _log(round_, {key[1:]: result for key, result in answers.items() if key[0] is round_})
    warn_counts(notes)
    if errors:
        raise errors[0]


def _files(folders: list[Path]) -> list[tuple[str, Path]]:
    """List the files with their names in their folder. Of two answers the later file's counts."""
    found = [
        (name, folder / name)
        for folder in folders
        for name in data_files(name for name, _ in files_in(folder))
        # brat's annotations are read with their text.
        if not name.endswith(".ann")
    ]
    return sorted(found, key=lambda pair: pair[1].stat().st_mtime)


def _pull_export(rounds: list[Round], path: Path, notes: Counter[str]) -> bool:
    """Log a file if it is an export of some round's projects, whose tasks name that round."""
    content = b"".join(source.stream.read() for source in open_sources(str(path), "utf-8"))
    named = [one for one in rounds if one.plan.id.encode() in content]
    for round_ in named:
        with Round.locked(round_.folder) as locked:
            pull_files(locked, [str(path)], notes)
    return bool(named)


def _read_labelled(
    rounds: list[Round], name: str, path: Path, notes: Counter[str]
) -> dict[_Key, list[ResultItem]]:
    """Match a file's records to the rounds' reviews by their text."""
    tasks = {
        squeezed(one.text): (round_, one) for round_ in rounds for one in round_.sample.values()
    }
    answers: dict[_Key, list[ResultItem]] = {}
    lines: list[str] = []
    records = _records(path, tell=lines.append)
    if not records:
        lines.append("it holds no review with spans, so it answers nothing.")
    for line in (line for line in lines if JOINED not in line):
        warn(f"{path}: {line.removeprefix('Note: ')}")
    for span in (span for record in records for span in record.spans or ()):
        # Quoting a span's words is how people mark it by hand.
        span.source = None if span.source == QUOTED else span.source
    for record, is_silver in zip(records, find_silver(records), strict=True):
        if is_silver:
            raise InputError(
                "a program made these spans, and only people's answers count. Move the file away, "
                f"and have people correct their files in {TASKS}/.",
                path,
            )
        if squeezed(record.text) not in tasks:
            notes[f"texts in {name} that no round holds, left out"] += 1
            continue
        round_, review = tasks[squeezed(record.text)]
        ruling = "dispute" in name.casefold() or DISPUTE_KEY in (record.meta or {})
        person = _author(round_, [record.annotator or "", name], ruling, path)
        schema = replace(round_.plan.schema, labels=dict.fromkeys(round_.plan.labels, Definition()))
        try:
            check_corpus([record], schema)
        except GoldspanError as error:
            raise InputError(str(error), path) from None
        result = to_result(onto_text(record, review.text), schema.categories)
        answers[round_, person, ruling, review.id] = msgspec.convert(result, list[ResultItem])
    return answers


@telling
def _records(path: Path, *, tell: Tell) -> list[Review]:
    """Read a file's labelled records. `next` has none of the options that the readers advise."""
    try:
        with muted():
            return [record for record in read_reviews(path) if record.spans is not None]
    except InputError as error:
        if "--encoding" not in error.problem:
            raise
        problem = "this is not UTF-8. Save it as UTF-8 (in Excel, as .xlsx), or move it away."
        raise InputError(problem, error.path, error.line) from None


def _author(round_: Round, clues: list[str], ruling: bool, path: Path) -> str:
    """Find whose name, or address up to its @, stands in the `clues`, which must not disagree."""
    people = [one.annotator for one in round_.plan.assignments if one.supervisor == ruling]
    named: list[str] = []
    for clue in clues:
        words = _words(clue)
        lengths = {
            person: len(_words(form))
            for person in people
            for form in (person.partition("@")[0], person)
            if _words(form) in words
        }
        found = [person for person in lengths if lengths[person] == max(lengths.values())]
        named += found if len(found) == 1 else ()
    if len(set(named)) > 1:  # A copy of a colleague's file would replace that colleague's answers.
        raise InputError(
            f"the file is named after {named[1]}, and its `annotator` is {named[0]}. Correct one.",
            path,
        )
    if named:
        return named[0]
    if len(people) == 1 and not clues[0]:
        return people[0]
    role = "supervisors" if ruling else "annotators"
    raise InputError(
        f"whose answers are these? Name the file after one of the {role} of "
        f"{round_.folder.name}: {', '.join(people) or 'it has none'}.",
        path,
    )


def _words(text: str) -> str:
    return re.sub(r"[\W_]+", " ", f" {text.casefold()} ")


def _log(round_: Round, answers: dict[tuple[str, bool, str], list[ResultItem]]) -> None:
    """Add the answers that differ from those which files gave before."""
    if not answers:
        return
    now = datetime.now(UTC).isoformat()
    with Round.locked(round_.folder) as locked:
        before = {
            (one.annotator, one.supervisor, one.review): one.result
            for one in locked.log
            if one.annotation == _FROM_FILE
        }
        locked.add_versions(
            AnnotationVersion(
                annotator=person,
                supervisor=ruling,
                review=review,
                account=None,
                annotation=_FROM_FILE,
                saved=now,
                result=result,
            )
            for (person, ruling, review), result in answers.items()
            if before.get((person, ruling, review)) != result
        )
