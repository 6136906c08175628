"""The arguments and options that commands share."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import click

from goldspan.corpora.options import ReadOptions
from goldspan.corpora.readers.formats import INPUT_FORMATS

Command = Callable[..., Any]

corpora_argument = click.argument(
    "corpora", nargs=-1, required=True, metavar="CORPUS...", type=click.Path(allow_dash=True)
)
inputs_argument = click.argument(
    "inputs", nargs=-1, required=True, metavar="INPUT...", type=click.Path(allow_dash=True)
)
output_option = click.option(
    "-o",
    "--output",
    "out",
    required=True,
    metavar="OUT",
    type=click.Path(allow_dash=True),
    help="Where to write: .jsonl, .json, .conll, .spacy, .parquet, .csv, .hf.jsonl or - (stdout).",
)
workers_option = click.option(
    "--workers",
    type=click.IntRange(min=1),
    metavar="N",
    help="Processes to use.  [default: all cores]",
)
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on the Dask cluster with this scheduler."
)
device_option = click.option(
    "--device",
    default="auto",
    show_default=True,
    metavar="NAME",
    help="auto, cpu, cuda, cuda:N or mps.",
)
schema_option = click.option(
    "--schema",
    metavar="FILE",
    type=click.Path(),
    help="A YAML file with your labels, aspect categories and guideline.",
)
seed_option = click.option(
    "--seed",
    type=click.IntRange(0, 2**31),
    default=0,
    show_default=True,
    metavar="N",
    help="Decides whatever is random, so that a run can be repeated.",
)


def together(options: Sequence[Callable[[Command], Command]]) -> Callable[[Command], Command]:
    """Combine several options into one decorator. --help lists them in this order."""

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def set_option(meaning: str) -> Callable[[Command], Command]:
    """Add --set NAME=VALUE, passed on as the mapping `changes`."""

    def parse(context: click.Context, _: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
        for pair in pairs:
            if "=" not in pair:
                raise click.BadParameter(f"{pair!r} is not NAME=VALUE.")
        return {name.strip(): value.strip() for name, value in (p.split("=", 1) for p in pairs)}

    return click.option(
        "--set",
        "changes",
        multiple=True,
        metavar="NAME=VALUE",
        callback=parse,
        help=f"{meaning} Repeatable.",
    )


_COLUMNS = {
    "text": "the review",
    "id": "the review's id",
    "user": "who wrote it",
    "item": "the id of what it reviews",
    "rating": "the rating",
    "time": "when it was written",
    "title": "the name of what it reviews",
}
_INPUT_OPTIONS = [
    click.option(
        "--format",
        type=click.Choice(INPUT_FORMATS, case_sensitive=False),
        metavar="NAME",
        help=f"The input's format, if it is not recognised: {', '.join(INPUT_FORMATS)}.",
    ),
    click.option("--encoding", metavar="NAME", help="The input's encoding.  [default: utf-8]"),
    *(
        click.option(f"--{field}-column", metavar="NAME", help=f"The column that holds {meaning}.")
        for field, meaning in _COLUMNS.items()
    ),
    click.option(
        "--tag-column",
        type=click.IntRange(min=1),
        metavar="N",
        help="The CoNLL column that holds the tags, counted from 1.",
    ),
    click.option(
        "--language", metavar="CODE", help="The reviews' language, such as en.  [default: detected]"
    ),
    click.option(
        "--label-names",
        metavar="A,B,...",
        help="The names of tags or polarities that the input gives as numbers, from 0 upwards.",
    ),
    click.option(
        "--sheet", metavar="NAME", help="The sheet of a workbook, or the list of a JSON object."
    ),
]


def input_options(command: Command) -> Command:
    """Add --format, --encoding and the column options, passed on as one `options` argument."""

    @wraps(command)
    def with_options(*arguments: Any, **values: Any) -> Any:
        given = {name: values.pop(name, None) for name in ReadOptions.__struct_fields__}
        options = ReadOptions(**{name: value for name, value in given.items() if value is not None})
        return command(*arguments, options=options, **values)

    return together(_INPUT_OPTIONS)(with_options)
