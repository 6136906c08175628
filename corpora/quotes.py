"""Places spans on the words that they quote."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from html import unescape
from itertools import accumulate
from unicodedata import normalize

from .errors import GoldspanError
from .scripts import inside_word

MOVED = "spans moved to the words that they quote"
NOT_IN_TEXT = "spans dropped, since their words are not in the text"
NONE_IN_TEXT = "reviews left unlabelled, since none of their spans' words are in the text"
REPEATED = "spans merged with one that has the same words and label"
LINKS_DROPPED = "links dropped with their spans"

Place = tuple[int, int]


def move_to_quote(text: str, start: int, end: int, quote: str) -> Place:
    r"""Return the offsets of the quoted words, which are the given ones where those are right.

    Tools count in UTF-16 units or bytes, and a line's end as one character or two. Where none of
    that explains the offsets, the words must stand once in the text, or they are refused.

    >>> move_to_quote("\U0001f600 The score soars", 7, 12, "score")
    (6, 11)
    """
    if start >= 0 and _is_quote(text[start:end], quote):
        return start, min(end, len(text))
    if wanted := _squeezed(quote):
        for counted in _countings(text):
            first, stop = bisect_left(counted, start), bisect_left(counted, end)
            if text[first:stop].strip() == quote.strip():
                return first, min(stop, len(text))
        places = find_quote(text, quote)
        if len(places) == 1:
            return places[0]
        # An offset that is out by one, as an inclusive end is, still singles out its words.
        near = [place for place in places if abs(place[0] - start) < min(3, len(wanted))]
        if len(near) == 1:
            return near[0]
    raise GoldspanError(
        f"characters {start}-{end} are {text[start:end]!r:.80}, not {quote!r:.80}. "
        "Fix the offsets, or the text if it was changed."
    )


def place_quotes(
    text: str, quotes: Sequence[str], links: Iterable[tuple[int, int]] = ()
) -> list[Place | None]:
    """Find each quote in turn, after the one before if it is there. None means not in the text.

    Whole words are preferred, and letter case and spacing are forgiven. A quote that is repeated
    takes a place of its own while there is one. `links` are pairs of indexes into `quotes`: where
    the order leaves a choice, linked quotes are placed near each other.

    >>> place_quotes("The bedroom's bed, and a Bed.", ["bed", "bed", "sofa"])
    [(14, 17), (25, 28), None]
    >>> place_quotes("I took the bed, and the bed sags.", ["bed", "sags"], [(0, 1)])
    [(24, 27), (28, 32)]
    """
    found = {quote: find_quote(text, quote) for quote in set(quotes)}
    placed: dict[int, Place] = {}
    taken: set[Place] = set()
    position = 0
    for at, quote in enumerate(quotes):
        if free := [place for place in found[quote] if place not in taken] or found[quote]:
            placed[at] = next((each for each in free if each[0] >= position), free[0])
            taken.add(placed[at])
            position = placed[at][1]
    _improve(text, quotes, found, placed, links)
    return [placed.get(at) for at in range(len(quotes))]


def _improve(
    text: str,
    quotes: Sequence[str],
    found: dict[str, list[Place]],
    placed: dict[int, Place],
    links: Iterable[tuple[int, int]],
) -> None:
    """Move each quote to the free place nearest to its links, or else to one in its letter case.

    It stays between its neighbours, unless it has links and the quotes are out of order anyway.
    """
    partners = defaultdict(list)
    for one, other in links:
        if one in placed and other in placed:
            partners[one].append(other)
            partners[other].append(one)
    starts = [0, *(start for start, _ in placed.values()), len(text)]
    in_order, taken = starts == sorted(starts), set(placed.values())
    for rank, at in reversed(list(enumerate(placed))):
        near = [placed[other] for other in partners[at]]
        low, high = (0, len(text)) if near and not in_order else (starts[rank], starts[rank + 2])
        free = [each for each in found[quotes[at]] if low <= each[0] <= high and each not in taken]
        if free:
            taken.discard(placed[at])
            misfit = partial(_misfit, text, quotes[at], near)
            placed[at] = min(placed[at], *free, key=misfit)
            taken.add(placed[at])
            starts[rank + 1] = placed[at][0]


def _misfit(text: str, quote: str, near: list[Place], place: Place) -> tuple[int, bool]:
    start, end = place
    gaps = (max(start - other[1], other[0] - end, 0) for other in near)
    return min(gaps, default=0), text[start:end] != quote


def find_quote(text: str, quote: str) -> list[Place]:
    """List where the words stand: as whole words if they ever do, and else inside words.

    >>> find_quote("The rooms", "room"), find_quote("the menu", "theme")
    ([(4, 8)], [])
    """
    places = _occurrences(text, quote)
    whole = [place for place in places if not any(inside_word(text, at) for at in place)]
    words = len(quote.replace("\\n", " ").split())
    return whole or [(start, end) for start, end in places if len(text[start:end].split()) <= words]


def _is_quote(covered: str, quote: str) -> bool:
    return covered == quote or _squeezed(covered) in _spellings(quote)


def _spellings(quote: str) -> list[str]:
    """List the ways to read a quote.

    Label Studio quotes a line break as a backslash and an n, and some data sets keep `&quot;`.
    """
    spelt = dict.fromkeys((quote, quote.replace("\\n", ""), unescape(quote)))
    return list(map(_squeezed, spelt))


def _squeezed(words: str) -> str:
    return "".join(normalize("NFKD", words.casefold()).replace("\u2019", "'").split())


def _occurrences(text: str, quote: str) -> list[Place]:
    squeezed, origins = _index(text)
    for wanted in _spellings(quote):
        matches = re.finditer(re.escape(wanted), squeezed) if wanted else ()
        if places := [(origins[m.start()], origins[m.end() - 1] + 1) for m in matches]:
            return places
    return []


@lru_cache(maxsize=1)
def _index(text: str) -> tuple[str, list[int]]:
    """Return the text without case or spacing, and where each of its characters came from."""
    pieces = list(map(_squeezed, text))
    return "".join(pieces), [at for at, piece in enumerate(pieces) for _ in piece]


@lru_cache(maxsize=1)
def _countings(text: str) -> list[list[int]]:
    return list(_count(text))


def _count(text: str) -> Iterator[list[int]]:
    """Yield the offset of each character, for each other way to count them."""
    for encoding, unit in (("utf-16-le", 2), ("utf-32-le", 4), ("utf-8", 1)):
        widths = [len(each.encode(encoding, "replace")) // unit for each in text]
        yield [0, *accumulate(widths)]
        if "\n" in text:
            sign, change = ("\r", -1) if "\r\n" in text else ("\n", 1)
            pairs = zip(text, widths, strict=True)
            yield [0, *accumulate(width + change * (each == sign) for each, width in pairs)]
