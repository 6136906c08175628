"""Starts a project: looks at the reviews, and writes goldspan.yaml and .gitignore."""

import os
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct, structs

from goldspan.annotate.rounds.team import read_team
from goldspan.corpora import GoldspanError, Location, ReadOptions, Review, read_reviews
from goldspan.corpora.files.locations import local_path
from goldspan.corpora.files.outputs import check_output
from goldspan.corpora.notes import Tell, muted, note, telling, warn
from goldspan.corpora.options import DEFAULT_OPTIONS
from goldspan.corpora.provenance import LLM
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

from .config import CONFIG, ProjectConfig, Training, without_domains
from .folder import ANSWERS, GOLD, HISTORY, MODELS, PREDICTIONS, ROUNDS, TAGGED, TASKS, TEST
from .reviews import distinct
from .sources import is_built_in
from .template import write_project

_FEWEST_REVIEWS = 8
# So much text shows the domain, the languages and the common aspects.
_SAMPLE_CHARACTERS = 200_000
# A round holds about so much text, within these numbers of reviews.
_ROUND_CHARACTERS, _SMALLEST_ROUND, _LARGEST_ROUND = 30_000, 50, 200
_SILVER = 1000


class NewProject(Result, Struct):
    """Says what `init_project` found in the reviews, and what it wrote to the file `config`."""

    config: str
    reviews: int
    languages: list[str]
    source: list[str]
    labels: list[str]
    categories: list[str]
    # Categories that the file holds as comments, to be chosen from.
    proposed: list[str]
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
            labels are the source's, and categories are proposed from English reviews, in comments.
        team: Names or e-mail addresses: a list, a string with commas, or a file with one a line.
            Of an address, only the part before the @ is stored.
        source: What pre-labels, or several to merge. By default the reviews decide, as for `tag`.
        offline: Whether tasks go out as files, with no server.
        options: How to read the inputs, such as which column holds the text.
        tell: A function that is given the notes.
    """
    folder, paths = local_path(folder), _paths(files)
    _check_new(folder, paths)
    is_one_name = isinstance(team, str) and not ("," in team or team.endswith((".txt", ".csv")))
    people = read_team([str(team)] if is_one_name and not Path(str(team)).exists() else team)
    people = without_domains(people)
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
    proposes = given is None and suited != MULTILINGUAL
    proposed = _propose_categories(sample, suited) if proposes else {}
    size = round(_ROUND_CHARACTERS * len(reviews) // characters, -1)
    size = min(max(size, _SMALLEST_ROUND), _LARGEST_ROUND, len(reviews) // 4)
    about = {MOVIE: ", about films", REVIEWS: ", not mainly about films"}.get(suited, "")
    found = f"{plural(len(reviews), 'different review')}{about}. Language: {', '.join(languages)}."
    config = ProjectConfig(
        inputs=[_relative(path, folder) for path in paths],
        read=options,
        source=[name if is_built_in(name) else _relative_source(name, folder) for name in sources],
        team=people,
        round_size=size,
        test_size=size,
        offline=offline,
        schema=chosen,
        training=Training(silver=_SILVER * any(name.startswith(LLM) for name in sources)),
    )
    write_project(folder, config, found, proposed)
    note(f"Found {found}")
    if any(path.startswith("../") for path in config.inputs):
        note("The reviews lie outside the project, so git will hold only those that are in rounds.")
    names = list(chosen.labels), list(chosen.categories), list(proposed)
    return NewProject(str(folder / CONFIG), len(reviews), languages, config.source, *names, people)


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
    if source not in (REVIEWS, REVIEWS_BEST, MULTILINGUAL, NOTHING) and not source.startswith(LLM):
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
    return Path(
        os.path.relpath(Path(path).parent.resolve() / Path(path).name, folder.resolve())
    ).as_posix()


def _relative_source(name: str, folder: Path) -> str:
    if not Path(bare := name.removeprefix(RULES_PREFIX)).exists():
        raise GoldspanError(f"There is no source {bare}.")
    path = _relative(bare, folder)
    return f"./{path}" if is_built_in(path) else path
