import shlex
from contextlib import chdir
from pathlib import Path

import pytest
from click.testing import CliRunner
from msgspec.structs import replace

import goldspan
from goldspan.cli.main import main
from goldspan.corpora import read_reviews, write_reviews

SAMPLE = Path(goldspan.__file__).parent / "corpora/sample/reviews.csv"
PACK = """\
lists:
  part: parts.txt
rules:
  - {name: part, label: Feature, match: $part}
"""
TINY = "--set units=4 --set word_width=4 --set epochs=1 --set vectors=none"


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    """A folder with one small thing of each kind that a command reads."""
    folder = tmp_path_factory.mktemp("world")
    with chdir(folder):
        Path("pack").mkdir()
        Path("pack/pack.yaml").write_text(PACK)
        Path("pack/parts.txt").write_text("plot\nacting\nending\n")
        Path("names.csv").write_text("name,label\nIda Lupino,Person\nHeat,Movie\n")
        Path("counts.csv").write_text("good,bad\n3,0\n1,2\n0,3\n")

        def run(line):
            result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
            assert result.exit_code == 0, result.output

        run(f"label {shlex.quote(str(SAMPLE))} -o gold.jsonl --workers 1")
        gold = list(read_reviews("gold.jsonl"))
        bare = [replace(one, spans=[replace(s, source=None) for s in one.spans]) for one in gold]
        answers = [replace(one, annotator=name) for one in bare[:9] for name in ("ann01", "ann02")]
        write_reviews(answers, "answers.jsonl")
        run(f"train gold.jsonl -o model --rules pack {TINY}")
        run("label gold.jsonl -o other.jsonl --rules pack --workers 1")
        run("init project --from gold.jsonl --source none --offline")
        run("next project")
        run("sentiment train gold.jsonl -o mood --method tfidf")
        run("recommend fit gold.jsonl -o recommender --method popularity")
        run("catalog import names.csv -o catalog")
        run("round open gold.jsonl round --annotators ann01,ann02 --size 5 --offline")
    return folder


@pytest.fixture
def command(cli, world, tmp_path, monkeypatch):
    """Run a command line in an empty folder. `@` stands for the folder `world`."""
    monkeypatch.chdir(tmp_path)

    def run(line, code=0):
        words = shlex.split(line.replace("TINY", TINY))
        return cli(*(word.replace("@", f"{world}/") for word in words), code=code)

    return run


@pytest.fixture
def refusal(command):
    """The one line with which a command fails. Lines of progress may come before it."""

    def run(line):
        *progress, last = command(line, code=1).stderr.splitlines()
        assert last.startswith("Error: ") and not any("Error" in each for each in progress)
        return last

    return run


@pytest.fixture
def snapshot():
    return lambda folder: {
        str(path.relative_to(folder)): path.is_file() and path.read_bytes()
        for path in Path(folder).rglob("*")
    }
