import os
import resource
import runpy
import signal
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import pytest
from click.testing import CliRunner

from goldspan.cli.main import main
from goldspan.train import bundled_models

from .stand_ins import BuiltOnUse

# No test reaches the hub or a model in its cache, nor does any process that a test starts. In this
# process the names of the two encoder models stand for tiny ones. Both must precede other imports.
_SCRATCH = tempfile.TemporaryDirectory(prefix="goldspan-tests-")
os.environ.update(HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(Path(_SCRATCH.name, "hub")))
bundled_models.BUNDLED_MODELS = BuiltOnUse(
    bundled_models.BUNDLED_MODELS,
    [bundled_models.REVIEWS_BEST, bundled_models.MULTILINGUAL],
    Path(_SCRATCH.name),
)
# The other tests compare exact results and fork workers, so they are shown no GPU.
if "GOLDSPAN_TEST_DEVICE" not in os.environ:
    os.environ["CUDA_VISIBLE_DEVICES"] = ""


@pytest.fixture(scope="session")
def gpu():
    """The device that `make test-gpu` names; tests that need it are skipped without it."""
    if not (name := os.environ.get("GOLDSPAN_TEST_DEVICE")):
        pytest.skip("needs a GPU: run `make test-gpu`")
    return name


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets; tests that need it are skipped without it."""
    folder = os.environ.get("GOLDSPAN_DATA")
    if not folder:
        pytest.skip("GOLDSPAN_DATA is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def data_file(data, tmp_path_factory):
    """Find a data set by name. The model-labelled IMDb corpora are rebuilt from their offsets."""
    offsets = runpy.run_path(str(Path(__file__).parents[1] / "recipes/common/offsets.py"))

    @cache
    def find(name):
        if not (part := offsets["SPANS"].get(name)):
            return data / name
        out = tmp_path_factory.mktemp("imdb") / Path(name).name
        return offsets["rebuild_spans"](part, data / f"imdb/{part}.jsonl.gz", out)

    return find


@pytest.fixture
def cli():
    """Run a goldspan command in this process and check its exit code."""

    def run(*arguments, code=0, stdin=None):
        result = CliRunner().invoke(
            main, [str(argument) for argument in arguments], input=stdin, catch_exceptions=False
        )
        assert result.exit_code == code, result.output
        return result

    return run


@pytest.fixture
def start(tmp_path):
    """Start Python as a terminal would, in a process group of its own, and under caps."""
    started = []

    def prepare():
        # `nohup` and a shell's background jobs ignore some, and a child would inherit that.
        for number in (signal.SIGINT, signal.SIGHUP, signal.SIGTERM):
            signal.signal(number, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_CPU, (120, 120))
        resource.setrlimit(resource.RLIMIT_DATA, (3 << 30, 3 << 30))

    def run(*arguments, **streams):
        process = subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
            preexec_fn=prepare,
            start_new_session=True,
            text=True,
            **{"stderr": subprocess.PIPE} | streams,
        )
        started.append(process)
        return process

    yield run
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture(scope="session")
def spacy_pipeline(tmp_path_factory):
    """A saved pipeline that tags every word NN, and has vectors for three words."""
    import numpy as np
    import spacy

    pipeline = spacy.blank("en")
    pipeline.add_pipe("attribute_ruler").add([[{}]], {"TAG": "NN"})
    for word, vector in {"plot": [1, 0], "story": [0.9, 0.1], "sandwich": [0, 1]}.items():
        pipeline.vocab.set_vector(word, np.array(vector, dtype="f4"))
    folder = tmp_path_factory.mktemp("spacy")
    pipeline.to_disk(folder)
    return str(folder)
