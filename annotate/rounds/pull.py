"""Copies annotations from a server, or from export files, into a round's annotation log."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path

import msgspec

from goldspan.annotate.label_studio.client import Client, retry
from goldspan.corpora import InputError
from goldspan.corpora.files.sources import Source, open_sources
from goldspan.corpora.options import DEFAULT_OPTIONS
from goldspan.corpora.readers.label_studio.decoding import decode_tasks, read_tasks
from goldspan.corpora.readers.label_studio.layout import is_export
from goldspan.corpora.readers.label_studio.tasks import REVIEW_KEY, ROUND_KEY, Task, account_name

from .accounts import AnnotatorRole, role_of
from .attribution import annotation_versions, attribute_answers, role_of_task
from .push import list_projects, projects_of
from .store import AnnotationVersion, Round


def pull_server(
    round_: Round, client: Client, notes: Counter[str], advance: Callable[[float], None]
) -> None:
    """Export each of the round's projects, and log the new annotation versions."""
    listing, emails = list_projects(round_, client), retry(client.emails)
    round_.plan.server = client.public_url
    versions: list[AnnotationVersion] = []
    answered: list[Task] = []
    try:
        for assignment in round_.plan.assignments:
            projects = projects_of(round_, assignment, listing)
            assignment.project = projects[0].id if projects else None
            tasks = [task for one in projects for task in retry(partial(client.export, one.id))]
            versions += _collect(round_, tasks, emails, notes)
            answered += [task for task in tasks if task.annotations]
            advance(1)
    finally:
        # What arrived before a failure is kept.
        round_.add_versions(versions)
        round_.save()
    for task in _taken_by_visitors(round_, answered, emails):
        retry(partial(client.reopen_task, task))


def _taken_by_visitors(
    round_: Round, tasks: list[Task], emails: Mapping[int | None, str | None]
) -> Iterator[Task]:
    """Yield the tasks that only others answered or skipped, and that their owner is not offered."""
    accounts = attribute_answers(round_).accounts
    for task in tasks:
        authors = {account_name(annotation.completed_by) for annotation in task.annotations}
        names = {emails.get(one, one) if isinstance(one, int) else one for one in authors}
        owner = accounts.get(role_of_task(task))
        if ROUND_KEY in task.data and owner not in map(round_.logged_account, names):
            yield task


def pull_files(round_: Round, paths: Iterable[str], notes: Counter[str]) -> None:
    """Log the annotations in export files. Tasks name their round, so files may have any name.

    An unrelated file in a folder is passed over. After any other error, the sound files are stored.
    """
    versions: list[AnnotationVersion] = []
    strays: list[str] = []
    errors: list[InputError] = []
    for path, named in _files(paths):
        opened = False
        try:
            for source in open_sources(path, "utf-8"):
                opened, tasks = True, _tasks(source)
                ours = (task.data.get(ROUND_KEY) == round_.plan.id for task in tasks or ())
                if tasks is not None and (any(ours) or not tasks):
                    versions += _collect(round_, tasks, {}, notes)
                elif not named or source.member:
                    strays.append(Path(source.name).name)
                elif tasks:
                    raise source.error(f"none of its tasks belongs to {round_.folder}.")
                else:
                    raise source.error("this is not a Label Studio export. Export it as JSON.")
        except InputError as error:
            if named or opened or path.lower().endswith((".json", ".gz", ".zip")):
                errors.append(error)
            else:
                strays.append(Path(path).name)
    new = round_.add_versions(versions)
    lost = ["polarity"] * (round_.plan.polarity and round_.plan.v == 1)
    lost += ["links"] * round_.plan.asks_links + ["spans' categories"] * bool(
        round_.plan.schema.categories
    )
    if lost and (flat := sum(version.flat for version in new)):
        notes[
            f"answers from JSON-MIN or CSV, which drop {' and '.join(lost)} (export as JSON)"
        ] += flat
    if strays:
        names = ", ".join(strays)
        notes[f"files that are no export of this round, left out ({names})"] += len(strays)
    round_.save()
    if errors:
        raise errors[0]


def _files(paths: Iterable[str]) -> Iterator[tuple[str, bool]]:
    """Yield each file, and whether it was named itself rather than found in a folder."""
    for path in paths:
        if not Path(path).is_dir():
            yield path, True
            continue
        for file in sorted(Path(path).rglob("*")):
            parts = file.relative_to(path).parts
            if file.is_file() and not any(part.startswith((".", "__MACOSX")) for part in parts):
                yield str(file), False


def _tasks(source: Source) -> list[Task] | None:
    """Decode an export, or return None for another file. Broken JSON is an error."""
    start = source.head.lstrip()
    if source.suffix in (".csv", ".tsv") and is_export(source, DEFAULT_OPTIONS):
        return read_tasks(source, DEFAULT_OPTIONS)
    if source.suffix != ".json" and not re.match(r"\[\s*[{\]]", start):
        return None
    content = source.stream.read()
    tasks = decode_tasks(content, source.name) if start.startswith("[") else None
    if tasks is None:
        try:
            msgspec.json.decode(content.decode("utf-8-sig"), type=msgspec.Raw)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise source.error(f"the export is cut off or damaged ({error}).") from error
    return tasks


def _collect(
    round_: Round, tasks: list[Task], emails: Mapping[int | None, str | None], notes: Counter[str]
) -> list[AnnotationVersion]:
    assignments = {role_of(assignment): assignment for assignment in round_.plan.assignments}
    drafts: dict[AnnotatorRole, set[str]] = {}
    versions = []
    for task in tasks:
        data, role = task.data, role_of_task(task)
        review = round_.sample.get(str(data.get(REVIEW_KEY)))
        if data.get(ROUND_KEY) != round_.plan.id or role not in assignments or review is None:
            notes["tasks that are not of this round, left out"] += 1
            continue
        drafts.setdefault(role, set()).update([review.id] if task.has_unsaved_work() else [])
        text = str(data.get("text"))
        versions += annotation_versions(
            task, review.id, emails, None if text == review.text else text
        )
    for role, reviews in drafts.items():
        assignments[role].drafts = sorted(reviews)
    return versions
