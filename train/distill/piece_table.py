"""Takes a static table of word piece vectors from an encoder, for a student that has none."""

from collections import Counter
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from goldspan.syntax.spelling import normal_form
from goldspan.train.embeddings.vectors import PieceVectors

if TYPE_CHECKING:
    from goldspan.train.embeddings.encoder import Encoder

WIDTH = 128
# A vocabulary lists its pieces from the most frequent down.
_MOST_PIECES = 100_000
# A letter that is rarer than this belongs to another language's names.
_LEAST_LETTER_SHARE, _MOST_AXIS_WORDS = 1e-5, 30_000


def piece_table(encoder: "Encoder", counts: Counter[str]) -> PieceVectors:
    """Return the encoder's input embeddings of the pieces that the corpus's letters can spell.

    `counts` are those of the corpus's words. They choose the letters and the principal components,
    but no entry comes from them, so the table holds nothing of any review.
    """
    pieces = _pieces(encoder, _letters(counts))
    embeddings = encoder.model.get_input_embeddings().weight.detach().cpu().numpy()
    vectors = embeddings[list(pieces.values())]
    vectors = vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)
    unreduced = PieceVectors(list(pieces), np.zeros((0, 0), np.int8))
    used = np.unique(unreduced.find(form for form, _ in counts.most_common(_MOST_AXIS_WORDS)))
    axes = principal_axes(vectors[used[used > 0] - 1], WIDTH)
    return PieceVectors.from_floats(list(pieces), vectors @ axes)


def _letters(counts: Counter[str]) -> set[str]:
    letters = Counter[str]()
    for form, count in counts.items():
        letters.update(dict.fromkeys(form, count))
    least = _LEAST_LETTER_SHARE * letters.total()
    return {letter for letter, count in letters.items() if count >= least}


def _pieces(encoder: "Encoder", letters: set[str]) -> dict[str, int]:
    """Number the pieces by their normal form, with a space before each that opens a word."""
    tokenizer, found = encoder.tokenizer, dict[str, int]()
    special, vocabulary = set(tokenizer.all_special_ids), tokenizer.get_vocab()
    for piece in sorted(vocabulary, key=vocabulary.__getitem__):
        # Tokenizers mark a word's start in their own ways, which joining undoes.
        spelt = normal_form(tokenizer.convert_tokens_to_string(["a", piece])[1:])
        bare = spelt.removeprefix(" ")
        # A single character may be a word, even if the corpus lacks it.
        fits = letters.issuperset(bare) or len(bare) == 1
        if fits and bare.split() == [bare] and vocabulary[piece] not in special:
            found.setdefault(spelt, vocabulary[piece])
            if len(found) == _MOST_PIECES:
                break
    return found


def principal_axes(vectors: NDArray[np.float32], count: int) -> NDArray[np.float32]:
    """Return the first principal components, half whitened."""
    centred = vectors - vectors.mean(0)
    variances, axes = np.linalg.eigh(centred.T @ centred)
    variances = np.maximum(variances[::-1][:count], 1e-3 * variances[-1] + 1e-9)
    return np.asarray(axes[:, ::-1][:, :count] / variances**0.25, dtype=np.float32)
