"""Cuts a long review into parts that a language model is asked about, and joins their labels."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from goldspan.corpora import Link, Review, Span
from goldspan.corpora.record import AspectCategory
from goldspan.corpora.scripts import density, letter_start
from goldspan.syntax import tokenize

# Models overlook spans in longer texts, and a local server's context may be 4,096 tokens.
PART_CHARACTERS = 1200


def cut_into_parts(text: str, most: int = PART_CHARACTERS) -> Iterator[tuple[int, str]]:
    """Yield each part's offset and text. Parts end with a sentence, or failing that with a word.

    >>> list(cut_into_parts("The bed sags. The tea is cold. Go.", most=22))
    [(0, 'The bed sags. '), (14, 'The tea is cold. Go.')]
    """
    start, most = 0, most // density(text)
    if len(text) > most:
        tokens = tokenize([text])
        edges = tokens.start[tokens.sentence_bounds[:-1]].tolist(), tokens.start.tolist()
    while len(text) - start > most:
        ends = [each[at - 1] for each in edges if (at := bisect_right(each, start + most))]
        ends += [letter_start(text, start + most), start + most]
        end = next(end for end in ends if end > start)
        if text[start:end].strip():
            yield start, text[start:end]
        start = end
    if text[start:].strip():
        yield start, text[start:]


def join_parts(review: Review, parts: Sequence[tuple[int, Review]], source: str) -> Review:
    """Return the review with the labels that `source` gave its parts, which come with offsets."""
    spans: list[Span] = []
    links: list[Link] = []
    for offset, part in parts:
        for link in part.links or ():
            target = None if link.target is None else link.target + len(spans)
            links.append(Link(target, link.opinion + len(spans), link.polarity))
        spans += [
            replace(s, start=s.start + offset, end=s.end + offset, source=source)
            for s in part.spans or ()
        ]
    given = [part.aspect_categories for _, part in parts if part.aspect_categories is not None]
    pairs = dict.fromkeys((each.category, each.polarity) for found in given for each in found)
    return replace(
        review,
        spans=spans,
        links=links if any(part.links is not None for _, part in parts) else None,
        aspect_categories=[AspectCategory(*pair) for pair in pairs] if given else None,
    )
