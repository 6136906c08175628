"""Counts the reviews that praise and blame each aspect, overall and for each item."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from msgspec import structs

from goldspan.corpora.scoring.intervals import wilson_interval

from .by_label import aspect_labels
from .cells import AspectIndex, Cells, Indexes, leaders
from .correction import BLAME, PRAISE, SILENT, Estimates, correct_counts
from .summary import AspectScore, AspectSummary, CategoryScore, Correction, ItemSummary, Verdict

# How many aspects are listed under a category.
_MEMBERS = 8
# Counts are corrected where there are so many validated reviews, overall or of one item.
FEWEST_VALIDATED = 20


class Sample(NamedTuple):
    """Holds a validated random sample: its `reviews` in the corpus, and people's `cells`."""

    reviews: Indexes
    # Its reviews are indexes into `reviews`, and its names are those of the corpus's cells.
    cells: Cells


def summarise(
    aspects: Cells,
    categories: Cells,
    *,
    top: int | None,
    limit: int | None,
    quotes: int,
    samples: tuple[Sample | None, Sample | None] = (None, None),
) -> AspectSummary:
    """Count praise and blame in the cells of `aspects` and `categories`, overall and by item.

    The result has at most `limit` items, `top` aspects for each, and `quotes` quotes for each side
    of an aspect. None sets no bound. `samples` correct the counts of aspects and of categories.
    """
    corpus = aspects.corpus
    copies, item = np.array(corpus.seen_elsewhere, bool), np.array(corpus.item, np.intp)
    everything = -copies.astype(np.intp)
    names = list(corpus.items)
    sizes = np.bincount(item[item >= 0], minlength=len(names))
    chosen = sorted(range(len(names)), key=lambda code: (-sizes[code], names[code]))[:limit]
    by_item = np.where(np.isin(item, chosen), item, -1)

    scores = count(aspects, by_item, top, quotes, samples[0])
    sums = count(categories, by_item, None, quotes, samples[1])
    validated = int((~copies[samples[0].reviews]).sum()) if samples[0] else 0
    given = aspects.mentions.given.all()
    return AspectSummary(
        reviews=int((~copies).sum()),
        duplicates=corpus.duplicates + int(copies.sum()),
        counts="corrected" if samples[0] else "labels" if given else "tagger",
        validated=validated,
        overall=count(aspects, everything, None, quotes, samples[0])[0],
        categories=[
            CategoryScore(
                **structs.asdict(score), aspects=_members(score, aspects, categories, everything)
            )
            for score in count(categories, everything, None, quotes, samples[1])[0]
        ],
        terms=aspects.terms(),
        items=[
            ItemSummary(
                names[code],
                corpus.titles.get(names[code]),
                int(sizes[code]),
                scores[code],
                [CategoryScore(**structs.asdict(score)) for score in sums[code]],
            )
            for code in chosen
        ],
        item_count=len(names),
    )


def count(
    cells: Cells, scope: Indexes, top: int | None, quotes: int, sample: Sample | None = None
) -> defaultdict[int, list[AspectScore]]:
    """Score the `top` aspects of each group of reviews. `scope` gives each review's group, or -1.

    An entry sums an aspect's cells over a group.
    """
    scores: defaultdict[int, list[AspectScore]] = defaultdict(list)
    if not len(cells):
        return scores
    width = len(cells.names)
    keys, entry = np.unique(scope[cells.review] * width + cells.aspect, return_inverse=True)
    group, aspect = np.divmod(keys, width)
    counts = np.bincount(3 * entry + cells.side + 1, minlength=3 * len(keys)).reshape(-1, 3)
    ends = np.stack(wilson_interval(counts[:, PRAISE], counts[:, [BLAME, PRAISE]].sum(1)), axis=1)
    corrections: dict[int, Correction] = {}
    if sample and (corrected := _correct(cells, scope, keys, counts, sample)):
        rows, found = corrected
        figures = np.hstack([found.praise, found.blame, counts[rows][:, [PRAISE, BLAME]]]).tolist()
        corrections = {at: Correction(*row) for at, row in zip(rows.tolist(), figures, strict=True)}
        counts[rows], ends[rows] = found.counts, found.share

    total, praise, blame = counts.sum(1), counts[:, PRAISE], counts[:, BLAME]
    shown = leaders(group, praise + blame + total / (total.max() + 1), top or len(keys))
    shown = shown[group[shown] >= 0]
    slot = np.where(np.isin(entry, shown) & (cells.side != 0), 2 * entry + (cells.side < 0), -1)
    words, quoted = cells.words(slot), cells.quotes(slot, quotes)
    shares = (praise / np.maximum(praise + blame, 1), *ends.T)
    columns = (group, aspect, total, praise, blame, *(each.round(4) for each in shares))
    for at, *row in zip(shown.tolist(), *(c[shown].tolist() for c in columns), strict=True):
        owner, code, reviews, for_, against, share, low, high = row
        verdict: Verdict | None = "praised" if low > 0.5 else "blamed" if high < 0.5 else None
        if not for_ + against:
            share = low = high = verdict = None
        said = words[2 * at], words[2 * at + 1], quoted[2 * at], quoted[2 * at + 1]
        figures = reviews, for_, against, share, low, high, verdict
        scores[owner].append(AspectScore(cells.names[code], *figures, *said, corrections.get(at)))
    return scores


def _confusion(
    cells: Cells, scope: Indexes, keys: Indexes, sample: Sample
) -> tuple[Indexes, Indexes]:
    """Count the validated reviews of each entry in `keys`, by the tagger's say and by people's.

    Return the entries' tables, and the number of validated reviews in each one's group.
    """
    width = len(cells.names)
    validated = np.isin(cells.review, sample.reviews)
    tagged = cells.review[validated] * width + cells.aspect[validated]
    gold = sample.reviews[sample.cells.review] * width + sample.cells.aspect
    pairs = np.union1d(tagged, gold)
    says = np.full((2, len(pairs)), SILENT)
    says[0, np.searchsorted(pairs, tagged)] = cells.side[validated] + 1
    says[1, np.searchsorted(pairs, gold)] = sample.cells.side + 1
    own = scope[pairs // width] * width + pairs % width
    listed = np.isin(own, keys)
    confusion = np.zeros((len(keys), 4, 4), np.intp)
    np.add.at(confusion, (np.searchsorted(keys, own[listed]), *says[:, listed]), 1)
    sizes = _sizes(scope[sample.reviews], keys // width)
    confusion[:, SILENT, SILENT] = sizes - confusion.sum((1, 2))
    return confusion, sizes


def _correct(
    cells: Cells, scope: Indexes, keys: Indexes, counts: Indexes, sample: Sample
) -> tuple[Indexes, Estimates] | None:
    """Correct the entries of each group that has enough validated reviews, and say which."""
    group = keys // len(cells.names)
    confusion, sizes = _confusion(cells, scope, keys, sample)
    if not len(rows := np.flatnonzero((group >= 0) & (sizes >= FEWEST_VALIDATED))):
        return None
    tagged = np.column_stack([counts, _sizes(scope, group) - counts.sum(1)])
    return rows, correct_counts(tagged[rows], confusion[rows])


def _sizes(scope: Indexes, groups: Indexes) -> Indexes:
    """Count how often each of `groups` occurs in `scope`."""
    return np.bincount(scope + 1, minlength=groups.max() + 2)[groups + 1]


def _members(
    score: AspectScore, aspects: Cells, categories: Cells, scope: Indexes
) -> list[AspectScore]:
    """Score the commonest aspects within a category or, where those are labels, their terms."""
    inside = categories.of_row[: len(aspects.of_row)] == categories.names.index(score.aspect)
    mentions = aspects.mentions
    own = AspectIndex(np.where(inside, aspects.of_row, -1), aspects.names)
    if not set(aspect_labels(mentions)).isdisjoint(aspects.names):
        own = AspectIndex(np.where(own.of_row >= 0, mentions.term, -1), mentions.terms)
    return count(Cells(aspects.corpus, mentions, own), scope, _MEMBERS, 0)[0]
