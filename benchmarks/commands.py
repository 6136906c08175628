"""Times every command on one review, a usual input and ten times that: commands.py [WORD...]

Each cell is the CPU seconds of the whole command, workers included, and in brackets those spent in
its Python function. With words, only the rows that hold one of them run.
"""

import json
import os
import random
import subprocess
import sys
from contextlib import nullcontext
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from harness import (
    GOLDSPAN,
    QUICK,
    RECOMMEND,
    TRAIN_OPTIONS,
    by_mode,
    clocked,
    data,
    make_parser,
    timed,
)
from harness.chat_server import ChatServer
from msgspec.structs import replace

from goldspan import read_reviews
from goldspan.corpora import write_reviews

USUAL = {"raw": by_mode(1000, 40), "gold": by_mode(200, 40), "shop": 1000}
SOURCES = {
    "raw": ["imdb/test.jsonl.gz"],
    "gold": [f"aste/dmaste-{name}/train.txt" for name in ("fashion", "electronics")],
    "shop": [RECOMMEND["instruments"]],
}
CURVE_OPTIONS = by_mode("", "--set rules=none --set polarity=false")
SCHEMA = Path(__file__).parent / "schemas" / "clothing.yaml"
# The command, and its function. Later rows read what earlier ones wrote.
ROWS = [
    ("doctor", "doctor"),
    ("label raw.jsonl -o silver.jsonl", "label"),
    ("tag raw.jsonl -o tagged.jsonl", "tag"),
    ("tag shop.jsonl -o shop-tagged.jsonl", "tag"),
    ("tag shop.jsonl --schema schema.yaml -o categories.jsonl", "tag"),
    ("label gold.jsonl --llm model --llm-url URL --max-requests 5000 -o asked.jsonl", "label"),
    ("merge silver.jsonl tagged.jsonl -o merged.jsonl", "merge"),
    ("convert silver.jsonl -o silver.conll", "convert"),
    ("split silver.jsonl -o parts.jsonl", "split"),
    ("check silver.jsonl", "check"),
    ("score silver.jsonl tagged.jsonl", "score"),
    ("show silver.jsonl --html silver.html", "show_page"),
    ("aspects silver.jsonl --html aspects.html", "summarise_aspects"),
    ("catalog import names.csv -o catalog", "import_catalog"),
    ("rules test", "check_examples"),
    ("rules explain Superb.", "explain_rules"),
    ("rules report raw.jsonl", "report_rules"),
    ("rules new pack --from gold.jsonl", "draft_pack"),
    ("rules suggest gold.jsonl --rules generic -o more.yaml", "suggest_rules"),
    ("round open silver.jsonl round --annotators team.txt --offline", "open_round"),
    ("round add round ann04 --size 1", "add_annotator"),
    ("round replace round ann04 ann05", "replace_annotator"),
    ("round pull round", "pull_round"),
    ("round status round", "round_status"),
    ("round adjudicate round --supervisor ann09", "adjudicate_round"),
    ("round apply round silver.jsonl --auto -o applied.jsonl", "apply_round"),
    ("init project --from shop.jsonl --offline", "init_project"),
    ("next project", "advance_project"),
    ("status project --html status.html", "project_status"),
    ("agree answers.jsonl --html agreement.html", "agree"),
    ("curate answers.jsonl --auto -o curated.jsonl", "curate"),
    (f"train gold.jsonl -o model {' '.join(TRAIN_OPTIONS)}", "train_tagger"),
    ("evaluate other.jsonl --model model", "evaluate"),
    (f"curve gold.jsonl --set epochs=1 {CURVE_OPTIONS}", "learning_curve"),
    ("ablate gold.jsonl --variant bilstm+pos+crf --seeds 1 --set epochs=2", "ablate"),
    ("tune tagger gold.jsonl --set epochs=1 --trials 2 -o tagger.json", "tune_tagger"),
    ("sentiment train raw.jsonl -o judge", "train_sentiment"),
    ("sentiment predict raw.jsonl --model judge -o judged.jsonl", "predict_sentiment"),
    ("sentiment evaluate raw.jsonl --model judge --keep-seen", "evaluate_sentiment"),
    ("tune sentiment raw.jsonl --method tfidf --trials 2 -o tfidf.json", "tune_sentiment"),
    ("recommend fit shop-tagged.jsonl -o advisor", "fit_recommender"),
    ("recommend top advisor --all -o top.csv", "write_recommendations"),
    ("recommend similar advisor ITEM", None),
    ("recommend evaluate shop-tagged.jsonl --method ease --splits 1", "evaluate_recommenders"),
    ("tune recommender shop-tagged.jsonl --method ease --trials 2 -o cf.json", "tune_recommender"),
]  # fmt: skip


def prepare(folder, times):
    folder.mkdir()
    for name, files in SOURCES.items():
        reviews = list(islice(read_reviews([*map(data, files)]), USUAL[name] * times or 1))
        write_reviews(reviews, folder / f"{name}.jsonl")
    gold, draw = list(read_reviews(folder / "gold.jsonl")), random.Random(0)
    answers = [
        replace(r, annotator=name, links=None, spans=[s for s in r.spans if draw.random() < 0.85])
        for r in gold
        for name in ("ann01", "ann02", "ann03")
    ]
    write_reviews(answers, folder / "answers.jsonl")
    other = [replace(review, text=review.text + " .") for review in gold]
    write_reviews(other, folder / "other.jsonl")
    (folder / "team.txt").write_text("ann01\nann02\nann03\n")
    (folder / "schema.yaml").write_bytes(SCHEMA.read_bytes())
    with data("catalog/wikipedia-films.csv").open("rb") as names:
        (folder / "names.csv").write_bytes(b"".join(islice(names, (USUAL["raw"] * times or 1) + 1)))


def answer(round_folder):
    """Export each person's tasks, with most of the pre-filled spans as their answers."""
    draw = random.Random(0)
    for path in sorted(round_folder.glob("import/*.json")):
        tasks = json.loads(path.read_bytes())
        for number, task in enumerate(tasks, 1):
            shown = [each for one in task.get("predictions", ()) for each in one["result"]]
            kept = [each for each in shown if each["type"] == "labels" and draw.random() < 0.85]
            task.update(id=number, annotations=[{"id": number, "completed_by": 1, "result": kept}])
        (round_folder / "exports" / path.name).write_text(json.dumps(tasks))


def cell(folder, command, function, url, may_refuse):
    """Time a command. It may refuse one review, which is too little to learn from."""
    if function == "pull_round":
        answer(folder / "round")
    item = next(iter(read_reviews(folder / "shop.jsonl"))).item
    words, spent = command.replace("ITEM", item).replace("URL", url).split(), folder / "spent"
    spent.unlink(missing_ok=True)
    try:
        if QUICK:
            with clocked.clocking(function, spent) if function else nullcontext():
                cost = timed(*GOLDSPAN, *words, cwd=folder)
        else:
            child = [sys.executable, clocked.__file__, function] if function else GOLDSPAN
            cost = timed(*child, *words, cwd=folder, stderr=subprocess.DEVNULL)
    except SystemExit:
        if not may_refuse:
            raise
        return "refused"
    return f"{cost.cpu_seconds:.1f}" + (f" ({float(spent.read_text()):.1f})" if function else "")


def main():
    parser = make_parser(__doc__)
    parser.add_argument("words", nargs="*", metavar="WORD")
    words = parser.parse_args().words
    columns = by_mode({"One review": 0, "Usual": 1, "Ten times": 10}, {"Usual": 1})
    with (
        TemporaryDirectory() as scratch,
        patch.dict(os.environ, XDG_CACHE_HOME=scratch),  # For the language model's answers.
        ChatServer(lambda *_: {"spans": []}) as server,
    ):
        folders = {times: Path(scratch, str(times)) for times in columns.values()}
        for times, folder in folders.items():
            prepare(folder, times)
        print(f"| Command | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")
        for command, function in ROWS:
            if not words or any(word in command for word in words):
                cells = [
                    cell(each, command, function, server.url, times == 0)
                    for times, each in folders.items()
                ]
                print(f"| `{command.strip()}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
