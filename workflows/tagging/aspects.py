"""Summarises what people praise and blame, from tagged or raw reviews."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from difflib import get_close_matches
from itertools import combinations, islice
from os import PathLike, fspath
from pathlib import Path

from msgspec import structs

from goldspan.corpora import (
    GoldspanError,
    Inputs,
    Location,
    ReadOptions,
    Review,
    as_inputs,
    protect_inputs,
    read_reviews,
)
from goldspan.corpora.aspects.by_label import groups_by_label
from goldspan.corpora.aspects.cells import Cells, category_cells
from goldspan.corpora.aspects.collect import AspectCorpus, item_of
from goldspan.corpora.aspects.cornac import Tuples, collect_tuples, write_tuples
from goldspan.corpora.aspects.counting import Sample, summarise
from goldspan.corpora.aspects.summary import AspectSummary
from goldspan.corpora.files.atomic import together
from goldspan.corpora.files.inputs import input_names, input_paths
from goldspan.corpora.files.sources import open_sources
from goldspan.corpora.notes import keep_counts
from goldspan.corpora.one_answer import first_answers, refuse_several_answers
from goldspan.corpora.options import DEFAULT_OPTIONS
from goldspan.corpora.provenance import without_silver
from goldspan.corpora.readers.plain.tuples import is_tuples
from goldspan.reports.aspects import summary_writer
from goldspan.reports.aspects_page import write_summary_page
from goldspan.reports.wording import describe_inputs
from goldspan.train.aspects.synonyms import Synonyms, check_groups_file, fit_synonyms
from goldspan.workflows.ensure_tagged import Tagging

from .aspect_index import choose_aspects
from .validated_sample import find_samples


def summarise_aspects(
    inputs: Inputs,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    tagging: Tagging | None = None,
    groups: Location | Mapping[str, str] | None = None,
    gold: Inputs | None = None,
    items: Collection[str] = (),
    aspects: Collection[str] = (),
    labels: Collection[str] = (),
    top: int | None = None,
    limit: int | None = None,
    quotes: int = 1,
    out: Location | None = None,
    html: Location | None = None,
    tuples: Location | None = None,
    save_groups: Location | None = None,
    save_schema: Location | None = None,
) -> AspectSummary:
    """Count the praise and blame of each aspect in `inputs`: files, Reviews, dicts or a DataFrame.

    `options` says how to read them, and `tagging` how to tag those that lack spans or polarity.
    `groups` is a file or mapping that puts terms into aspects. `items` (ids or titles), `aspects`
    (any of their terms) and `labels` narrow the summary down. It holds the `top` aspects of the
    `limit` most reviewed items, each with so many `quotes` of praise and of blame. Reviews
    that have categories are also summed up by those.

    The counts are the tagger's, unless `gold` holds a random sample of the reviews as people
    validated them. Then the counts and their intervals are corrected for the tagger's errors.

    Where the spans have two or more labels of your own, each is an aspect, unless `groups` or
    `labels` is given.

    Each of these writes a file: `out` the summary as .csv or .json, `html` a page, `tuples` the
    input for Cornac, `save_groups` the groups of terms, to edit and give as `groups`, and
    `save_schema` a proposal of categories, to edit and give as the `schema` of `tagging`.
    """
    inputs, tagging = as_inputs(inputs), tagging or Tagging()
    aspects, labels = _several(aspects), _several(labels)
    paths = input_paths(inputs)
    own: list[Location] = [groups] if isinstance(groups, str | PathLike) else []
    validated = None
    if gold is not None:
        own += input_paths(gold := as_inputs(gold))
        records = refuse_several_answers(read_reviews(gold), ", ".join(input_names(gold)))
        validated = without_silver(list(records))
    if tagging.source:
        own += tagging.source.input_files
    outputs = (out, html, tuples, save_groups, save_schema)
    _check_outputs([*paths, *own], [each for each in outputs if each])
    if save_schema:
        from goldspan.train.categories import proposing

        proposing.check_new(save_schema)
    write = summary_writer(out) if out else None
    if save_groups:
        check_groups_file(save_groups)
    with together(), _read(inputs, options, tagging, groups, items, labels) as (corpus, synonyms):
        chosen = choose_aspects(corpus, synonyms, aspects, labels)
        if tuples:
            write_tuples(collect_tuples(corpus, chosen), fspath(tuples))
            lacking = sum(
                not user or item < 0 for user, item in zip(corpus.users, corpus.item, strict=True)
            )
            keep_counts({"reviews without a user or an item, which give no tuples": lacking})
        narrowed = bool(aspects or labels)
        counted = chosen.of_row >= 0 if narrowed else None
        cells = (
            Cells(corpus, corpus.mentions, chosen),
            category_cells(corpus, counted, list(corpus.categories)),
        )
        samples: tuple[Sample | None, Sample | None] = None, None
        if validated is not None:
            samples = find_samples(validated, *cells, synonyms, tagging.source, labels, narrowed)
        summary = summarise(*cells, top=top, limit=limit, quotes=quotes, samples=samples)
        if write:
            write(summary)
        if html:
            source = describe_inputs(paths)
            write_summary_page(summary, cells, fspath(html), source, top=top, with_text=quotes > 0)
        if save_groups:
            synonyms.save(save_groups)
        if save_schema:
            proposal = proposing.propose_schema(summary.overall, corpus.mentions)
            proposing.save_proposal(proposal, save_schema)
    return summary


def aspect_tuples(
    inputs: Inputs,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    tagging: Tagging | None = None,
    groups: Location | Mapping[str, str] | None = None,
    labels: Collection[str] = (),
) -> Tuples:
    """Return `(user, item, [(aspect, opinion, sentiment), ...])` for each review, for Cornac.

    That is what its `SentimentModality` takes. The arguments are those of `summarise_aspects`.
    """
    with _read(inputs, options, tagging, groups, (), labels) as (corpus, synonyms):
        return collect_tuples(corpus, choose_aspects(corpus, synonyms, (), _several(labels)))


@contextmanager
def _read(
    inputs: Inputs,
    options: ReadOptions,
    tagging: Tagging | None,
    groups: Location | Mapping[str, str] | None,
    items: Collection[str],
    labels: Collection[str],
) -> Iterator[tuple[AspectCorpus, Synonyms]]:
    given = Synonyms.load(groups) if isinstance(groups, str | PathLike) else groups
    paths = input_paths(inputs := as_inputs(inputs))
    if any(_holds_tuples(path, options.encoding) for path in paths if Path(path).is_file()):
        options = structs.replace(options, needs_text=False)
    wanted = _WantedItems(items)
    with closing(AspectCorpus()) as corpus:
        reviews = first_answers(read_reviews(inputs, options))
        corpus.read((tagging or Tagging())(reviews, wanted))
        wanted.check()
        shared = int(corpus.boilerplate.sum())
        keep_counts({"mentions in a sentence that many reviews share, left out": shared})
        if given is None and not labels:
            given = groups_by_label(corpus.mentions)
        yield corpus, fit_synonyms(corpus.mentions, given)


def _holds_tuples(path: str, encoding: str) -> bool:
    return any(is_tuples(source.head) for source in islice(open_sources(path, encoding), 1))


class _WantedItems:
    """Passes the reviews of the items named by id or, in any letter case, by title."""

    def __init__(self, names: Collection[str]) -> None:
        self.names = {name.strip() for name in _several(names)}
        self.titles = {name.casefold(): name for name in self.names}
        self.found: set[str | None] = set()
        self.others: dict[str, None] = {}

    def __call__(self, review: Review) -> bool:
        if not self.names:
            return True
        item, title = item_of(review), self.titles.get((review.title or "").casefold())
        if title and item and item not in self.names:
            if item in self.others:
                raise GoldspanError(
                    f"Only some reviews of {title!r} have that title. Name it by its id, {item!r}."
                )
            self.names.add(item)
        if item in self.names:
            self.found |= {item, title}
        elif item:
            self.others |= {item: None, review.title or item: None}
        return item in self.names

    def check(self) -> None:
        for name in sorted(self.names - self.found):
            close = get_close_matches(name, self.others) or list(self.others)[:3]
            hint = f"Try {', '.join(map(repr, close))}." if close else ""
            hint = hint or ("" if self.found else "Name the items' column with --item-column.")
            raise GoldspanError(f"No review is of the item {name!r}. {hint}".rstrip())


def _several(names: Collection[str]) -> Collection[str]:
    return [names] if isinstance(names, str) else names


def _check_outputs(inputs: list[Location], outputs: list[Location]) -> None:
    for out in outputs:
        if str(out) == "-":
            raise GoldspanError("Name a file to write. --json prints the summary to stdout.")
        protect_inputs(inputs, out)
    for one, other in combinations(outputs, 2):
        if Path(one).resolve() == Path(other).resolve():
            raise GoldspanError(f"{one} is named for two outputs. Give each its own file.")
