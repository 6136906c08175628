"""A tagger as a spaCy component: `nlp.add_pipe("goldspan", config={"model": "folder"})`.

Without a model it is the bundled movie tagger. Polarity, links and categories are kept in the span
group's `attrs`, since a DocBin drops a Doc's user data by default, and extensions read them there.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import structs, to_builtins
from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup
from spacy.util import filter_spans, minibatch

from goldspan.corpora import Review
from goldspan.corpora.readers.spans.docbin import RECORD_KEY, group_with_record
from goldspan.corpora.record import FORMAT_VERSION, renumber_links
from goldspan.syntax.language_filter import report_unread

if TYPE_CHECKING:
    from .model import Tagger


class TaggerComponent:
    """Fills `doc.spans[spans_key]`, and adds to `doc.ents` the spans that no entity overlaps.

    A span that ends inside one of spaCy's tokens takes the whole token. A text in a language that
    the tagger does not read gets no span group, and its language in `doc.user_data["language"]`.
    See `add_extensions` for polarity, links and categories.
    """

    def __init__(self, model: str | None, spans_key: str, set_ents: bool) -> None:
        self.model, self.spans_key, self.set_ents = model, spans_key, set_ents
        self._tagger: Tagger | None = None
        add_extensions()

    @property
    def tagger(self) -> "Tagger":
        """Load the tagger on first use, since a saved pipeline brings its own copy of it."""
        if self._tagger is None:
            from .storage import load_tagger

            self._tagger = load_tagger(self.model)
        return self._tagger

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 256) -> Iterator[Doc]:
        """Tag the docs in place, `batch_size` at a time, and yield them."""
        for batch in minibatch(docs, batch_size):  # type: ignore[no-untyped-call]
            tagged = self.tagger.annotate([Review(id="", text=doc.text) for doc in batch])[0]
            report_unread(self.tagger.reads, tagged, refuse=False)
            for doc, review in zip(batch, tagged, strict=True):
                if review.spans is None:
                    doc.user_data["language"] = review.language
                else:
                    self._mark(doc, review)
                yield doc

    def to_disk(self, path: str | Path, **options: Any) -> None:
        """Save the tagger inside a spaCy pipeline's folder."""
        self.tagger.save(path)

    def from_disk(self, path: str | Path, **options: Any) -> "TaggerComponent":
        """Load the tagger that was saved with a spaCy pipeline."""
        from .storage import load_tagger

        self._tagger = load_tagger(path)
        return self

    def _mark(self, doc: Doc, review: Review) -> None:
        spans: list[Span] = []
        kept = {}
        for number, found in enumerate(review.spans or ()):
            if span := doc.char_span(found.start, found.end, found.label, alignment_mode="expand"):
                spans.append(span)
                kept[number] = structs.replace(found, start=span.start_char, end=span.end_char)
        links = review.links and renumber_links(review.links, list(kept))
        record = structs.replace(review, text="", spans=list(kept.values()), links=links)
        attrs = {
            "scores": [each.confidence for each in kept.values()],
            RECORD_KEY: {"v": FORMAT_VERSION, **to_builtins(record)},
        }
        doc.spans[self.spans_key] = SpanGroup(doc, name=self.spans_key, attrs=attrs, spans=spans)
        if self.set_ents:
            free = [span for span in spans if not any(token.ent_type for token in span)]
            doc.set_ents(filter_spans(free), default="unmodified")


def add_extensions() -> None:
    """Give spans `._.polarity`, `._.category` and `._.opinions`, and Docs two lists of tuples.

    `doc._.links` has (target or None, opinion, polarity), and `doc._.aspect_categories` has
    (category, polarity). Making the component calls this. A name that is taken is left alone.
    """
    getters: tuple[tuple[type[Span | Doc], str, Callable[[Any], object]], ...] = (
        (Span, "polarity", partial(_field, "polarity")),
        (Span, "category", partial(_field, "category")),
        (Span, "opinions", _opinions),
        (Doc, "links", _links),
        (Doc, "aspect_categories", _aspect_categories),
    )
    for kind, name, getter in getters:
        if not kind.has_extension(name):
            kind.set_extension(name, getter=getter)


def _stored(doc: Doc, name: str) -> list[dict[str, Any]]:
    group = group_with_record(doc)
    return [] if group is None else list(group.attrs[RECORD_KEY].get(name) or ())


def _is_at(stored: dict[str, Any], span: Span) -> bool:
    place = (span.start_char, span.end_char, span.label_)
    return (stored["start"], stored["end"], stored["label"]) == place


def _field(name: str, span: Span) -> Any:
    return next((each.get(name) for each in _stored(span.doc, "spans") if _is_at(each, span)), None)


def _opinions(span: Span) -> list[Span | None]:
    spans = _stored(span.doc, "spans")
    return [
        _in_doc(span.doc, spans[link["opinion"]])
        for link in _stored(span.doc, "links")
        if link["target"] is not None and _is_at(spans[link["target"]], span)
    ]


def _links(doc: Doc) -> list[tuple[Span | None, Span | None, str | None]]:
    spans = {at: _in_doc(doc, each) for at, each in enumerate(_stored(doc, "spans"))}
    return [
        (spans.get(link["target"]), spans[link["opinion"]], link.get("polarity"))
        for link in _stored(doc, "links")
    ]


def _aspect_categories(doc: Doc) -> list[tuple[str, str | None]]:
    return [(each["category"], each.get("polarity")) for each in _stored(doc, "aspect_categories")]


def _in_doc(doc: Doc, span: dict[str, Any]) -> Span | None:
    return doc.char_span(span["start"], span["end"], span["label"], alignment_mode="expand")


@Language.factory(
    "goldspan",
    default_config={"model": None, "spans_key": "goldspan", "set_ents": True},
    assigns=["doc.ents", "doc.spans"],
)
def make_component(
    nlp: Language, name: str, model: str | None, spans_key: str, set_ents: bool
) -> TaggerComponent:
    """Make the `goldspan` component of a spaCy pipeline.

    `model` is a tagger's folder or a bundled tagger's name, and by default `movie`. The spans go to
    `doc.spans[spans_key]`, and with `set_ents` to `doc.ents` too. spaCy passes `nlp` and `name`.
    """
    return TaggerComponent(model, spans_key, set_ents)
