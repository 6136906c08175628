"""`goldspan label`: weak supervision by rules, a bundled tagger or a language model."""

from functools import partial
from typing import TYPE_CHECKING, Any

import click

from goldspan.cli.labelling import labeller_options
from goldspan.cli.llm import llm_options, print_dry_run
from goldspan.cli.options import (
    input_options,
    inputs_argument,
    output_option,
    scheduler_option,
    schema_option,
    workers_option,
)
from goldspan.cli.output import json_option, print_written

if TYPE_CHECKING:
    from goldspan.rules import Labeller
    from goldspan.train.llm.source import LanguageModel


@click.command()
@inputs_argument
@output_option
@partial(labeller_options, optional=True)
@llm_options
@schema_option
@workers_option
@scheduler_option
@json_option
@input_options
def label(
    inputs: tuple[str, ...],
    out: str,
    labeller: "Labeller | None",
    llm: "LanguageModel | None",
    dry_run: bool,
    as_json: bool,
    **chosen: Any,
) -> None:
    """Label reviews with rules, the bundled tagger that suits them, or a language model.

    INPUT is a file, folder or glob of reviews: CSV, xlsx, JSONL, text and more. Without --rules,
    film reviews get the pack movie, other English reviews the tagger reviews, and those in other
    languages reviews-multilingual. To draft a pack of your own, see `rules new --from`.

    Text leaves this machine only with --llm, and goes only to --llm-url. The key, if the server
    needs one, is read from GOLDSPAN_LLM_KEY.
    """
    from goldspan.workflows.labelling.label import label as label_files

    if llm and labeller:
        raise click.UsageError("Give --llm or a pack's options, not both.")
    if llm and dry_run:
        print_dry_run(llm, inputs, chosen["options"], as_json)
        return
    summary = label_files(inputs, out, llm or labeller, progress=True, **chosen)
    print_written("Labelled", summary, out, as_json)


COMMANDS = [label]
