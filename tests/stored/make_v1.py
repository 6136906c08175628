"""How the files in v1/ but for records/ were made, by release 0.1.0 in an empty folder.

    python make_v1.py packs rounds models; python make_v1.py tagger

They are never made again: a later release must open them as they are.
"""

import json
import random
import sys
from pathlib import Path

import numpy as np

import goldspan
from goldspan import Link, Review, Span
from goldspan.cli.main import main
from goldspan.syntax.network import SyntaxNetwork
from goldspan.syntax.storage import load_network, save_network

PARTS = ["plot", "story", "acting", "music", "ending", "script"]
VERDICTS = {"superb": "positive", "lovely": "positive", "dull": "negative", "awful": "negative"}
TITLES = ["Harbour Lights", "Salt Road", "Paper Moons", "Last Tram", "Red Orchard", "North Pier"]
RULES = """\
labels: [Person, Feature, Opinion]
guideline: Mark what is judged, and the words that judge it.
lists:
  part: [plot, story, acting, music, ending, script]
  polarity: {superb: 3, lovely: 2, dull: -2, awful: -3}
  never: [script]
rules:
  - {name: part, label: Feature, match: $part, weight: 2, examples: ["The [plot] is dull."]}
  - {name: verdict, label: Opinion, match: $polarity}
  - {name: cast, label: Person, match: <case=TC>+, listed: Person}
vetoes:
  - {name: never, match: $never}
cues:
  - {name: after-my, label: Feature, after: my, weight: -4}
shifters:
  - {name: not, after: not, times: -1}
links:
  - {name: is, order: target-first, match: <> is not? <>, weight: 3}
weights:
  Feature: {bias: -0.5, threshold: 0.6}
sentiment: {linked: 1, neutral: 0.5}
"""


def run(line):
    main(line.split(), standalone_mode=False)


def reviews():
    chance = random.Random(0)
    for n in range(48):
        part, verdict = chance.choice(PARTS), chance.choice(list(VERDICTS))
        text, polarity = f"The {part} is {verdict}, I said on day {n}.", VERDICTS[verdict]
        at = text.index(verdict)
        yield Review(
            id=f"r{n}",
            text=text,
            user=f"u{n // 4}",
            item=f"m{(n // 4 + n % 4) % 6}",
            title=TITLES[(n // 4 + n % 4) % 6],
            rating=5 if polarity == "positive" else 1,
            spans=[
                Span(4, 4 + len(part), "Feature", polarity),
                Span(at, at + len(verdict), "Opinion"),
            ],
            links=[Link(0, 1, polarity)],
        )


def packs():
    Path("rules.yaml").write_text(RULES)
    run("rules new pack --rules rules.yaml")
    run("rules new drafted --from reviews.jsonl")
    Path("names.csv").write_text("name,label\nIda Varga,Person\nHarbour Lights,Movie\n")
    run("catalog import names.csv -o catalogue")
    run("aspects reviews.jsonl --save-groups groups.yaml")


def rounds():
    run(
        "round open reviews.jsonl round --rules pack --size 4 --offline"
        " --annotators ann@example.org,bo"
    )
    for person, path in enumerate(sorted(Path("round/import").glob("*.json")), 1):
        tasks = json.loads(path.read_text())
        for n, task in enumerate(tasks, 1):
            result = [part for each in task.pop("predictions", []) for part in each["result"]]
            if person == 2 and n == 1:
                result = []
            task.update(id=n, annotations=[{"id": n, "completed_by": person, "result": result}])
        Path("round/exports", path.name).write_text(json.dumps(tasks))
    run("round pull round")


def models():
    run("sentiment train reviews.jsonl -o sentiment --method tfidf")
    run("recommend fit reviews.jsonl -o recommender")
    run("tune recommender reviews.jsonl --method ease --trials 3 -o tuned.json")
    run("tune recommender reviews.jsonl --trials 3 -o tuned-blend.json")
    small = {"als": "--set factors=4", "gat": "--set size=4 --set epochs=2"}
    for name in ("popularity", "biases", "ease", "als", "cosine", "hybrid", "gat"):
        options = f"--method {name} {small.get(name, '')}"
        run(f"recommend fit reviews.jsonl -o recommenders/{name} {options}")


def tagger():
    # A tagger holds a copy of the syntax model, so it is given one of next to no size.
    chance, weights = np.random.default_rng(0), {}
    for name, values in load_network().weights.items():
        rows = {"words": 2, "spelling": 8, "lstm": 128}.get(name.split(".")[0], len(values))
        columns = [64 if name == "heads.weight" else 32] * (values.ndim - 1)
        weights[name] = chance.normal(0, 0.1, (rows, *columns))
    save_network(SyntaxNetwork(["the"], weights), Path("syntax"))
    load_network.__defaults__ = (Path("syntax"),)
    small = {"word_width": 8, "tag_width": 2, "units": 8, "polarity_units": 8, "epochs": 40}
    small |= {"rules": "pack", "vectors": None, "word_dropout": 0.1, "batch_tokens": 100}
    corpus = list(reviews())
    for review in corpus:  # A tagger does not read a pack that knows the whole corpus.
        review.text = review.text.replace("music", "sound").replace("superb", "bright")
    goldspan.train_tagger(corpus, "tagger", settings=small)


if __name__ == "__main__":
    goldspan.write_corpus(reviews(), "reviews.jsonl")
    for step in sys.argv[1:]:
        globals()[step]()
