"""Reads the labelled corpora that taggers learn from and are scored on."""

from collections.abc import Iterator
from os import PathLike
from typing import Any

from goldspan.corpora import as_inputs, read_reviews
from goldspan.corpora.files.inputs import InMemory, ResolvedInputs
from goldspan.corpora.one_answer import refuse_several_answers
from goldspan.corpora.options import DEFAULT_OPTIONS, ReadOptions
from goldspan.corpora.provenance import warn_of_silver
from goldspan.reports.wording import describe_inputs
from goldspan.train.tagger.examples import Corpus


def read_corpus(sources: Any, options: ReadOptions = DEFAULT_OPTIONS) -> Corpus:
    """Read inputs for training. Each path or DataFrame is a corpus that marks its own labels."""
    corpus, sources = Corpus(), listed(sources)
    for source in sources or [InMemory([], "the data", None)]:
        name = describe_inputs([source]) if is_path(source) else "the data"
        corpus.add(name, read_reviews(ResolvedInputs([source]), options, notes=corpus.notes))
    corpus.prefer_gold()
    corpus.reviews = list(refuse_several_answers(corpus.reviews, "The corpus"))
    return corpus


def read_gold(sources: Any, options: ReadOptions) -> Corpus:
    """Read inputs to score against, and warn of any that people did not label."""
    corpus = read_corpus(sources, options)
    warn_of_silver(sum(review.id in corpus.silver for review in corpus.reviews))
    return corpus


def listed(sources: Any) -> ResolvedInputs:
    """Return `as_inputs(sources)`, with the reviews of a generator kept to be read again."""
    inputs = as_inputs(sources)
    for each in inputs:
        if isinstance(each, InMemory) and isinstance(each.data, Iterator):
            each.data = list(each.data)
    return inputs


def is_path(source: object) -> bool:
    """Say whether an entry of a corpus argument is a path, and not a record."""
    return isinstance(source, str | PathLike)
