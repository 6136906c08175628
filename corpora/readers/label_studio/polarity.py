"""Moves polarity from spans, where Label Studio shows it, to the record's links.

Each link takes the polarity on the relation itself, else its Opinion's, else its target's unless
that is `conflict`. That is all on a round's page, which shows every span's polarity.

Other pages, such as that of version 1, show a polarity only while its span is selected. There, a
correction at one end of a pre-filled link holds for the other, and a target without a polarity
takes its links'.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import cast

from goldspan.corpora.record import Link, Polarity, Span

_WORDS: dict[Polarity, str] = {
    "positive": "positive pos + +1 positiv positif positivo",
    "negative": "negative neg - -1 negativ négatif negativo",
    "neutral": "neutral neu neut neutre neutro",
    "conflict": "conflict mixed",
}
_POLARITIES = {word: polarity for polarity, words in _WORDS.items() for word in words.split()}
_NAMED_ENTITIES = ("Person", "Movie")
_DEGREE = re.compile(r"^(?:very|strongly|slightly|somewhat|weakly)[ _-]")
_JOINED = re.compile(rf"(.+) \(({'|'.join(_WORDS)})\)")


def join_label(label: str, polarity: Polarity | None) -> str:
    """Return the label that a round's page has for a span, such as `Feature (negative)`."""
    return f"{label} ({polarity})" if polarity else label


@lru_cache(maxsize=1024)
def split_label(joined: str) -> tuple[str, Polarity | None]:
    """Undo `join_label`."""
    found = _JOINED.fullmatch(joined)
    return (found[1], cast(Polarity, found[2])) if found else (joined, None)


@lru_cache(maxsize=1024)
def polarity_of(word: str) -> Polarity | None:
    """Return the polarity that a label or a choice names, such as `NEG` or `Very positive`."""
    return _POLARITIES.get(word) or _POLARITIES.get(_DEGREE.sub("", word.strip().casefold()))


def overall_polarity(polarities: Collection[Polarity]) -> Polarity:
    """Combine polarities: neutral gives way, and positive with negative is a conflict."""
    judged = set(polarities) - {"neutral"} or set(polarities)
    return min(judged) if len(judged) == 1 else "conflict"


def is_opinion(label: str) -> bool:
    """Say whether a label is Opinion, in any letter case."""
    return label.casefold() == "opinion"


@dataclass(slots=True)
class _SpanPolarity:
    """The polarity that a span was submitted with, and the one that it was pre-filled with."""

    submitted: Polarity | None
    prefilled: Polarity | None

    @property
    def corrected(self) -> bool:
        """Say whether the annotator changed the pre-filled polarity."""
        return self.submitted != self.prefilled


def link_spans(
    spans: Sequence[Span],
    prefilled: Mapping[int, Polarity | None] | None,
    relations: Mapping[int, Mapping[int, Polarity | None]],
) -> list[Link]:
    """Make the links, and move each Opinion's polarity to them and on to targets that need it.

    `relations[opinion][target]` is the polarity on the relation itself, which outweighs the spans'.
    `prefilled` is None where the page showed every polarity, so that no target's may change.
    """
    shown = prefilled is None
    if prefilled is None:
        prefilled = {at: span.polarity for at, span in enumerate(spans)}
    links: list[Link] = []
    updated: set[int] = set()
    for at, span in enumerate(spans):
        if not is_opinion(span.label):
            continue
        opinion, span.polarity = _SpanPolarity(span.polarity, prefilled.get(at)), None
        if opinion.submitted and at not in relations:
            links.append(Link(None, at, opinion.submitted))
        for target_at, stated in sorted(relations.get(at, {}).items()):
            target = _SpanPolarity(spans[target_at].polarity, prefilled.get(target_at))
            links.append(Link(target_at, at, stated or _link_polarity(opinion, target)))
            if target.submitted is None:
                is_aspect = spans[target_at].label not in _NAMED_ENTITIES
                follows = bool(stated or (opinion.submitted and is_aspect))
            else:
                follows = _is_outdated(target, opinion)
            if follows and not shown:
                updated.add(target_at)
    for target_at in updated:
        own = [link.polarity for link in links if link.target == target_at and link.polarity]
        spans[target_at].polarity = overall_polarity(own)
    return links


def _link_polarity(opinion: _SpanPolarity, target: _SpanPolarity) -> Polarity | None:
    """Return the Opinion's polarity, unless it has none or only the target was corrected."""
    definite = None if target.submitted == "conflict" else target.submitted
    if opinion.submitted is None:
        return definite
    were_alike = target.prefilled in (opinion.prefilled, None)
    if were_alike and target.corrected and not opinion.corrected:
        return definite or opinion.submitted
    return opinion.submitted


def _is_outdated(target: _SpanPolarity, opinion: _SpanPolarity) -> bool:
    """Tell whether the target was left as pre-filled, against an Opinion that was corrected."""
    differ = opinion.submitted not in (None, target.submitted)
    return differ and opinion.corrected and not target.corrected
