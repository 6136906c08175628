"""Merges several sources' records of each review into one silver record."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import compress, pairwise

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from goldspan.annotate.alignment import Alignment, align, order_labels
from goldspan.annotate.answers import counterpart, span_key
from goldspan.corpora import GoldspanError, Link, Review, Span, score_spans
from goldspan.corpora.notes import warn
from goldspan.corpora.provenance import MERGED

from .label_model import Decision, Gold, decide
from .sources import stored_answers
from .votes import Votes


class SourceSummary(Struct):
    """Describes one source of a merge.

    It labelled `reviews`, with `spans`, of which `kept` are in the result. `coverage` is the share
    of the other sources' spans that it touches, and `gold_f1` its span F1 on the gold, if any.
    """

    name: str
    reviews: int
    spans: int
    kept: int
    coverage: float
    gold_f1: float | None


def merge_records(
    reviews: Mapping[str, Review], answers: Sequence[Review], gold: Mapping[str, Review]
) -> tuple[list[Review], list[SourceSummary]]:
    """Return `reviews` with their merged labels, and a summary of each source, the best first.

    Each answer names its source in `annotator`, and its labels in `marked`. `gold` holds people's
    records of some of the reviews. Both mappings are by id.
    """
    alignment = align(answers)
    if not len(alignment.candidates):
        raise GoldspanError("No source has marked a span, so there is nothing to merge.")
    votes = Votes(alignment)
    if (noise := list(compress(alignment.annotators, votes.is_noise))) and not votes.is_noise.all():
        warn(f"Left out {', '.join(noise)}, whose spans are hardly better than chance.")
        return merge_records(reviews, [one for one in answers if one.annotator not in noise], gold)
    checked = _check(alignment, gold)
    decision = decide(votes, checked)
    summaries = [
        SourceSummary(
            alignment.annotators[source],
            int((alignment.annotator == source).sum()),
            int(votes.marked[:, source].sum()),
            int(votes.marked[decision.kept, source].sum()),
            float(votes.coverage[source]),
            float(checked.f1[source]) if checked else None,
        )
        for source in decision.ranking.tolist()
    ]
    merged = {review.id: review for review in _merged(reviews, alignment, decision)}
    return [merged.get(key, review) for key, review in reviews.items()], summaries


def _check(alignment: Alignment, gold: Mapping[str, Review]) -> Gold | None:
    """Compare the candidates and the sources with the gold, if it has spans."""
    wanted = {(key, *span_key(span)) for key, one in gold.items() for span in one.spans or ()}
    if not wanted:
        return None
    ids = [alignment.ids[review] for review in alignment.candidates.review.tolist()]
    places = [(key, *place) for key, place in zip(ids, alignment.places, strict=True)]
    checked = [key in gold and label in (gold[key].marked or ()) for key, _, _, label in places]
    f1 = []
    for name in alignment.annotators:
        own = [one for one in alignment.answers if one.annotator == name and one.id in gold]
        # A source is not blamed for the reviews and the labels on which it abstains.
        asked = [
            replace(gold[one.id], marked=[*{*(gold[one.id].marked or ())} & {*(one.marked or ())}])
            for one in own
        ]
        f1.append(score_spans(asked, own).micro.f1)
    right = [place in wanted for place in places]
    return Gold(np.array(checked), np.array(right), np.array(f1), len(wanted))


def _merged(
    reviews: Mapping[str, Review], alignment: Alignment, decision: Decision
) -> Iterator[Review]:
    """Yield each review with the kept spans. All else comes from the best source that gives it."""
    rank = np.argsort(decision.ranking)[alignment.annotator].tolist()
    kept, confidence = decision.kept.tolist(), decision.probability.round(3).tolist()
    limits = np.searchsorted(alignment.candidates.review, np.arange(len(alignment.bounds)))
    for answers, (first, last) in zip(
        pairwise(alignment.bounds.tolist()), pairwise(limits.tolist()), strict=True
    ):
        group = [alignment.answers[at] for at in sorted(range(*answers), key=rank.__getitem__)]
        spans = [
            Span(*alignment.places[candidate], confidence=confidence[candidate])
            for candidate in compress(range(first, last), kept[first:last])
        ]
        places = [[counterpart(span, spans) for span in one.spans or ()] for one in group]
        _describe(spans, group, places)
        categories = (one.aspect_categories for one in group if one.aspect_categories is not None)
        review = reviews[group[0].id]
        yield replace(
            review,
            marked=order_labels({label for one in group for label in one.marked or ()}),
            spans=spans,
            links=_links(group, places),
            aspect_categories=next(categories, None),
            meta=(review.meta or {}) | stored_answers(group),
        )


def _describe(spans: list[Span], group: list[Review], places: list[list[int | None]]) -> None:
    """Give the merged spans their sources, polarity and category."""
    given: list[list[Span]] = [[] for _ in spans]
    for answer, own in zip(group, places, strict=True):
        for span, place in zip(answer.spans or (), own, strict=True):
            if place is not None:
                given[place].append(replace(span, source=span.source or answer.annotator))
    for span, others in zip(spans, given, strict=True):
        exact = [one.source for one in others if span_key(one) == span_key(span)]
        span.source = MERGED + "+".join(map(str, dict.fromkeys(exact)))
        span.category = next((one.category for one in others if one.category), None)
        span.polarity = next((one.polarity for one in others if one.polarity), None)
        alike = (one.score for one in others if one.polarity == span.polarity)
        span.score = next((score for score in alike if score is not None), None)


def _links(group: list[Review], places: list[list[int | None]]) -> list[Link] | None:
    """Give each Opinion the links of the best source that tied it to a kept span or the whole."""
    if all(answer.links is None for answer in group):
        return None
    links: dict[tuple[int, int | None], Link] = {}
    for answer, own in zip(group, places, strict=True):
        settled = {opinion for opinion, _ in links}
        for link in answer.links or ():
            opinion, target = own[link.opinion], None if link.target is None else own[link.target]
            lost = target is None and link.target is not None
            if opinion is not None and opinion not in settled and opinion != target and not lost:
                links.setdefault((opinion, target), Link(target, opinion, link.polarity))
    return sorted(links.values(), key=lambda link: link.opinion)
