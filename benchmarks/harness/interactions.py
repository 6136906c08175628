"""The recommenders' data sets, tagged once."""

import pickle
from dataclasses import replace
from pathlib import Path

from common.data import data

from goldspan.corpora.interactions.read import read_interactions
from goldspan.workflows.ensure_tagged import Tagging

from . import RECOMMEND

SETS = RECOMMEND | {"sample30": "recommend/sample30.csv.zip"}


def tagged(name, cache=None):
    """Return a set with the spans of the default source. `cache` is a folder to keep it in."""
    path = cache and Path(cache, f"{name}.pickle")
    if path and path.is_file():
        return pickle.loads(path.read_bytes())
    found = read_interactions(data(SETS[name]))
    found = replace(found, reviews=list(Tagging(workers=1)(found.reviews)))
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(found))
    return found
