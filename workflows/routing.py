"""Sends each review to a source of spans for its language."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from msgspec import structs

from goldspan.corpora import GoldspanError, Location, Review, as_reviews
from goldspan.corpora.language_codes import language_code
from goldspan.corpora.notes import warn
from goldspan.corpora.shards import shards
from goldspan.rules import Pack
from goldspan.rules.source import SpanSource
from goldspan.syntax import Analysis
from goldspan.syntax.language import ENGLISH, language_of
from goldspan.train.bundled_models import (
    BUNDLED_FOLDER,
    BUNDLED_MODELS,
    MULTILINGUAL,
    BundledReference,
    digest_model,
    is_at_hand,
)
from goldspan.train.foreign_reviews import ForeignReviews, warn_of_too_few

from .sources import load

_Annotated = tuple[list[Review], Analysis | None]


@dataclass
class LanguageRouter(SpanSource):
    """Gives English reviews to the source `english`, and all others to `reviews-multilingual`.

    That tagger is loaded, on `device`, when `foreign` says that its reviews are read. Until then,
    or if it cannot be loaded, they stay unlabelled. `usual` is the language of a text that is too
    short to tell. Records get their `language` from the start if the corpus is known to be `mixed`,
    and else from its first shard that is not all English. `english_name` is the bundled tagger that
    `english` is, if it is one.
    """

    english: SpanSource
    english_name: str | None = None
    usual: str = ENGLISH
    mixed: bool = False
    device: str = "auto"
    foreign: ForeignReviews = field(default_factory=ForeignReviews)
    multilingual: SpanSource | None = field(default=None, init=False)
    # Why foreign reviews are left unlabelled: they are too few, or their tagger failed to load.
    _left: Literal["few", "failed"] | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        self.labels = self.english.labels

    @property
    def max_workers(self) -> int | None:  # type: ignore[override]
        """Return 1 if either source must stay in the calling process."""
        return self.english.max_workers or (self.multilingual or self.english).max_workers

    @property
    def gives_polarity(self) -> bool:
        """Say that both sources give polarity."""
        return True

    @property
    def is_slow(self) -> bool:
        """Say whether it reads through an encoder."""
        return self.multilingual is not None

    @property
    def rule_pack(self) -> Pack | None:
        """Return the English source's pack."""
        return self.english.rule_pack

    def reads(self, language: str) -> bool:
        """Say that it reads every language, unless it does without the multilingual tagger."""
        return not self._left or self.english.reads(language)

    def was_trained_on(self, text: str) -> bool:
        """Say whether a source that is in use learned from `text`."""
        sources = filter(None, (self.english, self.multilingual))
        return any(source.was_trained_on(text) for source in sources)

    def digest(self) -> bytes | None:
        """Hash both sources, without loading the multilingual tagger."""
        name = self.english_name
        own = digest_model(BUNDLED_MODELS[name]) if name else self.english.digest()
        other = digest_model(BUNDLED_FOLDER / MULTILINGUAL) + bytes([is_at_hand(MULTILINGUAL)])
        return own and own + other

    def check_savable(self) -> None:
        """Raise the English source's error, if it has one."""
        self.english.check_savable()

    def save(self, folder: Location, texts: Sequence[str] = ()) -> None:
        """Write the English source to `folder`, and only name the other, if it may be needed."""
        self.english.save(folder, texts)
        if self.multilingual or self.mixed:
            BundledReference(model=MULTILINGUAL, language=self.usual).save(Path(folder))

    def warm_up(self) -> None:
        """Load the English source's compiled code."""
        self.english.warm_up()

    def load_multilingual(self) -> None:
        """Load `reviews-multilingual` now, or raise an error that says what it lacks."""
        tagger = load(BUNDLED_MODELS[MULTILINGUAL], device=self.device)
        tagger.warm_up()
        self.multilingual, self._left = tagger, None

    def cost(self, review: Review) -> int:
        """Return what a review from `shards` costs the source that it goes to."""
        if self.multilingual and _is_foreign(review):
            return self.multilingual.cost(review)
        return self.english.cost(review)

    def shards(self, reviews: Iterable[Review]) -> Iterator[list[Review]]:
        """Cut the reviews into shards, and load the multilingual tagger here, not in workers."""
        mixed = self.mixed
        for part in shards(reviews):
            codes = [language_of(review, self.usual) for review in part]
            foreign = len(codes) - codes.count(ENGLISH)
            self.foreign.add(foreign, len(part))
            if foreign and self._is_unprepared():
                # The earlier shards finish first, so that no answer depends on the workers.
                yield []
                self._prepare()
            mixed |= bool(foreign)
            for shard in shards(map(_with_language, part, codes) if mixed else part, self.cost):
                # A plain list is not kept for resuming, since the next run may not fail.
                yield list(shard) if self._left == "failed" else shard

    def label(self, reviews: list[Review], /) -> list[Review]:
        """Return the reviews with their spans."""
        return self.annotate_all(as_reviews(reviews, keep_spans=False))

    def annotate(self, reviews: list[Review]) -> _Annotated:
        """Label one shard."""
        return self._route(lambda source: source.annotate, reviews)

    def add_sentiment(self, reviews: list[Review]) -> _Annotated:
        """Give the spans of one shard polarity and links, in place of any that they have."""
        return self._route(lambda source: source.add_sentiment, reviews)

    def _route(
        self,
        step: Callable[[SpanSource], Callable[[list[Review]], _Annotated]],
        reviews: list[Review],
    ) -> _Annotated:
        if self.usual != ENGLISH:
            reviews = [_with_language(each, language_of(each, self.usual)) for each in reviews]
        # The English source passes the others on with their language, so none is detected again.
        done, analysis = step(self.english)(reviews)
        foreign = [at for at, review in enumerate(done) if _is_foreign(review)]
        if foreign and not (self.multilingual or self._left):  # They did not come through `shards`.
            self.foreign.add(len(foreign), len(done))
            self._prepare()
        if not (foreign and self.multilingual):
            return done, analysis
        tagged = step(self.multilingual)([done[at] for at in foreign])[0]
        for at, review in zip(foreign, tagged, strict=True):
            done[at] = review
        return done, None

    def _is_unprepared(self) -> bool:
        if self.multilingual or self._left == "failed":
            return False
        return self.foreign.are_read or not self._left

    def _prepare(self) -> None:
        """Load the multilingual tagger, or say why foreign reviews stay unlabelled."""
        if not self.foreign.are_read:
            self._left = "few"
            warn_of_too_few("stay unlabelled")
            return
        passed_over = self._left
        try:
            self.load_multilingual()
        except GoldspanError as error:
            self._left = "failed"
            warn(f"Reviews that are not in English stay unlabelled. {error}")
            return
        if passed_over:
            warn("Other languages have become common. Run this again to label the earlier few too.")


def _with_language(review: Review, code: str) -> Review:
    stated = language_code(review.language or "")
    return review if stated else structs.replace(review, language=code)


def _is_foreign(review: Review) -> bool:
    return language_code(review.language or "") not in (None, ENGLISH)
