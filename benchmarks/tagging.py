"""`goldspan tag` with fast models, beside the whole en_core_web_sm pipeline and `import torch`.

python benchmarks/tagging.py [bundled] [trained] [sentence]

`trained` learns four labels from imdb/spans-train, which is model-labelled.
"""

import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from harness import (
    GOLDSPAN,
    SPACY_MODEL,
    TRAIN_OPTIONS,
    by_mode,
    chosen_parts,
    data,
    print_row,
    spacy_characters_per_second,
    speed_input,
    timed,
)

import goldspan

MODELS = ("movie", "reviews")
SENTENCE = "Tom Hanks is superb, but the plot drags for {} minutes."
RUNS, CALLS = by_mode(5, 1), by_mode(300, 2)


def file_to_file(folder, models):
    """Time `tag` with each model, and spaCy before and after, in case the machine's load drifts."""
    reviews, characters = speed_input(folder)
    tag = [*GOLDSPAN, "tag", "-o", folder / "tagged.jsonl", "--workers", 1]
    timed(*tag, speed_input(folder, by_mode(50, 1))[0])  # Compiles the kernels.
    before = spacy_characters_per_second()
    costs = {name: timed(*tag, reviews, "--model", model) for name, model in models.items()}
    peer = (before + spacy_characters_per_second()) / 2
    print_row("", "CPU s", "chars/s", "x spaCy", "MB")
    print_row(SPACY_MODEL, "", f"{peer:.0f}")
    for name, cost in costs.items():
        speed = characters / cost.cpu_seconds
        print_row(name, cost.cpu_seconds, round(speed), speed / peer, round(cost.peak_megabytes))


def bundled(folder):
    file_to_file(folder, {f"tag --model {name}": name for name in MODELS})


def trained(folder):
    gold, model = data("imdb/spans-train.jsonl"), folder / "model"
    timed(*GOLDSPAN, "train", gold, "-o", model, "--from=none", *TRAIN_OPTIONS)
    print_row("F1", goldspan.evaluate(data("imdb/spans-test.jsonl"), model).scores.micro.f1)
    file_to_file(folder, {"tag, trained": model})


def sentence(folder):
    (source := folder / "one.txt").write_text(SENTENCE.format(90))
    tag = [*GOLDSPAN, "tag", source, "-o", folder / "tagged.jsonl", "--model"]
    commands = {name: [*tag, name] for name in MODELS}
    commands["torch"] = [sys.executable, "-c", by_mode("import torch", "pass")]
    runs = [[timed(*each).cpu_seconds for each in commands.values()] for _ in range(RUNS)]
    seconds = dict(zip(commands, map(median, zip(*runs, strict=True)), strict=True))
    print_row("One sentence", "CPU s", "x torch", "loaded ms")
    print_row("import torch", seconds["torch"])
    for name in MODELS:
        tagger = goldspan.load(name)
        tagger(SENTENCE.format(0))
        began = time.process_time()
        for number in range(CALLS):
            tagger(SENTENCE.format(number))
        loaded = 1000 * (time.process_time() - began) / CALLS
        print_row(f"tag --model {name}", seconds[name], seconds[name] / seconds["torch"], loaded)


if __name__ == "__main__":
    for part in chosen_parts(__doc__, bundled, trained, sentence):
        with TemporaryDirectory() as scratch:
            part(Path(scratch))
