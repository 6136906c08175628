"""Says which of a tagger's errors to fix first."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from goldspan.corpora.scoring.spans import Score
from goldspan.corpora.scripts import isolate
from goldspan.train.tagger.evaluation import Evaluation

from .evaluation_examples import Example, Kind
from .wording import plural

OUTCOME_NAMES = {
    "correct": "correct",
    "missed": "missed",
    "spurious": "spurious",
    "boundary": "wrong boundary",
    "type": "wrong label",
}
_SPAN_FIXES, _WORDS = 3, 3


class Finding(NamedTuple):
    """Describes one kind of error, and what may be done about it."""

    kind: Kind
    title: str
    advice: str


def describe_kind(kind: Kind) -> str:
    """Name a kind of example, for a heading.

    >>> describe_kind(("span", "Feature", "boundary"))
    'Feature spans with a wrong boundary'
    """
    topic, name, outcome = kind
    if topic == "polarity":
        return f"{name.capitalize()} spans read as {outcome}"
    things = {"span": "{} spans", "category": "category {}", "link": "links"}[topic]
    things = things.format(isolate(name))
    if outcome in ("correct", "missed", "spurious"):
        return f"{outcome.capitalize()} {things}"
    phrase = f"{things} with a {OUTCOME_NAMES.get(outcome, 'wrong polarity')}"
    return phrase if topic == "span" else phrase[0].upper() + phrase[1:]


def find_fixes(result: Evaluation, examples: Mapping[Kind, list[Example]]) -> Iterator[Finding]:
    """Yield the span errors that cost most F1, and then the commonest error of each other topic."""
    micro = result.scores.micro
    errors = {kind: len(each) for kind, each in examples.items() if each and _is_error(kind)}
    f1s = {kind: _f1_without(micro, kind[2], n) for kind, n in errors.items() if kind[0] == "span"}
    for kind in sorted(f1s, key=lambda kind: -f1s[kind])[:_SPAN_FIXES]:
        repeats = Counter(each.words[0] or each.words[1] for each in examples[kind])
        words = [f"“{isolate(word)}”" for word, count in repeats.most_common(_WORDS) if count > 1]
        often = f" The commonest: {', '.join(words)}." if words else ""
        advice = _span_advice(kind[2], examples[kind])
        yield Finding(
            kind, describe_kind(kind), f"Without them, F1 would be {f1s[kind]:.2f}.{often} {advice}"
        )
    for topic, noun in (("polarity", "polarity"), ("link", "links"), ("category", "categories")):
        counts = {kind: count for kind, count in errors.items() if kind[0] == topic}
        if counts and (topic != "category" or result.scores.categories):
            kind, total = max(counts, key=counts.__getitem__), plural(sum(counts.values()), "error")
            rank = f"the commonest of {total}" if len(counts) > 1 else "the only kind of error"
            yield Finding(kind, describe_kind(kind), f"This is {rank} in {noun}.")


def _is_error(kind: Kind) -> bool:
    topic, name, outcome = kind
    # Polarity is scored in three classes.
    return name not in (outcome, "conflict") if topic == "polarity" else outcome != "correct"


def _f1_without(micro: Score, outcome: str, count: int) -> float:
    """Return what micro F1 would be if `count` errors with this outcome were put right."""
    correct = micro.correct + count * (outcome != "spurious")
    predicted = micro.predicted + count * {"missed": 1, "spurious": -1}.get(outcome, 0)
    return Score.of(correct, micro.gold, predicted).f1


def _span_advice(outcome: str, examples: list[Example]) -> str:
    if outcome == "missed":
        return "Train on more reviews that mark such spans, or add a rule for them."
    if outcome == "spurious":
        return (
            "If they look right, the gold lacks them. If not, train on reviews that leave them out."
        )
    pairs = [each.spans for each in examples]
    if outcome == "type":
        [(rival, _)] = Counter(found.label for _, found in pairs).most_common(1)
        return f"Check that the gold tells them from {isolate(rival)}, their commonest wrong label."
    shorter = sum(found.end - found.start < gold.end - gold.start for gold, found in pairs)
    side, count = max(("shorter", shorter), ("longer", len(pairs) - shorter), key=lambda e: e[1])
    return (
        f"The predicted span is {side} in {count / len(pairs):.0%}. "
        "Settle where such spans start and end, and train on reviews that follow it."
    )
