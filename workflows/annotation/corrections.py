"""Writes a corpus again, with a round's corrections."""

from pathlib import Path

from goldspan.annotate.curation.corrections import Corrections, correct
from goldspan.annotate.curation.merge import curate_answers
from goldspan.annotate.curation.pseudonyms import Pseudonyms
from goldspan.annotate.rounds.store import Round
from goldspan.corpora import (
    GoldspanError,
    Inputs,
    ReadOptions,
    output_format,
    read_reviews,
)
from goldspan.corpora.files.outputs import guarded
from goldspan.corpora.notes import warn_counts
from goldspan.corpora.options import DEFAULT_OPTIONS
from goldspan.workflows.answers import load_answers, protect_answers
from goldspan.workflows.runtime.write import write_corpus


def apply_round(
    folder: str | Path,
    inputs: Inputs,
    out: str | Path,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    auto: bool = False,
) -> Corrections:
    """Write a corpus again, in order, with a round's settled answers in place of its spans.

    Args:
        folder: The round's folder. It gives what was last pulled.
        inputs: The corpus that the round's reviews came from.
        out: The corrected corpus to write.
        options: How to read the inputs, such as which column holds the text.
        auto: Whether doubtful reviews are settled too, as in `curate`.
    """
    round_ = Round(folder)
    protect_answers(folder, out)
    inputs = guarded(inputs, out)
    output_format(out)
    corpus = list(read_reviews(inputs, options))
    answers = load_answers(folder)
    counts = correct(corpus, round_, curate_answers(answers, auto=auto))
    Pseudonyms(answers).apply(corpus)
    if counts.not_in_corpus == len(round_.sample):
        raise GoldspanError(
            f"The corpus holds none of the reviews of {folder}. Name the one that they came from."
        )
    warn_counts(write_corpus(corpus, out).notes)
    return counts
