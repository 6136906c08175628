"""Merges the silver corpora of several sources into one."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from goldspan.annotate.join import file_titles
from goldspan.annotate.merging.merge import SourceSummary, merge_records
from goldspan.annotate.merging.sources import count_disputed
from goldspan.corpora import (
    GoldspanError,
    Inputs,
    Location,
    ReadOptions,
    Review,
    as_inputs,
    output_format,
    protect_inputs,
    read_reviews,
)
from goldspan.corpora.files.inputs import input_names
from goldspan.corpora.ids import IdRegister
from goldspan.corpora.notes import warn_counts
from goldspan.corpora.one_answer import refuse_several_answers
from goldspan.corpora.options import DEFAULT_OPTIONS
from goldspan.corpora.provenance import without_silver
from goldspan.corpora.results import Result, Results, frame_of
from goldspan.workflows.runtime.write import write_corpus

if TYPE_CHECKING:
    from pandas import DataFrame

# What one source's file may know of a review, and another's lack.
_FIELDS = ("language", "user", "item", "rating", "time", "title")


@dataclass(repr=False)
class Merge(Result):
    """Holds the merged `reviews`, and describes the `sources`, the best first.

    The sources differ on `disputed` of the reviews, and `gold` of them had people's answers.
    """

    reviews: Results[Review]
    sources: list[SourceSummary]
    disputed: int
    gold: int

    def to_frame(self) -> "DataFrame":
        """Return a row for each source."""
        return frame_of(SourceSummary, self.sources)


def merge(
    sources: Inputs | Mapping[str, Inputs],
    out: Location | None = None,
    *,
    gold: Inputs | None = None,
    options: ReadOptions = DEFAULT_OPTIONS,
) -> Merge:
    """Merge what several sources made of the same reviews into one silver corpus.

    Each kept span has a confidence, and `meta` keeps what each source said. Reviews are matched by
    their text. A source abstains on a review that it left unlabelled, and on a label that it did
    not look for.

    Args:
        sources: A labelled file for each source, or a mapping from names to files or reviews.
        out: The corpus to write, if any. Its suffix gives the format.
        gold: People's answers to some of the reviews, which show how far to trust each source.
            They are not copied into the result.
        options: How to read the inputs, such as which column holds the text.
    """
    named = _named(sources)
    gold = None if gold is None else as_inputs(gold)
    if out is not None:
        output_format(out)
        for inputs in (*named.values(), gold or []):
            protect_inputs(inputs, out)
    reviews: dict[tuple[str, int], Review] = {}
    with closing(IdRegister()) as ids:
        answers = [
            answer
            for name, inputs in named.items()
            for answer in _answers(name, list(read_reviews(inputs, options)), reviews, ids)
        ]
    _check_overlap(answers)
    checked = {} if gold is None else _gold(gold, options, reviews.values(), answers)
    merged, summaries = merge_records({one.id: one for one in reviews.values()}, answers, checked)
    result = Results(merged, Review)
    if out is not None:
        warn_counts(write_corpus(result, out).notes)
    return Merge(result, summaries, sum(map(bool, map(count_disputed, result))), len(checked))


def _named(sources: Inputs | Mapping[str, Inputs]) -> dict[str, Inputs]:
    if isinstance(sources, Mapping):
        return {name: as_inputs(inputs) for name, inputs in sources.items()}
    inputs = as_inputs(sources)
    names = file_titles([Path(name) for name in input_names(inputs)])
    if len(set(names)) < len(names):
        raise GoldspanError("A file is named twice. Give each source once.")
    return {name: type(inputs)([each]) for name, each in zip(names, inputs, strict=True)}


def _answers(
    name: str, records: list[Review], reviews: dict[tuple[str, int], Review], ids: IdRegister
) -> Iterator[Review]:
    """Yield a file's labelled records under the ids of `reviews`, which gains the new texts."""
    spans = [span for record in records for span in record.spans or ()]
    if all(record.spans is None for record in records):
        raise GoldspanError(f"{name} holds no labelled review. Label it with `goldspan label`.")
    if any(span.votes is not None for span in spans):
        raise GoldspanError(f"{name} holds people's answers. Give it as --gold, not as a source.")
    labels = sorted({span.label for span in spans})
    several = len({record.annotator for record in records if record.spans is not None}) > 1
    copies = Counter[tuple[str, str]]()
    for record in records:
        source = f"{name}/{record.annotator}" if several and record.annotator else name
        copies[source, record.text] += 1
        key = record.text, copies[source, record.text]
        if key not in reviews:
            reviews[key] = Review(id=record.id, text=record.text)
            reviews[key].id = ids.claim(reviews[key])[0]
        review = reviews[key]
        for field in _FIELDS:
            if getattr(review, field) is None:
                setattr(review, field, getattr(record, field))
        review.meta = (record.meta or {}) | (review.meta or {}) or None
        if record.spans is not None:
            marked = labels if record.marked is None else record.marked
            yield replace(record, id=review.id, annotator=source, marked=marked)


def _check_overlap(answers: list[Review]) -> None:
    voters = Counter(answer.id for answer in answers)
    names = {answer.annotator for answer in answers}
    if len(names) < 2:
        raise GoldspanError("A merge needs the labelled files of two sources or more.")
    if apart := names - {answer.annotator for answer in answers if voters[answer.id] > 1}:
        raise GoldspanError(
            f"{min(map(str, apart))} has labelled no text that another source has. Label the same "
            "reviews with each, or join different reviews with `goldspan convert`."
        )
    warn_counts({"reviews that only one source labelled": list(voters.values()).count(1)})


def _gold(
    inputs: Inputs, options: ReadOptions, reviews: Iterable[Review], answers: list[Review]
) -> dict[str, Review]:
    """Return people's records of the reviews that a source labelled, by the reviews' ids."""
    records = list(refuse_several_answers(read_reviews(inputs, options), "The gold"))
    people = [record for record in without_silver(records) if record.spans is not None]
    labels = sorted({span.label for record in people for span in record.spans or ()})
    answered = {answer.id for answer in answers}
    by_text = {review.text: review.id for review in reviews if review.id in answered}
    gold = {
        key: replace(record, id=key, marked=record.marked or labels)
        for record in people
        if (key := by_text.get(record.text))
    }
    if not any(record.spans for record in gold.values()):
        raise GoldspanError(
            "--gold holds no span that people marked in the sources' reviews. The sources must "
            "have labelled its reviews too."
        )
    return gold
