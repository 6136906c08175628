"""Defines Label Studio's tasks, annotations and result items, as far as goldspan reads them."""

from typing import Any

import msgspec
from msgspec import Raw, Struct

from .masking import REVIEW_KEY as REVIEW_KEY
from .masking import unmasked

# What goldspan adds to a task's data. The server keeps no key of ours but these.
ROUND_KEY = "goldspan_round"
PERSON_KEY, MODE_KEY = "goldspan_annotator", "goldspan_mode"
PREFILLED, BLIND, RULING = "pre-filled", "blind", "ruling"
# In the data of a task that asks for aspect categories, and the two controls that do.
CATEGORIES_KEY = "goldspan_asks_categories"
SPAN_CATEGORY_TAG, TEXT_CATEGORIES_TAG = "goldspan_category", "goldspan_categories"
CATEGORY_TAGS = (SPAN_CATEGORY_TAG, TEXT_CATEGORIES_TAG)
# The control whose labels may end in a polarity. Rounds of version 1 had a control for each.
LABEL_TAG = "goldspan_label"
OWN_TAGS = (LABEL_TAG, *CATEGORY_TAGS)


class ResultError(ValueError):
    """A result that does not fit its text. The caller names the file and the task."""


class ResultValue(Struct, omit_defaults=True, gc=False):
    """The `value` of a result item: a span's offsets and labels, or what was chosen."""

    # Other kinds of region put paths, seconds and lists in these three.
    start: Any = None
    end: Any = None
    text: Any = None
    labels: list[str] | None = None
    choices: list[Any] | None = None
    taxonomy: list[Any] | None = None
    rating: Any = None

    @property
    def quote(self) -> str | None:
        """Return a span's own copy of its words, unless it was cut inside an emoji."""
        text = self.text
        return text if isinstance(text, str) and text.strip() and "\ufffd" not in text else None

    @property
    def chosen(self) -> list[str]:
        """List what was picked from choices, a taxonomy (as `Story/Plot`) or stars."""
        if self.choices and len(self.choices) == 1 and type(self.choices[0]) is str:
            return self.choices
        picked = self.choices or self.taxonomy or ([] if self.rating is None else [self.rating])
        return ["/".join(map(str, one)) if isinstance(one, list) else str(one) for one in picked]


class ResultItem(Struct, omit_defaults=True, gc=False):
    """A span, a choice for the span of the same `id` or for the whole text, or a relation."""

    type: str = "labels"
    id: str | int | None = None
    value: ResultValue | None = None
    from_id: str | int | None = None
    to_id: str | int | None = None
    to_name: str | None = None  # The Text tag that a span lies on.
    from_name: str | None = None  # The control, such as a Choices tag, that made the item.
    labels: list[str] | None = None  # A relation's.


class User(Struct, gc=False):
    """An account, where an export spells it out."""

    id: int | None = None
    email: str | None = None


Account = int | str | User | None


class Prediction(Struct):
    """The pre-labels of a task."""

    result: list[ResultItem] | None = None


class Decision(Struct, gc=False):
    """A reviewer's decision on an annotation, in the paid editions."""

    id: int = 0
    accepted: bool | None = None


class Annotation(Struct):
    """One person's submission for a task, which may be a skip."""

    id: int | str | None = None
    completed_by: Account = None
    updated_by: Account = None
    result: list[ResultItem] | None = None
    was_cancelled: bool | None = None
    created_at: str | float | None = None
    updated_at: str | float | None = None
    lead_time: float | None = None
    last_action: str | None = None
    reviews: list[Decision | int] | None = None
    # Every annotation repeats the whole prediction, so it is decoded only when needed.
    prediction: Raw = Raw(b"null")

    @property
    def saved(self) -> str:
        """Return when it was last saved, as a text that sorts by time."""
        return str(self.updated_at or self.created_at or "")

    @property
    def edited(self) -> bool:
        """Say whether someone other than its author saved it last."""
        editor, author = _names(self.updated_by), _names(self.completed_by)
        comparable = {type(name) for name in editor} & {type(name) for name in author}
        return bool(comparable) and not editor & author

    @property
    def rejected(self) -> bool:
        """Say whether a reviewer turned it down, and nothing has happened to it since."""
        if self.last_action or not self.reviews:
            return self.last_action == "rejected"
        decisions = [each for each in reversed(self.reviews) if isinstance(each, Decision)]
        return max(decisions, key=lambda each: each.id, default=Decision()).accepted is False


class _Draft(Struct):
    annotation: int | None = None
    result: list[ResultItem] | None = None


class Task(Struct):
    """A text to annotate, with its other data, its annotations and its predictions."""

    data: dict[str, Any]
    id: int | str | None = None
    annotations: list[Annotation] = []
    completions: list[Annotation] = []  # The name of annotations before version 1.0.
    drafts: list[Raw] = []
    predictions: list[Raw] = []
    flat: bool = False  # Whether it came from JSON-MIN or CSV.

    def __post_init__(self) -> None:
        self.annotations = self.annotations or self.completions
        self.data = unmasked(self.data)

    def has_unsaved_work(self) -> bool:
        """Say whether it has a draft that is no answer yet, or differs from the one it edits."""
        saved = {one.id: one.result for one in self.annotations if not one.was_cancelled}
        for raw in self.drafts:
            try:
                draft = msgspec.json.decode(raw, type=_Draft)
            except msgspec.ValidationError:  # Some routes give only its id.
                return True
            if not saved or (draft.annotation and draft.result != saved.get(draft.annotation)):
                return True
        return False

    def prediction(self) -> list[ResultItem] | None:
        """Return the task's pre-labels, or None if it has none.

        Some routes give only the ids of predictions, but embed them in the annotations.
        """
        embedded = (annotation.prediction for annotation in self.annotations)
        for raw in (*embedded, *reversed(self.predictions)):
            try:
                found = msgspec.json.decode(raw, type=Prediction | int | None)
            except msgspec.ValidationError as error:
                raise ResultError(f"its prediction is malformed: {error}.") from error
            if isinstance(found, Prediction) and found.result is not None:
                return found.result
        return None


def account_name(account: Account) -> str | int | None:
    """Return the e-mail address, or the account's number where only that is known."""
    if isinstance(account, User):
        return account.email or account.id
    return account or None


def _names(account: Account) -> set[str | int]:
    names = (account.id, account.email) if isinstance(account, User) else (account,)
    return {name for name in names if name}
