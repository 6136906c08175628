"""Reads anyone's Label Studio export."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from ..corpora import InputError, ReadOptions, Review
from .draws import DRAW_KEY
from .joining import Answer, Page, Sheet
from .results import ResultError, from_result
from .tasks import MODE_KEY, PERSON_KEY, REVIEW_KEY, RULING, Task, account_name
from .text_field import TextField, find_text_field


def export_sheet(
    path: Path, tasks: Sequence[Task], options: ReadOptions, prelabelled: set[tuple[str, str]]
) -> Sheet:
    """`prelabelled` holds the ids and texts whose pre-labels an earlier file gave, and grows.

    There is a page for each task. Those of a round get their answers from `credit_exports`.
    """
    sheet = Sheet(path, [])
    if not tasks:
        return sheet
    field = find_text_field(path, tasks, _named_field(path, tasks[0], options.text_column))
    text_field = field.name
    id_field = _named_field(path, tasks[0], options.id_column) or _id_field(tasks, text_field)
    for position, task in enumerate(tasks, 1):
        key = task.data.get(REVIEW_KEY)
        name = f"task {task.id or position}"
        text = task.data.get(text_field)
        if not isinstance(text, str):
            fields = ", ".join(task.data)
            raise InputError(f"{name} has no text in `{text_field}`. It has {fields}.", path)
        own_id = task.data.get(id_field, "") if id_field else ""
        page = Page(Review(id=str(own_id if key is None else key), text=text), key is not None)
        if draw := task.data.get(DRAW_KEY):
            page.review.meta = {DRAW_KEY: draw}
        try:
            if not task.data.get(PERSON_KEY):
                _read_answers(task, page, field, sheet.notes)
        except ResultError as error:
            raise InputError(f"{name}: {error}", path) from error
        if task.data.get(MODE_KEY) != RULING and (page.review.id, text) not in prelabelled:
            _read_prelabels(task, page.review, field, sheet.notes)
        sheet.pages.append(page)
    reviews = (page.review for page in sheet.pages)
    prelabelled.update((one.id, one.text) for one in reviews if one.spans is not None)
    return sheet


def _read_answers(task: Task, page: Page, field: TextField, notes: Counter[str]) -> None:
    notes["drafts"] += len(task.drafts)
    notes["tasks without an answer"] += not task.annotations
    for annotation in task.annotations:
        if annotation.was_cancelled:
            notes["skipped"] += 1  # A skip still holds the pre-filled spans.
            continue
        items = field.own(annotation.result or [], notes)
        spans, links = from_result(items, page.review.text, notes)
        created = annotation.created_at
        page.answers.append(
            Answer(
                (account_name(annotation.completed_by),),
                replace(page.review, spans=spans, links=links),
                annotation.saved,
                origin=(task.id, annotation.id, created) if created else None,
                edited=annotation.edited,
            )
        )


def _read_prelabels(task: Task, review: Review, field: TextField, notes: Counter[str]) -> None:
    try:
        if (items := task.prediction()) is not None:
            items = field.own(items, Counter())
            review.spans, review.links = from_result(items, review.text, Counter())
    except ResultError:
        notes["pre-labels that are malformed or do not fit their text"] += 1


def _named_field(path: Path, task: Task, wanted: str | None) -> str | None:
    if wanted is None:
        return None
    for name in task.data:
        if name.casefold() == wanted.casefold():
            return name
    raise InputError(f"its tasks have no field {wanted!r}, only {', '.join(task.data)}.", path)


def _id_field(tasks: Sequence[Task], text_field: str) -> str | None:
    """The first field that is named like an id and never gives one id to two texts."""
    names = [name for name in tasks[0].data if name.lower().split("_")[-1] == "id"]
    for name in sorted(names, key=lambda name: name.lower() not in ("id", "review_id")):
        if all(isinstance(task.data.get(name), str | int) for task in tasks):
            pairs = {(task.data[name], str(task.data.get(text_field))) for task in tasks}
            if len(pairs) == len({value for value, _ in pairs}):
                return name
    return None
