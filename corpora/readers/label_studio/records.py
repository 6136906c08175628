"""Reads an export as a corpus: a record for each answer, and one for each task that has none."""

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath

from goldspan.corpora.errors import InputError
from goldspan.corpora.files.sources import Source
from goldspan.corpora.ids import text_id
from goldspan.corpora.options import ReadOptions
from goldspan.corpora.provenance import PREDICTED
from goldspan.corpora.readers import Entries, Entry
from goldspan.corpora.record import Review

from .decoding import read_tasks
from .export import Export
from .tasks import PERSON_KEY, Task, account_name


def read(source: Source, options: ReadOptions, keep_spans: bool) -> Entries:
    """Yield the records of an export in any of Label Studio's formats."""
    return read_export(source.name, read_tasks(source, options), options, keep_spans)


def read_export(
    name: str, tasks: Sequence[Task], options: ReadOptions, keep_spans: bool
) -> Entries:
    """Yield the records of the tasks. Predictions give the spans only where nobody answered any."""
    if not tasks:
        return
    export, owner = Export(name, tasks, options), _sole_owner(name, tasks)
    answered: set[tuple[str, str, str | None]] = set()
    for task in tasks:
        notes: Counter[str] = Counter()
        try:
            records = [export.review(task)]
            if not keep_spans:
                records[0].annotator = ""  # So that it is read once from everybody's exports.
            elif export.answered:
                records = _answers(export, task, records[0], owner, notes) or records
            elif (predicted := export.predicted(task, records[0], notes)) is not records[0]:
                notes["tasks read with their predictions, since nobody answered"] += 1
                records = [predicted]
                for span in predicted.spans or ():
                    span.source = PREDICTED
        except InputError as error:
            yield error
            continue
        _assign_id(records, answered)
        yield Entry(records[0], name, None, tuple(notes.elements()))
        yield from (Entry(record, name, None) for record in records[1:])
    export.check_options()


def _answers(
    export: Export, task: Task, review: Review, owner: str | None, notes: Counter[str]
) -> list[Review]:
    """Return each person's latest answer."""
    latest: dict[str, Review] = {}
    answers = sorted(export.answers(task, review, notes), key=lambda pair: pair[0].saved)
    for annotation, answer in answers:
        account = task.data.get(PERSON_KEY) or account_name(annotation.completed_by)
        person = account if isinstance(account, str) else owner or f"user{account or ''}"
        answer.annotator, latest[person] = person, answer
        if export.choices_only:
            answer.spans = None
    notes["superseded answers"] += len(answers) - len(latest)
    notes["predictions left out, of tasks without an answer"] += bool(task.predictions) > bool(
        latest
    )
    return list(latest.values())


def _sole_owner(name: str, tasks: Sequence[Task]) -> str | None:
    """Name a file's only account after the file, or return None if it has several.

    People who run servers of their own all have the same account number.
    """
    accounts = {account_name(each.completed_by) for task in tasks for each in task.annotations}
    return PurePath(name.removesuffix(".gz")).stem if len(accounts) == 1 else None


def _assign_id(records: list[Review], answered: set[tuple[str, str, str | None]]) -> None:
    """Give a text that one person answered in two tasks two ids, since it is two reviews."""
    if records[0].annotator is None:
        return
    text, copies = records[0].text, 1
    wanted = chosen = records[0].id or text_id(text)
    while any((chosen, text, record.annotator) in answered for record in records):
        copies += 1
        chosen = f"{wanted}~{copies}"
    for record in records:
        record.id = chosen
        answered.add((chosen, text, record.annotator))
