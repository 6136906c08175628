"""Spans and links as Label Studio's `result` items, and back."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any, get_args

from msgspec import Struct

from ..corpora import Link, Review, Span
from ..corpora.read import TRIMMED
from ..corpora.record import Polarity

OPINION = "Opinion"
POLARITIES: dict[str, Polarity] = {name: name for name in get_args(Polarity)}
# The names of the tags in the labelling config.
TEXT_TAG, LABEL_TAG, POLARITY_TAG = "text", "label", "polarity"


class Value(Struct, omit_defaults=True, gc=False):
    # Other kinds of region put paths, seconds and lists in these three.
    start: Any = None
    end: Any = None
    text: Any = None
    labels: list[str] | None = None
    choices: list[Any] | None = None


class Item(Struct, omit_defaults=True, gc=False):
    """A span, a choice made for the span of the same `id`, or a relation."""

    type: str = "labels"
    id: str | int | None = None
    value: Value | None = None
    from_id: str | int | None = None
    to_id: str | int | None = None
    to_name: str | None = None  # The Text tag that a span lies on.


class ResultError(ValueError):
    """A result that does not fit its text. The caller names the file and the task."""


def opinion_tones(review: Review) -> dict[int, set[Polarity]]:
    """The polarities of each Opinion's links, by its place among the spans."""
    tones: dict[int, set[Polarity]] = {}
    for link in review.links or ():
        if link.polarity:
            tones.setdefault(link.opinion, set()).add(link.polarity)
    return tones


def overall_tone(tones: set[Polarity]) -> Polarity:
    judged = tones - {"neutral"} or tones
    return min(judged) if len(judged) == 1 else "conflict"


def to_result(review: Review) -> list[dict[str, Any]]:
    """An Opinion has no polarity of its own, so it is shown with the one that its links share.

    Where they differ it is shown with none, and each link comes back with its target's.
    """
    links, tones = review.links or [], opinion_tones(review)
    items: list[dict[str, Any]] = []
    ids = []
    for index, span in enumerate(review.spans or []):
        linked = tones.get(index, set())
        polarity = span.polarity or (min(linked) if len(linked) == 1 else None)
        # The labelling page's style sheet reads the pre-filled polarity from the id, as we do.
        ids.append(f"s{index}-{polarity}" if polarity else f"s{index}")
        place = {"start": span.start, "end": span.end, "text": review.text[span.start : span.end]}
        region = {"id": ids[index], "to_name": TEXT_TAG}
        value = {**place, "labels": [span.label]}
        items.append({**region, "from_name": LABEL_TAG, "type": "labels", "value": value})
        if polarity:
            value = {**place, "choices": [polarity]}
            items.append({**region, "from_name": POLARITY_TAG, "type": "choices", "value": value})
    items += [
        {
            "type": "relation",
            "from_id": ids[link.opinion],
            "to_id": ids[link.target],
            "direction": "right",
        }
        for link in links
        if link.target is not None
    ]
    return items


def from_result(
    items: Iterable[Item], text: str, notes: Counter[str], labels: Collection[str] | None = None
) -> tuple[list[Span], list[Link] | None]:
    """The server checks nothing in a result, so all of it is checked here."""
    spans: dict[tuple[int, int, str], Span] = {}
    regions: dict[str | int | None, Span] = {}
    chosen: dict[str | int | None, Polarity] = {}
    relations = []
    for item in items:
        kind, value = item.type, item.value
        if kind == "relation":
            relations.append(item)
        elif value is None or value.start is None:
            continue  # A remark on the whole text.
        elif kind == "labels":
            start, end = _trimmed_offsets(value, text, notes)
            if start == end or not value.labels:
                notes["spans without words or a label"] += 1
                continue
            for label in value.labels:
                if labels is not None and label not in labels:
                    raise ResultError(f"the label {label!r} is not among {', '.join(labels)}.")
                regions[item.id] = spans.setdefault((start, end, label), Span(start, end, label))
        elif kind == "choices":
            for choice in value.choices or ():
                if polarity := POLARITIES.get(str(choice).lower()):
                    chosen[item.id] = polarity
        elif kind.endswith("labels") or kind == "taxonomy":
            raise ResultError(f"it holds `{kind}`; only Labels on a Text tag can be read.")
    regions.pop(None, None)
    for region, polarity in chosen.items():
        if region in regions:
            regions[region].polarity = polarity
    ordered = [spans[key] for key in sorted(spans)]
    return ordered, _links(ordered, regions, relations, notes) or None


def shows_slice(value: Value, text: str) -> bool:
    """Whether a span's own copy of its words is what its offsets point at."""
    words = text[value.start : value.end]
    if words == value.text:
        return True
    # The editor writes each CR and each LF as a backslash and an n.
    return str(value.text).replace("\\n", " ").split() == words.replace("\\n", " ").split()


def _trimmed_offsets(value: Value, text: str, notes: Counter[str]) -> tuple[int, int]:
    start, end = value.start, value.end
    if not (type(start) is type(end) is int and 0 <= start <= end <= len(text)):
        raise ResultError(
            f"the span {start}-{end} does not lie within its text of {len(text)} characters."
        )
    words = text[start:end]
    if value.text is not None and words != value.text and not shows_slice(value, text):
        notes["spans whose quoted words differ from their offsets"] += 1
    trimmed = words.strip()
    if trimmed and len(trimmed) != len(words):
        notes[TRIMMED] += 1
        start += len(words) - len(words.lstrip())
    return start, start + len(trimmed)


def _links(
    spans: list[Span],
    regions: dict[str | int | None, Span],
    relations: list[Item],
    notes: Counter[str],
) -> list[Link]:
    """Also moves each Opinion's polarity to its links, and on to a Feature that has none.

    Where a person changed one end of a link and left the other as pre-filled, the change wins.
    """
    index = {id(span): position for position, span in enumerate(spans)}
    targets: dict[int, set[int]] = {}
    for relation in relations:
        opinion, target = regions.get(relation.from_id), regions.get(relation.to_id)
        if target and target.label == OPINION:
            opinion, target = target, opinion  # People draw arrows both ways.
        if opinion and target and opinion.label == OPINION != target.label:
            targets.setdefault(index[id(opinion)], set()).add(index[id(target)])
        else:
            notes["relations that join no Opinion to a target"] += 1
    region_of = dict(zip(map(id, regions.values()), regions, strict=True))

    def prefilled(span: Span) -> Polarity | None:
        return POLARITIES.get(str(region_of[id(span)]).rpartition("-")[2])

    links, swayed = [], set()
    for position, span in enumerate(spans):
        if span.label != OPINION:
            continue
        tone, span.polarity = span.polarity, None
        if tone and position not in targets:
            links.append(Link(None, position, tone))
        for aim in sorted(targets.get(position, ())):
            if (own := spans[aim].polarity) == tone:
                links.append(Link(aim, position, tone))
                continue
            was, corrected = prefilled(spans[aim]), tone != prefilled(span)
            follows = not tone or (not corrected and own != was and was in (tone, None))
            definite = None if own == "conflict" else own
            links.append(Link(aim, position, (definite or tone) if follows else tone))
            outdated = corrected and own is not None and was == own
            if tone and (outdated or (not own and spans[aim].label == "Feature")):
                swayed.add(aim)
    for aim in swayed:
        tones = {link.polarity for link in links if link.target == aim and link.polarity}
        spans[aim].polarity = overall_tone(tones)
    return links
