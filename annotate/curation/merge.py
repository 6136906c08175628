"""Merges the answers to each review into one record."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import compress, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec import to_builtins
from msgspec.structs import replace

from goldspan.annotate.aggregation.majority import MajorityVote
from goldspan.annotate.aggregation.voting import (
    POLARITIES,
    Consensus,
    find_consensus,
    find_polarities,
)
from goldspan.annotate.alignment import Alignment, align, order_labels
from goldspan.annotate.answers import Answers, SpanKey, counterpart, span_key
from goldspan.corpora import Link, Review, Span
from goldspan.corpora.iob import resolve_overlaps
from goldspan.corpora.provenance import SOURCES_KEY, find_silver
from goldspan.corpora.readers.label_studio.results import CHOICES_KEY
from goldspan.corpora.record import Polarity
from goldspan.corpora.results import Result

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(repr=False)
class Curation(Result):
    """Holds the merged reviews, each of which is in `gold` or in `doubtful`."""

    gold: list[Review] = field(default_factory=list)
    doubtful: list[Review] = field(default_factory=list)
    # How many reviews were settled in each way: "single answer", "unanimous", "vote", "model"
    # (close calls, with `auto`) or "supervisor".
    settled: Counter[str] = field(default_factory=Counter)
    # Each annotator's span F1 against the merged spans, on the reviews that others answered too.
    reliability: dict[str, float | None] = field(default_factory=dict)
    # What was not counted or was corrected on reading, and how often.
    notes: Counter[str] = field(default_factory=Counter)
    # What stands for each e-mail address in the records, once `curate` has replaced them.
    pseudonyms: dict[str, str] = field(default_factory=dict, repr=False)

    def to_frame(self, per: str = "span") -> "DataFrame":
        """Return the `gold`, as `Review.to_frame` does."""
        return Review.tabulate(self.gold, per)


def curate_answers(answers: Answers, *, auto: bool = False) -> Curation:
    """Merge spans, polarity and links. A supervisor's ruling is final, except for overlaps.

    A review with a close call is doubtful, unless `auto` leaves such calls to the model. Rulings do
    not train the model, so adjudicating one review never casts doubt on another.
    """
    alignment = align(answers.votes)
    consensus = find_consensus(alignment)
    notes = answers.notes.copy()
    rulings = {key: _without_overlaps(each, notes) for key, each in answers.rulings.items()}
    labels = order_labels(
        {*alignment.labels, *(span.label for each in rulings.values() for span in each.spans or ())}
    )
    curation = Curation(reliability=_reliability(alignment, consensus), notes=notes)
    for merged, group, how in _merge(alignment, consensus, labels):
        if merged.id in rulings:
            how, merged = "supervisor", _with_ruling(rulings.pop(merged.id), merged, group)
        elif how == "model" and not auto:
            how = "nobody"
        _add_review(curation, merged, how, group)
    for ruling in rulings.values():
        _add_review(
            curation, _with_ruling(ruling, replace(ruling, marked=labels), []), "supervisor", []
        )
    prelabels = list(answers.prelabels.values())
    # A model's categories must not become gold where nobody has seen them.
    trusted = {
        one.id: one for one, no in zip(prelabels, find_silver(prelabels), strict=True) if not no
    }
    for review in (*curation.gold, *curation.doubtful):
        if review.aspect_categories is None and (prelabelled := trusted.get(review.id)):
            _restore_categories(review, prelabelled, notes)
    return curation


def _restore_categories(review: Review, prelabelled: Review, notes: Counter[str]) -> None:
    """Give a review the categories of its pre-labels, where nobody was asked about them."""
    review.aspect_categories = prelabelled.aspect_categories
    spans = review.spans or []
    for given in (span for span in prelabelled.spans or () if span.category):
        if (place := counterpart(given, spans)) is None:
            notes["categories of pre-labelled spans that people removed"] += 1
        else:
            spans[place].category = spans[place].category or given.category


def _merge(
    alignment: Alignment, consensus: Consensus, labels: list[str]
) -> Iterator[tuple[Review, list[Review], str]]:
    """Yield each merged review, its answers, and how it is settled."""
    polarities = find_polarities(alignment)
    weights = dict(zip(alignment.annotators, polarities.weight.tolist(), strict=True))
    close = (consensus.close | (polarities.close & consensus.kept)).tolist()
    kept, unanimous = consensus.kept.tolist(), consensus.unanimous.tolist()
    polarity, confidence = polarities.polarity.tolist(), consensus.confidence.round(3).tolist()
    limits = np.searchsorted(alignment.candidates.review, np.arange(len(alignment.bounds)))
    for answers, (first, last) in zip(
        pairwise(alignment.bounds.tolist()), pairwise(limits.tolist()), strict=True
    ):
        group, spans, majority = alignment.answers[slice(*answers)], [], MajorityVote()
        for candidate in compress(range(first, last), kept[first:last]):
            span = alignment.span(candidate)
            originals = alignment.marks.spans[alignment.marks_of(candidate)]
            span.polarity = POLARITIES[polarity[candidate]] if polarity[candidate] >= 0 else None
            span.source = _shared([each.source for each in originals])
            span.score = _shared([each.score for each in originals])
            # Where categories were asked for, leaving a span without one is a vote too.
            asked = "" if group[0].aspect_categories is not None else None
            span.category = majority.winner(each.category or asked for each in originals) or None
            span.confidence = None if unanimous[candidate] else confidence[candidate]
            spans.append(span)
        links, tied = _merge_links(group, spans, weights)
        looked = {label for each in group for label in _looked_for(each, labels)}
        meta = {
            key: value
            for key, value in (group[0].meta or {}).items()
            if key != SOURCES_KEY and all((each.meta or {}).get(key) == value for each in group)
        }
        if choices := majority.choices(group):
            meta[CHOICES_KEY] = choices
        asked_for_spans = any(each.marked != [] or each.spans for each in group)
        merged = replace(
            group[0],
            language=next((each.language for each in group if each.language), None),
            aspect_categories=majority.aspect_categories(group),
            annotator=None,
            marked=order_labels(looked | {span.label for span in spans}) or None,
            spans=spans if asked_for_spans else None,
            links=links,
            meta=meta,
        )
        if tied or majority.tied or any(close[first:last]):
            yield merged, group, "model"
        elif len(group) == 1:
            yield merged, group, "single answer"
        elif (
            majority.split or not all(unanimous[first:last]) or len(set(map(content_of, group))) > 1
        ):
            yield merged, group, "vote"
        else:
            yield merged, group, "unanimous"


def _looked_for(answer: Review, labels: list[str]) -> list[str]:
    return labels if answer.marked is None else answer.marked


def _merge_links(
    group: list[Review], spans: list[Span], weights: dict[str, float]
) -> tuple[list[Link] | None, bool]:
    """Keep the links that at least half of those who marked both ends drew. A tie is close."""
    if not any(answer.links for answer in group):
        return (None if all(answer.links is None for answer in group) else []), False
    drawn: defaultdict[tuple[int | None, int], dict[str, Polarity | None]] = defaultdict(dict)
    seen: list[set[int | None]] = []
    for answer in group:
        places = [counterpart(span, spans) for span in answer.spans or ()]
        seen.append({None, *places})
        for link in answer.links or ():
            target = None if link.target is None else places[link.target]
            opinion = places[link.opinion]
            lost = target is None and link.target is not None
            if opinion is not None and opinion != target and not lost:
                drawn[target, opinion][str(answer.annotator)] = link.polarity

    links, tied = [], False
    for (target, opinion), votes in drawn.items():
        able = sum(target in ends and opinion in ends for ends in seen)
        if 2 * len(votes) < able:
            continue
        given = [polarity for polarity in votes.values() if polarity]
        totals = {
            polarity: sum(weights[name] for name in votes if votes[name] == polarity)
            for polarity in given
        }
        links.append(Link(target, opinion, max(totals, key=totals.__getitem__, default=None)))
        leaders = Counter(given).most_common(2)
        tied |= 2 * len(votes) == able or (len(leaders) == 2 and leaders[0][1] == leaders[1][1])
    return links, tied


def _without_overlaps(ruling: Review, notes: Counter[str]) -> Review:
    """Resolve a ruling's overlaps. A dropped span's links move to its counterpart, if any."""
    given = ruling.spans or []
    spans = resolve_overlaps(given)
    if len(spans) == len(given):
        return ruling
    notes["spans of a ruling that gave way to an overlapping one"] += len(given) - len(spans)
    places = [counterpart(span, spans) for span in given]
    links: dict[tuple[int | None, int], Link] = {}
    for link in ruling.links or ():
        target, opinion = None if link.target is None else places[link.target], places[link.opinion]
        if opinion is None or opinion == target or (target is None and link.target is not None):
            notes["links of a ruling that lost an end that way"] += 1
        else:
            links.setdefault((target, opinion), Link(target, opinion, link.polarity))
    return replace(ruling, spans=spans, links=list(links.values()) or None)


def _with_ruling(ruling: Review, merged: Review, group: list[Review]) -> Review:
    voters = _voters(group)
    spans = [replace(span, votes=voters.get(span_key(span), [])) for span in ruling.spans or ()]
    marked = order_labels({*(merged.marked or ()), *(span.label for span in spans)})
    if ruling.aspect_categories is not None:
        merged = replace(merged, aspect_categories=ruling.aspect_categories)
    return replace(merged, annotator=None, marked=marked or None, spans=spans, links=ruling.links)


def _add_review(curation: Curation, review: Review, how: str, group: list[Review]) -> None:
    """Add the review to `gold` or `doubtful`, with the rejected spans in its `meta`."""
    kept = {span_key(span) for span in review.spans or ()}
    history: dict[str, Any] = {"annotators": [each.annotator for each in group], "settled_by": how}
    rejected = [
        Span(*place, votes=names)
        for place, names in sorted(_voters(group).items())
        if place not in kept
    ]
    if rejected:
        history["rejected"] = to_builtins(rejected)
    review.meta = {**(review.meta or {}), "curation": history}
    if how == "nobody":
        curation.doubtful.append(review)
    else:
        curation.gold.append(review)
        curation.settled[how] += 1


def _voters(group: list[Review]) -> dict[SpanKey, list[str]]:
    voters: dict[SpanKey, list[str]] = {}
    for answer in group:
        for span in answer.spans or ():
            voters.setdefault(span_key(span), []).append(str(answer.annotator))
    return voters


def _reliability(alignment: Alignment, consensus: Consensus) -> dict[str, float | None]:
    marks, answers = alignment.marks, len(alignment.answers)
    merged = np.bincount(alignment.candidates.review, consensus.kept, len(alignment.raters))
    shared = alignment.raters[alignment.review] > 1
    right = np.bincount(marks.answer, consensus.kept[marks.candidate], answers)
    both = np.bincount(marks.answer, minlength=answers) + merged[alignment.review]
    right, both = (np.bincount(alignment.annotator, each * shared) for each in (right, both))
    return {
        name: float(2 * right[number] / both[number]) if both[number] else None
        for number, name in enumerate(alignment.annotators)
    }


def content_of(answer: Review) -> frozenset[object]:
    """Return an answer's spans, polarities, links and categories, without their order."""
    spans = [(*span_key(span), span.polarity) for span in answer.spans or ()]
    links = [
        (link.target is not None and spans[link.target], spans[link.opinion], link.polarity)
        for link in answer.links or ()
    ]
    categories: list[object] = [(span_key(one), one.category) for one in answer.spans or ()]
    categories += [(one.category, one.polarity) for one in answer.aspect_categories or ()]
    return frozenset((*spans, *links, *categories))


def _shared(values: list[Any]) -> Any:
    return values[0] if values.count(values[0]) == len(values) else None
