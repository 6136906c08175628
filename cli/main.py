"""The `goldspan` command: finds the subcommands, and turns failures into exit codes."""

import errno
import pkgutil
from importlib import import_module
from typing import Any

import click

from ..corpora.errors import GoldspanError
from . import commands


class _Goldspan(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except GoldspanError as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            if error.errno == errno.EPIPE:
                raise  # click ends quietly on a closed pipe.
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}") from error


@click.group(cls=_Goldspan, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="goldspan")
def main() -> None:
    """From unlabelled reviews to a validated span corpus and a tagger."""


for _module in pkgutil.iter_modules(commands.__path__):
    for _command in import_module(f"{commands.__name__}.{_module.name}").COMMANDS:
        main.add_command(_command)
