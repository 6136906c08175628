"""The network that tags parts of speech and chunks together."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ..nets.batching import make_batches, split_long
from ..nets.lstm import PaddedLSTM
from ..nets.threads import one_thread
from .spelling import normal_form, spelling_features
from .tagsets import CHUNK_TAGS, POS_TAGS
from .tokens import Tokens

_BATCH_TOKENS = 4096
_LONGEST_SEQUENCE = 200


class SyntaxNetwork(nn.Module):
    """Summed word and spelling embeddings, a BiLSTM and two heads. Word 0 is the unknown word."""

    def __init__(self, vocabulary: list[str], width: int, units: int, buckets: int) -> None:
        super().__init__()
        self.word_ids = {word: number for number, word in enumerate(vocabulary, 1)}
        self.words = nn.Embedding.from_pretrained(
            torch.zeros(len(vocabulary) + 1, width), freeze=False, sparse=True
        )
        self.spelling = nn.EmbeddingBag.from_pretrained(
            torch.zeros(buckets, width), freeze=False, mode="sum", sparse=True
        )
        self.lstm = PaddedLSTM(width, units)
        self.heads = nn.Linear(self.lstm.width, len(POS_TAGS) + len(CHUNK_TAGS))

    def features(self, words: list[str]) -> tuple[Tensor, Tensor]:
        """Word ids (words,) and spelling buckets (words, SPELLING_FEATURES)."""
        ids = [self.word_ids.get(normal_form(word), 0) for word in words]
        buckets = spelling_features(words) % self.spelling.num_embeddings
        return torch.tensor(ids, dtype=torch.long), torch.from_numpy(buckets)

    @one_thread()
    @torch.inference_mode()
    def predict(self, tokens: Tokens) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
        """Each token's index into POS_TAGS and into CHUNK_TAGS."""
        ids, buckets = self.features(tokens.words)
        vectors = self.words(ids) + self.spelling(buckets)
        pos, chunk = np.zeros((2, len(tokens)), dtype=np.uint8)
        bounds = split_long(tokens.sentence_bounds, _LONGEST_SEQUENCE)
        for batch in make_batches(bounds[:-1], bounds[1:], _BATCH_TOKENS):
            inputs = nn.functional.embedding(
                torch.from_numpy(tokens.word[batch.positions]), vectors
            )
            scores = self.heads(self.lstm(inputs, torch.from_numpy(batch.lengths))).numpy()
            real = batch.positions[batch.mask]
            pos[real] = scores[..., : len(POS_TAGS)].argmax(-1)[batch.mask]
            chunk[real] = scores[..., len(POS_TAGS) :].argmax(-1)[batch.mask]
        return pos, chunk
