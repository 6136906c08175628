"""Loads annotators' answers from rounds, Label Studio exports and corpora."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from goldspan.annotate.answers import Answers
from goldspan.annotate.join import join_sources
from goldspan.annotate.loading.inputs import AnswerLoader
from goldspan.annotate.rounds.store import (
    DISPUTES,
    GUIDELINE,
    LOG,
    PLAN,
    SAMPLE,
    is_round,
)
from goldspan.corpora import GoldspanError, Inputs, ReadOptions, as_inputs, protect_inputs
from goldspan.corpora.files.inputs import input_names
from goldspan.corpora.files.locations import shown
from goldspan.corpora.files.sources import input_paths
from goldspan.corpora.options import DEFAULT_OPTIONS


def load_answers(inputs: Inputs, options: ReadOptions = DEFAULT_OPTIONS) -> Answers:
    """Join the inputs into one set of answers, with a record in `votes` for each.

    A corpus names its people in `annotator`, or else is one person's work, named after the file. A
    round gives what was last pulled: no server is asked.

    Args:
        inputs: Round folders, Label Studio exports, or corpora with `spans`, also in memory.
        options: How to read the inputs, such as which column holds the text.
    """
    parts = {Path(p).resolve() if isinstance(p, str) else id(p): p for p in as_inputs(inputs)}
    with _collector_paused():
        sources = AnswerLoader(options).load(parts.values())
        answers = join_sources(sources)
    if not answers.votes and (rounds := [one.path for one in sources if is_round(one.path)]):
        raise GoldspanError(
            f"{rounds[0]} holds no answers yet. `goldspan round pull {rounds[0]}` fetches them."
        )
    return answers


def require_answers(inputs: Inputs, options: ReadOptions) -> Answers:
    """Load the answers, and refuse inputs that hold none."""
    answers = load_answers(inputs := as_inputs(inputs), options)
    if not (answers.votes or answers.rulings):
        found = "".join(f" {note.capitalize()}: {n:,}." for note, n in answers.notes.items())
        if answers.sources:
            raise GoldspanError(
                f"{', '.join(answers.sources)}: these are a model's labels, and only people's "
                "answers count. `goldspan merge` joins models' labels. If people wrote them, say "
                "so with `goldspan convert --source human`."
            )
        raise GoldspanError(
            f"{', '.join(map(shown, input_names(inputs)))}: no answers.{found} Give a round after "
            "`goldspan round pull`, Label Studio exports, or records with `spans` and "
            "`annotator`. `agree` also takes a table with a column for each rater (--raters)."
        )
    return answers


def protect_answers(inputs: Inputs, out: str | Path) -> None:
    """Refuse an output that would replace an input. Other files may go in a round's folder."""
    for path in map(Path, input_paths(inputs)):
        own = [path / name for name in (PLAN, SAMPLE, LOG, DISPUTES, GUIDELINE)]
        protect_inputs(own if is_round(path) else path, out)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Pause garbage collection, which adds half the time while millions of objects are made."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
