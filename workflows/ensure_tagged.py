"""Gives reviews the spans and polarity that they lack, for the stages that read aspects."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from goldspan.corpora import GoldspanError, Inputs, Location, Review
from goldspan.corpora.notes import note, warn_counts
from goldspan.corpora.read import reviews_in
from goldspan.corpora.results import ResultStream
from goldspan.corpora.schema import Schema, SchemaLike, load_schema
from goldspan.reports.wording import plural
from goldspan.train.bundled_models import BUNDLED_MODELS, BundledReference

from .runtime.progress import progress_bar
from .sources import Catalogs, Model, Rules, open_model, open_rules

if TYPE_CHECKING:
    from goldspan.rules.source import SpanSource

# A saved tagger has a schema.yaml of its own beside it.
_SCHEMA = "applied-schema.yaml"


class Tagging:
    """Call it on reviews to stream them back, in order, with spans and polarity.

    A review that has both is passed on as it is, and one that has only spans keeps them. `rules`
    names a pack, and `model` a tagger's folder or a bundled tagger. Either may be any `SpanSource`.
    With neither, the text decides, as for `label`. That choice, and whatever a pack learns from a
    corpus, is frozen by `fit` or else by the first call that has something to tag.
    Where a source of your own gives no polarity, the pack `generic` does. With a `schema`, all
    spans get its labels by their descriptions, those that came tagged too. The names of one or
    more catalogues in `catalog` are marked as well, by default with the pack `movie`.

    `workers` is the number of processes (by default one for each core), and `progress` draws a bar.
    A tagger is loaded on `device`.

    Reviews in a language that the source does not read pass untagged. If most are, the call ends
    in an error, unless `counts_languages` is turned off for a caller that sees only a shard.
    """

    def __init__(
        self,
        rules: "Rules | None" = None,
        model: "Model | None" = None,
        *,
        catalog: Catalogs = (),
        schema: SchemaLike | None = None,
        device: str = "auto",
        workers: int | None = None,
        progress: bool = False,
    ) -> None:
        if rules is not None and model is not None:
            raise GoldspanError("Give --rules or --model, not both.")
        if catalog and rules is None and model is None:
            note("Labelling with --rules movie, since a catalogue was given.")
            rules = "movie"
        self.device, self.workers, self.progress = device, workers, progress
        self.schema = None if schema is None else load_schema(schema)
        self._chosen, self._frozen = rules is not None or model is not None, False
        self.counts_languages = True
        # The texts that the source was frozen on.
        self._texts: list[str] = []
        # Opened now, so that a wrong name fails before any reading.
        self.source: SpanSource | None = None
        if rules is not None:
            self.source = open_rules(rules, catalog)
        elif model is not None:
            self.source = open_model(model, device, catalog)
        self._reference = None
        if isinstance(model, str | PathLike) and not catalog:
            self._reference = BundledReference.to(model)

    @property
    def max_workers(self) -> int | None:
        """Return 1 if the source must stay in the calling process."""
        return self.source.max_workers if self.source else None

    def fit(self, reviews: Inputs) -> "Tagging":
        """Freeze on these reviews, such as a training part, whether or not they are tagged."""
        self._freeze(reviews_in(reviews))
        return self

    def __call__(
        self, reviews: Inputs, only: Callable[[Review], bool] = lambda review: True
    ) -> ResultStream[Review]:
        """Stream the `reviews` that `only` accepts. The others still count towards freezing."""
        tagged = self._stream(given := reviews_in(reviews), only)
        if self.schema is not None:
            tagged = self._with_schema(tagged, self.schema)
        return ResultStream(tagged, Review, getattr(given, "rows", None))

    def _with_schema(self, tagged: Iterator[Review], schema: Schema) -> Iterator[Review]:
        from goldspan.train.categories.schema_source import SchemaApplier

        first = list(islice(tagged, 1))  # The source is chosen on the way to it.
        yield from SchemaApplier(schema, self.source).stream(chain(first, tagged))

    def _stream(
        self, reviews: Iterable[Review], only: Callable[[Review], bool]
    ) -> Iterator[Review]:
        if isinstance(reviews, Sequence) and not all(map(is_tagged, reviews)):
            self._freeze(reviews)
        rest, kept = iter(reviews), 0
        for review in rest:
            if not is_tagged(review):
                yield from self._tag(filter(only, self._freeze(chain([review], rest))), kept)
                return
            if only(review):
                kept += 1
                yield review
        if kept and self._chosen and not self._frozen:
            note(f"Nothing was tagged: {plural(kept, 'review')} had spans and polarity.")

    def save(self, folder: Location) -> None:
        """Write the frozen pack or the model to `folder`. Nothing is written if there is none.

        A pack loses its examples, and the numbers and addresses of single reviews. A bundled tagger
        that has an encoder is only named.
        """
        if self._reference:
            self._reference.save(Path(folder))
        elif self.source is not None:
            self.source.save(folder, self._texts)
        if self.schema is not None:
            Path(folder).mkdir(parents=True, exist_ok=True)
            Path(folder, _SCHEMA).write_text(self.schema.to_yaml(), encoding="utf-8")

    def check_savable(self) -> None:
        """Raise the error that `save` would, if the source cannot be saved."""
        if self.source is not None:
            self.source.check_savable()

    @classmethod
    def load(
        cls,
        folder: Location,
        *,
        device: str = "auto",
        workers: int | None = None,
        progress: bool = False,
    ) -> "Tagging":
        """Open what `save` wrote to `folder`. The other arguments are those of the class."""
        from goldspan.rules import load_pack
        from goldspan.rules.pack.model import PACK_FILE

        from .routing import LanguageRouter

        place = Path(folder)
        rules = load_pack(place, alone=True) if (place / PACK_FILE).is_file() else None
        held = {each.name for each in place.glob("*")}
        model: Model | None = place if rules is None and held - {_SCHEMA} else None
        reference = BundledReference.load(place)
        if reference and rules is None and not (place / "tagger.json").exists():
            model, reference = BUNDLED_MODELS[reference.model], None
        schema = place / _SCHEMA if _SCHEMA in held else None
        loaded = cls(rules, model, schema=schema, device=device, workers=workers, progress=progress)
        if reference and loaded.source:
            loaded.source = LanguageRouter(
                loaded.source, usual=reference.language, mixed=True, device=device
            )
        loaded._chosen = False
        return loaded

    def _freeze(self, reviews: Iterable[Review]) -> Iterator[Review]:
        """Choose and adapt the source, unless that is done, and return all the reviews again."""
        if self._frozen:
            return iter(reviews)
        from goldspan.rules.spans.adapting import first_reviews

        from .default_source import choose_source

        if self.source is None:
            self.source, reviews = choose_source(reviews, device=self.device)
        if not self.source.gives_polarity and (pack := self.source.rule_pack):
            raise GoldspanError(
                f"The pack `{pack.name}` gives no polarity. "
                "Let it extend a built-in pack, such as `generic`."
            )
        first, reviews = first_reviews(reviews)
        self._texts = [review.text for review in first]
        self.source, self._frozen = self.source.adapted(first)[0], True
        return reviews

    def _tag(self, reviews: Iterator[Review], total: int) -> Iterator[Review]:
        """Tag the rest of a corpus, of which `total` reviews came tagged before."""
        from goldspan.rules.labeller import plain_rules
        from goldspan.syntax.language_filter import unread_notes

        from .runtime.pools import map_shards
        from .runtime.write import UNANSWERED, count_unanswered

        source = self.source
        assert source is not None
        job = _Complete(source, source if source.gives_polarity else plain_rules())
        if job.polarity is not source:  # `map_shards` warms up only the source.
            job.polarity.warm_up()
        unread: Counter[str] = Counter()
        unanswered = 0
        with (
            progress_bar("Tagging", show=self.progress) as advance,
            closing(map_shards(job, reviews, self.workers, source=source)) as results,
        ):
            for shard, left in results:
                yield from shard
                advance(len(shard))
                unread += left
                unanswered += count_unanswered(source.reads, shard)
                total += sum(bool(review.text) for review in shard)
        if self.counts_languages:
            warn_counts(unread_notes(unread, total) | {UNANSWERED: unanswered})


def is_tagged(review: Review) -> bool:
    """Say whether a review needs nothing more. One with no text or no span needs no polarity."""
    if review.spans is None:
        return not review.text
    return (
        not review.spans
        or any(span.polarity or span.score is not None for span in review.spans)
        or any(link.polarity for link in review.links or ())
    )


@dataclass(frozen=True)
class _Complete:
    """Gives a shard the spans that it lacks from one source, and the polarity from another."""

    spans: "SpanSource"
    polarity: "SpanSource"

    def __call__(self, reviews: list[Review]) -> tuple[list[Review], Counter[str]]:
        """Return the shard, and how many of its reviews stay untagged in each language."""
        from goldspan.syntax.language_filter import count_unread

        done = list(reviews)

        def run(step: Callable[[list[Review]], tuple[list[Review], object]], at: list[int]) -> None:
            for index, review in zip(at, step([done[i] for i in at])[0] if at else (), strict=True):
                done[index] = review

        lacking = [index for index, review in enumerate(reviews) if not is_tagged(review)]
        run(self.spans.annotate, [index for index in lacking if reviews[index].spans is None])
        # A source that gives polarity has just done so for its own spans.
        marked = reviews if self.polarity is self.spans else done
        run(
            self.polarity.add_sentiment,
            [index for index in lacking if marked[index].spans and not is_tagged(marked[index])],
        )
        return done, count_unread(self._reads, (done[i] for i in lacking if not is_tagged(done[i])))

    def _reads(self, language: str) -> bool:
        return self.spans.reads(language) and self.polarity.reads(language)
