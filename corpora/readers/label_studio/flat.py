"""Reads JSON-MIN and CSV, which have a row for each annotation, beside its task's data.

They hold no relations and no region ids, and mostly lack the offsets that tie a choice to its span.
"""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from goldspan.corpora.errors import InputError
from goldspan.corpora.tables.table import Table

from .polarity import polarity_of
from .tasks import OWN_TAGS, SPAN_CATEGORY_TAG, Annotation, ResultItem, ResultValue, Task

# The type of an item that stands for choices whose spans are not known.
UNTIED = "untied"

_FlatRow = dict[str, Any]

_OWN_FIELDS = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time")
_NOT_DATA = frozenset({*_OWN_FIELDS, "agreement", "history"})
_KINDS = ("labels", "hypertextlabels", "paragraphlabels", "taxonomy", "choices", "rating")
_REGIONS_CELL = re.compile(r"""\[\s*\{.*["'](?:start|labels)["']\s*:""", re.DOTALL)


def is_flat(row: _FlatRow) -> bool:
    """Say whether a JSON object is a row of a JSON-MIN export."""
    return "annotation_id" in row or any(map(_kind, row.values()))


def table_tasks(table: Table) -> list[Task]:
    """Read a CSV export, whose cells hold lists and objects as JSON."""
    rows = []
    for line, cells in table:
        row: _FlatRow = {}
        for name, cell in zip(table.header, cells, strict=True):
            try:
                row[name] = _cell(name, cell)
            except (msgspec.DecodeError, RecursionError) as error:
                problem = f"the spans under `{name}` are cut off or are not JSON ({error})."
                raise InputError(problem, table.name, line) from None
        rows.append(row)
    try:
        return unflatten(rows)
    except msgspec.ValidationError as error:
        raise InputError(f"this is not as Label Studio exports it: {error}.", table.name) from None


def unflatten(rows: list[_FlatRow]) -> list[Task]:
    """Make a task of the rows that share an id. A control's name stands in for its Text tag's."""
    groups: dict[object, list[_FlatRow]] = {}
    for position, row in enumerate(rows):
        number = msgspec.convert(row.get("id"), int | str | None)
        groups.setdefault((position,) if number in (None, "") else number, []).append(row)
    controls = _controls(list(groups.values()))
    tasks = []
    for group in groups.values():
        # CSV renames a field of the data that has a control's name.
        data = {
            name.removeprefix("_data_"): field
            for name, field in group[0].items()
            if name not in _NOT_DATA and name not in controls
        }
        answered = (
            row
            for row in group
            if row.get("annotation_id") or row.get("annotator") or any(map(row.get, controls))
        )
        annotations = [_annotation(row, controls) for row in answered]
        tasks.append(Task(data, group[0].get("id"), annotations, flat=True))
    return tasks


def _cell(name: str, cell: str) -> Any:
    if name in ("id", "annotator", "annotation_id") and re.fullmatch(r"\d{1,18}(\.0)?", cell):
        return int(cell.removesuffix(".0"))
    if re.match(r'\[\s*(?:[{"]|\]$)|\{\s*"', cell):
        try:
            return msgspec.json.decode(cell)
        except msgspec.DecodeError:
            if _REGIONS_CELL.match(cell):
                raise
    return cell


def _controls(groups: list[list[_FlatRow]]) -> dict[str, bool]:
    """Find the fields that hold results, each with whether it has bare choices for spans.

    A single choice looks like the task's data, and shows only where two answers to a task differ.
    """
    controls: dict[str, bool] = {}
    for group in groups:
        for row in group:
            for name in row.keys() - _NOT_DATA:
                field = row[name]
                differs = (field or None) != (group[0].get(name) or None)
                bare = isinstance(field, list) and any(isinstance(one, str) for one in field)
                if name == SPAN_CATEGORY_TAG or (
                    bare and (differs or all(polarity_of(str(one)) for one in field))
                ):
                    controls[name] = True
                elif differs or _kind(field) or name in OWN_TAGS:
                    controls.setdefault(name, False)
        for name in group[0].keys() - _NOT_DATA:
            if group[0][name] and any(name not in row for row in group):
                controls.setdefault(name, False)
    return dict(sorted(controls.items()))


def _kind(field: object) -> str | None:
    """Return the type of the result items that the field holds, if it holds any."""
    first = field[0] if isinstance(field, list) and field else field
    if not isinstance(first, dict) or not ("start" in first or len(first) == 1):
        return None
    kinds = _KINDS if "start" in first else ("taxonomy", "choices", "rating")
    return next((kind for kind in kinds if kind in first), None)


def _annotation(row: _FlatRow, controls: dict[str, bool]) -> Annotation:
    fields = {name: row.get(name) or None for name in ("created_at", "updated_at")}
    fields |= {"id": row.get("annotation_id") or None, "completed_by": row.get("annotator") or None}
    annotation = msgspec.convert(fields, Annotation)
    if isinstance(seconds := row.get("lead_time"), int | float):
        annotation.lead_time = seconds
    annotation.result = [
        item
        for name, for_spans in controls.items()
        for item in _items(name, row.get(name), for_spans)
    ]
    return annotation


def _items(name: str, field: Any, for_spans: bool) -> Iterator[ResultItem]:
    for each in field if isinstance(field, list) else [field]:
        if kind := _kind(each):
            value = msgspec.convert(each, ResultValue)
            control = name if value.start is None or name in OWN_TAGS else None
            yield ResultItem(kind, value=value, to_name=name, from_name=control)
        elif each not in (None, "") and (for_spans or isinstance(field, list | dict)):
            yield ResultItem(UNTIED)
        elif each not in (None, ""):
            yield ResultItem("choices", value=ResultValue(choices=[each]), from_name=name)
