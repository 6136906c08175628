"""Reads aspects that are given by their words, each in a row of its own or several in a list."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import product
from typing import Any

from goldspan.corpora.errors import GoldspanError, InputError
from goldspan.corpora.quotes import MOVED, NOT_IN_TEXT, Place, find_quote, move_to_quote
from goldspan.corpora.readers import CATEGORIES_LEFT_OUT, Entries, Entry, RawAspect
from goldspan.corpora.readers.conversion import Conversion, listed
from goldspan.corpora.record import Polarity
from goldspan.corpora.tables.columns import column_key

from .targets import POLARITIES, AnnotationBuilder, polarity_named

JOINED = "rows joined to an earlier one with the same text"
AS_CATEGORIES = "aspects read as categories, since most are not words of their text"
UNLIKE_ROWS = "joined rows whose other columns differed from the first row's, and were dropped"

_PARTS = {
    "term": (
        "aspectterm",
        "aspect",
        "term",
        "span",
        "target",
        "opiniontarget",
        "entity",
        "feature",
    ),
    "polarity": ("polarity", "sentimentpolarity", "aspectpolarity", "sentiment", "label"),
    "label": ("label",),
    "category": ("aspectcategory", "category"),
    "opinion": ("opinionterm", "opinion"),
    "start": ("from", "start", "fromindex", "startoffset"),
    "end": ("to", "end", "toindex", "endoffset"),
    "ordinal": ("ordinal",),
}
LISTS = (
    *("aspects", "aspectterms", "aspectcategories", "labels", "opinions", "targets", "terms"),
    *("aspect", "quads", "quadruples", "quadruplet", "triplets", "triplet"),
)
# What a word is, in a list of bare words.
_OF_WORDS: dict[str, Callable[[str, str], RawAspect]] = {
    "aspect": RawAspect,
    "aspects": RawAspect,
    "aspectterms": RawAspect,
    "aspectcategories": lambda word, polarity: RawAspect(None, polarity, word),
    "opinions": lambda word, polarity: RawAspect(word, polarity, label="Opinion"),
}
_POLARITY_LISTS = ("polarities", "polarity", "sentiments", "sentiment")
KEYS = frozenset({*_PARTS["term"], "aspectcategory", *_PARTS["start"]})
_NO_WORDS = frozenset({"", "null", "noaspectterm", "noaspectcategory"})
_WHOLE_NUMBER = re.compile(r"-?\d{1,9}(?:\.0)?")
# How data sets number polarities, and the number that tells which way it is.
_NUMBERINGS: dict[str, dict[str, Polarity]] = {
    "-1": {"-1": "negative", "0": "neutral", "1": "positive"},
    "2": {"0": "negative", "1": "neutral", "2": "positive"},
}


def convert(record: Mapping[str, Any], conversion: Conversion) -> dict[str, Any] | None:
    """Take the aspects out of a record. `join_aspects` places them when the file has been read."""
    if record.get("v") is not None or record.get("spans") is not None:
        return None
    lists = {name: _listed(record[name], name, conversion) for name in conversion.named(LISTS)}
    if taken := [name for name, each in lists.items() if each is not None]:
        conversion.aspects = [each for name in taken for each in lists[name] or ()]
        taken += _take_polarities(record, conversion.aspects, conversion)
    elif _is_row(record, columns := _columns(tuple(record))):
        conversion.aspects = [_aspect(record, columns, conversion)]
        conversion.is_row, taken = True, list(columns.values())
    else:
        return None
    return {name: value for name, value in record.items() if name not in taken}


def _take_polarities(
    record: Mapping[str, Any], aspects: list[RawAspect], conversion: Conversion
) -> list[str]:
    """Give bare aspects the polarities that a list beside them holds, and return its name."""
    for name in conversion.named(_POLARITY_LISTS):
        given = listed(record[name])
        if (
            given is not None
            and len(given) == len(aspects)
            and not any(a.polarity for a in aspects)
        ):
            pairs = zip(aspects, given, strict=True)
            aspects[:] = [a._replace(polarity=_polarity(p, name, conversion)) for a, p in pairs]
            return [name]
    return []


def _polarity(given: object, column: str, conversion: Conversion) -> str:
    polarity = "" if given is None else str(given).strip().removesuffix(".0")
    if polarity.isdecimal() and conversion.label_names(column):
        return conversion.label_name(column, int(polarity))
    return polarity


@lru_cache(maxsize=64)
def _columns(names: tuple[str, ...]) -> dict[str, str]:
    by_key = {column_key(str(name)): name for name in names}
    found = {part: [by_key[k] for k in keys if k in by_key] for part, keys in _PARTS.items()}
    # Beside an aspect, `label` may be the review's class, and in SetFit's tables it is a polarity.
    if not (found["start"] or ("span" in by_key and not found["ordinal"])):
        del found["label"]
    return {part: names[0] for part, names in found.items() if names}


def _listed(value: Any, name: str, conversion: Conversion) -> list[RawAspect] | None:
    """Return the aspects that a value lists, or None if it lists something else."""
    items, key = listed(value), column_key(name)
    if items is None and key == "aspects" and _are_judged(value):
        return [RawAspect(term, polarity) for term, polarity in value.items()]
    if not items:
        of_classes = key == "labels" and name in conversion.class_keys
        return None if of_classes or key in ("targets", "opinions", "terms") else items
    if key in _OF_WORDS and all(isinstance(item, str) for item in items):
        return [_OF_WORDS[key](item, "") for item in items]
    aspects = []
    for item in items:
        columns = _columns(tuple(item)) if isinstance(item, dict) else {}
        words = columns.get("term") or columns.get("category")
        if not (words and isinstance(item[words], str)):
            return None
        if isinstance(pair := item.get("span"), list) and len(pair) == 2:
            item = item | {"from": pair[0], "to": pair[1]}
        aspects.append(_aspect(item, _columns(tuple(item)), conversion))
    return aspects


def _are_judged(value: Any) -> bool:
    """Say whether a value gives each aspect's polarity, as {"soup": "negative"} does."""
    return type(value) is dict and all(str(each).lower() in POLARITIES for each in value.values())


def _is_row(record: Mapping[str, Any], columns: dict[str, str]) -> bool:
    """Say whether a record is one aspect's row. A vague column such as `target` is not enough."""
    name = columns.get("term") or columns.get("category", "")
    if column_key(name) in ("aspectterm", "aspectcategory"):
        return True
    if "polarity" not in columns:
        return "term" in columns and _has_offsets(record, columns)
    if "term" not in columns or column_key(name) == "entity":
        return _has_offsets(record, columns)
    if column_key(name) == "term" and column_key(columns["polarity"]) != "polarity":
        return _has_offsets(record, columns)  # As in reviews of courses.
    if column_key(name) == "feature" and column_key(columns["polarity"]) == "label":
        return _has_offsets(record, columns)  # As in lists of bugs and wishes.
    words = record[name]
    return words is None or (isinstance(words, str) and not _WHOLE_NUMBER.fullmatch(words))


def _has_offsets(record: Mapping[str, Any], columns: dict[str, str]) -> bool:
    offsets = (record[columns[part]] if part in columns else None for part in ("start", "end"))
    return all(_WHOLE_NUMBER.fullmatch(str(offset)) for offset in offsets)


def _aspect(item: Mapping[str, Any], columns: dict[str, str], conversion: Conversion) -> RawAspect:
    given = {part: str(item[name]) for part, name in columns.items() if item[name] is not None}
    numbers = {}
    for part in ("start", "end", "ordinal"):
        if part in given and conversion.keep_spans:
            if not _WHOLE_NUMBER.fullmatch(given[part].strip()):
                raise GoldspanError(
                    f"`{columns[part]}` is {given[part]!r:.40}, not a whole number."
                )
            numbers[part] = int(float(given[part]))
    polarity = _polarity(given.get("polarity"), columns.get("polarity", ""), conversion)
    label = _polarity(given.get("label"), columns.get("label", ""), conversion)
    if not _words(label) or label.lower() in POLARITIES or label[-1].isdigit():
        label = "Feature"
    elif columns["label"] == columns["polarity"]:
        polarity = ""
    return RawAspect(
        given.get("term", "") if "term" in columns else None,
        polarity,
        given.get("category", "") if "category" in columns else None,
        given.get("opinion", "") if "opinion" in columns else None,
        (numbers["start"], numbers["end"]) if {"start", "end"} <= numbers.keys() else None,
        numbers.get("ordinal"),
        label,
    )


def join_aspects(entries: Entries, keep_spans: bool) -> Entries:
    """Pass one file's entries on, with the rows of one text joined and the aspects placed.

    Such rows may stand in any order, so the entries from the first that has aspects are held.
    """
    held: list[Entry | InputError] = []
    firsts: dict[tuple[str | None, ...], Entry] = {}
    for entry in entries:
        if isinstance(entry, InputError) or entry.aspects is None:
            if held:
                held.append(entry)
            else:
                yield entry
            continue
        review = entry.review
        key = review.text, review.user, review.item, review.annotator
        first = firsts.get(key) if entry.is_row else None
        if first is None or first.aspects is None or _is_another_review(first, entry):
            firsts[key] = entry
            held.append(entry)
            continue
        first.aspects += entry.aspects
        first.warnings += (*entry.warnings, JOINED)
        if (review.meta, review.rating) != (first.review.meta, first.review.rating):
            first.warnings += (UNLIKE_ROWS,)
    for entry in _annotated(held) if keep_spans and held else held:
        if isinstance(entry, Entry):
            if not keep_spans and any(_words(each.category) for each in entry.aspects or ()):
                entry.warnings += (CATEGORIES_LEFT_OUT,)
            entry.aspects = None
        yield entry


def _is_another_review(first: Entry, row: Entry) -> bool:
    """Say whether a row starts a copy: its id is new, and its aspect is there already."""
    repeated = any(each in (first.aspects or ()) for each in row.aspects or ())
    return repeated and row.review.id != first.review.id


def _annotated(held: list[Entry | InputError]) -> Entries:
    entries = [entry for entry in held if isinstance(entry, Entry)]
    pairs = [(entry.review.text, each) for entry in entries for each in entry.aspects or ()]
    aspects = [each for _, each in pairs]
    # Some data sets call a category an aspect.
    quoting = [
        bool(each.offsets or each.category or find_quote(text, term))
        for text, each in pairs[:1000]
        if (term := _words(each.term))
    ]
    misnamed = 2 * sum(quoting) < len(quoting)
    labels = [each.label for each in aspects if each.term is not None or each.offsets]
    linked = any(each.opinion is not None for each in aspects)
    labels += ["Opinion"] * linked
    marked = sorted(set(labels)) if aspects else ["Feature"]
    categories = misnamed or any(each.category is not None for each in aspects)
    told = {each.polarity for each in aspects} & _NUMBERINGS.keys()
    numbering = _NUMBERINGS[told.pop()] if len(told) == 1 else {}
    for entry in held:
        if isinstance(entry, Entry) and entry.aspects is not None:
            found = AnnotationBuilder([AS_CATEGORIES] * (misnamed * len(entry.aspects)))
            own = [
                a._replace(polarity=numbering.get(a.polarity, a.polarity)) for a in entry.aspects
            ]
            own = [RawAspect(None, a.polarity, a.term) for a in own] if misnamed else own
            try:
                place_aspects(entry.review.text, own, found)
            except GoldspanError as error:
                yield InputError(str(error), entry.path, entry.line)
                continue
            found.fill(entry.review, () if misnamed else marked, categories=categories)
            entry.review.links = entry.review.links if linked else None
            entry.warnings += tuple(found.warnings)
        yield entry


def place_aspects(text: str, aspects: Sequence[RawAspect], found: AnnotationBuilder) -> None:
    """Add each aspect where its words stand. If they stand twice, nearest to its opinion's."""
    taken: set[tuple[Place, str | None]] = set()
    for aspect in aspects:
        if _WHOLE_NUMBER.fullmatch(aspect.polarity):
            raise GoldspanError(
                f"it is unclear which polarity {aspect.polarity} is. Name those from 0 upwards "
                "with --label-names, such as negative,neutral,positive."
            )
        polarity = polarity_named(aspect.polarity) if _words(aspect.polarity) else None
        term, said, category = map(_words, (aspect.term, aspect.opinion, aspect.category))
        targets = _targets(text, term, aspect, found.warnings) if term else []
        if aspect.term is None and aspect.offsets and aspect.offsets[1] > 0:
            targets = [aspect.offsets]
        opinions = find_quote(text, said) if said else []
        lost = bool(term and not targets) + bool(said and not opinions)
        found.warnings += [NOT_IN_TEXT] * lost
        target = next((t for t in targets if (t, category) not in taken), next(iter(targets), None))
        opinion = next(iter(opinions), None)
        if targets and opinions:
            pairs = product(targets[:100], opinions[:100])
            target, opinion = min(pairs, key=lambda p: max(p[0][0] - p[1][1], p[1][0] - p[0][1]))
        if target:
            taken.add((target, category))
        if target or opinion or category or not lost:
            found.add(target, opinion, polarity, category, aspect.label)


def _targets(text: str, term: str, aspect: RawAspect, warnings: list[str]) -> list[Place]:
    if aspect.offsets:
        place = move_to_quote(text, *aspect.offsets, term)
        warnings += [MOVED] * (place != aspect.offsets)
        return [place]
    places = find_quote(text, term)
    if aspect.ordinal is None:
        return places
    # SetFit counts every occurrence in the same letter case, also those inside other words.
    nth = slice(aspect.ordinal, aspect.ordinal + 1)
    counted = [match.span() for match in re.finditer(re.escape(term), text)][nth]
    return [place for place in counted if place in places] or places[nth]


def _words(given: str | None) -> str | None:
    return None if given is None or given.strip().lower() in _NO_WORDS else given.strip()
