"""Which of a round's pulled annotations count, and for whom.

Label Studio lets anyone answer in any project, and people may sign up after the round opens.
So an account is tied to an annotator by name if possible, else by where it did most of the work.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from msgspec.structs import replace

from ..corpora import InputError, Review
from .joining import Answer, Page, Sheet
from .results import ResultError, from_result
from .round_folder import LEDGER, Pulled, Queue, Round

SUPERVISOR = "supervisor"

Seat = tuple[str, bool]  # An annotator, and whether as the supervisor.


def seat_of(holder: Queue | Pulled) -> Seat:
    return holder.annotator, holder.supervisor


@dataclass
class Credit:
    """All keyed by seat, then by review id."""

    answers: defaultdict[Seat, dict[str, Pulled]] = field(default_factory=lambda: defaultdict(dict))
    skips: defaultdict[Seat, set[str]] = field(default_factory=lambda: defaultdict(set))
    accounts: dict[Seat, str | int | None] = field(default_factory=dict)
    notes: Counter[str] = field(default_factory=Counter)

    def unanswered(self, queue: Queue) -> list[str]:
        return [review for review in queue.reviews if review not in self.answers[seat_of(queue)]]

    def due(self, queue: Queue) -> list[str]:
        """What the person is still expected to answer."""
        skips = self.skips[seat_of(queue)]
        return [] if queue.replaced_by else [r for r in self.unanswered(queue) if r not in skips]


def credit_answers(round_: Round) -> Credit:
    credit = Credit(accounts=_main_accounts(round_))
    teammates = {
        account: seat
        for seat, account in credit.accounts.items()
        if isinstance(account, str) and not seat[1]
    }
    rivals: defaultdict[tuple[Seat, str], list[Pulled]] = defaultdict(list)
    for version in round_.ledger:
        seat = seat_of(version)
        if version.account != credit.accounts.get(seat) and version.account in teammates:
            if version.supervisor:
                credit.notes["annotators' answers in the supervisor's project"] += 1
                continue
            seat = teammates[str(version.account)]
        if version.skipped:
            if seat == seat_of(version) and version.account == credit.accounts.get(seat):
                credit.skips[seat].add(version.review)
        elif version.text is not None:
            credit.notes["answers to a text that was changed on the server"] += 1
        else:
            rivals[seat, version.review].append(version)
    for (seat, review), versions in rivals.items():
        credit.answers[seat][review] = _choose(versions, seat, credit)
        credit.skips[seat].discard(review)
    return credit


def round_sheet(round_: Round) -> Sheet:
    credit, labels = credit_answers(round_), round_.plan.labels
    notes = credit.notes
    pages = {key: Page(replace(review), keyed=True) for key, review in round_.sample.items()}
    blind = {seat_of(queue): round_.blind(queue) for queue in round_.plan.queues}
    for (annotator, supervisor), answers in credit.answers.items():
        for key, version in answers.items():
            review: Review = pages[key].review
            try:
                spans, links = from_result(version.result, review.text, notes, labels)
            except ResultError as error:
                raise InputError(
                    f"{annotator}'s answer to review {key}: {error} "
                    "Mend it in Label Studio and pull again.",
                    round_.folder / LEDGER,
                ) from error
            pages[key].answers.append(
                Answer(
                    annotator,
                    replace(review, spans=spans, links=links, marked=labels),
                    version.saved,
                    edited=version.edited,
                    blind=key in blind[seat_of(version)],
                    ruling=supervisor,
                )
            )
    for queue in round_.plan.queues:
        due = set(credit.due(queue))
        notes["skipped"] += len(credit.skips[seat_of(queue)])
        notes["drafts"] += len(due.intersection(queue.drafts))
        notes["tasks without an answer"] += len(due)
    return Sheet(round_.folder, list(pages.values()), notes)


def _choose(versions: list[Pulled], seat: Seat, credit: Credit) -> Pulled:
    """The person's own account and project come first, then the latest."""
    account = credit.accounts.get(seat)

    def rank(version: Pulled) -> tuple[object, ...]:
        return version.account == account, seat_of(version) == seat, version.saved, not version.flat

    best = max(reversed(versions), key=rank)
    credit.notes["superseded answers"] += len({version.annotation for version in versions}) - 1
    credit.notes["answers given in a colleague's project"] += seat_of(best) != seat
    credit.notes["answers from a second account"] += best.account != account
    # The server names only the last editor, so a later save by the author would hide an edit.
    edited = any(one.edited for one in versions if one.annotation == best.annotation)
    return replace(best, edited=edited)


def _main_accounts(round_: Round) -> dict[Seat, str | int | None]:
    work: defaultdict[Seat, Counter[str | int | None]] = defaultdict(Counter)
    for version in round_.ledger:
        work[seat_of(version)][version.account] += 1
    addresses = sorted({one for seen in work.values() for one in seen if isinstance(one, str)})
    seats = [seat_of(queue) for queue in round_.plan.queues]
    main: dict[Seat, str | int | None] = {}
    for seat in seats:
        name = seat[0].casefold()
        named = [one for one in addresses if name in (one.casefold(), one.casefold().split("@")[0])]
        if named:
            main[seat] = max(named, key=work[seat].__getitem__)
    claimed = set(main.values())
    for seat in seats:
        # Whoever works in the project of an unnamed supervisor is the supervisor.
        barred = set() if seat == (SUPERVISOR, True) else claimed
        free = [account for account, _ in work[seat].most_common() if account not in barred]
        if free:
            main.setdefault(seat, free[0])
    return main
