"""Distils a tagger with an encoder into a fast student, for a language other than English."""

import time
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from goldspan.corpora import Review, score_spans
from goldspan.corpora.notes import note
from goldspan.train.settings import PIECES, PRESETS, Settings, without_english
from goldspan.train.spans.calibration import fit_calibration
from goldspan.train.spans.features import count_forms
from goldspan.train.tagger.callbacks import Callback
from goldspan.train.tagger.evaluation import confidence_outcomes
from goldspan.train.tagger.model import Tagger
from goldspan.train.tagger.polarity_trainer import PolarityTrainer
from goldspan.train.tagger.record import DistillationRecord
from goldspan.train.tagger.soft_labels import SoftLabels
from goldspan.train.tagger.trainer import Trainer

from . import unlabelled
from .piece_table import piece_table, principal_axes

States = NDArray[np.float16]

# From less raw text, a student falls far behind its teacher.
FEWEST_TOKENS = 10_000
# The student reads about this many tokens of raw text in all, in so many passes.
_EFFORT, _FEWEST_PASSES, _MOST_PASSES = 600_000, 4, 16
_EPOCHS = 12
_BATCH_SENTENCES = 200
_HINT_WIDTH = 64
# A student that is unsure of a word tags it O, so its recall lags far behind its precision.
_O_PENALTY = 0.5


@dataclass
class FastStudent:
    """Trains a tagger with no encoder on a corpus, and on raw sentences that `teacher` tags.

    The teacher came from `trainer`, and reads for at most `minutes`. The student learns its spans,
    hidden states, polarity and links, and keeps a static table of its encoder's word pieces.
    """

    trainer: Trainer
    teacher: Tagger
    minutes: float
    callback: Callback = Callback()  # noqa: RUF009

    def __post_init__(self) -> None:
        self.tokens = self.trainer.settings.raw_tokens or 0
        self.reviews = unlabelled.first_reviews(self.trainer.raw(), self.tokens)

    def run(self, seed: int = 0) -> Tagger:
        """Return the student, or the teacher if there is too little raw text to learn from."""
        trainer, teacher = self.trainer, self.teacher
        sentences = self._new_sentences(seed)
        tagged, marginals, states = self._tag(sentences)
        ran_out = len(tagged) < len(sentences)
        if len(marginals) < FEWEST_TOKENS:
            note(
                f"A fast tagger takes {FEWEST_TOKENS:,} tokens of new raw text, and "
                f"{len(marginals):,} were read, so the tagger with the encoder is kept. "
                f"Give more {'--minutes' if ran_out else 'unlabelled reviews'}."
            )
            return teacher
        note(f"Training a fast tagger, with {len(marginals):,} tokens of raw text.")
        student = self._train(tagged, marginals, _hints(states), seed)
        assert student.record and teacher.record
        record = DistillationRecord(
            teacher=f"a tagger on {Path(str(teacher.settings.encoder)).name}",
            tokens=len(marginals),
            plain_f1=teacher.record.dev.micro.f1,
            student_f1=student.record.dev.micro.f1,
            used=True,
            out_of_time=ran_out,
        )
        note(
            f"Dev F1 is {record.student_f1:.3f} for the fast tagger, which is kept, and "
            f"{record.plain_f1:.3f} for its teacher. Without --unlabelled you get the teacher."
            + " Time ran out: more --minutes would let it learn more."
            * ran_out
        )
        student = replace(student, record=structs.replace(student.record, raw=record))
        student.schema, student.trained_on = teacher.schema, teacher.trained_on
        polarity = PolarityTrainer(student, [*trainer.train, *tagged], trainer.held_out)
        return polarity.run(seed, callback=self.callback)

    def _new_sentences(self, seed: int) -> list[Review]:
        """Make a review of each raw sentence that the labelled ones lack, in a random order."""
        trainer = self.trainer
        raw = trainer.preprocessor(self.reviews)
        new = unlabelled.new_sentences(raw, [trainer.preprocessed, trainer.preprocessed_dev])
        new = np.random.default_rng(seed).permutation(new)
        new = unlabelled.up_to(raw, new, self.tokens)
        tokens, bounds = raw.tokens, raw.tokens.sentence_bounds
        first, last = bounds[new], bounds[new + 1] - 1
        places = zip(tokens.text[first], tokens.start[first], tokens.end[last], strict=True)
        return [
            Review(id=f"raw-{number}", text=tokens.texts[text][start:end])
            for number, (text, start, end) in enumerate(places)
        ]

    def _tag(self, sentences: list[Review]) -> tuple[list[Review], unlabelled.Marginals, States]:
        """Return as many sentences as the teacher tags in time, with its marginals and states."""
        deadline = time.monotonic() + 60 * self.minutes
        tagged: list[Review] = []
        marginals = [np.zeros((0, self.teacher.network.output.tags), np.float32)]
        states = [np.zeros((0, self.teacher.network.lstm.width), np.float16)]
        while len(tagged) < len(sentences) and time.monotonic() < deadline:
            batch = sentences[len(tagged) : len(tagged) + _BATCH_SENTENCES]
            reviews, predicted, hidden = self.teacher.annotate_for_student(batch)
            tagged += reviews
            marginals.append(predicted)
            states.append(hidden)
            self.callback.progress("Tagging raw text", len(tagged) / len(sentences))
        return tagged, np.concatenate(marginals), np.concatenate(states)

    def _train(
        self,
        tagged: list[Review],
        marginals: unlabelled.Marginals,
        hints: NDArray[np.float32],
        seed: int,
    ) -> Tagger:
        trainer, encoder = self.trainer, self.teacher.network.encoder
        assert encoder is not None
        raw = trainer.preprocessor(tagged)
        vectors = piece_table(encoder, count_forms(raw) + count_forms(trainer.preprocessed))
        settings = student_settings(trainer.settings)
        own = Trainer(
            trainer.corpus, settings, dev=trainer.held_out, weights=trainer.weights, vectors=vectors
        )
        passes = int(np.clip(_EFFORT // len(marginals), _FEWEST_PASSES, _MOST_PASSES))
        everywhere, texts = np.ones(len(marginals), bool), [each.text for each in self.reviews]
        soft_labels = SoftLabels(
            raw, everywhere, marginals, passes=passes, reviews=texts, hints=hints
        )
        student = own.run(seed, callback=self.callback, soft_labels=soft_labels)
        return favour_recall(student, trainer.held_out, _O_PENALTY)


def _hints(states: States) -> NDArray[np.float32]:
    """Reduce the teacher's states to their principal components."""
    centred = states - states.mean(0, dtype=np.float32)
    hints = centred @ principal_axes(centred, _HINT_WIDTH)
    return np.asarray(hints / (hints.std() + 1e-9), np.float32)


def favour_recall(tagger: Tagger, dev: list[Review], penalty: float) -> Tagger:
    """Lower the tag O's score by `penalty`, in place, then score and calibrate anew on `dev`."""
    assert tagger.record is not None
    tagger.network.last.bias.data[0] -= penalty
    predicted = tagger.predict(dev, tagger.featurizer(tagger.preprocessor(dev)))
    return replace(
        tagger,
        calibration=fit_calibration(*confidence_outcomes(dev, predicted)),
        record=structs.replace(tagger.record, dev=score_spans(dev, predicted)),
    )


def student_settings(teacher: Settings) -> Settings:
    """Return the `fast` preset, with word pieces in place of all that is English."""
    fast = PRESETS["fast"]
    return structs.replace(
        fast,
        **without_english(fast) | {"vectors": PIECES},
        epochs=_EPOCHS,
        units=128,
        word_width=160,
        word_dropout=0.4,
        dropout=0.15,
        polarity=teacher.polarity,
    )
