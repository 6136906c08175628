"""CPU seconds and peak memory of each command on one awkward review, at two lengths."""

import json
import os
import random
import string
from contextlib import chdir
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import by_mode, in_process, make_parser

COMMANDS = {
    "label": "label in.jsonl -o out.jsonl --rules movie",
    "tag": "tag in.jsonl -o tagged.jsonl --model movie",
    "show": "show out.jsonl",
    "show --html": "show out.jsonl --html out.html",
    "aspects": "aspects out.jsonl",
    "convert": "convert out.jsonl -o out.conll",
    "check": "check out.jsonl",
}
LENGTHS = by_mode((100_000, 1_000_000), (2000,))


def texts():
    rng = random.Random(0)
    names = (
        "".join(rng.choices(string.ascii_lowercase, k=5)).title() for _ in range(LENGTHS[-1] // 6)
    )
    yield "No full stop", "the plot was great and Ida Lupino is not very good in it but " * 20_000
    yield "Capitalised words", "The plot is fine. " + " ".join(names)
    yield "Opinion words", "The plot is " + "great bad dull superb " * 50_000


def measure(line):
    """In a fork, so that start-up is left out and the peak is this command's."""
    if not (child := os.fork()):
        try:
            in_process(line.split())
            os._exit(0)
        finally:
            os._exit(1)  # The fork must never run on as the caller.
    _, status, usage = os.wait4(child, 0)
    assert status == 0, line
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024


def save(text):
    Path("in.jsonl").write_text(json.dumps({"text": text}))


if __name__ == "__main__":
    make_parser(__doc__).parse_args()
    with TemporaryDirectory() as folder, chdir(folder):
        save("The plot is great, but Ida Lupino is dull.")
        for line in COMMANDS.values():
            in_process(line.split())
        print("Review", "Characters", *COMMANDS, "Peak MB", sep=" | ")
        for name, text in islice(texts(), by_mode(None, 1)):
            for length in LENGTHS:
                save(text[:length])
                seconds, peaks = zip(*map(measure, COMMANDS.values()), strict=True)
                cells = (f"{each:.1f}" for each in seconds)
                print(name, f"{length:,}", *cells, max(peaks), sep=" | ", flush=True)
