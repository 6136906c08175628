"""Stores in a merged review what each of its sources said, and reads that back."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import msgspec

from goldspan.annotate.answers import SpanKey, span_key
from goldspan.corpora import GoldspanError, Review, Span
from goldspan.corpora.provenance import SOURCES_KEY
from goldspan.corpora.record import Polarity


class _Stored(msgspec.Struct):
    marked: list[str]
    spans: list[tuple[int, int, str, Polarity | None]]


def stored_answers(answers: Iterable[Review]) -> dict[str, Any]:
    """Return the entry of `meta` that holds these answers, each under its `annotator`."""
    stored = {
        one.annotator: {
            "marked": one.marked,
            "spans": [[*span_key(span), span.polarity] for span in one.spans or ()],
        }
        for one in answers
    }
    return {SOURCES_KEY: stored}


def source_answers(review: Review) -> dict[str, Review]:
    """Return each source's record by its name. A review that was not merged has none."""
    try:
        stored = msgspec.convert((review.meta or {}).get(SOURCES_KEY, {}), dict[str, _Stored])
    except msgspec.ValidationError as error:
        raise GoldspanError(f"review {review.id!r}: `{SOURCES_KEY}` is damaged: {error}.") from None
    return {
        name: Review(
            id=review.id, text=review.text, marked=one.marked, spans=[Span(*s) for s in one.spans]
        )
        for name, one in stored.items()
    }


def count_disputed(review: Review) -> int:
    """Count the spans that only some of the sources that looked marked, or gave two polarities."""
    answers = source_answers(review)
    given: defaultdict[SpanKey, dict[str, Polarity | None]] = defaultdict(dict)
    for name, answer in answers.items():
        for span in answer.spans or ():
            given[span_key(span)][name] = span.polarity
    return sum(
        len(votes) < sum(label in (one.marked or ()) for one in answers.values())
        or len({*votes.values()} - {None}) > 1
        for (_, _, label), votes in given.items()
    )
