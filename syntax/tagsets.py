"""Lists the parts of speech (Penn Treebank with EWT's additions, and Universal) and the chunks."""

import numpy as np
from numpy.typing import NDArray

POS_TAGS = tuple(
    "$ '' , -LRB- -RRB- . : ADD AFX CC CD DT EX FW GW HYPH IN JJ JJR JJS LS MD NFP NN NNP NNPS NNS "  # noqa: SIM905
    "PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB XX ``".split()
)
UNIVERSAL_TAGS = tuple(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()  # noqa: SIM905
)
# What the codes of an analysis stand for: Penn tags in English, and else Universal ones.
ALL_POS_TAGS = tuple(dict.fromkeys(POS_TAGS + UNIVERSAL_TAGS))
NO_POS = POS_TAGS.index("XX")
_PHRASES = ("ADJP", "ADVP", "CONJP", "INTJ", "LST", "NP", "PP", "PRT", "SBAR", "UCP", "VP")
CHUNK_TAGS = ("O", *(f"{prefix}-{phrase}" for phrase in _PHRASES for prefix in "BI"))


def repair_chunks(chunk: NDArray[np.uint8], opens: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """Turn each I- tag that continues nothing into a B- tag."""
    phrase, stray = (chunk + 1) >> 1, opens.copy()
    stray[1:] |= phrase[1:] != phrase[:-1]
    return np.asarray(chunk - (stray & (chunk == 2 * phrase) & (chunk > 0)))
