"""A schema file reads as people type it, and its faults are named by line."""

import msgspec
import pytest

from goldspan import GoldspanError, Schema, load_schema
from goldspan.corpora.schema import Definition

HOTELS = """\
version: 1
guideline: Mark what the guest judges, and the words that judge it.
labels:
  Room: the guest's room and what is in it
  Staff: {is: the people who work there, examples: [receptionist, housekeeping]}
  Opinion:
categories:
  - price: what it costs, and whether it is worth that
  - no
"""


def load(tmp_path, text):
    (tmp_path / "schema.yaml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    return load_schema(tmp_path / "schema.yaml")


def test_every_way_to_define_a_name_reads_in_order(tmp_path):
    schema = load(tmp_path, HOTELS)
    assert list(schema.labels.items()) == [
        ("Room", Definition("the guest's room and what is in it")),
        ("Staff", Definition("the people who work there", ("receptionist", "housekeeping"))),
        ("Opinion", Definition()),
    ]
    assert list(schema.categories) == ["price", "no"]
    assert schema.guideline.startswith("Mark what")


@pytest.mark.parametrize(
    "text",
    [
        "labels:\n  Room:\n    description: the room\n    examples: bed, shower",
        "labels:\n  - name: Room\n    description: the room\n    examples: [bed, shower]",
        "labels:\n  - Room:\n    is: the room\n    examples: [bed, shower]",
    ],
)
def test_other_usual_ways_to_write_a_definition_read_the_same(tmp_path, text):
    assert load(tmp_path, text).labels == {"Room": Definition("the room", ("bed", "shower"))}


def test_commas_list_names_and_a_list_under_a_name_holds_examples(tmp_path):
    schema = load(tmp_path, "labels: Room, Front desk\ncategories:\n  - A - b: [bed]")
    assert list(schema.labels) == ["Room", "Front desk"]
    assert schema.categories == {"A - b": Definition("", ("bed",))}


def test_a_schema_survives_yaml_and_json(tmp_path):
    schema = load(tmp_path, HOTELS)
    assert load(tmp_path, schema.to_yaml()) == schema == load_schema(schema)
    assert msgspec.json.decode(msgspec.json.encode(schema), type=Schema) == schema
    assert load(tmp_path, "labels:\n") == Schema()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version: 2\nnew: key", "line 1: the version is 2.*Upgrade"),
        ("version: 1\nlables: [A]", "line 2: unknown key `lables`. Did you mean `labels`"),
        ("labels:\n A:a, b\n B:c", "line 1: `labels` must be a list"),
        ("labels:\n -A\n -B", "line 1: `labels` must be a list"),
        ("labels:\n - A\n - B - the bed", "line 3: .* Write `B: the bed`"),
        ("labels:\n - 房间：床", "line 2: .* Write `房间: 床`"),
        ("labels:\n - Room\n - room", "line 3: `room` stands twice"),
        ("labels:\n A: a\n B: [[x]]", "line 3: `B` needs a description"),
        ("labels:\n A:\n  is: a\n  examples: {x: y}", "line 4: `examples` of `A` must be a list"),
        ("labels:\n A: {is: beds, pillows}", "line 2: a comma ends a value"),
        ("- Room", "line 1: expected the keys"),
        ("", "line 1: expected one YAML document, such as `labels:`"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, text, message):
    with pytest.raises(GoldspanError, match=f"schema.yaml, {message}"):
        load(tmp_path, text)
