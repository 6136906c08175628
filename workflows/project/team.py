"""Has a round that is under way follow the project's team, and queues its disputes."""

from itertools import zip_longest

from goldspan.annotate.curation.adjudication import queue_disputes
from goldspan.annotate.curation.merge import curate_answers
from goldspan.annotate.join import join_sources
from goldspan.annotate.rounds.attribution import attribute_answers, read_round
from goldspan.annotate.rounds.store import Assignment, Round
from goldspan.annotate.rounds.team import add_annotator, replace_annotator
from goldspan.reports.wording import plural

from .folder import CLOSED, Project

# Stands in `replaced_by` for a leaver whose place nobody took.
THE_TEAM = "the team"


def is_untouched(round_: Round) -> bool:
    """Say whether nobody is known to have begun a round."""
    return not (round_.log or any(one.drafts for one in round_.plan.assignments))


def follow_team(project: Project, round_: Round) -> None:
    """Hand leavers' unanswered reviews on, and give newcomers work. All answers stay."""
    if is_untouched(round_) or all(one.supervisor for one in project.awaited(round_)):
        return
    team, where = project.config.team, round_.folder.name
    for name in team:
        if (own := round_.assignment_of(name)) and own.replaced_by:
            own.replaced_by = None
            project.did(f"{name} is back in {where}.")
    attribution, names = attribute_answers(round_), set(map(str.casefold, team))
    leavers = [one for one in _present(round_) if one.annotator.casefold() not in names]
    leavers.sort(key=lambda one: not attribution.due(one))
    newcomers = [name for name in team if not round_.assignment_of(name)]
    for leaver, name in zip_longest(leavers, newcomers):
        if leaver is None:
            add_annotator(round_, name, None)
            project.did(f"{name} joins {where}.")
        elif name and attribution.due(leaver):
            replace_annotator(round_, leaver.annotator, name)
            project.did(f"{name} takes over from {leaver.annotator} in {where}.")
        elif attribution.due(leaver):
            leaver.replaced_by = THE_TEAM
            project.did(f"{leaver.annotator} has left {where}.")
    _assign_orphans(round_, names)


def _present(round_: Round) -> list[Assignment]:
    return [one for one in round_.plan.assignments if not (one.supervisor or one.replaced_by)]


def _assign_orphans(round_: Round, team: set[str]) -> None:
    """Give each review that has no answer, and is nobody's task, to whoever has the fewest."""
    present = [one for one in _present(round_) if one.annotator.casefold() in team]
    covered = {key for one in _present(round_) for key in one.reviews}
    covered.update(*attribute_answers(round_).answers.values())
    for key in round_.sample if present else ():
        if key not in covered:
            min(present, key=lambda one: len(one.reviews)).reviews.append(key)


def send_disputes(project: Project, round_: Round) -> None:
    """Queue a round's doubtful reviews for the supervisor, once its annotators are done."""
    name, closed = project.config.supervisor, (round_.folder / CLOSED).exists()
    if not name or closed or not all(one.supervisor for one in project.awaited(round_)):
        return
    answers = join_sources([read_round(round_)])
    own = round_.assignment_of(name, supervisor=True)
    sent = own.reviews if own and not own.replaced_by else []
    doubtful = curate_answers(answers).doubtful if answers.votes else []
    if new := [review for review in doubtful if review.id not in sent]:
        queue_disputes(round_, name, doubtful, answers.votes)
        project.did(f"Sent {plural(len(new), 'dispute')} of {round_.folder.name} to {name}.")
