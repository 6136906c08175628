"""Finds which column of an input holds which field of the record."""

import re
from collections.abc import Iterable, Mapping, Sequence
from shlex import quote
from typing import Any, NamedTuple

from goldspan.corpora.errors import GoldspanError
from goldspan.corpora.notes import note
from goldspan.corpora.options import ReadOptions

# Column keys for each field, the likeliest first. A `time` beside a `date` is the clock's.
_USUAL = {
    "text": "text reviewtext reviewstext reviewbody review reviewcontent textreview fullreview "
    "reviews body content comment comments commenttext quote sentence feedback myreview",
    "id": "reviewid reviewsid id uid docid sentenceid recommendationid",
    "user": "user userid reviewerid customerid authorid steamid authorsteamid reviewsusername "
    "username reviewer critic criticname reviewername customer author",
    "item": "item itemid parentasin asin productid businessid movieid filmid imdbid imdb tconst "
    "clothingid listingid hotelid restaurantid bookid appid gameid rottentomatoeslink product "
    "movie film",
    "rating": "rating myrating yourrating overall stars starrating reviewsrating reviewrating "
    "userrating overallrating score reviewscore ratings star fresh votedup isrecommended",
    "time": "unixreviewtime timestamp timestampcreated datetime date reviewdate reviewsdate "
    "createdat createdutc creationdate daterated dateread dateadded time reviewtime",
    "title": "movietitle filmtitle producttitle itemtitle booktitle moviename productname itemname "
    "businessname appname movie film title",
}
_KEYS = {field: keys.split() for field, keys in _USUAL.items()}
FIELDS = tuple(_KEYS)
TEXT_KEYS = frozenset(_KEYS["text"])
# Hugging Face's columns for a text's tokens, and for their tags.
TOKEN_KEYS = ("tokens", "words")
TOKEN_TAG_KEYS = (
    "nertags",
    "biotags",
    "iobtags",
    "ner",
    "tags",
    "labels",
    "label",
    "seqlabel",
    "nerlabels",
    "wordlabels",
    "finenertags",
)
# Beside one of these, `author` may have written the book and not the review.
_BOOK_KEYS = frozenset({"book", "bookid", "booktitle", "bookname", "isbn", "isbn13", "publisher"})
_LANGUAGE_KEYS = ("reviewlanguage", "language", "lang")
# What follows `Rating` in `Rating out of 5`, `Rating /10` and `Rating (1-5)`.
_OUT_OF = re.compile(
    r"(?i)(?:[ _(\[]+(?:out[ _])?of[ _]|[ (\[]*/ ?|[ _(\[]+[01](?: ?[-–_] ?|[ _]to[ _]))"
    r"(\d{1,3})(?:[ _]stars)?[)\]]?$"
)
# Where a field is an object, such as Steam's `author`, the keys that may hold its value.
_INNER = {
    "user": ("id", *_KEYS["user"], "name"),
    "item": ("id", *_KEYS["item"], "sku", "name"),
    "rating": ("value", "ratingvalue", *_KEYS["rating"]),
    "title": ("name", "title"),
}

# Well-known exports in which a usual name means something else, by the columns that tell them.
_EXPORTS: dict[tuple[str, ...], dict[str, str | None]] = {
    ("reviewstext",): {"id": "reviewsid", "item": "id", "title": "name"},  # Datafiniti, sample30
    ("profilename", "reviewsummary"): {"id": None, "item": "id", "title": "title"},  # Amazon Books
    ("fresh", "imdb"): {"title": "title"},  # Rotten Tomatoes, in three generations
    ("rottentomatoeslink", "reviewtype"): {"rating": "reviewtype"},
    ("reviewstate", "reviewid"): {"item": "id", "rating": "reviewstate"},
    ("recommended", "authorsteamid"): {"rating": "recommended"},  # Steam
    ("recommendation", "hourplayed"): {"rating": "recommendation", "title": "title"},
    ("thumbsupcount", "at"): {"time": "at"},  # Google Play
    ("subreddit", "score"): {"rating": None},  # Reddit's score counts votes.
    ("createdutc", "score"): {"rating": None},
    ("letterboxduri",): {"item": "name", "title": "name"},
    ("myrating", "author"): {"user": None, "title": "title"},  # Goodreads
    ("yourrating", "const"): {"item": "const", "title": "title"},  # IMDb
    ("readstatus", "authors"): {"item": "title", "title": "title"},  # StoryGraph
}
# One person's export names no user, and has 0 for what they have not rated.
_PERSONAL_KEYS = frozenset({"myrating", "yourrating", "myreview", "letterboxduri", "readstatus"})


class ColumnLayout(NamedTuple):
    """Says what the columns of a table, or the keys of a JSON object, hold."""

    columns: dict[str, str]
    others: list[str]
    # For a field that has no column, one that may hold it and may as well hold something else.
    doubts: dict[str, str]
    language: str | None
    # The top of the scale, if the rating column's name gives it.
    out_of: int | None
    personal: bool


def column_key(name: str) -> str:
    """Normalise a name, so that `Review Text`, `review_text` and `reviewText` are equal."""
    return re.sub(r"[\W_]+", "", name).casefold() or name.strip()


def list_names(names: Sequence[str]) -> str:
    """List column names for a message, cut to a readable length."""
    shown = (name if name.isprintable() else repr(name) for name in names[:30])
    return ", ".join(name[:40] for name in shown) or "no columns"


def has_tagged_tokens(names: Iterable[str]) -> bool:
    """Say whether a table with these columns has tokens to make its texts of."""
    keys = set(map(column_key, names))
    return bool(keys.intersection(TOKEN_KEYS) and keys.intersection(TOKEN_TAG_KEYS))


def known_keys(options: ReadOptions) -> set[str]:
    """Return the keys of all usual column names, and of those that the options give."""
    named = (column_key(name) for name in named_columns(options).values())
    return {key for keys in _KEYS.values() for key in keys} | set(named)


def find_layout(names: Sequence[str], options: ReadOptions, *, table: bool) -> ColumnLayout:
    """Find the column of each field. A table must have each column that the options name."""
    by_key = {column_key(name): name for name in reversed(names)}
    found: dict[str, str] = {}
    for field, wanted in named_columns(options).items():
        if name := (wanted if wanted in names else by_key.get(column_key(wanted))):
            found[field] = name
        elif table or field == "text":
            raise GoldspanError(
                f"no column {wanted!r} (--{field}-column) among {list_names(names)}."
            )
    if "text" not in found and (text := _text_column(names, table, options.needs_text)):
        found["text"] = text
    for name in names:
        if (bare := column_key(_OUT_OF.sub("", name[:100]))) in _KEYS["rating"]:
            by_key.setdefault(bare, name)
    own = not table and "v" in names
    export = next((_EXPORTS[keys] for keys in _EXPORTS if by_key.keys() >= set(keys)), {})
    taken = set(found.values())
    doubts: dict[str, str] = {}
    for field in FIELDS[1:]:
        if own:
            keys: Sequence[str | None] = [field]
        else:
            keys = [export[field]] if field in export else _KEYS[field]
        usual = (by_key[key] for key in keys if key in by_key and by_key[key] not in taken)
        if field not in found and (name := next(usual, None)):
            certain = own or field in export or not _is_doubtful(name, by_key, found, table)
            (found if certain else doubts)[field] = name
    out_of = _OUT_OF.search(found.get("rating", "")[:100])
    return ColumnLayout(
        columns=found,
        others=[name for name in names if name not in found.values()],
        doubts=doubts,
        language=next((by_key[key] for key in _LANGUAGE_KEYS if key in by_key), None),
        out_of=int(out_of[1]) if out_of else None,
        personal=not (own or _PERSONAL_KEYS.isdisjoint(by_key)),
    )


def _is_doubtful(name: str, by_key: dict[str, str], found: dict[str, str], table: bool) -> bool:
    if column_key(name) == "author":
        return not _BOOK_KEYS.isdisjoint(by_key)
    if column_key(name) == "title":
        # Beside a text it is mostly the review's headline, unless the names are goldspan's own.
        bare_record = not table and by_key.keys() <= {"id", "text", "title", "spans", "marked"}
        return "text" in found and "item" not in by_key and not bare_record
    return False


def inner_key(field: str, name: str, value: Mapping[str, Any]) -> str:
    """Find the key that holds a field's value, where its column holds an object."""
    by_key = {column_key(str(key)): key for key in value}
    if len(value) == 1:
        return next(iter(value))
    if key := next((by_key[key] for key in _INNER.get(field, ()) if key in by_key), None):
        return key
    paths = [f"{name}.{key}" for key in value]
    raise GoldspanError(
        f"{name} holds several values: {list_names(paths)}. Name one with --{field}-column."
    )


def note_columns(columns: Mapping[str, str], doubts: Mapping[str, str] | None = None) -> None:
    """Say in one line which column was taken for each field, and which were in doubt."""
    taken = ", ".join(f"{field} = {list_names([name])}" for field, name in columns.items())
    meanings = {"title": "names the item", "user": "wrote the review"}
    hints = (
        f" If {name} {meanings[field]}, give --{field}-column {quote(name)}."
        for field, name in (doubts or {}).items()
    )
    note(f"Columns: {taken}.{''.join(hints)}")


def _text_column(names: Sequence[str], table: bool, needed: bool) -> str | None:
    if not table and "text" in names:
        return "text"
    candidates = [name for name in names if column_key(name) in TEXT_KEYS]
    if len(candidates) > 1:
        raise GoldspanError(
            f"{' and '.join(candidates)} could each be the text. Name one with --text-column."
        )
    if candidates:
        return candidates[0]
    if not table and "reviewerID" in names:
        return None  # Amazon 2018 leaves the key out where the review is empty.
    if {"data", "annotations"} <= set(names):
        raise GoldspanError(
            "this is a Label Studio export. Read its file with --format label-studio."
        )
    if not needed or has_tagged_tokens(names):
        return None
    raise GoldspanError(f"no text column among {list_names(names)}. Name one with --text-column.")


def named_columns(options: ReadOptions) -> dict[str, str]:
    """Return the column that the options name for each field."""
    names = {field: getattr(options, f"{field}_column") for field in FIELDS}
    return {field: name for field, name in names.items() if name is not None}
