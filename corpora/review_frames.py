"""Makes DataFrames of reviews, with a row for each span, review, link or category.

`Review.to_frame` calls this, so it cannot import the record's classes.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import msgspec

from .errors import GoldspanError
from .results import META_PREFIX, column_of, frame_of

if TYPE_CHECKING:
    from pandas import DataFrame

_TEXT, _WHOLE, _REAL = str | None, int | None, float | None
_SPAN = {
    **dict.fromkeys(("span", "label", "polarity", "category", "opinion"), _TEXT),
    **{"score": _REAL, "confidence": _REAL, "source": _TEXT, "start": _WHOLE, "end": _WHOLE},
    **{"number": _WHOLE, "votes": _TEXT},
}
_LINK = dict.fromkeys(("target", "label", "category", "opinion", "polarity"), _TEXT)
_CATEGORY = {"category": str, "polarity": _TEXT}
_REVIEW = {
    **dict.fromkeys(("user", "item", "title"), _TEXT),
    **{"rating": Any, "time": Any, "language": _TEXT, "annotator": _TEXT},
}
_LISTS = ("marked", "links", "aspect_categories")
_TAKEN = {"id", "text", "v", "spans", "labelled", "meta", "context", "target", "rating_text"}


def review_frame(reviews: Sequence[Any], per: str, version: int) -> "DataFrame":
    """Make a frame with a row `per` span, review, link or category, and the review's columns."""
    import pandas

    if per not in _ROWS:
        raise GoldspanError(f"to_frame takes one of {', '.join(_ROWS)}, not {per!r}.")
    columns, rows_of = _ROWS[per]
    rows = [rows_of(review) for review in reviews]
    own = frame_of(columns, (row for each in rows for row in each))
    shared = pandas.DataFrame(_review_columns(reviews) | _stored_columns(reviews, per, version))
    shared = shared.take([number for number, each in enumerate(rows) for _ in each])
    shared = shared.reset_index(drop=True)
    return pandas.concat([shared[["id"]], own, shared.drop(columns="id")], axis="columns")


def _review_columns(reviews: Sequence[Any]) -> dict[str, Any]:
    columns = {"id": column_of([review.id for review in reviews], str)}
    # As objects, a review's rows share one copy of its text.
    columns["text"] = column_of([review.text for review in reviews], object)
    for name, hint in _REVIEW.items():
        columns[name] = column_of([getattr(review, name) for review in reviews], hint)
    taken = {*_TAKEN, *_SPAN, *_REVIEW, *_LISTS}
    for key in dict.fromkeys(key for review in reviews for key in review.meta or ()):
        name = META_PREFIX * (key in taken or key.startswith(META_PREFIX)) + key
        columns[name] = column_of([(review.meta or {}).get(key) for review in reviews])
    return columns


def _stored_columns(reviews: Sequence[Any], per: str, version: int) -> dict[str, Any]:
    """Return the rest of what it takes to read the frame back."""
    if per == "span":
        columns = {"labelled": column_of([review.spans is not None for review in reviews], bool)}
        for name in _LISTS:
            columns[name] = column_of([_json(getattr(each, name)) for each in reviews], object)
    elif per == "review":
        columns = {"spans": column_of(list(map(_span_dicts, reviews)), object)}
        for name in _LISTS:
            lists = [msgspec.to_builtins(getattr(review, name)) for review in reviews]
            columns[name] = column_of(lists, object)
    else:
        return {}
    return columns | {"v": column_of([version] * len(reviews), int)}


def _span_rows(review: Any) -> list[dict[str, Any]]:
    """Return a row for each span, or an empty one, so that no review is lost."""
    spans = review.spans or []
    opinions: dict[int | None, list[str]] = {}
    for link in review.links or ():
        opinions.setdefault(link.target, []).append(spans[link.opinion].text)
    return [
        msgspec.structs.asdict(span)
        | {"span": span.text, "opinion": "; ".join(opinions.get(number, ())) or None}
        | {"number": number, "votes": _json(span.votes)}
        for number, span in enumerate(spans)
    ] or [{}]


def _link_rows(review: Any) -> list[tuple[Any, ...]]:
    spans, rows = review.spans, []
    for link in review.links or ():
        target = None if link.target is None else spans[link.target]
        about = (target.text, target.label, target.category) if target else (None, None, None)
        rows.append((*about, spans[link.opinion].text, link.polarity))
    return rows


def _category_rows(review: Any) -> list[tuple[Any, ...]]:
    return [(each.category, each.polarity) for each in review.aspect_categories or ()]


def _span_dicts(review: Any) -> list[dict[str, Any]] | None:
    if (spans := review.spans) is None:
        return None
    return [{"text": span.text} | msgspec.to_builtins(span) for span in spans]


def _json(value: object) -> str | None:
    return None if value is None else msgspec.json.encode(value).decode()


_ROWS: dict[str, tuple[dict[str, Any], Any]] = {
    "span": (_SPAN, _span_rows),
    "review": ({}, lambda review: [{}]),
    "link": (_LINK, _link_rows),
    "category": (_CATEGORY, _category_rows),
}
