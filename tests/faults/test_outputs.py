import os
import re
import resource
import shutil
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import click
import pytest

from goldspan.cli.main import main
from goldspan.corpora.files.atomic import atomic_folder

# Each way to write: the command line, its main input, and a name for its output.
WRITERS = [
    ("label {0} -o {1} --rules @pack", "gold.jsonl", "out.jsonl"),
    *(
        ("convert {0} -o {1}", "gold.jsonl", f"out.{suffix}")
        for suffix in ("json", "conll.gz", "csv", "parquet", "spacy")
    ),
    ("tag {0} -o {1} --model @model", "gold.jsonl", "out.jsonl"),
    ("merge {0} @other.jsonl -o {1}", "gold.jsonl", "out.jsonl"),
    ("status @project --html {1}", None, "out.html"),
    ("split {0} -o {1}", "gold.jsonl", "out"),
    ("show {0} --html {1}", "gold.jsonl", "out.html"),
    ("agree {0} --html {1}", "answers.jsonl", "out.html"),
    ("agree --counts {0} --html {1}", "counts.csv", "out.html"),
    ("curate {0} -o {1}", "answers.jsonl", "out.jsonl"),
    ("curate {0} -o - --doubtful {1}", "answers.jsonl", "out.parquet"),
    ("aspects {0} -o {1}", "gold.jsonl", "out.csv"),
    ("aspects {0} --html {1}", "gold.jsonl", "out.html"),
    ("aspects {0} --tuples {1}", "gold.jsonl", "out.txt"),
    ("aspects {0} --save-groups {1}", "gold.jsonl", "out.yaml"),
    ("evaluate {0} --model @model --html {1}", "gold.jsonl", "out.html"),
    ("train {0} -o {1} --rules @pack TINY", "gold.jsonl", "out"),
    ("sentiment train {0} -o {1} --method tfidf", "gold.jsonl", "out"),
    ("sentiment predict {0} -o {1} --model @mood", "gold.jsonl", "out.csv"),
    ("sentiment evaluate {0} --model @mood --html {1}", "gold.jsonl", "out.html"),
    ("recommend fit {0} -o {1} --method popularity", "gold.jsonl", "out"),
    ("recommend evaluate {0} --method popularity --html {1}", "gold.jsonl", "out.html"),
    ("recommend top @recommender --all -o {1}", None, "out.csv"),
    ("recommend top @recommender --html {1}", None, "out.html"),
    ("catalog import {0} -o {1}", "names.csv", "out"),
]
# These replace no earlier output.
ONCE = [
    ("rules new {1} --rules @pack", None, "out"),
    ("round open {0} {1} --annotators ann01,ann02 --size 5 --offline", "gold.jsonl", "out"),
    ("tune recommender {0} --method ease --trials 1 -o {1}", "gold.jsonl", "out.json"),
]
# These take long to run or prepare, and write through the same functions as those above.
SLOW = [
    ("round apply @round {0} -o {1}", "gold.jsonl", "out.jsonl"),
    ("curve {0} --html {1}", "gold.jsonl", "out.html"),
    ("rules new {1} --from {0}", "gold.jsonl", "out"),
    ("rules suggest {0} -o {1}", "gold.jsonl", "out.yaml"),
    ("tune tagger {0} -o {1}", "gold.jsonl", "out.json"),
    ("tune sentiment {0} --method tfidf -o {1}", "gold.jsonl", "out.json"),
]
ALL = WRITERS + ONCE + SLOW


def each(rows):
    return pytest.mark.parametrize(("line", "source", "out"), rows)


@contextmanager
def full_disk(room=40):
    """No file can grow past `room` bytes. Python would cache a module cut off."""
    limits, caching = resource.getrlimit(resource.RLIMIT_FSIZE), sys.dont_write_bytecode
    sys.dont_write_bytecode = True
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        sys.dont_write_bytecode = caching


def test_the_tables_hold_every_command_that_writes():
    def writing(command, name):
        if isinstance(command, click.Group):
            for word, inner in command.commands.items():
                yield from writing(inner, f"{name}{word} ")
        elif {"out", "html"} & {each.name for each in command.params}:
            yield name

    missing = [name for name in writing(main, "") if not any(r[0].startswith(name) for r in ALL)]
    assert missing == ["recommend similar "]  # It shares its last step with `top`.


@each(WRITERS + ONCE)
def test_a_full_disk_loses_nothing(command, refusal, snapshot, tmp_path, line, source, out):
    command(line.format(f"@{source}", out))
    before = snapshot(tmp_path)
    if (line, source, out) in ONCE:
        out, line = f"new-{out}", line + " --reuse" * line.startswith("round")
    with full_disk():
        said = refusal(line.format(f"@{source}", out))
    scratch = line.startswith(("split", "aspects"))  # They fill a temporary file first.
    assert "File too large" in said and (tempfile.gettempdir() if scratch else f" {out}: ") in said
    assert snapshot(tmp_path) == before


@each([row for row in WRITERS if "." in row[2]])
def test_a_full_device_is_named(refusal, line, source, out):
    Path(out).symlink_to("/dev/full")
    assert refusal(line.format(f"@{source}", out)) == f"Error: {out}: No space left on device."


@each(ALL)
def test_an_output_that_cannot_be_written_is_refused_before_any_reading(
    refusal, snapshot, tmp_path, line, source, out
):
    Path("unreadable.jsonl").write_text("{")
    Path("file").touch()  # Unlike a folder without permissions, this also stops root.
    before = snapshot(tmp_path)
    said = refusal(line.format("unreadable.jsonl", f"file/{out}"))
    assert said.startswith(f"Error: file/{out}") and said.endswith(": Not a directory.")
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    "line", ["convert {0}/in.txt -o {0}/out.csv", "train {0}/in.txt -o {0}/out"]
)
def test_a_folder_without_permission_is_named(world, command, refusal, line):
    command("convert @gold.jsonl -o modules.csv")  # Another user may not be able to import them.
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in.txt").write_text("Fine.\n")
        Path(folder).chmod(0o555)
        os.chdir(folder)
        own = os.geteuid()
        os.seteuid(own or 65534)
        try:
            said = refusal(line.format(folder))
        finally:
            os.seteuid(own)
    assert said.startswith(f"Error: {folder}/out") and said.endswith(": Permission denied.")


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
@each([row for row in ALL if row[1] and not row[0].startswith(("split", "round open"))])
def test_an_input_is_never_replaced(world, refusal, snapshot, tmp_path, line, source, out, link):
    name = f"in{''.join(Path(out).suffixes)}" if link else out
    shutil.copy(world / source, name)
    if link:
        link(name, out)
    before = snapshot(tmp_path)
    assert out in refusal(line.format(name, out))
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    ("folder", "line"),
    [
        ("model", "tag @gold.jsonl --model own -o own/tagger.json"),
        ("model", "tag @gold.jsonl --model own -o link/syntax/config.json"),
        ("model", "evaluate @gold.jsonl --model own --html own/README.md"),
        ("model", "show @gold.jsonl --model own --html own/weights.safetensors"),
        ("model", "train @gold.jsonl --rules own/rules -o link"),
        ("model", "train @gold.jsonl -o own/rules"),
        ("mood", "sentiment predict @gold.jsonl --model own -o own/sentiment.json"),
        ("recommender", "recommend top own --html own/values.json"),
        ("catalog", "label @gold.jsonl --catalog own -o own/catalog.json"),
        ("catalog", "catalog import own @names.csv -o link"),
        ("pack", "aspects @gold.jsonl --rules own --save-groups link/pack.yaml"),
        ("pack", "aspects @gold.jsonl --rules own --tuples own/parts.txt"),
        ("pack", "rules new link --rules own"),
        ("pack", "train @gold.jsonl --rules own -o link"),
        ("round", "curate own -o link/sample.jsonl"),
    ],
)
def test_a_folder_that_is_read_keeps_its_files(world, refusal, snapshot, folder, line):
    shutil.copytree(world / folder, "own")
    Path("link").symlink_to("own")
    assert re.search("(own|link).* (is inside|an input|holds)", refusal(line))
    assert snapshot("own") == snapshot(world / folder)


def test_a_link_in_an_input_folder_is_an_input(world, refusal, tmp_path):
    shutil.copy(world / "gold.jsonl", "kept.jsonl")
    Path("all").mkdir()
    Path("all/a.jsonl").symlink_to(tmp_path / "kept.jsonl")
    assert "also an input" in refusal("convert all -o kept.jsonl")


@pytest.mark.parametrize("step", [1, 2])
def test_an_interrupt_while_a_folder_is_replaced_leaves_the_old_one(
    snapshot, tmp_path, monkeypatch, step
):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/marker").write_text("old")
    rename, done = Path.rename, []

    def interrupted(source, target):
        done.append(rename(source, target))
        if len(done) == step:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt), atomic_folder(tmp_path / "out", "marker") as draft:
        (draft / "marker").write_text("new")
    assert snapshot(tmp_path) == {"out": False, "out/marker": b"old"}
