"""Compares recommenders on held-out reviews."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from os import PathLike
from pathlib import Path
from statistics import fmean
from typing import Any

from goldspan.corpora import GoldspanError, Inputs, ReadOptions, protect_inputs
from goldspan.corpora.interactions.read import paths_in
from goldspan.corpora.notes import Tell, telling
from goldspan.corpora.options import DEFAULT_OPTIONS
from goldspan.corpora.ratings.values import ScaleLike
from goldspan.corpora.schema import SchemaLike
from goldspan.recommend.evaluate import ablation
from goldspan.recommend.evaluate.run import SplitResult, Variant, run_variant
from goldspan.recommend.evaluate.summary import RecommenderEvaluation, Row, summarise
from goldspan.recommend.registry import BASELINES, DEFAULT_METHOD, METHODS, make_recommender
from goldspan.reports.recommend_evaluation import write_evaluation_page
from goldspan.reports.wording import describe_inputs
from goldspan.workflows.ensure_tagged import Tagging
from goldspan.workflows.runtime.progress import progress_bar
from goldspan.workflows.sources import Model, Rules

from .holdout import Holdout, PreparedSplit
from .inputs import Groups, read_interactions
from .sentiment import Sentiment, with_sentiment

_RANDOM_SPLITS = 5


@telling
def evaluate_recommenders(
    data: Any,
    methods: str | Sequence[str] = (),
    *,
    settings: Mapping[str, Any] | None = None,
    split: str = "random",
    splits: int | None = None,
    test_share: float = 0.2,
    k: int = 10,
    ablations: str | Sequence[str] = (),
    growth: bool = False,
    html: str | Path | None = None,
    rules: "Rules | None" = None,
    model: "Model | None" = None,
    schema: SchemaLike | None = None,
    sentiment: Sentiment | None = None,
    keep_spans: bool = False,
    groups: Groups = None,
    items: Any = None,
    tuples: Inputs = (),
    scale: ScaleLike | None = None,
    seed: int = 0,
    options: ReadOptions = DEFAULT_OPTIONS,
    workers: int | None = None,
    progress: bool = False,
    tell: Tell | None = None,
) -> RecommenderEvaluation:
    """Compare recommenders with the baselines, on the same held-out reviews.

    `methods` is one or more names, or "all". By default it is the default method.
    `settings` changes hyperparameters. A key is like "gat.layers", or plain if one method is named.
    `split` is "random", "time" (the latest reviews) or "last" (each user's latest).
    `splits` is how many splits to average: by default 5 at random, and else 1. Several by time
        hold out shares that are spread evenly around `test_share`: 0.1, 0.2 and 0.3 for three.
    `test_share` is what a random or time split holds out.
    `k` is the length of the lists.
    `ablations` are any of "sentiment", "ratings", "graph" and "paper".
    `growth` adds a learning curve, from 1/8, 1/4 and 1/2 of the training reviews.
    `html` is a file to write the results into, as a page with charts.
    `keep_spans` uses the input's spans, even if they may have learned from the test part.

    `data`, `rules`, `model`, `schema`, `sentiment`, `groups`, `items`, `tuples`, `scale`, `seed`,
    `options`, `workers`, `progress` and `tell` are as for `fit_recommender`.
    """
    splits = (_RANDOM_SPLITS if split == "random" else 1) if splits is None else splits
    if k < 1 or splits < 1:
        raise GoldspanError(f"-k and --splits must be 1 or more, and are {k} and {splits}.")
    plan = Plan(_names(methods), settings or {}, _names(ablations), growth)
    paths = paths_in(data)
    if html is not None:
        own = [each for each in (groups, sentiment) if isinstance(each, str | PathLike)]
        protect_inputs([*paths, *paths_in(items), *paths_in(tuples), *own], html)
        if str(html) == "-" or Path(html).is_dir():
            raise GoldspanError(f"--html needs the name of a file, and {html} is none.")
    tagging = Tagging(rules, model, schema=schema)
    found = read_interactions(data, options, items=items, tuples=tuples)
    holdout = Holdout(
        with_sentiment(found, sentiment, options),
        split,
        test_share,
        source=tagging.source,
        schema=tagging.schema,
        keep_spans=keep_spans,
        groups=groups,
        scale=scale,
        workers=workers,
    )
    parts = holdout.parts(splits, seed)
    with progress_bar("Evaluating", splits * len(plan.variants), show=progress) as advance:
        result = compare(plan, holdout, parts, k, advance)
    if html is not None:
        write_evaluation_page(result, html, describe_inputs(paths))
    return result


class Plan:
    """Lists the variants to compare. Wrong names and settings fail here, before any reading."""

    def __init__(
        self,
        methods: Sequence[str] = (),
        settings: Mapping[str, Any] | None = None,
        ablations: Sequence[str] = (),
        growth: bool = False,
    ) -> None:
        named = list(METHODS) if "all" in methods else list(methods) or [DEFAULT_METHOD]
        running = [*named, *BASELINES, *["gat"] * bool({"graph", "paper"} & set(ablations))]
        own = _by_method(settings or {}, named, running)
        whole = {name: Variant(name, name, own[name]) for name in [*running, "gat"]}
        for variant in whole.values():
            make_recommender(variant.method, variant.settings)
        studied = [whole[name] for name in named if name not in BASELINES or "all" not in methods]
        self.methods = [whole[name] for name in dict.fromkeys([*_default_first(named), *BASELINES])]
        self.ablations = {
            name: ablation.families(name, studied, whole["gat"]) for name in ablations
        }
        self.growth = [ablation.growth(each) for each in studied] if growth else []

    @property
    def variants(self) -> list[Variant]:
        """Return the variants of all tables, once each."""
        ablated = [family for each in self.ablations.values() for family in each]
        distinct: list[Variant] = []
        for variant in chain(self.methods, *self.growth, *ablated):
            if not any(map(variant.same_as, distinct)):
                distinct.append(variant)
        return distinct


def compare(
    plan: Plan,
    holdout: Holdout,
    parts: Iterable[PreparedSplit],
    k: int = 10,
    advance: Callable[[float], None] = lambda steps: None,
) -> RecommenderEvaluation:
    """Run every variant of the plan on each split, and summarise the results."""
    variants = plan.variants
    runs: list[list[SplitResult]] = [[] for _ in variants]
    seeds, tested, whole = [], [], holdout.whole
    for part in parts:
        extractors = {each.extractor for each in variants if each.extractor}
        trains = {None: part.train} | {name: holdout.extracted(part, name) for name in extractors}
        for variant, own in zip(variants, runs, strict=True):
            train = trains[variant.extractor]
            own.append(run_variant(variant, train, part.test, whole.user_index, k, part.seed))
            advance(1)
        seeds.append(part.seed)
        tested.append(len(part.test))

    def rows(family: Sequence[Variant], references: Sequence[str]) -> list[Row]:
        found = {each.name: runs[list(map(each.same_as, variants)).index(True)] for each in family}
        return summarise(found, references, BASELINES)

    return RecommenderEvaluation(
        split=holdout.kind,
        splits=len(seeds),
        seed=seeds[0],
        k=k,
        reviews=len(whole),
        users=len(whole.users),
        items=len(whole.items),
        test_reviews=round(fmean(tested)),
        test_users=round(fmean(len(run.metrics["ndcg"].users) for run in runs[0])),
        methods=rows(plan.methods, BASELINES),
        ablations={
            name: [row for family in families for row in rows(family, [family[0].name])]
            for name, families in plan.ablations.items()
        },
        growth={
            family[0].name: rows([*family[1:], family[0]], [family[0].name])
            for family in plan.growth
        },
        notes={note: count for note, count in holdout.notes.items() if count},
    )


def _names(given: str | Sequence[str]) -> list[str]:
    typed = ",".join([given] if isinstance(given, str) else given).lower().split(",")
    return list(dict.fromkeys(name.strip() for name in typed if name.strip()))


def _default_first(names: Sequence[str]) -> list[str]:
    return sorted(names, key=lambda name: (name in BASELINES, name != DEFAULT_METHOD))


def _by_method(
    settings: Mapping[str, Any], named: Sequence[str], running: Sequence[str]
) -> dict[str, dict[str, Any]]:
    own: dict[str, dict[str, Any]] = {name: {} for name in [*running, "gat"]}
    for key, value in settings.items():
        method, _, name = key.rpartition(".")
        if not method and len(named) > 1:
            raise GoldspanError(f"Say whose setting {key!r} is, as in {named[0]}.{key}={value}.")
        if method and method.lower() not in running:
            raise GoldspanError(
                f"{key!r} is a setting of {method!r}, which is not being evaluated. "
                "Add it with --method."
            )
        own[method.lower() or named[0]][name] = value
    return own
