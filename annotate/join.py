"""Joins the answers of several inputs, by matching their reviews and their annotators."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from goldspan.corpora import Review
from goldspan.corpora.ids import text_id
from goldspan.corpora.read import RENAMED

from .answers import Answers

# A name that holds everywhere is a str. A server's account may be shared, so it is a 1-tuple.
Person = str | tuple[str | int | None]


@dataclass(slots=True)
class Answer:
    """Holds one annotation of one review, before its annotator has a final name."""

    person: Person
    record: Review
    saved: str = ""  # An ISO time; the latest of one person's answers counts.
    origin: tuple[object, ...] | None = None  # Equal for two exports of one annotation.
    edited: bool = False
    blind: bool = False
    ruling: bool = False
    created: str = ""  # An ISO time that, unlike `saved`, never changes.
    round_id: str | None = None


@dataclass(slots=True)
class AnnotatedReview:
    """Holds one review of one input, with its answers. Its own spans are the pre-labels."""

    review: Review
    keyed: bool  # Whether the id names this review in other inputs too; if not, it may be "".
    answers: list[Answer] = field(default_factory=list)


@dataclass
class AnnotationSource:
    """Holds the reviews of one input: a round, an export or a corpus."""

    path: Path
    reviews: list[AnnotatedReview]
    notes: Counter[str] = field(default_factory=Counter)
    personal: bool = False  # One person's corpus, which may number the reviews in its own way.
    # The records that rules or a model made, which are no answers.
    silver: list[Review] = field(default_factory=list)


def join_sources(sources: Sequence[AnnotationSource]) -> Answers:
    """Join the sources, keeping each annotator's latest answer to each review."""
    joined = Answers()
    _set_silver_apart(sources, joined)
    sources = [source for source in sources if source.reviews or not source.silver]
    _drop_private_keys(sources)
    _unify_ids(sources, joined.notes)
    names = _name_people(sources)
    latest: dict[tuple[str, str | None], Answer] = {}
    for number, source in enumerate(sources):
        joined.notes.update(source.notes)
        for annotated in source.reviews:
            review = annotated.review
            if review.spans is not None:
                joined.prelabels.setdefault(review.id, review)
            for answer in annotated.answers:
                name = names[number, answer.person]
                answer.record = replace(answer.record, id=review.id, annotator=name)
                if answer.round_id:
                    joined.round_ids.setdefault(name, answer.round_id)
                if answer.created:
                    joined.started[name] = min(joined.started.get(name, "~"), answer.created)
                key = (review.id, None if answer.ruling else name)
                earlier = latest.setdefault(key, answer)
                if earlier is not answer:
                    if answer.origin is None or answer.origin != earlier.origin:
                        joined.notes["superseded answers"] += 1
                    if answer.saved >= earlier.saved:
                        latest[key] = answer
    for (review_id, voter), answer in latest.items():
        if answer.edited:
            joined.edited.add((review_id, str(answer.record.annotator)))
        if voter is None:
            joined.rulings[review_id] = answer.record
            continue
        joined.votes.append(answer.record)
        if answer.blind:
            joined.blind.add((review_id, voter))
    joined.notes = +joined.notes
    return joined


def _set_silver_apart(sources: Sequence[AnnotationSource], joined: Answers) -> None:
    """File each silver record under its `annotator`, or else under the name of its file."""
    holding = [source for source in sources if source.silver]
    for source, title in zip(holding, file_titles([one.path for one in holding]), strict=True):
        labels = sorted({span.label for record in source.silver for span in record.spans or ()})
        for record in source.silver:
            own = replace(record, marked=labels) if record.marked is None else record
            joined.sources.setdefault(record.annotator or title, []).append(own)
    for name, records in joined.sources.items():
        joined.notes[f"records of {name}, which are a model's and no one's vote"] = len(records)


def _drop_private_keys(sources: Sequence[AnnotationSource]) -> None:
    """Ignore a file's ids if the other files have most of its texts under other ids."""
    held = [
        {(annotated.review.id, annotated.review.text) for annotated in source.reviews}
        for source in sources
    ]
    keys = Counter(key for each in held for key in each)
    texts = Counter(text for each in held for text in {text for _, text in each})
    for source, each in zip(sources, held, strict=True):
        shared = [key for key in each if texts[key[1]] > 1]
        if source.personal and 2 * sum(keys[key] > 1 for key in shared) < len(shared):
            for annotated in source.reviews:
                annotated.keyed = False


def _unify_ids(sources: Sequence[AnnotationSource], notes: Counter[str]) -> None:
    """Give two entries the same id if, and only if, they are one review with one text."""
    taken: set[str] = set()
    by_key: dict[tuple[str, str], str] = {}
    by_text: defaultdict[str, list[str]] = defaultdict(list)

    def new_id(review: Review) -> str:
        wanted = review.id or text_id(review.text)
        chosen, count = wanted, 1
        while chosen in taken:
            count += 1
            chosen = f"{wanted}~{count}"
        notes[RENAMED] += bool(review.id) and count > 1
        taken.add(chosen)
        by_text[review.text].append(chosen)
        by_key.setdefault((review.id, review.text), chosen)
        return chosen

    # A text that a named person answered under two ids is two reviews, in whichever files.
    answered: defaultdict[str, set[Person]] = defaultdict(set)
    for annotated in (
        annotated for source in sources for annotated in source.reviews if annotated.keyed
    ):
        review = annotated.review
        review.id = by_key.get((review.id, review.text)) or new_id(review)
        answered[review.id].update(answer.person for answer in annotated.answers)
    for source in sources:
        # One file may hold a text twice: as copies for different people, or as two reviews.
        seen: dict[str, tuple[str, set[Person]]] = {}
        for annotated in (annotated for annotated in source.reviews if not annotated.keyed):
            review, people = annotated.review, {answer.person for answer in annotated.answers}
            preferred = by_key.get((review.id, review.text))
            named = {person for person in people if isinstance(person, str)}
            fitting = (
                known
                for known in sorted(by_text[review.text], key=lambda known: known != preferred)
                if known == preferred or not answered[known] & named
                if known not in seen
                or (seen[known][0] == review.id and not seen[known][1] & people)
            )
            chosen = next(fitting, None) or new_id(review)
            seen.setdefault(chosen, (review.id, set()))[1].update(people)
            answered[chosen].update(named)
            review.id = chosen


def _name_people(sources: Sequence[AnnotationSource]) -> dict[tuple[int, Person], str]:
    """Map each (source number, person) to an annotator's name.

    An account is named after its file where people worked on servers or logins of their own.
    """
    work: defaultdict[Person, dict[int, list[tuple[str, Answer]]]] = defaultdict(dict)
    for number, source in enumerate(sources):
        for annotated in source.reviews:
            for answer in annotated.answers:
                work[answer.person].setdefault(number, []).append((annotated.review.id, answer))
    headcounts = Counter(number for files in work.values() for number in files)
    one_each = len(sources) > 1 and max(headcounts.values(), default=0) == 1
    titles = file_titles([source.path for source in sources])
    names: dict[tuple[int, Person], str] = {}
    for person, files in work.items():
        if isinstance(person, str):
            names |= {(number, person): person for number in files}
            continue
        (account,) = person
        name = account if isinstance(account, str) else f"user{account or ''}"
        firsts, clash = _first_exports(files)
        by_file = clash or account is None or (one_each and not isinstance(account, str))
        for number, first in firsts.items():
            title = titles[first] if headcounts[first] == 1 else f"{titles[first]}/{name}"
            names[number, person] = title if by_file else name
    return names


def _first_exports(files: dict[int, list[tuple[str, Answer]]]) -> tuple[dict[int, int], bool]:
    """Map each of an account's files to the first file that holds the same annotations.

    Also tell whether files with different annotations share a review, and so are different
    people's.
    """
    first_with: dict[tuple[object, ...], int] = {}
    firsts: dict[int, int] = {}
    for number, answers in files.items():
        origins = [answer.origin for _, answer in answers if answer.origin]
        firsts[number] = min((first_with.get(one, number) for one in origins), default=number)
        first_with |= dict.fromkeys(origins, firsts[number])
    answered = {(review, firsts[number]) for number in files for review, _ in files[number]}
    return firsts, len(answered) > len({review for review, _ in answered})


def file_titles(paths: Sequence[Path]) -> list[str]:
    """Return the shortest names that tell the files apart."""
    bare = [Path(path.name.removesuffix(".gz")).stem for path in paths]
    if len(set(bare)) == len(bare):
        return bare
    whole = [path.absolute() for path in paths]
    common = os.path.commonpath([path.parent for path in whole])
    relative = [path.relative_to(common) for path in whole]
    folders = [path.parent.as_posix() for path in relative]
    if len(set(folders)) == len(folders) and "." not in folders:
        return folders
    return [path.as_posix() for path in relative]
