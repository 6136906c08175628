"""The record of a tagger's training, as tagger.json stores it."""

from msgspec import Struct

from goldspan.corpora import SpanScores
from goldspan.corpora.digests import Provenance
from goldspan.train.polarity.record import PolarityRecord


class EpochRecord(Struct, frozen=True):
    """Holds one epoch's training loss and its F1 on the dev split."""

    epoch: int
    # Minus the log likelihood of the training tags, for each token.
    loss: float
    dev_f1: float


class CorpusRecord(Struct, frozen=True):
    """Describes one training corpus: its name, its size, and its spans by label."""

    name: str
    reviews: int
    spans: dict[str, int]


class DistillationRecord(Struct, frozen=True, kw_only=True):
    """Says what came of the unlabelled reviews. The scores are from the dev split."""

    teacher: str
    tokens: int
    plain_f1: float
    student_f1: float
    # If not, the tagger is that of plain training.
    used: bool
    out_of_time: bool


class StartRecord(Struct, frozen=True, kw_only=True):
    """Says which tagger the training started from, and how."""

    name: str
    guideline: str | None = None
    # For each label, the start's that it began as. Labels that are like none of them are missing.
    labels: dict[str, str]
    # On the dev split, before any training or change of guideline.
    dev_f1: float = 0.0
    # How much of the change from training is kept: less than all if that scored worse on dev.
    kept: float = 1.0


class TrainingRecord(Struct, frozen=True, kw_only=True):
    """Says how a tagger was trained. It holds no text of any review."""

    seed: int
    corpora: list[CorpusRecord]
    train_reviews: int
    train_tokens: int
    history: list[EpochRecord]
    best_epoch: int
    dev: SpanScores
    raw: DistillationRecord | None = None
    # None if the rules supply all polarity and links.
    polarity: PolarityRecord | None = None
    # Those of the training reviews, the commonest first. Older models do not state them.
    languages: list[str] = []
    # None if it was trained afresh.
    start: StartRecord | None = None
    # None in the models of release 0.1.0.
    provenance: Provenance | None = None
