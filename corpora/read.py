"""Reads reviews from files of any supported format, or from Python objects."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from importlib import import_module
from itertools import chain, islice
from pathlib import Path
from typing import Any, cast

from .errors import GoldspanError, InputError
from .files.inputs import InMemory, Inputs, Location, as_inputs, input_paths, is_pandas, row_index
from .files.locations import plain
from .files.outputs import guarded
from .files.sources import Source, check_exists, open_sources
from .ids import IdRegister, text_id
from .notes import keep_counts
from .options import DEFAULT_OPTIONS, ReadOptions
from .ratings.origins import FILE_KEY, RatingFiles
from .readers import CATEGORIES_LEFT_OUT, Entries, Entry, memory
from .readers.absa.aspects import join_aspects
from .readers.detect import detect_format
from .readers.formats import named_format
from .readers.label_studio.storages import Storages
from .readers.plain import aclimdb
from .readers.plain.tuples import holds_tuples
from .readers.spans.brat import pair_standoff
from .record import Review, stored_spans
from .results import ResultStream
from .validate import TRIMMED, check_and_trim_spans, check_length, check_nesting

RENAMED = "repeated ids given a suffix such as ~2"


def read_reviews(
    inputs: Inputs,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    keep_spans: bool = True,
    notes: Counter[str] | None = None,
) -> ResultStream[Review]:
    """Stream the reviews in `inputs`, and raise `InputError` at the first bad record.

    `inputs` is a file, folder, glob, URL or "-" (stdin), a DataFrame or a Series, or any number of
    these or of texts, dicts and Reviews. A lone string is a path. The strings of a list are paths
    if one of them names a file or ends as a data file's name does, and otherwise texts.

    `options` says how to read them. With `keep_spans=False`, annotations are dropped unread, and a
    review that several people annotated comes once. `notes` is a Counter that receives what was
    repaired or left out. Without it, those counts are logged as warnings.
    """
    inputs = as_inputs(inputs)
    entries = scan_reviews(inputs, options, keep_spans=keep_spans)
    return ResultStream(_reviews(entries, notes), Review, row_index(inputs))


def scan_reviews(
    inputs: Inputs, options: ReadOptions = DEFAULT_OPTIONS, *, keep_spans: bool = True
) -> Entries:
    """Yield each review with its place, or its error, and read on wherever that is possible."""
    named_format(options.format)  # Refuses a wrong name before anything is read.
    inputs = as_inputs(inputs)
    for path in input_paths(inputs):
        check_exists(path)
    files = RatingFiles()
    paired: set[str] = set()
    entries = chain.from_iterable(
        _read_memory(each, options, keep_spans)
        if isinstance(each, InMemory)
        else _read_path(plain(each), options, keep_spans, files, paired)
        for each in inputs
    )
    checked = _checked(entries, options, keep_spans)
    held = {each.name: each for each in inputs if isinstance(each, InMemory)}
    return _naming_rows(checked, held) if held else checked


def read_source(source: Source, options: ReadOptions, notes: Counter[str]) -> Iterator[Review]:
    """Stream the reviews of one file that is open already, as `read_reviews` would."""
    return _reviews(_checked(_read_source(source, options, True), options, True), notes)


def as_reviews(
    data: Inputs,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    keep_spans: bool = True,
    notes: Counter[str] | None = None,
) -> ResultStream[Review]:
    """Stream `data` as reviews: texts, dicts or Reviews (one or many), a DataFrame or a `Path`.

    `options`, `keep_spans` and `notes` are as in `read_reviews`.

    A string is always a review's text, never a file name. The caller's objects are not changed.

    >>> [review.text for review in as_reviews(["Fine.", {"Review Text": "Dull &amp; long."}])]
    ['Fine.', 'Dull & long.']
    """
    return read_reviews(as_inputs(data, texts=True), options, keep_spans=keep_spans, notes=notes)


def reviews_in(inputs: Inputs, out: Location | None = None) -> Iterable[Review]:
    """Return Reviews as they are, neither copied nor checked, and read any other `inputs`.

    `out` is an output that must not replace them.
    """
    data: Any = inputs
    if isinstance(data, ResultStream):
        return data
    if isinstance(data, Iterable) and not (isinstance(data, str) or is_pandas(data)):
        first = list(islice(data, 1))
        data = chain(first, data) if isinstance(data, Iterator) else data
        if all(isinstance(each, Review) for each in first):
            return cast(Iterable[Review], data)
    return read_reviews(guarded(data, out))


def _read_memory(source: InMemory, options: ReadOptions, keep_spans: bool) -> Entries:
    try:
        yield from join_aspects(memory.read(source, options, keep_spans), keep_spans)
    except InputError as error:
        if error.path != source.name:
            raise  # A stream from a file, which the caller is reading.
        yield error


def _naming_rows(entries: Entries, held: dict[str, InMemory]) -> Entries:
    """Word the errors of inputs in memory for Python, and note which row gave each review."""
    indexed = {name: each.rows for name, each in held.items() if is_pandas(each.data)}
    for entry in entries:
        if isinstance(entry, Entry):
            if (rows := indexed.get(entry.path)) and entry.line:
                for annotator in (entry.review.annotator, None):
                    rows.positions.setdefault((entry.review.id, annotator), entry.line - 1)
        elif source := held.get(str(entry.path)):
            problem = re.sub(r"--(\w+)-column", r"ReadOptions(\1_column=...)", entry.problem)
            entry = InputError(problem, source.place(entry.line) if entry.line else source.name)
        yield entry


def _read_path(
    path: str, options: ReadOptions, keep_spans: bool, rated: RatingFiles, paired: set[str]
) -> Entries:
    try:
        if options.format is None and (files := aclimdb.review_files(Path(path))):
            yield from _naming_file(rated, aclimdb.read(files, options), path)
            return
        storages = Storages()
        for source in pair_standoff(open_sources(path, options.encoding), paired):
            try:
                if storages.add(source, options):
                    continue
                entries = _read_source(source, options, keep_spans)
                # A folder of documents or of Parquet files is one data set, with one rating scale.
                whole = path if source.format in ("document", "parquet") and source.member else None
                yield from _naming_file(rated, entries, whole or source.name)
            except InputError as error:
                yield error
        yield from _naming_file(rated, storages.read(options, keep_spans), path)
    except InputError as error:
        yield error


def _naming_file(files: RatingFiles, entries: Entries, path: str) -> Entries:
    """Pass the entries on, with the name of their file beside each rating that needs it."""
    for entry in entries:
        # Only a rating from a later file or an earlier join needs the name of its file.
        if (
            isinstance(entry, Entry)
            and (review := entry.review).rating is not None
            and (path != files.first or (review.meta and FILE_KEY in review.meta))
        ):
            files.mark(review, path)
        yield entry


def _read_source(source: Source, options: ReadOptions, keep_spans: bool) -> Entries:
    found = detect_format(source, options)
    source.format = found.name
    reader = import_module(f".readers.{found.reader}", __package__)
    return join_aspects(reader.read(source, options, keep_spans), keep_spans)


def _checked(
    entries: Iterable[Entry | InputError], options: ReadOptions, keep_spans: bool
) -> Entries:
    """Give each review an id of its own and check it, in the same way for every format."""
    with closing(IdRegister()) as ids:
        for number, entry in enumerate(entries, 1):
            if isinstance(entry, InputError):
                yield entry
                continue
            review, given = entry.review, entry.review.id
            review.language = options.language or review.language
            if not (options.needs_text or given) and (not review.text or holds_tuples(review)):
                review.id = f"#{number}"  # Bare ratings come in millions, with no text to hash.
                yield entry
                continue
            try:
                review.id = given or text_id(review.text)
                review.id, answered_before = ids.claim(review)
                check_length(review)
                if review.meta:
                    check_nesting(review.meta)
                if keep_spans and (stored_spans(review) or review.links):
                    entry.warnings += (TRIMMED,) * check_and_trim_spans(review)
            except UnicodeEncodeError:
                yield InputError("the text holds half of a surrogate pair.", entry.path, entry.line)
                continue
            except GoldspanError as error:
                yield InputError(str(error), entry.path, entry.line)
                continue
            if given and review.id != given and not answered_before:
                entry.warnings += (RENAMED,)
            if not keep_spans:
                review.spans = review.links = review.marked = review.annotator = None
                if review.aspect_categories:
                    entry.warnings += (CATEGORIES_LEFT_OUT,)
                review.aspect_categories = None
            if keep_spans or not answered_before:
                yield entry


def _reviews(entries: Entries, notes: Counter[str] | None) -> Iterator[Review]:
    counts: Counter[str] = Counter() if notes is None else notes
    for entry in entries:
        if isinstance(entry, InputError):
            raise entry
        if entry.warnings:
            counts.update(entry.warnings)
        yield entry.review
    if notes is None:
        keep_counts(counts)
