"""The papers' pipelines from end to end: their sentiment model feeds their recommender.

python benchmarks/recommend_pipelines.py edtcnet encoders imdb
"""

import time
from typing import NamedTuple

import numpy as np
from harness import by_mode, data, encoder, make_parser
from harness.interactions import tagged

import goldspan
from goldspan.reports.recommend_evaluation import format_evaluation
from goldspan.workflows.recommend.holdout import Holdout


class Pipeline(NamedTuple):
    data: str
    split: str
    k: int
    recommender: str
    # How many reviews of the training part the sentiment model learns from, and its options.
    reviews: int
    options: dict


def pipeline(name):
    if name == "edtcnet":
        settings = {"balance": "mcgan"} | by_mode({}, {"epochs": 1, "gan_steps": 2})
        options = {"label_column": "user_sentiment", "settings": settings}
        return Pipeline("sample30", "last", 5, "cosine", 30_000, options)
    # Two layers of each encoder are what one core reads in minutes.
    settings = {
        "first": encoder("google-bert/bert-base-uncased"),
        "second": encoder("FacebookAI/roberta-base"),
        "first_layers": 2,
        "second_layers": 2,
        "epochs": 1,
    }
    return Pipeline("critics", "random", 10, "hybrid", 2000, {"settings": settings})


def paper(name, cache):
    plan = pipeline(name)
    found = tagged(plan.data, cache)
    training = Holdout(found, plan.split, keep_spans=True, workers=1).part(0).reviews.reviews
    written = [review for review in training if review.text]
    chosen = np.sort(np.random.default_rng(0).permutation(len(written))[: plan.reviews])
    model = goldspan.train_sentiment(
        [written[at] for at in chosen], method=name, workers=1, **plan.options
    )
    shared = {"split": plan.split, "splits": 1, "k": plan.k, "ablations": "sentiment"}
    evaluate(found, [plan.recommender, "blend"], model, **shared)


def imdb(cache):
    """With no ratings at hand, a model that learned on other reviews can stand in for them."""
    model = goldspan.train_sentiment(data("imdb/train.jsonl.gz"), workers=1)
    evaluate(tagged("critics", cache), "blend", model, splits=by_mode(3, 1), ablations="ratings")


def evaluate(found, methods, model, **options):
    for source, sentiment in (("the sentiment model", model), ("the spans' polarity", None)):
        result = goldspan.evaluate_recommenders(
            found.reviews, methods, sentiment=sentiment, keep_spans=True, workers=1, **options
        )
        print(f"== Sentiment from {source}\n{format_evaluation(result)}\n", flush=True)


def main():
    parser = make_parser(__doc__)
    parser.add_argument("names", nargs="+", choices=["edtcnet", "encoders", "imdb"])
    parser.add_argument("--cache", help="a folder that keeps the spans")
    options = parser.parse_args()
    for name in options.names:
        began = time.process_time()
        imdb(options.cache) if name == "imdb" else paper(name, options.cache)
        print(f"{name}: {time.process_time() - began:.0f} s of CPU", flush=True)


if __name__ == "__main__":
    main()
