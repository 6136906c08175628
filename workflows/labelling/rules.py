"""Starts, tests, explains and measures rule packs, and imports catalogues."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from goldspan.corpora import (
    GoldspanError,
    Inputs,
    Location,
    ReadOptions,
    Review,
    as_reviews,
    read_reviews,
)
from goldspan.corpora.files.atomic import atomic_folder
from goldspan.corpora.files.locations import local_path
from goldspan.corpora.language_codes import language_code
from goldspan.corpora.notes import note
from goldspan.corpora.one_answer import refuse_several_answers
from goldspan.corpora.options import DEFAULT_OPTIONS
from goldspan.corpora.results import Results
from goldspan.rules import Labeller, Pack, load_pack, save_pack
from goldspan.rules.analysis.coverage import RulesReport, summarise, tally
from goldspan.rules.analysis.examples import ExampleResult, run_examples
from goldspan.rules.analysis.explain import Explanation, explain
from goldspan.rules.catalog.files import read_catalog
from goldspan.rules.catalog.index import check_destination
from goldspan.rules.mining.drafting import write_draft
from goldspan.rules.mining.quoting import scalar
from goldspan.rules.mining.samples import FEWEST_REVIEWS, first_texts
from goldspan.rules.mining.starting import starting_text, starting_text_in
from goldspan.rules.mining.tagged_terms import tagged_terms
from goldspan.rules.mining.vocabulary import Vocabulary
from goldspan.rules.pack.model import PACK_FILE
from goldspan.rules.pack.paths import reference_to
from goldspan.rules.spans.adapting import ADAPT_CHARACTERS, ADAPT_REVIEWS
from goldspan.rules.terms import Terms
from goldspan.syntax.language import ENGLISH, language_of
from goldspan.syntax.language_filter import keep_read, main_languages
from goldspan.train.bundled_models import MULTILINGUAL
from goldspan.workflows.runtime.pools import map_shards
from goldspan.workflows.runtime.progress import progress_bar
from goldspan.workflows.sources import load

from .label import as_labeller

Rules = str | Path | Pack | Labeller
_BASE_FOLDER = "base"
# An encoder reads this much in a minute or two.
_TAGGED_CHARACTERS = 150_000


def new_pack(
    folder: Location, rules: str | Path | Pack = "movie", *, language: str | None = None
) -> Path:
    """Start a short pack in the new `folder`, and return the file to edit.

    It extends `rules`: a built-in pack's name, a pack's file or folder, or a loaded `Pack`. With
    a `language` other than English, it takes only the labels and guideline of a built-in pack.
    """
    target, base = _without_pack(folder), load_pack(rules)
    code = language_code(ReadOptions(language=language).language or "")
    with atomic_folder(target, PACK_FILE) as draft:
        if isinstance(rules, Pack):  # It may have no file to extend.
            save_pack(base, draft / _BASE_FOLDER)
            rules = target / _BASE_FOLDER
        heading = [
            f"Your changes to the pack {scalar(base.name)}, which this one extends.",
            "Words on neither list below are labelled where their context speaks for it.",
        ]
        extends = reference_to(rules, target / PACK_FILE)
        if code in (None, base.language or ENGLISH):
            text = starting_text(heading, extends, base, Terms())
        elif code and base.is_built_in:
            text = starting_text_in(code, extends, base, Terms())
        else:
            raise GoldspanError(f"The pack `{base.name}` is not for {code}. Extend a built-in one.")
        text.write(draft / PACK_FILE)
    return target / PACK_FILE


def draft_pack(
    folder: Location, inputs: Inputs, *, options: ReadOptions = DEFAULT_OPTIONS
) -> Vocabulary:
    """Draft a pack in the new `folder` for the domain of the raw reviews in `inputs`.

    `options` say how to read them; any spans in them are ignored. Return the words that the draft
    lists. Outside English, they are those that the model `reviews-multilingual` labels most often.
    """
    with atomic_folder(_without_pack(folder), PACK_FILE) as draft:
        reviews = read_reviews(inputs, options, keep_spans=False)
        sample = first_texts(reviews, ADAPT_CHARACTERS, ADAPT_REVIEWS)
        language = next(iter(main_languages(sample)), ENGLISH)
        if language == ENGLISH:
            sample = list(keep_read(lambda language: False, sample))
        if len(sample) < FEWEST_REVIEWS:
            raise GoldspanError(
                f"A draft takes {FEWEST_REVIEWS} different reviews or more, and there are "
                f"{len(sample)}. Label these with --rules generic."
            )
        if language == ENGLISH:
            return write_draft(sample, draft)
        return _draft_in(language, sample, draft)


def _draft_in(language: str, sample: list[Review], folder: Path) -> Vocabulary:
    own = first_texts(
        (each for each in sample if language_of(each) in (language, ENGLISH)),
        _TAGGED_CHARACTERS,
        ADAPT_REVIEWS,
    )
    note(f"Tagging {len(own):,} reviews in the language {language}, to find their terms.")
    base = load_pack("generic")
    terms = tagged_terms(load(MULTILINGUAL).label(own), base.labels, language)
    starting_text_in(language, base.name, base, terms).write(folder / PACK_FILE)
    return Vocabulary([], terms.always["Feature"], [], terms.always["Opinion"])


def _without_pack(folder: Location) -> Path:
    target = local_path(folder)
    if (target / PACK_FILE).exists():
        raise GoldspanError(f"{target} already holds a pack. Name a new folder.")
    return target


def check_examples(rules: Rules = "movie") -> Results[ExampleResult]:
    """Run every example of the rules and vetoes in `rules`, and return a result for each.

    `rules` is a built-in pack's name, a pack's file or folder, a `Pack` or a `Labeller`.
    """
    return Results(run_examples(as_labeller(rules)), ExampleResult)


def explain_rules(text: str, rules: Rules = "movie", *, title: str | None = None) -> Explanation:
    """Label `text`, and explain each candidate span, polarity and link.

    `rules` is a built-in pack's name, a pack's file or folder, a `Pack` or a `Labeller`. `title` is
    the name of what the text reviews.
    """
    (review,) = as_reviews(text)
    review.title = title
    return explain(as_labeller(rules), review)


def report_rules(
    inputs: Inputs,
    rules: Rules = "movie",
    *,
    options: ReadOptions = DEFAULT_OPTIONS,
    workers: int | None = None,
) -> RulesReport:
    """Measure each rule's coverage and conflicts on the reviews in `inputs`.

    Where those have spans, they serve as gold, and each rule's precision is given too. `rules` is a
    built-in pack's name, a pack's file or folder, a `Pack` or a `Labeller`. `options` say how to
    read the inputs. `workers` is the number of processes, and is by default one for each core.
    """
    gold = refuse_several_answers(read_reviews(inputs, options), "The input")
    labeller, reviews = as_labeller(rules).adapted(gold)
    reviews = keep_read(labeller.reads, reviews)
    return summarise(labeller, map_shards(partial(tally, labeller), reviews, workers))


def import_catalog(
    sources: Sequence[Location],
    folder: Location,
    *,
    encoding: str | None = None,
    progress: bool = False,
) -> dict[str, int]:
    """Index `sources` as a catalogue in `folder`, and return the number of names by label.

    The sources are IMDb's dataset files, their folder, or tables of names. `encoding` is that of
    the tables, by default UTF-8. `progress` shows a progress bar.
    """
    if not sources:
        raise GoldspanError("Name the files to import.")
    check_destination(folder, sources)
    with progress_bar("Rows", show=progress) as advance:
        catalog = read_catalog(sources, encoding=encoding, advance=advance)
    catalog.save(local_path(folder))
    labels = dict.fromkeys(table.label for table in catalog.tables)
    return {label: sum(len(t.keys) for t in catalog.tables if t.label == label) for label in labels}
