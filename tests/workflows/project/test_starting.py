"""`goldspan init`, and mistakes in the file that it writes."""

import json
import shutil
from pathlib import Path

import pytest

import goldspan
from goldspan.workflows.project.folder import Project
from goldspan.workflows.project.starting import init_project

from .simulation import snapshot

SAMPLE = Path(goldspan.__file__).parent / "corpora/sample"
CONFIG = """\
inputs: reviews.csv
source: none
team: ana, Ben Ode
offline: yes
test_size: 5
schema:
  labels: [Room, Opinion]
"""


def test_init_looks_at_the_reviews_and_never_replaces_a_project(cli, tmp_path):
    shutil.copy(SAMPLE / "hotels.csv", tmp_path)
    command = ["init", folder := tmp_path / "hotels", "--from", tmp_path / "hotels.csv"]
    made = json.loads(cli(*command, "--json").stdout)
    config, text = Project(folder).config, (folder / "goldspan.yaml").read_text()
    assert (config.inputs, config.source, config.team) == (["../hotels.csv"], ["reviews"], ["me"])
    assert not config.schema.categories
    (folder / "goldspan.yaml").write_text(text.replace("    #", "    "))
    assert list(Project(folder).config.schema.categories) == made["proposed"] != []
    assert len(text.splitlines()) < 45 and str(tmp_path) not in text
    assert "is a project already" in cli(*command, code=1).stderr
    assert "No round is open yet" in cli("status", folder).stdout


def test_films_get_their_labels_and_a_given_schema_and_options_stay(tmp_path):
    (tmp_path / ".gitignore").write_text("mine")
    categories = {"no": "a: b, #c", "cast": {"is": "who plays, or not", "examples": ["on", "1"]}}
    options = goldspan.ReadOptions(text_column="text")
    init_project(
        tmp_path, SAMPLE / "reviews.csv", schema={"categories": categories}, options=options
    )
    config = Project(tmp_path).config
    assert (config.source, config.read) == (["movie"], options)
    assert list(config.schema.labels) == ["Person", "Movie", "Feature", "Opinion"]
    assert config.schema.categories == goldspan.load_schema({"categories": categories}).categories
    assert (tmp_path / ".gitignore").read_text().startswith("mine\n")


def test_no_address_of_an_annotator_or_reviewer_is_stored(tmp_path, monkeypatch):
    rows = [f"Stay {n} was fine.,u{n}@corp.org,g{n}@corp.org\n" for n in range(8)]
    (tmp_path / "reviews.csv").write_text("text,user,email\n" + "".join(rows))
    folder, options = tmp_path / "hotels", {"schema": {}, "source": "none", "offline": True}
    init_project(folder, tmp_path / "reviews.csv", team="Ana <ana@corp.org>", **options)
    monkeypatch.setenv("HOME", str(tmp_path))
    config = folder / "goldspan.yaml"
    config.write_text(config.read_text().replace("../", "~/"))
    goldspan.advance_project(folder)
    tasks = json.loads((folder / "rounds/test/import/ana.json").read_text())
    for number, task in enumerate(tasks):
        by = {"id": 3, "email": "ana@corp.org"}
        task["annotations"] = [{"id": number, "completed_by": by, "result": []}]
    (folder / "answers/export.json").write_text(json.dumps(tasks))
    assert goldspan.advance_project(folder).rounds[0].answers == 2
    assert goldspan.advance_project(folder).done == []
    holders = {path.parts[0] for path, text in snapshot(folder).items() if b"corp.org" in text}
    assert holders == {".goldspan", "answers"}  # Git takes neither.


def test_the_file_may_be_typed_loosely(tmp_path):
    (tmp_path / "goldspan.yaml").write_text(CONFIG)
    config = Project(tmp_path).config
    assert (config.team, config.supervisor, config.offline) == (["ana", "Ben Ode"], "ana", True)


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        (
            "test_size: 5",
            "test-size: 5",
            "line 5: unknown key `test-size`. Did you mean `test_size`",
        ),
        ("test_size: 5", "test_size: many", "line 5: Expected `int`"),
        ("test_size: 5", "test_size: 500", "line 5: only 84 different reviews"),
        ("[Room, Opinion]", "[Room, room]", "line 7: `room` stands twice"),
        ("  labels", "\tlabels", "line 7: "),
        ("source: none", "source: reveiws", "line 2: there is no "),
        ("reviews.csv", "gone.csv", "line 1: there is no "),
        ("ana, Ben Ode", "[]", "line 3: `team` must list names"),
        ("ana, Ben Ode", "[a@x.org, A@y.org]", "line 3: a@x.org and A@y.org have the same name"),
        ("offline: yes", "read: {language: english!}", "line 4: 'english!' is no language code"),
        ("offline: yes", "training: {settings: {epoch: 2}}", "line 4: "),
        ("offline: yes", "renamed: {Bed: Rooms}", "line 4: the schema has no label"),
    ],
)
def test_a_mistake_gets_its_file_and_line(cli, tmp_path, right, wrong, message):
    shutil.copy(SAMPLE / "hotels.csv", tmp_path / "reviews.csv")
    (tmp_path / "goldspan.yaml").write_text(CONFIG.replace(right, wrong))
    assert f"goldspan.yaml, {message}" in cli("next", tmp_path, code=1).stderr
    assert not (tmp_path / "rounds").exists()
