"""Time and memory of `label` on 100,000 and on a million whole reviews.

The reviews are IMDb's test and unlabelled ones, over again under new ids.
"""

import json
import subprocess
import time
from contextlib import suppress
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from harness import GOLDSPAN, by_mode, data, make_parser, print_row

from goldspan import read_reviews


def write_reviews(path, count):
    reviews = read_reviews([data("imdb/test.jsonl.gz"), data("imdb/unsup.jsonl.gz")])
    with path.open("w", encoding="utf-8") as file:
        for number, text in zip(range(count), cycle(review.text for review in reviews)):
            file.write(json.dumps({"id": f"r{number}", "text": text}) + "\n")


def measured(command):
    """Wall seconds, CPU seconds, and the peak of all processes' memory, sharing counted once."""
    began, before = time.perf_counter(), sum(psutil.Process().cpu_times()[2:4])
    process, peak = psutil.Popen([str(part) for part in command]), 0
    while True:
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children()]
            peak = max(peak, sum(each.memory_full_info().pss for each in family))
        with suppress(subprocess.TimeoutExpired, psutil.TimeoutExpired):
            if process.wait(0.5):
                raise SystemExit(f"{command} failed")
            cpu = sum(psutil.Process().cpu_times()[2:4]) - before
            return time.perf_counter() - began, cpu, peak / 2**20


if __name__ == "__main__":
    make_parser(__doc__).parse_args()
    with TemporaryDirectory() as scratch:
        source, out = Path(scratch, "reviews.jsonl"), Path(scratch, "silver.jsonl")
        print_row("Reviews, on two workers", "wall s", "CPU s", "peak MB")
        costs = []
        for count in by_mode((100_000, 1_000_000), (20, 200)):
            write_reviews(source, count)
            costs.append(measured([*GOLDSPAN, "label", source, "-o", out, "--workers", 2]))
            print_row(f"{count:,}", *map(round, costs[-1]))
        print_row("Ratio", *(large / small for small, large in zip(*costs, strict=True)))
