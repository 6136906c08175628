"""Stores the sources and models that a project has had, and ranks them on its test part."""

import re
from typing import NamedTuple

import msgspec
from msgspec import Struct

from goldspan.annotate.arrays import Floats
from goldspan.corpora import InputError, read_reviews
from goldspan.corpora.digests import Provenance, digest
from goldspan.corpora.files.atomic import atomic_file
from goldspan.workflows.f1_intervals import f1_counts

from .folder import HISTORY, PREDICTIONS, TEST, Project

HISTORY_VERSION = 1


class Candidate(Struct, kw_only=True, omit_defaults=True):
    """Describes a source of pre-labels, or a model that the project trained."""

    name: str
    # The hash of all that decides its spans.
    digest: str
    labels: list[str]
    # Whether it may tag all reviews: a language model costs money, and a file lacks some.
    tags: bool = True
    # The hash of the test part that it has predicted.
    tested_on: str | None = None
    # How many of those reviews it had learned from before it came to the project.
    seen: int = 0
    # How many of them it left unlabelled.
    missed: int = 0
    # The rest is a model's.
    rounds: list[str] = []
    reviews: int = 0
    provenance: Provenance | None = None
    # If it read unlabelled reviews, the hash of the test part that was kept from it.
    held_out: str | None = None

    @property
    def predictions(self) -> str:
        """Return the name of the file with its predictions for the test part."""
        name = re.sub(r"[^\w-]+", "-", self.name).strip("-")[:60]
        # Two names may differ only in what a file's name cannot hold.
        return f"{PREDICTIONS}/{name}{f'-{digest(self.name)[:6]}' * (name != self.name)}.jsonl"


class History(Struct, kw_only=True):
    """Holds the content of history.json."""

    v: int = HISTORY_VERSION
    # The project's `state` when `next` last ran to its end.
    state: str | None = None
    candidates: list[Candidate] = []


class Scored(NamedTuple):
    """Holds a candidate, and the counts of `f1_counts` for the answered test reviews."""

    candidate: Candidate
    counts: Floats

    @property
    def f1(self) -> float:
        """Return micro F1, or 0 if nobody marked anything."""
        right, total = self.counts.sum(0)
        return float(right / (total or 1))


def read_history(project: Project) -> History:
    """Read the project's history, which is empty until the test part is answered."""
    if not (path := project.folder / HISTORY).exists():
        return History()
    try:
        content = msgspec.json.decode(path.read_bytes(), type=dict)
        if content.get("v") != HISTORY_VERSION:
            raise InputError("a newer goldspan wrote this. Upgrade goldspan.", path)
        history = msgspec.convert(content, History)
    except msgspec.DecodeError as error:
        problem = f"the file is damaged ({error}). Restore it, or delete it to train again."
        raise InputError(problem, path) from None
    if any(one.rounds and not re.fullmatch(r"model-\d+", one.name) for one in history.candidates):
        raise InputError("a model's name must be like model-1, since it names a folder.", path)
    return history


def save_history(project: Project, history: History) -> None:
    """Write the project's history, if it has changed."""
    if history != read_history(project):
        with atomic_file(project.folder / HISTORY) as draft:
            draft.write_bytes(msgspec.json.format(msgspec.json.encode(history)) + b"\n")


def score_candidates(project: Project, history: History) -> list[Scored]:
    """Score all that has predicted the test part with the present labels, the sources first."""
    if not (project.folder / TEST).exists():
        return []
    gold, scored = list(read_reviews(project.folder / TEST)), []
    present = project.test_digest(), sorted(project.config.schema.labels)
    for candidate in sorted(history.candidates, key=lambda one: bool(one.rounds)):
        path = project.folder / candidate.predictions
        if (candidate.tested_on, candidate.labels) == present and path.exists():
            found = {review.text: review for review in read_reviews(path)}
            if all(review.text in found for review in gold):
                scored.append(Scored(candidate, f1_counts(gold, (found[r.text] for r in gold))))
    return scored


def best_of(project: Project, scored: list[Scored], *, tags: bool = False) -> Candidate | None:
    """Return the model or present source with the highest F1, and of equals the latest.

    With `tags`, it must be one that may tag all reviews: that is the current model.
    """
    usable = [
        each
        for each in reversed(scored)
        if each.candidate.rounds or each.candidate.name in source_names(project)
        if each.candidate.tags or not tags
    ]
    return max(usable, key=lambda each: each.f1).candidate if usable else None


def source_names(project: Project) -> list[str]:
    """List the sources of pre-labels and, last, the merge of them if there are several."""
    names = project.config.source
    return [*names, " + ".join(names)] if len(names) > 1 else names
