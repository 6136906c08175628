"""Ranks a corpus's likely label errors, and has people look at them again."""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from goldspan.annotate.answers import span_key
from goldspan.annotate.curation.adjudication import quote
from goldspan.annotate.curation.corrections import RECHECK_KEY
from goldspan.annotate.label_studio.client import Credentials
from goldspan.annotate.rounds.label_config import DISPUTE_KEY
from goldspan.annotate.rounds.progress import RoundStatus
from goldspan.annotate.rounds.store import RoundSettings
from goldspan.annotate.rounds.team import read_team
from goldspan.annotate.selection_source import SUSPECT, with_draw
from goldspan.corpora import GoldspanError, InputError, Inputs, ReadOptions, Review, Span
from goldspan.corpora.files.locations import local_path
from goldspan.corpora.options import DEFAULT_OPTIONS
from goldspan.corpora.read import scan_reviews
from goldspan.corpora.readers import Entry
from goldspan.corpora.results import Result, frame_of
from goldspan.corpora.schema import SchemaLike, check_corpus, load_schema
from goldspan.corpora.scoring.spans import ErrorKind
from goldspan.reports.wording import plural
from goldspan.train.analysis.folds import count_with_spans
from goldspan.train.analysis.label_errors import (
    FOLDS,
    LabelError,
    cross_validated_label_errors,
    find_label_errors,
)
from goldspan.train.tagger.examples import Corpus, check_labels
from goldspan.train.tagger.model import Tagger
from goldspan.workflows.runtime.progress import progress_bar
from goldspan.workflows.sources import load

from .round_opening import corpus_digest, create_round
from .rounds import open_or_resume, settle_overlap
from .studio import connect

if TYPE_CHECKING:
    from pandas import DataFrame

_FEWEST_WITH_SPANS = 20


class Suspect(Struct, frozen=True):
    """Describes a likely label error. `marked` is the corpus's span, or None for a missed one."""

    kind: ErrorKind
    # The logarithm, to base 10, of the tagger's odds for the suggestion. It ranks, and no more.
    doubt: float
    path: str
    line: int | None
    review: str
    marked: Span | None
    suggested: Span | None
    message: str


class Suspects(Result, Struct):
    """Holds the likeliest label errors in `ranked`, out of `differences` in all."""

    reviews: int
    # Reviews that the model was trained on, and that new taggers judged in its place.
    cross_validated: int
    differences: int
    ranked: list[Suspect]
    notes: list[str]

    def to_frame(self) -> "DataFrame":
        """Return a row for each suspect, the likeliest first."""
        return frame_of(Suspect, self.ranked)


def find_suspects(
    inputs: Inputs,
    model: str | Path | Tagger,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    top: int | None = 50,
    seed: int = 0,
    progress: bool = False,
) -> Suspects:
    """Rank a corpus's likely label errors, by where a tagger confidently disagrees with it.

    A tagger may have memorised the errors in its training reviews, so those are checked by
    cross-validation with new taggers.

    Args:
        inputs: The labelled corpus.
        model: A tagger, or its folder.
        options: How to read the inputs, such as which column holds the text.
        top: How many suspects to return, or None for all.
        seed: The seed of the cross-validation.
        progress: Whether to show a progress bar.
    """
    entries = _read(inputs, options)
    tagger = model if isinstance(model, Tagger) else load(model)
    reviews, notes = _labelled(entries), []
    check_labels(reviews, tagger.labels)
    waiting = [review for review in reviews if RECHECK_KEY not in (review.meta or {})]
    if rechecked := len(reviews) - len(waiting):
        notes.append(f"Left out {plural(rechecked, 'review')} that people have rechecked already.")
    learned = [review for review in waiting if tagger.was_trained_on(review.text)]
    unseen = [review for review in waiting if not tagger.was_trained_on(review.text)]
    doubts = list(find_label_errors(tagger, unseen))
    seen = f"The model was trained on {plural(len(learned), 'review')} of these, errors included."
    if learned and count_with_spans(reviews) < _FEWEST_WITH_SPANS:
        notes.append(
            f"{seen} They were not judged: cross-validation needs {_FEWEST_WITH_SPANS} reviews "
            "with spans."
        )
        learned = []
    elif learned:
        notes.append(f"{seen} New taggers judged them instead, by {FOLDS}-fold cross-validation.")
        with progress_bar("Cross-validating", FOLDS, show=progress) as advance:
            doubts += cross_validated_label_errors(learned, reviews, seed, advance)
    used = {span.label for review in unseen for span in review.spans or ()}
    if unknown := sorted(used.difference(tagger.labels)):
        notes.append(f"The model does not know {', '.join(unknown)}, and judged no such span.")
    doubts.sort(key=lambda doubt: -doubt.strength)
    places = {entry.review.id: entry for entry in entries}
    ranked = [_suspect(doubt, places[doubt.review.id]) for doubt in doubts[:top]]
    return Suspects(len(unseen) + len(learned), len(learned), len(doubts), ranked, notes)


def recheck_suspects(
    inputs: Inputs,
    suspects: Suspects,
    folder: str | Path,
    annotators: str | Path | Iterable[str],
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    overlap: int | None = None,
    seed: int = 0,
    schema: SchemaLike | None = None,
    rules: str | Path | None = None,
    offline: bool = False,
    credentials: Credentials | None = None,
) -> RoundStatus:
    """Open a round in which annotators check the suspects. `apply_round` applies its answers.

    Args:
        inputs: The corpus that the suspects were found in.
        suspects: What `find_suspects` returned.
        folder: The new round's folder.
        annotators: Names or e-mail addresses: a list, a string with commas, or a file with one a
            line.
        options: How to read the inputs, such as which column holds the text.
        overlap: How many annotators answer each review: by default 3, or all of a smaller team.
        seed: The seed of the assignment.
        schema: The labels, categories and guideline to show, as in `open_round`.
        rules: The pack whose guideline is shown, as in `open_round`.
        offline: Whether to write import files in place of using a server.
        credentials: The server to use, as in `open_round`.
    """
    if not suspects.ranked:
        raise GoldspanError("The tagger doubts no label, so there is nothing to send to a round.")
    folder, names = local_path(folder), read_team(annotators)
    overlap = settle_overlap(folder, names, overlap)
    corpus = [entry.review for entry in _read(inputs, options)]
    # Nobody works blind: the question is whether these very spans are right.
    size = len(suspects.ranked)
    settings = RoundSettings(corpus_digest(corpus), names, size, overlap, 0, seed, SUSPECT, 0)
    if schema is not None:
        settings.schema = load_schema(schema)
        check_corpus(corpus, settings.schema)

    def create() -> None:
        create_round(folder, _with_doubts(corpus, suspects.ranked), corpus, settings, rules)

    with nullcontext() if offline else connect(credentials) as client:
        return open_or_resume(folder, settings, client, create)


def _read(inputs: Inputs, options: ReadOptions) -> list[Entry]:
    entries = []
    for entry in scan_reviews(inputs, options):
        if isinstance(entry, InputError):
            raise entry
        entries.append(entry)
    return entries


def _labelled(entries: list[Entry]) -> list[Review]:
    """Return the labelled reviews, each marked with the labels of its own file."""
    files: dict[str, list[Review]] = {}
    for entry in entries:
        if entry.review.spans is not None:
            files.setdefault(entry.path, []).append(entry.review)
    if not files:
        raise GoldspanError("The corpus holds no labelled review, so it has no labels to doubt.")
    corpus = Corpus()
    for path, reviews in files.items():
        corpus.add(path, reviews)
    if len({entry.review.id for entry in entries}) < len(entries):
        raise GoldspanError("The files hold answers to the same reviews. Run `goldspan curate`.")
    return corpus.reviews


def _suspect(doubt: LabelError, entry: Entry) -> Suspect:
    kind, given, suggested = doubt.error
    text = doubt.review.text

    def shown(span: Span) -> str:
        return quote(text, span_key(span))

    if given and suggested:
        words = " ".join(text[suggested.start : suggested.end].split())
        advice = f"{shown(given)}  is {given.label}; try [{words}] as {suggested.label}"
    elif suggested:
        advice = f"{shown(suggested)}  is not marked; try {suggested.label}"
    else:
        assert given is not None
        advice = f"{shown(given)}  is {given.label}; try no span"
    marked = given and Span(given.start, given.end, given.label).within(text)
    suggested = suggested and suggested.within(text)
    # Scores name errors from the tagger's side, and here it is the corpus that is judged.
    kind = "missed" if given is None else "spurious" if suggested is None else kind
    strength = round(doubt.strength, 2)
    return Suspect(
        kind, strength, entry.path, entry.line, doubt.review.id, marked, suggested, advice
    )


def _with_doubts(corpus: list[Review], suspects: Sequence[Suspect]) -> list[Review]:
    reviews, lines = {review.id: review for review in corpus}, dict[str, list[str]]()
    for suspect in suspects:
        if suspect.review not in reviews:
            raise GoldspanError(f"Review {suspect.review!r} is a suspect of another corpus.")
        lines.setdefault(suspect.review, []).append(suspect.message)
    head = "These marks were accepted before. A model, which may be wrong, doubts them here:"
    return [
        with_draw(replace(reviews[key], meta={DISPUTE_KEY: "\n".join([head, *own])}), SUSPECT)
        for key, own in lines.items()
    ]
