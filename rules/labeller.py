"""Labels reviews with a rule pack, its catalogues and the syntax model."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cache
from hashlib import sha256
from os import PathLike
from pathlib import Path
from typing import Any, overload

from msgspec import structs

from goldspan.corpora import GoldspanError, Link, Location, Review, as_reviews
from goldspan.corpora.iob import span_edges
from goldspan.corpora.results import Results
from goldspan.corpora.shards import shards, warm_up
from goldspan.nets import interpreting
from goldspan.syntax import Analysis, analyse
from goldspan.syntax.analysis import load_pos_tagger, word_vectors
from goldspan.syntax.language_filter import is_read, report_unread, where_read

from .built_in import open_pack, own_catalog
from .catalog.files import read_catalog
from .catalog.imdbpy import Imdbpy
from .matcher.shard import Shard
from .pack.language import pack_reads, require_no_pos
from .pack.model import Pack
from .pack.saving import save_pack
from .pack.sharing import without_examples, without_private_terms
from .polarity.records import (
    OPINION,
    links_by_review,
    marks_opinions,
    place_spans,
    set_polarities,
    without_sentiment,
)
from .polarity.targets import read_sentiment
from .source import SpanSource
from .spans.adapting import adapt, first_reviews
from .spans.conditions import MatchContext
from .spans.engine import Engine, kept_spans
from .spans.functions import FunctionRule
from .spans.scoring import Candidates


class Labeller(SpanSource):
    """Labels reviews with a rule pack. Call it on one review, or its `label` on many.

    `rules` is a built-in pack's name, a pack's file or folder, or a loaded `Pack`. `catalog` gives
    one or more catalogues (gazetteers) of your own names: tables, IMDb's dataset files or imported
    folders. `spacy` names an installed spaCy pipeline to tag parts of speech in place of the
    bundled model. `imdbpy` is the URI of an IMDbPY database to look doubtful names up in.
    `functions` are further rules, made with `goldspan.rule`.

    >>> [span.label for span in Labeller()("The plot was dull.").spans]
    ['Feature', 'Opinion']
    """

    def __init__(
        self,
        rules: str | Path | Pack = "movie",
        *,
        catalog: Location | Sequence[Location] = (),
        spacy: str | None = None,
        imdbpy: str | None = None,
        functions: Sequence[FunctionRule] = (),
    ) -> None:
        pack = open_pack(rules)
        catalogs = [catalog] if isinstance(catalog, str | PathLike) else catalog
        consulted = list(dict.fromkeys(part.listed for part in pack.parts if part.listed))
        if (catalogs or imdbpy) and not consulted:
            raise GoldspanError(
                f"No rule of the pack `{pack.name}` consults a catalogue. Give one `listed: LABEL`."
            )
        if spacy is None:
            require_no_pos(pack)
        # Now, so that workers share it and a wrong name fails early.
        load_pos_tagger(spacy, pack.language)
        self.spacy, self.catalogs = spacy, list(catalogs)
        # Of the pack as it was written, since adapting adds the words of any corpus.
        self._written = pack
        # The lists that adapting has mined from reviews.
        self._mined: list[str] = []
        self.engine = Engine(
            pack,
            pack_catalog=own_catalog(pack),
            user_catalog=read_catalog(catalogs, consulted),
            functions=functions,
            imdbpy=Imdbpy(imdbpy) if imdbpy else None,
        )
        self.labels = self.engine.labels.copy()

    @property
    def pack(self) -> Pack:
        """Return the pack that it labels with."""
        return self.engine.pack

    @property
    def is_self_contained(self) -> bool:
        """Say whether the pack and catalogues decide every span, with no outside code or data."""
        return not (self.engine.functions or self.engine.imdbpy or self.spacy)

    @property
    def gives_polarity(self) -> bool:
        """Say whether the pack has rules for polarity."""
        return self.pack.reads_sentiment

    @property
    def is_slow(self) -> bool:
        """Say whether it looks names up in a database."""
        return self.engine.imdbpy is not None

    @property
    def rule_pack(self) -> Pack:
        """Return the pack."""
        return self.pack

    @property
    def input_files(self) -> list[Location]:
        """Return the files of the pack and the catalogues."""
        return [*self.catalogs, *self.pack.files]

    def reads(self, language: str) -> bool:
        """Say whether the pack labels text in the language with this code."""
        return pack_reads(self._written, language)

    def warm_up(self) -> None:
        """Load the compiled code, unless that would run outside code on an invented review."""
        interpreting.stop()
        if self.is_self_contained:
            warm_up(self.annotate)

    def check_savable(self) -> None:
        """Refuse a labeller that would label otherwise once it was saved and loaded."""
        if self.catalogs or not self.is_self_contained:
            raise GoldspanError(
                "Only a pack can be saved, and this labeller also has function rules, a catalogue, "
                "a database or a spaCy pipeline, which would be lost. Save one without them."
            )

    def save(self, folder: Location, texts: Sequence[str] = ()) -> None:
        """Write the pack to `folder`, fit to be passed on.

        It loses its examples, and the numbers and addresses that only one of `texts` holds.
        """
        self.check_savable()
        pack = self.pack
        if texts or self._mined:
            pack = without_private_terms(pack, texts, self._mined)
        save_pack(without_examples(pack), Path(folder))

    def digest(self) -> bytes | None:
        """Hash the pack and the catalogues, or return None if outside code or data has a say."""
        if not self.is_self_contained:
            return None
        digest = sha256(self.pack.digest())
        for catalog in (self.engine.pack_catalog, self.engine.user_catalog):
            digest.update(repr([(t.label, len(t.keys)) for t in catalog.tables]).encode())
            for table in catalog.tables:
                digest.update(table.keys.data)
                digest.update(table.scores.data)
        return digest.digest()

    @overload
    def __call__(self, review: str | dict[str, Any] | Review) -> Review: ...
    @overload
    def __call__(self, review: Any) -> Results[Review]: ...
    def __call__(self, review: Any) -> Review | Results[Review]:
        """Label one review, or many as `label` does.

        One in a language that the pack does not read stays unlabelled.
        """
        if not isinstance(review, str | dict | Review):
            return self.label(review)
        (labelled,) = self._label([review], refuse=False)
        return labelled

    def label(self, data: Any) -> Results[Review]:
        """Label `data`, which is texts, dicts, Reviews or a DataFrame, and return Reviews.

        A pack with an `adapt` section adapts to them first. If most of them are in a language that
        the pack does not read, this raises an error.
        """
        return self._label(data, refuse=True)

    def _label(self, data: Any, *, refuse: bool) -> Results[Review]:
        reviews = list(given := as_reviews(data, keep_spans=False))
        labeller = self.adapted(reviews)[0]
        labelled = [review for shard in shards(reviews) for review in labeller.annotate(shard)[0]]
        report_unread(self.reads, labelled, refuse=refuse)
        return Results(labelled, Review, given.rows)

    def adapted(self, reviews: Iterable[Review]) -> tuple["Labeller", Iterator[Review]]:
        """Adapt to the first `reviews`, and return the frozen labeller and all reviews again."""
        if not self.pack.adapt:
            return self, iter(reviews)
        sample, again = first_reviews(reviews)
        # A tagger for another language still learns from the votes of that language's words.
        readable = [review for review in sample if is_read(self.reads, review)]
        sample = readable if 2 * len(readable) >= len(sample) else sample
        frozen = copy(self)
        frozen._mined = [miner.name for miner in self.pack.adapt]
        frozen.engine = replace(
            self.engine, pack=adapt(self.pack, map(self.context, shards(sample)))
        )
        return frozen, again

    def annotate(
        self, reviews: list[Review], analysis: Analysis | None = None
    ) -> tuple[list[Review], Analysis | None]:
        """Label one shard of `reviews` without adapting, and return them with their analysis.

        Reviews in a language that the pack does not read stay unlabelled, and the analysis is then
        None. If you pass the shard's `analysis`, it is reused and every review is labelled.
        """
        if analysis is None:
            return where_read(self.reads, self._annotate, reviews)
        return self._annotate(reviews, analysis)

    def _annotate(
        self, reviews: list[Review], analysis: Analysis | None = None
    ) -> tuple[list[Review], Analysis]:
        context, scored = self.score_candidates(reviews, analysis)
        marked = self.engine.labels
        labelled = [
            structs.replace(review, spans=spans, marked=marked.copy(), links=None)
            for review, spans in zip(reviews, kept_spans(context.shard.tokens, scored), strict=True)
        ]
        return self._with_sentiment(context, labelled), context.shard.analysis

    def add_sentiment(
        self, reviews: list[Review], analysis: Analysis | None = None
    ) -> tuple[list[Review], Analysis | None]:
        """Give the spans of `reviews` polarity and links, in place of any that they have.

        Where nobody looked for Opinions, the rules find them to score the targets by. `analysis`
        and the result are as in `annotate`.
        """
        if analysis is None:
            return where_read(self.reads, self._add_sentiment, reviews, keep_spans=True)
        return self._add_sentiment(reviews, analysis)

    def _add_sentiment(
        self, reviews: list[Review], analysis: Analysis | None = None
    ) -> tuple[list[Review], Analysis]:
        analysis = analysis or analyse(
            [r.text for r in reviews], span_edges(reviews), self.spacy, self.pack.language
        )
        context, fresh = self.context(reviews, analysis), list(map(without_sentiment, reviews))
        lacking = [i for i, review in enumerate(reviews) if not marks_opinions(review)]
        if lacking and OPINION in self.pack.labels and len(analysis.tokens):
            scored = [each for each in self.engine.run(context) if each.label == OPINION]
            found = kept_spans(analysis.tokens, scored)
            for index in lacking:
                fresh[index].spans = [*(fresh[index].spans or ()), *found[index]]
        read = self._with_sentiment(context, fresh)
        for index in lacking:
            given = reviews[index].spans
            read[index].spans = given and (read[index].spans or [])[: len(given)]
            read[index].links = None
        return read, analysis

    def _with_sentiment(self, context: MatchContext, reviews: list[Review]) -> list[Review]:
        if self.pack.reads_sentiment:
            opinions, targets = place_spans(context.shard.tokens, reviews)
            links: list[list[Link]] = [[] for _ in reviews]
            if opinions.spans or targets.spans:
                reading = read_sentiment(context, opinions.ranges, targets.ranges)
                set_polarities(targets, reading)
                links = links_by_review(opinions, targets, reading, len(reviews))
            for review, own in zip(reviews, links, strict=True):
                review.links = own
        return reviews

    def score_candidates(
        self, reviews: list[Review], analysis: Analysis | None = None
    ) -> tuple[MatchContext, list[Candidates]]:
        """Run the rules on one shard, and return each label's candidates, pruned ones too."""
        context = self.context(reviews, analysis)
        return context, self.engine.run(context) if len(context.shard.tokens) else []

    def context(self, reviews: list[Review], analysis: Analysis | None = None) -> MatchContext:
        """Prepare one shard for matching, and analyse it unless its `analysis` is given."""
        spacy, language = self.spacy, self.pack.language
        analysis = analysis or analyse([review.text for review in reviews], None, spacy, language)
        engine, shard = self.engine, Shard(reviews, analysis, self.pack.lexicon)
        return MatchContext(
            self.pack,
            shard,
            engine.pack_catalog,
            engine.user_catalog,
            word_vectors(spacy, language),
        )


@cache
def plain_rules() -> Labeller:
    """Return the `generic` rules, to give polarity where a source of spans cannot.

    They are not adapted to any text, since only their Feature rules need that.
    """
    return Labeller("generic").adapted(())[0]
