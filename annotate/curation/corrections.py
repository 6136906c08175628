"""Puts a round's merged answers back into the corpus that its reviews came from."""

from collections import Counter
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace

from goldspan.annotate.answers import span_key
from goldspan.annotate.label_studio.results import to_result
from goldspan.annotate.rounds.prelabels import as_prefilled
from goldspan.annotate.rounds.store import Round, RoundPlan
from goldspan.annotate.selection_source import UNCERTAIN
from goldspan.corpora import Link, Review, Span
from goldspan.corpora.provenance import by_model
from goldspan.corpora.readers.label_studio.results import with_result
from goldspan.corpora.readers.label_studio.tasks import ResultItem
from goldspan.corpora.results import Result

from .merge import Curation, content_of

# In the `meta` of a review that people looked at again: who did, and how it was settled.
RECHECK_KEY = "recheck"


@dataclass(repr=False)
class Corrections(Result):
    """Counts what became of the round's reviews. Only the corrected ones have other spans."""

    corrected: int = 0
    confirmed: int = 0
    unanswered: int = 0
    doubtful: int = 0
    # The corpus no longer has the spans that people were asked about.
    changed_since: int = 0
    not_in_corpus: int = 0


def correct(corpus: list[Review], round_: Round, curation: Curation) -> Corrections:
    """Apply the round's answers to `corpus` in place. Reviews match by text, and copies by id."""
    copies: dict[str, dict[str, int]] = {}
    for place, review in enumerate(corpus):
        copies.setdefault(review.text, {})[review.id] = place
    settled = {review.id: review for review in curation.gold}
    doubtful = {review.id for review in curation.doubtful}
    own_spans, counts = round_.plan.settings.draw != UNCERTAIN, Corrections()
    categories = round_.plan.schema.categories
    for key, sent in round_.sample.items():
        places = copies.get(sent.text)
        if not places:
            counts.not_in_corpus += 1
        elif key not in settled:
            counts.doubtful += key in doubtful
            counts.unanswered += key not in doubtful
        else:
            place = places.get(key, min(places.values()))
            review, answer = corpus[place], _with_overlaps(settled[key])
            shown = _as_shown(review, round_.plan)
            given = content_of(answer if categories else without_categories(answer))
            if review.spans is not None and shown == given:
                counts.confirmed += 1
            elif own_spans and shown != _as_shown(sent, round_.plan):
                counts.changed_since += 1
                continue
            else:
                counts.corrected += 1
                if round_.plan.links == "none":
                    answer = replace(answer, links=_links_kept(review, answer))
                review = _corrected(review, answer, categories=bool(categories))
            history = (answer.meta or {})["curation"]
            # A model's span that people kept is theirs now.
            spans = review.spans and [
                replace(span, votes=history["annotators"]) if by_model(span) else span
                for span in review.spans
            ]
            meta = (review.meta or {}) | {RECHECK_KEY: history}
            corpus[place] = replace(review, spans=spans, meta=meta)
    return counts


def _as_shown(review: Review, plan: RoundPlan) -> frozenset[object]:
    """Return the content that would come back from an annotator who changed nothing."""
    categories = plan.schema.categories
    result = to_result(as_prefilled(review, plan.links), categories)
    items = msgspec.convert(result, list[ResultItem])
    return content_of(with_result(review, items, Counter(), categories=bool(categories)))


def _links_kept(review: Review, answer: Review) -> list[Link] | None:
    """Return the review's links between spans that the answer kept, with the answer's indexes."""
    places = {span_key(span): at for at, span in enumerate(answer.spans or ())}
    new: dict[int | None, int | None] = {None: None}
    new |= {
        at: places[span_key(s)] for at, s in enumerate(review.spans or ()) if span_key(s) in places
    }
    return review.links and [
        Link(new[link.target], opinion, link.polarity)
        for link in review.links
        if link.target in new and (opinion := new.get(link.opinion)) is not None
    ]


def without_categories(review: Review) -> Review:
    """Return the review with no category, of a span or of the text."""
    spans = review.spans and [replace(span, category=None) for span in review.spans]
    return replace(review, spans=spans, aspect_categories=None)


def _with_overlaps(merged: Review) -> Review:
    """Restore the nested spans that merging dropped although every annotator kept them."""
    history = (merged.meta or {})["curation"]
    if history["settled_by"] == "supervisor":
        return merged
    rejected = msgspec.convert(history.get("rejected", []), list[Span])
    inner = [span for span in rejected if span.votes == history["annotators"]]
    return replace(merged, spans=[*(merged.spans or ()), *inner])


def _corrected(review: Review, answer: Review, *, categories: bool) -> Review:
    """Give a review the answer's spans. A span that stays keeps its source, votes and the like."""
    known = {span_key(span): span for span in review.spans or ()}
    spans = []
    for span in answer.spans or ():
        old = known.get(span_key(span), span)
        category = (span if categories else old).category
        spans.append(replace(old, polarity=span.polarity or old.polarity, category=category))
    if categories:
        review = replace(review, aspect_categories=answer.aspect_categories)
    marked = review.marked and answer.marked if review.spans is not None else answer.marked
    return replace(review, spans=spans, links=answer.links, marked=marked)
