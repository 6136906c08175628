"""Turns tagged reviews into a table of aspect mentions, each with its sentiment and opinions."""

import re
import unicodedata
from array import array
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from math import nan

import numpy as np
from numpy.typing import NDArray

from .record import INVISIBLE, Link, Review
from .scripts import OTHER_CLOSERS, OTHER_COMMAS, OTHER_STOPS, density, is_unspaced, letter_start

# Spans with these labels name someone or something, and are no words of the language.
NAME_LABELS = ("Person", "Movie")
QUOTE_WIDTH = 160
SIGNS = {"positive": 1, "negative": -1, "neutral": 0, "conflict": 0, None: 0}

_PLAIN = str.maketrans("’‘`´‐‑–", "''''---", INVISIBLE)
_TITLES = "".join(
    rf"(?<!\b{word}\.)" for word in ("Mr", "Mrs", "Ms", "Dr", "St", "Jr", "vs", "डॉ", "[A-Z]")
)
_SENTENCE_END = re.compile(
    rf"[.!?…]{_TITLES}[\"'”’)]*(?=\s|[A-Z][a-z]|I[ '’])|\n|\r"
    # Other scripts need no space after a stop, nor does Chinese after an ASCII one.
    rf"|[{OTHER_STOPS}](?<!\d．)[!?{OTHER_STOPS}”’){OTHER_CLOSERS}]*|[!?](?=[^\x00-\u3040\uff01-\U0001ffff])"
)
_CLAUSE_END = re.compile(rf"[,;:)](?=\s)|\s[-–—]+\s|[{OTHER_COMMAS}]|,(?=[^\x00-\u3040])")
_NEGATION = re.compile(
    r"(?:n['’]t|\b(?:not|cannot|never|no|nothing|hardly|without))"
    r"(?: (?!only|just|but|and|doubt|less|short)\w+){0,2} $",
    re.IGNORECASE,
)
_SPACE = re.compile(r"\s")


def normal_term(text: str) -> str:
    """Spell a term in one way, whatever its case, spacing and typography. Plurals stay.

    >>> normal_term("Special\\n EFFECTS")
    'special effects'
    """
    if not text.isascii() or "`" in text:
        text = unicodedata.normalize("NFKC", text.translate(_PLAIN))
    return " ".join(text.lower().split())


@dataclass(frozen=True)
class Mentions:
    """Holds mentions as parallel NumPy columns, a row for each span, in the input's order.

    Row i is characters `start[i]:end[i]` of review number `review[i]`. Its normalised words are
    `terms[term[i]]`, its label is `labels[label[i]]`, and `score[i]` is its sentiment from -1 to 1.
    The `link_` columns describe its opinions, in rows `link_bounds[i]:link_bounds[i + 1]`.
    """

    # How many reviews were read, with or without a mention. `review` counts them from 0.
    reviews: int
    review: NDArray[np.int32]
    start: NDArray[np.int32]
    end: NDArray[np.int32]
    # Indexes into `terms` and `labels`.
    term: NDArray[np.int32]
    label: NDArray[np.int32]
    # From -1 to 1: the span's score, else its polarity, else the mean of its links, else 0.
    score: NDArray[np.float32]
    # 1 for praise and -1 for blame. A neutral span has 0 here, though its score may lean.
    sign: NDArray[np.int8]
    # False where the span had no score, no polarity and no link with a polarity.
    judged: NDArray[np.bool_]
    # The span's confidence, or 1 if it has only a score. NaN where the mention is `given`.
    confidence: NDArray[np.float32]
    # Row i's links are link_bounds[i]:link_bounds[i + 1] of the columns that follow.
    link_bounds: NDArray[np.int64]
    # An index into `opinions`.
    link_opinion: NDArray[np.int32]
    link_start: NDArray[np.int32]
    link_end: NDArray[np.int32]
    # The link's own sign, or its target's if it has no polarity.
    link_sign: NDArray[np.int8]
    # Whether a negation stands just before the opinion, so that it should be shown with `not`.
    link_negated: NDArray[np.bool_]
    # The confidence of the opinion's span, or 1 if it has none.
    link_confidence: NDArray[np.float32]
    terms: list[str]
    labels: list[str]
    opinions: list[str]
    # The terms that mostly stand in reviews of another language than English.
    foreign: frozenset[str] = frozenset()

    def __len__(self) -> int:
        return len(self.review)

    @property
    def given(self) -> NDArray[np.bool_]:
        """Say for each mention whether its labels state no doubt, as people's do."""
        return np.isnan(self.confidence)

    @cached_property
    def link_row(self) -> NDArray[np.intp]:
        """Return the row that each link belongs to."""
        return np.repeat(np.arange(len(self)), np.diff(self.link_bounds))

    def quote_bounds(self, row: int, text: str, width: int = QUOTE_WIDTH) -> tuple[int, int]:
        """Return the offsets of a quote around a mention, with the opinions that fit.

        `text` is the text of the review of `row`, and `width` the quote's usual length at most.
        """
        start, end = int(self.start[row]), int(self.end[row])
        links = slice(self.link_bounds[row], self.link_bounds[row + 1])
        for low, high in zip(
            self.link_start[links].tolist(), self.link_end[links].tolist(), strict=True
        ):
            if max(end, high) - min(start, low) <= width:
                start, end = min(start, low), max(end, high)
        return quote_bounds(text, start, end, width)


def find_mentions(reviews: Iterable[Review], labels: Collection[str] | None = None) -> Mentions:
    """Collect the aspect mentions of `reviews`, which are read once, as a stream.

    A mention is a span with one of `labels`, or by default any span but an Opinion.

    >>> from goldspan.corpora import Span
    >>> spans = [Span(4, 8, "Feature", "negative"), Span(9, 14, "Opinion")]
    >>> review = Review(id="r1", text="The Plot drags.", spans=spans, links=[Link(0, 1)])
    >>> found = find_mentions([review])
    >>> found.terms[found.term[0]], float(found.score[0]), found.opinions
    ('plot', -1.0, ['drags'])
    """
    terms, opinions = _Codes(), _Codes()
    names: dict[str, int] = {}
    rows, links, scores = array("i"), array("i"), array("f")
    confidences, link_confidences = array("f"), array("f")
    count, abroad = 0, array("i")
    for count, review in enumerate(reviews, 1):
        text, spans = review.text, review.spans or ()
        if review.language not in (None, "en"):
            abroad.append(count - 1)
        linked: dict[int | None, list[Link]] = {}
        for link in review.links or ():
            linked.setdefault(link.target, []).append(link)
        for index, span in enumerate(spans):
            name = span.label
            if name == "Opinion" if labels is None else name not in labels:
                continue
            own, score, sign = linked.get(index, ()), span.score, SIGNS[span.polarity]
            judged = True
            if span.polarity is None:
                if score is None:
                    signs = [SIGNS[link.polarity] for link in own if link.polarity]
                    score, judged = sum(signs) / (len(signs) or 1), bool(signs)
                sign = (score > 0) - (score < 0)
            scores.append(sign if score is None else score)
            if span.votes is not None or (span.confidence is None and span.score is None):
                confidences.append(nan)
            else:
                confidences.append(1 if span.confidence is None else span.confidence)
            term, label = terms[text[span.start : span.end]], names.setdefault(name, len(names))
            rows.fromlist([count - 1, span.start, span.end, term, label, sign, judged, len(own)])
            for link in own:
                opinion = spans[link.opinion]
                start, end = opinion.start, opinion.end
                link_confidences.append(1 if opinion.confidence is None else opinion.confidence)
                link_sign = SIGNS[link.polarity] if link.polarity else sign
                negated = is_negated(text, start)
                links.fromlist([opinions[text[start:end]], start, end, link_sign, negated])
    row, each = (
        [column.copy() for column in np.frombuffer(flat, np.int32).reshape(-1, width).T]
        for flat, width in ((rows, 8), (links, 5))
    )
    lean = np.bincount(row[3], np.isin(row[0], abroad) - 0.5, len(terms.normal))
    return Mentions(
        reviews=count,
        review=row[0],
        start=row[1],
        end=row[2],
        term=row[3],
        label=row[4],
        score=np.frombuffer(scores, np.float32).clip(-1, 1),
        sign=row[5].astype(np.int8),
        judged=row[6].astype(np.bool_),
        confidence=np.frombuffer(confidences, np.float32),
        link_bounds=np.concatenate([[0], np.cumsum(row[7], dtype=np.int64)]),
        link_opinion=each[0],
        link_start=each[1],
        link_end=each[2],
        link_sign=each[3].astype(np.int8),
        link_negated=each[4].astype(np.bool_),
        link_confidence=np.frombuffer(link_confidences, np.float32),
        terms=list(terms.normal),
        labels=list(names),
        opinions=list(opinions.normal),
        foreign=frozenset(compress(terms.normal, lean > 0)),
    )


def is_negated(text: str, start: int) -> bool:
    """Say whether a negation stands within three words before `start`.

    It only words a reason, and decides no polarity.
    """
    return _NEGATION.search(text, max(start - 28, 0), start) is not None


def quote_bounds(text: str, start: int, end: int, width: int = QUOTE_WIDTH) -> tuple[int, int]:
    """Return the offsets of the sentence around `text[start:end]`.

    A sentence of more than `width` characters is cut between clauses or words, or else between
    the characters of a script without spaces. Wide characters count twice.

    >>> text = "I went twice. The plot drags, sadly. Go anyway."
    >>> text[slice(*quote_bounds(text, 18, 22))]
    'The plot drags, sadly.'
    """
    width //= density(text)
    low, high = max(start - width, 0), min(end + width, len(text))
    # A stop may need the span's first letters to be seen as one.
    for stop in _SENTENCE_END.finditer(text, low, start + 2):
        low = stop.end() if stop.end() <= start else low
    if last := _SENTENCE_END.search(text, end, high + 2):
        high = last.end()
    spare = max(width - (end - start), 0)
    if high - end > (after := max(spare // 2, spare - (start - low))):
        cuts = [*_CLAUSE_END.finditer(text, end, end + after + 1)]
        cuts = cuts or [*_SPACE.finditer(text, end, end + after + 1)]
        if cuts:
            high = cuts[-1].start() + (cuts[-1][0] == ")")
        else:
            high = max(_unspaced_cut(text, end + after) or end, end)
    if low < (edge := start - spare + (high - end)):
        cut = _CLAUSE_END.search(text, edge, start) or _SPACE.search(text, edge, start)
        low = cut.end() if cut else min(_unspaced_cut(text, edge) or start, start)
    piece = text[low:high]
    return high - len(piece.lstrip()), low + len(piece.rstrip())


def _unspaced_cut(text: str, at: int) -> int | None:
    return letter_start(text, at) if is_unspaced(text[at : at + 1]) else None


class _Codes(dict[str, int]):
    """Maps a text as written to the code of its normal form, which is worked out once."""

    def __init__(self) -> None:
        self.normal: dict[str, int] = {}

    def __missing__(self, text: str) -> int:
        self[text] = code = self.normal.setdefault(normal_term(text), len(self.normal))
        return code
