"""Gives every result its DataFrame, a short `repr` and a view in Jupyter."""

import dataclasses
import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from itertools import chain
from types import NoneType, UnionType
from typing import (
    TYPE_CHECKING,
    Any,
    Generic,
    Literal,
    Self,
    TypeVar,
    Union,
    get_args,
    get_origin,
    get_type_hints,
)

from .notebook import table_view

if TYPE_CHECKING:
    from pandas import DataFrame, Series

T = TypeVar("T")
# Names the row that sums up the others.
ALL = "(all)"
# Goes before the name of a user's column that one of goldspan's has too, such as `label`.
META_PREFIX = "meta."
_SCALARS = {str, int, float, bool}
_LONGEST_VALUE, _LONGEST_REPR = 60, 280
# The fields that stand for a record inside another one's `repr`.
_LEADS = ("f1", "value", "accuracy", "micro", "grade")


class Result:
    """The base of all that goldspan returns. Put it before `Struct` among a class's bases.

    The frame has one row, with the fields that are plain values. A result that holds a table
    overrides `to_frame`, mostly with one call of `frame_of`. A dataclass needs `repr=False`.
    """

    __slots__ = ()

    def to_frame(self) -> "DataFrame":
        """Return it as a pandas DataFrame."""
        return self.tabulate([self])

    @classmethod
    def tabulate(cls, results: Sequence[Self]) -> "DataFrame":
        """Return several results of this class as one DataFrame."""
        return frame_of(cls, results)

    def __repr__(self) -> str:
        names = (name for name in _fields(type(self)) if getattr(self, name) is not None)
        shown = ", ".join(f"{name}={self._in_brief(name)}" for name in names if name != "v")
        if len(shown) > _LONGEST_REPR:
            shown = shown[:_LONGEST_REPR].rpartition(", ")[0] + ", ..."
        return f"{type(self).__name__}({shown})"

    def _in_brief(self, field: str) -> str:
        return _brief(getattr(self, field))

    def _repr_html_(self) -> str | None:
        return table_view(repr(self), self.to_frame())


@dataclasses.dataclass
class RowIndex:
    """Remembers which row of the user's DataFrame or Series each review was read from."""

    index: Any
    # Its columns of dates and durations, which a review holds as text.
    dates: Any
    # Positions in `index`, by a review's id and annotator.
    positions: dict[tuple[str, str | None], int] = dataclasses.field(default_factory=dict)

    @classmethod
    def of(cls, data: Any) -> Self:
        """Describe a DataFrame or Series."""
        frame = data if data.ndim == 2 else data.to_frame()
        return cls(data.index, frame.loc[:, [dtype.kind in "mM" for dtype in frame.dtypes]])

    def label(self, frame: "DataFrame") -> "DataFrame":
        """Give a frame with an `id` the user's index and dates, if all its rows came from there."""
        people = frame["annotator"].fillna("") if "annotator" in frame else [""] * len(frame)
        keys = zip(frame["id"], (person or None for person in people), strict=True)
        found = [self.positions.get(key) for key in keys]
        if None in found:
            return frame
        index = self.index.take(found)
        # pandas refuses to group by a name that the index and a column share.
        frame = frame.set_axis(index.set_names([None if n in frame else n for n in index.names]))
        for name, dates in self.dates.take(found).items():
            own = next((n for n in (f"{META_PREFIX}{name}", name, "time") if n in frame), None)
            if own and list(frame[own].isna()) == list(dates.isna()):
                frame[own] = dates.array
        return frame


class Results(Result, list[T]):
    """A list of results of the class `kind`. `rows` says where their reviews were read from."""

    def __init__(self, items: Iterable[T], kind: Any, rows: RowIndex | None = None) -> None:
        super().__init__(items)
        self.kind, self.rows = kind, rows

    def to_frame(self, *arguments: Any, **options: Any) -> "DataFrame":
        """Return them as one DataFrame, with the index of the DataFrame that they came from."""
        frame: DataFrame = self.kind.tabulate(self, *arguments, **options)
        return self.rows.label(frame) if self.rows else frame

    def __getitem__(self, at: Any) -> Any:
        found = super().__getitem__(at)
        return Results(found, self.kind, self.rows) if isinstance(at, slice) else found

    def __repr__(self) -> str:
        more = f", ... and {len(self) - 2:,} more" if len(self) > 2 else ""
        return f"[{', '.join(map(repr, list(self[:2])))}{more}]"

    def _repr_html_(self) -> str | None:
        if view := getattr(self.kind, "view", None):
            return str(view(self))
        return table_view(f"{len(self):,} × {self.kind.__name__}", self.to_frame())

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))  # IPython would otherwise store the whole list in the notebook.


class ResultStream(Result, chain, Generic[T]):  # type: ignore[type-arg]
    """An iterator of results of the class `kind`. Only reading it or `to_frame` uses it up."""

    kind: Any
    rows: RowIndex | None
    _items: Iterator[T]

    def __new__(cls, items: Iterator[T], kind: Any, rows: RowIndex | None = None) -> Self:
        stream = super().__new__(cls, items)  # `chain` passes items on without running Python.
        stream._items, stream.kind, stream.rows = items, kind, rows
        return stream

    if TYPE_CHECKING:

        def __iter__(self) -> Self: ...
        def __next__(self) -> T: ...

    def to_frame(self, *arguments: Any, **options: Any) -> "DataFrame":
        """Read all that is left, and return it as one DataFrame."""
        return Results(self, self.kind, self.rows).to_frame(*arguments, **options)

    def close(self) -> None:
        """Stop reading, and close what is open."""
        if close := getattr(self._items, "close", None):
            close()

    def __repr__(self) -> str:
        return f"<stream of {self.kind.__name__}s: loop over it, or call to_frame()>"

    def _repr_html_(self) -> None:
        return None


def frame_of(kind: Any, rows: Iterable[Any], /, **keys: Iterable[Any]) -> "DataFrame":
    """Make a DataFrame whose columns and dtypes follow from types, and so hold without rows too.

    `kind` is the class of `rows` or, if they are dicts or tuples, maps each column to its type. A
    record in a field gives a column for each of its own, with the field's name in front unless that
    is "". A list of strings is joined with commas, and other containers are left out. `keys` are
    columns of text that go first.

    >>> frame_of({"spans": int}, [(3,), (1,)], label=["Feature", "Opinion"])
         label  spans
    0  Feature      3
    1  Opinion      1
    """
    import pandas

    rows = list(rows)
    if isinstance(kind, Mapping):
        rows = [row if isinstance(row, dict) else dict(zip(kind, row, strict=True)) for row in rows]
    named = {name: column_of(list(values), str) for name, values in keys.items()}
    return pandas.DataFrame(named | dict(_columns(kind, rows)))


def column_of(values: list[Any], hint: Any = Any) -> "Series[Any]":
    """Make a column of the plainest dtype for values of the type `hint`, or else for their own."""
    import pandas

    types = _types(hint)
    if Any in types or {str, int} <= types:
        types = set(map(type, values))
    missing = NoneType in types
    types -= {NoneType}
    dtype: Any = object
    if types == {str}:
        dtype = str
    elif types == {bool}:
        dtype = "boolean" if missing else bool
    elif types == {int} and all(abs(value or 0) < 2**63 for value in values):
        dtype = "Int64" if missing else "int64"
    elif float in types and types <= {int, float}:
        dtype = float
    column: Series[Any] = pandas.Series(values, dtype=dtype)
    return column


def _columns(kind: Any, rows: list[Any], nested: bool = False) -> Iterator[tuple[str, Any]]:
    hints = kind if isinstance(kind, Mapping) else get_type_hints(kind)
    for name in kind if isinstance(kind, Mapping) else _fields(kind):
        if name == "v":
            continue
        hint = hints[name]
        types = _types(hint) - {NoneType}
        values = [row.get(name) if type(row) is dict else getattr(row, name, None) for row in rows]
        if types <= {*_SCALARS, Any}:
            yield name, column_of(values, Union[hint, None] if nested else hint)  # noqa: UP007
        elif types == {list[str]}:
            yield name, column_of([", ".join(each or ()) for each in values], str)
        elif len(types) == 1 and _fields(inner := types.pop()):
            for part, column in _columns(inner, values, nested or NoneType in _types(hint)):
                yield (name if part == "value" else f"{name}_{part}".lstrip("_")), column


def _types(hint: Any) -> set[Any]:
    if get_origin(hint) in (Union, UnionType):
        return {each for part in get_args(hint) for each in _types(part)}
    return set(map(type, get_args(hint))) if get_origin(hint) is Literal else {hint}


def _fields(kind: Any) -> Sequence[str]:
    """List a record's fields, but for those that a dataclass keeps out of its `repr`."""
    if dataclasses.is_dataclass(kind):
        return [field.name for field in dataclasses.fields(kind) if field.repr]
    return getattr(kind, "__struct_fields__", None) or getattr(kind, "_fields", ())


def _brief(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.4g}" if abs(value) < 1000 else f"{value:.0f}"
    if isinstance(value, str):
        return repr(value if len(value) <= _LONGEST_VALUE else value[:_LONGEST_VALUE] + "...")
    if names := _fields(type(value)):
        lead = next((name for name in _LEADS if name in names), None)
        inner = f"{lead}={_brief(getattr(value, lead))}, " if lead else ""
        return f"{type(value).__name__}({inner}...)"
    if isinstance(value, Sized):
        members = value.values() if isinstance(value, Mapping) else value
        plain = isinstance(members, Iterable) and len(value) <= 6
        if plain and set(map(type, members)) <= _SCALARS:  # type: ignore[call-overload]
            whole = repr(dict(value) if isinstance(value, Mapping) else value)
            if len(whole) <= _LONGEST_VALUE:
                return whole
        return f"<{len(value):,} item{'s' * (len(value) != 1)}>"
    return reprlib.repr(value)
