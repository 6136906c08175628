"""Which of the marked spans to keep, with which polarity, and which of those calls are close."""

from dataclasses import dataclass
from typing import get_args

import numpy as np

from ..corpora.record import Polarity
from .alignment import Alignment
from .annotator_model import span_probabilities
from .arrays import Floats, Indexes, Mask, expand, tabulate

POLARITIES: tuple[Polarity, ...] = get_args(Polarity)

# Errors are learnt from disputes. With this many, the model and the show of hands count the same.
_EVEN_TRUST_AT = 50
_SURE, _UNSURE, _PLAUSIBLE = 0.95, 0.8, 0.25
# In log odds. One careful person's vote is worth about 2.8.
_CLEAR_POLARITY_LEAD = 1.0
_POLARITY_PRIOR, _CAREFUL_ACCURACY = 20.0, 0.85


@dataclass(frozen=True)
class Consensus:
    """One entry for each candidate. The kept ones never overlap."""

    kept: Mask
    confidence: Floats
    unanimous: Mask
    close: Mask


@dataclass(frozen=True)
class PolarityConsensus:
    """`polarity` indexes POLARITIES for each candidate, or is -1. `weight` is per annotator."""

    polarity: Indexes
    close: Mask
    weight: Floats


def find_consensus(alignment: Alignment) -> Consensus:
    candidates = alignment.candidates
    voters = np.zeros((len(alignment.raters), len(alignment.labels)))
    np.add.at(voters, alignment.review, alignment.looked)
    share = candidates.votes / voters[candidates.review, candidates.label]
    unanimous = share == 1
    if unanimous.all():
        probability, trust = share, 0.0
    else:
        disputes = int((~unanimous).sum())
        probability, trust = span_probabilities(alignment), disputes / (disputes + _EVEN_TRUST_AT)
    confidence = np.where(unanimous, 1, trust * probability + (1 - trust) * share)

    # Most people saw something here, though they may differ on its label or its edges.
    owner, token = expand(candidates.first, candidates.last - candidates.first)
    crowded = np.bincount(token, share[owner])[token] > 0.5
    popular = np.bincount(owner, crowded, len(candidates)) > 0
    wanted = (confidence > 0.5) | (popular & (probability > _PLAUSIBLE))
    kept = alignment.apart(np.where(wanted, confidence, 0))

    covered = np.bincount(token, kept[owner])[token] > 0
    replaced = np.bincount(owner, covered, len(candidates)) > 0
    against_votes = np.where(kept, share <= 0.5, (share >= 0.5) | (popular & ~replaced))
    certainty = np.where(kept, probability, 1 - probability)
    # Of two people alone, nothing shows which one is the careful one.
    experienced = trust > 0.5 and len(alignment.annotators) > 2
    close = certainty < np.where(against_votes, _SURE, _UNSURE) if experienced else against_votes
    return Consensus(kept, confidence, unanimous, np.where(unanimous, ~kept, close))


def mark_polarities(alignment: Alignment) -> Indexes:
    """For each mark, its place in POLARITIES, or -1 where none was given."""
    numbers = {name: number for number, name in enumerate((None, *POLARITIES), -1)}
    return np.array([numbers[span.polarity] for span in alignment.marks.spans], dtype=np.intp)


def find_polarities(alignment: Alignment) -> PolarityConsensus:
    """A vote among those who gave one, weighted by the log odds of each one's accuracy."""
    marks, team, kinds = alignment.marks, len(alignment.annotators), len(POLARITIES)
    given = mark_polarities(alignment)
    candidate, annotator = (
        marks.candidate[given >= 0],
        alignment.annotator[marks.answer][given >= 0],
    )
    given, size = given[given >= 0], len(alignment.candidates)
    voices = np.bincount(candidate, minlength=size)
    compared = voices[candidate] > 1

    def tally(weight: Floats) -> Floats:
        return tabulate(candidate, given, weight[annotator], (size, kinds))

    weight = np.ones(team)
    for _ in range(5):
        totals = tally(weight)
        belief = np.exp(totals - totals.max(1, keepdims=True))
        right = (belief / belief.sum(1, keepdims=True))[candidate, given]
        accuracy = (
            np.bincount(annotator, right * compared, team) + _POLARITY_PRIOR * _CAREFUL_ACCURACY
        ) / (np.bincount(annotator, compared, team) + _POLARITY_PRIOR)
        weight = np.log((kinds - 1) * accuracy / (1 - accuracy)).clip(min=0.01)

    totals = tally(weight)
    second, best = np.sort(totals)[:, -2:].T
    return PolarityConsensus(
        np.where(voices > 0, totals.argmax(1), -1),
        (second > 0) & (best - second < _CLEAR_POLARITY_LEAD),
        weight,
    )
