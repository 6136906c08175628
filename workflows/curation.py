"""Turns files of answers into one curated corpus."""

from pathlib import Path

from ..annotate.answers import Answers
from ..annotate.curation import Curation, curate_answers
from ..annotate.round_folder import DISPUTES, GUIDELINE, LEDGER, PLAN, SAMPLE, is_round
from ..corpora import GoldspanError, Inputs, ReadOptions, output_format, protect_inputs
from ..corpora.options import DEFAULT_OPTIONS
from ..corpora.sources import input_paths
from .answers import load_answers
from .workers import write_corpus


def curate(
    inputs: Inputs,
    out: str | Path,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    auto: bool = False,
    doubtful: str | Path | None = None,
) -> Curation:
    """Write the settled reviews to `out`, and the ones held out to `doubtful` if that is given."""
    for path in filter(None, (out, doubtful)):
        protect_answers(inputs, path)
        output_format(path)
    if doubtful and Path(doubtful).resolve() == Path(out).resolve():
        raise GoldspanError(f"{out} cannot take both the gold and the doubtful reviews.")
    curation = curate_answers(require_answers(inputs, options), auto=auto)
    write_corpus(curation.gold, out)
    if doubtful:
        write_corpus(curation.doubtful, doubtful)
    return curation


def require_answers(inputs: Inputs, options: ReadOptions) -> Answers:
    answers = load_answers(inputs, options)
    if not (answers.votes or answers.rulings):
        found = "".join(f" {note.capitalize()}: {n:,}." for note, n in answers.notes.items())
        raise GoldspanError(
            f"{', '.join(input_paths(inputs))}: no answers.{found} Give a round after `goldspan "
            "round pull`, Label Studio exports, or records with `spans` and `annotator`."
        )
    return answers


def protect_answers(inputs: Inputs, out: str | Path) -> None:
    """A round reads only its own files, so a report or a corpus may be kept in its folder."""
    for path in map(Path, input_paths(inputs)):
        own = [path / name for name in (PLAN, SAMPLE, LEDGER, DISPUTES, GUIDELINE)]
        protect_inputs(own if is_round(path) else path, out)
