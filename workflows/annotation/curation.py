"""Turns files of answers into one curated corpus."""

from pathlib import Path

from msgspec import to_builtins

from goldspan.annotate.curation.merge import Curation, curate_answers
from goldspan.annotate.curation.pseudonyms import Pseudonyms
from goldspan.annotate.rounds.store import Round, rounds_in
from goldspan.corpora import GoldspanError, Inputs, ReadOptions, as_inputs, output_format
from goldspan.corpora.digests import RoundDigest, digest
from goldspan.corpora.files.atomic import together
from goldspan.corpora.files.sources import input_paths
from goldspan.corpora.notes import warn_counts
from goldspan.corpora.options import DEFAULT_OPTIONS
from goldspan.corpora.privacy import without_emails
from goldspan.workflows.answers import protect_answers, require_answers
from goldspan.workflows.runtime.write import write_corpus


def curate(
    inputs: Inputs,
    out: str | Path,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    auto: bool = False,
    doubtful: str | Path | None = None,
) -> Curation:
    """Merge the answers to each review, and write the settled reviews as a gold corpus.

    The records name nobody by e-mail address. `pseudonyms` in the result says who is who. A
    round's records have the hashes of its texts, schema and answers in `meta.curation.round`.

    Args:
        inputs: Round folders, Label Studio exports, or corpora with `spans`.
        out: The corpus to write. Its suffix gives the format.
        options: How to read the inputs, such as which column holds the text.
        auto: Whether the annotator model settles close calls. Otherwise their reviews are held out
            as doubtful.
        doubtful: Where to write the doubtful reviews, if anywhere.
    """
    for path in filter(None, (out, doubtful)):
        protect_answers(inputs := as_inputs(inputs), path)
        output_format(path)
    if doubtful and Path(doubtful).resolve() == Path(out).resolve():
        raise GoldspanError(f"{out} cannot take both the gold and the doubtful reviews.")
    curation = merge_answers(inputs, options, auto=auto)
    with together():
        warn_counts(write_corpus(curation.gold, out).notes)
        if doubtful:
            warn_counts(write_corpus(curation.doubtful, doubtful).notes)
    return curation


def merge_answers(inputs: Inputs, options: ReadOptions, *, auto: bool) -> Curation:
    """Merge the answers as `curate` does, and write nothing."""
    answers = require_answers(inputs, options)
    curation, pseudonyms = curate_answers(answers, auto=auto), Pseudonyms(answers)
    merged = (*curation.gold, *curation.doubtful)
    pseudonyms.apply(merged)
    curation.pseudonyms = pseudonyms.key
    for folder in (each for path in input_paths(inputs) for each in rounds_in(Path(path))):
        round_ = Round(folder)
        texts, made = {one.text for one in round_.sample.values()}, _digest_round(round_)
        for review in merged:
            if review.text in texts and review.meta:
                review.meta["curation"]["round"] = to_builtins(made)
    return curation


def _digest_round(round_: Round) -> RoundDigest:
    plan = round_.plan
    return RoundDigest(
        without_emails(round_.folder.resolve().name),
        digest([review.text for review in round_.sample.values()]),
        digest(plan.settings.schema or (plan.labels, plan.schema, round_.guideline)),
        digest(round_.log),
    )
