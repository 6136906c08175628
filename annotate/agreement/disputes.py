"""Finds the passages and phrases on which annotators disagreed most."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from goldspan.annotate.alignment import Alignment
from goldspan.annotate.answers import span_key
from goldspan.annotate.arrays import Floats, Indexes
from goldspan.corpora import Review, Span
from goldspan.corpora.record import Polarity

_PASSAGES, _PASSAGE_TOKENS = 10, 40
_PHRASES, _PHRASE_LENGTH = 5, 40
_Spans = frozenset[tuple[int, int, str, Polarity | None]]


class Reading(Struct):
    """Holds the spans that some annotators gave a passage. Offsets are into the passage."""

    annotators: list[str]
    spans: list[Span]


class DisputedPassage(Struct):
    """Holds a disputed passage, its readings, and the spans that all of them share."""

    review: str
    start: int
    text: str
    readings: list[Reading]
    agreed: list[Span]


class Place(NamedTuple):
    """Locates characters `start:end` of an alignment's review number `review`."""

    review: int
    start: int
    end: int


def sentence_pieces(alignment: Alignment) -> tuple[list[Place], Indexes]:
    """List the sentences in which spans start, and give each candidate's. Long ones are cut up."""
    candidates, tokens = alignment.candidates, alignment.tokens
    opening = tokens.sentence_bounds[tokens.sentence[candidates.first]]
    opening += (candidates.first - opening) // _PASSAGE_TOKENS * _PASSAGE_TOKENS
    first, piece = np.unique(opening, return_inverse=True)
    last = np.minimum(first + _PASSAGE_TOKENS, tokens.sentence_bounds[tokens.sentence[first] + 1])
    np.maximum.at(last, piece, candidates.last)
    columns = (tokens.text[first], tokens.start[first], tokens.end[last - 1])
    return [Place(*row) for row in np.column_stack(columns).tolist()], piece


def disputed_passages(alignment: Alignment) -> list[DisputedPassage]:
    """Return the most disputed sentences, at most one per review."""
    places, piece = sentence_pieces(alignment)
    scores = np.bincount(piece, disagreement(alignment))
    chosen: dict[int, DisputedPassage] = {}
    for each in np.argsort(-scores, kind="stable"):
        if len(chosen) == _PASSAGES or scores[each] == 0:
            break
        review, start, end = places[each]
        if review not in chosen:
            answers = alignment.answers[alignment.bounds[review] : alignment.bounds[review + 1]]
            chosen[review] = read_passage(answers, start, end, label_only)
    return list(chosen.values())


def disputed_phrases(alignment: Alignment) -> dict[str, list[str]]:
    """Return each label's most disputed phrases, among those disputed more than once."""
    candidates, tokens, shares = alignment.candidates, alignment.tokens, disagreement(alignment)
    starts, ends = tokens.start[candidates.first], tokens.end[candidates.last - 1]
    phrases = {}
    for number, label in enumerate(alignment.labels):
        rows = (shares > 0) & (candidates.label == number) & (ends - starts <= _PHRASE_LENGTH)
        places = np.column_stack((candidates.review, starts, ends))[rows].tolist()
        found: defaultdict[str, list[tuple[float, str]]] = defaultdict(list)
        for (review, start, end), weight in zip(places, shares[rows].tolist(), strict=True):
            phrase = " ".join(tokens.texts[review][start:end].split())
            found[normal_phrase(phrase)].append((weight, phrase))
        repeated = [each for each in found.values() if len(each) > 1]
        repeated.sort(key=lambda each: -sum(weight for weight, _ in each))
        phrases[label] = [max(each)[1] for each in repeated[:_PHRASES]]
    return phrases


def normal_phrase(phrase: str) -> str:
    """Spell a phrase in one way, whatever its case and spacing."""
    return " ".join(phrase.lower().split())


def disagreement(alignment: Alignment) -> Floats:
    """Return, for each candidate, the share of pairs in which only one of the two marked it."""
    votes, raters = alignment.candidates.votes, alignment.raters[alignment.candidates.review]
    shares: Floats = 2.0 * votes * (raters - votes) / np.maximum(raters * (raters - 1), 1)
    return shares


def label_only(span: Span) -> Span:
    """Return a span with nothing but its edges and label."""
    return Span(span.start, span.end, span.label)


def read_passage(
    answers: Sequence[Review], start: int, end: int, compared: Callable[[Span], Span]
) -> DisputedPassage:
    """Group the answers to one review by their spans in `start:end`, the commonest reading first.

    `compared` reduces a span to the label and polarity that readings are told apart by.
    """
    readers: dict[_Spans, list[str]] = {}
    for answer in answers:
        inside = (compared(s) for s in answer.spans or () if s.start < end and start < s.end)
        keys = frozenset(
            (max(s.start, start) - start, min(s.end, end) - start, s.label, s.polarity)
            for s in inside
        )
        readers.setdefault(keys, []).append(str(answer.annotator))

    def spans(keys: _Spans) -> list[Span]:
        return sorted((Span(*key) for key in keys), key=span_key)

    ranked = sorted(readers.items(), key=lambda each: -len(each[1]))
    readings = [Reading(names, spans(keys)) for keys, names in ranked]
    agreed = spans(frozenset.intersection(*readers))
    return DisputedPassage(answers[0].id, start, answers[0].text[start:end], readings, agreed)
