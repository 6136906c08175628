"""Improves a pack from people's corrections."""

import os
from collections import Counter
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct, structs

from goldspan.annotate.curation.merge import curate_answers
from goldspan.corpora import (
    GoldspanError,
    Inputs,
    ReadOptions,
    Review,
    as_inputs,
    protect_inputs,
    read_reviews,
)
from goldspan.corpora.files.atomic import atomic_file
from goldspan.corpora.files.locations import local_path
from goldspan.corpora.ids import text_key
from goldspan.corpora.options import DEFAULT_OPTIONS
from goldspan.corpora.results import Result, frame_of
from goldspan.reports.wording import plural
from goldspan.rules import Labeller
from goldspan.rules.mining.extension import Extension
from goldspan.rules.mining.quoting import scalar
from goldspan.rules.mining.samples import FEWEST_REVIEWS, first_texts
from goldspan.rules.mining.table import make_tables
from goldspan.rules.mining.validation import FOLDS, validate
from goldspan.rules.pack.paths import reference_to
from goldspan.rules.spans.adapting import ADAPT_REVIEWS
from goldspan.train.embeddings.vectors import BUNDLED_VECTORS, WordVectors
from goldspan.workflows.answers import protect_answers, require_answers
from goldspan.workflows.domain import pack_for
from goldspan.workflows.runtime.progress import progress_bar

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_CORRECTED_CHARACTERS = 3_000_000
RAW_CHARACTERS = 1_000_000


class LabelGain(Struct):
    """Gives a label's exact-span F1 on the corrected reviews, each held out from the mining."""

    label: str
    spans: int
    before: float
    after: float


class SuggestionGain(Struct):
    """Gives one suggestion's name in the new pack, and its effect on held-out reviews."""

    name: str
    label: str
    kind: str
    # What the label's held-out F1 loses without it, and the errors that it mends and makes.
    gain: float
    mended: int
    broken: int


class Suggestions(Result, Struct):
    """Reports what `suggest_rules` read, and what it suggested."""

    reviews: int
    raw_reviews: int
    labels: list[LabelGain]
    suggestions: list[SuggestionGain]
    notes: dict[str, int]

    def to_frame(self) -> "DataFrame":
        """Return a row for each suggestion."""
        return frame_of(SuggestionGain, self.suggestions)


def suggest_rules(
    inputs: Inputs,
    out: str | PathLike[str],
    rules: str | Path | None = None,
    *,
    unlabelled: Inputs | None = None,
    options: ReadOptions = DEFAULT_OPTIONS,
    progress: bool = False,
) -> Suggestions:
    """Mine corrections for better rules, and write them to the new YAML file `out`.

    `inputs` are a round, exports or a gold corpus. The new pack extends `rules`, which by default
    is `movie` if they mark Movie, and else `generic`. `unlabelled` gives raw reviews, in which to
    find words like the corrected ones. `options` say how to read those if there are any, and else
    the `inputs`. `progress` shows a progress bar.
    """
    target = local_path(out)
    if target.suffix.lower() not in (".yaml", ".yml"):
        raise GoldspanError(f"{target}: a pack is a YAML file. Name one such as mine.yaml.")
    _refuse_existing(target)
    inputs, unlabelled = as_inputs(inputs), as_inputs(() if unlabelled is None else unlabelled)
    protect_answers(inputs, target)
    notes: Counter[str] = Counter()
    corrected = _corrected(inputs, DEFAULT_OPTIONS if unlabelled else options, notes)
    rules = rules or pack_for(label for review in corrected for label in review.marked or ())
    labeller = Labeller(rules)
    raw: list[Review] = []
    if unlabelled:
        protect_inputs(unlabelled, target)
        reviews = read_reviews(unlabelled, options, keep_spans=False, notes=notes)
        # A corrected review must not come back as a raw one while it is held out.
        raw = first_texts(reviews, RAW_CHARACTERS, ADAPT_REVIEWS, without=corrected)

    with progress_bar("Mining", 100, show=progress) as advance:
        shard, tables = make_tables(labeller.adapted(corrected + raw)[0], corrected + raw)
        known = WordVectors.load(BUNDLED_VECTORS)
        vectors = known.take(known.find(shard.forms)).astype(float) / np.sqrt(known.width)
        result = validate(shard, tables, vectors, lambda share: advance(100 * share))
    labels = [
        LabelGain(label, score.gold, score.f1, result.after[label].f1)
        for label, score in result.before.items()
    ]
    extension = Extension(labeller.pack, shard.tokens, tables, result.kept)
    text = extension.text(reference_to(rules, target), _heading(labels, len(corrected), len(raw)))
    with atomic_file(target) as draft:
        given_up = text.write_with_examples(draft, labeller.pack)
        _refuse_existing(target)
    notes["suggestions dropped, as they did not help on held-out reviews"] = result.dropped
    notes["inherited examples that no longer hold, named in the file"] = len(given_up)
    gains = [
        SuggestionGain(name, each.suggestion.label, each.suggestion.kind, *each[1:])
        for name, each in zip(extension.names, result.kept, strict=True)
    ]
    return Suggestions(len(corrected), len(raw), labels, gains, dict(+notes))


def _refuse_existing(target: Path) -> None:
    if os.path.lexists(target):
        raise GoldspanError(f"{target} exists, and may hold your edits. Name a new file.")


def _corrected(inputs: Inputs, options: ReadOptions, notes: Counter[str]) -> list[Review]:
    curation = curate_answers(require_answers(inputs, options))
    reviews = curation.gold
    notes.update(curation.notes)
    notes["disputed reviews left out"] = len(curation.doubtful)
    if (distinct := len({text_key(review.text) for review in reviews})) < FEWEST_REVIEWS:
        raise GoldspanError(
            f"Measuring a gain takes {FEWEST_REVIEWS} different settled reviews or more, "
            f"and there are {distinct}, with {len(curation.doubtful)} in dispute."
        )
    if (size := sum(len(review.text) for review in reviews)) > MOST_CORRECTED_CHARACTERS:
        raise GoldspanError(
            f"The corrected reviews hold {size:,} characters, and the limit is "
            f"{MOST_CORRECTED_CHARACTERS:,}. Take a part with `goldspan split`, or train a tagger."
        )
    labels = sorted({span.label for review in reviews for span in review.spans or ()})
    if not labels:
        raise GoldspanError("The corrected reviews hold no span, so there is nothing to learn.")
    for label in labels:
        if label.split() != [label]:
            raise GoldspanError(f"A pack's label is one word. Rename {label!r} in the input.")
    return [structs.replace(review, marked=review.marked or labels) for review in reviews]


def _heading(labels: list[LabelGain], corrected: int, raw: int) -> list[str]:
    return [
        f"Suggested from {plural(corrected, 'corrected review')} and {plural(raw, 'raw one')}. "
        "Edit or delete what you doubt.",
        f"Figures are held out: the mining ran {FOLDS} more times, each without some reviews,",
        "and was scored on those. A gain is what the label's F1 loses without the suggestion, so",
        "gains do not add up. Suggestions without one were dropped. Scores are log odds.",
        "",
        *(
            f"{scalar(each.label)}: F1 {each.before:.3f} before, {each.after:.3f} held out."
            for each in labels
        ),
    ]
