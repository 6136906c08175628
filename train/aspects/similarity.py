"""Finds the pairs of words that mean the same, and not merely things of one kind."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from goldspan.train.embeddings.vectors import BUNDLED_VECTORS, WordVectors

# Cosines. Forms of one word (`pace`, `pacing`) need less than two words do.
_SIMILAR, _SIMILAR_FORMS = 0.70, 0.66
# Siblings come in crowds (`beef`, `pork`, `veal`, `lamb`), and synonyms in twos and threes. So a
# pair must be closer, by this margin, than either word is to these of its nearest other words.
_MARGIN, _CROWD = 0.15, slice(2, 10)
_COMMON_WORDS = 30_000
_SHARED_LETTERS = 4
# What makes another word of a stem: `hum` and `hump`, `guitar` and `guitarist`.
_OTHER_WORD = re.compile(r".|.?er|ist")


@cache
def english() -> WordVectors:
    """Load the bundled English word vectors, once."""
    return WordVectors.load(BUNDLED_VECTORS)


def similar_pairs(words: Sequence[str]) -> list[tuple[int, int]]:
    """Return the pairs of synonyms as indexes into `words`, the lower first, closest pair first."""
    from Stemmer import Stemmer

    vectors, stems = _unit(english().find(words)), Stemmer("english").stemWords(words)
    cosines = np.triu(vectors @ vectors.T, 1)
    first, second = np.nonzero(cosines >= _SIMILAR_FORMS)
    involved = np.union1d(first, second).tolist()
    crowd = dict(zip(involved, _crowding([words[each] for each in involved]), strict=True))
    pairs = [
        (-round(cosine, 4), one, other)
        for one, other, cosine in zip(
            first.tolist(), second.tolist(), cosines[first, second].tolist(), strict=True
        )
        if stems[one] == stems[other]
        or (
            cosine >= max(_SIMILAR, crowd[one] + _MARGIN, crowd[other] + _MARGIN)
            and not _only_look_alike(words[one], words[other], stems[one], stems[other])
        )
    ]
    return [(one, other) for _, one, other in sorted(pairs)]


def near_words(word: str) -> list[str]:
    """List the common words that are synonyms or other forms of `word`."""
    if word not in english().rows:
        return []
    cosines, common = _common()[0] @ _unit(english().find([word]))[0], list(english().rows)
    near = [common[row] for row in np.flatnonzero(cosines >= _SIMILAR) if common[row] != word]
    synonyms = {near[other - 1] for one, other in similar_pairs([word, *near]) if one == 0}
    stem = word[:_SHARED_LETTERS]
    return [each for each in near if each in synonyms or each.startswith(stem)]


def _only_look_alike(one: str, other: str, *stems: str) -> bool:
    """Say whether spelling alone may have brought two words' vectors together."""
    rare = min(english().rows.get(word, 0) for word in (one, other)) > _COMMON_WORDS
    short, long = sorted(stems, key=len)
    longer = long.startswith(short) and _OTHER_WORD.fullmatch(long, len(short))
    return rare or bool(longer) or not (one + other).isalpha()


def _crowding(words: list[str]) -> list[float]:
    """Return each word's mean cosine to its third to tenth nearest common words."""
    if not words:
        return []
    common, openings = _common()
    crowding = []
    for word, cosines in zip(words, _unit(english().find(words)) @ common.T, strict=True):
        near = np.flatnonzero(cosines > 0.4)
        # A word's own forms are no crowd, and another word's forms count once.
        best = {openings[row]: cosines[row] for row in near[np.argsort(cosines[near])].tolist()}
        best.pop(word[:_SHARED_LETTERS], None)
        others = sorted(best.values(), reverse=True)[_CROWD]
        crowding.append(float(np.mean(others)) if others else 0.0)
    return crowding


@cache
def _common() -> tuple[NDArray[np.float32], list[str]]:
    words = list(english().rows)[:_COMMON_WORDS]
    return _unit(english().find(words)), [word[:_SHARED_LETTERS] for word in words]


def _unit(rows: NDArray[np.intp]) -> NDArray[np.float32]:
    vectors = english().take(rows)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
    return vectors
