"""Turns a corpus's polarity and links into training labels for the polarity network."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from goldspan.corpora import GoldspanError, Review
from goldspan.corpora.notes import warn
from goldspan.corpora.ratings.finding import UnclearZeroError
from goldspan.corpora.ratings.values import read_ratings
from goldspan.nets.batching import Indexes
from goldspan.rules.polarity.targets import CONFLICT, POLARITIES

from .inputs import PolarityInputs
from .record import Learned
from .span_table import SpanBatch, SpanContexts

# From fewer examples than this, a part is left to the rules.
FEWEST = 10
FAR = "links to another sentence or past polarity_reach, left out"
NO_OPINION = "links that do not lead from an Opinion to another label, left out"
NO_LINK, NO_POLARITY = -2, -1
# A weak label's odds: how much the rules' score and the rating count, and the lead of neutral.
_RULES_WEIGHT, _RATING_WEIGHT, _NEUTRAL_LEAD = 2.5, 0.9, 0.7


class PolarityExamples:
    """Holds the gold polarity of each span and link, and what there is enough of to learn.

    With `ratings`, a span without a polarity gets a weak label from its review's rating.
    `weights` says how much each review counts, if not 1.
    """

    def __init__(
        self,
        reviews: Sequence[Review],
        inputs: PolarityInputs,
        contexts: SpanContexts,
        *,
        ratings: bool,
        weights: NDArray[np.float32] | None = None,
    ) -> None:
        self.table = table = inputs.table
        self.notes = Counter[str]()
        self.weights = np.ones(len(table), np.float32) if weights is None else weights[table.review]
        # (spans, polarities). A row of zeros teaches nothing.
        self.gold = np.zeros((len(table), len(POLARITIES)), dtype=np.float32)
        targets = table.targets.spans
        for row, span in enumerate(targets):
            if span.polarity:
                self.gold[row, POLARITIES.index(span.polarity)] = 1
        self.spans = int(self.gold.sum())
        self.weak_spans = self._add_ratings(reviews, inputs) if ratings else 0
        labelled = self.gold.sum(1) > 0
        counts = Counter(span.label for span, has in zip(targets, labelled, strict=False) if has)

        links = self._place_links(reviews, contexts)
        self.links = len(links)
        # One more key than there are links, so that every search lands on one.
        self._keys = np.array([*sorted(links), len(table) ** 2], dtype=np.intp)
        self._polarities = np.array([*map(links.get, sorted(links)), NO_LINK], dtype=np.intp)
        linked = self.links >= FEWEST
        # Even an opinion of the whole has a link, so a review with none was not annotated for them.
        self.linked = np.array([linked and bool(r.links) for r in reviews])[table.review]
        self.learned = Learned(
            labels=tuple(sorted(label for label, count in counts.items() if count >= FEWEST)),
            links=linked,
            link_polarity=int((self._polarities >= 0).sum()) >= FEWEST,
            whole_polarity=linked and int(self.gold[table.is_opinion].any(1).sum()) >= FEWEST,
        )
        if few := sorted(label for label, count in counts.items() if count < FEWEST):
            self.notes[f"spans with a polarity, too few to learn it ({', '.join(few)})"] = sum(
                counts[label] for label in few
            )
        self.notes["links, too few to learn them"] = self.links * (not linked)
        self.rows = np.flatnonzero(
            self.gold.any(1) | (self.linked & (contexts.high > contexts.low))
        )

    def pairs(self, group: SpanBatch) -> Indexes:
        """Return each pair's gold label: its link's polarity, NO_POLARITY or NO_LINK."""
        keys = self.table.keys(group.pair_targets, group.pair_opinions)
        places = np.searchsorted(self._keys, keys)
        return np.where(self._keys[places] == keys, self._polarities[places], NO_LINK)

    def _place_links(self, reviews: Sequence[Review], contexts: SpanContexts) -> dict[int, int]:
        """Return the polarity of each link to a span, by its key in the span table.

        A link to the whole review becomes the gold polarity of its opinion's own row instead.
        """
        table, links = self.table, {}
        numbers = np.r_[table.targets.number, table.opinions.number].tolist()
        rows = {
            key: row for row, key in enumerate(zip(table.review.tolist(), numbers, strict=True))
        }
        for number, review in enumerate(reviews):
            for link in review.links or ():
                opinion, target = (rows.get((number, at)) for at in (link.opinion, link.target))
                polarity = POLARITIES.index(link.polarity) if link.polarity else NO_POLARITY
                if opinion is None or not table.is_opinion[opinion]:
                    self.notes[NO_OPINION] += 1
                elif target is None:
                    self.gold[opinion] = np.arange(len(POLARITIES)) == polarity
                elif table.is_opinion[target]:
                    self.notes[NO_OPINION] += 1
                elif contexts.low[target] <= opinion < contexts.high[target]:
                    links[int(table.keys(np.array(target), np.array(opinion)))] = polarity
                else:
                    self.notes[FAR] += 1
        return links

    def _add_ratings(self, reviews: Sequence[Review], inputs: PolarityInputs) -> int:
        """Give spans without a polarity a weak label, and return how many got one.

        With x = 2.5 * rules' score + 0.9 * scaled rating, the label is softmax(-x, 0.7, x).
        """
        ratings = scaled_ratings(reviews)[self.table.targets.review]
        rows = np.flatnonzero(~np.isnan(ratings) & ~self.gold[: len(ratings)].any(1))
        lean = _RULES_WEIGHT * inputs.ruled.scores[rows] + _RATING_WEIGHT * ratings[rows]
        odds = np.exp(np.stack([-lean, np.full_like(lean, _NEUTRAL_LEAD), lean], axis=1))
        self.gold[rows, :CONFLICT] = odds / odds.sum(1, keepdims=True)
        return len(rows)


def scaled_ratings(reviews: Sequence[Review]) -> NDArray[np.float64]:
    """Scale the reviews' ratings from -1 for the worst to 1 for the best, with NaN for none."""
    try:
        values, scale = read_ratings(reviews)
    except UnclearZeroError as question:  # These are weak labels, so doubtful ones can be spared.
        values, scale = read_ratings(reviews, question.without)
        warn("Note: ratings of 0 are not used, as they may mean that there is none.")
    if scale is None:
        raise GoldspanError("--weak-ratings needs ratings, and no review of the corpus has one.")
    return np.array([np.nan if each is None else 2 * scale.share(each) - 1 for each in values])
