"""Scores rules, taggers and language models against the answers that people gave blind."""

from collections import Counter, defaultdict
from collections.abc import Mapping

import numpy as np
from msgspec import Struct

from goldspan.annotate.alignment import order_labels
from goldspan.annotate.answers import Answers
from goldspan.annotate.merging.sources import source_answers
from goldspan.annotate.selection_source import is_chosen
from goldspan.corpora import Review
from goldspan.corpora.provenance import SOURCES_KEY, by_model
from goldspan.corpora.scoring.spans import distinct_spans

from .bootstrap import Estimate, ratios


class SourceAccuracy(Struct):
    """Scores one source against the blind `answers` to `reviews`. `labels` has each label's F1.

    `part` is "random", or "chosen" for the reviews that were picked for being hard.
    """

    name: str
    part: str
    reviews: int
    answers: int
    precision: Estimate
    recall: Estimate
    f1: Estimate
    labels: dict[str, Estimate]


def score_sources(answers: Answers, seed: int) -> list[SourceAccuracy]:
    """Score the sources among the inputs, and those behind merged pre-labels, the best first.

    People keep much of what they are shown, so only answers given without pre-labels count. Each
    is compared by itself, as two people's answers are.
    """
    scores = [_score(*key, pairs, seed) for key, pairs in blind_pairs(answers).items()]
    return sorted(scores, key=lambda one: (one.part != "random", -(one.f1.value or 0)))


def blind_pairs(answers: Answers) -> dict[tuple[str, str], list[tuple[Review, Review]]]:
    """Pair each blind answer with each source's record of its text, by the source and the part."""
    blind: dict[str, list[Review]] = {"random": [], "chosen": []}
    for vote in answers.votes:
        unaided = vote.id not in answers.prelabels and not any(map(by_model, vote.spans or ()))
        if unaided or (vote.id, vote.annotator) in answers.blind:
            blind["chosen" if is_chosen(vote) else "random"].append(vote)
    sources = _by_text(answers)
    return {
        (name, part): pairs
        for part, votes in blind.items()
        for name, records in sources.items()
        if (pairs := [(vote, records[vote.text]) for vote in votes if vote.text in records])
    }


def _by_text(answers: Answers) -> Mapping[str, dict[str, Review]]:
    """Return each source's records by their text. A merge brings its own sources along."""
    merged = [one for one in answers.prelabels.values() if SOURCES_KEY in (one.meta or {})]
    texts = {vote.text for vote in answers.votes}
    sources: defaultdict[str, dict[str, Review]] = defaultdict(dict)
    for name, records in (("pre-labels", merged), *answers.sources.items()):
        for record in (one for one in records if one.text in texts):
            sources[name][record.text] = record
            for inner, own in source_answers(record).items():
                sources[inner].setdefault(record.text, own)
    return sources


def _score(name: str, part: str, pairs: list[tuple[Review, Review]], seed: int) -> SourceAccuracy:
    """Compare on the labels that both the person and the source looked for."""
    counts: defaultdict[str, Counter[tuple[int, str]]] = defaultdict(Counter)
    for vote, record in pairs:
        found, wanted = distinct_spans(record, vote.marked), distinct_spans(vote, record.marked)
        for kind, keys in enumerate((found.keys() & wanted.keys(), found, wanted)):
            counts[vote.id].update((kind, label) for _, _, label in keys)
    labels = order_labels({label for tally in counts.values() for _, label in tally})
    right, proposed, given = (
        np.array([[tally[kind, label] for label in labels] for tally in counts.values()])
        for kind in range(3)
    )
    hits, both = right.sum(1), proposed + given
    precision, recall, f1, *by_label = ratios(
        np.column_stack((hits, hits, 2 * hits, 2 * right)),
        np.column_stack((proposed.sum(1), given.sum(1), both.sum(1), both)),
        seed,
    )
    each = dict(zip(labels, by_label, strict=True))
    return SourceAccuracy(name, part, len(counts), len(pairs), precision, recall, f1, each)
