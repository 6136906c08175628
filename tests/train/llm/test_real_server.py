"""Speaks to `transformers serve`, which ignores `response_format` and answers poorly."""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

import goldspan
from goldspan.train.llm.client import REQUESTS, TOKENS
from goldspan.train.llm.source import FAILED

from .serving import words

pytestmark = pytest.mark.llm

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TEXTS = ["The bed was soft.", "房间很干净。"]
EXAMPLES = [
    {
        "text": f"The {thing} was {verdict}.",
        "spans": [{"text": thing, "label": "Feature"}, {"text": verdict, "label": "Opinion"}],
    }
    for thing, verdict in (("pool", "dirty"), ("garden", "lovely"), ("coffee", "good"))
]


@pytest.fixture(scope="module")
def url():
    pytest.importorskip("fastapi", reason="run `make test-llm`")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve", MODEL, "--dtype", "float32"]
    command += ["--host", "127.0.0.1", "--port", str(port)]
    # Unlike all other tests, this one uses the hub and the user's cache of it.
    hidden = ("HF_HUB_OFFLINE", "HF_HUB_CACHE")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    with subprocess.Popen(command, env=environment) as server:
        try:
            while not is_open(port):
                assert server.poll() is None
                time.sleep(0.5)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()  # It then ends its worker too.


def is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_examples_give_spans_and_a_rerun_sends_nothing(url, tmp_path):
    out = tmp_path / "silver.jsonl"
    first, second = (
        goldspan.label(TEXTS, out, llm=MODEL, llm_url=url, examples=EXAMPLES) for _ in range(2)
    )
    assert words(next(goldspan.read_reviews(out))) == ["bed", "soft"]
    assert first.notes[TOKENS] > 0 and REQUESTS not in second.notes
    assert first.spans == second.spans


def test_without_examples_it_fails_and_the_review_is_unlabelled(url, tmp_path):
    model = goldspan.LanguageModel(MODEL, url, parameters={"max_tokens": 24})
    summary = goldspan.label(TEXTS[:1], tmp_path / "silver.jsonl", model)
    assert (summary.notes[FAILED], summary.notes[REQUESTS], summary.empty) == (1, 3, 0)


def test_a_wrong_model_or_path_is_one_error(url, tmp_path):
    for model, address in (("other", url), (MODEL, url.removesuffix("/v1"))):
        with pytest.raises(goldspan.GoldspanError, match="Check --llm"):
            goldspan.label(TEXTS, tmp_path / "silver.jsonl", llm=model, llm_url=address)
