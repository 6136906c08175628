"""Makes a source of spans of reviews that some program has labelled."""

from goldspan.corpora import GoldspanError, Inputs, Location, Review, as_inputs, read_reviews
from goldspan.corpora.files.inputs import input_names, input_paths
from goldspan.corpora.files.locations import shown
from goldspan.corpora.notes import warn_counts
from goldspan.corpora.one_answer import refuse_several_answers
from goldspan.corpora.spacing import onto_text, squeezed
from goldspan.rules.source import SpanSource


class Predictions(SpanSource):
    """Gives each review the spans that a labelled corpus has for its text.

    Ids and white space may differ, since another tool keeps neither.
    """

    max_workers = 1

    def __init__(self, corpus: Inputs) -> None:
        corpus = as_inputs(corpus)
        self._paths, self._name = input_paths(corpus), ", ".join(map(shown, input_names(corpus)))
        reviews = refuse_several_answers(read_reviews(corpus), self._name)
        labelled = [review for review in reviews if review.spans is not None]
        if not labelled:
            raise GoldspanError(f"{self._name} holds no labelled review, so it predicts nothing.")
        self._by_text = {squeezed(review.text): review for review in labelled}
        self._by_id = {(review.id, review.text): review for review in labelled}
        marked = (label for review in labelled for label in review.marked or ())
        used = (span.label for review in labelled for span in review.spans or ())
        self.labels = list(dict.fromkeys([*marked, *used]))

    @property
    def is_slow(self) -> bool:
        """Say that looking a review up costs nothing."""
        return False

    @property
    def input_files(self) -> list[Location]:
        """Return the corpus's files."""
        return [*self._paths]

    def label(self, reviews: list[Review], /) -> list[Review | None]:
        """Return each review as the file has it, or None if it lacks it."""
        found = [
            self._by_id.get((review.id, review.text)) or self._by_text.get(squeezed(review.text))
            for review in reviews
        ]
        warn_counts({f"reviews that {self._name} has no prediction for": found.count(None)})
        pairs = zip(found, reviews, strict=True)
        return [own and onto_text(own, review.text) for own, review in pairs]
