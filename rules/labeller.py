"""A pack with its catalogues and syntax model, ready to label reviews."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

from msgspec import structs

from ..corpora import GoldspanError, Review, as_reviews
from ..corpora.shards import shards
from ..syntax import Analysis, analyse
from ..syntax.analysis import load_tagger, word_vectors
from .adapting import adapt
from .catalog_files import read_catalog
from .conditions import Context
from .engine import Engine, kept_spans
from .functions import FunctionRule
from .imdbpy import Imdbpy
from .judging import Candidates
from .loading import load_pack
from .pack import Pack
from .shard import Shard

# A pack adapts to the first reviews of its input: this many, or fewer if they are this long.
ADAPT_REVIEWS = 10_000
ADAPT_CHARACTERS = 1_500_000

Location = str | PathLike[str]


class Labeller:
    """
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
        pack = load_pack(rules)
        catalogs = [catalog] if isinstance(catalog, str | PathLike) else catalog
        consulted = list(dict.fromkeys(part.listed for part in pack.parts if part.listed))
        if (catalogs or imdbpy) and not consulted:
            raise GoldspanError(
                f"No rule of the pack `{pack.name}` consults a catalogue. Give one `listed: LABEL`."
            )
        load_tagger(spacy)  # Now, so that workers share it and a wrong name fails early.
        self.spacy, self.catalogs = spacy, list(catalogs)
        self.engine = Engine(
            pack,
            known=read_catalog([pack.catalog] if pack.catalog else []),
            listed=read_catalog(catalogs, consulted),
            functions=functions,
            imdbpy=Imdbpy(imdbpy) if imdbpy else None,
        )

    @property
    def pack(self) -> Pack:
        return self.engine.pack

    def __call__(self, review: str | dict[str, Any] | Review) -> Review:
        """Label one review."""
        (labelled,) = self.label([review])
        return labelled

    def label(self, data: Any) -> list[Review]:
        """Label texts, dicts, Reviews or a DataFrame. A pack that is not frozen adapts to them."""
        reviews = list(as_reviews(data, keep_spans=False))
        labeller = self.adapted(reviews)[0]
        return [review for shard in shards(reviews) for review in labeller.annotate(shard)[0]]

    def adapted(self, reviews: Iterable[Review]) -> tuple["Labeller", Iterator[Review]]:
        """A labeller whose pack is frozen on the first reviews, and all of the reviews again."""
        rest = iter(reviews)
        if not self.pack.adapt:
            return self, rest
        sample, size = [], 0
        for review in rest:
            sample.append(review)
            size += len(review.text)
            if len(sample) >= ADAPT_REVIEWS or size >= ADAPT_CHARACTERS:
                break
        frozen = copy(self)
        frozen.engine = replace(
            self.engine, pack=adapt(self.pack, map(self.context, shards(sample)))
        )
        return frozen, chain(sample, rest)

    def annotate(
        self, reviews: list[Review], analysis: Analysis | None = None
    ) -> tuple[list[Review], Analysis]:
        """Label one shard as it is. Pass its analysis if you have it already."""
        context, judged = self.judge(reviews, analysis)
        marked = self.engine.labels
        labelled = [
            structs.replace(review, spans=spans, marked=marked.copy(), links=None)
            for review, spans in zip(reviews, kept_spans(context.shard.tokens, judged), strict=True)
        ]
        return labelled, context.shard.analysis

    def judge(
        self, reviews: list[Review], analysis: Analysis | None = None
    ) -> tuple[Context, list[Candidates]]:
        context = self.context(reviews, analysis)
        return context, self.engine.run(context) if len(context.shard.tokens) else []

    def context(self, reviews: list[Review], analysis: Analysis | None = None) -> Context:
        analysis = analysis or analyse([review.text for review in reviews], spacy=self.spacy)
        engine, shard = self.engine, Shard(reviews, analysis, self.pack.lexicon)
        return Context(self.pack, shard, engine.known, engine.listed, word_vectors(self.spacy))
