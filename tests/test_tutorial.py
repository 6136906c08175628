"""The manual is true: the tutorial runs, and every link, command and option exists."""

import inspect
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest

import goldspan
from goldspan.cli.main import main

ROOT = Path(__file__).parents[1]
MANUAL = sorted((ROOT / "docs").rglob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *MANUAL]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
SCRIPT_OPTIONS = {
    option
    for folder in ("benchmarks", "recipes")
    for script in (ROOT / folder).rglob("*.py")
    for option in re.findall(r'add_argument\(\s*"(--[\w-]+)"', script.read_text(encoding="utf-8"))
}

every_page = pytest.mark.parametrize(
    "page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix()
)


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def prose(page):
    return re.sub(r"^    .*", "", FENCE.sub("", read(page)), flags=re.MULTILINE)


def links(page):
    return re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_tutorial_runs_and_prints_what_it_shows(cli, tmp_path, monkeypatch):
    """`sh` and `python` blocks run, `text` is their output, and `console` would need a server."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("GOLDSPAN_STUDIO_HOME", str(tmp_path / "studio"))
    last = None
    for language, block in FENCE.findall(read("docs/guide/tutorial.md")):
        assert language in ("sh", "python", "text", "console")
        if language == "python":
            exec(block, {})
        elif language == "text":
            assert block in last.stdout
        elif language == "sh":
            for line in block.splitlines():
                if not line.startswith("goldspan "):
                    subprocess.run(line, shell=True, check=True)
                    continue
                last = cli(*shlex.split(line)[1:])
                if hint := re.search(r"^Try: goldspan (.+)", last.stderr, re.MULTILINE):
                    assert "unknown" not in cli(*shlex.split(hint[1])).stderr
                assert hint or "recommend fit" not in line

    assert len(list(goldspan.read_reviews("gold.jsonl"))) == 70
    assert goldspan.score("parts/test.jsonl", "tagged.jsonl").micro.f1 > 0.6
    users = {row.split(",")[0] for row in Path("top.csv").read_text().splitlines()[1:]}
    assert "u13" in users


@every_page
def test_links_and_anchors_resolve(page):
    broken = []
    for link in links(page):
        if not link.startswith(("http://", "https://")):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(link)
    assert not broken


def options_of(command):
    """A group has the options of all its commands."""
    names = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
    return names.union(["--help"], *map(options_of, getattr(command, "commands", {}).values()))


def wrong_commands(text):
    """Check whole command lines, and in prose the likes of `round open --model` and `--seed`."""
    code = "".join(block for language, block in FENCE.findall(text) if language != "text")
    rest = FENCE.sub("", text)
    lines = re.findall(r"^ *goldspan (.+)", code, re.MULTILINE)
    lines += re.findall(r"^ {4,}goldspan (.+)", rest, re.MULTILINE)
    for quoted in re.findall(r"`([^`]+)`", rest):
        first = quoted.split()[0] if quoted.strip() else ""
        if quoted.startswith("goldspan "):
            lines.append(quoted.removeprefix("goldspan "))
        elif first in main.commands or (re.match("--[a-z]", first) and first not in SCRIPT_OPTIONS):
            lines.append(quoted)
    wrong = []
    for line in lines:
        words, command = re.split(r" [#|] ", line)[0].split(), main
        while isinstance(command, click.Group) and words and not words[0].startswith("-"):
            command = command.commands.get(words.pop(0))
        options = {word for word in words if re.match(r"--?[a-z]", word)}
        if command is None or not options <= options_of(command):
            wrong.append(line)
    return wrong


@every_page
def test_the_commands_shown_exist_with_their_options(page):
    # An upgrade step may say to drop an option that is gone.
    assert not wrong_commands(re.sub(r"Drop `--[\w-]+`", "", read(page)))


def test_a_wrong_command_or_option_is_noticed():
    text = """
    goldspan lable reviews.csv
    goldspan label reviews.csv -o out.jsonl --rulez movie

Run `round open --model m`, `round close`, `agree --model m` or `--nothing`.
"""
    assert wrong_commands(text) == [
        "lable reviews.csv",
        "label reviews.csv -o out.jsonl --rulez movie",
        "round close",
        "agree --model m",
        "--nothing",
    ]


@every_page
def test_the_imports_and_source_files_shown_exist(page):
    text = read(page)
    for line in re.findall(r"^from goldspan.*", text, re.MULTILINE):
        exec(line, {})
    for path in re.findall(r"(?<![\w/])(?:\w+/)+\w+\.py\b", text):
        assert (ROOT / path).exists(), path


def test_the_index_lists_every_page():
    index = ROOT / "docs/README.md"
    listed = {index.parent / link.partition("#")[0] for link in links(index)}
    assert set(MANUAL) - listed <= {index}


def test_the_api_page_has_every_public_name_and_true_arguments():
    stages = read("docs/reference/python.md").split("\n## ", 1)[1]
    rows = dict(re.findall(r"^\| `(\w+)(?:\((.*?)\))?`", stages, re.MULTILINE))
    assert set(rows) == set(goldspan.__all__)
    for name, shown in rows.items():
        if shown:
            real = list(inspect.signature(getattr(goldspan, name)).parameters)
            assert real[: shown.count(",") + 1] == shown.split(", "), name
