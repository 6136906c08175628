"""Labelled reviews as training examples: the dev split, and the tags each token may have."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from goldspan.corpora import GoldspanError, Review
from goldspan.corpora.ids import text_key
from goldspan.corpora.iob import spans_to_tags, tag_set
from goldspan.corpora.notes import warn_counts
from goldspan.corpora.privacy import without_emails
from goldspan.corpora.provenance import find_silver
from goldspan.corpora.record import DEFAULT_LABELS
from goldspan.corpora.splitting import group_copies, without_copies
from goldspan.nets.batching import Batch
from goldspan.syntax import Tokens

from .model import text_hash
from .record import CorpusRecord

MAX_LABELS = 100
# More than this many reviews would slow every epoch, and choose no better among them.
MAX_DEV_REVIEWS = 1000
# How much a silver review counts beside a gold one.
SILVER_WEIGHT = 0.1
UNLABELLED = "reviews without labels, left out"
OVERRULED = "silver records of reviews that the gold holds too, left out"
CROSSING = "spans that cross the end of a sentence, learned in parts"
OVERLAPPING = "spans that overlap a longer one, left out"


@dataclass
class Corpus:
    """Holds labelled reviews from one or more sources. Each review says which labels it marks."""

    reviews: list[Review] = field(default_factory=list)
    sources: list[CorpusRecord] = field(default_factory=list)
    notes: Counter[str] = field(default_factory=Counter)
    # The reviews that have categories, and in which nobody has looked for spans.
    without_spans: list[Review] = field(default_factory=list)
    # The ids of the reviews that rules or a model labelled.
    silver: set[str] = field(default_factory=set)

    def add(self, name: str, reviews: Iterable[Review]) -> None:
        """Add a source's labelled reviews, and count the unlabelled ones in `notes`."""
        given = list(reviews)
        labelled = [review for review in given if review.spans is not None]
        others = [r for r in given if r.spans is None and r.aspect_categories is not None]
        self.without_spans += others
        if not (labelled or others):
            raise GoldspanError(
                f"{name} holds no labelled review. Label it first, with `goldspan label`."
            )
        if len({review.id for review in labelled}) < len(labelled):
            raise GoldspanError(
                f"{name} holds several annotators' answers for one review. "
                "Make one record of them with `goldspan curate`."
            )
        source = _describe(without_emails(name), labelled)
        taken = {review.id for review in self.reviews}
        for review, is_silver in zip(labelled, find_silver(labelled), strict=True):
            marked = list(source.spans) if review.marked is None else review.marked
            # Sources may share ids, and scoring joins on them.
            key = f"{name}#{len(self.sources)}/{review.id}" if review.id in taken else review.id
            self.reviews.append(structs.replace(review, id=key, marked=marked))
            if is_silver:
                self.silver.add(key)
        self.sources.append(source)
        self.notes += Counter({UNLABELLED: len(given) - len(labelled) - len(others)})

    @property
    def gold(self) -> list[Review]:
        """Return the reviews that people labelled, or all if those are too few to hold one out."""
        gold = [review for review in self.reviews if review.id not in self.silver]
        enough = len({text_key(review.text) for review in gold if review.spans}) > 1
        return gold if enough else self.reviews

    def prefer_gold(self) -> None:
        """Drop the silver records of the reviews that people have labelled too."""
        gold = {text_key(one.text) for one in self.reviews if one.id not in self.silver}
        reviews, self.reviews = iter(self.reviews), []
        for place, source in enumerate(self.sources):
            kept = [
                review
                for review in islice(reviews, source.reviews)
                if review.id not in self.silver or text_key(review.text) not in gold
            ]
            self.reviews += kept
            self.sources[place] = _describe(source.name, kept)
            self.notes += Counter({OVERRULED: source.reviews - len(kept)})

    def report(self) -> None:
        """Warn of what reading the corpora left out or changed."""
        warn_counts(self.notes)

    @property
    def labels(self) -> list[str]:
        """Return the labels that have a span to learn from, the default labels first."""
        seen = {span.label for review in self.reviews for span in review.spans or ()}
        if not seen:
            raise GoldspanError("The corpus holds no span, so there is nothing to learn.")
        if len(seen) > MAX_LABELS:
            raise GoldspanError(
                f"The corpus has {len(seen):,} labels, and a tagger learns {MAX_LABELS} at most. "
                "If it is a CoNLL file, check --tag-column."
            )
        return [name for name in DEFAULT_LABELS if name in seen] + sorted(seen - {*DEFAULT_LABELS})


def review_weights(reviews: Sequence[Review], silver: Container[str]) -> NDArray[np.float32]:
    """Weigh the reviews whose ids are in `silver` less than the others. The mean weight is 1."""
    weights = np.array([SILVER_WEIGHT if review.id in silver else 1 for review in reviews])
    return np.array(weights / weights.mean(), np.float32)


def _describe(name: str, reviews: list[Review]) -> CorpusRecord:
    counts = Counter(span.label for review in reviews for span in review.spans or ())
    return CorpusRecord(name, len(reviews), dict(counts.most_common()))


def split_reviews(
    reviews: Sequence[Review], share: float, limit: int | None = MAX_DEV_REVIEWS
) -> tuple[list[Review], list[Review]]:
    """Hold out a share of the reviews, by their text alone, so that copies stay on one side.

    Reviews with and without spans are drawn apart, so that a sparse corpus has spans on both sides.
    """
    groups = group_copies(reviews)
    # Of the spellings of one text, the first in the alphabet stands for all.
    spelt = {key: min(review.text for review in group) for key, group in groups.items()}
    has_spans = {key for key, group in groups.items() if any(review.spans for review in group)}
    without = groups.keys() - has_spans
    if len(has_spans) < 2:
        raise GoldspanError(
            "Training needs at least two different reviews with spans, since one is held out. "
            "If one record holds a whole corpus, split it into reviews or sentences."
        )
    share = min(share, (limit or len(reviews)) / (len(has_spans) + len(without)))
    held: set[bytes] = set()
    for texts, least in ((has_spans, 1), (without, 0)):
        order = sorted(texts, key=lambda key: text_hash(spelt[key]))
        held.update(order[: max(least, round(share * len(texts)))])
    dev = [review for review in reviews if text_key(review.text) in held]
    return without_copies(reviews, dev), dev


def check_labels(gold: Sequence[Review], labels: list[str]) -> None:
    """Raise an error if the gold reviews mark none of `labels`."""
    marked = sorted({label for review in gold for label in review.marked or ()})
    if not set(marked) & set(labels):
        raise GoldspanError(
            f"The tagger knows {labels} and the corpus marks {marked}, so nothing can be scored."
        )


class GoldTags:
    """Says for each token which IOB tags agree with its review."""

    def __init__(self, reviews: Sequence[Review], tokens: Tokens, labels: list[str]) -> None:
        numbers = {tag: number for number, tag in enumerate(tag_set(labels))}
        self.tags = np.zeros(len(tokens), dtype=np.intp)
        # A token outside all spans may still belong to a label that its review does not mark.
        self.outside = np.ones((len(reviews), len(numbers)), dtype=bool)
        self.review, self.notes = tokens.text, Counter[str]()
        for number, review in enumerate(reviews):
            own = slice(*tokens.text_bounds[number : number + 2])
            tags, lost = spans_to_tags(
                review.spans or (), tokens.start[own].tolist(), tokens.end[own].tolist()
            )
            self.tags[own] = [numbers[tag] for tag in tags]
            self.outside[number, 1:] = np.repeat(
                [n not in (review.marked or ()) for n in labels], 2
            )
            self.notes[OVERLAPPING] += lost
        inside = (self.tags > 0) & (self.tags % 2 == 0)
        self.notes[CROSSING] = len(np.unique(np.cumsum(~inside)[inside & tokens.opens_sentence]))

    def allowed(self, batch: Batch) -> NDArray[np.bool_]:
        """Return a (time, sequences, tags) mask of the tags that each token may have."""
        tags = self.tags[batch.positions]
        # A sequence that opens inside a span must open it anew.
        tags[0] -= (tags[0] > 0) & (tags[0] % 2 == 0)
        outside = self.outside[self.review[batch.positions[0]]]
        allowed: NDArray[np.bool_] = np.where(
            tags[..., None] == 0, outside, tags[..., None] == np.arange(outside.shape[1])
        )
        return allowed
