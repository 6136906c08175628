"""Keeps packs and models away from reviews in languages that they do not read."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from msgspec.structs import replace

from goldspan.corpora import GoldspanError, Review
from goldspan.corpora.notes import warn_counts

from .language import ENGLISH, detect_language, language_of

T = TypeVar("T")
# Says whether a pack or a model can read a language, given its code.
Reads = Callable[[str], bool]

# A model has learned a language that this share of its training reviews are in.
_LEAST_SHARE = 0.05


class LanguageError(GoldspanError):
    """Most reviews are in a language that the pack or model does not read."""


def main_languages(reviews: Sequence[Review]) -> list[str]:
    """Return the languages that a model learns from these reviews, the commonest first."""
    written = [review for review in reviews if review.text]
    codes = [language_of(review) for review in written]
    counts = Counter(codes)
    # Texts that are too short to tell alone pass for English, and can be told together.
    passed = [
        review.text[0].lower() + review.text[1:40]  # A capital would mark a name.
        for review, code in zip(written, codes, strict=True)
        if code == ENGLISH and not review.language
    ]
    together = detect_language(" ".join(passed[:: len(passed) // 50 + 1]))
    counts[ENGLISH] -= len(passed)
    counts[together] += len(passed)
    least = _LEAST_SHARE * counts.total()
    return [code for code, count in counts.most_common() if count and count >= least]


def has_learned(languages: list[str], code: str) -> bool:
    """Say whether a model with these `main_languages` reads a language.

    Only English models turn text away: detection often confuses two languages that are close.
    """
    return languages[:1] != [ENGLISH] or code in languages


def is_read(reads: Reads, review: Review) -> bool:
    """Say whether a pack or a model may label this review."""
    return not _unread_language(reads, review)


def keep_read(reads: Reads, reviews: Iterable[Review]) -> Iterator[Review]:
    """Stream the reviews that can be read. At the end, count the others, or refuse if most are."""
    unread, total = Counter[str](), 0
    for review in reviews:
        total += 1
        if code := _unread_language(reads, review):
            unread[code] += 1
        else:
            yield review
    warn_counts(unread_notes(unread, total))


def where_read(
    reads: Reads,
    step: Callable[[list[Review]], tuple[list[Review], T]],
    reviews: list[Review],
    *,
    keep_spans: bool = False,
) -> tuple[list[Review], T | None]:
    """Run a labelling step on the reviews that it can read. The others get `language` instead.

    What else the step returns describes a whole shard, so it is None if any review is left out.
    """
    left = {at: code for at, each in enumerate(reviews) if (code := _unread_language(reads, each))}
    if not left:
        return step(reviews)
    readable = [review for at, review in enumerate(reviews) if at not in left]
    done = iter(step(readable)[0] if readable else ())
    cleared = {} if keep_spans else dict.fromkeys(("spans", "links", "marked"))
    return [
        replace(review, language=review.language or left[at], **cleared)
        if at in left
        else next(done)
        for at, review in enumerate(reviews)
    ], None


def count_unread(reads: Reads, reviews: Iterable[Review]) -> Counter[str]:
    """Count by language the reviews that `where_read` has left out."""
    codes = (_unread_language(reads, review) for review in reviews if review.language)
    return Counter(filter(None, codes))


def unread_notes(unread: Mapping[str, int], total: int | None) -> dict[str, int]:
    """Return the note that counts the reviews left out, or refuse if they are most of `total`."""
    count = sum(unread.values())
    if not count:
        return {}
    named = name_languages(unread)
    if total is not None and 2 * count > total:
        raise LanguageError(
            f"{count:,} of {total:,} reviews are not in English ({named}), and this pack or model "
            "reads only English. The model reviews-multilingual marks spans in every language. You "
            "can also train on reviews in their language, or write a pack with "
            f"`language: {named.partition(',')[0]}`. If they are in English, give --language en."
        )
    return {f"reviews not in English ({named}), left unlabelled": count}


def name_languages(codes: Iterable[str] | Mapping[str, int]) -> str:
    """List the commonest of these language codes for a message."""
    counts = Counter(codes)
    commonest = sorted(counts, key=lambda code: (-counts[code], code))
    return ", ".join(commonest[:5]) + (", ..." if commonest[5:] else "")


def report_unread(reads: Reads, reviews: list[Review], *, refuse: bool = True) -> None:
    """Warn of the reviews that `where_read` has left out, or refuse if most are."""
    warn_counts(unread_notes(count_unread(reads, reviews), len(reviews) if refuse else None))


def _unread_language(reads: Reads, review: Review) -> str | None:
    code = language_of(review)
    return None if code == ENGLISH or reads(code) else code
