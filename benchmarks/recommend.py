"""The default recommender beside the baselines, and its cost at scale.

python benchmarks/recommend.py quality instruments critics movielens toys beauty sample30
python benchmarks/recommend.py quality instruments critics --kind random --splits 5 [--ablate]
python benchmarks/recommend.py unrated instruments critics toys sample30 [--kind random]
python benchmarks/recommend.py scale toys tenfold wide
"""

import tempfile
import time
from pathlib import Path

import numpy as np
from harness import GOLDSPAN, by_mode, data, make_parser, timed
from harness.interactions import SETS, kept, prepared

from goldspan.recommend import BASELINES, DEFAULT_METHOD, load_recommender
from goldspan.recommend.core.dataset import numbered
from goldspan.recommend.evaluate.ablation import families
from goldspan.recommend.evaluate.run import Variant, run_variant
from goldspan.recommend.evaluate.summary import summarise

DEFAULT = Variant(DEFAULT_METHOD, DEFAULT_METHOD)
# Ratings, users and items.
GENERATED = {"tenfold": (1_675_970, 194_120, 119_240), "wide": (800_000, 60_000, 200_000)}


def quality(name, options):
    variants = families("sentiment", [DEFAULT], DEFAULT)[0] if options.ablate else [DEFAULT]
    if options.kind == "random":
        variants.append(Variant("blend, forward=false", DEFAULT_METHOD, {"forward": False}))
    variants += [Variant(each, each) for each in BASELINES]
    return compare(name, options, variants, ["ease", "recent"])


def unrated(name, options):
    [variants] = families("ratings", [DEFAULT], DEFAULT)
    return compare(name, options, variants[:2], [variants[0].name])


def compare(name, options, variants, references):
    """Print each variant's figures, and return the first one's NDCG over the best reference's."""
    parts = prepared(name, options.kind, options.splits, options.cache)
    everyone = numbered(sorted({*parts[0][0].users, *parts[0][1].users}))

    def run(variant):
        return kept(
            variant.method in BASELINES and options.cache,
            f"{name}-{options.kind}-{options.splits}-{variant.name}",
            lambda: [run_variant(variant, *part, everyone, 10, n) for n, part in enumerate(parts)],
        )

    runs = {variant.name: run(variant) for variant in variants}
    known = [[everyone[user] for user in train.users] for train, _ in parts]
    rows = summarise(runs, references)
    best = max(row.ndcg.value for row in rows if row.name in references) or np.nan
    tested = [each.metrics["ndcg"].users for each in runs[references[0]]]
    returning = list(map(np.isin, tested, known))
    print(
        f"{name}, {options.splits} {options.kind} splits: {np.mean(list(map(len, tested))):.0f} "
        f"users, {np.mean(np.concatenate(returning)):.0%} of them with a history"
    )
    for row in rows:
        scores = [each.metrics["ndcg"].sums for each in runs[row.name]]
        gap = row.ndcg_difference
        print(
            f"  {row.name:<24} NDCG@10 {row.ndcg.value:.4f} {row.ndcg.value / best:5.3f}x",
            f"({gap.low:+.4f} to {gap.high:+.4f})" if gap and gap.low is not None else " " * 20,
            f"with a history {np.concatenate(scores)[np.concatenate(returning)].mean():.4f}",
            f" disliked {row.disliked.value:.3f}" if row.disliked else "",
            f" RMSE {row.rmse.value:.4f}" if row.rmse else "",
            f" {row.seconds:.1f} s  by split",
            *(f"{each:.4f}" for each in row.ndcg_by_split),
            flush=True,
        )
    return next(row.ndcg.value for row in rows if row.name not in references) / best


def generate(path, ratings, users, items):
    """Long-tailed users and items. Most of a user's items lie in a niche of their own."""
    random = np.random.default_rng(0)
    activity = random.lognormal(0, 1, users)
    user = random.choice(users, ratings, p=activity / activity.sum())
    user[:users] = np.arange(users)
    niches = items // 200
    niche = np.where(
        random.random(ratings) < 0.7, user % niches, random.integers(niches, size=ratings)
    )
    item = niche * 200 + (200 * random.random(ratings) ** 3).astype(int)
    hits = random.random(ratings) < 0.1
    item[hits] = (random.zipf(1.3, hits.sum()) - 1) * 200 % items
    item[-items:] = np.arange(items)
    merit, leniency = random.normal(0, 0.5, items), random.normal(0, 0.5, users)
    stars = np.rint(4.2 + merit[item] + leniency[user] + random.normal(0, 0.8, ratings)).clip(1, 5)
    day = random.integers(3000, size=users)[user] + random.integers(300, size=ratings)
    table = np.column_stack([user, random.permutation(items)[item], stars, 10**9 + 86_400 * day])
    np.savetxt(path, table, "u%d,i%d,%d,%d", header="user,item,rating,timestamp", comments="")


def scale(name, options):
    with tempfile.TemporaryDirectory() as scratch:
        source, folder = Path(scratch, "ratings.csv"), Path(scratch, "recommender")
        if name in GENERATED:
            generate(source, *by_mode(GENERATED[name], (3000, 300, 400)))
        else:
            source = data(SETS[name])
        cost = timed(*GOLDSPAN, "recommend", "fit", source, "-o", folder, "--workers", 1)
        size = sum(each.stat().st_size for each in folder.iterdir()) / 1e6
        model = load_recommender(folder)
    users = np.random.default_rng(0).permutation(len(model.data.users))[:2000]
    times = []
    for user in users[: by_mode(201, 5)]:
        began = time.thread_time()
        model.top([user])
        times.append(1000 * (time.thread_time() - began))
    began = time.thread_time()
    model.top(users)
    each = 1000 * (time.thread_time() - began) / len(users)
    print(
        f"{name} {model.data}: fit {cost.cpu_seconds:.0f} s of CPU, {cost.peak_megabytes:.0f} MB, "
        f"{size:.0f} MB on disk; one user {np.median(times[1:]):.1f} ms (the first {times[0]:.0f}, "
        f"95th percentile {np.percentile(times[1:], 95):.1f}); in batches {each:.2f} ms a user",
        flush=True,
    )


def main():
    parser = make_parser(__doc__)
    measures = {"quality": quality, "unrated": unrated, "scale": scale}
    parser.add_argument("measure", choices=measures)
    parser.add_argument("names", nargs="+", choices=[*SETS, *GENERATED])
    parser.add_argument("--splits", type=int, default=by_mode(3, 1))
    parser.add_argument("--kind", default="time")
    parser.add_argument("--ablate", action="store_true")
    parser.add_argument("--cache", help="a folder that keeps spans, splits and baselines")
    options = parser.parse_args()
    ratios = [measures[options.measure](name, options) for name in options.names]
    if None not in ratios:
        print(f"mean ratio {np.mean(ratios):.3f}, least {np.min(ratios):.3f}")


if __name__ == "__main__":
    main()
