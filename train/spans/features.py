"""Turns reviews into the arrays that a tagger's network reads."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from goldspan.corpora import Review
from goldspan.nets.batching import Indexes, Windows, make_windows, spread
from goldspan.syntax import CASES, CHUNK_TAGS, POS_TAGS, Analysis, Tokens, tokenize
from goldspan.syntax.network import SyntaxNetwork
from goldspan.syntax.spelling import case_of, spelling_features
from goldspan.syntax.tagsets import repair_chunks
from goldspan.train.embeddings.vectors import WordVectors
from goldspan.train.settings import Settings

if TYPE_CHECKING:
    from goldspan.rules import Labeller
    from goldspan.rules.spans.conditions import MatchContext
    from goldspan.rules.spans.scoring import Candidates
    from goldspan.syntax.analysis import PosTagger

TAG_FEATURES = {"pos": len(POS_TAGS), "chunk": len(CHUNK_TAGS), "case": len(CASES)}
AFFIX_BUCKETS = 8192
# A word's first and last bytes in UTF-8, this many in all.
WORD_BYTES = 16
# For each of the pack's labels, at a span's first token and at its others: the confidence of
# the best candidate, and whether the rules kept a span.
VOTES_PER_LABEL = 4
# Stands for every vote where the network is to do without them.
HIDDEN_VOTE = -0.5


@dataclass(frozen=True)
class Preprocessed:
    """Holds a shard's tokens, syntax and rule votes, which are the same for every seed."""

    tokens: Tokens
    analysis: Analysis | None
    votes: NDArray[np.float32] | None  # (tokens, labels * VOTES_PER_LABEL)

    def tags(self, feature: str) -> NDArray[np.uint8]:
        """Return each token's code for `pos`, `chunk` or `case`. The first two need syntax."""
        if self.analysis is None:
            return self.tokens.per_word(case_of, np.uint8)
        codes: NDArray[np.uint8] = getattr(self.analysis, feature)
        return codes

    def with_hidden_votes(self) -> "Preprocessed":
        """Return a copy in which every rule vote is HIDDEN_VOTE."""
        hidden = None if self.votes is None else np.full_like(self.votes, HIDDEN_VOTE)
        return replace(self, votes=hidden)


class RuleOutput(NamedTuple):
    """Holds the rules' matches and candidate spans, which the polarity model reuses.

    It is too large to keep beyond one shard.
    """

    context: "MatchContext"
    candidates: "list[Candidates]"


@dataclass(frozen=True)
class Preprocessor:
    """Tokenizes reviews, and runs the syntax model and the rules on them.

    It has its own syntax model, so that a saved tagger outlives changes to the bundled one.
    """

    syntax: SyntaxNetwork | None
    labeller: "Labeller | None"

    def __call__(
        self, reviews: list[Review], cuts: Sequence[Sequence[int]] | None = None
    ) -> Preprocessed:
        return self.run(reviews, cuts)[0]

    def run(
        self, reviews: list[Review], cuts: Sequence[Sequence[int]] | None = None
    ) -> tuple[Preprocessed, RuleOutput | None]:
        """Preprocess a shard, and return the rules' output too if there are rules.

        `cuts` holds, for each review, offsets at which a token must be split.
        """
        tokens = tokenize([review.text for review in reviews], cuts)
        if self.syntax is None:
            return Preprocessed(tokens, None, None), None
        analysis = analyse_tokens(tokens, self.syntax)
        if self.labeller is None:
            return Preprocessed(tokens, analysis, None), None
        rule_output = RuleOutput(*self.labeller.score_candidates(reviews, analysis))
        return Preprocessed(tokens, analysis, _votes(rule_output)), rule_output

    @property
    def vote_width(self) -> int:
        """Return how many rule votes each token has."""
        return len(self.labeller.pack.labels) * VOTES_PER_LABEL if self.labeller else 0


@dataclass(frozen=True)
class Features:
    """Holds the arrays that the network reads for one shard."""

    featurizer: "Featurizer"
    preprocessed: Preprocessed
    # The stretches that the output layer decodes as one, and the windows that the network reads.
    bounds: Indexes
    windows: Windows
    by_word: dict[str, NDArray[Any]]  # Each has a row for every distinct word.
    by_token: dict[str, NDArray[np.uint8]]

    @property
    def tokens(self) -> Tokens:
        """Return the shard's tokens."""
        return self.preprocessed.tokens

    def only(self, tokens: NDArray[np.bool_]) -> "Features":
        """Return a copy that keeps only the windows responsible for these tokens."""
        chosen = tokens[self.windows.firsts]
        return replace(self, windows=Windows(*(column[chosen] for column in self.windows)))


class Featurizer:
    """Looks up the features that the settings ask for: word ids, affixes, vectors and tags."""

    def __init__(
        self, settings: Settings, vocabulary: list[str], vectors: WordVectors | None
    ) -> None:
        self.settings, self.vectors = settings, vectors
        self.word_ids = {word: number for number, word in enumerate(vocabulary, 1)}

    def __call__(self, preprocessed: Preprocessed) -> Features:
        tokens, wanted = preprocessed.tokens, self.settings.features
        by_word: dict[str, NDArray[Any]] = {}
        if "word" in wanted:
            ids = [self.word_ids.get(form, 0) for form in tokens.forms]
            by_word["word"] = np.array(ids, dtype=np.intp)
        if "affix" in wanted:
            by_word["affix"] = spelling_features(tokens.words) % AFFIX_BUCKETS
        if "char" in wanted:
            spelt = np.frombuffer(b"".join(map(_word_bytes, tokens.words)), np.uint8)
            by_word["char"] = spelt.reshape(-1, WORD_BYTES).astype(np.intp)
        if self.vectors:
            by_word["vector"] = self.vectors.find(tokens.forms)
        by_token: dict[str, NDArray[np.uint8]] = {
            name: preprocessed.tags(name) for name in TAG_FEATURES if name in wanted
        }
        bounds = tokens.sentence_bounds
        windows = make_windows(bounds, self.settings.window)
        return Features(self, preprocessed, bounds, windows, by_word, by_token)


def analyse_tokens(tokens: Tokens, syntax: "PosTagger") -> Analysis:
    """Give tokens their part-of-speech and chunk tags."""
    pos, chunk = syntax.predict(tokens)
    return Analysis(tokens, pos, repair_chunks(chunk, tokens.opens_sentence))


def count_forms(
    preprocessed: Preprocessed, tokens: NDArray[np.bool_] | None = None
) -> Counter[str]:
    """Count the normal forms of all tokens, or of those in the mask `tokens`."""
    words = preprocessed.tokens.word if tokens is None else preprocessed.tokens.word[tokens]
    counts = Counter[str]()
    for form, count in zip(preprocessed.tokens.forms, np.bincount(words).tolist(), strict=False):
        counts[form] += count
    return +counts


def make_vocabulary(counts: Counter[str], size: int) -> list[str]:
    """Return the `size` most frequent forms, the most frequent first."""
    return sorted(counts, key=lambda form: (-counts[form], form))[:size]


def _word_bytes(word: str) -> bytes:
    spelt, half = word.encode(), WORD_BYTES // 2
    return (spelt[:half] + spelt[half:][-half:]).ljust(WORD_BYTES, b"\0")


def _votes(rule_output: RuleOutput) -> NDArray[np.float32]:
    labels, tokens = rule_output.context.pack.labels, rule_output.context.shard.tokens
    votes = np.zeros((len(labels), VOTES_PER_LABEL, len(tokens)), dtype=np.float32)
    for candidates in rule_output.candidates:
        opening, inside, kept_opening, kept_inside = votes[labels.index(candidates.label)]
        first, stop = candidates.ranges
        confidence = candidates.confidence.astype(np.float32)
        owner, later = spread(first + 1, stop)
        np.maximum.at(opening, first, confidence)
        np.maximum.at(inside, later, confidence[owner])
        kept_opening[first[candidates.kept]] = 1
        kept_inside[later[candidates.kept[owner]]] = 1
    return np.ascontiguousarray(votes.reshape(len(labels) * VOTES_PER_LABEL, -1).T)
