"""Reads goldspan.yaml, the one file of a project that people edit."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field, to_builtins

from goldspan.annotate.rounds.team import read_team
from goldspan.corpora import GoldspanError, InputError, ReadOptions
from goldspan.corpora.files.yamlfile import YamlFile
from goldspan.corpora.schema import Schema, check_keys, load_schema, parse_schema
from goldspan.corpora.settings import NOTHING
from goldspan.train.bundled_models import BUNDLED_MODELS
from goldspan.train.settings import choose_settings

CONFIG, CONFIG_VERSION = "goldspan.yaml", 1

_Count = Annotated[int, Meta(ge=1)]
_SWITCHES = {"yes": "true", "on": "true", "no": "false", "off": "false"}


class Training(Struct, frozen=True, kw_only=True):
    """Says how a project trains its taggers."""

    preset: Literal["fast", "best"] | None = None
    start: str | None = field(default=None, name="from")
    settings: dict[str, str] = {}
    # How many reviews the source labels, for the tagger to learn from beside the gold.
    silver: Annotated[int, Meta(ge=0)] = 0
    # The time for learning from the unlabelled reviews.
    minutes: Annotated[float, Meta(ge=0)] = 0


class ProjectConfig(Struct, kw_only=True):
    """Holds the content of goldspan.yaml. Paths are relative to its folder."""

    version: int = CONFIG_VERSION
    inputs: Annotated[list[str], Meta(min_length=1)]
    read: ReadOptions = ReadOptions()
    source: list[str] = []
    examples: str | None = None
    team: list[str]
    # None if nobody settles disputes.
    supervisor: str | None = None
    overlap: _Count = 3
    round_size: _Count = 100
    test_size: _Count = 100
    links: bool = True
    offline: bool = False
    schema: Schema
    # The present name of each label or category that people have answered with under another.
    renamed: dict[str, str] = {}
    training: Training = Training()


def read_config(file: YamlFile) -> ProjectConfig:
    """Check a parsed goldspan.yaml, and raise an error at the line of its first mistake."""
    content, folder = file.content, file.path.parent
    if not isinstance(content, dict):
        raise file.error("expected keys such as `inputs:` and `team:`.")
    if (version := content.get("version", "1")) != str(CONFIG_VERSION):
        problem = f"the version is {version}, and this goldspan reads {CONFIG_VERSION}."
        raise file.error(f"{problem} Upgrade goldspan.", "version")
    _check_keys(file)
    for key in ("inputs", "source"):
        if isinstance(content.get(key), str):
            content[key] = [content[key]]
    for key in content.keys() & {"links", "offline"}:
        content[key] = _SWITCHES.get(word := str(content[key]).lower(), word)
    content["team"] = _names(file, "team")
    content["schema"] = to_builtins(_schema(file, folder))
    try:
        config = file.convert(ProjectConfig)
    except InputError:
        raise
    except GoldspanError as error:  # `ReadOptions` checks its own values.
        raise file.error(str(error), "read") from None
    config.source = [name for name in dict.fromkeys(config.source) if name != NOTHING]
    if config.supervisor == NOTHING or len(config.team) == 1:
        config.supervisor = None
    else:
        config.supervisor = _names(file, "supervisor")[0] if config.supervisor else config.team[0]
    for old, new in config.renamed.items():
        if new not in config.schema.labels | config.schema.categories:
            raise file.error(f"the schema has no label or category `{new}`.", "renamed", old)
    _check_training(file, config.training)
    return config


def _check_training(file: YamlFile, training: Training) -> None:
    """Refuse now what training would refuse only when people have done their work."""
    start = training.start
    if (
        start
        and start not in (NOTHING, *BUNDLED_MODELS)
        and not (file.path.parent / start).exists()
    ):
        raise file.error(f"there is no tagger {start}.", "training", "from")
    try:
        choose_settings(training.preset, None, training.settings)
    except GoldspanError as error:
        raise file.error(str(error), "training", "settings") from None


def _check_keys(file: YamlFile) -> None:
    check_keys(file.content, ProjectConfig.__struct_encode_fields__, file.error)
    for key, kind in (("read", ReadOptions), ("training", Training)):
        if isinstance(section := file.content.get(key), dict):
            check_keys(section, kind.__struct_encode_fields__, file.error, key)


def _names(file: YamlFile, key: str) -> list[str]:
    """Read people from a list, from a line with commas, or from the file that the line names."""
    given: Any = file.content.get(key)
    if isinstance(given, str) and given.endswith((".txt", ".csv")):
        given = read_team(file.path.parent / given)
    elif isinstance(given, str):
        given = [name for name in given.split(",") if name.strip()]
    if not (given and isinstance(given, list) and all(isinstance(name, str) for name in given)):
        raise file.error(f"`{key}` must list names or e-mail addresses, as in [ana, ben].", key)
    try:
        return without_domains(read_team(given))
    except GoldspanError as error:
        raise file.error(str(error), key) from None


def without_domains(people: list[str]) -> list[str]:
    """Cut each e-mail address at its @, since git takes the names. Accounts still match them."""
    names: dict[str, str] = {}
    for person in people:
        if (other := names.setdefault(person.partition("@")[0].casefold(), person)) != person:
            raise GoldspanError(
                f"{other} and {person} have the same name before the @, and a project stores no "
                "more of an address. Give one of them another name, which need not be an address."
            )
    return [person.partition("@")[0] or person for person in people]


def _schema(file: YamlFile, folder: Path) -> Schema:
    given = file.content.get("schema", {})
    if isinstance(given, str):
        schema = load_schema(folder / given)
    else:
        schema = parse_schema(given, partial(_schema_error, file))
    if not schema.labels:
        raise file.error("the schema needs `labels`, such as [Feature, Opinion].", "schema")
    return schema


def _schema_error(file: YamlFile, problem: str, *steps: str | int) -> InputError:
    return file.error(problem, "schema", *steps)
