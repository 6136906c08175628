"""Defines `goldspan merge`, which makes one silver corpus of several."""

import click

from goldspan.cli.options import input_options, inputs_argument, output_option
from goldspan.cli.output import check_stdout, json_option, note, place, print_json
from goldspan.corpora.options import ReadOptions
from goldspan.reports.terminal import format_table
from goldspan.reports.wording import plural


@click.command()
@inputs_argument
@output_option
@click.option(
    "--gold",
    multiple=True,
    metavar="CORPUS",
    type=click.Path(),
    help="People's answers to some of the reviews, which show how far to trust each source.",
)
@json_option
@input_options
def merge(
    inputs: tuple[str, ...], options: ReadOptions, out: str, gold: tuple[str, ...], as_json: bool
) -> None:
    """Merge the labels of rules, taggers and language models into one silver corpus.

    Each INPUT is what one source made of the same reviews, as `label` or `tag` wrote it.
    """
    check_stdout(out, as_json)
    from goldspan.workflows.labelling.merge import merge

    result = merge(inputs, out, gold=gold or None, options=options)
    counts = {"reviews": len(result.reviews), "disputed": result.disputed, "gold": result.gold}
    if as_json:
        print_json(counts | {"sources": result.sources})
        return
    header = ("source, the best first", "reviews", "spans", "kept", "coverage", "F1 on the gold")
    width = len(header) - (not gold)
    rows = ((s.name, s.reviews, s.spans, s.kept, s.coverage, s.gold_f1) for s in result.sources)
    note(*format_table(header[:width], (row[:width] for row in rows)).splitlines())
    note(
        f"Merged {plural(len(result.reviews), 'review')}, to {place(out)}. The sources differ on "
        f"{result.disputed:,}, and `goldspan round open` on this file sends people those.",
        f"Confidence was fitted to {plural(result.gold, 'gold review')}."
        if gold
        else "Confidence rests on the sources' agreement alone. --gold corrects it.",
    )


COMMANDS = [merge]
