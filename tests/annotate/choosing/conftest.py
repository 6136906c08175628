import json
import random
import re

import pytest

from goldspan.corpora import Review, Span, write_reviews
from goldspan.workflows.training import train_tagger

PARTS = ["plot", "acting", "sound track", "ending", "camera work", "script"]
VERDICTS = ["dull", "superb", "weak", "lovely"]
FRAMES = [
    "On day {n} the [Feature {}] was [Opinion {}].",
    "For {n} minutes its [Feature {}] seemed [Opinion {}] to us.",
    "I went home after {n} minutes.",
]
SMALL = {"rules": None, "vectors": None, "word_width": 16, "units": 12, "epochs": 5}
SMALL |= {"features": "word,case", "learning_rate": 0.03, "dropout": 0, "word_dropout": 0.1}


def parse(key, marked_up):
    """A review from text in which spans read [Label words]."""
    text, spans = "", []
    for plain, label, words in re.findall(r"([^[]*)(?:\[(\S+) ([^]]*)\])?", marked_up):
        text += plain
        if label:
            spans.append(Span(len(text), len(text) + len(words), label))
            text += words
    return Review(id=key, text=text, spans=spans)


def invent(numbers):
    rng = random.Random(0)
    return [
        parse(f"r{n}", rng.choice(FRAMES).format(rng.choice(PARTS), rng.choice(VERDICTS), n=n))
        for n in numbers
    ]


@pytest.fixture(autouse=True)
def no_server(monkeypatch, tmp_path):
    monkeypatch.setenv("GOLDSPAN_STUDIO_HOME", str(tmp_path / "no-studio"))
    monkeypatch.delenv("LABEL_STUDIO_URL", raising=False)


@pytest.fixture(scope="session")
def review():
    return parse


@pytest.fixture(scope="session")
def reviews():
    return invent


@pytest.fixture(scope="session")
def small():
    return SMALL


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    """Trained on the reviews 0 to 119."""
    folder = tmp_path_factory.mktemp("models") / "model"
    train_tagger(invent(range(120)), folder, settings=SMALL)
    return folder


@pytest.fixture
def corpus(tmp_path):
    def write(records, name="corpus.jsonl"):
        write_reviews(records, tmp_path / name)
        return tmp_path / name

    return write


@pytest.fixture
def answer():
    """Answer someone's tasks in an offline round. `edit` may change the pre-filled result."""

    def run(folder, name, edit=lambda task, result: result):
        tasks = json.loads((folder / "import" / f"{name}.json").read_text())
        for number, task in enumerate(tasks, 1):
            result = edit(task["data"], task["predictions"][0]["result"])
            time = "2026-05-01T10:00:00Z"
            own = {"id": number, "completed_by": 1, "result": result, "created_at": time}
            task |= {"id": number, "annotations": [] if result is None else [own]}
        (folder / "exports" / f"{name}.json").write_text(json.dumps(tasks))
        return tasks

    return run
