"""Finds what the lead should hear of in a round's answers, since the editor cannot prevent it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from goldspan.corpora import Review, Span
from goldspan.corpora.readers.label_studio.polarity import is_opinion, split_label
from goldspan.corpora.readers.label_studio.tasks import ResultItem
from goldspan.corpora.scripts import has_right_to_left, inside_word, isolate, letter_start

from .accounts import role_of
from .attribution import Attribution
from .store import Round

_LONGEST_QUOTE = 40
UNSAVED = "a correction was left without Update, so the earlier answer counts"


@dataclass
class Problem:
    """Describes a flaw in one answer. The review is the `number`th on its annotator's list."""

    annotator: str
    review: str
    number: int
    problem: str


def find_problems(round_: Round, attribution: Attribution) -> list[Problem]:
    """List unsaved corrections, parts of words, overlaps and links that cannot be read."""
    problems = []
    for assignment in round_.plan.assignments:
        answers, drafts = attribution.answers[role_of(assignment)], set(assignment.drafts)
        for number, key in enumerate(assignment.reviews, 1):
            if key in answers:
                found = [UNSAVED] * (key in drafts)
                found += _flaws(
                    round_.sample[key], answers[key].result, round_.plan.links != "none"
                )
                problems += [Problem(assignment.annotator, key, number, one) for one in found]
    return problems


def _flaws(review: Review, items: list[ResultItem], links: bool) -> Iterator[str]:
    text, regions = review.text, _regions(review.text, items)

    def quote(span: Span) -> str:
        words = " ".join(text[span.start : span.end].split())
        return f"[{isolate(words[:_LONGEST_QUOTE])}{'…' * (len(words) > _LONGEST_QUOTE)}]"

    spans = sorted(regions.values(), key=lambda span: (span.start, -span.end))
    # A tokenizer has its reasons to part a word, as in `do|n't`.
    edges = {edge for span in review.spans or () for edge in (span.start, span.end)}
    for span in spans:
        if any(_parts_a_word(text, edge) for edge in {span.start, span.end} - edges):
            yield f"{quote(span)} is part of a word"
    for first, second in pairwise(spans):
        if second.start < first.end:
            yield f"{quote(first)} and {quote(second)} overlap"
    for item in items:
        if item.type == "relation" and item.from_id in regions and item.to_id in regions:
            first, second = regions[item.from_id], regions[item.to_id]
            if not links or is_opinion(first.label) == is_opinion(second.label):
                why = "it joins no Opinion to a target" if links else "this round has no links"
                yield f"the link from {quote(first)} to {quote(second)} is left out: {why}"


def _regions(text: str, items: list[ResultItem]) -> dict[object, Span]:
    """Return each region as it was drawn, but trimmed. Reading a result would merge twins."""
    regions: dict[object, Span] = {}
    for place, item in enumerate(items):
        value = item.value
        if value and value.labels and type(value.start) is type(value.end) is int:
            words = text[value.start : value.end]
            start = value.start + len(words) - len(words.lstrip())
            label = split_label(value.labels[0])[0]
            if words.strip():
                regions[item.id or (place,)] = Span(start, start + len(words.strip()), label)
    return regions


def _parts_a_word(text: str, at: int) -> bool:
    # Arabic and Hebrew join words such as "and" to the next one.
    if has_right_to_left(text[at - 1 : at + 1]):
        return letter_start(text, at) < at
    return inside_word(text, at)
