"""Fits the weights with which the rules link opinions to targets, on ASTE's train parts."""

import numpy as np
import sources
from msgspec import structs
from scipy.optimize import minimize

from goldspan.corpora.iob import span_edges
from goldspan.rules import Labeller
from goldspan.rules.polarity.linking import WHOLE, candidate_pairs, link_evidence
from goldspan.rules.polarity.records import place_spans
from goldspan.syntax import analyse

CORPORA = {
    "aste/14res/train_triplets.txt": "restaurant",
    "aste/14lap/train_triplets.txt": "laptop",
} | {f"aste/dmaste-{name}/train.txt": "generic" for name in ("electronics", "fashion", "home")}
LONGEST_OPINION = 3


def fit_links():
    tables = [choices(sources.spans(name), pack) for name, pack in CORPORA.items()]
    names = list(tables[0][0])
    values = np.vstack([np.column_stack(list(columns.values())) for columns, _, _ in tables])
    shifts = np.cumsum([0, *(opinion.max() + 1 for _, opinion, _ in tables)])
    opinion = np.concatenate([own + shifts[i] for i, (_, own, _) in enumerate(tables)])
    right = np.concatenate([right for _, _, right in tables])
    known = (np.bincount(opinion, right) > 0)[opinion]
    values, opinion, right = values[known], opinion[known], right[known]

    def objective(weights):
        odds = np.exp(values @ weights)
        totals, rights = np.bincount(opinion, odds), np.bincount(opinion, odds * right)
        errors = odds / totals[opinion] - odds * right / rights[opinion]
        loss = np.log(totals[totals > 0] / rights[totals > 0]).sum()
        return loss + weights @ weights, errors @ values + 2 * weights

    weights = minimize(objective, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return dict(zip(names, weights.round(2).tolist(), strict=True))


def choices(reviews, pack):
    """Each candidate pair's evidence, its opinion, and whether it is right.

    The pack's own spans compete with the labelled ones, as they will in use.
    """
    labeller = Labeller(pack).adapted(reviews)[0]
    analysis = analyse([review.text for review in reviews], span_edges(reviews))
    found, whole = labeller.annotate(reviews, analysis)[0], labeller.pack.lists["whole"].entries
    merged, wanted = [], set()
    for number, (review, guess) in enumerate(zip(reviews, found, strict=True)):
        named = [s for s in review.spans if review.text[s.start : s.end].lower() not in whole]
        # SemEval's sets leave out the opinions of the whole, so the pack's stand in for them.
        extra = [
            span
            for span in guess.spans
            if (span.label == "Feature" or pack != "generic")
            and not any(own.start < span.end and span.start < own.end for own in review.spans)
        ]
        merged.append(structs.replace(review, spans=named + extra))
        wanted |= {(number, span.start, None) for span in extra}
        for link in review.links:
            target = None if link.target is None else review.spans[link.target]
            start = target.start if target in named else None
            wanted.add((number, review.spans[link.opinion].start, start))

    context = labeller.context(merged, analysis)
    opinions, targets = place_spans(analysis.tokens, merged)
    pairs = candidate_pairs(context, opinions.ranges, targets.ranges)
    names, values = link_evidence(context, opinions.ranges, targets.ranges, pairs)
    columns = dict(zip(names, values.astype(float), strict=True))
    right = [
        (
            opinions.review[o],
            opinions.spans[o].start,
            None if t == WHOLE else targets.spans[t].start,
        )
        in wanted
        for o, t in zip(*pairs, strict=True)
    ]
    short = opinions.ranges.last - opinions.ranges.first <= LONGEST_OPINION
    return columns, pairs.opinion, np.array(right) & short[pairs.opinion]
