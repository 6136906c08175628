"""What each hand-written kernel saves: a whole job with it, and with a library in its place.

python benchmarks/compiled.py [training] [tagging] [sentiment]

Times are CPU seconds in one process, without start-up.
"""

import time
from functools import partial
from itertools import islice
from unittest.mock import patch

import numpy as np
import torch
from harness import SEMEVAL, TRAIN_SETTINGS, by_mode, chosen_parts, data, print_row
from scipy import sparse

import goldspan
from goldspan.nets import tabulated_lstm
from goldspan.nets.compiled_lstm import CompiledLSTM
from goldspan.nets.crf import ConstrainedCRF
from goldspan.nets.lstm import PaddedLSTM
from goldspan.nets.recurrence import run_uncompiled
from goldspan.train.sentiment.stacked import phrases, vocabulary
from goldspan.train.weights import Weights


def compare(name, job, reviews, swaps):
    """Time `job` as it is, and with each of `swaps`: an object, its attribute and a stand-in."""

    def seconds():
        began = time.process_time()
        job(reviews)
        return time.process_time() - began

    job(reviews[:: by_mode(20, 1)])  # Loads the kernels.
    print_row(name, "CPU s", "x")
    print_row("as it is", usual := seconds())
    for library, swap in swaps.items():
        with patch.object(*swap):
            print_row(library, slower := seconds(), slower / usual)


def imdb(step):
    """Take every `step`th train review, since the file is sorted by class."""
    return list(islice(goldspan.read_reviews(data("imdb/train.jsonl.gz")), 0, None, step))


def torch_lstm(self, vectors, lengths, rows=None):
    return PaddedLSTM.forward(self, vectors if rows is None else vectors[rows], lengths)


def pytorch_crf(self, emissions, allowed, lengths, weights):
    mask = torch.arange(len(emissions))[:, None] < lengths
    return -(self.crf(emissions, allowed.byte().argmax(-1), mask, "none") * weights).sum()


def count_with_scipy(word, bounds, kept, size):
    arrays = kept.astype(np.float32), word.copy(), bounds.copy()
    table = sparse.csr_array(arrays, shape=(len(bounds) - 1, size))
    table.sum_duplicates()
    table.eliminate_zeros()
    return table.data, table.indices, table.indptr


def find_with_numpy(keys, known, *_):
    places = np.searchsorted(known, keys).astype(np.int32)
    return np.where(np.append(known, np.uint64(0))[places] == keys, places, -1)


def training():
    reviews = list(goldspan.read_reviews(data(SEMEVAL["restaurants"][0])))
    swaps = {
        "torch's LSTM": (CompiledLSTM, "forward", torch_lstm),
        "pytorch-crf's loss": (ConstrainedCRF, "loss", pytorch_crf),
    }
    for preset in by_mode(["fast", "paper"], ["paper"]):
        job = partial(goldspan.train_tagger, start="none", preset=preset, settings=TRAIN_SETTINGS)
        compare(f"train --preset {preset}, on SemEval restaurants", job, reviews, swaps)


def tagging():
    tagger = goldspan.load("movie")
    assert tagger.network and tagger.polarity.network  # Builds the torch modules.

    def without_kernel(*arguments):
        return run_uncompiled(*arguments), None

    compare(
        "tag, on IMDb",
        tagger,
        imdb(by_mode(16, 5)),
        {
            "numpy's activations": (tabulated_lstm, "run", without_kernel),
            "the torch modules, without tables": (Weights, "arrays", lambda self: None),
        },
    )


def sentiment():
    swaps = {
        "np.unique": (phrases, "_number", lambda keys: np.unique(keys, return_inverse=True)),
        "scipy's sum_duplicates": (phrases, "_count", count_with_scipy),
        "np.searchsorted": (vocabulary, "_find", find_with_numpy),
    }
    reviews, train = imdb(by_mode(2, 1)), partial(goldspan.train_sentiment, workers=1)
    compare("sentiment train, on IMDb", train, reviews, swaps)
    predict = partial(goldspan.predict_sentiment, model=train(reviews), workers=1)
    compare("sentiment predict, on IMDb", predict, reviews, swaps)


if __name__ == "__main__":
    for part in chosen_parts(__doc__, training, tagging, sentiment):
        part()
