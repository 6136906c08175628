"""Checks what must hold of a review, whichever format it came from."""

from typing import Any

from . import limits
from .errors import GoldspanError
from .record import INVISIBLE, Review, Span, stored_spans

BLANKS = "".join(filter(str.isspace, map(chr, range(0x3001)))) + INVISIBLE
_NESTING = frozenset({dict, list})
TRIMMED = "spans trimmed of white space"
TOO_DEEP = f"it nests more than {limits.MAX_NESTING} levels deep, which is the limit."


def check_nesting(value: object) -> None:
    """Refuse a value that nests too deeply to be written or handed to a worker."""
    if type(value) is dict and _NESTING.isdisjoint(map(type, value.values())):
        return  # Most are flat.
    level: list[Any] = [value]
    for _ in range(limits.MAX_NESTING + 1):
        nested = [each for each in level if type(each) in _NESTING]
        if not nested:
            return
        level = [v for each in nested for v in (each.values() if isinstance(each, dict) else each)]
    raise GoldspanError(TOO_DEEP)


def check_length(review: Review) -> None:
    """Refuse a review whose text is longer than the limit."""
    if len(review.text) > limits.MAX_REVIEW_CHARACTERS:
        raise GoldspanError(
            f"review {review.id!r} has {len(review.text):,} characters, and the limit is "
            f"{limits.MAX_REVIEW_CHARACTERS:,}. Split it."
        )


def check_and_trim_spans(review: Review) -> int:
    """Refuse bad spans and links, trim white space off spans, and count the trimmed."""
    text, spans, trimmed = review.text, stored_spans(review) or [], 0
    for span in spans:
        if span.end > len(text):
            raise _span_error(
                review, span, f"runs past the end of its text ({len(text)} characters)"
            )
        if not 0 <= span.start < span.end:
            raise _span_error(review, span, "must start at 0 or later, and end after its start")
        if not span.label.strip() or not span.label.isprintable():
            raise _span_error(review, span, "needs a label of printable characters")
        if review.marked is not None and span.label not in review.marked:
            raise _span_error(review, span, f"has an unknown label; `marked` lists {review.marked}")
        if text[span.start] in BLANKS or text[span.end - 1] in BLANKS:
            covered = text[span.start : span.end]
            if not covered.strip(BLANKS):
                raise _span_error(review, span, "holds only white space")
            span.start += len(covered) - len(covered.lstrip(BLANKS))
            span.end = span.start + len(covered.strip(BLANKS))
            trimmed += 1
    for link in review.links or ():
        for index in (link.target, link.opinion):
            if index is not None and not 0 <= index < len(spans):
                raise GoldspanError(
                    f"review {review.id!r} links to span {index}, but has {len(spans)} spans, "
                    "counted from 0."
                )
    return trimmed


def _span_error(review: Review, span: Span, problem: str) -> GoldspanError:
    return GoldspanError(
        f"in review {review.id!r}, the span {span.start}-{span.end} ({span.label!r}) {problem}."
    )
