"""Sorts a tagger's errors by kind, each with the passage that shows it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from goldspan.corpora import Review, Span
from goldspan.corpora.categories import category_pairs
from goldspan.corpora.mentions import normal_term, quote_bounds
from goldspan.corpora.scoring.polarity import NO_POLARITY, link_triplets
from goldspan.corpora.scoring.spans import distinct_spans
from goldspan.corpora.scripts import isolate
from goldspan.train.tagger.evaluation import Comparison

from .highlight import SIGNS
from .passages import Passage

_WIDTH = 240


class Example(NamedTuple):
    """Holds one error, or one right answer."""

    gold: Review
    predicted: Review
    # The spans to look at. There are none if it is about the review's categories.
    spans: Sequence[Span]
    note: str
    # The gold's words and the tagger's, by which repeats are counted.
    words: tuple[str, str] = ("", "")

    def passage(self) -> Passage:
        """Return the sentence of its spans, as the gold and the tagger marked it."""
        text, sides = self.gold.text, {"Gold": self.gold, "Predicted": self.predicted}
        if not self.spans:
            given = (f"{name}: {_categories(side)}." for name, side in sides.items())
            return Passage(self.gold.id, text, {"": ()}, note=" ".join([self.note, *given]))
        start, end = min(s.start for s in self.spans), max(s.end for s in self.spans)
        low, high = quote_bounds(text, start, end, _WIDTH)
        marked = self.gold.marked or ()
        readings = {
            name: [
                s for s in side.spans or () if s.start < high and low < s.end and s.label in marked
            ]
            for name, side in sides.items()
        }
        faded = [span for spans in readings.values() for span in spans if span not in self.spans]
        return Passage(
            self.gold.id, text, readings, (low, high), self.note, "", self.gold.language, faded
        )


# A topic and two names: ("span", label, outcome), ("polarity", gold, predicted),
# ("category", category, outcome) or ("link", "", outcome).
Kind = tuple[str, str, str]
_Found = Iterator[tuple[Kind, Example]]


def find_examples(
    comparisons: Sequence[Comparison], *, polarity: bool, links: bool
) -> defaultdict[Kind, list[Example]]:
    """Group the examples by kind. In each, one of every wording comes first, by its frequency.

    If `polarity` and `links` count, they are those given to the gold spans, if any were.
    """
    found: defaultdict[Kind, list[Example]] = defaultdict(list)
    whole = any(link.target is None for each in comparisons for link in each.gold.links or ())
    for each in comparisons:
        parts = [_spans(each), _category_errors(each.gold, each.predicted)]
        judged = each.on_gold_spans or each.predicted
        parts += [_polarities(each.gold, judged)] if polarity else []
        parts += [_link_errors(each.gold, judged, whole)] if links else []
        for part in parts:
            for kind, example in part:
                found[kind].append(example)
    return defaultdict(list, {kind: _varied(examples) for kind, examples in found.items()})


def _varied(examples: list[Example]) -> list[Example]:
    alike: defaultdict[tuple[str, str], list[Example]] = defaultdict(list)
    for each in examples:
        alike[each.words].append(each)
    groups = sorted(alike.values(), key=len, reverse=True)
    return [group[0] for group in groups] + [each for group in groups for each in group[1:]]


def _spans(comparison: Comparison) -> _Found:
    gold, predicted = comparison.gold, comparison.predicted
    wanted, found = (distinct_spans(each, gold.marked) for each in (gold, predicted))
    right = [("correct", span, found[key]) for key, span in wanted.items() if key in found]
    cases: list[tuple[str, Span | None, Span | None]] = [*comparison.errors, *right]
    for kind, *pair in cases:
        spans = [span for span in pair if span]
        first, last = spans[0], spans[-1]
        sure = f", with confidence {last.confidence:.2f}" if pair[1] and last.confidence else ""
        note = {
            "correct": "Found {0}.",
            "missed": "Did not mark {0}.",
            "boundary": "Marked {1} for {0}{3}.",
            "type": "Took {1} for {2}{3}.",
            "spurious": "Marked {1}{3}.",
        }[kind].format(_quoted(gold, first), _quoted(gold, last), isolate(last.label), sure)
        one, other = (normal_term(gold.text[s.start : s.end]) if s else "" for s in pair)
        yield ("span", first.label, kind), Example(gold, predicted, spans, note, (one, other))


def _polarities(gold: Review, judged: Review) -> _Found:
    found = distinct_spans(judged, gold.marked)
    for key, span in distinct_spans(gold, gold.marked).items():
        if span.polarity and key in found:
            guess = found[key].polarity or NO_POLARITY
            note = f"Read {_quoted(gold, span)} as {guess}"
            note += "." if guess == span.polarity else f", not {span.polarity}."
            yield (
                ("polarity", span.polarity, guess),
                Example(gold, judged, [span, found[key]], note),
            )


def _link_errors(gold: Review, judged: Review, whole: bool) -> _Found:
    """Yield the errors in links. Those to the whole count only if the gold has some."""
    if gold.links is None:
        return
    wanted, found = (dict(sorted(link_triplets(each), key=str)) for each in (gold, judged))
    for pair in wanted | found:
        target, opinion = pair
        if pair not in found:
            kind, note = "missed", "Did not link {} to {}."
        elif pair not in wanted and (whole if target is None else target[2] in (gold.marked or ())):
            kind, note = "spurious", "Linked {} to {}."
        elif wanted.get(pair) and wanted[pair] != found[pair]:
            kind, note = "polarity", f"Read {{}} of {{}} as {found[pair]}, not {wanted[pair]}."
        else:
            continue
        ends = (opinion, target and target[:2])
        spans = [s for each in (gold, judged) for s in each.spans or () if (s.start, s.end) in ends]
        names = (f"“{isolate(gold.text[slice(*end)])}”" if end else "the whole" for end in ends)
        yield ("link", "", kind), Example(gold, judged, spans, note.format(*names))


def _category_errors(gold: Review, predicted: Review) -> _Found:
    if (pairs := category_pairs(gold)) is None:
        return
    offered = category_pairs(predicted) or []
    wanted, found = dict(pairs), dict(offered)
    for name in wanted | found:
        truth, guess = ({pair for pair in side if pair[0] == name} for side in (pairs, offered))
        if name not in found:
            kind, note = "missed", "Missed {}."
        elif name not in wanted:
            kind, note = "spurious", "Gave {}."
        elif wanted[name] and truth != guess:
            kind, note = "polarity", "Gave {} another polarity."
        else:
            continue
        yield ("category", name, kind), Example(gold, predicted, (), note.format(isolate(name)))


def _categories(review: Review) -> str:
    pairs = category_pairs(review) or ()
    return ", ".join(isolate(name) + SIGNS[polarity] for name, polarity in pairs) or "none"


def _quoted(review: Review, span: Span) -> str:
    return f"“{isolate(review.text[span.start : span.end])}”"
