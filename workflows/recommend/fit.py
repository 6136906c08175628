"""Fits, saves and loads recommenders, and writes their answers."""

import time
from collections import Counter
from collections.abc import Iterable, Mapping
from os import fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from goldspan.corpora import (
    GoldspanError,
    InputError,
    Inputs,
    Location,
    ReadOptions,
    protect_inputs,
)
from goldspan.corpora.files.locations import local_path, shown
from goldspan.corpora.interactions.read import paths_in
from goldspan.corpora.notes import Tell, note, telling
from goldspan.corpora.options import DEFAULT_OPTIONS
from goldspan.corpora.ratings.values import ScaleLike, read_ratings
from goldspan.corpora.results import Result
from goldspan.corpora.schema import SchemaLike
from goldspan.recommend import storage
from goldspan.recommend.advisor import Advisor
from goldspan.recommend.core.dataset import UNKNOWN, Dataset
from goldspan.recommend.registry import DEFAULT_METHOD, make_recommender
from goldspan.recommend.results import RecommendationList
from goldspan.reports import recommendations
from goldspan.workflows.sources import Model, Rules

from .meanings import meanings

if TYPE_CHECKING:
    from .sentiment import Sentiment


class FitSummary(Result, msgspec.Struct, kw_only=True):
    """Says what a recommender was fitted on, and with which settings."""

    method: str
    settings: dict[str, Any]
    reviews: int
    users: int
    items: int
    # The worst rating, the best, and the least that counts as a like. None without ratings.
    scale: tuple[float, float] | None
    liked_from: float | None
    liked: int
    aspects: int
    mentions: int
    commonest_aspects: list[str]
    seconds: float
    # What was skipped or merged, what was kept though it lacks something, and how often.
    notes: dict[str, int]


class FittedAdvisor(Advisor):
    """An Advisor that was just fitted, and so has the `summary` of its fit."""

    summary: FitSummary


@telling
def fit_recommender(
    data: Any,
    out: Location | None = None,
    *,
    method: str = DEFAULT_METHOD,
    settings: Mapping[str, Any] | None = None,
    rules: "Rules | None" = None,
    model: "Model | None" = None,
    schema: SchemaLike | None = None,
    sentiment: "Sentiment | None" = None,
    groups: Location | Mapping[str, str] | None = None,
    items: Any = None,
    tuples: Inputs = (),
    scale: ScaleLike | None = None,
    seed: int = 0,
    options: ReadOptions = DEFAULT_OPTIONS,
    workers: int | None = None,
    progress: bool = False,
    tell: Tell | None = None,
) -> FittedAdvisor:
    """Fit a recommender on reviews or ratings. Reviews without spans are tagged first.

    `data` is one or more paths, a DataFrame, dicts or Reviews.
    `out` is a folder to write the recommender into. With None it is only returned.
    `method` is "blend", "popularity", "recent", "biases", "ease", "als", "cosine", "hybrid" or
        "gat".
    `settings` changes the method's hyperparameters, by name.
    `rules` (a pack) or `model` (a tagger) marks the spans. By default they are chosen to suit the
        text.
    `schema` names and describes your own labels, which then are the aspects.
    `sentiment` gives each review's sentiment, in place of its spans' mean polarity: a sentiment
        model or its folder, a file that `predict_sentiment` wrote, the name of a column of scores
        from -1 to 1, or a mapping from reviews' ids to such scores.
    `groups` is your own grouping of terms into aspects: a file that `aspects` saved, or a mapping
        from term to aspect.
    `items` is a table of the items' titles, genres or tags, in any form that `data` takes.
    `tuples` names files of Cornac's aspect tuples, for ratings without text.
    `scale` is the ratings' range, such as "1-5". By default it is inferred.
    `seed` fixes the random draws.
    `options` says how to read the files and which columns hold what.
    `workers` is the number of processes that mark spans.
    `progress` shows a bar on stderr.
    `tell` is called with each note, in place of the `goldspan` logger.
    """
    from goldspan.workflows.ensure_tagged import Tagging

    from .inputs import prepare, read_interactions
    from .sentiment import with_sentiment

    began = time.perf_counter()
    recommender = make_recommender(method, settings)
    if out is not None:
        out = local_path(out)
        read = [*paths_in(data), *paths_in(items), *paths_in(tuples), *paths_in(sentiment)]
        storage.check_destination(out, read)
    tagging = Tagging(rules, model, schema=schema, workers=workers, progress=progress)
    found = read_interactions(data, options, items=items, tuples=tuples)
    found = with_sentiment(found, sentiment, options)
    on_scale, notes = read_ratings(found.reviews, scale).scale, found.notes
    dataset = prepare(found, tagging, groups=groups, scale=scale, notes=notes)
    del found  # The records are larger than the data set, and fitting needs the room.
    if len(dataset) >= 5000:
        note(f"Fitting {method} on {len(dataset):,} reviews.")
    advisor = FittedAdvisor(recommender.fit(dataset, seed), meanings)
    if out is not None:
        advisor.save(out)
    advisor.summary = FitSummary(
        method=method,
        settings=msgspec.to_builtins(recommender.settings),
        reviews=len(dataset),
        users=len(dataset.users),
        items=len(dataset.items),
        scale=(on_scale.low, on_scale.high) if on_scale else None,
        liked_from=on_scale.liked_from if on_scale else None,
        liked=int(dataset.liked.sum()),
        aspects=len(dataset.aspects),
        mentions=len(dataset.mentions.row),
        commonest_aspects=advisor.aspects[:10],
        seconds=round(time.perf_counter() - began, 2),
        notes=dict(notes + _gaps(dataset)),
    )
    return advisor


def load_recommender(folder: Location) -> Advisor:
    """Open the recommender that `fit_recommender` wrote into `folder`, ready to answer."""
    model = storage.load_recommender(local_path(folder))
    try:
        return Advisor(model, meanings).prepared()
    except (LookupError, ValueError, TypeError) as error:
        problem = (
            "the recommender is damaged (its files do not fit together). Copy or fit it again."
        )
        raise InputError(problem, Path(folder)) from error


def write_recommendations(
    lists: RecommendationList | Iterable[RecommendationList],
    out: Location,
    format: str | None = None,
) -> recommendations.Written:
    """Write one or many `lists`, as an Advisor returns them, to the file `out` ("-" is stdout).

    `format` is "csv", "json", "jsonl", "html" or "txt". By default the extension picks it.
    """
    name = fspath(out)
    suffix = f".{format}" if format else ".csv" if name == "-" else Path(name).suffix.lower()
    if suffix not in recommendations.FORMATS:
        raise GoldspanError(
            f"{shown(name)}: the extension picks the format. "
            f"Use one of {', '.join(recommendations.FORMATS)}."
        )
    if name == "-" and suffix == ".html":
        raise GoldspanError("A page cannot go to stdout. Name a file.")
    protect_inputs((), name)
    return recommendations.write(lists, name, suffix)


def _gaps(data: Dataset) -> Counter[str]:
    unrated, untold = int(np.isnan(data.rating).sum()), data.texts.count("")
    return +Counter(
        {
            "reviews with no user, which only describe their item": int(
                (data.user == UNKNOWN).sum()
            ),
            "reviews with no rating, which count as seen": unrated * (unrated < len(data)),
            "reviews with no text": untold * (untold < len(data)),
        }
    )
