"""Makes examples for a user's rare labels, from their descriptions in the schema.

A few gold spans do not teach a tagger what Food is. So copies of gold sentences get other nouns
that fit the label's description in place of a span (mention replacement).
"""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import cycle, islice

import numpy as np

from goldspan.corpora import Review, Span
from goldspan.corpora.mentions import quote_bounds
from goldspan.corpora.record import DEFAULT_LABELS
from goldspan.corpora.schema import Definition
from goldspan.syntax import analyse
from goldspan.train.aspects.similarity import english

from .embedders import WORDS, embed
from .matcher import Matcher
from .topics import NAMES_WHOLE

# A label gets at most the first number of sentences, and none once it has the second of spans.
_MOST_SWAPS, _ENOUGH_SPANS = 25, 50
_COMMON_WORDS, _LONGEST_SENTENCE = 20_000, 400
# Some labels say what a span does, as Complaint does, and no noun stands for them. A label is
# about things if this share of its gold spans is this near to its description, and to no other.
_LEAST_SHARE, _LEAST_COSINE = 0.5, 0.2


def swap_terms(reviews: Sequence[Review], labels: Mapping[str, Definition]) -> list[Review]:
    """Return new sentences for those of a schema's `labels` that the English `reviews` have rarely.

    There are none unless the schema has several labels of its own for what is judged.
    """
    own = {n: each for n, each in labels.items() if n.title() not in (*DEFAULT_LABELS, "Other")}
    marks = [
        (review, span) for review in reviews for span in review.spans or () if span.label in own
    ]
    counts = Counter(span.label for _, span in marks)
    if len(own) < 2 or min(counts.values(), default=_ENOUGH_SPANS) >= _ENOUGH_SPANS:
        return []
    if not (matcher := Matcher(own)).in_english:
        return []
    nearness = matcher.nearness(embed([r.text[s.start : s.end] for r, s in marks], WORDS))
    fitting = Counter(
        span.label
        for (_, span), row in zip(marks, nearness, strict=True)
        if matcher.names[row.argmax()] == span.label and row.max() >= _LEAST_COSINE
    )
    things = [name for name in own if 0 < _LEAST_SHARE * counts[name] <= fitting[name]]
    frames = [(review, span) for review, span in marks if span.label in things]
    rng = random.Random(0)
    return [
        _swapped(*rng.choice(frames), name, term, f"swap/{name}/{number}")
        for name, terms in _nouns(matcher, things).items()
        for number, term in enumerate(
            islice(
                cycle([*own[name].examples, *terms]),
                min(_MOST_SWAPS, max(_ENOUGH_SPANS - counts[name], 0)),
            )
        )
    ]


def _nouns(matcher: Matcher, names: list[str]) -> dict[str, list[str]]:
    """List the common nouns that are nearest to each of `names`, and nearer than to the others."""
    common = islice(english().rows, _COMMON_WORDS)
    words = [word for word in common if word.isalpha() and not NAMES_WHOLE.search(word)]
    nearness = matcher.nearness(embed(words, WORDS))
    found = {}
    for name in names:
        column = matcher.names.index(name)
        rows = np.argsort(-nearness[:, column], kind="stable")[: 3 * _MOST_SWAPS]
        near = [words[row] for row in rows if nearness[row].argmax() == column]
        tables = analyse(near).tables()
        found[name] = [w for w, t in zip(near, tables, strict=True) if t.pos[-1].startswith("NN")]
    return found


def _swapped(review: Review, old: Span, label: str, term: str, id: str) -> Review:
    """Return the sentence of the span `old`, with `term` as a span of `label` in its place."""
    text, spans = review.text, review.spans or []
    low, high = quote_bounds(text, old.start, old.end, _LONGEST_SENTENCE)
    inside = [span for span in spans if span.start < high and span.end > low]
    low, high = min(low, *(s.start for s in inside)), max(high, *(s.end for s in inside))
    shift = len(term) - (old.end - old.start) - low
    moved = [Span(s.start - low, s.end - low, s.label) for s in inside if s.end <= old.start]
    moved.append(Span(old.start - low, old.end + shift, label))
    moved += [Span(s.start + shift, s.end + shift, s.label) for s in inside if s.start >= old.end]
    sentence = text[low : old.start] + term + text[old.end : high]
    return Review(id=id, text=sentence, spans=moved, marked=review.marked, language="en")
