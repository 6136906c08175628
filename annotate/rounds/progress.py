"""Measures how far each annotator has got in a round."""

from dataclasses import dataclass, field
from statistics import median
from typing import TYPE_CHECKING

from goldspan.corpora.results import Result, frame_of

from .accounts import role_of
from .attribution import Attribution, attribute_answers
from .problems import Problem, find_problems
from .push import link_of
from .store import Assignment, Round

if TYPE_CHECKING:
    from pandas import DataFrame

_PROBLEMS_NOTED = 10


@dataclass
class PersonStatus:
    """Holds one annotator's or supervisor's progress. The counts are of reviews."""

    annotator: str
    supervisor: bool
    assigned: int
    blind: int
    answered: int
    skipped: int
    drafts: int
    left: int
    edited: int  # Answers that someone else saved.
    seconds: float | None
    median_seconds: float | None
    account: str | int | None
    replaced_by: str | None
    link: str | None


@dataclass(repr=False)
class RoundStatus(Result):
    """Holds a round's progress, and each person's."""

    folder: str
    offline: bool
    reviews: int
    complete: int  # Reviews that have answers and await no more.
    answers: int
    people: list[PersonStatus]
    new: int = 0  # Answers that this pull added or changed, or disputes that were just sent.
    notes: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)  # `notes` has the first few.

    def to_frame(self) -> "DataFrame":
        """Return a row for each person."""
        return frame_of(PersonStatus, self.people)


def measure_progress(round_: Round) -> RoundStatus:
    """Measure progress from the answers that were last pulled."""
    attribution = attribute_answers(round_)
    assignments = [
        assignment for assignment in round_.plan.assignments if not assignment.supervisor
    ]
    answered = [
        review for assignment in assignments for review in attribution.answers[role_of(assignment)]
    ]
    due = {review for assignment in assignments for review in attribution.due(assignment)}
    people = [_person(round_, assignment, attribution) for assignment in round_.plan.assignments]
    notes = [f"{what}: {count:,}" for what, count in (+attribution.notes).items()]
    for person in people:
        if person.edited:
            notes.append(f"{person.annotator}'s answers that someone else saved: {person.edited:,}")
        if person.left and person.link is None:
            notes.append(
                f"{person.annotator} has no project on the server. "
                "Repeat `goldspan round open` to send the unanswered reviews."
            )
    problems = find_problems(round_, attribution)
    notes += [
        f"{one.annotator}, review {one.number} ({one.review}): {one.problem}."
        for one in problems[:_PROBLEMS_NOTED]
    ]
    if (more := len(problems) - _PROBLEMS_NOTED) > 0:
        notes.append(
            f"`goldspan round status {round_.folder} --json` lists {more:,} more problems."
        )
    return RoundStatus(
        str(round_.folder),
        round_.plan.offline,
        len(round_.sample),
        len(set(answered) - due),
        len(answered),
        people,
        notes=notes,
        problems=problems,
    )


def _person(round_: Round, assignment: Assignment, attribution: Attribution) -> PersonStatus:
    role, due = role_of(assignment), set(attribution.due(assignment))
    answers = attribution.answers[role].values()
    times = [answer.seconds for answer in answers if answer.seconds is not None]
    return PersonStatus(
        annotator=assignment.annotator,
        supervisor=assignment.supervisor,
        assigned=len(assignment.reviews),
        blind=len(round_.blind(assignment)),
        answered=len(answers),
        skipped=len(attribution.skips[role]),
        drafts=len(attribution.drafts(assignment)),
        left=len(due),
        edited=sum(answer.edited for answer in answers),
        seconds=round(sum(times), 1) if times else None,
        median_seconds=round(median(times), 1) if times else None,
        account=attribution.accounts.get(role),
        replaced_by=assignment.replaced_by,
        link=link_of(round_, assignment),
    )
