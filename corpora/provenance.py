"""Tells silver records, which rules or a model labelled, from those that people answered."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from .record import Review, Span

# The `source` of a span that a person made, where it would otherwise be taken for a model's.
HUMAN = "human"
# The `source` of spans from elsewhere that name none: bare quotes, and Label Studio's predictions.
QUOTED, PREDICTED = "quoted", "prediction"
# What the `source` of a merged span begins with. The sources that marked it follow.
MERGED = "merge:"
# In the `meta` of a merged review: what each source said.
SOURCES_KEY = "goldspan_sources"
# Someone has corrected a silver file by hand if this share of its records has spans of both kinds.
_CORRECTED = 0.1


def by_model(span: Span) -> bool:
    """Say whether a span names the rule or model that made it, and nobody has voted on it."""
    return span.source not in (None, HUMAN) and span.votes is None


def find_silver(records: Sequence[Review]) -> list[bool]:
    """Tell for each record of one file whether it is silver, whatever its `annotator` says.

    A record is silver if all its spans are a model's. One without spans is silver if others of its
    annotator are, unless people settled it.

    >>> spans = [Span(0, 3, "Feature", source="model")]
    >>> find_silver([Review(id="1", text="Bed", spans=spans), Review(id="2", text="Hi", spans=[])])
    [True, True]
    """
    # For each annotator, how many records have only a model's spans, only people's, or both.
    kinds: defaultdict[str | None, Counter[str]] = defaultdict(Counter)
    own = [_kind(record) for record in records]
    for record, kind in zip(records, own, strict=True):
        kinds[record.annotator][kind] += 1

    def is_silver(record: Review, kind: str) -> bool:
        tally = kinds[record.annotator]
        if not tally["model"] or tally["both"] >= _CORRECTED * (tally.total() - tally["none"]):
            return False
        # `label` and `tag` keep `meta`, so it proves nothing in a file with no span of people's.
        settled = tally["people"] and not {"curation", "recheck"}.isdisjoint(record.meta or ())
        return kind == "model" or (kind == "none" and not settled)

    return list(map(is_silver, records, own))


def with_source(reviews: Iterable[Review], source: str) -> Iterator[Review]:
    """Pass the reviews on, with `source` on every span that names none of its own."""
    for review in reviews:
        for span in review.spans or ():
            if span.votes is None and span.source in (None, QUOTED, PREDICTED):
                span.source = source
        yield review


def _kind(record: Review) -> str:
    if not (made := set(map(by_model, record.spans or ()))):
        return "none"
    return "both" if len(made) > 1 else "model" if True in made else "people"
