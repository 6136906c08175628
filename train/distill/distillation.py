"""Distillation: a teacher tags unlabelled reviews, and a student learns from those too."""

import time
from collections.abc import Generator
from contextlib import closing, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from msgspec import structs

from goldspan.corpora import GoldspanError, Review
from goldspan.corpora.notes import note, warn
from goldspan.nets.batching import Indexes
from goldspan.nets.threads import one_thread
from goldspan.rules.source import SpanSource, name_of
from goldspan.train.settings import PRESETS, Settings
from goldspan.train.spans.features import Preprocessed
from goldspan.train.tagger.callbacks import Callback
from goldspan.train.tagger.model import Tagger
from goldspan.train.tagger.record import DistillationRecord
from goldspan.train.tagger.soft_labels import SoftLabels
from goldspan.train.tagger.start import choose_start
from goldspan.train.tagger.trainer import Trainer

from . import unlabelled

BEST, ITSELF = "best", "itself"
DEFAULT_MINUTES = 10.0
# The part of the time that is the teacher's. The student needs the rest.
_TEACHER_SHARE = 0.75
# A teacher gets the most uncertain sentences out of this many times as much text.
_POOL_FACTOR = 4
# Marginals take four bytes for each token and tag.
_MAX_MARGINALS = 50_000_000
# How far the rules pull a tagger that is its own teacher. Alone, it would learn nothing new.
_RULES_SHARE = 0.3
_SECONDS_TO_ESTIMATE_SPEED = 10
# The noise that keeps a tagger from memorising a small corpus would keep it from its teacher too.
_STUDENT_WORD_DROPOUT, _STUDENT_DROPOUT, _STUDENT_RATE_SHARE = 0.25, 0.1, 0.6


class _OutOfTime(Exception):
    pass


class _DeadlineCallback(Callback):
    """Passes progress on, and stops a run that cannot end in time."""

    def __init__(self, callback: Callback, deadline: float) -> None:
        self.callback, self.deadline = callback, deadline
        self.stage, self.began = "", 0.0

    def progress(self, stage: str, done: float) -> None:
        now = time.monotonic()
        if stage != self.stage:
            self.stage, self.began = stage, now
        spent = now - self.began
        known = stage == "Encoding" and spent > _SECONDS_TO_ESTIMATE_SPEED
        if (self.began + spent / done if known else now) > self.deadline:
            raise _OutOfTime
        self.callback.progress(f"{stage} (teacher)", done)


@dataclass
class Distillation:
    """Trains a student tagger on a corpus and on unlabelled reviews that a teacher tags.

    `teacher` is a source of spans, `best` to train a tagger, or None for self-training. `minutes`
    limits the time for the teacher and the unlabelled reviews, and not for the labelled ones.
    """

    trainer: Trainer
    teacher: SpanSource | str | None = None
    minutes: float = DEFAULT_MINUTES
    device: str = "cpu"
    callback: Callback = Callback()  # noqa: RUF009

    def __post_init__(self) -> None:
        if isinstance(self.teacher, SpanSource):
            _check_teacher(self.teacher, self.trainer)
        elif self.teacher and self.trainer.settings.encoder:
            self.teacher = None  # The plain tagger is that very teacher.
        self.tokens = self.trainer.settings.raw_tokens or 0
        room = self.tokens * (_POOL_FACTOR if self.teacher else 1)
        room = min(room, _MAX_MARGINALS // (2 * len(self.trainer.labels) + 1))
        self.reviews: list[Review] = unlabelled.first_reviews(self.trainer.raw(), room)

    def run(self, seed: int = 0, checkpoint: Path | None = None) -> Tagger:
        """Return the student, or the plainly trained tagger if that scores better on dev."""
        trainer, callback = self.trainer, self.callback
        plain = trainer.run(seed, device=self.device, checkpoint=checkpoint, callback=callback)
        self.began, self.ran_out = time.monotonic(), False
        raw = trainer.preprocessor(self.reviews)
        sentences = unlabelled.new_sentences(raw, [trainer.preprocessed, trainer.preprocessed_dev])
        if not len(sentences):
            note("The unlabelled reviews hold no sentence that the labelled ones lack.")
            return plain
        teacher = self._find_teacher(seed) or plain
        soft_labels = self._prepare(raw, sentences, plain, teacher)
        if not soft_labels.mask.any():
            warn("The teacher labelled none of the unlabelled reviews, so they are not used.")
            return plain
        note(f"Training again, with {soft_labels.mask.sum():,} tokens of raw text.")
        settings = trainer.settings if teacher is plain else _student_settings(trainer.settings)
        student = trainer.run(
            seed, settings=settings, device=self.device, callback=callback, soft_labels=soft_labels
        )
        kept = student if _dev_f1(student) >= _dev_f1(plain) else plain
        record = DistillationRecord(
            teacher=ITSELF if teacher is plain else _describe(teacher),
            tokens=int(soft_labels.mask.sum()),
            plain_f1=_dev_f1(plain),
            student_f1=_dev_f1(student),
            used=kept is student,
            out_of_time=self.ran_out,
        )
        note(_outcome(record))
        assert kept.record is not None
        return replace(kept, record=structs.replace(kept.record, raw=record))

    def _find_teacher(self, seed: int) -> SpanSource | None:
        if not isinstance(self.teacher, str):
            return self.teacher
        trainer, settings = self.trainer, teacher_settings(self.trainer.settings)
        if trainer.start:
            settings, start = choose_start(trainer.corpus, preset=BEST)
            trainer = replace(trainer, settings=settings, dev=trainer.held_out, start=start)
        try:
            return trainer.run(
                seed,
                settings=settings,
                device=self.device,
                # The teacher must be left some time to read.
                callback=_DeadlineCallback(self.callback, self._deadline(0.8 * _TEACHER_SHARE)),
            )
        except _OutOfTime:
            self.ran_out = True
            note("The teacher cannot be trained in time, so the tagger is its own.")
            return None

    def _prepare(
        self, raw: Preprocessed, sentences: Indexes, plain: Tagger, teacher: SpanSource
    ) -> SoftLabels:
        settings, tokens = self.trainer.settings, len(raw.tokens)
        marginals = np.zeros((tokens, plain.network.output.tags), dtype=np.float32)
        if teacher is not plain and not plain.network.encoder:
            with one_thread():
                for positions, predicted in unlabelled.read(plain, raw, sentences):
                    marginals[positions] = predicted
            sentences = unlabelled.most_uncertain(raw, sentences, marginals)
        if not isinstance(teacher, Tagger):  # It reads whole reviews.
            sentences = unlabelled.by_review(raw, sentences)
        sentences = unlabelled.up_to(raw, sentences, self.tokens)
        wanted, mask = (
            np.diff(raw.tokens.sentence_bounds)[sentences].sum(),
            np.zeros(tokens, bool),
        )
        with closing(self._read(teacher, raw, sentences)) as batches:
            for positions, predicted in batches:
                marginals[positions], mask[positions] = predicted, True
                self.callback.progress("Tagging raw text", mask.sum() / wanted)
                if self._is_past(_TEACHER_SHARE):
                    break
        if teacher is plain and not settings.rules_know_corpus:
            marginals = unlabelled.blend_rules(marginals, raw, plain, _RULES_SHARE)
        return SoftLabels(raw, mask, marginals, lambda: self._is_past(1))

    def _read(
        self, teacher: SpanSource, raw: Preprocessed, sentences: Indexes
    ) -> Generator[tuple[Indexes, unlabelled.Marginals], None, None]:
        """Yield a tagger's own marginals, or those that another source's spans imply."""
        if not isinstance(teacher, Tagger):
            source, labels = teacher.adapted(self.reviews)[0], self.trainer.labels
            yield from unlabelled.read_spans(source, self.reviews, raw, sentences, labels)
            return
        trainer = self.trainer
        own = teacher is not self.teacher and not (self.teacher and trainer.start)
        seen = raw if own else teacher.preprocessor(self.reviews)
        lent = trainer.shared_cache(teacher) if own else nullcontext()
        with lent, nullcontext() if teacher.network.encoder else one_thread():
            for positions, marginals in unlabelled.read(teacher, seen, sentences):
                yield positions, unlabelled.for_labels(marginals, teacher.labels, trainer.labels)

    def _deadline(self, share: float) -> float:
        return self.began + 60 * self.minutes * share

    def _is_past(self, share: float) -> bool:
        past = time.monotonic() > self._deadline(share)
        self.ran_out |= past
        return past


def teacher_settings(student: Settings) -> Settings:
    """Return the `best` preset, changed to read the same inputs as the student."""
    shared = ("features", "rules", "rules_know_corpus", "vectors")
    return structs.replace(PRESETS[BEST], **{name: getattr(student, name) for name in shared})


def _student_settings(settings: Settings) -> Settings:
    return structs.replace(
        settings,
        word_dropout=min(settings.word_dropout, _STUDENT_WORD_DROPOUT),
        dropout=min(settings.dropout, _STUDENT_DROPOUT),
        learning_rate=settings.learning_rate * _STUDENT_RATE_SHARE,
    )


def _check_teacher(teacher: SpanSource, trainer: Trainer) -> None:
    if set(trainer.labels) - set(teacher.labels):
        raise GoldspanError(
            f"The teacher knows {teacher.labels} and the corpus has {trainer.labels}. "
            "Name a teacher with the same labels."
        )
    if known := sum(teacher.was_trained_on(review.text) for review in trainer.held_out):
        raise GoldspanError(
            f"The teacher was trained on {known:,} of the dev reviews, so they could not judge its "
            "student. Name other reviews with --dev, or train both on the same corpus."
        )


def _describe(teacher: SpanSource) -> str:
    if not isinstance(teacher, Tagger):
        return f"the pack {teacher.rule_pack.name}" if teacher.rule_pack else name_of(teacher)
    encoder = teacher.settings.encoder
    return f"a tagger on {Path(encoder).name}" if encoder else "another tagger"


def _outcome(record: DistillationRecord) -> str:
    return (
        f"Dev F1 is {record.student_f1:.3f} with the raw text and {record.plain_f1:.3f} without, "
        f"so the tagger {'with' if record.used else 'without'} it is kept."
    ) + " Time ran out: more --minutes would let it learn more." * record.out_of_time


def _dev_f1(tagger: Tagger) -> float:
    assert tagger.record is not None
    return tagger.record.dev.micro.f1
