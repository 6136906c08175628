"""The passages that a page's figures lead to. Each is embedded once, and drawn on demand."""

from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import msgspec
from markupsafe import Markup, escape

from goldspan.corpora import Link, Span
from goldspan.corpora.record import AspectCategory
from goldspan.corpora.scripts import is_right_to_left

from .highlight import Palette


class Passage(NamedTuple):
    """Holds a stretch of the review `id`, as one reader marked it or as several did."""

    id: str
    text: str
    # Each reader's spans, under a name such as "Gold". A single reader's name may be empty.
    readings: Mapping[str, Sequence[Span]]
    # The stretch of `text` to show, or None for all of it.
    bounds: tuple[int, int] | None = None
    # A sentence that says what to look at.
    note: str = ""
    # What else is known of the review, such as its item and date.
    about: str = ""
    language: str | None = None
    # The spans that are only underlined, so that the others stand out.
    faded: Collection[Span] = ()
    # The links between the spans of a single reader, in a whole text.
    links: Sequence[Link] = ()
    # For filters. They are not drawn.
    categories: Sequence[AspectCategory] = ()

    def cut(self) -> "Passage":
        """Return the passage without what lies outside its bounds, for which an ellipsis stands."""
        if self.bounds is None:
            return self
        low, high = self.bounds
        before = "… " * bool(self.text[:low].strip())
        text = before + self.text[low:high] + " …" * bool(self.text[high:].strip())
        shift = len(before) - low

        def inside(spans: Iterable[Span]) -> list[Span]:
            return [
                msgspec.structs.replace(
                    span, start=max(span.start, low) + shift, end=min(span.end, high) + shift
                )
                for span in spans
                if span.start < high and span.end > low
            ]

        readings = {name: inside(spans) for name, spans in self.readings.items()}
        return self._replace(text=text, readings=readings, bounds=None, faded=inside(self.faded))


class Passages:
    """Collects a page's lists of passages, and embeds as many of each as the page has room for."""

    def __init__(self, palette: Palette | None = None) -> None:
        self.palette = palette or Palette()
        # Each list's title, its true length, and the numbers of the passages that are held.
        self.lists: list[tuple[str, int, list[int]]] = []
        self._unread: deque[tuple[list[int], Iterator[Passage]]] = deque()
        # Texts, kinds of span and passages, as JSON. They refer to each other by number.
        self._values: dict[bytes, int] = {}
        self._size = 0

    def add(self, title: str, passages: Iterable[Passage], total: int) -> int:
        """Add a list of `total` passages, and return its number.

        `passages` is read only as far as there is room, so the best should come first.
        """
        held: list[int] = []
        self.lists.append((title, total, held))
        self._unread.append((held, iter(passages)))
        self._size += len(encode((title, total, held))) + 1
        return len(self.lists) - 1

    def link(self, content: object, title: str, passages: Iterable[Passage], total: int) -> Markup:
        """Return `content` as a button that opens a list. The other arguments are as for `add`."""
        return button(content, self.add(title, passages, total) if total else None)

    def fill(self, room: int) -> None:
        """Take a passage from each list in turn, as long as its next one fits in `room` bytes."""
        while self._unread:
            held, unread = self._unread.popleft()
            if (passage := next(unread, None)) is None:
                continue
            known, size = len(self._values), self._size
            number = self._pack(passage.cut())
            self._size += len(str(number)) + 1
            if self._size > room:
                while len(self._values) > known:
                    self._values.popitem()
                self._size = size
            else:
                held.append(number)
                self._unread.append((held, unread))

    def left_out(self) -> int:
        """Count the lists that hold fewer passages than their figures count."""
        return sum(len(held) < total for _, total, held in self.lists)

    def to_html(self) -> Markup:
        """Return the element from which page.js reads the lists."""
        return embed("passages", [self.lists, msgspec.Raw(b"[%b]" % b",".join(self._values))])

    def _pack(self, passage: Passage) -> int:
        """Store a passage in the form that `unpack` in page.js reads, and return its number."""
        readings = [
            (name, [self._pack_span(span, span in passage.faded) for span in spans])
            for name, spans in passage.readings.items()
        ]
        writing = (passage.language, is_right_to_left(passage.text))
        shared = map(self._number, (passage.text, passage.about, passage.note, writing))
        links = [(link.target, link.opinion, self._number(link.polarity)) for link in passage.links]
        categories = list(map(self._number, passage.categories))
        return self._number((passage.id, *shared, readings, links, categories))

    def _pack_span(self, span: Span, faded: bool) -> list[float | None]:
        colour = self.palette.number(span.label)
        kind = (span.label, span.polarity, span.category, span.source, span.votes, colour, faded)
        packed = [span.start, span.end, self._number(kind), span.confidence, span.score]
        while packed[-1] is None:
            packed.pop()
        return packed

    def _number(self, value: object) -> int:
        encoded = encode(value)
        if encoded not in self._values:
            self._size += len(encoded) + 1
        return self._values.setdefault(encoded, len(self._values))


def button(content: object, number: int | None) -> Markup:
    """Return `content` as a button that opens the list `number`, or as text if there is none."""
    if number is None:
        return escape(content)
    return Markup(f'<button class="lead" data-list="{number}">{escape(content)}</button>')


def embed(name: str, value: object) -> Markup:
    """Return an element that holds `value` as JSON, for `readData(name)` in a page's script."""
    data = encode(value).decode()
    return Markup(f'<script type="application/json" id="{escape(name)}-data">{data}</script>')


def encode(value: object) -> bytes:
    """Return `value` as the JSON that `embed` writes."""
    # Without a `<`, no text can end the element or open a comment in it.
    return msgspec.json.encode(value).replace(b"<", rb"\u003c")
