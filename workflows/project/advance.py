"""Does whatever is due in a project. Each step looks at the files, so any may be repeated."""

from filelock import Timeout

from goldspan.annotate.label_studio.client import Credentials
from goldspan.annotate.rounds.progress import measure_progress
from goldspan.annotate.rounds.store import Round
from goldspan.corpora import Location
from goldspan.corpora.notes import Tell, note, telling, warn
from goldspan.reports.project import ProjectStatus

from .collecting import collect_answers
from .delivery import deliver
from .folder import CLOSED, Project
from .gold import write_gold
from .history import best_of, read_history, save_history, score_candidates
from .models import tag_reviews, update_models
from .opening import open_round, open_test
from .reviews import copy_inputs
from .server import Server
from .sources import Sources
from .status import measure_project
from .team import follow_team, send_disputes


@telling
def advance_project(
    folder: Location = ".",
    *,
    new_round: bool = False,
    close: bool = False,
    llm_url: str | None = None,
    max_requests: int | None = None,
    credentials: Credentials | None = None,
    progress: bool = False,
    tell: Tell | None = None,
) -> ProjectStatus:
    """Do whatever is due in a project, until people are needed, and return its status.

    It pre-labels, opens the test part and the first round, pulls, sends disputes, curates, trains,
    compares and tags. The result's `done` lists the steps, and is empty if nothing was due.

    Args:
        folder: The project's folder.
        new_round: Whether to open a further round, if none is waiting for people.
        close: Whether to stop waiting, and go on with the answers that are in.
        llm_url: The address of the language model, if the project's source is one.
        max_requests: The most requests that it is sent in this run, if not the usual cap.
        credentials: The server to use, as in `open_round`. By default a local one is started.
        progress: Whether to draw bars.
        tell: A function that is given the notes, such as a line for each step.
    """
    lock = Project(folder).lock()
    try:
        lock.acquire(blocking=False)
    except Timeout:
        note("Waiting for another run in this project to end...")
        lock.acquire()
    try:
        project = Project(folder)
        sources = Sources(project, llm_url, max_requests)
        with Server(project, credentials) as server:
            _advance(project, server, sources, new_round, close, progress)
        return measure_project(project)
    finally:
        lock.release()


def _advance(
    project: Project, server: Server, sources: Sources, new_round: bool, close: bool, progress: bool
) -> None:
    history = read_history(project)
    collect_answers(project, server, start=True)
    copy_inputs(project)
    default = sources.default  # A mistake in `source` must show before anything is opened.
    for each in project.rounds():
        with Round.locked(each.folder) as round_:
            follow_team(project, round_)
            send_disputes(project, round_)
            if close:
                _close(project, round_)
            round_.save()
    open_test(project, server)
    write_gold(project)
    update_models(project, history, sources, progress)
    scored = score_candidates(project, history)
    current, best = best_of(project, scored, tags=True), best_of(project, scored) or default
    rounds = project.rounds(test=False)
    if new_round and any(map(project.awaited, rounds)):
        warn("No further round opens while one is waiting for people.")
    elif new_round or not rounds:
        open_round(project, server, sources, best)
    for each in filter(project.awaited, project.rounds()):
        with Round.locked(each.folder) as round_:
            deliver(project, round_, server.for_rounds(), sources, best)
    tag_reviews(project, current, sources, progress)
    history.state = project.state()
    save_history(project, history)


def _close(project: Project, round_: Round) -> None:
    if not (left := sum(one.left for one in project.awaited(round_))):
        return
    if not measure_progress(round_).answers:
        warn(f"{round_.folder.name} has no answers, so it stays open. To drop it, delete it.")
        return
    (round_.folder / CLOSED).write_text("Delete this file to wait for the rest.\n", "ascii")
    project.did(f"Closed {round_.folder.name}. Tasks that stay unanswered: {left:,}.")
