"""Measures a project: progress, hours and agreement by round, and F1 by source and model."""

from contextlib import suppress
from math import hypot
from pathlib import Path

from goldspan.annotate.agreement.bootstrap import Estimate
from goldspan.annotate.agreement.report import Agreement, measure_agreement
from goldspan.annotate.join import join_sources
from goldspan.annotate.label_studio.client import Credentials
from goldspan.annotate.rounds.attribution import read_round
from goldspan.annotate.rounds.progress import measure_progress
from goldspan.annotate.rounds.store import Round
from goldspan.corpora import GoldspanError, Location, protect_inputs, read_reviews
from goldspan.corpora.notes import Tell, telling, warn
from goldspan.reports.project import (
    ProjectStatus,
    RoundSummary,
    SourceScore,
    Task,
    write_project_page,
)
from goldspan.reports.wording import plural
from goldspan.workflows.f1_intervals import f1_gain, f1_interval

from .advice import advise
from .collecting import collect_answers
from .config import CONFIG
from .folder import ANSWERS, CLOSED, GOLD, HISTORY, ROUNDS, TASKS, TEST, Project, is_test
from .history import Candidate, Scored, best_of, read_history, score_candidates
from .server import Server
from .task_files import task_file

_MOST_NOTES = 2


@telling
def project_status(
    folder: Location = ".",
    *,
    html: str | Path | None = None,
    credentials: Credentials | None = None,
    tell: Tell | None = None,
) -> ProjectStatus:
    """Pull new answers, and say how far a project has got and whether it is worth going on.

    It starts no server and trains nothing.

    Args:
        folder: The project's folder.
        html: Where to write the status as a page, if anywhere.
        credentials: The server to use, as in `open_round`.
        tell: A function that is given the notes.
    """
    project = Project(folder)
    if html is not None:
        own = (*project.config.inputs, CONFIG, HISTORY, GOLD, TEST)
        protect_inputs([project.folder / name for name in own], html)
    # While `next` runs, or in a folder that cannot be written, the last pull must do.
    with suppress(OSError), project.lock().acquire(blocking=False):
        try:
            with Server(project, credentials) as server:
                collect_answers(project, server, start=False)
        except GoldspanError as error:
            warn(str(error))
    status = measure_project(project)
    if html is not None:
        write_project_page(status, html, project.folder)
    return status


def measure_project(project: Project) -> ProjectStatus:
    """Measure a project from its files."""
    history, rounds = read_history(project), project.rounds()
    agreements = [_agreement(one) for one in rounds]
    summaries = [_summary(project, *pair) for pair in zip(rounds, agreements, strict=True)]
    _add_trends(summaries)
    scored = score_candidates(project, history)
    current = best_of(project, scored, tags=True)
    status = ProjectStatus(
        name=project.folder.resolve().name,
        rounds=summaries,
        test_reviews=len(scored[0].counts) if scored else 0,
        scores=[_score(*pair, current) for pair in zip(scored, [None, *scored], strict=False)],
        current=current.name if current else None,
        waiting=[task for one in rounds for task in _tasks(project, one)],
        done=project.done,
        notes=_notes(project, scored, current),
    )
    if project.config.offline:
        status.answers_folder = str(project.folder / ANSWERS)
    is_due = history.state != project.state()
    status.advice = advise(
        project, status, scored, list(zip(rounds, agreements, strict=True)), is_due
    )
    return status


def _agreement(round_: Round) -> Agreement | None:
    """Measure agreement, unless no review has two answers."""
    votes = (answers := join_sources([read_round(round_)])).votes
    return measure_agreement(answers) if len({vote.id for vote in votes}) < len(votes) else None


def _summary(project: Project, round_: Round, agreement: Agreement | None) -> RoundSummary:
    progress, awaited = measure_progress(round_), project.awaited(round_)
    seconds = [one.seconds for one in progress.people if one.seconds is not None]
    stage = "closed" if (round_.folder / CLOSED).exists() else "finished"
    if awaited:
        stage = "disputes" if all(one.supervisor for one in awaited) else "annotation"
    labels = agreement.labels if agreement else {}
    skips = [
        f"{one.annotator} skipped {plural(one.skipped, 'review')}, which nobody waits for."
        for one in progress.people
        if one.skipped and not one.replaced_by
    ]
    return RoundSummary(
        name=round_.folder.name,
        test=is_test(round_),
        stage=stage,
        reviews=progress.reviews,
        answers=progress.answers,
        left=sum(one.left for one in awaited),
        hours=sum(seconds) / 3600 if seconds else None,
        agreement=agreement.spans if agreement else None,
        kappa=agreement.fleiss_kappa if agreement else None,
        label_agreement={name: each.span_f1 for name, each in labels.items()},
        people=progress.people,
        notes=skips + _first_notes(round_, progress.notes),
    )


def _first_notes(round_: Round, notes: list[str]) -> list[str]:
    if len(notes) <= _MOST_NOTES + 1:
        return notes
    command = f"goldspan round status {ROUNDS}/{round_.folder.name}"
    rest = f"{len(notes) - _MOST_NOTES:,} more notes, which `{command}` in the project lists."
    return [*notes[:_MOST_NOTES], rest]


def _add_trends(rounds: list[RoundSummary]) -> None:
    """Compare each round's agreement with the last one's. The test part, being blind, is apart."""
    before = None
    for one in rounds:
        if one.test or not (now := one.agreement) or _margin(now) is None:
            continue
        if before is not None:
            change = (now.value or 0) - (before.value or 0)
            clear = abs(change) > hypot(_margin(now) or 0, _margin(before) or 0)
            one.trend = "no clear change" if not clear else "rising" if change > 0 else "falling"
        before = now


def _margin(estimate: Estimate) -> float | None:
    low, high = estimate.low, estimate.high
    return None if low is None or high is None else (high - low) / 2


def _score(one: Scored, before: Scored | None, current: Candidate | None) -> SourceScore:
    candidate = one.candidate
    return SourceScore(
        name=candidate.name,
        rounds=candidate.rounds,
        reviews=candidate.reviews or None,
        f1=f1_interval(one.counts),
        against=before.candidate.name if before else None,
        gain=f1_gain(before.counts, one.counts) if before else Estimate(),
        current=candidate is current,
        provenance=candidate.provenance,
    )


def _tasks(project: Project, round_: Round) -> list[Task]:
    tasks = []
    for one in project.awaited(round_):
        task = Task(one.annotator, round_.folder.name, one.supervisor, one.left, one.link)
        if round_.plan.offline and one.link:
            task.records = str(project.folder / TASKS / task_file(round_, one.link))
        tasks.append(task)
    return tasks


def _notes(project: Project, scored: list[Scored], current: Candidate | None) -> list[str]:
    notes = [
        f"`{one.name}` left {one.missed:,} of the test reviews unlabelled, which lowers its F1. "
        f"To ask it again, delete {one.predictions}."
        for one, _ in scored
        if one.missed
    ]
    if seen := [f"`{one.name}`" for one, _ in scored if one.seen]:
        notes.append(
            f"F1 leans high for {', '.join(seen)}: test reviews were among the training data of a "
            "tagger from outside the project."
        )
    if scored:
        marked = {
            label for one in read_reviews(project.folder / TEST) for label in one.marked or ()
        }
        if new := [label for label in project.config.schema.labels if label not in marked]:
            notes.append(
                f"The test part was answered without {', '.join(new)}, which F1 leaves out. A "
                "larger `test_size` adds test reviews that have all labels."
            )
    if current and current.rounds and not project.model_folder(current.name).exists():
        notes.append(f"{current.name} is not on this machine. `goldspan next` trains it again.")
    return notes
