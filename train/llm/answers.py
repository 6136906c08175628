"""Validates a language model's answer, and places its quotes in the text that it is about."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import msgspec

from goldspan.corpora import Review
from goldspan.corpora.options import DEFAULT_OPTIONS
from goldspan.corpora.quotes import LINKS_DROPPED, NONE_IN_TEXT, NOT_IN_TEXT
from goldspan.corpora.readers.annotations import AnnotationReader
from goldspan.corpora.schema import Schema
from goldspan.corpora.validate import BLANKS

from .cache import Answer
from .prompt import OPINION, POLARITIES

UNKNOWN = {
    "label": "spans dropped, since the schema lacks their label",
    "category": "categories dropped, since the schema lacks them",
    "polarity": "polarities dropped, since they are unknown",
}
_OBJECT = re.compile(r'(\[\s*)?\{\s*"')
_MOST_OBJECTS = 1000


class _Span(msgspec.Struct):
    text: str
    label: str
    polarity: str | None = None
    category: str | None = None
    targets: list[str | None] | str | None = None


class _Category(msgspec.Struct):
    category: str
    polarity: str | None = None


class _Labels(msgspec.Struct):
    spans: list[_Span]
    aspect_categories: list[_Category] | None = None


@dataclass
class Reading:
    """Holds the text with the labels of an answer, or no `review` if the answer is of no use.

    `problem` tells the model why it is asked again, and `counts` has what was dropped.
    """

    review: Review | None = None
    problem: str | None = None
    counts: Counter[str] = field(default_factory=Counter)


def read_answer(answer: Answer, text: str, schema: Schema) -> Reading:
    """Read an answer about `text`. Only offsets and the schema's own names come out of it.

    >>> from goldspan.train.general_schema import GENERAL_SCHEMA
    >>> answer = Answer('Sure! {"spans": [{"text": "BED", "label": "feature"}]}')
    >>> [(s.start, s.label) for s in read_answer(answer, "A bed.", GENERAL_SCHEMA).review.spans]
    [(2, 'Feature')]
    """
    if (found := _find_json(answer, text)) is None:
        problem = "was cut off" if answer.cut_off else 'is not a JSON object with "spans"'
        return Reading(problem=f"That answer {problem}.")
    try:
        labels = msgspec.convert({"spans": found} if _are_spans(found) else found, _Labels)
    except (msgspec.ValidationError, UnicodeError) as error:
        return Reading(problem=f"That answer has the wrong shape: {error}.")
    reading, review = Reading(), Review(id="", text=text)
    reader = AnnotationReader(True, DEFAULT_OPTIONS)
    reader.annotate(review, _as_record(labels, schema, reading))
    reading.counts.update(warning for warning in reader.warnings if warning != NONE_IN_TEXT)
    # An answer whose every span was dropped does not say that the text has none.
    if review.spans or not labels.spans:
        reading.review = review
    else:
        reading.problem = reading.problem or "Those words are not in the review. Copy them exactly."
    return reading


def _find_json(answer: Answer, review: str) -> Any:
    """Find the last spans, past any reasoning, inside any code fence, and not part of `review`."""
    with suppress(ValueError, RecursionError):
        return json.loads(answer.text)
    # What stands in an unfinished answer, or in the reasoning, may be a draft.
    text = answer.text.partition("</think>")[2] or answer.text
    if answer.cut_off or text.lstrip().startswith("<think>"):
        return None
    found, end, decoder = None, 0, json.JSONDecoder(strict=False)
    for _, match in zip(range(_MOST_OBJECTS), _OBJECT.finditer(text), strict=False):
        if match.start() >= end:
            with suppress(ValueError, RecursionError):
                value, end = decoder.raw_decode(text, match.start())
                if ("spans" in value or _are_spans(value)) and text[
                    match.start() : end
                ] not in review:
                    found = value
    return found


def _are_spans(value: Any) -> bool:
    """Say whether this is the bare list, which a model may give if nothing holds it to a shape."""
    return isinstance(value, list) and any(isinstance(s, dict) and "label" in s for s in value)


def _as_record(labels: _Labels, schema: Schema, reading: Reading) -> dict[str, Any]:
    """Write the answer as a record whose spans are quotes, without the names that are unknown."""

    def known(kind: str, given: str | None, names: Iterable[str]) -> str | None:
        word = (given or "").strip().casefold()
        name = next((name for name in names if name.casefold() == word), None)
        if not name and names and (kind == "label" or word not in ("", "null", "none")):
            reading.counts[UNKNOWN[kind]] += 1
            reading.problem = f"{given!r:.60} is not a {kind}. Choose from: {', '.join(names)}."
        return name

    spans = []
    for span in labels.spans:
        if not (quote := span.text.strip(BLANKS)):
            reading.counts[NOT_IN_TEXT] += 1
        elif label := known("label", span.label, schema.labels):
            polarity = known("polarity", span.polarity, POLARITIES)
            category = known("category", span.category, schema.categories)
            spans.append(_Span(quote, label, polarity, category, span.targets))
    record: dict[str, Any] = {"v": 1}
    if OPINION in schema.labels:
        record["links"] = _links(spans, reading.counts)
    if schema.categories:
        pairs = [
            (name, known("polarity", each.polarity, POLARITIES))
            for each in labels.aspect_categories or ()
            if (name := known("category", each.category, schema.categories))
        ]
        listed = {None, *(name for name, _ in pairs)}
        pairs += [
            (s.category, s.polarity) for s in spans if s.category and s.category not in listed
        ]
        if pairs or labels.aspect_categories is not None or not spans:
            record["aspect_categories"] = [{"category": c, "polarity": p} for c, p in pairs]
    # An Opinion's polarity is on its links, and its category is its target's.
    record["spans"] = [
        {"text": span.text, "label": span.label}
        | ({} if span.label == OPINION else {"polarity": span.polarity, "category": span.category})
        for span in spans
    ]
    return record


def _links(spans: list[_Span], counts: Counter[str]) -> list[dict[str, Any]]:
    """Link each Opinion to the nearest spans with its targets' words, and share their polarity."""
    words = ["".join(span.text.casefold().split()) * (span.label != OPINION) for span in spans]
    links: list[dict[str, Any]] = []
    for at, span in enumerate(spans):
        if span.label != OPINION or (span.targets is None and span.polarity is None):
            continue
        quotes = [span.targets] if isinstance(span.targets, str) else span.targets or []
        wanted = dict.fromkeys("".join(quote.casefold().split()) for quote in quotes if quote)
        targets = [quote for quote in wanted if quote not in ("", "null")]
        if not targets:
            links.append({"target": None, "opinion": at, "polarity": span.polarity})
        for quote in targets:
            if same := [other for other, its in enumerate(words) if its == quote]:
                target = min((abs(other - at), other) for other in same)[1]
                polarity = span.polarity or spans[target].polarity
                spans[target].polarity = spans[target].polarity or polarity
                links.append({"target": target, "opinion": at, "polarity": polarity})
            else:
                counts[LINKS_DROPPED] += 1
    return links
