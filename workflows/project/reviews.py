"""Keeps a project's working copy of its reviews, and keeps the test part's texts apart."""

import re
from collections.abc import Iterable, Iterator
from heapq import nsmallest
from pathlib import Path

from msgspec.structs import replace

from goldspan.corpora import InputError, Review, read_reviews, write_reviews
from goldspan.corpora.digests import digest
from goldspan.corpora.files.locations import is_url, matching
from goldspan.corpora.files.outputs import check_output
from goldspan.corpora.files.written import checksum, files_in
from goldspan.corpora.ids import text_key
from goldspan.corpora.notes import warn

from .config import CONFIG
from .folder import GOLD, TAGGED, TEST, Project

_COPY = "reviews.jsonl"
_NO_WORD = re.compile(r"[\W_]+")


def copy_key(text: str) -> bytes:
    """Return a key that texts share if they differ only in case, spacing or punctuation.

    >>> copy_key("Great stay!!") == copy_key("great  stay.")
    True
    """
    return text_key(_NO_WORD.sub("", text) or text)


def apart_from(reviews: Iterable[Review], others: Iterable[Review]) -> Iterator[Review]:
    """Pass on the reviews that are no copy of any of `others`."""
    taken = {copy_key(review.text) for review in others}
    return (review for review in reviews if copy_key(review.text) not in taken)


def distinct(reviews: Iterable[Review]) -> Iterator[Review]:
    """Pass on the first copy of each review that has a text."""
    seen: set[bytes] = set()
    for review in reviews:
        if review.text.strip() and (key := copy_key(review.text)) not in seen:
            seen.add(key)
            yield review


def digest_files(path: Path) -> str:
    """Hash a file, or the files in a folder."""
    files = [each for _, each in files_in(path)] if path.is_dir() else [path]
    return digest([checksum(each) for each in files if each.is_file()])


def copy_inputs(project: Project) -> None:
    """Read the inputs into the working copy, if they have changed.

    A project that was moved or cloned without them goes on as far as it can.
    """
    config, copy = project.config, project.cache / _COPY
    if any(map(is_url, config.inputs)):
        raise project.file.error("a project reads local files only. Download them.", "inputs")
    names = [str(project.folder / Path(name).expanduser()) for name in config.inputs]
    paths = [Path(path) for name in names for path in matching(name)]
    if missing := [path for path in paths if not path.exists()]:
        error = project.file.error(f"there is no {missing[0]}.", "inputs")
        if not project.rounds():
            raise error
        rest = "The last copy of the reviews is used" if copy.exists() else "Nothing is tagged"
        warn(f"{error} {rest}.")
        return
    for name in (GOLD, TEST, TAGGED):
        check_output(names, project.folder / name)

    def write() -> None:
        try:
            count = write_reviews(read_reviews(names, config.read, keep_spans=False), copy)
        except InputError as error:
            hint = f" In {CONFIG}, options stand under `read`, as in `read: {{text_column: body}}`."
            problem = error.problem + hint * (" --" in error.problem or "(--" in error.problem)
            raise InputError(problem, error.path, error.line) from None
        project.did(f"Read the inputs: {count:,} reviews.")

    project.make(copy, digest(config.read, list(map(digest_files, paths))), write)


def has_reviews(project: Project) -> bool:
    """Say whether the working copy is there."""
    return (project.cache / _COPY).exists()


def reviews_file(project: Project) -> Path:
    """Return the working copy, or say that the inputs are missing."""
    if not has_reviews(project):
        raise project.file.error("this step needs the reviews. Correct their path.", "inputs")
    return project.cache / _COPY


def outside_test(project: Project) -> Iterator[Review]:
    """Stream the reviews that may be learned from."""
    return apart_from(read_reviews(reviews_file(project)), project.test_reviews())


def unused_reviews(project: Project) -> Iterator[Review]:
    """Stream one copy of each review that no round holds.

    It has no user and no other columns, which may name people, since git takes the rounds.
    """
    used = (review for one in project.rounds() for review in one.sample.values())
    unused = distinct(apart_from(read_reviews(reviews_file(project)), used))
    return (replace(review, user=None, meta=None) for review in unused)


def unused_sample(project: Project, size: int) -> list[Review]:
    """Draw unused reviews by their hash, so that later draws meet a language model's cache."""
    return nsmallest(size, unused_reviews(project), key=lambda review: copy_key(review.text))
