"""The recommenders' data sets, tagged once."""

import pickle
from dataclasses import replace
from pathlib import Path

from common.data import data

from goldspan.corpora.interactions.read import read_interactions
from goldspan.workflows.ensure_tagged import Tagging
from goldspan.workflows.recommend.holdout import Holdout
from goldspan.workflows.recommend.inputs import prepare

from . import RECOMMEND

SETS = RECOMMEND | {"sample30": "recommend/sample30.csv.zip"}


def tagged(name, cache=None):
    """Return a set with the spans of the default source. `cache` is a folder to keep it in."""

    def make():
        found = read_interactions(data(SETS[name]))
        return replace(found, reviews=list(Tagging(workers=1)(found.reviews)))

    return kept(cache, name, make)


def prepared(name, kind, count, cache=None):
    """Return the training and test parts of `count` splits, as `recommend evaluate` makes them."""

    def make():
        holdout = Holdout(tagged(name, cache), kind, keep_spans=True, workers=1)
        return [(part.train, part.test) for part in holdout.parts(count)]

    return kept(cache, f"{name}-{kind}-{count}", make)


def whole(name, cache=None):
    """Return the data set that `recommend fit` learns from."""
    return kept(cache, f"{name}-whole", lambda: prepare(tagged(name, cache), Tagging(workers=1)))


def kept(cache, name, make):
    """Return what `make` returns, or what it left under `name` in the folder `cache`."""
    if not cache:
        return make()
    path = Path(cache, f"{name}.pickle")
    if not path.is_file():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(make()))
    return pickle.loads(path.read_bytes())
