"""Keeps an open round in line with the project's settings, and gets its tasks to the people."""

import shutil
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from goldspan.annotate.label_studio.client import Client, retry
from goldspan.annotate.rounds.push import (
    list_projects,
    project_settings,
    projects_of,
    push,
    write_import_files,
)
from goldspan.annotate.rounds.store import GUIDELINE, SAMPLE, Round, RoundSettings
from goldspan.corpora.files.atomic import atomic_file
from goldspan.corpora.notes import warn
from goldspan.workflows.annotation.round_opening import create_round

from .folder import Project, is_test
from .history import Candidate
from .opening import with_config
from .sources import Sources
from .task_files import write_task_files
from .team import THE_TEAM, is_untouched


def deliver(
    project: Project, round_: Round, client: Client | None, sources: Sources, best: Candidate | None
) -> None:
    """Revise a round where the settings have changed, and send its tasks. No client is offline.

    A round that nobody has begun is made anew, with the same reviews. Any other keeps its labels
    and pre-labels, and follows only the schema's wording.
    """
    plan, name, schema = round_.plan, round_.folder.name, project.config.schema
    wanted = with_config(project, plan.settings, best, test=is_test(round_))
    names = [(one.labels.keys(), one.categories.keys()) for one in (plan.schema, schema)]
    if is_untouched(round_) and (wanted != plan.settings or list(schema.labels) != plan.labels):
        _remake(round_, wanted, client, sources, None if is_test(round_) else best)
        again = "" if client else " Hand its files out again."
        project.did(f"Made {name} anew with the present settings, as it has no answers.{again}")
    elif names[0] != names[1]:
        warn(f"{name} has answers, so it keeps the labels and categories that it was opened with.")
    elif schema != plan.settings.schema:
        _reword(round_, wanted, client)
        project.did(f"{name} now shows the present guideline and descriptions.")
    if round_.plan.server is None:
        # One server may hold several projects' rounds.
        round_.plan.name = f"{name} {project.folder.resolve().name}"
    round_.plan.offline = client is None
    round_.save()
    if client:
        push(round_, client, lambda _: None)
    else:
        write_import_files(round_)
        write_task_files(project, round_)


def _reword(round_: Round, wanted: RoundSettings, client: Client | None) -> None:
    assert wanted.schema is not None
    with atomic_file(round_.folder / GUIDELINE) as draft:
        draft.write_text(wanted.schema.guideline, encoding="utf-8")
    # The categories keep their order, which gives them their keys.
    categories = round_.plan.schema.categories | wanted.schema.categories
    round_.plan.schema = replace(wanted.schema, categories=categories)
    round_.plan.settings.schema = wanted.schema
    _update_projects(round_, client)


def _remake(
    round_: Round,
    wanted: RoundSettings,
    client: Client | None,
    sources: Sources,
    best: Candidate | None,
) -> None:
    """Plan a round again. It keeps its id, so files that were handed out still come back."""
    old, sample = round_.plan, sources.label(best, list(round_.sample.values()))
    with TemporaryDirectory() as scratch:
        create_round(folder := Path(scratch, "round"), sample, sample, wanted, None)
        if client and old.server:
            _delete_open_tasks(round_, client)
        for name in (SAMPLE, GUIDELINE):
            with atomic_file(round_.folder / name) as draft:
                shutil.copyfile(folder / name, draft)
        round_.plan = replace(Round(folder).plan, id=old.id, name=old.name, server=old.server)
    round_.sample.update({review.id: review for review in sample})
    for before in old.assignments:
        if now := round_.assignment_of(before.annotator):
            now.annotator, now.project = before.annotator, before.project
        else:
            round_.plan.assignments.append(replace(before, replaced_by=THE_TEAM))
    _update_projects(round_, client)


def _delete_open_tasks(round_: Round, client: Client) -> None:
    listing = list_projects(round_, client)
    for assignment in round_.plan.assignments:
        for found in projects_of(round_, assignment, listing):
            for task in retry(partial(client.export, found.id)):
                if not (task.annotations or task.drafts):
                    client.delete_task(task.id)


def _update_projects(round_: Round, client: Client | None) -> None:
    """Send the round's page and instructions to its projects on the server, if it has any."""
    if not (client and round_.plan.server):
        return
    listing = list_projects(round_, client)
    for assignment in round_.plan.assignments:
        for found in projects_of(round_, assignment, listing):
            retry(partial(client.update_project, found.id, project_settings(round_, assignment)))
