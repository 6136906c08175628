"""Decides which mentions may be quoted as praise or blame. No quote is better than a wrong one.

`quote_merits` reads only numbers, so it works in any language. `is_direct` then reads the sentence.
The constants were chosen on train parts of left-out domains, with benchmarks/summaries.py.
"""

import re

import numpy as np
from numpy.typing import ArrayLike, NDArray

from goldspan.corpora.mentions import Mentions

# Labels that state no doubt, such as people's, have a merit above this, and a model's at most this.
GIVEN = 1.0
# The least confidence, where the review's rating disagrees, says nothing, or agrees. People who
# like an item often blame another, and the praise of those who dislike it is seldom to the point.
_LEAST_FOR_BLAME, _LEAST_FOR_PRAISE = (0.8, 0.68, 0.5), (np.inf, 0.84, 0.76)
# "The staff were kind" is more often a judgement than "kind staff".
_OPINION_FIRST = 0.88
# A term that occurs only once is more often no aspect of the item. To be among the commonest terms
# is as good as a rating that agrees.
_LONE_TERM, _COMMONEST = 0.88, 15
# A sentence that judges "the product" says no more than its rating.
_WHOLE_ITEM = re.compile(r"\b(?:product|item|purchase)s?$")

_INDIRECT = re.compile(
    r"""[?？؟¿] | ['’]d\b | \b(?:
        # Conditions and wishes
        if | unless | whether | would | could | should | might | wish\w* | hop(?:e[ds]?|ing)
        | expect\w* | want(?:s|ed)? | looking\ for | supposed
        # Other products
        | than | compared | unlike | instead | others? | another | previous\w* | used\ to | usually
        | (?:my|our)\ (?:old|last) | most\ of | I(?:['’]ve)?\ had | so\ I\ (?:bought|ordered|got)
        # Hearsay, and what the writer once believed
        | review(?:s|ers?) | people | said | heard | thought | worried | afraid
    )(?:n['’]?t)?\b""",
    re.IGNORECASE | re.VERBOSE,
)
_CONTRAST = re.compile(r"\b(?:but|(?:al)?though|however|despite|while|yet|except)\b", re.IGNORECASE)


def quote_merits(mentions: Mentions, rating_signs: ArrayLike) -> NDArray[np.float64]:
    """Rate each of the `mentions` as a quote: 0 if it must not be quoted, and higher if surer.

    A model's merit is the product of its confidence in the term, in the term's polarity and in an
    opinion that says so. `rating_signs` has 1 for each review that likes its item, -1 for one that
    dislikes it, and 0 or NaN for any other.
    """
    sign, target = mentions.sign, mentions.link_row
    agrees = (mentions.link_sign == sign[target]) & ~mentions.link_negated
    order = np.where(mentions.link_start < mentions.start[target], _OPINION_FIRST, 1)
    opinion = np.zeros(len(mentions))
    np.maximum.at(opinion, target, mentions.link_confidence * order)
    opinion[target[~agrees]] = 0
    given = GIVEN + (1 + opinion) / 2

    if not len(target):  # The source marks no opinions, so the term must be the surer.
        opinion = mentions.confidence.astype(np.float64)
    merit = mentions.confidence * np.abs(mentions.score) * opinion
    counts = np.bincount(mentions.term, minlength=_COMMONEST + 1)
    uses, beyond = counts[mentions.term], np.sort(counts)[-_COMMONEST - 1]
    merit *= np.where(uses > 1, 1, _LONE_TERM)
    rating = 1 + np.nan_to_num(rating_signs).astype(np.intp)[mentions.review] * sign
    rating += (rating == 1) & (uses > max(beyond, 1))
    least = np.where(
        sign < 0, np.take(_LEAST_FOR_BLAME, rating), np.take(_LEAST_FOR_PRAISE, rating)
    )
    whole = [code for code, term in enumerate(mentions.terms) if _WHOLE_ITEM.search(term)]
    sure = (merit >= least) & ~np.isin(mentions.term, whole)
    return np.where(sign != 0, np.where(mentions.given, given, merit * sure), 0.0)


def is_direct(sentence: str, *, praise: bool = False) -> bool:
    """Say whether `sentence` is free of questions, conditions, wishes, comparisons and hearsay.

    As `praise`, it must not turn with a `but` either. Outside English only questions are found.

    >>> is_direct("The hinge is flimsy."), is_direct("My old one had a flimsy hinge.")
    (True, False)
    """
    return not (_INDIRECT.search(sentence) or (praise and _CONTRAST.search(sentence)))
