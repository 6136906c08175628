"""A trained tagger, which marks spans and gives them polarity and links."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from hashlib import blake2b
from itertools import islice, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, overload
from unicodedata import category

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from goldspan.corpora import GoldspanError, Location, Review, Span, as_reviews
from goldspan.corpora.categories import category_pairs
from goldspan.corpora.ids import text_key
from goldspan.corpora.iob import span_edges
from goldspan.corpora.results import Results
from goldspan.corpora.shards import shards, warm_up
from goldspan.nets import interpreting
from goldspan.nets.arrays import part
from goldspan.nets.batching import Indexes
from goldspan.nets.decoding import Decoded, decode
from goldspan.nets.threads import one_thread
from goldspan.rules import Pack
from goldspan.rules.overruling import overrule
from goldspan.rules.polarity.records import without_sentiment
from goldspan.rules.source import SpanSource
from goldspan.syntax import Analysis, Tokens
from goldspan.syntax.language import detect_language
from goldspan.syntax.language_filter import has_learned, report_unread, where_read
from goldspan.train.bundled_models import digest_model
from goldspan.train.spans.features import Features, RuleOutput
from goldspan.train.spans.scoring import emissions

from .parts import TaggerParts
from .saving import save_tagger

if TYPE_CHECKING:
    import torch

    from goldspan.train.polarity.model import Attended

SOURCE = "model"
_RULED_OUT = -30.0
# Makes a shard some 10 seconds of work for one core, so that a small file too uses several cores.
_ENCODER_COST = 25


def text_hash(text: str) -> int:
    """Hash a text exactly as it is spelt."""
    return int.from_bytes(blake2b(text.encode(), digest_size=6).digest())


def copy_hash(text: str) -> int:
    """Hash a text so that its copies share the number."""
    return int.from_bytes(text_key(text)[:6])


def has_sentiment(review: Review) -> bool:
    """Say whether a review holds a link or a span with a polarity."""
    return bool(review.links) or any(span.polarity for span in review.spans or ())


class Tagger(TaggerParts, SpanSource):
    """Marks spans with a trained network, and gives them polarity and links.

    Get one from `goldspan.load` or `goldspan.train_tagger`. Call it on a text for one tagged
    review, or on many for a list. `labels` are those that it marks, `settings` those that it was
    trained with, and `record` holds its training history and dev scores.
    """

    def __repr__(self) -> str:
        return f"Tagger(labels={self.labels})"

    @cached_property
    def languages(self) -> list[str]:
        """Return the codes of the languages that the tagger was trained on.

        Older models do not state them, so their commonest words are used to tell.
        """
        if self.record and self.record.languages:
            return self.record.languages
        words = " ".join(islice(filter(str.isalpha, self.featurizer.word_ids), 200))
        return [detect_language(words)] if words else []

    def reads(self, language: str) -> bool:
        """Say whether it tags text in the language with this code."""
        # An encoder that has learned several languages carries over to the others.
        if self.encoder and len(self.languages) > 1:
            return True
        return has_learned(self.languages, language)

    @property
    def gives_polarity(self) -> bool:
        """Say that polarity is the tagger's to give."""
        return True

    @property
    def is_slow(self) -> bool:
        """Say whether it reads through an encoder."""
        return self.encoder is not None

    @property
    def max_workers(self) -> int | None:  # type: ignore[override]
        """Return 1 on a GPU, since CUDA does not survive a fork."""
        return None if self.weights.on_cpu else 1

    @property
    def rule_pack(self) -> Pack | None:
        """Return the pack whose votes the tagger reads, if any."""
        labeller = self.preprocessor.labeller
        return labeller.pack if labeller else None

    def cost(self, review: Review) -> int:
        """Return how much of a shard a review fills. An encoder on a CPU gets small shards."""
        small = self.is_slow and self.weights.on_cpu
        return len(review.text.encode()) * _ENCODER_COST if small else len(review.text)

    def warm_up(self) -> None:
        """Load the compiled code."""
        interpreting.stop()
        warm_up(self.annotate)
        if self.categories:
            self.categories.warm_up()

    def check_savable(self) -> None:
        """Do nothing, since every tagger can be saved."""

    def save(self, folder: Location, texts: Sequence[str] = ()) -> None:
        """Write the tagger to `folder`, for `goldspan.load`. It holds nothing of `texts`."""
        save_tagger(self, Path(folder))

    def digest(self) -> bytes:
        """Hash all that `save` would write."""
        with TemporaryDirectory() as scratch:
            self.save(folder := Path(scratch, "model"))
            return digest_model(folder)

    def label(self, data: Any) -> Results[Review]:
        """Tag `data` as a call does, but return a list even for one review."""
        return self([data] if isinstance(data, str | dict | Review) else data)

    @overload
    def __call__(
        self, data: str | dict[str, Any] | Review, *, keep_spans: bool = False
    ) -> Review: ...
    @overload
    def __call__(self, data: Any, *, keep_spans: bool = False) -> Results[Review]: ...
    def __call__(self, data: Any, *, keep_spans: bool = False) -> Review | Results[Review]:
        """Tag `data`: a text, dict or Review gives one Review; many, or a DataFrame, a list.

        Spans that the data already holds are ignored. With `keep_spans` they stay instead, and only
        their polarity and links are predicted.
        """
        reviews = as_reviews(data, keep_spans=keep_spans)
        step = self._add_sentiment if keep_spans else self._annotate
        tagged: list[Review] = []
        # There are no workers here, so an encoder keeps torch's threads.
        with nullcontext() if self.is_slow else one_thread():
            for shard in shards(reviews):
                tagged += where_read(self.reads, step, shard, keep_spans=keep_spans)[0]
        single = isinstance(data, str | dict | Review)
        report_unread(self.reads, tagged, refuse=not single)
        return tagged[0] if single else Results(tagged, Review, reviews.rows)

    @one_thread()
    def annotate(self, reviews: list[Review]) -> tuple[list[Review], Analysis | None]:
        """Tag one shard as it is, but for the reviews in a language that it does not read."""
        return where_read(self.reads, self._annotate, reviews)

    @one_thread()
    def add_sentiment(self, reviews: list[Review]) -> tuple[list[Review], Analysis | None]:
        """Give the spans of one shard polarity and links, in place of any that they have."""
        return where_read(self.reads, self._add_sentiment, reviews, keep_spans=True)

    def annotate_for_student(
        self, reviews: list[Review]
    ) -> tuple[list[Review], NDArray[np.float32], NDArray[np.float16]]:
        """Tag one shard in whatever language, and return each token's marginals and states too."""
        features, rule_output = self._featurize(reviews)
        states = np.empty((len(features.tokens), self.network.lstm.width), np.float16)
        with self._sharing_layers():
            tagged, decoded = self._tag(reviews, features, rule_output, states)
        return tagged, decoded.marginals, states

    def _annotate(self, reviews: list[Review]) -> tuple[list[Review], Analysis | None]:
        features, rule_output = self._featurize(reviews)
        with self._sharing_layers():
            tagged, _ = self._tag(reviews, features, rule_output)
            return self._categorise(tagged), features.preprocessed.analysis

    def _categorise(self, reviews: list[Review]) -> list[Review]:
        if self.categories is None:
            return reviews
        return self.categories.annotate(reviews, self._judge if self.polarity else None)

    def _tag(
        self,
        reviews: list[Review],
        features: Features,
        rule_output: RuleOutput | None,
        kept_states: NDArray[np.float16] | None = None,
    ) -> tuple[list[Review], Decoded]:
        decoded = self.decode(features, kept_states)
        tagged = self._with_spans(reviews, features, decoded)
        if rule_output and rule_output.context.pack.later_terms:
            overrule(rule_output.context, tagged)
        if self.polarity:
            self.polarity.annotate(tagged, features, rule_output, use_confidence=True)
        return tagged, decoded

    def _add_sentiment(self, reviews: list[Review]) -> tuple[list[Review], Analysis | None]:
        with self._sharing_layers():
            judged, analysis = self._judge(reviews)
            if self.categories:
                # Categories that came with the spans stay, as the spans do.
                pairs = zip(judged, self._categorise(judged), strict=True)
                judged = [new if category_pairs(old) is None else old for old, new in pairs]
        return judged, analysis

    def _judge(self, reviews: list[Review]) -> tuple[list[Review], Analysis | None]:
        fresh = list(map(without_sentiment, reviews))
        if self.polarity is None:
            raise GoldspanError("This tagger marks spans only. Train one with `train_tagger`.")
        features, rule_output = self.featurize_with_spans(fresh)
        self.polarity.annotate(fresh, features, rule_output)
        return fresh, features.preprocessed.analysis

    @one_thread()
    def attention(self, review: Review) -> "dict[int, Attended]":
        """Show which words decided the polarity of each span of `review`.

        The result maps a span's index to the (start, end, weight) of each token around it, and a
        span's weights sum to 1. Opinions are left out, as are spans whose polarity the rules give.
        """
        if not (review.spans and self.polarity and self.polarity.weights):
            return {}
        return self.polarity.attention(
            self.polarity.inputs([review], *self.featurize_with_spans([review]))
        )

    def was_trained_on(self, text: str) -> bool:
        """Say whether `text`, or a copy in other case or spacing, was a training review."""
        # Release 0.1.0 stored hashes of the exact texts.
        return copy_hash(text) in self.trained_on or text_hash(text) in self.trained_on

    def to(self, device: "torch.device | str | None") -> None:
        """Move the tagger's networks to `device`."""
        self.weights.to(device)
        if self.polarity and self.polarity.weights:
            self.polarity.weights.to(device)

    def featurize_with_spans(self, reviews: list[Review]) -> tuple[Features, RuleOutput | None]:
        """Compute features, splitting any token that one of the spans starts or ends in."""
        return self._featurize(reviews, span_edges(reviews))

    def _featurize(
        self, reviews: list[Review], cuts: Sequence[Sequence[int]] | None = None
    ) -> tuple[Features, RuleOutput | None]:
        preprocessed, rule_output = self.preprocessor.run(reviews, cuts)
        return self.featurizer(preprocessed), rule_output

    def _sharing_layers(self) -> AbstractContextManager[None]:
        trunk, head = self.encoder, self.polarity and self.polarity.weights
        if trunk and head and head.encoder:
            sharing: AbstractContextManager[None] = head.encoder.sharing_activations(trunk)
            return sharing
        return nullcontext()

    def predict(self, reviews: list[Review], features: Features) -> list[Review]:
        """Return copies of the reviews with the network's spans, and no polarity or links."""
        return self._with_spans(reviews, features, self.decode(features))

    def _with_spans(
        self, reviews: list[Review], features: Features, decoded: Decoded
    ) -> list[Review]:
        found = self._spans(features.tokens, decoded)
        return [
            structs.replace(review, spans=spans, marked=self.labels.copy(), links=None)
            for review, spans in zip(reviews, found, strict=True)
        ]

    def decode(self, features: Features, kept_states: NDArray[np.float16] | None = None) -> Decoded:
        """Run the network, and return each sentence's best tags and their probabilities."""
        scores = self.emissions(features, kept_states)
        self._keep_emoji_out_of_names(scores, features.tokens)
        return self.decode_scores(scores, features.bounds)

    def emissions(
        self, features: Features, kept_states: NDArray[np.float16] | None = None
    ) -> NDArray[np.float32]:
        """Score every token's tags. The LSTM's states are written to `kept_states`, if given."""
        tags = 2 * len(self.labels) + 1
        return emissions(self.weights, features, tags, self.batch_tokens, kept_states)

    def decode_scores(self, scores: NDArray[np.float32], bounds: Indexes) -> Decoded:
        """Decode the sequences of emission scores that lie between `bounds`."""
        arrays = self.weights.arrays()
        crf = part(arrays, "output.crf") if arrays else self.network.output.crf_weights()
        return decode(scores, bounds, crf)

    def _keep_emoji_out_of_names(self, scores: NDArray[np.float32], tokens: Tokens) -> None:
        # To the network an emoji is a rare word, and so likely a name.
        if names := [at for at, label in enumerate(self.labels) if label in ("Person", "Movie")]:
            emoji = [word >= "\u2600" and category(word[0]) == "So" for word in tokens.words]
            rows = np.flatnonzero(np.array(emoji, bool)[tokens.word])
            for number in names:
                scores[rows, 2 * number + 1 : 2 * number + 3] = _RULED_OUT

    def _spans(self, tokens: Tokens, decoded: Decoded) -> list[list[Span]]:
        first, stop, label = decoded.spans.T
        columns = (
            tokens.start[first].tolist(),
            tokens.end[stop - 1].tolist(),
            np.array(self.labels, dtype=object)[label].tolist(),
            self.calibration(decoded.probabilities).round(3).tolist(),
        )
        spans = [
            Span(start, end, name, source=SOURCE, confidence=confidence)
            for start, end, name, confidence in zip(*columns, strict=True)
        ]
        edges = np.searchsorted(first, tokens.text_bounds).tolist()
        return [spans[low:high] for low, high in pairwise(edges)]
