"""Describes a corpus, and lists its faults with their places."""

from collections import Counter
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from typing import TYPE_CHECKING, Literal

from msgspec import Struct, structs

from goldspan.corpora import InputError, Inputs, ReadOptions, Review
from goldspan.corpora.categories import category_pairs
from goldspan.corpora.ids import text_key
from goldspan.corpora.iob import resolve_overlaps
from goldspan.corpora.options import DEFAULT_OPTIONS
from goldspan.corpora.read import scan_reviews
from goldspan.corpora.readers import Entry
from goldspan.corpora.results import Result, frame_of
from goldspan.corpora.schema import Definition, Schema, SchemaLike, load_schema, unknown_names
from goldspan.syntax import tokenize
from goldspan.syntax.language import language_of
from goldspan.workflows.runtime.progress import progress_bar

if TYPE_CHECKING:
    from pandas import DataFrame

MAX_LISTED = 1000
_BATCH_CHARACTERS = 500_000


class Fault(Struct, frozen=True):
    """Describes one problem. An error stops other commands; a warning does not."""

    severity: Literal["error", "warning"]
    kind: str
    path: str
    line: int | None
    message: str


class CorpusReport(Result, Struct):
    """Holds a corpus's statistics and its problems."""

    reviews: int = 0
    labelled: int = 0
    sentences: int = 0
    tokens: int = 0
    longest_characters: int = 0
    users: int = 0
    items: int = 0
    annotators: int = 0
    links: int = 0
    spans: dict[str, int] = {}
    polarities: dict[str, int] = {}
    # The reviews with each category, and in each language.
    categories: dict[str, int] = {}
    languages: dict[str, int] = {}
    errors: int = 0
    warnings: dict[str, int] = {}
    # The first MAX_LISTED of each kind.
    faults: list[Fault] = []

    def to_frame(self) -> "DataFrame":
        """Return a row for each fault."""
        return frame_of(Fault, self.faults)


def check(
    inputs: Inputs,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    labels: Collection[str] | None = None,
    schema: SchemaLike | None = None,
    progress: bool = False,
) -> CorpusReport:
    """Describe the corpus in `inputs`, and list its problems with their places.

    Reading goes on past every error that spoils only one record. If `labels` is given, any other
    label is an error, and so is a label or category that a `schema` lacks. `options` says how to
    read the files, and `progress` draws a bar.
    """
    known = load_schema({} if schema is None else schema)
    checker = _Checker(known if labels is None else structs.replace(known, labels=_bare(labels)))
    with progress_bar("Checking", show=progress) as advance:
        for entry in scan_reviews(inputs, options):
            if isinstance(entry, InputError):
                checker.flag(
                    Fault("error", "unreadable", str(entry.path), entry.line, entry.problem)
                )
            else:
                checker.add(entry)
            advance(1)
    return checker.finish()


def _bare(names: Collection[str]) -> dict[str, Definition]:
    return dict.fromkeys(names, Definition())


class _Checker:
    def __init__(self, schema: Schema) -> None:
        self.schema, self.report = schema, CorpusReport()
        self.kinds: Counter[str] = Counter()
        self.spans: Counter[str] = Counter()
        self.polarities: Counter[str] = Counter()
        self.categories: Counter[str] = Counter()
        self.languages: Counter[str] = Counter()
        self.distinct: dict[str, set[str]] = {"user": set(), "item": set(), "annotator": set()}
        self.first_with_text: dict[bytes, str] = {}
        self.first_with_label: dict[str, Entry] = {}
        self.batch: list[Entry] = []
        self.batch_characters = 0

    def flag(self, fault: Fault) -> None:
        self.kinds[fault.kind] += 1
        if fault.severity == "error":
            self.report.errors += 1
        else:
            self.report.warnings[fault.kind] = self.kinds[fault.kind]
        if self.kinds[fault.kind] <= MAX_LISTED:
            self.report.faults.append(fault)

    def warn(self, entry: Entry, kind: str, problem: str) -> None:
        message = f"review {entry.review.id!r} {problem}."
        self.flag(Fault("warning", kind, entry.path, entry.line, message))

    def add(self, entry: Entry) -> None:
        review, report = entry.review, self.report
        report.reviews += 1
        report.labelled += review.spans is not None
        report.links += len(review.links or ())
        report.longest_characters = max(report.longest_characters, len(review.text))
        for field, values in self.distinct.items():
            if (value := getattr(review, field)) is not None:
                values.add(value)
        for span in review.spans or ():
            self.spans[span.label] += 1
            self.first_with_label.setdefault(span.label, entry)
            if span.polarity:
                self.polarities[span.polarity] += 1
        self.categories.update({name: 1 for name, _ in category_pairs(review) or ()})
        if review.text:
            self.languages[language_of(review)] += 1
        for kind, name, known in unknown_names(review, self.schema):
            message = f"review {review.id!r} has the {kind} {name!r}, which is not among {known}."
            self.flag(Fault("error", f"unknown {kind}", entry.path, entry.line, message))
        for mended in entry.warnings:
            self.warn(entry, mended, f"was mended ({mended})")
        for kind, problem in self._oddities(review):
            self.warn(entry, kind, problem)
        self.batch.append(entry)
        self.batch_characters += len(review.text) + 100
        if self.batch_characters > _BATCH_CHARACTERS:
            self._check_tokens()

    def finish(self) -> CorpusReport:
        self._check_tokens()
        self._check_label_spelling()
        report = self.report
        report.spans = dict(self.spans.most_common())
        report.polarities = dict(self.polarities.most_common())
        report.categories = dict(self.categories.most_common())
        report.languages = dict(self.languages.most_common())
        report.users, report.items, report.annotators = map(len, self.distinct.values())
        report.faults.sort(key=lambda fault: (fault.severity, fault.path, fault.line or 0))
        return report

    def _oddities(self, review: Review) -> Iterator[tuple[str, str]]:
        if not review.text.strip():
            yield "empty texts", "has no text"
        elif (
            first := self.first_with_text.setdefault(text_key(review.text), review.id)
        ) != review.id:
            yield "repeated texts", f"repeats the text of {first!r}"
        kept = {id(span) for span in resolve_overlaps(review.spans or [])}
        for span in review.spans or ():
            if id(span) not in kept:
                words = review.text[span.start : span.end]
                yield "overlapping spans", f"has a span, {words!r:.60}, that overlaps another"

    def _check_tokens(self) -> None:
        if not self.batch:
            return
        tokens = tokenize([entry.review.text for entry in self.batch])
        self.report.tokens += len(tokens)
        self.report.sentences += len(tokens.sentence_bounds) - 1
        for number, entry in enumerate(self.batch):
            if not entry.review.spans:
                continue
            own = slice(*tokens.text_bounds[number : number + 2])
            starts, ends = set(tokens.start[own].tolist()), set(tokens.end[own].tolist())
            for span in entry.review.spans:
                if span.start not in starts or span.end not in ends:
                    words = entry.review.text[span.start : span.end]
                    problem = f"has a span, {words!r:.60}, with an edge inside a token"
                    self.warn(entry, "spans that split a token", problem)
        self.batch, self.batch_characters = [], 0

    def _check_label_spelling(self) -> None:
        commoner: dict[str, str] = {}
        for label, _ in self.spans.most_common(200):
            if alike := get_close_matches(label.casefold(), commoner, n=1, cutoff=0.85):
                problem = f"has the label {label!r}, which may be {commoner[alike[0]]!r} misspelt"
                self.warn(self.first_with_label[label], "similar labels", problem)
            commoner.setdefault(label.casefold(), label)
