"""Searches a model's hyperparameters on a dev split, and writes them to a settings file."""

from collections.abc import Iterable, Mapping
from contextlib import closing
from functools import partial
from os import fspath
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any

import numpy as np

from goldspan.corpora import GoldspanError, Inputs, Location, ReadOptions, as_inputs, protect_inputs
from goldspan.corpora.files.inputs import input_paths
from goldspan.corpora.files.locations import local_path
from goldspan.corpora.notes import Tell, muted, note, telling
from goldspan.corpora.options import DEFAULT_OPTIONS
from goldspan.corpora.ratings.values import CLASSES, ScaleLike
from goldspan.recommend import registry as recommenders
from goldspan.reports.wording import plural
from goldspan.train.sentiment import registry as sentiment_methods
from goldspan.train.tuning.plan import DEFAULT_SAMPLER, Ranges, SearchPlan
from goldspan.train.tuning.record import Tuning, tuned_settings
from goldspan.train.tuning.search import Search, Subject

from .runtime.devices import check_device, find_device
from .sources import Model, Rules

if TYPE_CHECKING:
    from .recommend.sentiment import Sentiment

__all__ = ["tune_recommender", "tune_sentiment", "tune_tagger", "tuned_settings"]


@telling
def tune_tagger(
    corpora: Any,
    out: Location | None = None,
    *,
    start: Location | None = None,
    preset: str | None = None,
    variant: str | None = None,
    metric: str = "f1",
    ranges: Ranges | None = None,
    settings: Mapping[str, Any] | None = None,
    trials: int | None = None,
    minutes: float | None = None,
    sampler: str = DEFAULT_SAMPLER,
    seed: int = 0,
    dev: Any = None,
    device: str = "auto",
    options: ReadOptions = DEFAULT_OPTIONS,
    progress: bool = False,
    tell: Tell | None = None,
) -> Tuning:
    """Search for the settings of `train_tagger` that score best by `metric` on the dev split.

    `ranges` maps each setting to search to text such as `"0.1..10:log"`, a list of values, or None
    for the model's own range. `settings` stay fixed. `sampler` proposes the trials, until the
    budget of `trials` or `minutes` is spent. `out` gets the settings file, and the same call then
    resumes a search that was interrupted.

    The other arguments are those of `train_tagger`, and so is the dev split.
    """
    from goldspan.train.tagger.start import choose_start
    from goldspan.train.tuning.taggers import TaggerTrials, check_space, tagger_subject

    from .tagging.reading import is_path, listed, read_corpus, read_gold
    from .tagging.training import ProgressCallback

    corpora, dev = listed(corpora), None if dev is None else listed(dev)
    path = _checked_output(out, filter(is_path, [*corpora, *(dev or ())]))
    corpus = read_corpus(corpora, options)
    choose = partial(choose_start, corpus, start)
    fixed = settings or {}
    subject = tagger_subject(choose, preset, variant, metric, fixed, has_ranges=bool(ranges))
    plan = SearchPlan(ranges, trials, minutes, sampler, seed)
    search = Search(subject, plan, path)
    check_space(search.space, metric)
    check_device(device)
    held = None if dev is None else read_gold(dev, options).reviews
    with closing(ProgressCallback(progress)) as display:
        trying = TaggerTrials(subject, choose, corpus, held, seed, device, display)
        trainer = trying.trainer(trying.usual, trying.start)
        if trying.start:
            note(f"Trials start from the model {trying.start.name}.")
        corpus.report()
        _note_sizes(len(trainer.train), len(trainer.held_out))
        return search.run(muted()(trying.score), [trainer.train, trainer.held_out])


@telling
def tune_sentiment(
    data: Any,
    out: Location | None = None,
    *,
    method: str = sentiment_methods.DEFAULT_METHOD,
    metric: str = "macro-f1",
    ranges: Ranges | None = None,
    settings: Mapping[str, Any] | None = None,
    trials: int | None = None,
    minutes: float | None = None,
    sampler: str = DEFAULT_SAMPLER,
    seed: int = 0,
    dev_share: float = 0.2,
    classes: int | None = None,
    label_column: str | None = None,
    summary_column: str | None = None,
    scale: ScaleLike | None = None,
    rules: "Rules | None" = None,
    tagger: "Model | None" = None,
    device: str = "auto",
    workers: int | None = None,
    options: ReadOptions = DEFAULT_OPTIONS,
    progress: bool = False,
    tell: Tell | None = None,
) -> Tuning:
    """Search for the settings of `train_sentiment` that score best by `metric` on a dev split.

    `dev_share` of the reviews are held out, and no method is ever given them. `out`, `ranges`,
    `settings`, `trials`, `minutes` and `sampler` are as for `tune_tagger`. The other arguments are
    those of `train_sentiment`.
    """
    from goldspan.train.sentiment.method import Run, Task
    from goldspan.train.sentiment.scoring import score_sentiment

    from .ensure_tagged import Tagging
    from .sentiment.train import check_tagging, fit_sentiment, read_training_data, tag_training_data

    kind = sentiment_methods.find_method(method)
    subject = Subject(
        "sentiment",
        method,
        metric,
        kind.space,
        lambda changes: kind.configured(Task(CLASSES[2]), changes).settings,
        settings or {},
    )
    data = as_inputs(data)
    search = _search(
        subject, SearchPlan(ranges, trials, minutes, sampler, seed), out, input_paths(data)
    )
    _check_share(dev_share)
    check_tagging(method, rules or tagger)
    run = Run(seed, find_device(device, encoder=kind.has_encoder))
    tagging = Tagging(rules, tagger, device=device, workers=workers, progress=progress)
    train, dev = read_training_data(
        data, kind.reads_spans, options, classes, label_column, summary_column, scale
    ).split(seed, dev_share)
    if metric == "rmse" and not train.task.scale:
        raise GoldspanError("There are no ratings to measure an RMSE on. Choose another --metric.")
    if kind.reads_spans:
        train, dev = tag_training_data(train, tagging), tag_training_data(dev, tagging)
    _note_sizes(len(train.examples), len(dev.examples))

    def score(changes: Mapping[str, Any]) -> float:
        judged = fit_sentiment(train, method, changes, run).method.predict(dev.examples.reviews)
        if metric == "rmse" and judged.ratings is None:
            raise GoldspanError(f"{method} predicts no rating. Choose another --metric.")
        scores = score_sentiment(
            dev.task.classes, dev.examples.labels, dev.examples.ratings, judged
        )
        figure: float | None = getattr(scores, metric.removeprefix("macro-"))
        return np.nan if figure is None else figure

    return search.run(muted()(score), [train.task, train.examples, dev.examples])


@telling
def tune_recommender(
    data: Any,
    out: Location | None = None,
    *,
    method: str = recommenders.DEFAULT_METHOD,
    metric: str = "ndcg",
    ranges: Ranges | None = None,
    settings: Mapping[str, Any] | None = None,
    trials: int | None = None,
    minutes: float | None = None,
    sampler: str = DEFAULT_SAMPLER,
    seed: int = 0,
    dev_share: float = 0.2,
    split: str = "random",
    splits: int = 1,
    k: int = 10,
    rules: "Rules | None" = None,
    model: "Model | None" = None,
    sentiment: "Sentiment | None" = None,
    groups: Location | Mapping[str, str] | None = None,
    items: Any = None,
    tuples: Inputs = (),
    scale: ScaleLike | None = None,
    workers: int | None = None,
    options: ReadOptions = DEFAULT_OPTIONS,
    tell: Tell | None = None,
) -> Tuning:
    """Search for the settings of `fit_recommender` that score best by `metric` at rank `k`.

    A trial's score is the mean over `splits` dev splits of the kind `split`. Each holds out
    `dev_share` of the reviews before anything is learned. `out`, `ranges`, `settings`, `trials`,
    `minutes` and `sampler` are as for `tune_tagger`. The other arguments are those of
    `fit_recommender`.
    """
    from goldspan.recommend.core.metrics import measure_ranking, rating_errors

    from .ensure_tagged import Tagging
    from .recommend.holdout import Holdout, PreparedSplit
    from .recommend.inputs import read_interactions
    from .recommend.sentiment import with_sentiment

    kind, rating = recommenders.method_class(method), metric in ("rmse", "mae")
    subject = Subject(
        "recommender",
        method,
        metric,
        kind.space,
        lambda changes: recommenders.make_recommender(method, changes).settings,
        settings or {},
    )
    data, tuples = as_inputs(data), as_inputs(tuples)
    items = None if items is None else as_inputs(items)
    paths = input_paths([*data, *(items or ()), *tuples, sentiment])
    search = _search(subject, SearchPlan(ranges, trials, minutes, sampler, seed), out, paths)
    _check_share(dev_share)
    if rating and not kind.rates:
        raise GoldspanError(f"{method} only ranks, so no setting changes its {metric}. Use ndcg.")
    if k < 1 or splits < 1 or (splits > 1 and split == "time"):
        raise GoldspanError("-k and --splits must be 1 or more, and there is one split by time.")
    source = Tagging(rules, model).source
    found = read_interactions(data, options, items=items, tuples=tuples)
    holdout = Holdout(
        with_sentiment(found, sentiment, options),
        split,
        dev_share,
        source,
        groups=groups,
        scale=scale,
        workers=workers,
        option="--dev-share",
    )
    parts = [holdout.part(seed + number) for number in range(splits)]
    _note_sizes(len(parts[0].train), len(parts[0].test))

    def score(changes: Mapping[str, Any], part: PreparedSplit) -> float:
        fitted = recommenders.make_recommender(method, changes).fit(part.train, seed)
        if not rating:
            return float(getattr(measure_ranking(fitted, part.test, k), metric).mean())
        if not len(errors := rating_errors(fitted, part.test)):
            raise GoldspanError(f"There are no ratings to measure the {metric} on. Use ndcg.")
        return float(np.sqrt(np.mean(errors**2)) if metric == "rmse" else np.abs(errors).mean())

    read = [k, [[part.train.columns(), part.test.columns()] for part in parts]]
    return search.run(lambda changes: fmean(score(changes, p) for p in parts), read)


def _search(
    subject: Subject, plan: SearchPlan, out: Location | None, inputs: Iterable[Any]
) -> Search:
    return Search(subject, plan, _checked_output(out, inputs))


def _checked_output(out: Location | None, inputs: Iterable[Any]) -> Path | None:
    if out is None:
        return None
    protect_inputs([fspath(each) for each in inputs], out)
    return local_path(out)


def _check_share(share: float) -> None:
    if not 0 < share <= 0.5:
        raise GoldspanError(f"--dev-share must be above 0 and at most 0.5, not {share}.")


def _note_sizes(train: int, dev: int) -> None:
    note(f"Each trial learns from {plural(train, 'review')}, and is scored on {dev:,} others.")
