"""Copies annotations from a server, or from export files, into a round's ledger."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import partial

from ..corpora import InputError
from ..corpora.sources import open_sources
from .client import Client, persist
from .credit import Seat, seat_of
from .projects import list_projects, projects_of
from .round_folder import Pulled, Round
from .tasks import (
    MODE_KEY,
    PERSON_KEY,
    REVIEW_KEY,
    ROUND_KEY,
    RULING,
    Task,
    account_name,
    decode_tasks,
)


def pull_server(
    round_: Round, client: Client, notes: Counter[str], advance: Callable[[float], None]
) -> None:
    listing, emails = list_projects(round_, client), persist(client.emails)
    round_.plan.server = client.public_url
    versions: list[Pulled] = []
    try:
        for queue in round_.plan.queues:
            projects = projects_of(round_, queue, listing)
            queue.project = projects[0].id if projects else None
            tasks = [task for one in projects for task in persist(partial(client.export, one.id))]
            versions += _collect(round_, tasks, emails, notes)
            advance(1)
    finally:
        # What arrived before a failure is kept.
        round_.add_pulled(versions)
        round_.save()


def pull_files(round_: Round, paths: Iterable[str], notes: Counter[str]) -> None:
    """Each task names its round and its annotator, so the files may have any names."""
    versions: list[Pulled] = []
    for source in (source for path in paths for source in open_sources(path, "utf-8")):
        tasks = decode_tasks(source.stream.read(), source.name)
        if tasks is None:
            raise source.fault("this is not a Label Studio export. Export the project as JSON.")
        if tasks and not any(task.data.get(ROUND_KEY) == round_.plan.id for task in tasks):
            raise InputError(f"none of its tasks belongs to {round_.folder}.", source.name)
        versions += _collect(round_, tasks, {}, notes)
    new = round_.add_pulled(versions)
    if round_.plan.polarity and (flat := sum(version.flat for version in new)):
        notes["answers from JSON-MIN, which drops polarity and links (export as JSON)"] += flat
    round_.save()


def _collect(
    round_: Round, tasks: list[Task], emails: Mapping[int | None, str | None], notes: Counter[str]
) -> list[Pulled]:
    queues = {seat_of(queue): queue for queue in round_.plan.queues}
    drafts: dict[Seat, set[str]] = {}
    versions = []
    for task in tasks:
        data = task.data
        seat = (str(data.get(PERSON_KEY)), data.get(MODE_KEY) == RULING)
        review = round_.sample.get(str(data.get(REVIEW_KEY)))
        if data.get(ROUND_KEY) != round_.plan.id or seat not in queues or review is None:
            notes["tasks that are not of this round, left out"] += 1
            continue
        drafts.setdefault(seat, set()).update([review.id] if task.drafts else [])
        text = str(data.get("text"))
        for annotation in task.annotations:
            account = account_name(annotation.completed_by)
            versions.append(
                Pulled(
                    annotator=seat[0],
                    supervisor=seat[1],
                    review=review.id,
                    account=emails.get(account, account) if isinstance(account, int) else account,
                    annotation=f"{annotation.id} {annotation.created_at}",
                    saved=annotation.saved,
                    skipped=bool(annotation.was_cancelled),
                    edited=annotation.edited,
                    seconds=annotation.lead_time,
                    text=None if text == review.text else text,
                    result=annotation.result or [],
                )
            )
    for seat, reviews in drafts.items():
        queues[seat].drafts = sorted(reviews)
    return versions
