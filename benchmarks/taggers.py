"""A preset's exact-span F1 on the SemEval-2014 test sets, and the cost of training it afresh.

python benchmarks/taggers.py fast|best

`fast` runs the whole command for each seed. `best` reads each corpus through the frozen layers
once for all seeds, and that time is charged to every run.
"""

import tempfile
import time
from pathlib import Path

import numpy as np
from harness import (
    GOLDSPAN,
    SEMEVAL,
    TRAIN_OPTIONS,
    TRAIN_SETTINGS,
    by_mode,
    data,
    encoder,
    make_parser,
    print_row,
    rows_of,
    timed,
)

from goldspan.train.settings import PRESETS, choose_settings
from goldspan.train.tagger.callbacks import Callback, fill_cache
from goldspan.train.tagger.trainer import Trainer
from goldspan.workflows.tagging.evaluation import evaluate
from goldspan.workflows.tagging.reading import read_corpus

SEEDS = range(by_mode(3, 1))


def now():
    return np.array([time.process_time(), time.perf_counter()])


class FirstStep(Callback):
    at = None

    def progress(self, stage, done):
        if stage == "Training" and self.at is None:
            self.at = now()


def whole_commands(train, test, preset):
    with tempfile.TemporaryDirectory() as folder:
        for seed in SEEDS:
            model = Path(folder) / str(seed)
            options = ["--from", "none", "--preset", preset, "--seed", seed, *TRAIN_OPTIONS]
            cost = timed(*GOLDSPAN, "train", train, "-o", model, *options)
            yield model, cost[:2]


def sharing_the_encoding(train, test, preset):
    changes = TRAIN_SETTINGS | {"encoder": encoder(PRESETS[preset].encoder)}
    settings, began = choose_settings(preset, changes=changes), now()
    trainer, preparation = Trainer(read_corpus(train), settings), None
    test_cache = {}
    for seed in SEEDS:
        first_step = FirstStep()
        tagger = trainer.run(seed, callback=first_step)
        preparation = first_step.at - began if preparation is None else preparation
        cost = preparation + now() - first_step.at
        features = tagger.featurizer(tagger.preprocessor(read_corpus(test).reviews))
        tagger.network.encoder.cache = test_cache
        fill_cache(tagger.network.encoder, [features], Callback())
        yield tagger, cost


def main(preset):
    runs = sharing_the_encoding if preset == "best" else whole_commands
    print_row(preset, "precision", "recall", "F1", "off by", "CPU s", "wall s")
    for name, files in rows_of(SEMEVAL):
        train, test = (data(file) for file in files)
        rows = []
        for seed, (model, cost) in enumerate(runs(train, test, preset)):
            result = evaluate(test, model)
            micro = result.scores.micro
            figures = [micro.precision, micro.recall, micro.f1, result.calibration_error, *cost]
            rows.append(np.array(figures, float))  # A tagger that finds nothing has None for some.
            print_row(f"{name}, seed {seed}", *rows[-1])
        print_row(f"{name}, mean", *np.mean(rows, 0))


if __name__ == "__main__":
    parser = make_parser(__doc__)
    parser.add_argument("preset", choices=["fast", "best"])
    main(parser.parse_args().preset)
