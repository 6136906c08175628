"""Writes a tagger's model card, the README.md in its folder."""

import re
from collections.abc import Iterable, Sequence

from msgspec import structs

from goldspan.corpora.digests import Provenance
from goldspan.train.polarity.record import PolarityRecord
from goldspan.train.settings import BUNDLED, PIECES, Settings

from .record import StartRecord, TrainingRecord

_HIDDEN = (
    "The rule pack was fitted on these reviews too, so they were tagged without its votes. "
    "On other text the tagger reads them."
)


def model_card(settings: Settings, record: TrainingRecord) -> str:
    """Describe a tagger's data, dev scores and settings in Markdown."""
    from importlib.metadata import version

    dev = record.dev
    network = ("BiLSTM" if settings.bidirectional else "LSTM") + "-CRF" * settings.crf
    corpora = [
        (each.name, f"{each.reviews:,}", ", ".join(f"{k} {n:,}" for k, n in each.spans.items()))
        for each in record.corpora
    ]
    scores = [
        (name, f"{each.precision:.3f}", f"{each.recall:.3f}", f"{each.f1:.3f}", f"{each.gold:,}")
        for name, each in [*dev.labels.items(), ("all", dev.micro)]
    ]
    chosen = [
        (name, ", ".join(value) if isinstance(value, tuple) else str(value))
        for name, value in structs.asdict(settings).items()
        if value is not None
    ]
    sections = [
        f"# A goldspan {network} tagger",
        f"Trained by goldspan {version('goldspan')} with seed {record.seed}.",
        "    goldspan tag reviews.csv --model THIS_FOLDER -o tagged.jsonl",
        "## Data",
        _table(("corpus", "reviews", "spans"), corpora),
        f"It learned from {record.train_reviews:,} reviews ({record.train_tokens:,} tokens). "
        "The vocabulary and the rule pack in this folder hold words from the corpus.",
        *_provenance(record.provenance),
        *_start(record.start),
        *_raw_text(record, settings.vectors == PIECES),
        "## Scores",
        f"Exact spans on {dev.reviews:,} held-out reviews, after epoch {record.best_epoch} of "
        f"{len(record.history)}. These reviews chose the epoch and calibrated the confidence, so "
        "the scores lean high. They measure agreement with the corpus: if rules labelled it, "
        "agreement with those rules. `goldspan evaluate` scores the tagger on other reviews.",
        *[_HIDDEN] * bool(settings.rules and settings.rules_know_corpus),
        _table(("label", "precision", "recall", "F1", "spans"), scores),
        "## Polarity and links",
        *_polarity(record.polarity, record.start),
        "## Settings",
        _table(("setting", "value"), chosen),
    ]
    if settings.vectors == PIECES:
        sections.append("The vectors of word pieces come from an encoder, under its terms.")
    if settings.vectors == BUNDLED:
        sections.append("The word vectors are goldspan's own table; its docs give their sources.")
    if settings.encoder:
        sections.append("The folder `encoder` holds layers of the encoder, under its own licence.")
    return "\n\n".join(sections) + "\n"


def is_own_card(card: str, settings: Settings, record: TrainingRecord) -> bool:
    """Say whether a card holds only lines that goldspan, in whatever version, wrote."""
    lines, own = (
        set(re.sub(r"by goldspan \S+", "", text).splitlines())
        for text in (card, model_card(settings, record))
    )
    return lines <= own


def _provenance(made: Provenance | None) -> list[str]:
    if made is None:
        return []
    schema = f", and that of the schema {made.schema}" * bool(made.schema)
    rounds = _table(("round", "texts", "schema", "answers"), map(structs.astuple, made.rounds))
    return [f"The hash of the labelled data is {made.data}{schema}.", *[rounds] * bool(made.rounds)]


def _start(start: StartRecord | None) -> list[str]:
    if start is None:
        return []
    guideline = f", under its guideline {start.guideline}" * bool(start.guideline)
    kept = f" {start.kept:.0%} of the change is kept, since more scored worse." * (start.kept < 1)
    return [
        f"It was fine-tuned from the model {_plain(start.name + guideline)}, and holds what that "
        f"learned, under the same terms. Before, its F1 below was {start.dev_f1:.3f}.{kept}"
    ]


def _raw_text(record: TrainingRecord, distilled: bool) -> list[str]:
    raw = record.raw
    if not (raw and raw.used):
        return []
    before = "Without them its F1 below" if not distilled else "That teacher's F1 below"
    return [
        f"It also learned from {raw.tokens:,} tokens of unlabelled reviews, as tagged by "
        f"{_plain(raw.teacher)}. {before} was {raw.plain_f1:.3f}."
    ]


def _polarity(record: PolarityRecord | None, start: StartRecord | None) -> list[str]:
    if record is None:
        return ["It learned neither. Both come from the rules."]
    learned = record.learned
    parts = [f"the polarity of {_plain(', '.join(learned.labels))}"] * bool(learned.labels)
    parts += ["links"] * learned.links
    if start and not record.epochs:
        return [f"It keeps what {_plain(start.name)} learned of {' and '.join(parts)}."]
    counts = {
        "spans with a polarity": record.spans,
        "spans with only their review's rating": record.weak_spans,
        "links": record.links,
    }
    sources = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
    rows = [
        (name, f"{own:.3f}", "" if ruled is None else f"{ruled:.3f}")
        for name, own, ruled in record.rows()
    ]
    rest = "It started from the same model." if start else "All else comes from the rules."
    return [
        f"A BiLSTM with aspect attention learned {' and '.join(parts)} in {record.epochs} epochs, "
        f"from {sources}. {rest}",
        *[_table(("held out, on the gold spans", "tagger", "rules"), rows)] * bool(rows),
    ]


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *([*map(_plain, row)] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _plain(text: str) -> str:
    """Escape a label or a file name, so that Markdown shows it as text."""
    return re.sub(r"([\\`*\[\]<>|&~]|\b_|_\b)", r"\\\1", " ".join(text.split()))
