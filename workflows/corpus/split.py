"""Splits a corpus into train, dev and test parts that share no text."""

import tempfile
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path

import msgspec

from goldspan.corpora import (
    GoldspanError,
    Inputs,
    ReadOptions,
    Review,
    as_inputs,
    output_format,
    protect_inputs,
    read_reviews,
)
from goldspan.corpora.files.atomic import atomic_file, together
from goldspan.corpora.files.locations import local_path
from goldspan.corpora.files.written import (
    checksum,
    is_unedited,
    keep_copy,
    read_checksums,
    write_checksums,
)
from goldspan.corpora.ids import text_key
from goldspan.corpora.marked import read_joined
from goldspan.corpora.notes import keep_counts, warn
from goldspan.corpora.options import DEFAULT_OPTIONS
from goldspan.corpora.results import Result, Results
from goldspan.corpora.write import extension


class SplitFile(Result, msgspec.Struct, frozen=True):
    """Describes one file that `split` wrote."""

    name: str
    path: str
    reviews: int


def split(
    inputs: Inputs,
    out: str | Path,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    dev: float = 0.1,
    test: float = 0.1,
    seed: int = 0,
    workers: int | None = None,
) -> Results[SplitFile]:
    """Split the reviews in `inputs` into train, dev and test parts that share no text.

    The parts are `out/train.jsonl` and so on or, if `out` is `gold.conll`, `gold.train.conll`.
    `dev` and `test` are shares of the reviews. Texts that differ only in letter case or white space
    stay together. The parts depend on the texts and the `seed`, not on the input's order. `options`
    and `workers` are as for `convert`.
    """
    from goldspan.workflows.runtime.write import write_corpus

    if not (dev >= 0 and test >= 0 and 0 < dev + test < 1):
        raise GoldspanError(
            f"dev ({dev}) and test ({test}) are shares, and must sum to between 0 and 1."
        )
    sources, paths = as_inputs(inputs), _part_paths(local_path(out))
    shares = {name: share for name, share in (("test", test), ("dev", dev)) if share}
    folder = paths["train"].parent
    checksums = read_checksums(folder)
    own = {name for name, path in paths.items() if is_unedited(path, checksums.get(path.name))}
    # An earlier run's part is emptied, since its texts may now be in another. No other file is.
    unused = [paths.pop(name) for name in ("dev", "test") if name not in {*shares, *own}]
    for path in paths.values():
        output_format(path)
        protect_inputs(sources, path)
    with tempfile.TemporaryFile() as spool, together():
        sizes: Counter[bytes] = Counter()
        labels: set[str] = set()
        for review in read_joined(sources, options):
            sizes[text_key(review.text)] += 1
            labels.update(span.label for span in review.spans or ())
            spool.write(msgspec.json.encode(review) + b"\n")
        held_out = _hold_out(sizes, shares, seed)

        def reviews_of(part: str) -> Iterator[Review]:
            spool.seek(0)
            reviews = map(msgspec.json.Decoder(Review).decode, spool)
            return (each for each in reviews if held_out.get(text_key(each.text), "train") == part)

        parts, notes = [], Counter[str]()
        for name, path in paths.items():
            unproven = name not in own and path.is_file() and path.stat().st_size
            if unproven and (path.name in checksums or not _is_part_of(path, sizes)):
                raise GoldspanError(
                    f"{path} was edited, or is no part of an earlier split of these reviews, and "
                    "would be lost. Move it, or write the parts elsewhere."
                )
            with atomic_file(path) as draft:
                lacking = labels - _labels(reviews_of(name)) if labels else set()
                reviews = _marking(reviews_of(name), labels) if lacking else reviews_of(name)
                summary = write_corpus(reviews, draft, workers=workers)
                if draft.is_file():
                    checksums[path.name] = checksum(draft)
            if unproven and not is_unedited(path, checksums[path.name]):
                keep_copy(path)
            notes.update(summary.notes)
            parts.append(SplitFile(name, str(path), summary.reviews))
        write_checksums(folder, checksums)
    keep_counts(notes)
    for path in unused:
        if path.is_file() and path.stat().st_size:
            warn(f"{path} is left as it is, and may share texts with the new parts.")
    return Results(parts, SplitFile)


def _is_part_of(path: Path, texts: Container[bytes]) -> bool:
    """Say whether a file could be a part from release 0.1.0, which kept no checksums."""
    with suppress(GoldspanError):
        return all(text_key(review.text) in texts for review in read_reviews(path))
    return False


def _part_paths(out: Path) -> dict[str, Path]:
    if str(out) == "-":
        raise GoldspanError("the parts cannot all go to stdout. Name a folder.")
    names = ("train", "dev", "test")
    if out.is_dir() or not out.suffix:
        return {name: out / f"{name}.jsonl" for name in names}
    ending = extension(out)
    return {
        name: out.with_name(f"{out.name.removesuffix(ending)}.{name}{ending}") for name in names
    }


def _hold_out(sizes: Counter[bytes], shares: dict[str, float], seed: int) -> dict[bytes, str]:
    if len(sizes) <= len(shares):
        raise GoldspanError(
            f"{len(shares) + 1} parts need as many different texts, and there are {len(sizes)}."
        )
    total = sizes.total()
    order = sorted(sizes, key=lambda key: blake2b(b"%d:" % seed + key, digest_size=8).digest())
    held_out: dict[bytes, str] = {}
    for name, share in shares.items():
        free = [key for key in order if key not in held_out]
        # One text is left for train, and a part has room for at least the rarest.
        room = max(round(share * total), min(sizes[key] for key in free))
        spare = len(free) - 1 - (name == "test" and "dev" in shares)
        for key in free:
            if sizes[key] <= room and spare:
                held_out[key] = name
                room, spare = room - sizes[key], spare - 1
    return held_out


def _labels(reviews: Iterable[Review]) -> set[str]:
    return {span.label for review in reviews for span in review.spans or ()}


def _marking(reviews: Iterable[Review], labels: set[str]) -> Iterator[Review]:
    """Fill in `marked`, so that a part that lacks a label still says that it was looked for."""
    for review in reviews:
        if review.spans is not None and review.marked is None:
            review.marked = sorted(labels)
        yield review
