"""Brings a server's projects, or the offline import files, in line with a round's plan.

The server de-duplicates nothing, and may store a request whose answer is lost. So every step first
looks at what is there.
"""

import hashlib
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import msgspec

from goldspan.annotate.label_studio.client import Client, Project, retry
from goldspan.corpora import GoldspanError
from goldspan.corpora.files.written import update_folder
from goldspan.corpora.readers.label_studio.tasks import REVIEW_KEY, Task

from .attribution import attribute_answers
from .guideline import instructions
from .label_config import label_config
from .store import EXPORTS, IMPORTS, PLAN, Assignment, Round
from .tasks import FIRST_MODEL_VERSION, MODEL_VERSION, open_tasks

_TITLE_LENGTH = 50


def push(round_: Round, client: Client, advance: Callable[[float], None]) -> None:
    """Create the projects and tasks that the server lacks. `advance` counts the assignments."""
    listing = list_projects(round_, client)
    round_.plan.server = client.public_url
    round_.save()
    attribution = attribute_answers(round_)
    for assignment in round_.plan.assignments:
        if not assignment.replaced_by:
            # Only the first try may trust the listing: a failed one may have made a project.
            tasks = open_tasks(round_, assignment, attribution)
            retry(partial(_push_assignment, round_, assignment, tasks, client, [listing]))
        advance(1)


def list_projects(round_: Round, client: Client) -> list[Project]:
    """List the server's projects, and refuse a server that is not the round's."""
    listing, plan = retry(client.projects), round_.plan
    elsewhere = plan.server not in (None, client.public_url)
    if elsewhere and not any(
        projects_of(round_, assignment, listing) for assignment in plan.assignments
    ):
        raise GoldspanError(
            f"{round_.folder} was opened on {plan.server}, and {client.public_url} has none of its "
            f"projects. Check LABEL_STUDIO_URL. If the old server is gone, set `server` to null in "
            f"{PLAN} and repeat `round open` to send the unanswered reviews here."
        )
    return listing


def projects_of(round_: Round, assignment: Assignment, listing: list[Project]) -> list[Project]:
    """Find an assignment's projects, with the one in use first.

    An id alone proves nothing, since another server has the same ids.
    """
    mark, known = _mark(round_, assignment), (assignment.project, _title(round_, assignment))
    found = [one for one in listing if mark in one.description or (one.id, one.title) == known]
    return sorted(found, key=lambda one: one.id != assignment.project)


def link_of(round_: Round, assignment: Assignment) -> str | None:
    """Return the link to a person's labelling stream or, offline, the file to import."""
    if assignment.replaced_by:
        return None
    if round_.plan.offline:
        return str(import_file(round_, assignment))
    if assignment.project is None:
        return None
    # Without this slash, the server drops its path prefix from the way back after a login.
    page = "data/" if urlsplit(round_.plan.server or "").path else "data"
    return f"{round_.plan.server}/projects/{assignment.project}/{page}?labeling=1"


def write_import_files(round_: Round) -> None:
    """Write an offline round's labelling config, instructions and task files."""
    folder, attribution = round_.folder / IMPORTS, attribute_answers(round_)
    files = {
        folder / "config.xml": label_config(round_).encode(),
        folder / "instructions.html": instructions(round_).encode(),
    }
    for assignment in round_.plan.assignments:
        if assignment.supervisor:
            config = label_config(round_, supervisor=True)
            files[folder / "config-supervisor.xml"] = config.encode()
        if not assignment.replaced_by:
            tasks = list(open_tasks(round_, assignment, attribution).values())
            files[import_file(round_, assignment)] = msgspec.json.encode(tasks)
    update_folder(folder, {path.name: content for path, content in files.items()})
    (round_.folder / EXPORTS).mkdir(exist_ok=True)


def _push_assignment(
    round_: Round,
    assignment: Assignment,
    tasks: dict[str, dict[str, Any]],
    client: Client,
    listings: list[list[Project]],
) -> None:
    found = projects_of(round_, assignment, listings.pop() if listings else client.projects())
    if found and found[0].model_version == FIRST_MODEL_VERSION:
        # The page of version 1 cannot show today's tasks, so more work needs a new project.
        if tasks.keys() <= set(client.stored_reviews(found[0].id)):
            return
        found = [one for one in found if one.model_version != FIRST_MODEL_VERSION]
    if not found and not tasks:
        return
    project = found[0].id if found else client.create_project(project_settings(round_, assignment))
    if assignment.project != project:
        assignment.project, assignment.import_job = project, None
        round_.save()

    def record_job(job: int | None) -> None:
        if assignment.import_job != job:
            assignment.import_job = job
            round_.save()

    if found:
        client.await_imports(project, assignment.import_job)
    stored = client.stored_reviews(project) if found else []
    present = set(stored)
    if missing := [task for review, task in tasks.items() if review not in present]:
        client.import_tasks(project, missing, record_job)
        if found:
            # An earlier import that timed out may have landed since the list was made.
            stored = client.stored_reviews(project)
    record_job(None)
    if len(set(stored)) < len(stored):
        _delete_copies(client.export(project), client)
    for twin in found[1:]:
        if not client.stored_reviews(twin.id):
            client.delete_project(twin.id)


def _delete_copies(tasks: list[Task], client: Client) -> None:
    """Delete duplicate tasks, but never one with an annotation or draft, which would be lost."""
    kept = {task.data.get(REVIEW_KEY) for task in tasks if task.annotations or task.drafts}
    for task in tasks:
        review = task.data.get(REVIEW_KEY)
        if review in kept and review is not None and not (task.annotations or task.drafts):
            client.delete_task(task.id)
        kept.add(review)


def project_settings(round_: Round, assignment: Assignment) -> dict[str, Any]:
    """Return the settings with which an assignment's project is created."""
    return {
        "title": _title(round_, assignment),
        "description": f"For {assignment.annotator} only. {_mark(round_, assignment)}",
        "label_config": label_config(round_, supervisor=assignment.supervisor),
        "expert_instruction": instructions(round_, supervisor=assignment.supervisor),
        "model_version": MODEL_VERSION,
        "show_collab_predictions": True,
        "enable_empty_annotation": True,
        # The home page counts a task as done once it has this many.
        "maximum_annotations": 1,
        "skip_queue": "REQUEUE_FOR_ME",
    }


def _mark(round_: Round, assignment: Assignment) -> str:
    return f"(goldspan {round_.plan.id}-{_digest(assignment)})"


def _digest(assignment: Assignment) -> str:
    return hashlib.sha256(f"{assignment.supervisor} {assignment.annotator}".encode()).hexdigest()[
        :8
    ]


def _title(round_: Round, assignment: Assignment) -> str:
    role = " disputes" if assignment.supervisor else ""
    return f"{round_.plan.name[:20]}{role}: {assignment.annotator}"[:_TITLE_LENGTH]


def import_file(round_: Round, assignment: Assignment) -> Path:
    name = re.sub(r"[^\w@.+-]|^\.", "_", assignment.annotator)[:60]
    if name != assignment.annotator:
        name += f"-{_digest(assignment)}"
    return round_.folder / IMPORTS / f"{name}{'.disputes' * assignment.supervisor}.json"
