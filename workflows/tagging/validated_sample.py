"""Finds the validated random sample that corrects a summary's counts, among gold reviews."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from typing import TYPE_CHECKING

import numpy as np

from goldspan.annotate.selection_source import is_chosen
from goldspan.corpora import GoldspanError, Review
from goldspan.corpora.aspects.cells import Cells, Indexes, category_cells
from goldspan.corpora.aspects.collect import AspectCorpus
from goldspan.corpora.aspects.counting import FEWEST_VALIDATED, Sample
from goldspan.corpora.ids import text_key
from goldspan.corpora.notes import keep_counts, warn
from goldspan.train.aspects.synonyms import Synonyms

from .aspect_index import name_mentions, restrict

if TYPE_CHECKING:
    from goldspan.rules.source import SpanSource


def find_samples(
    gold: Iterable[Review],
    aspects: Cells,
    categories: Cells,
    synonyms: Synonyms,
    source: "SpanSource | None",
    labels: Collection[str],
    narrowed: bool,
) -> tuple[Sample, Sample | None]:
    """Return the samples for `aspects` and for `categories`, if `gold` has categories too.

    `source` tagged the corpus. `synonyms`, `labels` and `narrowed` are as they were for its cells.
    """
    with closing(AspectCorpus()) as people:
        reviews = _read_sample(people, gold, aspects, source)
    mentions = people.mentions
    if not mentions.given.any() or mentions.judged.mean() < 0.5:
        raise GoldspanError(
            "--gold needs the spans and polarity that people gave, as `goldspan curate` writes "
            "them. These reviews have a model's, or lack polarity."
        )
    own = aspects.mentions.given
    if own[np.isin(aspects.mentions.review, reviews)].all() and not own.all():
        raise GoldspanError(
            "The input has people's labels for the validated reviews, which hides the tagger's "
            "errors. Give the reviews raw, or as the tagger labelled them."
        )
    if source is None:
        warn(
            "The input came tagged. If its tagger was trained on the --gold reviews, the "
            "correction misses its errors: in a project, give test.jsonl."
        )
    groups = {term: synonyms.group(term) for term in mentions.terms}
    index = restrict(name_mentions(people, {**synonyms, **groups}, labels), aspects.names)
    sample = Sample(reviews, Cells(people, mentions, index))
    if not set(people.categories) & set(categories.names):
        return sample, None
    counted = index.of_row >= 0 if narrowed else None
    return sample, Sample(reviews, category_cells(people, counted, categories.names))


def _read_sample(
    people: AspectCorpus, gold: Iterable[Review], aspects: Cells, source: "SpanSource | None"
) -> Indexes:
    """Read the usable part of `gold` into `people`, and return each review's number in the corpus.

    Reviews are matched by their text, since two files may number their rows alike.
    """
    corpus, mentions = aspects.corpus, aspects.mentions
    counted = {mentions.labels[code] for code in np.unique(mentions.label[aspects.of_row >= 0])}
    size = len(text_key(""))
    places: defaultdict[bytes, dict[str, int]] = defaultdict(dict)
    for number, (name, mark) in enumerate(zip(corpus.ids, corpus.fingerprints, strict=True)):
        places[mark[:size]][name] = number
    numbers: dict[str, int] = {}
    left_out: Counter[str] = Counter()

    def usable() -> Iterator[Review]:
        for review in gold:
            same = places[text_key(review.text)]
            if is_chosen(review):
                left_out["a model chose them"] += 1
            elif review.spans is None or not counted <= set(review.marked or counted):
                left_out[f"they do not mark {', '.join(sorted(counted))}"] += 1
            elif not same:
                left_out["they are not among the reviews that are counted"] += 1
            elif source and source.was_trained_on(review.text):
                left_out["the tagger was trained on them"] += 1
            else:
                numbers[review.id] = same.pop(review.id if review.id in same else next(iter(same)))
                yield review

    people.read(usable())
    if len(people.ids) < FEWEST_VALIDATED:
        causes = "".join(f" {count:,} are left out, as {why}." for why, count in left_out.items())
        raise GoldspanError(
            f"--gold needs {FEWEST_VALIDATED} validated reviews that were drawn at random from the "
            f"input, and has {len(people.ids)}.{causes}"
        )
    keep_counts({f"gold reviews left out, as {why}": count for why, count in left_out.items()})
    return np.array([numbers[name] for name in people.ids], np.intp)
