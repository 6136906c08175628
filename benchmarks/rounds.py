"""Times `round open` and `round pull` against the bare API calls, on a server of its own.

The commands run as a user runs them, start-up and reading the corpus included. The bare calls
send the same projects and tasks, encoded beforehand, and fetch the same exports without parsing.
CPU seconds are those of the client and the server together.
"""

import gzip
import json
import os
import resource
import subprocess
import tempfile
import time
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from statistics import median

import httpx
from harness import GOLDSPAN, QUICK, by_mode, data, make_parser

from goldspan.annotate.label_studio.server import LocalServer
from goldspan.annotate.rounds.attribution import Attribution
from goldspan.annotate.rounds.push import project_settings
from goldspan.annotate.rounds.store import Round
from goldspan.annotate.rounds.tasks import MODEL_VERSION, open_tasks
from goldspan.reports.terminal import format_table
from goldspan.workflows.annotation.studio import start_studio, stop_studio

TEAM = ",".join(f"ann{number:02}" for number in range(1, 1 + by_mode(15, 3)))


def goldspan(*arguments):
    command = [*GOLDSPAN, *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


@contextmanager
def timed(times, name):
    def clocks():
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        server = LocalServer().process().cpu_times()
        cpu = time.process_time() + sum(children[:2]) + server.user + server.system
        return time.perf_counter(), cpu

    before = clocks()
    yield
    times.setdefault(name, []).append([b - a for a, b in zip(before, clocks(), strict=True)])


def run_once(api, silver, folder, size, times):
    with timed(times, "open"):
        goldspan("round", "open", silver, folder, "--annotators", TEAM, "--size", size, "--reuse")
    round_ = Round(folder)
    requests = [
        (
            project_settings(round_, assignment) | {"title": "bare", "description": ""},
            json.dumps(list(open_tasks(round_, assignment, Attribution()).values())),
        )
        for assignment in round_.plan.assignments
    ]
    with timed(times, "bare open"):
        for settings, tasks in requests:
            project = api.post("/api/projects/", json=settings).json()["id"]
            api.post(f"/api/projects/{project}/import", content=tasks)

    # Every pre-filled task gets an answer: its pre-labels.
    projects = [assignment.project for assignment in round_.plan.assignments]
    for project in projects:
        api.post(
            "/api/dm/actions",
            params={"id": "predictions_to_annotations", "project": project},
            json={"model_version": MODEL_VERSION, "selectedItems": {"all": True, "excluded": []}},
        )
    with timed(times, "pull"):
        goldspan("round", "pull", folder)
    pulled = len(Round(folder).log)
    assert pulled == sum(
        len(assignment.reviews) - len(assignment.blind) for assignment in round_.plan.assignments
    )
    with timed(times, "bare pull"):
        for project in projects:
            api.get(f"/api/projects/{project}/export?exportType=JSON&download_all_tasks=true")


def main():
    parser = make_parser(__doc__)
    parser.add_argument("--size", type=int, default=by_mode(300, 15), help="reviews in the round")
    parser.add_argument(
        "--corpus", type=int, default=by_mode(3000, 30), help="reviews to draw them from"
    )
    parser.add_argument("--repeats", type=int, default=by_mode(3, 1))
    parser.add_argument(
        "--running", action="store_true", help="use the local server, and leave projects on it"
    )
    arguments, times = parser.parse_args(), {}
    with tempfile.TemporaryDirectory() as scratch:
        raw, silver = Path(scratch, "raw.jsonl"), Path(scratch, "silver.jsonl")
        with gzip.open(data("imdb/train.jsonl.gz")) as lines:
            raw.write_bytes(b"".join(islice(lines, arguments.corpus)))
        goldspan("label", raw, "-o", silver, "--workers", 1)
        if not arguments.running:
            os.environ["GOLDSPAN_STUDIO_HOME"] = str(Path(scratch, "studio"))
        for name in ("LABEL_STUDIO_URL", "LABEL_STUDIO_API_KEY"):
            os.environ.pop(name, None)
        try:
            start_studio(tell=print)
            access = LocalServer().state().credentials()
            headers = {"Authorization": f"Token {access.token}", "Content-Type": "application/json"}
            api = httpx.Client(
                base_url=access.url,
                headers=headers,
                event_hooks={"response": [httpx.Response.raise_for_status]},
                timeout=600,
                trust_env=False,
            )
            if not QUICK:
                run_once(api, silver, Path(scratch, "warm-up"), 15, {})
            for repeat in range(arguments.repeats):
                run_once(api, silver, Path(scratch, f"round{repeat}"), arguments.size, times)
        finally:
            if not arguments.running:
                stop_studio()
    rows = []
    for step in ("open", "pull"):
        for column, clock in enumerate(("wall", "CPU")):
            ours, bare = (median(run[column] for run in times[n]) for n in (step, f"bare {step}"))
            rows.append((step, clock, ours, bare, ours / bare))
    print(format_table(("step", "seconds", "goldspan", "bare calls", "ratio"), rows))


if __name__ == "__main__":
    main()
