"""Trains a tagger on a corpus."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from hashlib import blake2b
from itertools import chain, compress
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import numpy as np
import torch
from torch import Tensor

from goldspan.corpora import GoldspanError, Review, score_spans
from goldspan.corpora.iob import span_edges
from goldspan.corpora.notes import note, warn
from goldspan.corpora.privacy import private_terms
from goldspan.corpora.splitting import without_copies
from goldspan.nets.batching import Batch, Indexes, make_batches
from goldspan.nets.checkpoint import Checkpoint
from goldspan.nets.devices import choose_device
from goldspan.nets.loop import Schedule, fit, suited_epochs
from goldspan.syntax.language import ENGLISH
from goldspan.syntax.language_filter import main_languages
from goldspan.syntax.storage import load_network
from goldspan.train.embeddings.vectors import WordVectors, make_vectors
from goldspan.train.settings import Settings
from goldspan.train.spans.calibration import fit_calibration
from goldspan.train.spans.features import (
    Features,
    Featurizer,
    Preprocessor,
    count_forms,
    make_vocabulary,
)
from goldspan.train.spans.network import TaggerNetwork
from goldspan.train.weights import Weights

from .callbacks import Callback, fill_cache, training_run
from .evaluation import confidence_outcomes
from .examples import SILVER_WEIGHT, Corpus, GoldTags, check_labels, split_reviews
from .model import Tagger, copy_hash
from .record import EpochRecord, StartRecord, TrainingRecord
from .saving import own_weights
from .silver import labelled_by
from .soft_labels import FEWEST_STEPS, SoftLabels, Step
from .start import Start
from .transfer import Fallback, copy_span_weights, describe_start, match_start

if TYPE_CHECKING:
    from goldspan.train.embeddings.layer_stack import Pieces

# Called anew for each pass over the raw reviews.
RawReviews = Callable[[], Iterable[Review]]

COPIED = "corpora that the rule pack labelled, so its votes are not read"
_FEWEST_EPOCHS, _MOST_EPOCHS, _MOST_FINE_TUNING_EPOCHS = 3, 40, 10
# With fewer spans in the dev split, the last epoch is a better bet than the one that scored best.
_FEWEST_DEV_SPANS = 200


@dataclass
class Trainer:
    """Trains taggers on a corpus, which it splits and preprocesses once for all runs.

    `raw` gives the unlabelled reviews, and `dev` replaces the held-out split. `weights` says by id
    how much a review of the corpus counts, if not 1. A run fine-tunes `start`, if its settings
    give the network the same shape; `choose_start` returns both. `vectors` stand in for those that
    the settings name. `augment` makes more examples out of the gold that is trained on.
    """

    corpus: Corpus
    settings: Settings
    raw: RawReviews = tuple
    dev: list[Review] | None = None
    weights: Mapping[str, float] = field(default_factory=dict)
    start: Start | None = None
    vectors: WordVectors | None = None
    augment: Callable[[list[Review]], list[Review]] | None = None

    def __post_init__(self) -> None:
        self.labels, reviews = self.corpus.labels, self.corpus.reviews
        if self.dev is None:
            self.held_out = split_reviews(self.corpus.gold, self.settings.dev_share)[1]
            self.train = without_copies(reviews, self.held_out)
        else:
            check_labels(self.dev, self.labels)
            self.train, self.held_out = without_copies(reviews, self.dev), self.dev
            if not any(review.spans for review in self.train):
                raise GoldspanError(
                    "Every review with spans is in the dev set too. Keep them apart."
                )
        self.preprocessor = _make_preprocessor(self.settings, reviews, self.raw(), self.start)
        if self.preprocessor.labeller and (
            copies := labelled_by(self.preprocessor.labeller, self.corpus)
        ):
            self.corpus.notes[f"{COPIED} ({', '.join(copies)})"] = len(copies)
            self.settings = msgspec.structs.replace(self.settings, rules=None)
            self.preprocessor = replace(self.preprocessor, labeller=None)
        gold = {review.id for review in self.corpus.gold}
        made = self.augment([r for r in self.train if r.id in gold]) if self.augment else []
        gold.update(review.id for review in made)
        examples = self.train + made
        self.preprocessed = self.preprocessor(examples, span_edges(examples))
        # Tagging knows no span's edges, so neither may the dev tokens.
        self.preprocessed_dev = self.preprocessor(self.held_out)
        if self.settings.rules_know_corpus:
            self.preprocessed = self.preprocessed.with_hidden_votes()
            self.preprocessed_dev = self.preprocessed_dev.with_hidden_votes()
        self.gold = GoldTags(examples, self.preprocessed.tokens, self.labels)
        self.corpus.notes += self.gold.notes
        self.importance = np.array([self.weights.get(r.id, 1) for r in examples], np.float32)
        self.is_gold = np.array([review.id in gold for review in examples])
        self._dev_spans = sum(len(review.spans or ()) for review in self.held_out)
        # The frozen layers' outputs, by encoder and depth. Every run shares them.
        self.caches: dict[tuple[str, int], dict[Pieces, Tensor]] = {}
        self._match: StartRecord | None = None

    def run(
        self,
        seed: int = 0,
        *,
        settings: Settings | None = None,
        device: str = "cpu",
        checkpoint: Path | None = None,
        callback: Callback | None = None,
        soft_labels: SoftLabels | None = None,
    ) -> Tagger:
        """Train one tagger that marks spans. `PolarityTrainer` adds polarity and links to it.

        `settings` may differ from the trainer's own in the network and its schedule. The run
        resumes from `checkpoint` if it wrote that file. `soft_labels` are learned beside the
        corpus.
        """
        settings, callback = settings or self.settings, callback or Callback()
        # Votes that were hidden throughout training would be noise to the network.
        if not self.preprocessor.labeller or (settings.rules_know_corpus and not soft_labels):
            settings = msgspec.structs.replace(settings, rules=None)
        device = choose_device(device, encoder=bool(settings.encoder))
        with training_run(settings):
            start = self._start_for(settings)
            match = self._match_start(start, device, callback) if start else None
            tagger = self._build(settings, seed, soft_labels)
            tagger.network.to(device)
            train, dev = map(tagger.featurizer, (self.preprocessed, self.preprocessed_dev))
            if encoder := tagger.network.encoder:
                fill_cache(encoder, [train, dev], callback)
            fallback = None
            if start and match:
                # The score to beat is that of the start as it comes, under its own guideline.
                as_it_comes = msgspec.structs.replace(match, guideline=None)
                copy_span_weights(start, as_it_comes, tagger, self.train)
                fallback = Fallback(tagger.network, partial(self._dev_f1, tagger, dev))
                copy_span_weights(start, match, tagger, self.train)
            saved = Checkpoint(checkpoint, self._fingerprint(tagger, seed)) if checkpoint else None
            history, best = self._fit(tagger, train, dev, seed, saved, callback, soft_labels)
            if match and fallback:
                # A few held-out spans of gold must not undo by luck all that the silver taught.
                lucky = self._dev_spans < _FEWEST_DEV_SPANS and not self.is_gold.all()
                match = _after_fallback(match, fallback, undo=not lucky)
            predicted = tagger.predict(self.held_out, dev)
        record = TrainingRecord(
            seed=seed,
            corpora=self.corpus.sources,
            train_reviews=len(self.train),
            train_tokens=len(train.tokens),
            history=history,
            best_epoch=best,
            dev=score_spans(self.held_out, predicted),
            languages=_languages(self.train, start),
            start=match,
        )
        calibration = fit_calibration(*confidence_outcomes(self.held_out, predicted))
        trained_on = frozenset(copy_hash(review.text) for review in self.train)
        if start:
            trained_on |= start.tagger.trained_on
        if encoder:
            encoder.cache = {}
        return replace(tagger, calibration=calibration, record=record, trained_on=trained_on)

    @contextmanager
    def shared_cache(self, tagger: Tagger) -> Iterator[None]:
        """Let a tagger from this trainer use the trainer's encoder cache inside the block.

        Unlabelled text is cached too if the student has an encoder, since it will read that again.
        """
        if encoder := tagger.network.encoder:
            encoder.cache = self._cache(tagger.settings, len(encoder.frozen))
            encoder.caches_unlabelled = bool(self.settings.encoder)
        try:
            yield
        finally:
            if encoder:
                encoder.cache, encoder.caches_unlabelled = {}, False

    def _start_for(self, settings: Settings) -> Start | None:
        return None if self.start is None or self.start.misfits(settings) else self.start

    def _match_start(self, start: Start, device: str, callback: Callback) -> StartRecord:
        start.tagger.to(device)
        if self._match is None:
            gold = list(compress(self.train, self.is_gold))
            covers = {span.label for one in gold for span in one.spans or ()} >= {*self.labels}
            self._match = match_start(start, gold if covers else self.train, self.labels, callback)
            note(describe_start(self._match))
            if any(start.tagger.was_trained_on(each.text) for each in self.held_out):
                warn(
                    f"Note: {start.name} was trained on some of the held-out reviews, so their "
                    "scores lean high."
                )
        return self._match

    def _cache(self, settings: Settings, depth: int) -> "dict[Pieces, Tensor]":
        if start := self._start_for(settings):
            return start.caches.setdefault(depth, {})
        return self.caches.setdefault((str(settings.encoder), depth), {})

    def _dev_f1(self, tagger: Tagger, dev: Features) -> float:
        return score_spans(self.held_out, tagger.predict(self.held_out, dev)).micro.f1

    def _build(self, settings: Settings, seed: int, soft_labels: SoftLabels | None) -> Tagger:
        vectors = encoder = None
        source = start.tagger if (start := self._start_for(settings)) else None
        if source:
            vectors = source.featurizer.vectors
            encoder = source.network.encoder and source.network.encoder.copy(settings)
        elif settings.vectors:
            reviews = chain(self.corpus.reviews, self.raw())
            vectors = self.vectors or make_vectors(settings.vectors, reviews, seed)
        if settings.encoder and not source:
            from goldspan.train.embeddings.encoder import Encoder

            torch.manual_seed(seed)
            encoder = Encoder(settings.encoder, settings)
        if encoder:
            encoder.cache = self._cache(settings, len(encoder.frozen))
        # Augmented copies must not make one review's number look like that of many.
        counts, texts = count_forms(self.preprocessed), [review.text for review in self.train]
        if soft_labels:
            counts += count_forms(soft_labels.preprocessed, soft_labels.mask)
            texts += soft_labels.reviews or soft_labels.preprocessed.tokens.texts
        for form in private_terms(counts, texts):
            del counts[form]
        size = settings.vocabulary * ("word" in settings.features)
        known = source.featurizer.word_ids if source else ()
        vocabulary = list(dict.fromkeys([*known, *make_vocabulary(counts, size)]))[:size]
        preprocessor = (
            self.preprocessor if settings.rules else replace(self.preprocessor, labeller=None)
        )
        featurizer = Featurizer(settings, vocabulary, vectors)
        torch.manual_seed(seed)
        network = TaggerNetwork(featurizer, len(self.labels), preprocessor.vote_width, encoder)
        return Tagger(self.labels, preprocessor, featurizer, Weights(network))

    def _fit(
        self,
        tagger: Tagger,
        train: Features,
        dev: Features,
        seed: int,
        checkpoint: Checkpoint | None,
        callback: Callback,
        soft_labels: SoftLabels | None,
    ) -> tuple[list[EpochRecord], int]:
        settings, network, windows = tagger.settings, tagger.network, train.windows
        most = _MOST_FINE_TUNING_EPOCHS if self._start_for(settings) else _MOST_EPOCHS
        schedule = _schedule(settings, len(train.tokens), most, self._dev_spans, seed)
        # Silver is read first, so that each epoch ends on gold.
        in_gold = self.is_gold[train.tokens.text[windows.starts]]
        parts = [
            (weight, _Batcher(windows.starts[own], windows.ends[own], settings))
            for weight, own in ((SILVER_WEIGHT, ~in_gold), (1.0, in_gold))
            if own.any()
        ]
        last = parts[-1][1]

        def loss(batch: Batch, factor: float) -> Tensor:
            weights = self.importance[train.tokens.text[batch.positions[0]]]
            gold = map(network.tensor, (self.gold.allowed(batch), batch.lengths, weights))
            return network.output.loss(network(train, batch), *gold) / factor

        def labelled_steps(rng: np.random.Generator) -> list[Step]:
            return [
                partial(loss, batch, part.sentences / weight)
                for weight, part in parts
                for batch in part.batches(rng)
            ]

        def record(number: int, loss: float, f1: float) -> EpochRecord:
            return EpochRecord(number, round(loss / last.sentence_length, 5), round(f1, 4))

        if checkpoint and (finished := checkpoint.history()):
            callback.resumed(len(finished))
        history = fit(
            network,
            soft_labels.mixed_in(
                tagger, labelled_steps, schedule.epochs, last.sentences / last.size
            )
            if soft_labels
            else labelled_steps,
            lambda step: step(),
            partial(self._dev_f1, tagger, dev),
            schedule,
            lambda epoch: callback.epoch(record(*epoch), schedule.epochs),
            on_step=lambda done: callback.progress("Training", done),
            checkpoint=checkpoint,
        )
        return [record(*epoch) for epoch in history], schedule.kept(history).number

    def _fingerprint(self, tagger: Tagger, seed: int) -> str:
        """Hash all that a run reads, so that only the very same run is resumed."""
        digest = blake2b(msgspec.json.encode([tagger.settings, seed, self.train, self.held_out]))
        if self._start_for(tagger.settings):
            for weights in own_weights(tagger.network).values():
                digest.update(weights.cpu().numpy().tobytes())
        analysis, vectors = self.preprocessed.analysis, tagger.featurizer.vectors
        arrays = [self.importance, self.preprocessed.votes, vectors.values if vectors else None]
        for array in arrays + ([analysis.pos, analysis.chunk] if analysis else []):
            digest.update(b"" if array is None else array.tobytes())
        return digest.hexdigest()


class _Batcher:
    """Cuts some windows of the training tokens into batches."""

    def __init__(self, starts: Indexes, ends: Indexes, settings: Settings) -> None:
        tokens = int((ends - starts).sum())
        self.size = min(settings.batch_tokens, tokens // FEWEST_STEPS) or 1
        self.batches = partial(make_batches, starts, ends, self.size, size=settings.batch_sentences)
        # One divisor for all batches, or a token of a short sentence would count for more.
        self.sentences = len(starts) / len(self.batches(None))
        self.sentence_length = tokens / len(starts)


def _after_fallback(match: StartRecord, fallback: Fallback, *, undo: bool) -> StartRecord:
    if (kept := fallback.apply() if undo else 1.0) < 1:
        note(
            f"Training scored below its start on the held-out reviews (F1 {fallback.score:.3f}), "
            f"so {kept:.0%} of what it changed is kept."
        )
    return msgspec.structs.replace(match, dev_f1=round(fallback.score, 4), kept=kept)


def _languages(reviews: list[Review], start: Start | None) -> list[str]:
    """Return the reviews' languages. If that is English, the start's others are not forgotten."""
    own = main_languages(reviews)
    inherited = start.tagger.languages if start and own[:1] == [ENGLISH] else []
    return list(dict.fromkeys(own + inherited))


def _make_preprocessor(
    settings: Settings, reviews: list[Review], raw: Iterable[Review], start: Start | None
) -> Preprocessor:
    labeller = None
    syntax = start.tagger.preprocessor.syntax if start else None
    if settings.rules and start and start.keeps_rules:
        labeller = start.tagger.preprocessor.labeller
    elif settings.rules:
        from goldspan.rules import Labeller
        from goldspan.rules.pack.sharing import without_private_terms
        from goldspan.rules.spans.adapting import first_reviews

        labeller, sample = Labeller(settings.rules), [*reviews, *first_reviews(raw)[0]]
        mined = [miner.name for miner in labeller.pack.adapt]
        labeller = labeller.adapted(sample)[0]
        pack = without_private_terms(labeller.pack, [review.text for review in sample], mined)
        if pack is not labeller.pack:
            labeller = Labeller(pack)
    return Preprocessor((syntax or load_network()) if settings.needs_syntax else None, labeller)


def _schedule(settings: Settings, tokens: int, most: int, dev_spans: int, seed: int) -> Schedule:
    suited = suited_epochs(tokens, settings.training_tokens, _FEWEST_EPOCHS, most)
    epochs = settings.epochs or suited
    return Schedule(
        epochs,
        settings.learning_rate,
        # The falling rate pays off late, so the default is patient.
        patience=settings.patience or max(epochs // 2, 2),
        final_rate=settings.final_rate,
        clip=settings.clip,
        seed=seed,
        optimizer=settings.optimizer,
        warmup=settings.warmup,
        keep_last=dev_spans < _FEWEST_DEV_SPANS and not settings.patience,
    )
