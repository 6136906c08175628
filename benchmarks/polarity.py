"""Polarity accuracy on SemEval-2014 and imdb/spans-test, and triplet F1 on ASTE.

python benchmarks/polarity.py semeval|aste [OPTIONS OF TRAIN]
python benchmarks/polarity.py bundled|ratings

`ratings` hides the polarity of 300 model-labelled reviews of imdb/spans-train, and scores on the
other 100 what their ratings can teach in its place.
"""

import tempfile
from pathlib import Path

from harness import (
    GOLDSPAN,
    SEMEVAL,
    TRAIN_OPTIONS,
    TRAIN_SETTINGS,
    data,
    make_parser,
    print_row,
    rows_of,
    timed,
)

from goldspan.corpora import read_reviews
from goldspan.corpora.scoring.polarity import score_polarity
from goldspan.train.tagger.model import without_sentiment
from goldspan.workflows.tagging.evaluation import evaluate
from goldspan.workflows.tagging.training import train_tagger

TASKS = {
    "semeval": SEMEVAL,
    "aste": {
        name: [f"aste/{name}/{part}_triplets.txt" for part in ("train", "test")]
        for name in ("14res", "14lap")
    },
}


def trained(task, folder, *options):
    print_row(task, "accuracy", "pair F1", "triplets", "CPU s")
    for name, (train, test) in rows_of(TASKS[task]):
        afresh = ["--from=none", *TRAIN_OPTIONS, *options]
        cost = timed(*GOLDSPAN, "train", data(train), "-o", folder / name, *afresh)
        result = evaluate(data(test), folder / name)
        links = result.scores.links
        found = (links.pairs.f1, links.triplets.f1) if links else ("", "")
        accuracy = result.given_spans.polarity.three_classes.accuracy
        print_row(name, accuracy, *found, round(cost.cpu_seconds))


def bundled():
    result = evaluate(data("imdb/spans-test.jsonl"))
    accuracies = (
        each.polarity.three_classes.accuracy for each in (result.given_spans, result.scores)
    )
    print_row("", "gold spans", "own spans", "span F1")
    print_row("bundled", *accuracies, result.scores.micro.f1)


def ratings():
    reviews = list(read_reviews(data("imdb/spans-train.jsonl")))
    for review in reviews:
        review.rating = int(review.id.rpartition("_")[2])  # As in train/pos/12_9.
    cut = len(reviews) * 3 // 4
    bare, held = [*map(without_sentiment, reviews[:cut])], reviews[cut:]
    # The pretrained head has seen these reviews' polarity.
    settings = {"epochs": 1, "polarity_pretrained": False, "polarity_rate": 5e-3}
    for name, weak in (("the rules", False), ("the rules and ratings", True)):
        tagger = train_tagger(
            bare, start="none", settings=settings | TRAIN_SETTINGS | {"weak_ratings": weak}
        )
        print_row(name, score_polarity(held, tagger(held, keep_spans=True)).three_classes.accuracy)


def main(task, *options):
    with tempfile.TemporaryDirectory() as folder:
        if task == "ratings":
            ratings()
        elif task == "bundled":
            bundled()
        else:
            trained(task, Path(folder), *options)


if __name__ == "__main__":
    parser = make_parser(__doc__)
    parser.add_argument("task", choices=[*TASKS, "bundled", "ratings"])
    given, options = parser.parse_known_args()
    if options and given.task not in TASKS:
        parser.error(f"{given.task} takes no options of `goldspan train`.")
    main(given.task, *options)
