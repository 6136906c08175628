"""Writes the files of a new project: a short, commented goldspan.yaml, and .gitignore."""

import textwrap
from math import inf
from pathlib import Path

import yaml
from msgspec import structs, to_builtins

from goldspan.corpora.files.atomic import atomic_file, together
from goldspan.corpora.options import DEFAULT_OPTIONS
from goldspan.corpora.schema import Definition, Schema

from .config import CONFIG, ProjectConfig
from .folder import ANSWERS, CACHE, MODELS, ROUNDS, TAGGED, TASKS

_CONFIG = """\
# A goldspan project. Edit this file, then run `goldspan next` here. Paths are relative to it.
version: {version}

# {found}
inputs: {inputs}
{read}

# What pre-labels: a bundled tagger, a path, llm:MODEL, none, or a list of these to merge.
source: {source}
{training}
# People's names. The first settles disputes, unless you add `supervisor: NAME`.
team: {team}
round_size: {round_size}  # Reviews in each new round.
test_size: {test_size}  # Reviews that are answered blind and never trained on.
offline: {offline}  # With true, tasks go out as files, and no server is used.

# What people mark. Say in plain words what each label and category is.
schema:
{schema}"""
_SILVER = "training: {{silver: {}}}  # It labels so many more, to train on beside the gold.\n"
_EXAMPLE = {"price": Definition("what it costs")}
_IGNORED = f"""\
# goldspan makes these again. People's answers are in {ROUNDS}/, which git takes.
/{CACHE}/
/{MODELS}/
/{TAGGED}
/{TASKS}/
/{ANSWERS}/
/{ROUNDS}/*/import/
/{ROUNDS}/*/exports/
.lock
.*.part.*
# Keys, and a server's logins and data, should you keep them here.
.env
secrets.json
server.log
*.sqlite3*
"""


def write_project(
    folder: Path, config: ProjectConfig, found: str, proposed: dict[str, Definition]
) -> None:
    """Write goldspan.yaml, and add to .gitignore. `found` describes the reviews."""
    given = structs.asdict(config.read).items()
    read = {key: value for key, value in given if value != getattr(DEFAULT_OPTIONS, key)}
    text = _CONFIG.format(
        version=config.version,
        found=found,
        inputs=_flow(config.inputs),
        read=f"read: {_flow(read)}" if read else "# read: {text_column: body, language: en}",
        source=_flow(config.source),
        training=_SILVER.format(config.training.silver) if config.training.silver else "",
        team=_flow(config.team),
        round_size=config.round_size,
        test_size=config.test_size,
        offline=str(config.offline).lower(),
        schema=textwrap.indent(_schema_text(config.schema, proposed), "  "),
    )
    ignore = folder / ".gitignore"
    earlier = ignore.read_bytes().rstrip() + b"\n\n" if ignore.exists() else b""
    with together():
        with atomic_file(ignore) as draft:
            draft.write_bytes(earlier + _IGNORED.encode())
        with atomic_file(folder / CONFIG) as draft:
            draft.write_text(text, encoding="utf-8")


def _flow(value: object) -> str:
    return yaml.safe_dump(
        value, default_flow_style=True, sort_keys=False, allow_unicode=True, width=inf
    ).strip()


def _schema_text(schema: Schema, proposed: dict[str, Definition]) -> str:
    """Write a schema with a line for each name, which is shorter than `to_yaml`'s layout."""
    text = ""
    if schema.guideline:
        text = f"guideline: |\n{textwrap.indent(schema.guideline.strip(), '  ')}\n"
    text += f"labels:\n{_entries(schema.labels)}"
    if schema.categories:
        return f"{text}categories:\n{_entries(schema.categories)}"
    # People would spend hours on a poor proposal, so none counts until it is chosen.
    offered = _entries(proposed or _EXAMPLE, "  #")
    return f"{text}categories:  # To ask for one, remove its #.\n{offered}"


def _entries(definitions: dict[str, Definition], margin: str = "  ") -> str:
    lines = []
    for name, one in definitions.items():
        plain = yaml.safe_dump({name: one.description}, allow_unicode=True, width=inf)
        entry = _flow({name: to_builtins(one)})[1:-1] if one.examples else plain.strip()
        lines.append(entry.removesuffix(" ''") + "\n")
    return textwrap.indent("".join(lines), margin)
