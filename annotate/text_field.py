"""Which field of an export's tasks was annotated.

An export leaves out the config that ties a Text tag to a field, but each span quotes its words.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ..corpora import InputError
from .results import Item, shows_slice
from .tasks import Task

_SPANS_TO_TRY = 200


class TextField(NamedTuple):
    """`tags` are the Text tags that show the field, or None where there are no spans to tell."""

    name: str
    tags: set[str | None] | None

    def own(self, items: list[Item], notes: Counter[str]) -> list[Item]:
        """Without the spans on other fields."""
        if self.tags is None:
            return items
        kept = [item for item in items if item.to_name in self.tags or item.type != "labels"]
        notes[f"spans on a field other than `{self.name}`"] += len(items) - len(kept)
        return kept


def find_text_field(path: Path, tasks: Sequence[Task], wanted: str | None) -> TextField:
    fields = [name for name, value in tasks[0].data.items() if isinstance(value, str)]
    tags = {item.to_name for _, item in _spans(tasks)}
    fitting = {tag: _best_fits(tag, tasks, fields) for tag in tags}
    if len(tags) > 1:
        fitting = {tag: [str(tag)] if tag in best else best for tag, best in fitting.items()}
    found = [name for name in fields if not tags or any(name in best for best in fitting.values())]
    name = wanted or ("text" if "text" in found else None)
    if name is None and not _alike(found, tasks):
        raise InputError(
            f"cannot tell which of the fields {', '.join(found or tasks[0].data)} to read. "
            "Name one with --text-column.",
            path,
        )
    name = name or found[0]
    own = {
        tag
        for tag, best in fitting.items()
        if name in best or any(_alike([name, other], tasks) for other in best)
    }
    unsure = [tag for tag in own if tag and not _alike(fitting[tag], tasks)]
    if len(unsure) > 1 and not any(item.value and item.value.text for _, item in _spans(tasks)):
        raise InputError(
            f"cannot tell which fields the tags {', '.join(sorted(unsure))} show, since their "
            "spans quote no words. Give each tag the name of its field.",
            path,
        )
    return TextField(name, {*own, None} if tags - {None} else None)


def _spans(tasks: Sequence[Task]) -> Iterator[tuple[Task, Item]]:
    return (
        (task, item)
        for task in tasks
        for annotation in task.annotations
        for item in annotation.result or ()
        if item.type == "labels" and item.value
    )


def _best_fits(tag: str | None, tasks: Sequence[Task], fields: list[str]) -> list[str]:
    quotes = (
        (task.data, item.value)
        for task, item in _spans(tasks)
        if item.to_name == tag and item.value
        if type(item.value.start) is type(item.value.end) is int
    )
    fits = dict.fromkeys(fields, 0)
    for data, value in islice(quotes, _SPANS_TO_TRY):
        for name in fields:
            fits[name] += shows_slice(value, str(data.get(name)))
    return [name for name in fields if fits[name] == max(fits.values())]


def _alike(fields: list[str], tasks: Sequence[Task]) -> bool:
    return len({tuple(str(task.data.get(name)) for task in tasks) for name in fields}) == 1
