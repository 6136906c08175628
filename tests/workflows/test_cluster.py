"""A real Dask scheduler and worker processes, on loopback."""

import os
import signal
import socket
from pathlib import Path

import pytest
from distributed import Client, LocalCluster

import goldspan
from goldspan.corpora import read_reviews, shards
from goldspan.workflows.runtime import cluster

SAMPLE = Path(goldspan.__file__).parent / "corpora/sample/reviews.csv"


@pytest.fixture(scope="module")
def client():
    settings = {"host": "127.0.0.1", "dashboard_address": None, "memory_limit": 0}
    with (
        LocalCluster(n_workers=2, threads_per_worker=2, **settings) as running,
        Client(running, set_as_default=False) as connected,
    ):
        yield connected


@pytest.fixture(autouse=True)
def small_shards(monkeypatch):
    monkeypatch.setattr(shards, "_SHARD_REVIEWS", 5)


def test_a_worker_killed_midway_changes_nothing(client, tmp_path):
    labeller, before = goldspan.Labeller(), client.run(os.getpid)

    def reviews():
        for number, review in enumerate(read_reviews(SAMPLE)):
            if number == 50:
                busy = max(client.has_what().items(), key=lambda worker: len(worker[1]))[0]
                os.kill(before[busy], signal.SIGKILL)
            yield review

    goldspan.write_corpus(
        reviews(),
        tmp_path / "cluster.jsonl",
        annotate=labeller.annotate,
        scheduler=client.scheduler.address,
    )
    goldspan.label(SAMPLE, tmp_path / "local.jsonl", labeller, workers=1)
    assert (tmp_path / "cluster.jsonl").read_bytes() == (tmp_path / "local.jsonl").read_bytes()
    client.wait_for_workers(2, timeout=120)
    assert len(set(client.run(os.getpid).values()) & set(before.values())) == 1


@pytest.mark.parametrize("command", [["label", "--rules", "generic"], ["tag"]])
def test_commands_give_the_local_bytes(client, cli, tmp_path, command):
    cli(*command, SAMPLE, "-o", tmp_path / "a.jsonl", "--scheduler", client.scheduler.address)
    cli(*command, SAMPLE, "-o", tmp_path / "b.jsonl", "--workers", 1)
    assert (tmp_path / "a.jsonl").read_bytes() == (tmp_path / "b.jsonl").read_bytes()


def test_python_rules_travel_to_the_workers(client, cli, tmp_path):
    (rules := tmp_path / "mine.py").write_text(
        "import os, goldspan\n"
        "@goldspan.rule('Away', priority=9)\n"
        "def away(review, words):\n"
        f"    return [(0, 1)] if os.getpid() != {os.getpid()} else []\n"
    )
    options = ["--functions", rules, "--scheduler", client.scheduler.address]
    assert '"label":"Away"' in cli("label", "-", "-o", "-", *options, stdin="Fine.").stdout


def test_workers_with_too_little_memory_are_refused_before_they_die(client):
    def limit(size):
        client.run(lambda dask_worker: setattr(dask_worker.memory_manager, "memory_limit", size))

    limit(10**11)
    try:
        with pytest.raises(goldspan.GoldspanError, match=r"100.0 GB, too little.*limit 121GB"):
            cluster._check_memory(client, 3 * 10**10)
        cluster._check_memory(client, 10**10)
    finally:
        limit(0)


def test_a_missing_scheduler_is_one_line(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        result = cli("label", SAMPLE, "-o", tmp_path / "out.jsonl", "--scheduler", address, code=1)
    *notes, last = result.stderr.splitlines()
    assert all(line.startswith(("Columns: ", "Tagging with ")) for line in notes)
    assert last.startswith(f"Error: No Dask scheduler answers at {address}.")
    assert list(tmp_path.iterdir()) == []
