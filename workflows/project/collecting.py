"""Brings a project's answers in, from files and from the server."""

from collections import Counter

from goldspan.annotate.label_studio.client import Client
from goldspan.annotate.rounds.pull import pull_server
from goldspan.annotate.rounds.store import Round
from goldspan.corpora import GoldspanError
from goldspan.corpora.notes import warn, warn_counts

from .folder import Project
from .server import Server
from .task_files import collect_files


def collect_answers(project: Project, server: Server, *, start: bool) -> None:
    """Log all new answers. With `start`, a round that waits for people must reach its server."""
    before = sum(len(one.log) for one in project.rounds())
    collect_files(project)
    for round_ in (one for one in project.rounds() if one.plan.server):
        waits = not project.config.offline and project.awaited(round_)
        if start and waits and (client := server.for_rounds()):
            _pull(round_, client)
        elif client := server.if_running():
            try:
                _pull(round_, client)
            except GoldspanError as error:
                warn(f"The answers are those of the last pull. {error}")
        elif waits:
            warn(
                "Label Studio is not running, so the answers are those of the last pull. "
                f"{project.command()} starts it."
            )
    if new := sum(len(one.log) for one in project.rounds()) - before:
        project.did(f"New or changed answers: {new:,}.")


def _pull(round_: Round, client: Client) -> None:
    notes: Counter[str] = Counter()
    with Round.locked(round_.folder) as locked:
        pull_server(locked, client, notes, lambda _: None)
    warn_counts(notes)
