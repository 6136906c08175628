"""label."""

from typing import TYPE_CHECKING

import click

from ...corpora import ReadOptions
from ..labelling import labeller_options
from ..options import input_options, inputs_argument, output_option, workers_option
from ..output import json_option, print_written

if TYPE_CHECKING:
    from ...rules import Labeller


@click.command()
@inputs_argument
@output_option
@labeller_options
@workers_option
@json_option
@input_options
def label(
    inputs: tuple[str, ...],
    out: str,
    labeller: "Labeller",
    workers: int | None,
    as_json: bool,
    options: ReadOptions,
) -> None:
    """Label reviews with rules."""
    from ...workflows.label import label as label_files

    summary = label_files(inputs, out, labeller, options=options, workers=workers, progress=True)
    print_written("Labelled", summary, out, as_json)


COMMANDS = [label]
