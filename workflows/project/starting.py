"""Starts a project: looks at the reviews, and writes goldspan.yaml and .gitignore."""

import os
import textwrap
from collections.abc import Iterable
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml
from msgspec import Struct, structs, to_builtins

from goldspan.annotate.rounds.team import read_team
from goldspan.corpora import GoldspanError, Location, ReadOptions, Review, read_reviews
from goldspan.corpora.files.atomic import atomic_file, together
from goldspan.corpora.files.locations import local_path
from goldspan.corpora.files.outputs import check_output
from goldspan.corpora.notes import Tell, muted, note, telling, warn
from goldspan.corpora.options import DEFAULT_OPTIONS
from goldspan.corpora.results import Result
from goldspan.corpora.schema import Definition, Schema, SchemaLike, load_schema
from goldspan.corpora.settings import NOTHING
from goldspan.reports.wording import plural
from goldspan.syntax.language import ENGLISH
from goldspan.syntax.language_filter import main_languages
from goldspan.train.bundled_models import MOVIE, MULTILINGUAL, REVIEWS, REVIEWS_BEST
from goldspan.train.general_schema import GENERAL_SCHEMA
from goldspan.workflows.domain import choose_pack
from goldspan.workflows.sources import RULES_PREFIX, open_source

from .config import CONFIG, CONFIG_VERSION
from .folder import ANSWERS, CACHE, GOLD, HISTORY, MODELS, PREDICTIONS, ROUNDS, TAGGED, TASKS, TEST
from .reviews import distinct
from .sources import LLM_PREFIX, is_built_in

_FEWEST_REVIEWS = 8
# So much text shows the domain, the languages and the common aspects.
_SAMPLE_CHARACTERS = 200_000
# A round holds about so much text, within these numbers of reviews.
_ROUND_CHARACTERS, _SMALLEST_ROUND, _LARGEST_ROUND = 30_000, 50, 200
_SILVER = 1000

_CONFIG = """\
# A goldspan project. Edit this file, then run `goldspan next` here. Paths are relative to it.
version: {version}

# {found}
inputs: {inputs}
{read}

# What pre-labels: a bundled tagger, a path, llm:MODEL, none, or a list of these to merge.
source: {source}
{training}
# Names or e-mail addresses. The first settles disputes, unless you add `supervisor: NAME`.
team: {team}
round_size: {size}  # Reviews in each new round.
test_size: {size}  # Reviews that are answered blind and never trained on.
offline: {offline}  # With true, tasks go out as files, and no server is used.

# What people mark. Say in plain words what each label and category is, or delete it.
schema:
{schema}"""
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


class NewProject(Result, Struct):
    """Says what `init_project` found in the reviews, and what it wrote to the file `config`."""

    config: str
    reviews: int
    languages: list[str]
    source: list[str]
    labels: list[str]
    categories: list[str]
    team: list[str]


@telling
def init_project(
    folder: Location,
    files: Location | Iterable[Location],
    *,
    schema: SchemaLike | None = None,
    team: str | Iterable[str] = ("me",),
    source: str | Iterable[str] = (),
    offline: bool = False,
    options: ReadOptions = DEFAULT_OPTIONS,
    tell: Tell | None = None,
) -> NewProject:
    """Look at some reviews, and write a project for them, to edit and give to `advance_project`.

    Args:
        folder: The project's folder. It may exist, but must hold no project.
        files: The files, folders or globs with the reviews. They stay where they are.
        schema: The labels, categories and guideline, as `load_schema` takes them. By default the
            labels are the source's, and categories are proposed from English reviews.
        team: Names or e-mail addresses: a list, a string with commas, or a file with one a line.
        source: What pre-labels, or several to merge. By default the reviews decide, as for `tag`.
        offline: Whether tasks go out as files, with no server.
        options: How to read the inputs, such as which column holds the text.
        tell: A function that is given the notes.
    """
    folder, paths = local_path(folder), _paths(files)
    _check_new(folder, paths)
    is_one_name = isinstance(team, str) and not ("," in team or team.endswith((".txt", ".csv")))
    people = read_team([str(team)] if is_one_name and not Path(str(team)).exists() else team)
    given = None if schema is None else load_schema(schema)
    reviews = list(distinct(read_reviews(paths, options, keep_spans=False)))
    if len(reviews) < _FEWEST_REVIEWS:
        raise GoldspanError(
            f"A project needs {_FEWEST_REVIEWS} different reviews, and these are {len(reviews)}."
        )
    characters = sum(len(review.text) for review in reviews)
    sample = reviews[:: characters // _SAMPLE_CHARACTERS + 1]
    languages, suited = main_languages(sample) or [ENGLISH], _suited_tagger(sample)
    sources = ([source] if isinstance(source, str) else list(source)) or [suited]
    chosen = _complete(given or Schema(), sources[0])
    if given is None and suited != MULTILINGUAL:
        chosen = structs.replace(chosen, categories=_propose_categories(sample, suited))
    size = round(_ROUND_CHARACTERS * len(reviews) // characters, -1)
    about = {MOVIE: ", about films", REVIEWS: ", not mainly about films"}.get(suited, "")
    found = f"{plural(len(reviews), 'different review')}{about}. Language: {', '.join(languages)}."
    read = {k: v for k, v in structs.asdict(options).items() if v != getattr(DEFAULT_OPTIONS, k)}
    relative = [name if is_built_in(name) else _relative_source(name, folder) for name in sources]
    silver = (
        f"training: {{silver: {_SILVER}}}  # It labels so many more, to train on beside the gold.\n"
    )
    text = _CONFIG.format(
        version=CONFIG_VERSION,
        found=found,
        inputs=_flow([_relative(path, folder) for path in paths]),
        read=f"read: {_flow(read)}" if read else "# read: {text_column: body, language: en}",
        source=_flow(relative),
        training=silver * any(name.startswith(LLM_PREFIX) for name in sources),
        team=_flow(people),
        size=min(max(size, _SMALLEST_ROUND), _LARGEST_ROUND, len(reviews) // 4),
        offline=str(offline).lower(),
        schema=textwrap.indent(_schema_text(chosen), "  "),
    )
    _write(folder, text)
    note(f"Found {found}")
    if any(_relative(path, folder).startswith("../") for path in paths):
        note("The reviews lie outside the project, so git will hold only those that are in rounds.")
    names = list(chosen.labels), list(chosen.categories)
    return NewProject(str(folder / CONFIG), len(reviews), languages, relative, *names, people)


def _paths(files: Location | Iterable[Location]) -> list[Path]:
    given = [files] if isinstance(files, str | os.PathLike) else list(files)
    if (
        hasattr(files, "columns")
        or not given
        or any(not isinstance(one, str | os.PathLike) or one == "-" for one in given)
    ):
        raise GoldspanError(
            "A project reads its reviews again later. Save them, and name the file."
        )
    return list(map(local_path, given))


def _check_new(folder: Path, inputs: list[Path]) -> None:
    if (folder / CONFIG).exists():
        raise GoldspanError(f"{folder} is a project already. Edit {CONFIG}, or name a new folder.")
    for name in (ROUNDS, MODELS, PREDICTIONS, TASKS, ANSWERS, GOLD, TEST, TAGGED, HISTORY):
        if (folder / name).exists():
            raise GoldspanError(
                f"{folder} holds {name}, which a project writes. Name a new folder."
            )
    check_output(inputs, folder / GOLD)


def _suited_tagger(sample: list[Review]) -> str:
    from goldspan.train.tagger.examples import Corpus
    from goldspan.train.tagger.start import is_english

    if not is_english(Corpus(sample)):
        return MULTILINGUAL
    return MOVIE if choose_pack(review.text for review in sample) == MOVIE else REVIEWS


def _complete(schema: Schema, source: str) -> Schema:
    """Give a schema without labels those of the source, and its guideline if it has none."""
    own = GENERAL_SCHEMA
    if source not in (REVIEWS, REVIEWS_BEST, MULTILINGUAL, NOTHING) and not source.startswith(
        LLM_PREFIX
    ):
        opened = open_source(source)
        guideline = opened.rule_pack.guideline if opened.rule_pack else ""
        own = opened.schema or Schema(
            guideline=guideline, labels=dict.fromkeys(opened.labels, Definition())
        )
    if schema.labels:
        return schema
    return structs.replace(schema, labels=own.labels, guideline=schema.guideline or own.guideline)


def _propose_categories(sample: list[Review], tagger: str) -> dict[str, Definition]:
    from goldspan.workflows.ensure_tagged import Tagging
    from goldspan.workflows.tagging.aspects import summarise_aspects

    with TemporaryDirectory() as scratch, muted():
        path = Path(scratch, "schema.yaml")
        try:
            summarise_aspects(sample, tagging=Tagging(model=tagger, workers=1), save_schema=path)
        except GoldspanError as error:
            warn(f"No categories are proposed. {error}")
            return {}
        return load_schema(path).categories


def _relative(path: Location, folder: Path) -> str:
    return Path(os.path.relpath(Path(path).resolve(), folder.resolve())).as_posix()


def _relative_source(name: str, folder: Path) -> str:
    if not Path(bare := name.removeprefix(RULES_PREFIX)).exists():
        raise GoldspanError(f"There is no source {bare}.")
    path = _relative(bare, folder)
    return f"./{path}" if is_built_in(path) else path


def _flow(value: Any) -> str:
    return yaml.safe_dump(
        value, default_flow_style=True, sort_keys=False, allow_unicode=True, width=inf
    ).strip()


def _schema_text(schema: Schema) -> str:
    """Write a schema with a line for each name, which is shorter than `to_yaml`'s layout."""
    lines = []
    if schema.guideline:
        lines += ["guideline: |", textwrap.indent(schema.guideline.strip(), "  ")]
    for section, definitions in (("labels", schema.labels), ("categories", schema.categories)):
        lines += [f"{section}:"] if definitions else [f"# {section}: {{price: what it costs}}"]
        for name, one in definitions.items():
            plain = yaml.safe_dump({name: one.description}, allow_unicode=True, width=inf)
            entry = _flow({name: to_builtins(one)})[1:-1] if one.examples else plain.strip()
            lines.append(textwrap.indent(entry.removesuffix(" ''"), "  "))
    return "\n".join(lines) + "\n"


def _write(folder: Path, config: str) -> None:
    ignore = folder / ".gitignore"
    earlier = ignore.read_bytes().rstrip() + b"\n\n" if ignore.exists() else b""
    with together():
        with atomic_file(ignore) as draft:
            draft.write_bytes(earlier + _IGNORED.encode())
        with atomic_file(folder / CONFIG) as draft:
            draft.write_text(config, encoding="utf-8")
