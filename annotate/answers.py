"""Holds annotators' answers from any source, ready for agreement and curation."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from goldspan.corpora import Review, Span
from goldspan.corpora.readers.label_studio.results import CHOICES_KEY
from goldspan.corpora.results import Result

from .selection_source import is_chosen

if TYPE_CHECKING:
    from pandas import DataFrame

SpanKey = tuple[int, int, str]


def span_key(span: Span) -> SpanKey:
    """Return the start, end and label, which are equal for spans that count as the same."""
    return span.start, span.end, span.label


def counterpart(span: Span, merged: list[Span]) -> int | None:
    """Return the index of the merged span that has this span's label and overlaps it."""
    for place, other in enumerate(merged):
        if other.start < span.end and span.start < other.end and other.label == span.label:
            return place
    return None


def choices_of(answer: Review) -> dict[str, str]:
    """Return what the answer chose for the whole text, by the name of the control."""
    choices = (answer.meta or {}).get(CHOICES_KEY)
    return {name: str(one) for name, one in choices.items()} if isinstance(choices, dict) else {}


@dataclass(repr=False)
class Answers(Result):
    """Holds the answers of all annotators. Records that share an id share their text."""

    # One record for each review and annotator, with `annotator` and `spans` set.
    votes: list[Review] = field(default_factory=list)
    # What the rules or a model proposed, by review id, where that is known.
    prelabels: dict[str, Review] = field(default_factory=dict)
    # The (review id, annotator) pairs that were answered without seeing the pre-labels.
    blind: set[tuple[str, str]] = field(default_factory=set)
    # The supervisor's answers, by review id. They are final, and are not votes.
    rulings: dict[str, Review] = field(default_factory=dict)
    # What was not counted or was corrected, such as "skipped" or "drafts", and how often.
    notes: Counter[str] = field(default_factory=Counter)
    # The (review id, annotator) pairs whose answer someone else edited.
    edited: set[tuple[str, str]] = field(default_factory=set)
    # By annotator: the first round that they answered in, and when they first answered elsewhere.
    round_ids: dict[str, str] = field(default_factory=dict)
    started: dict[str, str] = field(default_factory=dict)
    # The records that rules or a model made, by the source's name. They are never votes.
    sources: dict[str, list[Review]] = field(default_factory=dict)

    def to_frame(self, per: str = "span") -> "DataFrame":
        """Return the `votes`, as `Review.to_frame` does."""
        return Review.tabulate(self.votes, per)

    def random_part(self) -> "Answers":
        """Return a copy without the answers to reviews that a model chose."""
        return replace(
            self,
            votes=[vote for vote in self.votes if not is_chosen(vote)],
            rulings={key: one for key, one in self.rulings.items() if not is_chosen(one)},
        )
