"""Estimates how likely each candidate span is to be right, and decides which to keep.

The best source leads, and the others confirm it, cast doubt on it and fill its gaps. Curation's
annotator model does not suit: it takes errors to be independent, so rules and a tagger outvote a
better source.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from goldspan.annotate.arrays import Floats, Indexes, Mask
from goldspan.annotate.label_studio.results import OPINION

from .votes import Votes

# A logistic regression on `features`. `benchmarks/merging.py weights` fits it.
WEIGHTS = {
    "sound model marks": 0.71,
    "sound model misses": -1.26,
    "sound model's habit": 0.35,
    "erratic model marks": 0.70,
    "erratic model's habit": 0.61,
    "rules mark": -1.45,
    "tagger marks": -0.82,
    "either marks, by its fit": 2.80,
    "either misses, by its fit": -1.37,
    "either's confidence": 0.51,
    "linked span is confirmed": 0.32,
    "review was left empty": 0.25,
    "length": 0.01,
    "Opinion": -0.31,
    "constant": -0.56,
}
# Among sources that err together, the lead counts for this many.
_LEAD_SHARE = 5.0
# A probability counts this much higher for the lead's spans, and this much lower for the others.
_LEAD_MARGIN = 0.07
# The share of the right spans that some source is taken to have marked.
_CANDIDATE_RECALL = 0.8
# Gold changes the lead if a source's F1 is higher by this, over the root of the gold spans.
_GOLD_NOISE = 0.5
# How firmly `WEIGHTS` hold against gold: the inverse variance of each change to them.
_PRIOR = 12.0


class Gold(NamedTuple):
    """Says which candidates people have `checked`, which are `right`, and each source's `f1`."""

    checked: Mask
    right: Mask
    f1: Floats
    spans: int


class Decision(NamedTuple):
    """Holds the sources, the best first, and each candidate's probability and fate."""

    ranking: Indexes
    probability: Floats
    kept: Mask


def decide(votes: Votes, gold: Gold | None = None) -> Decision:
    """Keep the candidates that raise the expected F1, without overlaps."""
    ranking = rank_sources(votes, gold)
    leads = lead_votes(votes, ranking)
    table = features(votes, leads)
    odds = np.sum([weight * table[name] for name, weight in WEIGHTS.items()], axis=0)
    if gold:
        own = _own_features(votes, odds)
        change = fit_logistic(own[gold.checked], gold.right[gold.checked], odds[gold.checked])
        odds += own @ change
    probability, led = expit(odds), (votes.marked & leads).any(1)
    priority = probability + np.where(led, _LEAD_MARGIN, -_LEAD_MARGIN)
    # Nothing speaks against a span that all marked who were asked, even if that is only one.
    wanted = (priority >= _threshold(votes, probability)) | (votes.marked == votes.asked).all(1)
    return Decision(ranking, probability, votes.alignment.without_overlaps(priority * wanted))


def rank_sources(votes: Votes, gold: Gold | None = None) -> Indexes:
    """Order the sources, the best first: by coverage, with rules and then erratic sources last."""
    ranking = np.lexsort((-votes.coverage, votes.is_rules, votes.is_erratic))
    # Of sound language models the most selective leads: one without examples marks too much.
    sound = np.flatnonzero((~votes.scored & ~votes.is_erratic)[ranking])
    rate = votes.marked.sum(0) / votes.asked.sum(0).clip(min=1)
    ranking[sound] = sorted(ranking[sound], key=lambda source: rate[source])
    if gold:
        head_start = (np.arange(len(ranking)) == 0) * _GOLD_NOISE / np.sqrt(gold.spans)
        ranking = ranking[np.argsort(-gold.f1[ranking] - head_start, kind="stable")]
    return ranking


def lead_votes(votes: Votes, ranking: Indexes) -> Mask:
    """Tell for each candidate which source leads: the best of those that were asked."""
    leads: Mask = ranking[votes.asked[:, ranking].argmax(1), None] == np.arange(len(ranking))
    return leads


def features(votes: Votes, leads: Mask) -> dict[str, Floats]:
    """Describe each candidate by its votes, in terms that hold for any sources and labels."""
    candidates, scored, erratic = votes.alignment.candidates, votes.scored, votes.is_erratic
    weight, sound = votes.weights(np.where(leads, _LEAD_SHARE, 1)), ~scored & ~erratic
    marks, misses = weight * votes.marked, weight * ~votes.marked
    # Rules and taggers count as far as they suit the domain, which their peers show.
    fit = votes.recall(votes.marked, candidates.label)[candidates.label]
    habit = _log_odds(votes.habit)
    by_source = {
        "sound model marks": marks * sound,
        "sound model misses": misses * sound,
        "sound model's habit": weight * sound * habit,
        "erratic model marks": marks * erratic,
        "erratic model's habit": marks * erratic * habit,
        "rules mark": marks * votes.is_rules,
        "tagger marks": marks * scored * ~votes.is_rules,
        "either marks, by its fit": marks * scored * fit,
        "either misses, by its fit": misses * scored * fit,
        "either's confidence": marks * scored * _log_odds(votes.confidence),
        "linked span is confirmed": marks * votes.partner_support / marks.sum(1)[:, None],
        "review was left empty": weight * votes.left_empty,
    }
    is_opinion = [float(label == OPINION) for label in votes.alignment.labels]
    return {name: table.sum(1) for name, table in by_source.items()} | {
        "length": np.log(candidates.last - candidates.first),
        "Opinion": np.array(is_opinion)[candidates.label],
        "constant": np.ones(len(candidates)),
    }


def fit_logistic(inputs: Floats, right: Mask, offset: Floats | float = 0.0) -> Floats:
    """Fit a ridge logistic regression by Newton's method. `offset` is added to the log odds."""
    weights, ridge = np.zeros(inputs.shape[1]), _PRIOR * np.eye(inputs.shape[1])
    for _ in range(30):
        chance = expit(offset + inputs @ weights)
        curvature = inputs.T * (chance * (1 - chance)).clip(min=0.1) @ inputs + ridge
        weights += np.linalg.solve(curvature, inputs.T @ (right - chance) - ridge @ weights)
    return weights


def _own_features(votes: Votes, odds: Floats) -> Floats:
    """Return what gold can correct: each source's votes, overall and on each label."""
    label = votes.alignment.candidates.label
    shared = np.column_stack((np.ones(len(odds)), votes.marked, votes.touched))
    by_label = [shared * (label == each)[:, None] for each in range(label.max() + 1)]
    # A larger column is held less firmly, and the level is what domains differ in most.
    return np.column_stack((odds / 2, np.full(len(odds), 3), shared, *by_label))


def _threshold(votes: Votes, probability: Floats) -> float:
    """Return half the highest expected F1, above which a span raises it (Lipton et al. 2014)."""
    best = np.sort(probability[votes.alignment.without_overlaps(probability)])[::-1]
    sizes = np.arange(1, len(best) + 1) + probability.sum() / _CANDIDATE_RECALL
    return float((np.cumsum(best) / sizes).max())


def _log_odds(shares: Floats) -> Floats:
    odds: Floats = logit(shares.clip(0.03, 0.97))
    return odds
