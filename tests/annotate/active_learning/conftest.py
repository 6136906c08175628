import json

import pytest

from goldspan.corpora import write_reviews
from goldspan.corpora.readers.label_studio.masking import unmasked
from goldspan.workflows.tagging.training import train_tagger

from ...invented import SMALL, parse, sentences

VERDICTS = ["dull", "superb", "weak", "lovely"]
FRAMES = [
    "On day {n} the [Feature {}] was [Opinion {}].",
    "For {n} minutes its [Feature {}] seemed [Opinion {}] to us.",
    "I went home after {n} minutes.",
]
SETTINGS = SMALL | {"epochs": 5, "features": "word,case", "learning_rate": 0.03}


def invent(numbers):
    sentence = sentences(FRAMES, VERDICTS, 0)
    return [parse(n, sentence(n)) for n in numbers]


@pytest.fixture(scope="session")
def review():
    return parse


@pytest.fixture(scope="session")
def reviews():
    return invent


@pytest.fixture(scope="session")
def small():
    return SETTINGS


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    """Trained on the reviews 0 to 119."""
    folder = tmp_path_factory.mktemp("models") / "model"
    train_tagger(invent(range(120)), folder, settings=SETTINGS)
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
            task["data"] = unmasked(task["data"])
            result = edit(task["data"], task["predictions"][0]["result"])
            time = "2026-05-01T10:00:00Z"
            own = {"id": number, "completed_by": 1, "result": result, "created_at": time}
            task |= {"id": number, "annotations": [] if result is None else [own]}
        (folder / "exports" / f"{name}.json").write_text(json.dumps(tasks))
        return tasks

    return run
