"""Decides which of a round's pulled annotations count, and for which annotator."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from goldspan.annotate.join import AnnotatedReview, AnnotationSource, Answer
from goldspan.corpora import InputError, Review
from goldspan.corpora.readers.label_studio.results import with_result
from goldspan.corpora.readers.label_studio.tasks import (
    MODE_KEY,
    OWN_TAGS,
    PERSON_KEY,
    RULING,
    ResultError,
    ResultItem,
    Task,
    account_name,
)

from .accounts import AccountName, AnnotatorRole, match_accounts, role_of
from .store import LOG, AnnotationVersion, Assignment, Round

SUPERVISOR = "supervisor"


@dataclass
class Attribution:
    """Holds the answers that count, the skips and the main account of each role."""

    answers: defaultdict[AnnotatorRole, dict[str, AnnotationVersion]] = field(
        default_factory=lambda: defaultdict(dict)
    )
    skips: defaultdict[AnnotatorRole, set[str]] = field(default_factory=lambda: defaultdict(set))
    accounts: dict[AnnotatorRole, AccountName] = field(default_factory=dict)
    notes: Counter[str] = field(default_factory=Counter)

    def unanswered(self, assignment: Assignment) -> list[str]:
        """List the assignment's reviews that have no answer, skipped ones included."""
        return [
            review
            for review in assignment.reviews
            if review not in self.answers[role_of(assignment)]
        ]

    def due(self, assignment: Assignment) -> list[str]:
        """List the reviews that the person is still expected to answer."""
        skips = self.skips[role_of(assignment)]
        return (
            []
            if assignment.replaced_by
            else [r for r in self.unanswered(assignment) if r not in skips]
        )

    def drafts(self, assignment: Assignment) -> set[str]:
        """Return the reviews with a draft: of an answer that is due, or of a correction to one."""
        expected = {*self.due(assignment), *self.answers[role_of(assignment)]}
        return expected.intersection(assignment.drafts)


def role_of_task(task: Task) -> AnnotatorRole:
    """Return the role that a round gave the task to."""
    return AnnotatorRole(str(task.data.get(PERSON_KEY)), task.data.get(MODE_KEY) == RULING)


def annotation_versions(
    task: Task, review: str, emails: Mapping[int | None, str | None], text: str | None = None
) -> list[AnnotationVersion]:
    """Convert a task's annotations to entries of the annotation log.

    `emails` maps user ids to addresses. `text` is the task's text, if it is no longer the review's.
    """
    annotator, supervisor = role_of_task(task)
    accounts = [account_name(annotation.completed_by) for annotation in task.annotations]
    return [
        AnnotationVersion(
            annotator=annotator,
            supervisor=supervisor,
            review=review,
            account=emails.get(account, account) if isinstance(account, int) else account,
            annotation=f"{annotation.id} {annotation.created_at}",
            saved=annotation.saved,
            skipped=bool(annotation.was_cancelled) or annotation.rejected,
            edited=annotation.edited,
            seconds=annotation.lead_time,
            text=text,
            result=[_as_logged(item) for item in annotation.result or ()],
        )
        for annotation, account in zip(task.annotations, accounts, strict=True)
    ]


def _as_logged(item: ResultItem) -> ResultItem:
    """Drop the control's name, unless it says how to read the item."""
    name = item.from_name if item.from_name in OWN_TAGS else None
    return replace(item, from_name=name, labels=item.labels or None)


def attribute_answers(round_: Round) -> Attribution:
    """Attribute the annotations in a round's log."""
    return attribute_versions(
        round_.log, [role_of(assignment) for assignment in round_.plan.assignments]
    )


def attribute_versions(
    log: Sequence[AnnotationVersion], roles: Sequence[AnnotatorRole]
) -> Attribution:
    """Choose one answer for each role and review, and count what is left out."""
    accounts = match_accounts(log, roles)
    attribution = Attribution(accounts=accounts.main)
    competing: defaultdict[tuple[AnnotatorRole, str], list[AnnotationVersion]] = defaultdict(list)
    strays: defaultdict[str, set[tuple[str, str]]] = defaultdict(set)
    for version in _without_withdrawn(log):
        role, account = accounts.author(version), version.account
        if role is None:
            note = (
                f"answers in the supervisor's project by the annotator {account}, left out "
                f"(`round adjudicate --supervisor {account}` makes them rulings)"
            )
            strays[note].add((version.annotator, version.review))
            continue
        if (
            role != role_of(version)
            and not role.supervisor
            and role_of(version) not in accounts.main
        ):
            note = (
                f"answers by {account} in {version.annotator}'s project, taken as {role.name}'s "
                "(each annotator needs an account of their own)"
            )
            strays[note].add((version.annotator, version.review))
        if version.skipped:
            if role == role_of(version) and version.account == attribution.accounts.get(role):
                attribution.skips[role].add(version.review)
        elif version.text is not None:
            attribution.notes["answers to a text that was changed on the server"] += 1
        else:
            competing[role, version.review].append(version)
    for (role, review), versions in competing.items():
        attribution.answers[role][review] = _choose(versions, role, attribution)
        attribution.skips[role].discard(review)
    attribution.notes.update({note: len(answers) for note, answers in strays.items()})
    return attribution


def _without_withdrawn(log: Sequence[AnnotationVersion]) -> list[AnnotationVersion]:
    """Leave out the earlier versions of an annotation that ended as a skip, or was rejected."""

    def key(version: AnnotationVersion) -> tuple[object, ...]:
        return role_of(version), version.review, version.account, version.annotation

    last = {key(version): version for version in sorted(log, key=lambda one: one.saved)}
    return [version for version in log if version.skipped or not last[key(version)].skipped]


def read_round(round_: Round) -> AnnotationSource:
    """Read the round's sample, with the answers that were last pulled."""
    attribution, labels = attribute_answers(round_), round_.plan.labels
    notes, asked = attribution.notes, bool(round_.plan.schema.categories)
    reviews = {
        key: AnnotatedReview(replace(review), keyed=True) for key, review in round_.sample.items()
    }
    blind = {
        role_of(assignment): round_.blind(assignment) for assignment in round_.plan.assignments
    }
    for (annotator, supervisor), answers in attribution.answers.items():
        for key, version in answers.items():
            review: Review = reviews[key].review
            try:
                answer = with_result(review, version.result, notes, labels, categories=asked)
            except ResultError as error:
                raise InputError(
                    f"{annotator}'s answer to review {key}: {error} "
                    "Mend it in Label Studio and pull again.",
                    round_.folder / LOG,
                ) from error
            if round_.plan.links == "none":
                answer.links = None
            reviews[key].answers.append(
                Answer(
                    annotator,
                    replace(answer, marked=labels),
                    version.saved,
                    edited=version.edited,
                    blind=key in blind[role_of(version)],
                    ruling=supervisor,
                    round_id=round_.plan.id,
                )
            )
    for assignment in round_.plan.assignments:
        due = set(attribution.due(assignment))
        notes["skipped"] += len(attribution.skips[role_of(assignment)])
        notes["drafts"] += len(attribution.drafts(assignment))
        notes["tasks without an answer"] += len(due)
    return AnnotationSource(round_.folder, list(reviews.values()), notes)


def _choose(
    versions: list[AnnotationVersion], role: AnnotatorRole, attribution: Attribution
) -> AnnotationVersion:
    """Choose the version that counts: by own account, then own project, then the latest."""
    account = attribution.accounts.get(role)

    def rank(version: AnnotationVersion) -> tuple[object, ...]:
        return version.account == account, role_of(version) == role, version.saved, not version.flat

    best = max(reversed(versions), key=rank)
    attribution.notes["superseded answers"] += len({version.annotation for version in versions}) - 1
    attribution.notes["answers given in a colleague's project"] += (
        role_of(best) != role and not best.supervisor
    )
    attribution.notes["answers from a second account"] += best.account != account
    # The server names only the last editor, so a later save by the author would hide an edit.
    edited = any(one.edited for one in versions if one.annotation == best.annotation)
    return replace(best, edited=edited)
