"""Hands labelled reviews to Hugging Face's `datasets`, for token classification."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from goldspan.corpora import GoldspanError, Inputs, ReadOptions, Review, as_inputs
from goldspan.corpora.errors import import_extra
from goldspan.corpora.iob import span_edges, tag_set
from goldspan.corpora.marked import read_joined
from goldspan.corpora.notes import warn_counts
from goldspan.corpora.one_answer import refuse_several_answers
from goldspan.corpora.options import DEFAULT_OPTIONS
from goldspan.corpora.shards import shards
from goldspan.corpora.writers.hugging_face import UNLABELLED, token_row
from goldspan.syntax import tokenize

PARTLY_MARKED = "reviews whose `marked` lacks a label, so that their O tags may hide its spans"


def to_hugging_face(
    inputs: Inputs, options: ReadOptions = DEFAULT_OPTIONS, *, labels: Sequence[str] | None = None
) -> Any:
    """Return the labelled reviews of `inputs` as a `datasets.Dataset`. It needs that extra.

    A row has a review's `id`, `text`, `tokens`, their IOB2 `ner_tags` as a `ClassLabel`, and the
    labels that it `marked`. Unlabelled reviews are left out, with a warning. `options` says how to
    read the inputs.

    `labels` fixes the tags and their numbers, which are otherwise those of the corpus in
    alphabetical order. Give it to keep the train and test sets alike. Other labels become O.
    """
    datasets = import_extra("datasets", "datasets", "A Hugging Face data set")
    given = list(refuse_several_answers(read_joined(as_inputs(inputs), options), "The corpus"))
    reviews = [review for review in given if review.spans is not None]
    if not reviews:
        raise GoldspanError("No review is labelled. `label` or `tag` gives them spans.")
    found = {span.label for review in reviews for span in review.spans or ()}
    found.update(label for review in reviews for label in review.marked or ())
    names = sorted(found) if labels is None else list(dict.fromkeys(labels))
    if found and found.isdisjoint(names):
        raise GoldspanError(f"`labels` must list some of the corpus's: {', '.join(sorted(found))}.")
    notes = Counter({UNLABELLED: len(given) - len(reviews)})
    rows = [row for shard in shards(reviews) for row in _rows(shard, names, notes)]
    warn_counts(notes)
    text = datasets.Value("string")
    features = {
        "id": text,
        "text": text,
        "tokens": datasets.Sequence(text),
        "ner_tags": datasets.Sequence(datasets.ClassLabel(names=tag_set(names))),
        "marked": datasets.Sequence(text),
    }
    return datasets.Dataset.from_list(rows, datasets.Features(features))


def _rows(reviews: list[Review], labels: list[str], notes: Counter[str]) -> list[dict[str, Any]]:
    """Make the rows of one shard, whose reviews lose the spans of other labels."""
    for review in reviews:
        spans = review.spans or []
        notes.update(f"{s.label} spans tagged O" for s in spans if s.label not in labels)
        review.spans = [span for span in spans if span.label in labels]
        review.marked = [each for each in labels if review.marked is None or each in review.marked]
        notes[PARTLY_MARKED] += review.marked != labels
    tokens = tokenize([review.text for review in reviews], span_edges(reviews))
    starts, ends, bounds = tokens.start.tolist(), tokens.end.tolist(), tokens.text_bounds.tolist()
    numbers = {tag: number for number, tag in enumerate(tag_set(labels))}
    rows = [
        token_row(review, starts[first:stop], ends[first:stop], notes)
        for review, first, stop in zip(reviews, bounds, bounds[1:], strict=False)
    ]
    return [row | {"ner_tags": [numbers[tag] for tag in row["ner_tags"]]} for row in rows]
