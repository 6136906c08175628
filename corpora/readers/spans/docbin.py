"""Reads spaCy's DocBin, which has to be held in memory whole."""

import json
import zlib
from collections import Counter
from functools import partial
from typing import Any

from spacy.tokens import Doc, DocBin, SpanGroup
from spacy.vocab import Vocab

from goldspan.corpora import limits
from goldspan.corpora.files.sources import Source, check_expansion
from goldspan.corpora.iob import resolve_overlaps
from goldspan.corpora.notes import warn_counts
from goldspan.corpora.options import ReadOptions
from goldspan.corpora.readers import Entries, Entry, make_entry
from goldspan.corpora.readers.fields import ReviewMaker
from goldspan.corpora.record import Review, Span

# The key of `Doc.user_data` under which goldspan keeps a record, less its text, as JSON. The spaCy
# component keeps it under the same key in its span group's `attrs`.
RECORD_KEY = "goldspan"
# The span group that spaCy's span categorizer reads by default.
SPAN_GROUP = "sc"


def read(source: Source, options: ReadOptions, keep_spans: bool) -> Entries:
    """Yield a review for each Doc, with its entities and span groups as spans."""
    dropped: Counter[str] = Counter()
    maker = ReviewMaker(options, keep_spans)
    make = partial(_review, make=maker, dropped=dropped)
    packed = source.stream.read()
    try:
        most = max(limits.FREE_EXPANSION, limits.MAX_EXPANSION * len(packed))
        size = len(zlib.decompressobj().decompress(packed, most + 1))
        check_expansion(size, len(packed), source.name)
        docs = DocBin(store_user_data=True).from_bytes(packed).get_docs(Vocab())
        for number, doc in enumerate(docs, 1):
            entry = make_entry(make, doc, source.name, number)
            if isinstance(entry, Entry):
                entry.warnings = tuple(maker.warnings)
            yield entry
    except (zlib.error, ValueError, LookupError, TypeError, AttributeError, OverflowError):
        raise source.error("this is not a whole spaCy DocBin.") from None
    if keep_spans:
        warn_counts({f"{what}, left out of {source.name}": n for what, n in dropped.items()})


def group_with_record(doc: Doc) -> SpanGroup | None:
    """Return the last span group that goldspan's spaCy component gave a Doc, if any."""
    groups = [group for group in doc.spans.values() if RECORD_KEY in group.attrs]
    return groups[-1] if groups else None


def _review(doc: Doc, make: ReviewMaker, dropped: Counter[str]) -> Review:
    stored: dict[str, Any] = json.loads(doc.user_data.get(RECORD_KEY, '{"v": 1}'))
    tagged = None if RECORD_KEY in doc.user_data else group_with_record(doc)
    review = make.review(
        (stored if tagged is None else tagged.attrs[RECORD_KEY]) | {"text": doc.text}
    )
    entities = [(span.start_char, span.end_char, span.label_) for span in doc.ents]
    kept = resolve_overlaps(review.spans or [])
    own, has_entities = RECORD_KEY in doc.user_data, doc.has_annotation("ENT_IOB")
    # The stored spans say more, but hold only while nobody has changed the entities.
    places = [(s.start, s.end, s.label) for s in review.spans or ()]
    unchanged = own and entities == [(s.start, s.end, s.label) for s in kept]
    if tagged is not None and places == [(s.start_char, s.end_char, s.label_) for s in tagged]:
        unchanged = not has_entities or set(entities) == set(places)
    if not unchanged:
        # Where nothing else holds spans, every group is read.
        names = [SPAN_GROUP] if has_entities or SPAN_GROUP in doc.spans else list(doc.spans)
        grouped = (span for name in names if not own for span in doc.spans.get(name, ()))
        found = {*entities, *((s.start_char, s.end_char, s.label_) for s in grouped if s.label_)}
        stored_spans = {(s.start, s.end, s.label): s for s in review.spans or ()}
        spans = [stored_spans.get(each) or Span(*each) for each in sorted(found)]
        labelled = found or has_entities or SPAN_GROUP in doc.spans
        dropped["links of reviews whose entities were edited"] += len(review.links or ())
        review.spans, review.links = spans if labelled else None, None
    taken = {(span.start, span.end, span.label) for span in review.spans or ()}
    for name, group in doc.spans.items():
        lost = sum((s.start_char, s.end_char, s.label_) not in taken for s in group)
        dropped[f"spans of the group {name!r}"] += lost
    dropped["text categories (`doc.cats`)"] += len(doc.cats)
    dropped["entities' knowledge base ids"] += sum(bool(span.kb_id_) for span in doc.ents)
    return review
