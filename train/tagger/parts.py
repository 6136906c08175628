"""The parts that a tagger is made of."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from goldspan.corpora.schema import Schema
from goldspan.train.settings import Settings
from goldspan.train.spans.calibration import Calibration
from goldspan.train.spans.features import Featurizer, Preprocessor
from goldspan.train.spans.scoring import BATCH_TOKENS
from goldspan.train.weights import Weights

from .record import TrainingRecord

if TYPE_CHECKING:
    from goldspan.train.categories.model import CategoryModel
    from goldspan.train.embeddings.encoder import Encoder
    from goldspan.train.polarity.model import PolarityModel
    from goldspan.train.spans.network import TaggerNetwork


@dataclass
class TaggerParts:
    """Holds all of a tagger that is trained and saved."""

    labels: list[str]
    preprocessor: Preprocessor
    featurizer: Featurizer
    weights: "Weights[TaggerNetwork]"
    calibration: Calibration = Calibration()  # noqa: RUF009
    record: TrainingRecord | None = None
    # The hashes of the training texts, by which an evaluation recognises them.
    trained_on: frozenset[int] = frozenset()
    batch_tokens: int = BATCH_TOKENS
    # Gives polarity and links. The taggers of folds and ablations have none, and mark spans only.
    polarity: "PolarityModel | None" = None
    # What its labels stand for, if it was trained with a schema.
    schema: Schema | None = None
    # Gives aspect categories, if the corpus had any.
    categories: "CategoryModel | None" = None
    # Whether it has just learned categories alone, so that `record` is that of its start.
    only_categories: bool = False

    @property
    def settings(self) -> Settings:
        """Return the settings that the tagger was trained with."""
        return self.featurizer.settings

    @property
    def network(self) -> "TaggerNetwork":
        """Return the span network as a torch module. Tagging has no need of it."""
        return self.weights.module

    @property
    def encoder(self) -> "Encoder | None":
        """Return the encoder that the tagger reads through, if any."""
        encoder: Encoder | None = self.weights.encoder
        return encoder
