"""Shows reviews with their spans."""

from collections.abc import Collection, Iterator
from itertools import chain, islice
from pathlib import Path

from msgspec.structs import replace

from ..annotate.round_folder import is_round
from ..annotate.tasks import decode_tasks
from ..corpora import (
    GoldspanError,
    Inputs,
    Link,
    ReadOptions,
    Review,
    protect_inputs,
    read_reviews,
)
from ..corpora.options import DEFAULT_OPTIONS
from ..corpora.sources import input_paths, open_sources
from ..reports.reviews import write_reviews_page
from ..reports.wording import describe_inputs
from .answers import load_answers

# A browser slows to a crawl on many more.
PAGE_LIMIT = 1000


def select_reviews(
    inputs: Inputs,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    ids: Collection[str] = (),
    labels: Collection[str] = (),
    rules: Collection[str] = (),
    annotators: Collection[str] = (),
    search: str | None = None,
) -> Iterator[Review]:
    """Stream the reviews that pass every filter. `labels` and `rules` also hide other spans.

    Labels and `search` match in any letter case. If nothing passes, the error says what was there.
    """
    wanted_labels, words = {label.casefold() for label in labels}, (search or "").casefold()
    seen_labels: set[str] = set()
    read = found = 0
    for review in _reviews(inputs, options):
        read += 1
        spans = review.spans or []
        if labels and not found:
            seen_labels.update(span.label for span in spans)
        if (ids and review.id not in ids) or (annotators and review.annotator not in annotators):
            continue
        if words and words not in review.text.casefold():
            continue
        if labels or rules:
            kept = [
                number
                for number, span in enumerate(spans)
                if (not labels or span.label.casefold() in wanted_labels)
                and (not rules or span.source in rules)
            ]
            if not kept:
                continue
            review = _only(review, kept)
        found += 1
        yield review
    if not found:
        hint = f" The labels are {', '.join(sorted(seen_labels))}." if seen_labels else ""
        raise GoldspanError(
            f"none of the {read:,} reviews passes the filters.{hint}"
            if read
            else f"{describe_inputs(input_paths(inputs))} holds no reviews."
        )


def show_page(
    inputs: Inputs,
    out: str | Path,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    limit: int | None = PAGE_LIMIT,
    ids: Collection[str] = (),
    labels: Collection[str] = (),
    rules: Collection[str] = (),
    annotators: Collection[str] = (),
    search: str | None = None,
) -> tuple[int, bool]:
    """Write a self-contained page. Return how many reviews it has, and whether there were more."""
    protect_inputs(inputs, out)
    selected = select_reviews(
        inputs, options, ids=ids, labels=labels, rules=rules, annotators=annotators, search=search
    )
    reviews = list(islice(selected, limit))
    more = next(selected, None) is not None
    write_reviews_page(reviews, out, describe_inputs(input_paths(inputs)), more=more)
    return len(reviews), more


def _reviews(inputs: Inputs, options: ReadOptions) -> Iterator[Review]:
    if not any(_holds_answers(Path(path), options) for path in input_paths(inputs)):
        return read_reviews(inputs, options)
    answers = load_answers(inputs, options)
    together: dict[str, list[Review]] = {}
    for answer in (*answers.votes, *answers.rulings.values()):
        together.setdefault(answer.id, []).append(answer)
    return chain.from_iterable(together.values())


def _holds_answers(path: Path, options: ReadOptions) -> bool:
    """Rounds and Label Studio exports are read whole; a corpus is streamed."""
    if not path.is_file():
        return is_round(path)
    return any(
        source.head.lstrip().startswith("[")
        and decode_tasks(source.stream.read(), source.name, source.encoding) is not None
        for source in islice(open_sources(str(path), options.encoding), 1)
    )


def _only(review: Review, kept: list[int]) -> Review:
    places = {old: new for new, old in enumerate(kept)}
    links = [
        Link(
            None if link.target is None else places[link.target],
            places[link.opinion],
            link.polarity,
        )
        for link in review.links or ()
        if link.opinion in places and (link.target is None or link.target in places)
    ]
    return replace(review, spans=[(review.spans or [])[old] for old in kept], links=links)
