"""The paper's variants on its three data sets, for docs/results/paper-taggers.md.

python benchmarks/paper_tables.py movies|restaurants|laptops [SEEDS]
"""

import sys
import time
from itertools import islice

from harness import SEMEVAL, TRAIN_SETTINGS, by_mode, data, make_parser

from goldspan.corpora import read_reviews, score_spans
from goldspan.rules import Labeller
from goldspan.train.settings import VARIANTS
from goldspan.train.tagger.examples import split_reviews
from goldspan.workflows.tagging.ablation import TEST_SHARE, ablate

MOVIE_REVIEWS = by_mode(5000, 15)


def movies():
    """Rule-labelled reviews, none of which is among those that the pack was fitted on."""
    fitted = {review.text for review in read_reviews(data("imdb/spans-train.jsonl"))}
    raw = (r for r in read_reviews(data("imdb/train.jsonl.gz")) if r.text not in fitted)
    labeller, spans_test = Labeller("movie"), list(read_reviews(data("imdb/spans-test.jsonl")))
    train, test = split_reviews(labeller.label(islice(raw, MOVIE_REVIEWS)), TEST_SHARE, None)
    own = score_spans(spans_test, labeller.label(spans_test))
    print(f"The rules themselves on spans-test: F1 {own.micro.f1:.3f},", end=" ")
    print({label: round(score.f1, 3) for label, score in own.labels.items()})
    return train, {"the rules' labels": test, "spans-test": spans_test}


def row(name, figures):
    spread = "" if figures.f1.sd is None else f" ± {figures.f1.sd:.3f}"
    precision, recall, f1 = figures.precision.mean, figures.recall.mean, figures.f1.mean
    return f"| {name} | {precision:.2f} | {recall:.2f} | {f1:.3f}{spread} |"


def main(name, seeds):
    variants = by_mode(list(VARIANTS), ["lstm", "bilstm+pos+crf"])
    if name == "movies":
        train, tests = movies()
        variants = [each for each in variants if "chunk" not in each]  # As in the paper.
    else:
        train, test = (data(file) for file in SEMEVAL[name])
        tests = {name: test}
    ablation = ablate(
        train,
        tests=tests,
        variants=variants,
        seeds=seeds,
        settings=TRAIN_SETTINGS,
        tell=lambda line: print(line, file=sys.stderr),
    )
    for test in tests:
        results = {each.variant: each for each in ablation.results if each.test == test}
        print(f"\nAgainst {test}\n\n| variant | precision | recall | F1 |\n|---|---|---|---|")
        print(*(row(variant, each.micro) for variant, each in results.items()), sep="\n")
        if name == "movies":
            by_label = results["bilstm+pos+crf"].labels.items()
            print(*(row(f"bilstm+pos+crf, {label}", each) for label, each in by_label), sep="\n")
    print(f"\n{ablation.train_reviews} training reviews, {time.process_time():.0f} CPU s")


if __name__ == "__main__":
    parser = make_parser(__doc__)
    parser.add_argument("name", choices=["movies", *SEMEVAL])
    parser.add_argument("seeds", nargs="?", type=int, default=by_mode(3, 1))
    given = parser.parse_args()
    main(given.name, given.seeds)
