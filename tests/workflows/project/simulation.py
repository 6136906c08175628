"""Invented reviews with their true spans, and a team that answers through files."""

import json

from goldspan.corpora import read_reviews, write_reviews

from ...invented import SMALL, parse, sentences

_FRAMES = [
    "On day {n} the [Feature {}] was [Opinion {}].",
    "For {n} minutes its [Feature {}] seemed [Opinion {}] to us.",
]
_sentence = sentences(_FRAMES, ["dull", "superb", "weak", "lovely"], 0)
REVIEWS = [parse(number, _sentence(number)) for number in range(200)]
TRUTH = {review.text: review for review in REVIEWS}
QUICK = SMALL | {"epochs": 6, "features": "word,case", "learning_rate": 0.03, "polarity": False}
TRAINING = {"from": "none", "settings": {key: str(one).lower() for key, one in QUICK.items()}}


def write_project(folder, reviews=120, **changes):
    """A project whose source, a file, finds only the Features."""
    folder.mkdir(exist_ok=True)
    write_inputs(folder, [review.text for review in REVIEWS[:reviews]])
    features = [parse(r.id, r.text) for r in REVIEWS]
    for review in features:
        review.spans, review.marked = TRUTH[review.text].spans[:1], ["Feature", "Opinion"]
    write_reviews(features, folder / "features.jsonl")
    config = {
        "inputs": "reviews.csv",
        "source": "features.jsonl",
        "team": ["ana"],
        "round_size": 20,
        "test_size": 20,
        "offline": True,
        "schema": {"guideline": "Mark what is judged.", "labels": ["Feature", "Opinion"]},
        "training": TRAINING,
    }
    (folder / "goldspan.yaml").write_text(json.dumps(config | changes, indent=1))
    return folder


def write_inputs(folder, texts):
    (folder / "reviews.csv").write_text("".join(f"{line}\n" for line in ["text", *texts]))


def edit(folder, **changes):
    config = json.loads((folder / "goldspan.yaml").read_text())
    (folder / "goldspan.yaml").write_text(json.dumps(config | changes, indent=1))


def answer(folder, name, change=lambda spans: spans, count=None):
    """Fill in a file of tasks, such as `round-1-ana`, and put it among the answers."""
    tasks = list(read_reviews(folder / "tasks" / f"{name}.jsonl"))[:count]
    for task in tasks:
        task.spans, task.links = change(TRUTH[task.text].spans), None
    write_reviews(tasks, folder / "answers" / f"{name}.jsonl")


def texts(path):
    return [review.text for review in read_reviews(path)]


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and "lock" not in path.name)
    return {path.relative_to(folder): path.read_bytes() for path in files}
