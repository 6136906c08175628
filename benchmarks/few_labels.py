"""What raw text adds to a few labelled reviews, and to none; and the bundled movie tagger.

python benchmarks/few_labels.py restaurants|laptops|movies [fast|teacher|best|no-raw|distilled ...]
python benchmarks/few_labels.py silver|bundled

Figures are exact-span F1 on the test sets. The draws share what the frozen encoder made of each
sentence. The IMDb spans are model-labelled.
"""

import random
import tempfile
from itertools import islice
from pathlib import Path
from unittest.mock import patch

import numpy as np
from harness import (
    GOLDSPAN,
    SEMEVAL,
    TRAIN_SETTINGS,
    by_mode,
    data,
    encoder,
    make_parser,
    print_row,
    rows_of,
    spacy_characters_per_second,
    speed_input,
    timed,
)

import goldspan
from goldspan.corpora import as_reviews, read_reviews, score_spans
from goldspan.rules import Labeller
from goldspan.train.bundled_models import BUNDLED_MODELS
from goldspan.train.distill.distillation import Distillation
from goldspan.train.settings import PRESETS, choose_settings
from goldspan.train.tagger.callbacks import Callback, fill_cache
from goldspan.train.tagger.trainer import Trainer
from goldspan.workflows.tagging.reading import read_corpus

# The train and test sets, the size of a draw, and the pack. The packs have seen all of the movies.
TASKS = {
    "restaurants": (*SEMEVAL["restaurants"], by_mode(300, 30), "generic"),
    "laptops": (*SEMEVAL["laptops"], by_mode(300, 30), "generic"),
    "movies": ("imdb/spans-train.jsonl", "imdb/spans-test.jsonl", by_mode(100, 10), "none"),
}
# The preset, the teacher, and changes to the preset.
WAYS = {
    "fast": ("fast", None, {}),
    "teacher": ("fast", "best", {}),
    "best": ("best", None, {}),
    "no-raw": ("best", None, {"raw_tokens": "none"}),
    "distilled": ("best", None, {"encoder": "distilbert/distilroberta-base"}),
}
DRAWS = range(by_mode(3, 1))
CACHES = {}


class RecordingTrainer(Trainer):
    """Keeps every tagger that it makes, so that those which are dropped can be scored too."""

    def __post_init__(self):
        super().__post_init__()
        self.caches, self.made = CACHES, []

    def run(self, *arguments, **named):
        self.made.append(super().run(*arguments, **named))
        return self.made[-1]

    def f1(self, tagger, test):
        features = tagger.featurizer(tagger.preprocessor(test))
        with self.shared_cache(tagger):
            if tagger.network.encoder:
                fill_cache(tagger.network.encoder, [features], Callback())
            return score_spans(test, tagger.predict(test, features)).micro.f1


def one_draw(task, way, seed):
    (train, test, size, rules), (preset, teacher, changes) = TASKS[task], WAYS[way]
    reviews, test = list(read_reviews(data(train))), read_corpus(data(test)).reviews
    random.Random(seed).shuffle(reviews)
    raw = [{"text": review.text} for review in reviews[size:]]
    changes = {name: encoder(each) if name == "encoder" else each for name, each in changes.items()}
    settings = choose_settings(preset, changes=changes | TRAIN_SETTINGS | {"rules": rules})
    trainer = RecordingTrainer(read_corpus(reviews[:size]), settings, lambda: as_reviews(raw))
    if not settings.raw_tokens:
        return (trainer.f1(trainer.run(seed), test),)
    used = Distillation(trainer, teacher, minutes=600).run(seed).record.raw.used
    plain, student = (trainer.f1(trainer.made[at], test) for at in (0, -1))
    return plain, student, student if used else plain


def few_labels(task, ways):
    print_row(task, "plain", "student", "kept")
    for way in ways:
        rows = []
        for seed in DRAWS:
            rows.append(one_draw(task, way, seed))
            print_row(f"{way}, draw {seed}", *rows[-1])
        print_row(f"{way}, mean", *np.mean(rows, 0))


def silver():
    """The pack labels the train text, and a tagger learns from that afresh."""
    print_row("no gold", "rules", "tagger")
    for task, (train, test, _, _) in rows_of(TASKS):
        pack, train = ("movie", "imdb/unsup.jsonl.gz") if task == "movies" else ("generic", train)
        reviews = list(islice(read_reviews(data(train), keep_spans=False), 3100))
        labeller, test = Labeller(pack).adapted(reviews)[0], read_corpus(data(test)).reviews
        tagger = goldspan.train_tagger(
            labeller.label(reviews), start="none", settings=TRAIN_SETTINGS
        )
        both = (labeller.label, tagger)
        print_row(f"{task}, {pack}", *(score_spans(test, each(test)).micro.f1 for each in both))


def bundled():
    test = read_corpus(data(TASKS["movies"][1])).reviews
    labels = goldspan.load().labels
    print_row("", *labels, "all")
    for name, marks in (("movie pack", Labeller().label), ("bundled tagger", goldspan.load())):
        scores = score_spans(test, marks(test))
        print_row(name, *(scores.labels[label].f1 for label in labels), scores.micro.f1)
    print_row(
        "MB", sum(f.stat().st_size for f in BUNDLED_MODELS["movie"].rglob("*") if f.is_file()) / 1e6
    )
    with tempfile.TemporaryDirectory() as folder:
        reviews, characters = speed_input(folder)
        cost = timed(*GOLDSPAN, "tag", reviews, "-o", Path(folder) / "out.jsonl", "--workers", 1)
    speed, peer = characters / cost.cpu_seconds, spacy_characters_per_second()
    print_row("CPU s, chars/s, spaCy's, ratio", cost[0], round(speed), f"{peer:.0f}", speed / peer)


if __name__ == "__main__":
    parser = make_parser(__doc__)
    parser.add_argument("task", choices=[*TASKS, "silver", "bundled"])
    parser.add_argument("ways", nargs="*", metavar="WAY")
    given = parser.parse_args()
    if unknown := [way for way in given.ways if way not in WAYS]:
        parser.error(f"there is no way {unknown[0]!r}. Choose among {', '.join(WAYS)}.")
    if given.task in TASKS:
        # A teacher takes its settings from the preset, so the quick mode must change them there.
        changes = TRAIN_SETTINGS | {"encoder": encoder(PRESETS["best"].encoder)}
        with patch.dict(PRESETS, best=choose_settings("best", changes=changes)):
            few_labels(given.task, given.ways or WAYS)
    else:
        {"silver": silver, "bundled": bundled}[given.task]()
