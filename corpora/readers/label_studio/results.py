"""Reads the `result` items of an annotation as spans, links and choices."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import get_args

from msgspec import Struct
from msgspec.structs import replace

from goldspan.corpora.errors import GoldspanError
from goldspan.corpora.quotes import MOVED, Place, move_to_quote
from goldspan.corpora.record import Link, Polarity, Review, Span
from goldspan.corpora.validate import TRIMMED

from .categories import text_categories
from .flat import UNTIED
from .polarity import is_opinion, link_spans, polarity_of, split_label
from .tasks import CATEGORY_TAGS, LABEL_TAG, SPAN_CATEGORY_TAG, ResultError, ResultItem, ResultValue

# In a record's `meta`: what was chosen for the whole text, by the name of the control.
CHOICES_KEY = "choices"
MISQUOTED = "spans left out, since the words that they quote are not at their offsets"
_EMPTY = "spans without words or a label"
_UNTIED = "choices left out, which JSON-MIN and CSV tie to no span (export as JSON)"
_NAMES: dict[str, Polarity] = {name: name for name in get_args(Polarity)}


class _Region(Struct, gc=False):
    """A stretch of text, with all that the items of one id say about it."""

    id: str | int | None
    value: ResultValue
    labels: Sequence[str]
    choices: Sequence[str] = ()
    category: str | None = None


def with_result(
    review: Review,
    items: Sequence[ResultItem],
    notes: Counter[str],
    labels: Collection[str] | None = None,
    *,
    categories: bool,
) -> Review:
    """Return the review as `items` annotate it. `categories` says if those were asked for."""
    spans, links = from_result(items, review.text, notes, labels)
    chosen = text_categories(items, spans) if categories else None
    return replace(review, spans=spans, links=links, aspect_categories=chosen)


def from_result(
    items: Sequence[ResultItem],
    text: str,
    notes: Counter[str],
    labels: Collection[str] | None = None,
) -> tuple[list[Span], list[Link] | None]:
    """Return the spans and links. The server checks nothing in a result, so all is checked here."""
    regions, relations = _gather(items, notes)
    spans: dict[tuple[int, int, str], Span] = {}
    by_id: dict[str | int | None, tuple[int, int, str]] = {}
    for region in regions:
        start, end = _place(region.value, text, notes)
        if start == end:
            continue
        names, polarity, category = _meaning(region, notes, labels)
        category = region.category or category
        for label in names:
            key = by_id[region.id] = start, end, label
            if (earlier := spans.get(key)) is None:
                spans[key] = Span(start, end, label, polarity, category=category)
            else:
                earlier.polarity = polarity or earlier.polarity
                earlier.category = category or earlier.category
    keys = sorted(spans)
    ordered = [spans[key] for key in keys]
    if not relations and not any(is_opinion(label) for _, _, label in keys):
        return ordered, None
    index = {key: position for position, key in enumerate(keys)}
    places = {name: index[key] for name, key in by_id.items() if name is not None}
    # Rounds of version 1 end the id of a pre-filled span in its polarity, as in `s3-negative`.
    prefilled = {at: _NAMES.get(str(name).rpartition("-")[2]) for name, at in places.items()}
    own = any(item.from_name == LABEL_TAG for item in items)
    joined = _relations(relations, ordered, places, notes)
    links = link_spans(ordered, None if own else prefilled, joined)
    # A flat export has lost its relations, so every Opinion would seem to judge the whole.
    return ordered, links if links and (places or not own) else None


def whole_text_choices(items: Iterable[ResultItem]) -> dict[str, str]:
    """Return what each control chose for the whole text. Several choices are joined by ` + `."""
    return {
        item.from_name or item.type: " + ".join(sorted(chosen))
        for item in items
        if item.value and item.value.start is None and (chosen := item.value.chosen)
        if item.from_name not in CATEGORY_TAGS
    }


def _gather(
    items: Iterable[ResultItem], notes: Counter[str]
) -> tuple[list[_Region], list[ResultItem]]:
    """Group the items into regions, and set the relations apart."""
    regions: list[_Region] = []
    by_id: dict[str | int | None, _Region] = {}
    choices: list[tuple[ResultItem, ResultValue]] = []
    relations = []
    for item in items:
        kind, value = item.type, item.value
        if kind == "relation":
            relations.append(item)
        elif value is None or value.start is None:
            if not (value and value.chosen) and item.from_name not in CATEGORY_TAGS:
                notes[_UNTIED if kind == UNTIED else f"results of the type `{kind}`, left out"] += 1
        elif kind == "labels":
            # A second Labels tag gives the region a second item. Flat exports have no ids.
            key = repr((value.start, value.end)) if item.id is None else item.id
            region, names = by_id.get(key), value.labels or ()
            polarities: list[str] = []
            if item.from_name == LABEL_TAG:
                pairs = list(map(split_label, names))
                names, polarities = [name for name, _ in pairs], [one for _, one in pairs if one]
            if region and (region.value.start, region.value.end) == (value.start, value.end):
                region.labels = [*region.labels, *names]
                region.choices = [*region.choices, *polarities]
            else:
                by_id[key] = region = _Region(item.id, value, names, polarities)
                regions.append(region)
        elif kind in ("choices", "taxonomy"):
            choices.append((item, value))
        elif kind.endswith("labels"):
            raise ResultError(f"it holds `{kind}`; only Labels on a Text tag can be read.")
        else:
            notes[f"results of the type `{kind}`, left out"] += 1
    for item, value in choices:
        if region := by_id.get(repr((value.start, value.end)) if item.id is None else item.id):
            if item.from_name == SPAN_CATEGORY_TAG:
                region.category = next(iter(value.chosen), None)
            else:
                region.choices = [*region.choices, *value.chosen]
        else:
            # A taxonomy can draw a region in place of a Labels tag.
            regions.append(_Region(item.id, value, value.chosen if item.type == "taxonomy" else ()))
    return regions, relations


def _meaning(
    region: _Region, notes: Counter[str], known: Collection[str] | None
) -> tuple[Sequence[str], Polarity | None, str | None]:
    """Return the labels, the polarity and the category. A choice is one of the last two."""
    labels, choices = region.labels, region.choices
    if not labels:
        notes[_EMPTY] += 1
    elif known is not None:
        for label in labels:
            if label not in known:
                raise ResultError(f"the label {label!r} is not among {', '.join(known)}.")
    elif len(labels) > 1 and (others := [label for label in labels if not polarity_of(label)]):
        # Beside another label, one such as `Negative` is that label's polarity.
        labels, choices = others, [*filter(polarity_of, labels), *choices]
    if not choices:
        return labels, None, None
    if len(choices) == 1 and (polarity := polarity_of(choices[0])):
        return labels, polarity, None
    categories = [choice for choice in choices if not polarity_of(choice)]
    if len(categories) > 1:
        notes["choices for a span that has a category already, left out"] += len(categories) - 1
    return labels, _polarity(choices), next(iter(categories), None)


def _polarity(words: Iterable[str]) -> Polarity | None:
    named = {polarity for word in words if (polarity := polarity_of(word))}
    return "conflict" if len(named) > 1 else min(named, default=None)


def _place(value: ResultValue, text: str, notes: Counter[str]) -> Place:
    """Return the offsets of the quoted words, trimmed. They are equal if there are none."""
    start, end = value.start, value.end
    whole = type(start) is type(end) is int
    inside = whole and 0 <= start <= end <= len(text)
    if whole and not (inside and text[start:end] == value.text) and (quote := value.quote):
        try:
            start, end = move_to_quote(text, start, end, quote)
        except GoldspanError:
            if inside:
                notes[MISQUOTED] += 1
                return start, start
        else:
            inside = True
            notes[MOVED] += (start, end) != (value.start, value.end)
    if not inside:
        raise ResultError(
            f"the span {start}-{end} does not lie within its text of {len(text)} characters."
        )
    words = text[start:end]
    trimmed = words.strip()
    if not trimmed:
        notes[_EMPTY] += 1
    elif len(trimmed) != len(words):
        notes[TRIMMED] += 1
        start += len(words) - len(words.lstrip())
    return start, start + len(trimmed)


def _relations(
    items: list[ResultItem], spans: list[Span], places: dict[str | int, int], notes: Counter[str]
) -> dict[int, dict[int, Polarity | None]]:
    """Map each Opinion to its targets, each with the polarity that the relation is labelled."""
    relations: dict[int, dict[int, Polarity | None]] = {}
    for item in items:
        # People draw arrows both ways.
        ends = [places[end] for end in (item.from_id, item.to_id) if end in places]
        opinions = [end for end in ends if is_opinion(spans[end].label)]
        if len(ends) != 2 or len(opinions) != 1:
            notes["relations that join no Opinion to a target"] += 1
            continue
        ends.remove(opinions[0])
        words = item.labels or ()
        relations.setdefault(opinions[0], {})[ends[0]] = _polarity(words)
        if others := sum(not polarity_of(word) for word in words):
            notes["labels of relations that name no polarity, left out"] += others
    return relations
