"""Tells silver records, which rules or a model labelled, from those that people answered."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from .errors import GoldspanError
from .notes import warn_counts
from .record import Review, Span

# The `source` of a span that a person made, where it would otherwise be taken for a model's.
HUMAN = "human"
# The `source` of spans from elsewhere that name none: bare quotes, and Label Studio's predictions.
QUOTED, PREDICTED = "quoted", "prediction"
# What a `source` begins with, before a language model's name or the sources of a merged span.
LLM, MERGED = "llm:", "merge:"
# In the `meta` of a merged review: what each source said.
SOURCES_KEY = "goldspan_sources"
# Beside IOB tags, which have no place for a source: "START END SOURCE" for some of the spans.
SILVER_KEY = "goldspan_silver"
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


def without_silver(records: Sequence[Review]) -> list[Review]:
    """Return the records that people answered, of a file that was given as gold."""
    people = [one for one, no in zip(records, find_silver(records), strict=True) if not no]
    if len(people) < len(records) and not any(one.spans for one in people):
        raise GoldspanError(
            "--gold holds a model's labels, and only people's answers count. If people wrote "
            "them, say so with `goldspan convert --source human`."
        )
    warn_counts({"records of --gold that a model labelled, left out": len(records) - len(people)})
    return people


def warn_of_silver(count: int) -> None:
    """Say that so many of the reviews that something is scored against are silver."""
    what = "reviews scored against the labels of rules or a model, and not against people's"
    warn_counts({what: count})


def outlasts_iob(source: str | None) -> bool:
    """Say whether a source is kept beside IOB tags, where it could pass for a person's work."""
    return source is not None and source.startswith((LLM, MERGED, QUOTED))


def silver_entry(review: Review) -> dict[str, list[str]]:
    """Return what a file of IOB tags must hold for `restore_sources`, which is mostly nothing."""
    spans = [span for span in review.spans or () if outlasts_iob(span.source) and by_model(span)]
    return {SILVER_KEY: [f"{s.start} {s.end} {s.source}" for s in spans]} if spans else {}


def restore_sources(spans: list[Span], stored: object) -> list[Span]:
    """Give their source back to the spans that still stand where `silver_entry` saw them."""
    if isinstance(stored, list):
        sources = {tuple(words[:2]): words[-1] for words in (str(s).split(" ", 2) for s in stored)}
        for span in spans:
            span.source = sources.get((str(span.start), str(span.end)))
    return spans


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
