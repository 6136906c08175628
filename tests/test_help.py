import json
import re
from collections import defaultdict
from pathlib import Path

import click
import pytest

import goldspan
from goldspan.cli.main import main

SAMPLE = Path(goldspan.__file__).parent / "corpora/sample/reviews.csv"


def options(command=main, path="goldspan"):
    for name, child in getattr(command, "commands", {}).items():
        yield from options(child, f"{path} {name}")
    yield from ((path, each) for each in command.params if isinstance(each, click.Option))


def test_the_help_lists_every_command_once_and_whole(cli):
    text = cli("--help").stdout.split("Run a project:")[1]
    assert sorted(re.findall(r"^  (\w+)", text, re.MULTILINE)) == sorted(main.commands)
    assert text.index("  label") < text.index("  round") < text.index("  train")
    assert "..." not in text


def test_every_option_says_what_it_is_for():
    assert not [(path, each.name) for path, each in options() if (each.help or "[")[0] == "["]


@pytest.mark.parametrize("name", ["--seed", "--set", "--json", "--html", "--rules", "--model"])
def test_a_shared_option_has_one_form(name):
    forms = defaultdict(list)
    for path, option in options():
        if name in option.opts:
            limits = getattr(option.type, "min", None), getattr(option.type, "max", None)
            # `evaluate` alone compares several sources.
            compares = path == "goldspan evaluate" and name in ("--model", "--rules")
            multiple = option.multiple and not compares
            forms[option.metavar, option.is_flag, multiple, limits].append(path)
    assert len(forms) == 1, dict(forms)


@pytest.mark.parametrize("command", ["label", "tag"])
def test_the_default_is_chosen_by_the_reviews_and_named(cli, tmp_path, command):
    kettles = "".join(f"This kettle boils in {n} seconds, but the lid leaks.\n" for n in range(120))
    result = cli(command, "-", "-o", tmp_path / "out.jsonl", "--workers", 1, stdin=kettles)
    assert "Tagging with --model reviews," in result.stderr

    result = cli(command, SAMPLE, "-o", tmp_path / "out.jsonl", "--workers", 1, "--json")
    assert not json.loads(result.stdout)["notes"]
