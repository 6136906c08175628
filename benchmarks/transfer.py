"""What a tagger gains by starting from a general model.

python benchmarks/transfer.py records fast|best [--from none]   100 records, both labels
python benchmarks/transfer.py llm                               50 sentences, `best`, Feature
python benchmarks/transfer.py languages [--from none]           100 sentences, Feature
python benchmarks/transfer.py semeval14 restaurants|laptops     all of it, `best`, with polarity
python benchmarks/transfer.py semeval16 es|nl|ru                all of it, default options

Figures are exact-span F1 on the test parts. The first three start from the models of a fold, which
never saw the set's domain or language. The last two start from the bundled models, as a user does.
Their CPU seconds are those of training, and `kept` is the share of its change that was kept.
"""

import random
import time

import numpy as np
from harness import (
    QUICK,
    SEMEVAL,
    TRAIN_SETTINGS,
    by_mode,
    data,
    encoder,
    make_parser,
    print_row,
    rows_of,
)

from common.folds import use_fold  # isort: skip
from goldspan import train_tagger
from goldspan.corpora import score_spans
from goldspan.corpora.notes import muted
from goldspan.corpora.scoring.polarity import score_polarity
from goldspan.train.tagger.callbacks import Callback, fill_cache
from goldspan.train.tagger.start import choose_start
from goldspan.train.tagger.trainer import Trainer
from goldspan.workflows.tagging.reading import read_corpus

# Each set's folder, and the fold that leaves it out.
SETS = {
    "records": {
        "domains/opener-hotel-en": "hotels",
        "domains/oats-hotel": "hotels",
        "domains/memd-clothing": "hotels",
        "domains/acos-restaurant": "restaurants",
    },
    "llm": {"llm/rest16": "restaurants", "llm/coursera": "restaurants"},
    "languages": {
        "languages/semeval16-restaurant-es": "spanish",
        "languages/semeval16-restaurant-ru": "spanish",
        "languages/terma-hotel-id": "spanish",
        "languages/dimabsa-hotel-ja": "spanish",
        "languages/semeval16-restaurant-nl": "dutch",
        "languages/dimabsa-restaurant-zh": "dutch",
        "languages/aste-hotel-pl": "dutch",
        "languages/semeval16-hotel-ar": "dutch",
    },
}
SIZES = by_mode({"records": 100, "llm": 50, "languages": 100}, dict.fromkeys(SETS, 12))


def drawn(name, count, seed):
    reviews = read_corpus(data(name)).reviews
    random.Random(seed).shuffle(reviews)
    return reviews[:count]


def changes_of(given, preset):
    changes = TRAIN_SETTINGS | dict(each.split("=", 1) for each in given.set)
    afresh_on_encoder = QUICK and preset == "best" and given.start == "none"
    return changes | ({"encoder": encoder(None)} if afresh_on_encoder else {})


def start_of(given):
    """The quick mode starts from the model that needs no download."""
    return given.start or by_mode(None, "reviews")


def scores_on(test, tagger, trainer):
    features = tagger.featurizer(tagger.preprocessor(test))
    with trainer.shared_cache(tagger):
        if tagger.network.encoder:
            fill_cache(tagger.network.encoder, [features], Callback())
        return score_spans(test, tagger.predict(test, features))


def few_records(given, preset):
    """The draws share what the frozen encoder made of the test part."""
    print_row(f"{given.task}, {preset}", "Feature", "all", "CPU s", "tested on", "guideline")
    means, caches, starts = [], {}, {}
    for folder, fold in rows_of(SETS[given.task]):
        use_fold(fold)
        part = "gold" if given.task == "llm" else "test"
        test, rows = drawn(f"{folder}/{part}.jsonl.gz", given.tested, 0), []
        for seed in range(given.draws):
            began = time.process_time()
            corpus = read_corpus(drawn(f"{folder}/train.jsonl.gz", SIZES[given.task], seed))
            settings, start = choose_start(
                corpus, start_of(given), preset, None, changes_of(given, preset)
            )
            if start:
                starts = {start.folder: starts.get(start.folder, start)}
            trainer = Trainer(corpus, settings, start=start and starts[start.folder])
            trainer.caches = caches
            tagger = trainer.run(seed, device=given.device)
            seconds, scores = time.process_time() - began, scores_on(test, tagger, trainer)
            rows.append((scores.labels["Feature"].f1, scores.micro.f1, seconds))
            guideline = tagger.record.start and tagger.record.start.guideline
            name = f"{folder.partition('/')[2]}, draw {seed}"
            print_row(name, *rows[-1], len(test), guideline or "")
        means.append(np.mean(rows, 0))
    print_row("mean", *np.mean(means, 0))


def whole_set(given, preset, train, test):
    print_row(f"{given.task}, {preset}", "F1", "polarity", "CPU s", "kept", "guideline")
    test, rows = read_corpus(data(test)).reviews, []
    for seed in range(given.draws):
        began = time.process_time()
        tagger = train_tagger(
            data(train),
            start=start_of(given),
            preset=preset,
            settings=changes_of(given, preset),
            seed=seed,
            device=given.device,
        )
        seconds = time.process_time() - began
        polarity = score_polarity(test, tagger(test, keep_spans=True))
        f1 = score_spans(test, tagger(test)).labels["Feature"].f1
        rows.append((f1, polarity.three_classes.accuracy, seconds))
        start = tagger.record.start
        chosen = (float(start.kept), start.guideline or "") if start else ()
        print_row(f"{given.which}, seed {seed}", *rows[-1], *chosen)
    print_row(f"{given.which}, mean", *np.mean(rows, 0))


def main(given):
    if given.task == "semeval14":
        whole_set(given, "best", *SEMEVAL[given.which])
    elif given.task == "semeval16":
        folder = f"languages/semeval16-restaurant-{given.which}"
        whole_set(given, "fast", f"{folder}/train.jsonl.gz", f"{folder}/test.jsonl.gz")
    else:
        few_records(given, given.which or ("best" if given.task == "llm" else "fast"))


if __name__ == "__main__":
    choices = {
        "records": ["fast", "best"],
        "llm": [None],
        "languages": [None],
        "semeval14": list(SEMEVAL),
        "semeval16": ["es", "nl", "ru"],
    }
    parser = make_parser(__doc__)
    parser.add_argument("task", choices=choices)
    parser.add_argument("which", nargs="?", help="the preset or the set")
    parser.add_argument("--from", dest="start", metavar="MODEL", help="as for `goldspan train`")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--draws", type=int, default=by_mode(3, 1), help="draws, or seeds")
    parser.add_argument("--tested", type=int, metavar="N", help="test records for a draw at most")
    arguments = parser.parse_args()
    if arguments.which not in choices[arguments.task]:
        parser.error(f"after {arguments.task}, choose among {choices[arguments.task]}.")
    with muted():
        main(arguments)
