"""Reads each input, whatever its format, as a source of annotations."""

from collections.abc import Iterable, Iterator
from itertools import starmap
from pathlib import Path

from goldspan.annotate.answers import choices_of
from goldspan.annotate.join import AnnotatedReview, AnnotationSource, Answer
from goldspan.annotate.rounds.attribution import read_round
from goldspan.annotate.rounds.store import (
    Round,
    rounds_in,
)
from goldspan.corpora import ReadOptions, Review
from goldspan.corpora.files.inputs import InMemory
from goldspan.corpora.files.sources import Source, open_sources
from goldspan.corpora.provenance import find_silver
from goldspan.corpora.read import read_reviews, read_source
from goldspan.corpora.readers.label_studio.decoding import read_tasks
from goldspan.corpora.readers.label_studio.layout import is_export
from goldspan.corpora.readers.label_studio.storages import Storages
from goldspan.corpora.readers.label_studio.tasks import PERSON_KEY, Task
from goldspan.corpora.readers.spans.brat import Document, pair_standoff

from .exports import read_export
from .round_exports import AssignedTask, attribute_exports


class AnswerLoader:
    """Reads rounds, exports and corpora. One loader serves one set of inputs."""

    def __init__(self, options: ReadOptions) -> None:
        self._options = options
        self._prelabelled: set[tuple[str, str]] = set()
        self._assigned: list[AssignedTask] = []
        self._storages = Storages()
        self._paired: set[str] = set()
        self._brat_folders: dict[Path, AnnotationSource] = {}

    def load(self, paths: Iterable[str | InMemory]) -> list[AnnotationSource]:
        """Return a source for each round, export, corpus file and brat folder under `paths`."""
        sources = [source for path in paths for source in self._sources(path)]
        sources += starmap(self._read_export, self._storages.exports().items())
        attribute_exports(self._assigned)
        return sources

    def _sources(self, path: str | InMemory) -> Iterator[AnnotationSource]:
        options = self._options
        if isinstance(path, InMemory):
            yield _read_corpus(path, options)
            return
        if rounds := rounds_in(Path(path)):
            yield from (read_round(Round(each)) for each in rounds)
            return
        for file in pair_standoff(open_sources(path, options.encoding), self._paired):
            if isinstance(file, Document):
                yield from self._read_brat(file)
            elif not is_export(file, options):
                yield _read_corpus(file, options)
            elif not self._storages.add(file, options):
                yield self._read_export(file.name, read_tasks(file, options))

    def _read_brat(self, document: Document) -> Iterator[AnnotationSource]:
        """Add a document to its folder's source, and yield the source if it is new."""
        folder = Path(document.name).absolute().parent
        if folder not in self._brat_folders:
            self._brat_folders[folder] = AnnotationSource(folder, [], personal=True)
            yield self._brat_folders[folder]
        source = self._brat_folders[folder]
        for record in read_source(document, self._options, source.notes):
            # Two people's folders may have one name, so the person is named when all are known.
            review = Review(id=record.id, text=record.text)
            source.reviews.append(
                AnnotatedReview(review, keyed=True, answers=[Answer((None,), record)])
            )

    def _read_export(self, name: str, tasks: list[Task]) -> AnnotationSource:
        source = read_export(name, tasks, self._options, self._prelabelled)
        reviews = zip(tasks, source.reviews, strict=True)
        self._assigned += [
            AssignedTask(task, annotated, source)
            for task, annotated in reviews
            if task.data.get(PERSON_KEY)
        ]
        return source


def _read_corpus(file: Source | InMemory, options: ReadOptions) -> AnnotationSource:
    source = AnnotationSource(Path(file.name), [])
    reviews: dict[str, AnnotatedReview] = {}
    if isinstance(file, InMemory):
        records = list(read_reviews([file], options, notes=source.notes))
    else:
        records = list(read_source(file, options, source.notes))
    for record, is_silver in zip(records, find_silver(records), strict=True):
        if is_silver:
            source.silver += [record] * (record.spans is not None)
            continue
        if record.spans is None and (record.aspect_categories is not None or choices_of(record)):
            record.spans, record.marked = [], []
        if record.spans is None:
            source.notes["records without spans"] += 1
            continue
        if record.id not in reviews:
            review = Review(id=record.id, text=record.text)
            reviews[record.id] = AnnotatedReview(review, keyed=record.annotator is not None)
        reviews[record.id].answers.append(Answer(record.annotator or (None,), record))
    source.reviews = list(reviews.values())
    source.personal = (
        len({answer.person for annotated in source.reviews for answer in annotated.answers}) == 1
    )
    return source
