"""Reads the annotations of a JSON object or a table row: goldspan's own, or another tool's."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from importlib import import_module
from typing import Any, NamedTuple

import msgspec

from goldspan.corpora.errors import GoldspanError
from goldspan.corpora.iob import is_tag
from goldspan.corpora.options import ReadOptions
from goldspan.corpora.provenance import QUOTED
from goldspan.corpora.quotes import (
    LINKS_DROPPED,
    MOVED,
    NONE_IN_TEXT,
    NOT_IN_TEXT,
    REPEATED,
    move_to_quote,
    place_quotes,
)
from goldspan.corpora.record import AspectCategory, Link, Review, Span
from goldspan.corpora.tables.columns import column_key

from . import CATEGORIES_LEFT_OUT
from .absa.targets import merged_polarity
from .conversion import TAG_CELL, Conversion, listed
from .formats import FORMATS
from .spans.doccano import as_span

_ANNOTATION_KEYS = ("spans", "links", "marked", "aspect_categories")
# In a record of goldspan's own, these are fields. Elsewhere they go into `meta`.
OWN_KEYS = frozenset({"v", "annotator", "language", *_ANNOTATION_KEYS})
_ANNOTATING = re.compile(
    r"annot|entit|span|label|tags|^ner|aspect|opinion|target|mention|triple|quad|chunk|highlight"
)
# So many of a file's records are searched for spans under keys that do not hint at any.
_SEARCHED_RECORDS = 1000
_LABELLING = frozenset({"label", "labels", "tag", "type", "polarity"})
_PLACING = re.compile(
    r"(?i)(?:char|token)?_?(?:start|begin|offset)|(?:from|aspect|term|target|points|target_tags)$"
)
# Each word with its tag, as in `The\O soup\B`.
_TAGGED_WORDS = re.compile(r"\S{1,99}\\[OB] \S{1,99}\\[OBI]\b")


class _Annotation(msgspec.Struct):
    spans: list[Span] | None = None
    links: list[Link] | None = None
    marked: list[str] | None = None
    aspect_categories: list[AspectCategory] | None = None


class _Plan(NamedTuple):
    """Lists the converters to try on the records that have one set of keys."""

    keys: dict[str, str]
    # The names under which a list may hold annotations.
    lists: list[str]
    converters: list[Callable[[Mapping[str, Any], Conversion], dict[str, Any] | None]]
    # Whether a converter wants the record even if it holds no such list.
    always: bool


@lru_cache(maxsize=1000)
def _plan(names: tuple[str, ...]) -> _Plan | None:
    keys = {column_key(name): name for name in names if isinstance(name, str)}
    formats = [each for each in FORMATS if keys.keys() & {*each.keys, *each.lists}]
    known = {key for each in formats for key in each.lists}
    lists = [
        name
        for key, name in keys.items()
        if name not in OWN_KEYS and (key in known or _ANNOTATING.search(key))
    ]
    readers = [import_module(f".{each.reader}", __package__) for each in formats]
    always = any(keys.keys() & each.keys for each in formats)
    return _Plan(keys, lists, [r.convert for r in readers], always) if lists or always else None


def _may_be_list(value: Any) -> bool:
    if type(value) is not str:
        return isinstance(value, (list, tuple, dict))
    return value[:1] in "[{" or ((" " in value or "," in value) and _is_tagged(value))


def _is_tagged(cell: str) -> bool:
    return bool(TAG_CELL.match(cell) or ("\\" in cell and _TAGGED_WORDS.match(cell)))


def _holds_annotations(name: str, value: Any) -> bool:
    """Say whether a value looks like spans, aspects or a tag for each word."""
    if isinstance(value, str) and _is_tagged(value):
        return True
    if type(value) is dict and name in ("entities", "label"):
        label = next(iter(value), "")
        if str(label)[:1].isupper():  # Such as {"Feature": ["soup"]}, but not a post's hashtags.
            return isinstance(value[label], list | dict)
    items = listed(value) or []
    first = items[0] if items else None
    if isinstance(first, dict):
        return any(_PLACING.match(str(key)) for key in first)
    if isinstance(first, list | tuple):
        return len(first) > 1
    return _are_tags(items)


def _are_tags(items: list[Any]) -> bool:
    return len(items) > 2 and "O" in items and all(isinstance(t, str) and is_tag(t) for t in items)


def _is_span(item: Any) -> bool:
    """Say whether an item is a labelled span beyond doubt, whatever its list is called."""
    if type(item) is list:
        return list(map(type, item)) == [int, int, str]
    return type(item) is dict and type(item.get("start")) is int and bool(item.keys() & _LABELLING)


def _unknown_layout(name: str) -> GoldspanError:
    return GoldspanError(
        f"`{name}` seems to hold annotations, in a layout that is not read. Give them as "
        '"spans": [{"start": 4, "end": 8, "label": "Feature"}], or remove it.'
    )


class AnnotationReader:
    """Reads the annotations of one file's records. `conversion` holds what the last one left."""

    def __init__(self, keep_spans: bool, options: ReadOptions, head: str = "") -> None:
        self._keep_spans = keep_spans
        self._to_search = _SEARCHED_RECORDS if keep_spans else 0
        self.conversion = Conversion(options, keep_spans, head)
        self.warnings = self.conversion.warnings

    def as_own(
        self, record: Mapping[str, Any], names: tuple[str, ...]
    ) -> tuple[Mapping[str, Any], bool]:
        """Return the record in goldspan's terms, and whether its text must stay as it is.

        `names` are the record's keys. A text stays if offsets refer to it.
        """
        self.warnings.clear()
        self.conversion.aspects = None
        plan = _plan(names)
        if plan and (converted := self._converted(record, plan)) is not None:
            return converted, True
        own = (
            record.get("v") is not None
            or record.get("spans") is not None
            or record.get("aspect_categories") is not None
        )
        if self._to_search and not own:
            self._to_search -= 1
            for name, value in record.items():
                if type(value) is list and value and (_is_span(value[0]) or _are_tags(value)):
                    raise _unknown_layout(name)
        return record, own

    def _converted(self, record: Mapping[str, Any], plan: _Plan) -> dict[str, Any] | None:
        if not plan.always:
            for name in plan.lists:  # Most rows of a table with a `label` column leave here.
                if _may_be_list(record[name]):
                    break
            else:
                return None
        self.conversion.keys, self.conversion.is_row = plan.keys, False
        converted = next(filter(None, (f(record, self.conversion) for f in plan.converters)), None)
        left = converted or record
        unread = [n for n in plan.lists if n in left and _holds_annotations(n, left[n])]
        if unread and self._keep_spans:
            if left.get("spans") is None and self.conversion.aspects is None:
                raise _unknown_layout(unread[0])
            self.warnings += [f"records whose `{name}` went into `meta` unread" for name in unread]
        return converted

    def annotate(self, review: Review, record: Mapping[str, Any]) -> None:
        """Give the review the language and the annotations of a record in goldspan's terms."""
        if (language := record.get("language")) is not None:
            review.language = str(language)
        if not self._keep_spans:
            if record.get("aspect_categories") not in (None, [], "[]"):
                self.warnings.append(CATEGORIES_LEFT_OUT)
            return
        given = {}
        for key in _ANNOTATION_KEYS:
            if (value := record.get(key)) is not None:
                given[key] = unpacked(value, key) if isinstance(value, str) else value
        spans: Any = given.get("spans")
        if spans and "v" not in record and not (type(spans) is list and _is_own(spans[0])):
            given["spans"] = spans = _in_own_terms(spans)
        quoted = isinstance(spans, list) and any(map(_quote, spans))
        if quoted:
            given["spans"] = []
        found = _annotation(review, given)
        if quoted:
            placed, index = self._placed(review.text, spans, found.links or [])
            if not placed:  # It says nothing of this text, and least of all that it has no span.
                self.warnings.append(NONE_IN_TEXT)
                return
            found.spans = _annotation(review, {"spans": placed}).spans
            if found.links and len(placed) < len(spans):
                found.links = self._renumbered(found.links, index)
        review.spans, review.links, review.marked = found.spans, found.links, found.marked
        review.aspect_categories = found.aspect_categories

    def _placed(
        self, text: str, spans: list[Any], links: list[Link]
    ) -> tuple[list[Any], dict[int, int]]:
        """Put each span on the words that it quotes. Also map the old indexes to the new ones."""
        bare = {at: s["text"] for at, s in enumerate(spans) if _quote(s) and s.get("start") is None}
        pairs = [(link.target, link.opinion) for link in links if link.target is not None]
        quotes = [bare.get(at, "") for at in range(len(spans))]
        places = place_quotes(text, quotes, pairs) if bare else []
        placed: list[Any] = []
        index: dict[int, int] = {}
        firsts: dict[object, int] = {}
        for at, span in enumerate(spans):
            index[at] = len(placed)
            if at not in bare:
                placed.append(self._moved(text, span) if _quote(span) else span)
            elif (place := places[at]) is None:
                self.warnings.append(NOT_IN_TEXT)
                del index[at]
            elif (key := (place, str(span.get("label")))) in firsts:
                self.warnings.append(REPEATED)
                index[at] = firsts[key]
                first = placed[index[at]]
                first["polarity"] = merged_polarity(first.get("polarity"), span.get("polarity"))
            else:
                firsts[key] = len(placed)
                source = span.get("source") or QUOTED
                placed.append(span | {"start": place[0], "end": place[1], "source": source})
        return placed, index

    def _moved(self, text: str, span: dict[str, Any]) -> dict[str, Any]:
        offsets: Any = span["start"], span.get("end")
        if not all(type(offset) is int for offset in offsets):
            return span
        start, end = move_to_quote(text, offsets[0], offsets[1], span["text"])
        self.warnings += [MOVED] * ((start, end) != offsets)
        return span | {"start": start, "end": end}

    def _renumbered(self, links: list[Link], index: dict[int, int]) -> list[Link]:
        whole = [link for link in links if link.opinion in index and link.target in (None, *index)]
        self.warnings += [LINKS_DROPPED] * (len(links) - len(whole))
        distinct = dict.fromkeys(
            (
                None if link.target is None else index[link.target],
                index[link.opinion],
                link.polarity,
            )
            for link in whole
        )
        return [Link(*link) for link in distinct]


def _annotation(review: Review, given: dict[str, Any]) -> _Annotation:
    try:
        return msgspec.convert(given, _Annotation, strict=False, from_attributes=True)
    except msgspec.ValidationError as error:
        name = f"review {review.id!r}" if review.id else "the review"
        raise GoldspanError(f"{name} is malformed: {error}.") from None


def _in_own_terms(spans: Any) -> Any:
    """Read `spans` as other tools write them: as triples, with other keys, or as spaCy's groups."""
    if type(spans) is dict:
        spans = spans["sc"] if spans.keys() == {"sc"} else listed(spans) or spans
    if type(spans) is not list:
        return spans
    return [span if _is_own(span) else as_span(span) or span for span in spans]


def _is_own(span: Any) -> bool:
    if type(span) is not dict or "label" not in span:
        return False
    return "start" in span or not any(map(_PLACING.match, map(str, span)))


def _quote(span: Any) -> bool:
    return type(span) is dict and "text" in span and isinstance(span["text"], str)


def unpacked(value: Any, key: str) -> Any:
    """Decode a table's cell that holds a list or an object as JSON."""
    if not isinstance(value, str):
        return value
    try:
        return msgspec.json.decode(value)
    except msgspec.DecodeError:
        raise GoldspanError(f"`{key}` must be JSON, not {value!r:.40}.") from None
