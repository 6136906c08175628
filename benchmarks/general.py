"""Scores the general models on domains and languages that they were trained without.

python benchmarks/general.py [--model NAME] [--records N] [test | choices | speed]

`test` gives exact-span F1 on the left-out sets' test parts, beside the pack `generic`. `choices`
tries two changes to `reviews` on their train parts. `speed` times `reviews` against `movie`.
The folds' models come from recipes/bundled_taggers.py --fold.
"""

import re
import time
from dataclasses import replace
from itertools import islice, product

import numpy as np
from harness import by_mode, data, make_parser, print_row

from goldspan import Labeller, load, read_reviews
from goldspan.corpora import score_spans
from goldspan.corpora.shards import shards
from goldspan.train.bundled_models import MOVIE, MULTILINGUAL, OUTSIDE_SHIFTS, REVIEWS, REVIEWS_BEST
from goldspan.workflows.runtime.pools import map_shards

# isort: split
from common.data import data_folder
from common.folds import FOLDS, use_fold

LABELS = ("Feature", "Opinion")
SHIFTS = by_mode((0, -0.25, -0.5, -0.75), (0, -0.25))


def left_out(model, part, records, seen=False):
    """Yield the name and reviews of each left-out set, with the model that never saw it.

    With `seen`, the model is the bundled one, which learned from the sets' train parts.
    """
    kind, folds = "domains", ("hotels", "restaurants")
    if model == MULTILINGUAL:
        kind, folds = "languages", ("dutch", "spanish")
    for fold in folds[: by_mode(None, 1)]:
        if not seen:
            use_fold(fold)
        tagger = load(model)
        paths = sorted(data_folder().glob(f"{kind}/*/{part}.*"))
        paths = [path for path in paths if re.search(FOLDS[fold], path.parent.name)]
        for path in paths[: by_mode(None, 1)]:
            name = path.parent.name
            reviews = read_reviews(data(f"{kind}/{name}/{path.name}"))
            yield name, list(islice(reviews, records)), tagger


def tagged(source, reviews):
    done = map_shards(lambda shard: source.annotate(shard)[0], reviews, source=source)
    return [review for shard in done for review in shard]


def f1s(gold, predicted):
    """Return each label's F1, or nan for one that the gold lacks."""
    present = {span.label for review in gold for span in review.spans}
    scores = score_spans(gold, predicted).labels
    return [scores[label].f1 if label in present else np.nan for label in LABELS]


def test(model, records):
    generic, rows = Labeller("generic"), []
    print_row(f"{model}, then generic", "records", *LABELS, *LABELS)
    for name, gold, tagger in left_out(model, "test", records):
        rules = tagged(generic.adapted(gold)[0], gold)
        rules = [np.nan] * 2 if model == MULTILINGUAL else f1s(gold, rules)
        rows.append([*f1s(gold, tagged(tagger, gold)), *rules])
        print_row(name, len(gold), *rows[-1])
    means = np.ma.masked_invalid(rows).mean(0).filled(np.nan)
    print_row("mean", "", *means.tolist())


def choices(model, records):
    generic, rows = Labeller("generic"), {}
    for _, gold, tagger in left_out(REVIEWS, "train", records):
        adapted = replace(tagger.preprocessor, labeller=generic.adapted(gold)[0])
        inputs = {"as it is": tagger.preprocessor, "adapted": adapted}
        features = {pack: tagger.featurizer(run(gold)) for pack, run in inputs.items()}
        bias = tagger.network.last.bias.data
        shipped = bias[0].item()
        for pack, shift in product(inputs, SHIFTS):
            bias[0] = shipped - OUTSIDE_SHIFTS[REVIEWS] + shift
            found = tagger.predict(gold, features[pack])
            rows.setdefault(f"pack {pack}, shift {shift}", []).append(f1s(gold, found))
        bias[0] = shipped
    print_row("mean over the left-out sets", *LABELS)
    for name, scores in rows.items():
        print_row(name, *np.nanmean(scores, 0).tolist())


def speed(model, records):
    taggers = {name: load(name) for name in (MOVIE, model)}
    print_row("chars per CPU second", *taggers)
    for name in ("imdb/train.jsonl.gz", "recommend/reviews_Musical_Instruments_5.json.gz"):
        shard = next(shards(islice(read_reviews(data(name)), records)))
        seconds = {each: [] for each in taggers}
        for _, each in product(range(by_mode(4, 1)), taggers):
            began = time.process_time()
            taggers[each].annotate(shard)
            seconds[each].append(time.process_time() - began)
        size = sum(len(review.text) for review in shard)
        print_row(name.rpartition("/")[2], *(round(size / min(s)) for s in seconds.values()))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (test, choices, speed)}
    parser = make_parser(__doc__)
    parser.add_argument("part", nargs="?", default="test", choices=parts)
    parser.add_argument("--model", default=REVIEWS, choices=[REVIEWS, REVIEWS_BEST, MULTILINGUAL])
    parser.add_argument("--records", type=int, help="read only so many of each set")
    chosen = parser.parse_args()
    parts[chosen.part](chosen.model, chosen.records)
