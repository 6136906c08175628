"""Knows what English reviews commonly talk about, and so what a schema may have left out."""

import re

import numpy as np

from .embedders import WORDS, Vectors, embed

# Words for what is reviewed. Each is near all of its parts, as `laptop` is near `keyboard`.
_WHOLES = (
    "product item purchase device machine unit model laptop notebook computer pc phone tablet "
    "place business company shop store hotel resort motel inn restaurant course book"
)
_OTHERS = (
    "price quality design size material color packaging delivery service staff location parking "
    "room bathroom food drinks menu cafe atmosphere music screen keyboard battery camera sound "
    "software hardware performance storage internet instructions taste smell story content "
    "desktop television app game film album car"
)
_WHOLE = f"(?:{'|'.join(_WHOLES.split())})s?"
NAMES_WHOLE = re.compile(rf"^(?:(?:the|an?|our) )?{_WHOLE}$", re.IGNORECASE)
DEFINES_WHOLE = re.compile(r"\b(?:as a whole|the whole|in general)\b|^(?:overall|general)\b", re.I)


def rival_cosines(terms: Vectors) -> Vectors:
    """Return each term's cosine to its second nearest topic. The nearest may be the term itself."""
    topics = embed(f"{_WHOLES} {_OTHERS}".split(), WORDS)
    cosines: Vectors = np.sort(terms @ topics.T)[:, -2]
    return cosines
