"""Tabulates every span that the pack or a suggested rule could propose, against the gold."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from goldspan.corpora import Review
from goldspan.rules.labeller import Labeller
from goldspan.rules.matcher.pattern import Phrase, parse_pattern
from goldspan.rules.matcher.ranges import NO_RANGES, Ranges
from goldspan.rules.matcher.shard import Shard
from goldspan.rules.matcher.wordlist import WordList
from goldspan.rules.pack.model import Pack
from goldspan.rules.pack.schema import Cue, Rule
from goldspan.rules.spans.conditions import MatchContext
from goldspan.rules.spans.cues import measure
from goldspan.rules.spans.scoring import ALWAYS_RULE, Candidates, score_candidates
from goldspan.rules.terms import Mention, ranges_of
from goldspan.syntax.tokens import Indexes, Mask

from .quoting import list_entry
from .shapes import Shape, shapes_of

Floats = NDArray[np.float64]

_SHAPES_TRIED = 25
# No suggestion lifts a span from below these log odds, so such rows only cost time.
_HOPELESS = -7.0
# The space keeps this apart from the names that a pack's patterns can refer to.
_TRIAL = "on trial"


@dataclass
class CandidateTable:
    """Holds one label's candidates, one to a row."""

    label: str
    candidates: Candidates
    review: Indexes
    odds: Floats  # By the pack's own weights.
    threshold: float
    proposed: Mask  # By the pack's own rules.
    certain: Mask
    vetoed: Mask
    # The rows that the always list calls for, and those of each entry. No other field heeds it.
    always: Mask
    always_entries: dict[str, Indexes]
    shapes: dict[Shape, Mask]
    # The row's words as an index into `terms`, if people labelled them anywhere, or else -1.
    term: Indexes
    terms: list[str]
    # The cues whose weight an extension can set: that weight, and what each measures.
    weights: dict[str, float]
    measures: sparse.csr_matrix
    bias: float
    checked: Mask  # People looked for this label in the row's review.
    correct: Mask
    gold: Indexes  # For each review, how many spans people gave this label.


def make_tables(labeller: Labeller, reviews: list[Review]) -> tuple[Shard, list[CandidateTable]]:
    """Make a table for each label. Corrected reviews have `spans` and `marked`; raw ones none."""
    context, scored = labeller.score_candidates(reviews)
    own = {each.label: each for each in scored}
    wanted = dict.fromkeys(span.label for review in reviews for span in review.spans or ())
    labels = dict.fromkeys([*own, *wanted])
    return context.shard, [_table(context, label, own.get(label)) for label in labels]


def _table(context: MatchContext, label: str, own: Candidates | None) -> CandidateTable:
    pack, shard = context.pack, context.shard
    gold, counts = _gold(shard, label)
    missed = gold.where(~np.isin(gold.codes(), own.ranges.codes() if own else []))
    forms = list(shard.forms)
    entries = [
        list_entry([forms[form] for form in shard.form[first:last]])
        for first, last in zip(*gold, strict=True)
    ]
    terms = list(dict.fromkeys(filter(None, entries)))
    shapes = _common_shapes(shard, forms, missed)

    # The list scores each term by its own number, which tells the rows apart below.
    numbered = {_TRIAL: WordList({term: number for number, term in enumerate(terms, 1)})}
    own_list = Pack(lists=numbered, parsed={_TRIAL: Phrase(_TRIAL)})
    listing = replace(
        context, pack=own_list, shard=Shard(shard.reviews, shard.analysis, own_list.lexicon)
    )
    found = listing.search(_TRIAL)
    proposals = [(Rule(name=_TRIAL, weight=0.0), found)]
    parsed = {text: parse_pattern(text, Phrase) for shape in shapes for _, text in shape}
    trial = replace(context, pack=replace(pack, parsed=parsed))
    for shape in shapes:
        rule = msgspec.convert({"name": _TRIAL, "weight": 0.0, **dict(shape)}, Rule)
        proposals.append((rule, trial.find(rule, every=True)))
    inherited = [each for each in (own.proposals if own else []) if each[0] is not ALWAYS_RULE]
    always = own.ranges.where(own.always) if own else NO_RANGES
    everything = score_candidates(
        context, label, [*inherited, *proposals, (proposals[0][0], always)]
    )

    odds, certain = everything.odds, everything.confidence == 1
    correct = np.isin(everything.ranges.codes(), gold.codes())
    rows = (
        (odds > _HOPELESS)
        | everything.eligible
        | np.isin(everything.ranges.codes(), found.codes())
        | np.isin(everything.ranges.codes(), always.codes())
    )
    ranges = everything.ranges.where(rows)
    codes, review = ranges.codes(), shard.tokens.text[ranges.first]
    cues = [cue for cue in pack.cues if cue.concerns(label) and cue.weight == "fitted"]
    cues = cues if counts.any() else []
    measures = [sparse.csc_matrix(measure(context, cue, ranges)[:, None]) for cue in cues]
    return CandidateTable(
        label=label,
        candidates=replace(everything, ranges=ranges, proposed=everything.proposed[:, rows]),
        review=review,
        odds=odds[rows].astype(float),
        threshold=pack.threshold(label),
        proposed=np.isin(
            codes, np.concatenate([NO_RANGES.first, *(r.codes() for _, r in inherited)])
        ),
        certain=certain[rows],
        vetoed=everything.vetoed[rows],
        always=np.isin(codes, always.codes()),
        always_entries=_rows_by_entry(context.mentions.always, label, always, ranges),
        shapes={
            shape: np.isin(codes, matches.codes())
            for shape, (_, matches) in zip(shapes, proposals[1:], strict=True)
        },
        term=measure(listing, Cue(name=_TRIAL, score=_TRIAL), ranges).astype(np.intp) - 1,
        terms=terms,
        weights={cue.name: pack.weight(cue, label) for cue in cues},
        measures=sparse.hstack([sparse.csc_matrix((ranges.size, 0)), *measures], format="csr"),
        bias=pack.bias(label),
        checked=np.array([label in (each.marked or ()) for each in shard.reviews])[review],
        correct=correct[rows],
        gold=counts,
    )


def _rows_by_entry(
    mentions: list[Mention], label: str, always: Ranges, rows: Ranges
) -> dict[str, Indexes]:
    """Find for each entry the rows of the spans `always` that hold its mentions."""
    own = [mention for mention in mentions if mention.label == label]
    holding = always.where(always.first.searchsorted(ranges_of(own, label).first, "right") - 1)
    found: defaultdict[str, list[int]] = defaultdict(list)
    for mention, row in zip(own, rows.locate(holding).tolist(), strict=True):
        found[mention.entry].append(row)
    return {entry: np.array(each) for entry, each in found.items()}


def _gold(shard: Shard, label: str) -> tuple[Ranges, Indexes]:
    """Find the gold spans that fit whole tokens, and count each review's spans, fitting or not."""
    tokens, fitting = shard.tokens, []
    counts = np.zeros(len(shard.reviews), dtype=np.intp)
    for number, review in enumerate(shard.reviews):
        for start, end in sorted(
            {(s.start, s.end) for s in review.spans or () if s.label == label}
        ):
            counts[number] += 1
            first, last = tokens.covering(number, start, end)
            if first < last and (tokens.start[first], tokens.end[last - 1]) == (start, end):
                fitting.append((first, last))
    return Ranges(*np.array(fitting, dtype=np.intp).reshape(-1, 2).T), counts


def _common_shapes(shard: Shard, forms: list[str], missed: Ranges) -> list[Shape]:
    reviews: defaultdict[Shape, set[int]] = defaultdict(set)
    for first, last in zip(*missed, strict=True):
        for shape in sorted(shapes_of(shard, forms, first, last)):
            reviews[shape].add(shard.tokens.text[first])
    common = Counter({shape: len(found) for shape, found in reviews.items() if len(found) > 1})
    return [shape for shape, _ in common.most_common(_SHAPES_TRIED)]
