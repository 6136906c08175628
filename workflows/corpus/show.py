"""Shows reviews with their spans."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from msgspec.structs import replace

from goldspan.annotate.rounds.store import is_round
from goldspan.corpora import (
    GoldspanError,
    Inputs,
    ReadOptions,
    Review,
    as_inputs,
    read_reviews,
)
from goldspan.corpora.files.inputs import input_names, row_index
from goldspan.corpora.files.outputs import guarded
from goldspan.corpora.files.sources import input_paths, open_sources
from goldspan.corpora.options import DEFAULT_OPTIONS
from goldspan.corpora.readers.label_studio.layout import is_export
from goldspan.corpora.record import renumber_links
from goldspan.corpora.results import ResultStream
from goldspan.corpora.scripts import isolate
from goldspan.corpora.span_filter import SpanFilter
from goldspan.reports.reviews import Shown, write_reviews_page
from goldspan.reports.wording import describe_inputs
from goldspan.workflows.answers import load_answers
from goldspan.workflows.ensure_tagged import is_tagged
from goldspan.workflows.sources import load

if TYPE_CHECKING:
    from goldspan.train.tagger.model import Tagger

# How many reviews a page gets by default if a model must read each.
MODEL_LIMIT = 1000


def select_reviews(
    inputs: Inputs, options: ReadOptions = DEFAULT_OPTIONS, **filters: Any
) -> ResultStream[Review]:
    """Stream the reviews of `inputs` that pass `filters`. See `show_reviews` for the arguments."""
    shown = show_reviews(inputs, options, **filters)
    return ResultStream((each.review for each in shown), Review, shown.rows)


def show_reviews(
    inputs: Inputs,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    model: "str | PathLike[str] | Tagger | None" = None,
    ids: Collection[str] = (),
    labels: Collection[str] = (),
    polarities: Collection[str] = (),
    categories: Collection[str] = (),
    sources: Collection[str] = (),
    rules: Collection[str] = (),
    min_confidence: float | None = None,
    max_confidence: float | None = None,
    annotators: Collection[str] = (),
    search: str | None = None,
) -> ResultStream[Shown]:
    """Stream the reviews of `inputs` that pass every filter, each with its attention.

    Filters on spans also hide the other spans, and ignore letter case. One name may stand for a
    list of names. If nothing passes, the error says what was there.

    Args:
        inputs: Corpora, rounds or Label Studio exports.
        options: How to read the files.
        model: A tagger or its folder. It gives its attention, and the spans and polarity that a
            review lacks.
        ids: The reviews' ids.
        labels: The spans' labels.
        polarities: The spans' polarities. An Opinion has those of its links.
        categories: The spans' categories, or those of a review in which no word names them.
        sources: The rules or models that found the spans, or that voted for them.
        rules: The same as `sources`.
        min_confidence: The lowest confidence of a span. One that has none does not pass.
        max_confidence: The highest.
        annotators: The people whose answers are wanted.
        search: A text that the reviews hold, in any letter case.
    """
    inputs = as_inputs(inputs)
    ids, annotators, words = _names(ids), _names(annotators), (search or "").casefold()
    wanted = {
        "label": _names(labels),
        "polarity": _names(polarities),
        "category": _names(categories),
        "source": _names(sources) | _names(rules),
    }
    span_filter = SpanFilter(wanted, min_confidence, max_confidence)
    tagger = load(model) if isinstance(model, str | PathLike) else model

    def passing() -> Iterator[Shown]:
        read = searched = found = 0
        for review in _reviews(inputs, options):
            read += 1
            if (
                (ids and review.id not in ids)
                or (annotators and review.annotator not in annotators)
                or (words and words not in review.text.casefold())
            ):
                continue
            searched += 1
            if tagger and not is_tagged(review):
                # One at a time, since few are shown.
                step = tagger.annotate if review.spans is None else tagger.add_sentiment
                [review] = step([review])[0]
            kept = span_filter.select(review) if span_filter else range(len(review.spans or ()))
            if kept is not None:
                found += 1
                weights = tagger.attention(review) if tagger else {}
                attention = {new: weights[old] for new, old in enumerate(kept) if old in weights}
                yield Shown(_only(review, kept) if span_filter else review, attention)
        if not found:
            hint = f" {span_filter.describe_seen()}" if searched else ""
            raise GoldspanError(
                f"none of the {read:,} reviews passes the filters.{hint}"
                if read
                else f"{describe_inputs(input_names(inputs))} holds no reviews."
            )

    return ResultStream(passing(), Shown, row_index(inputs))


def show_page(
    inputs: Inputs,
    out: str | Path,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    limit: int | Literal["auto"] | None = "auto",
    **filters: Any,
) -> tuple[int, bool]:
    """Write as many reviews of `inputs` as fit in 15 MB to `out`, as a self-contained page.

    Return how many it holds, and whether there were more. At most `limit` are read: by default
    1,000 with a model, and else all. `options` and `filters`, the model among them, are as for
    `show_reviews`.
    """
    inputs = guarded(inputs, out)
    if limit == "auto":
        limit = MODEL_LIMIT if filters.get("model") else None
    selected = show_reviews(inputs, options, **filters)
    source = describe_inputs(input_paths(inputs))
    return write_reviews_page(selected, out, source, limit, _describe(filters))


def has_attention(tagger: "Tagger") -> bool:
    """Say whether a network gives the tagger's polarity. Rules have no attention to show."""
    return bool(tagger.polarity and tagger.polarity.weights)


def _names(names: Collection[str]) -> set[str]:
    return {names} if isinstance(names, str) else set(names)


def _describe(filters: Mapping[str, Any]) -> str:
    """Say which filters were given, so that a page does not pass for the whole corpus."""
    given = {
        name.replace("_", " "): ", ".join(sorted(_names(value)))
        if isinstance(value, Collection)
        else str(value)
        for name, value in filters.items()
        if name != "model" and value is not None
    }
    return "; ".join(f"{name}: {isolate(value)}" for name, value in given.items() if value)


def _reviews(inputs: Inputs, options: ReadOptions) -> Iterator[Review]:
    if not any(_holds_answers(Path(path), options) for path in input_paths(inputs)):
        return read_reviews(inputs, options)
    answers = load_answers(inputs, options)
    together: dict[str, list[Review]] = {}
    for answer in (*answers.votes, *answers.rulings.values()):
        together.setdefault(answer.id, []).append(answer)
    return chain.from_iterable(together.values()) if together else read_reviews(inputs, options)


def _holds_answers(path: Path, options: ReadOptions) -> bool:
    """Say whether a path is a round or a Label Studio export, which cannot be streamed."""
    if not path.is_file():
        return is_round(path)
    sources = islice(open_sources(str(path), options.encoding), 1)
    return any(is_export(source, options) for source in sources)


def _only(review: Review, kept: Sequence[int]) -> Review:
    links = renumber_links(review.links or (), kept)
    return replace(review, spans=[(review.spans or [])[old] for old in kept], links=links)
