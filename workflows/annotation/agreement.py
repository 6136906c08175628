"""Measures inter-annotator agreement in files of answers."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from goldspan.annotate.agreement.count_table import read_counts
from goldspan.annotate.agreement.rater_table import NoRatersError, read_raters
from goldspan.annotate.agreement.report import (
    Agreement,
    TableAgreement,
    measure_agreement,
    measure_table,
)
from goldspan.corpora import GoldspanError, Inputs, ReadOptions, as_inputs
from goldspan.corpora.files.inputs import InMemory, input_names, input_paths, is_frame
from goldspan.corpora.files.sources import open_sources
from goldspan.corpora.options import DEFAULT_OPTIONS
from goldspan.corpora.readers.detect import detect_format
from goldspan.corpora.readers.label_studio.layout import is_export
from goldspan.reports.agreement import write_agreement_page
from goldspan.reports.wording import describe_inputs
from goldspan.workflows.answers import protect_answers, require_answers


def agree(
    inputs: Inputs,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    raters: Sequence[str] = (),
    html: str | Path | None = None,
    seed: int = 0,
) -> Agreement | TableAgreement:
    """Measure inter-annotator agreement, and say whether the answers are fit to train on.

    Args:
        inputs: Round folders, Label Studio exports, or corpora with `spans`. A single table with a
            column for each rater gives a `TableAgreement`.
        options: How to read the inputs, such as which column holds the text.
        raters: The names of such a table's rater columns. By default they are detected.
        html: Where to write the report as a page, if anywhere.
        seed: The seed of the bootstrap that gives the intervals.
    """
    inputs = as_inputs(inputs)
    if html:
        protect_answers(inputs, html)
    answers = None
    agreement: Agreement | TableAgreement | None
    if not (agreement := _agree_on_raters(inputs, options, raters, seed)):
        answers = require_answers(inputs, options)
        agreement = measure_agreement(answers, seed=seed)
    if html:
        write_agreement_page(agreement, html, describe_inputs(input_paths(inputs)), answers)
    return agreement


def agree_on_counts(
    table: Inputs,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    html: str | Path | None = None,
    seed: int = 0,
) -> TableAgreement:
    """Measure agreement in a table of how many people put each item in each category.

    Args:
        table: A DataFrame, or a CSV, TSV, xlsx or Parquet file, with a row for each item and a
            column for each category.
        options: How to read the table. `id_column` names the column of the items' ids.
        html: Where to write the report as a page, if anywhere.
        seed: The seed of the bootstrap that gives the intervals.
    """
    if html:
        protect_answers(table, html)
    agreement = measure_table(*read_counts(as_inputs(table)[0], options), seed=seed)
    if html:
        write_agreement_page(agreement, html, describe_inputs(input_names(table)))
    return agreement


def _agree_on_raters(
    paths: list[str | InMemory], options: ReadOptions, raters: Sequence[str], seed: int
) -> TableAgreement | None:
    """Return None unless the input is a table with a column for each rater."""
    if raters and len(paths) > 1:
        raise GoldspanError("--raters takes one table.")
    if raters or (len(paths) == 1 and _is_table(paths[0], options)):
        with suppress(NoRatersError):
            counts, categories, names = read_raters(paths[0], options, raters)
            agreement = measure_table(counts, categories, seed=seed)
            agreement.annotators = len(names)
            return agreement
    return None


def _is_table(path: str | InMemory, options: ReadOptions) -> bool:
    """Tell whether the path is a plain table. A pipe never is, since it cannot be read twice."""
    if isinstance(path, InMemory):
        return is_frame(path) and {"v", "spans", "annotation_id"}.isdisjoint(path.data.columns)
    if not Path(path).is_file():
        return False
    for source in open_sources(path, options.encoding):
        tabular = detect_format(source, options).name in ("csv", "tsv", "xlsx", "parquet")
        return tabular and source.member is None and not is_export(source, options)
    return False
