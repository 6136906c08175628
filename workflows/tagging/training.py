"""Trains a tagger on corpora, and saves it."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, closing, nullcontext
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from msgspec import structs

from goldspan.corpora import GoldspanError, Location, Review, read_reviews
from goldspan.corpora.digests import Provenance, digest, digest_labels, rounds_of
from goldspan.corpora.errors import import_extra
from goldspan.corpora.files.atomic import naming
from goldspan.corpora.files.locations import local_path
from goldspan.corpora.notes import Tell, note, note_step, telling, warn
from goldspan.corpora.options import DEFAULT_OPTIONS, ReadOptions
from goldspan.corpora.schema import Schema, SchemaLike, check_corpus, load_schema
from goldspan.corpora.settings import NOTHING
from goldspan.reports.wording import plural
from goldspan.rules.source import SpanSource
from goldspan.train.bundled_models import REVIEWS, model_folder
from goldspan.train.distill.distillation import BEST, DEFAULT_MINUTES, Distillation
from goldspan.train.distill.student import FastStudent
from goldspan.train.polarity.examples import scaled_ratings
from goldspan.train.settings import Settings, choose_settings
from goldspan.train.tagger.callbacks import Callback
from goldspan.train.tagger.examples import Corpus
from goldspan.train.tagger.model import Tagger
from goldspan.train.tagger.polarity_trainer import PolarityTrainer
from goldspan.train.tagger.record import EpochRecord
from goldspan.train.tagger.saving import check_destination
from goldspan.train.tagger.start import choose_start, is_english
from goldspan.train.tagger.trainer import Trainer
from goldspan.workflows.corpus.convert import options_for
from goldspan.workflows.runtime.devices import check_device, find_device
from goldspan.workflows.runtime.progress import progress_bar
from goldspan.workflows.sources import Model, open_model

from .categories import with_categories
from .reading import is_path, listed, read_corpus, read_gold


@telling
def train_tagger(
    corpora: Any,
    out: Location | None = None,
    *,
    schema: SchemaLike | None = None,
    start: Location | None = None,
    preset: str | None = None,
    variant: str | None = None,
    settings: Mapping[str, Any] | None = None,
    unlabelled: Any = (),
    teacher: "Model | None" = None,
    minutes: float | None = None,
    dev: Any = None,
    seed: int = 0,
    device: str = "auto",
    options: ReadOptions = DEFAULT_OPTIONS,
    progress: bool = False,
    tell: Tell | None = None,
) -> Tagger:
    """Train a tagger on `corpora`, which are paths or labelled reviews, and save it to `out`.

    `preset` (`fast`, `best` or `paper`) and the paper's `variant` choose the settings, and
    `settings` changes them, as in `{"rules": "movie", "epochs": 10}`. `dev` replaces the dev split
    that is otherwise cut from the corpora. With `out`, the same call resumes an interrupted run.

    Silver records, whose spans name a rule or a model, weigh less than gold ones. Beside gold they
    are never held out, and gold wins where both hold a review.

    `schema` lists the labels and categories that the corpora may have, and the model keeps it.

    `start` is the tagger to fine-tune: a bundled one's name, a folder, or `"none"` to start afresh.
    By default it is the bundled one that suits the corpus's language and the preset.

    `unlabelled` reviews are tagged by the `teacher` and learned from, for at most `minutes`. The
    teacher is `"best"`, a model's name or folder, any `SpanSource`, or by default the tagger
    itself, which outside English then teaches a fast tagger with no encoder.

    `seed` fixes all randomness, `device` is where to train, and `options` says how to read files.
    `progress` draws bars, and `tell` gets the notes, such as a line for each epoch.
    """
    chosen = choose_settings(preset, variant, settings)
    check_device(device)
    described = None if schema is None else load_schema(schema)
    corpora, unlabelled = listed(corpora), listed(unlabelled)
    dev = None if dev is None else listed(dev)
    _check_teaching(unlabelled, chosen, teacher, minutes)
    checkpoint = second_checkpoint = None
    if out is not None:
        out = local_path(out)
        folder = out.resolve()
        named = [*corpora, *unlabelled, *(dev or ()), chosen.rules, chosen.vectors, chosen.encoder]
        named.append(schema if isinstance(schema, str | PathLike) else None)
        named.append(None if teacher == BEST else teacher)
        named.append(None if start is None or start == NOTHING else model_folder(start))
        check_destination(out, [Path(each) for each in named if each and is_path(each)])
        folder.parent.mkdir(parents=True, exist_ok=True)
        checkpoint = folder.with_name(f"{folder.name}.checkpoint")
        second_checkpoint = folder.with_name(f"{folder.name}.polarity.checkpoint")
    source: SpanSource | str | None = None
    if teacher == BEST:
        source = BEST
        import_extra("transformers", "encoders", "The teacher")
    elif teacher is not None:
        source = open_model(teacher, device)
    labelled = [*corpora, *(dev or ())]
    own_options = options_for(labelled, options) if unlabelled else options
    corpus = read_corpus(corpora, own_options)
    if not corpus.reviews:
        return _train_categories(corpus, out, start, preset, described, device)
    if described:
        _check_schema(corpus, described)
    if described and described.labels and isinstance(source, SpanSource):
        source = _as_teacher(source, described)
    chosen, first = choose_start(corpus, start, preset, variant, settings)
    trainer = Trainer(
        corpus,
        chosen,
        raw=_raw_reviews(unlabelled, options),
        dev=None if dev is None else read_gold(dev, own_options).reviews,
        start=first,
        augment=_augmenter(described) if described and first and is_english(corpus) else None,
    )
    trainer.corpus.report()
    _note_silver(corpus, held_out=dev is None)
    teaches = bool(unlabelled and chosen.raw_tokens)
    # Outside English an encoder is the default, which whoever has raw text can do without.
    unasked = chosen.encoder and not choose_settings(preset, variant, settings).encoder
    fast = teaches and unasked and source in (None, BEST) and not is_english(corpus)
    if chosen.weak_ratings:
        scaled_ratings(trainer.train)  # Refuses bad ratings before any training.
    with (
        closing(ProgressCallback(progress)) as display,
        naming(out) if out else nullcontext(),
    ):
        try:
            if teaches and not fast:
                distillation = Distillation(
                    trainer, source, minutes or DEFAULT_MINUTES, device, display
                )
                tagger = distillation.run(seed, checkpoint)
            else:
                tagger = trainer.run(seed, device=device, checkpoint=checkpoint, callback=display)
            polarity_trainer = PolarityTrainer(
                tagger, trainer.train, trainer.held_out, first, corpus.silver
            )
            tagger = polarity_trainer.run(seed, second_checkpoint, display)
            if fast:
                tagger = FastStudent(trainer, tagger, minutes or DEFAULT_MINUTES, display).run(seed)
        except KeyboardInterrupt as stop:
            if checkpoint and checkpoint.exists():
                stop.add_note(f"The same command resumes from {checkpoint}.")
            raise
    tagger.schema = described
    learned = [*corpus.reviews, *corpus.without_spans]
    schema_hash = digest(described) if described else None
    made = Provenance(digest_labels(learned), schema_hash, rounds_of(learned))
    tagger.record = tagger.record and structs.replace(tagger.record, provenance=made)
    tagger = with_categories(tagger, corpus, first)
    if out is not None and checkpoint and second_checkpoint:
        tagger.save(Path(out))
        checkpoint.unlink(missing_ok=True)
        second_checkpoint.unlink(missing_ok=True)
    return tagger


def _augmenter(schema: Schema) -> Callable[[list[Review]], list[Review]]:
    from goldspan.train.categories.term_swaps import swap_terms

    return partial(swap_terms, labels=schema.labels)


def _train_categories(
    corpus: Corpus,
    out: Location | None,
    start: Location | None,
    preset: str | None,
    schema: Schema | None,
    device: str,
) -> Tagger:
    """Add the categories of a corpus with no spans to the tagger that training would start from."""
    texts = Corpus(corpus.without_spans)
    general = REVIEWS if preset != "best" and is_english(texts) else None
    first = choose_start(texts, start or general, preset)[1]
    if first is None:
        raise GoldspanError("The corpus has categories and no spans, so it needs a tagger --from.")
    if not any(review.aspect_categories for review in corpus.without_spans):
        raise GoldspanError("The corpus holds no span or category, so there is nothing to learn.")
    tagger = replace(first.tagger, only_categories=True)
    if schema:
        check_corpus(corpus.without_spans, schema)
        tagger.schema = structs.replace(tagger.schema or Schema(), categories=schema.categories)
    corpus.report()
    note(f"The corpus has no spans, so they stay those of {first.name}.")
    tagger.to(find_device(device, encoder=bool(tagger.encoder)))
    tagger = with_categories(tagger, corpus, None)
    if out is not None:
        tagger.save(out)
    return tagger


class ProgressCallback(Callback):
    """Draws a bar for each stage of training and, if `epochs`, notes a line for each epoch."""

    def __init__(self, show: bool, *, epochs: bool = True) -> None:
        self.show, self.notes_epochs, self.bars = show, epochs, ExitStack()
        self.stage, self.percent = "", 0

    def progress(self, stage: str, done: float) -> None:
        """Advance the bar of a stage, or open a new one."""
        if stage != self.stage or 100 * done < self.percent:
            self.close()
            self.advance = self.bars.enter_context(progress_bar(stage, 100, show=self.show))
            self.stage, self.percent = stage, 0
        if (percent := int(100 * done)) > self.percent:
            self.advance(percent - self.percent)
            self.percent = percent

    def epoch(self, record: EpochRecord, epochs: int) -> None:
        """Note an epoch's loss and dev F1."""
        if self.notes_epochs:
            scores = f"loss {record.loss:.4f}, dev F1 {record.dev_f1:.3f}"
            note_step(f"Epoch {record.epoch} of {epochs}: {scores}")

    def resumed(self, epoch: int) -> None:
        """Note that training goes on from a checkpoint."""
        note_step(f"Resuming after epoch {epoch}.")

    def close(self) -> None:
        """Remove the current bar."""
        self.bars.close()


def _note_silver(corpus: Corpus, *, held_out: bool) -> None:
    gold = len(corpus.gold)
    if silver := len(corpus.reviews) - gold:
        note(
            f"Learning from {gold:,} gold and {plural(silver, 'silver review')}. "
            f"The gold weighs more{', and only gold is held out' * held_out}."
        )
    elif corpus.silver and held_out:
        note("The corpus is silver, so dev scores measure agreement with its source, not people.")


def _check_schema(corpus: Corpus, schema: Schema) -> None:
    check_corpus([*corpus.reviews, *corpus.without_spans], schema)
    used = {span.label for review in corpus.reviews for span in review.spans or ()}
    if unused := [label for label in schema.labels if label not in used]:
        warn(f"No span is labelled {', '.join(unused)}, so the tagger will mark none.")


def _as_teacher(source: SpanSource, schema: Schema) -> SpanSource:
    """Give a teacher with other labels those of the schema."""
    from goldspan.train.categories.schema_source import SchemaSource

    fits = schema.labels.keys() >= set(source.labels)
    return source if fits else SchemaSource(source, Schema(labels=schema.labels))


def _check_teaching(
    unlabelled: list[Any], settings: Settings, teacher: object, minutes: float | None
) -> None:
    if not unlabelled and (teacher is not None or minutes is not None):
        raise GoldspanError("--teacher and --minutes are for raw reviews. Add --unlabelled INPUT.")
    if teacher is not None and not settings.raw_tokens:
        raise GoldspanError("With raw_tokens=none a teacher reads nothing. Set it to a number.")
    if minutes is not None and not minutes > 0:
        raise GoldspanError(f"--minutes must be more than 0, not {minutes}.")


def _raw_reviews(sources: list[Any], options: ReadOptions) -> Callable[[], Iterable[Review]]:
    if "-" in sources:
        raise GoldspanError("Unlabelled reviews are read more than once. Name a file, not stdin.")
    if not sources:
        return tuple
    read_reviews(sources)  # Refuses a missing file at once.
    return partial(read_reviews, sources, options, keep_spans=False)
