"""Converts Hugging Face's layout for tagging: a list of `tokens`, and `ner_tags` beside it."""

from collections.abc import Mapping
from typing import Any

from goldspan.corpora.errors import GoldspanError
from goldspan.corpora.iob import OUTSIDE, align_words, is_tag, join_words, tags_to_spans
from goldspan.corpora.provenance import SILVER_KEY, restore_sources
from goldspan.corpora.readers.absa.targets import as_features
from goldspan.corpora.readers.conversion import TAG_CELL, Conversion, listed
from goldspan.corpora.tables.columns import TOKEN_KEYS, TOKEN_TAG_KEYS, has_tagged_tokens

RETYPED = "texts rebuilt from their tokens, which did not fit them (see `meta.text`)"

# What PyTorch's loss passes over.
_IGNORED = -100
# How a cell that holds tags may begin.
_OPENINGS = frozenset(
    {"['", '["', "O ", "O,", *(each + sign for each in "BIESLU" for sign in "-_")}
)


def convert(record: Mapping[str, Any], conversion: Conversion) -> dict[str, Any] | None:
    """Return the record with a text and `spans`, or None if it is not of this layout."""
    if conversion.keys.keys().isdisjoint(TOKEN_KEYS) and not _may_hold_tags(record):
        return None
    lists = ((name, _tags(record[name])) for name in conversion.named(TOKEN_TAG_KEYS))
    name, tags = next(((n, tags) for n, tags in lists if _are_tags(tags, n)), ("", None))
    if (spans := record.get("spans")) is not None:
        # WikiANN repeats what its tags say, as in "spans": ["PER: Mara Quill"].
        repeats = listed(spans)
        if "v" in record or not tags or repeats is None or {*map(type, repeats)} - {str}:
            return None
    text_name = next(iter(conversion.named(("text", "sentence"))), "text")
    if token_names := conversion.named(TOKEN_KEYS):
        words_name = token_names[0]
        words = listed(record[words_name])
    elif tags and text_name in record and all(isinstance(t, str) and is_tag(t) for t in tags):
        # Without tokens, the text is a list of words, or has a tag for each word between spaces.
        whole = record[text_name]
        words = whole.split() if isinstance(whole, str) else listed(whole)
        if words is None or len(words) != len(tags):
            return None
        words_name = "" if isinstance(whole, str) else text_name
    else:
        return None
    if words is None or not all(isinstance(word, str) for word in words):
        if tags is not None or (has_tagged_tokens(record) and "text" not in conversion.keys):
            raise GoldspanError(f"`{words_name}` must be a list of strings.")
        return None
    own = {key: value for key, value in record.items() if key not in (words_name, name, "spans")}
    given, silver = own.get(text_name), listed(own.pop(SILVER_KEY, None))
    if tags is None and given is not None:
        return None
    starts = align_words(words, given) if isinstance(given, str) else None
    if starts is None:
        own[text_name], starts = join_words(words)
        if given is not None:
            meta = own.get("meta")
            own["meta"] = (meta if isinstance(meta, dict) else {}) | {"text": given}
            conversion.warnings.append(RETYPED)
    if tags is None or not conversion.keep_spans:
        return own
    if len(tags) != len(words):
        raise GoldspanError(f"there are {len(words)} `{words_name}` but {len(tags)} `{name}`.")
    ends = [start + len(word) for start, word in zip(starts, words, strict=True)]
    found = tags_to_spans([_tag(tag, name, conversion) for tag in tags], starts, ends)
    own["spans"] = restore_sources(found, silver)
    if own["spans"] and "v" not in own and as_features(own["spans"]):
        own["marked"] = ["Feature"]
    return own


def _may_hold_tags(record: Mapping[str, Any]) -> bool:
    """Pass quickly over the many records whose only lists hold topics."""
    for value in record.values():
        if type(value) is list:
            if value and type(value[0]) is str and is_tag(value[0]):
                return True
        elif type(value) is str and value[:2] in _OPENINGS:
            return True
    return False


def _tags(value: Any) -> list[Any] | None:
    if isinstance(value, str) and TAG_CELL.match(value):
        return value.replace(",", " ").split()
    return listed(value)


def _are_tags(values: list[Any] | None, name: str) -> bool:
    """Say whether a list holds tags. Under a vague name it may hold topics or parts of speech."""
    if values is None or not all(type(each) in (int, str) for each in values):
        return False
    vague = name.lower() in ("tags", "labels", "label")
    return not (vague and values) or any(type(each) is int or is_tag(each) for each in values)


def _tag(given: int | str, column: str, conversion: Conversion) -> str:
    if given == _IGNORED:
        return OUTSIDE
    is_number = isinstance(given, int) or (given.isdecimal() and len(given) < 10)
    tag = conversion.label_name(column, int(given)) if is_number else str(given)
    return tag if is_tag(tag) else f"I-{tag}"
