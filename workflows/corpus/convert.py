"""Converts a corpus to another format, and scores one corpus against another."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from goldspan.corpora import (
    CorpusScores,
    GoldspanError,
    Inputs,
    ReadOptions,
    as_inputs,
    read_reviews,
    score_reviews,
)
from goldspan.corpora.files.inputs import InMemory, input_names, is_pandas
from goldspan.corpora.files.locations import shown
from goldspan.corpora.files.outputs import guarded
from goldspan.corpora.files.sources import input_paths, open_sources
from goldspan.corpora.marked import read_joined
from goldspan.corpora.one_answer import refuse_several_answers
from goldspan.corpora.options import DEFAULT_OPTIONS
from goldspan.corpora.provenance import find_silver, warn_of_silver, with_source
from goldspan.corpora.readers.detect import is_own_output

if TYPE_CHECKING:
    from goldspan.workflows.runtime.write import WriteSummary


def convert(
    inputs: Inputs,
    out: str | Path,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    source: str | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> "WriteSummary":
    """Write the reviews of `inputs`, with their spans, in the format of `out`.

    The extension of `out` picks the format. `options` says how to read the files, `workers` is the
    number of processes (by default one for each core), and `progress` draws a bar.

    `source` says what made the spans that name nothing: a model, which makes them silver, or
    "human".
    """
    from goldspan.workflows.runtime.write import write_corpus

    reviews = read_joined(guarded(inputs, out), options)
    named = with_source(reviews, source) if source else reviews
    return write_corpus(named, out, workers=workers, progress=progress)


def score(gold: Inputs, predicted: Inputs, options: ReadOptions = DEFAULT_OPTIONS) -> CorpusScores:
    """Score the reviews in `predicted` against those in `gold`, matching reviews by id.

    Spans are always scored, and polarity and links where the gold has them.
    `options` describe the gold, and the predictions too unless goldspan wrote them.
    """
    gold, predicted = as_inputs(gold), as_inputs(predicted)
    if "-" in gold and "-" in predicted:
        raise GoldspanError("only one of the gold and the predictions can come from stdin.")
    gold_name, predicted_name = (", ".join(map(shown, input_names(p))) for p in (gold, predicted))
    predictions = read_reviews(predicted, options_for(predicted, options))
    wanted = list(read_reviews(gold, options))
    scores = score_reviews(wanted, refuse_several_answers(predictions, predicted_name))
    if not scores.reviews:
        raise GoldspanError(f"{gold_name} has no labelled review. The gold comes first.")
    if scores.unpredicted == scores.reviews:
        cause = "shares no id with" if scores.without_gold else "has no labelled review of"
        raise GoldspanError(
            f"{predicted_name} {cause} {gold_name}. Predict from the gold file itself."
        )
    warn_of_silver(sum(find_silver([review for review in wanted if review.spans is not None])))
    return scores


def options_for(inputs: list[Any], options: ReadOptions) -> ReadOptions:
    """Return `options`, which may be meant for another input, unless goldspan wrote `inputs`."""
    # A pipe cannot be looked at twice, and what is piped in is most likely goldspan's.
    files = (path for path in input_paths(inputs) if Path(path).is_file())
    ours = all(is_own_output(source) for path in files for source in open_sources(path, "utf-8"))
    held = (each.data for each in inputs if isinstance(each, InMemory))
    ours = ours and all(is_pandas(data) and "v" in data for data in held)
    return ReadOptions(language=options.language) if ours else options
