"""The `goldspan` command: finds the subcommands, and turns failures into exit codes."""

import pkgutil
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import click

from goldspan.corpora.errors import GoldspanError
from goldspan.corpora.files.inputs import ResolvedInputs
from goldspan.reports.terminal import printable

from . import commands
from .output import printing_notes


@contextmanager
def one_line() -> Iterator[None]:
    """Turn the failures that a user can fix into one-line errors, made safe for a terminal."""
    try:
        yield
    except GoldspanError as error:
        raise click.ClickException(printable(str(error))) from error
    except OSError as error:
        raise click.ClickException(printable(_describe(error))) from error
    except MemoryError as error:
        raise click.ClickException("Out of memory. Try less input or fewer --workers.") from error
    except KeyboardInterrupt as error:
        raise click.Abort from error


def _describe(error: OSError) -> str:
    from tempfile import tempdir

    from goldspan.corpora.files.atomic import NO_ROOM

    reason = f"{error.strerror or error}".rstrip(".")
    if error.filename:
        return f"{error.filename}: {reason}."
    if error.errno in NO_ROOM:  # Outputs and stdout name themselves.
        return f"{reason} for a cache or a temporary file in {tempdir or 'TMPDIR'}."
    return f"{reason}."


# The commands in the order in which a project meets them. Any other is listed last.
_STAGES = {
    "Run a project": ("init", "next", "status"),
    "Label with rules and models": ("label", "merge", "rules", "catalog", "show"),
    "Have people validate": ("studio", "round", "agree", "curate"),
    "Train and tag": ("train", "tag", "evaluate", "curve", "ablate", "tune"),
    "Summarise and recommend": ("aspects", "sentiment", "recommend"),
    "Work on corpora": ("convert", "split", "check", "score"),
}


def _refuse_repeats(command: click.Command, ctx: click.Context, args: list[str]) -> None:
    """Refuse a second file, pack or model for one option: click would drop the first in silence."""
    while isinstance(command, click.Group) and args and args[0] in command.commands:
        command = command.commands[args.pop(0)]
    try:
        given = Counter(command.make_parser(click.Context(command, ctx)).parse_args(args)[2])
    except click.UsageError:
        return  # The command itself says what is wrong.
    for option, count in given.items():
        names_one = isinstance(option.type, click.Path) or option.metavar in ("PACK", "MODEL")
        if count > 1 and names_one and not option.multiple:
            raise click.UsageError(
                f"{option.opts[-1]} is given {count} times, and takes one value."
            )


class _Goldspan(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        others = sorted(set(self.commands).difference(*_STAGES.values()))
        width = max(map(len, self.commands))
        for stage, names in {**_STAGES, "Other": others}.items():
            with formatter.section(stage):
                formatter.write_dl(
                    (name.ljust(width), self.commands[name].get_short_help_str(limit=200))
                    for name in names
                )

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        _refuse_repeats(self, ctx, list(args))
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with one_line(), printing_notes():
            return super().invoke(ctx)


@click.group(cls=_Goldspan, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="goldspan")
def main() -> None:
    """From unlabelled reviews to a validated span corpus, a tagger and recommendations.

    Start with `goldspan init DIR --from reviews.csv`, or with any one stage. Every command takes
    --help.
    """


def _mark_paths(command: click.Command) -> None:
    """Pass lists of paths on as such, so that a misspelt one is never taken for a review's text."""
    for each in command.commands.values() if isinstance(command, click.Group) else ():
        _mark_paths(each)
    for option in command.params:
        several = option.multiple or option.nargs == -1
        if several and isinstance(option.type, click.Path) and not option.callback:
            option.callback = lambda context, option, paths: ResolvedInputs(paths)


for _module in pkgutil.iter_modules(commands.__path__):
    for _command in import_module(f"{commands.__name__}.{_module.name}").COMMANDS:
        main.add_command(_command)
_mark_paths(main)
