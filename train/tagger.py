"""A trained tagger."""

from dataclasses import dataclass
from hashlib import blake2b
from itertools import pairwise
from typing import Any, overload

import numpy as np
from msgspec import Struct, structs

from ..corpora import Review, Span, SpanScores, as_reviews
from ..corpora.shards import shards
from ..nets.crf import Decoded
from ..nets.threads import one_thread
from ..syntax import Analysis, Tokens
from .calibration import Calibration
from .features import Features, Featurizer, Observer
from .network import BATCH_TOKENS, TaggerNetwork
from .settings import Settings

SOURCE = "model"


def text_hash(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=6).digest())


class EpochRecord(Struct, frozen=True):
    epoch: int
    # Minus the log likelihood of the training tags, for each token.
    loss: float
    dev_f1: float


class CorpusRecord(Struct, frozen=True):
    name: str
    reviews: int
    spans: dict[str, int]


class RawRecord(Struct, frozen=True, kw_only=True):
    """What came of the unlabelled reviews. The scores are from the dev split."""

    teacher: str
    tokens: int
    plain_f1: float
    student_f1: float
    # If not, the tagger is that of plain training.
    used: bool
    out_of_time: bool


class TrainingRecord(Struct, frozen=True, kw_only=True):
    """How a tagger came about. It holds no text of any review."""

    seed: int
    corpora: list[CorpusRecord]
    train_reviews: int
    train_tokens: int
    history: list[EpochRecord]
    best_epoch: int
    dev: SpanScores
    raw: RawRecord | None = None


@dataclass
class Tagger:
    """Call it on a text for one labelled review, or on many for a list."""

    labels: list[str]
    observer: Observer
    featurizer: Featurizer
    network: TaggerNetwork
    calibration: Calibration = Calibration()  # noqa: RUF009
    record: TrainingRecord | None = None
    # The hashes of the training texts, by which an evaluation knows them again.
    trained_on: frozenset[int] = frozenset()
    batch_tokens: int = BATCH_TOKENS

    def __repr__(self) -> str:
        return f"Tagger(labels={self.labels})"

    @property
    def settings(self) -> Settings:
        return self.featurizer.settings

    @overload
    def __call__(self, data: str | dict[str, Any] | Review) -> Review: ...
    @overload
    def __call__(self, data: Any) -> list[Review]: ...
    def __call__(self, data: Any) -> Review | list[Review]:
        """Tag texts, dicts, Reviews or a DataFrame. Spans that they hold are never read."""
        reviews = as_reviews(data, keep_spans=False)
        tagged = [review for shard in shards(reviews) for review in self.annotate(shard)[0]]
        return tagged[0] if isinstance(data, str | dict | Review) else tagged

    @one_thread()
    def annotate(self, reviews: list[Review]) -> tuple[list[Review], Analysis | None]:
        """Tag one shard, with its texts as they are."""
        features = self.featurizer(self.observer(reviews))
        return self.predict(reviews, features), features.observed.analysis

    def predict(self, reviews: list[Review], features: Features) -> list[Review]:
        found = self._spans(features.tokens, self.decode(features))
        return [
            structs.replace(review, spans=spans, marked=self.labels.copy(), links=None)
            for review, spans in zip(reviews, found, strict=True)
        ]

    def decode(self, features: Features) -> Decoded:
        emissions = self.network.emissions(features, self.batch_tokens)
        return self.network.output.decode(emissions, features.bounds)

    def _spans(self, tokens: Tokens, decoded: Decoded) -> list[list[Span]]:
        first, stop, label = decoded.spans.T
        columns = (
            tokens.start[first].tolist(),
            tokens.end[stop - 1].tolist(),
            np.array(self.labels, dtype=object)[label].tolist(),
            self.calibration(decoded.probabilities).round(3).tolist(),
        )
        spans = [
            Span(start, end, name, source=SOURCE, confidence=confidence)
            for start, end, name, confidence in zip(*columns, strict=True)
        ]
        edges = np.searchsorted(first, tokens.text_bounds).tolist()
        return [spans[low:high] for low, high in pairwise(edges)]
