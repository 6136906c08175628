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
from goldspan.annotate.rounds.sampling import draw_sample
from goldspan.annotate.rounds.store import GUIDELINE, SAMPLE, Round, RoundSettings
from goldspan.corpora.files.atomic import atomic_file
from goldspan.corpora.notes import warn
from goldspan.corpora.schema import Schema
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

    A round that nobody has begun is made anew, with the same reviews or fewer. Any other keeps its
    labels and pre-labels, and follows only the schema's wording.
    """
    plan, name, schema = round_.plan, round_.folder.name, project.config.schema
    sized = replace(plan.settings, size=_wanted_size(project, round_))
    wanted = with_config(project, sized, best, test=is_test(round_))
    names = [(one.labels.keys(), one.categories.keys()) for one in (plan.schema, schema)]
    if is_untouched(round_) and (wanted != plan.settings or list(schema.labels) != plan.labels):
        _remake(round_, wanted, client, sources, None if is_test(round_) else best)
        again = "" if client else " Hand its files out again."
        project.did(f"Made {name} anew with the present settings, as it has no answers.{again}")
    elif names[0] != names[1]:
        warn(f"{name} has answers, so it keeps the labels and categories that it was opened with.")
    elif schema != plan.schema:
        _reword(round_, schema, client)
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


def _wanted_size(project: Project, round_: Round) -> int:
    """Return the round's size, or a lower one that the settings now ask for."""
    size, asked = round_.plan.settings.size, project.config.round_size
    if is_test(round_):
        drawn = sum(one.plan.settings.size for one in project.rounds(test=True))
        asked = project.config.test_size - (drawn - size)
    return asked if 0 < asked < size else size


def _reword(round_: Round, schema: Schema, client: Client | None) -> None:
    """Show another wording. The plan's settings keep the one that people began with."""
    with atomic_file(round_.folder / GUIDELINE) as draft:
        draft.write_text(schema.guideline, encoding="utf-8")
    # The categories keep their order, which gives them their keys.
    categories = round_.plan.schema.categories | schema.categories
    round_.plan.schema = replace(schema, categories=categories)
    _update_projects(round_, client)


def _remake(
    round_: Round,
    wanted: RoundSettings,
    client: Client | None,
    sources: Sources,
    best: Candidate | None,
) -> None:
    """Plan a round again. It keeps its id, so files that were handed out still come back."""
    old, sample = round_.plan, list(round_.sample.values())
    if wanted.size < len(sample):
        sample = draw_sample(sample, wanted.size, wanted.seed)
    sample = sources.label(best, sample)
    with TemporaryDirectory() as scratch:
        create_round(folder := Path(scratch, "round"), sample, sample, wanted, None)
        if client and old.server:
            _delete_open_tasks(round_, client)
        for name in (SAMPLE, GUIDELINE):
            with atomic_file(round_.folder / name) as draft:
                shutil.copyfile(folder / name, draft)
        round_.plan = replace(Round(folder).plan, id=old.id, name=old.name, server=old.server)
    round_.sample = {review.id: review for review in sample}
    for before in old.assignments:
        if now := round_.assignment_of(before.annotator):
            now.annotator, now.project = before.annotator, before.project
        else:
            kept = [key for key in before.reviews if key in round_.sample]
            round_.plan.assignments.append(replace(before, reviews=kept, replaced_by=THE_TEAM))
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
