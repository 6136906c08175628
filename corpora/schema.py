"""Defines the schema, which names and describes a project's labels and aspect categories."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from msgspec import Struct, field, to_builtins

from .errors import GoldspanError, InputError
from .record import Review

SCHEMA_VERSION = 1
# The most labels, or categories, that a schema may have.
MAX_NAMES = 500
_KEYS = ("version", "guideline", "labels", "categories")
_ENTRY_KEYS = ("is", "description", "examples")
_COMMA = re.compile("[,，、،]")
# Without these signs, which would be slips in a mapping or a list, a text is names with commas.
_ONLY_NAMES = re.compile(r"(?!-)[^:：]*[,，、،][^:：]*")
_NAME_AND_MORE = re.compile(r"(.+?)(?: [-–—] |：)(.+)")

# Makes the error for a problem at the place that some keys and indexes lead to.
_Fail: TypeAlias = Callable[..., GoldspanError]


class Definition(Struct, frozen=True, omit_defaults=True):
    """Defines a label or a category by a `description` (`is` in a file) and `examples`."""

    description: str = field(default="", name="is")
    examples: tuple[str, ...] = ()

    def __str__(self) -> str:
        examples = f"(such as {', '.join(self.examples)})" if self.examples else ""
        return f"{self.description} {examples}".strip()


class Schema(Struct, frozen=True, kw_only=True):
    """Holds the `guideline`, `labels` and aspect `categories` that annotators and models follow.

    `labels` and `categories` map each name to its `Definition`, in the order that gives annotators
    their keys and colours. `version` is that of the format. Make one with `load_schema`.
    """

    version: int = SCHEMA_VERSION
    guideline: str = ""
    labels: dict[str, Definition] = {}
    categories: dict[str, Definition] = {}

    def to_yaml(self) -> str:
        """Return the text of a file that `load_schema` reads as this schema."""
        import yaml

        content = {key: value for key, value in to_builtins(self).items() if value}
        for section in content.keys() & {"labels", "categories"}:
            content[section] = {
                name: entry if "examples" in entry else entry.get("is", "")
                for name, entry in content[section].items()
            }
        return yaml.safe_dump(content, sort_keys=False, allow_unicode=True, width=100)


SchemaLike: TypeAlias = Schema | Mapping[str, Any] | str | PathLike[str]


def load_schema(source: SchemaLike) -> Schema:
    """Read a schema from `source`: a YAML file, a mapping of the same shape, or a `Schema`.

    Every key is optional. `labels` and `categories` are lists of names, or map each name to a
    description or to a mapping with `is` and `examples`. The label for the words that judge is
    the one named Opinion, in any letter case.

    >>> schema = load_schema({"labels": {"Room": "the guest's room"}, "categories": ["price"]})
    >>> schema.labels["Room"].description, list(schema.categories)
    ("the guest's room", ['price'])
    """
    if isinstance(source, Schema):
        # One that was built by hand may hold plain descriptions.
        source = to_builtins(source)
    if isinstance(source, Mapping):
        return parse_schema(source, lambda problem, *_: GoldspanError(f"In the schema, {problem}"))
    from .files.yamlfile import YamlFile

    if not (path := Path(source)).is_file():
        raise InputError("no such schema file.", path)
    file = YamlFile(path, bare_keys=True, example="labels")
    return parse_schema(file.content, file.error)


def check_corpus(reviews: Iterable[Review], schema: Schema) -> None:
    """Refuse the first label or category that the schema lacks, if it lists any of that kind."""
    for review in reviews:
        for kind, name, known in unknown_names(review, schema):
            raise GoldspanError(
                f"Review {review.id!r} has the {kind} {name!r}, and the schema has only "
                f"{known}. Add it to the schema, or correct the corpus."
            )


def unknown_names(review: Review, schema: Schema) -> Iterator[tuple[str, str, str]]:
    """Yield `label` or `category` with each name that the schema lacks, and those that it has."""
    spans = review.spans or ()
    categories = [span.category for span in spans]
    categories += [each.category for each in review.aspect_categories or ()]
    for kind, known, names in (
        ("label", schema.labels, [span.label for span in spans]),
        ("category", schema.categories, categories),
    ):
        for name in dict.fromkeys(names) if known else ():
            if name and name not in known:
                yield kind, name, ", ".join(known)


def parse_schema(content: Any, fail: _Fail) -> Schema:
    """Make a schema of a file's content. `fail` makes the error for a problem at some keys."""
    if not isinstance(content, Mapping):
        raise fail("expected the keys `guideline`, `labels` or `categories`.")
    version = str(content.get("version", SCHEMA_VERSION))
    if version != str(SCHEMA_VERSION):
        advice = "Upgrade goldspan" if version.isdecimal() and version != "0" else "Write 1"
        problem = f"the version is {version}, and this goldspan reads {SCHEMA_VERSION}. {advice}."
        raise fail(problem, "version")
    check_keys(content, _KEYS, fail)
    if not isinstance(guideline := content.get("guideline") or "", str):
        raise fail(
            "`guideline` must be text. For several lines, write `guideline: |`.", "guideline"
        )
    return Schema(
        guideline=guideline.strip(),
        labels=_definitions(content, "labels", fail),
        categories=_definitions(content, "categories", fail),
    )


def check_keys(content: Mapping[str, Any], known: tuple[str, ...], fail: _Fail, *at: Any) -> None:
    """Refuse a key that is not `known`, and name the one that was probably meant."""
    for key in content:
        if key not in known:
            close = get_close_matches(str(key).lower(), known, 1)
            advice = f"Did you mean `{close[0]}`?" if close else f"The keys are {', '.join(known)}."
            raise fail(f"unknown key `{key}`. {advice}", *at, key)


def _definitions(content: Mapping[str, Any], section: str, fail: _Fail) -> dict[str, Definition]:
    entries = content.get(section) or {}
    if isinstance(entries, str) and _ONLY_NAMES.fullmatch(entries):
        entries = _items(entries)
    found: list[tuple[Any, Any, tuple[str | int, ...]]]
    if isinstance(entries, Mapping):
        found = [(name, entry, (section, name)) for name, entry in entries.items()]
    elif isinstance(entries, list | tuple):
        found = [
            (name, entry, (section, index, name))
            for index, item in enumerate(entries)
            for name, entry in _named(item, fail, section, index)
        ]
    else:
        problem = (
            f"`{section}` must be a list, such as [a, b], or one `name: description` a line, with "
            "a plain colon and a space after it."
        )
        raise fail(problem, section)
    if len(found) > MAX_NAMES:
        raise fail(f"`{section}` has {len(found):,} names, and the limit is {MAX_NAMES}.", section)
    definitions: dict[str, Definition] = {}
    for name, entry, at in found:
        if not isinstance(name, str) or not name.strip() or len(name.strip().splitlines()) > 1:
            raise fail(f"each name in `{section}` must be one line of text.", *at[:2])
        if name.strip().casefold() in map(str.casefold, definitions):
            raise fail(f"`{name}` stands twice in `{section}`.", *at)
        is_opinion = section == "labels" and name.strip().casefold() == "opinion"
        key = "Opinion" if is_opinion else name.strip()
        definitions[key] = _definition(name, entry or "", fail, at)
    return definitions


def _named(item: Any, fail: _Fail, *at: str | int) -> Iterable[tuple[Any, Any]]:
    """Return the names that one item of a list gives, each with its entry."""
    if not isinstance(item, Mapping):
        if isinstance(item, str) and (parts := _NAME_AND_MORE.fullmatch(item)):
            problem = f"`{item}` may hold a description. Write `{parts[1]}: {parts[2]}`"
            raise fail(f"{problem} or, if it is all one name, put a colon after it.", *at)
        return [(item, "")]
    entry = {key: value for key, value in item.items() if key in _ENTRY_KEYS}
    others = [key for key in item if key not in entry]
    if others == ["name"] and item["name"]:
        return [(item["name"], entry)]
    if entry and len(others) == 1 and not item[others[0]]:  # Its keys are indented too little.
        return [(others[0], entry)]
    return item.items()


def _items(text: str) -> list[str]:
    return list(filter(None, map(str.strip, _COMMA.split(text))))


def _definition(name: str, entry: Any, fail: _Fail, at: tuple[str | int, ...]) -> Definition:
    entry = {"is": entry} if isinstance(entry, str) else to_builtins(entry)
    if isinstance(entry, list | tuple) and all(isinstance(each, str) for each in entry):
        entry = {"examples": entry}
    if not isinstance(entry, Mapping):
        problem = f"`{name}` needs a description, or {{is: a description, examples: [a, b]}}."
        raise fail(problem, *at)
    for key, value in entry.items():
        if key not in _ENTRY_KEYS and value == "":
            raise fail(
                f"a comma ends a value between {{ and }}. Quote the one before `{key}`.", *at
            )
    check_keys(entry, _ENTRY_KEYS, fail, *at)
    if entry.get("is") and entry.get("description"):
        raise fail(f"`{name}` has both `is` and `description`. Keep one.", *at, "description")
    description = entry.get("is") or entry.get("description") or ""
    if isinstance(examples := entry.get("examples") or (), str):
        examples = _items(examples)
    if not isinstance(description, str):
        raise fail(f"`is` of `{name}` must be text.", *at, "is")
    if not isinstance(examples, list | tuple) or not all(isinstance(e, str) for e in examples):
        raise fail(f"`examples` of `{name}` must be a list, such as [a, b].", *at, "examples")
    return Definition(" ".join(description.split()), tuple(filter(None, map(str.strip, examples))))
