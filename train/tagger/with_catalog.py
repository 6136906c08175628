"""A tagger that also marks the names of a user's catalogue."""

from collections.abc import Sequence
from dataclasses import fields

from goldspan.corpora import GoldspanError, Location, Review
from goldspan.nets.decoding import Decoded
from goldspan.rules.listed_names import ListedNames
from goldspan.train.spans.features import Features

from .model import Tagger


class CatalogTagger(Tagger):
    """Tags as `tagger` does, and adds the names of `catalog` before polarity and links."""

    def __init__(self, tagger: Tagger, catalog: Location | Sequence[Location]) -> None:
        super().__init__(**{each.name: getattr(tagger, each.name) for each in fields(tagger)})
        self._tagger, self._names = tagger, ListedNames(catalog, tagger.labels)

    @property
    def input_files(self) -> list[Location]:
        """Return the catalogues' files."""
        return self._names.labeller.catalogs

    def check_savable(self) -> None:
        """Refuse, since the saved tagger would mark other spans."""
        raise GoldspanError("A model folder holds no catalogue. Save the tagger without one.")

    def save(self, folder: Location, texts: Sequence[str] = ()) -> None:
        """Refuse as `check_savable` does, whatever `folder` and `texts` are."""
        self.check_savable()

    def digest(self) -> bytes:
        """Hash the tagger and the catalogues."""
        return self._tagger.digest() + (self._names.labeller.digest() or b"")

    def _with_spans(
        self, reviews: list[Review], features: Features, decoded: Decoded
    ) -> list[Review]:
        tagged = super()._with_spans(reviews, features, decoded)
        self._names.add_to(tagged, features.preprocessed.analysis)
        return tagged
