"""Records by hash which rounds, schema and data made a gold corpus or a model."""

from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256

import msgspec
from msgspec import Struct

from .record import Review

_DIGITS = 16


class RoundDigest(Struct, frozen=True):
    """Names a round, with the hashes of its texts (`data`), its `schema` and its `answers`."""

    name: str
    data: str
    schema: str
    answers: str


class Provenance(Struct, frozen=True):
    """Holds the hashes of a model's training `data` and `schema`, and the rounds behind them."""

    data: str
    schema: str | None
    rounds: list[RoundDigest]


def digest(*parts: object) -> str:
    """Hash anything that JSON can hold. Line ends and the layout of a file have no say."""
    return sha256(msgspec.json.encode(parts)).hexdigest()[:_DIGITS]


def digest_labels(reviews: Iterable[Review]) -> str:
    """Hash the reviews' texts and labels, but not their ids, metadata or who gave the labels."""
    total = sha256()
    for one in reviews:
        rows = [(s.start, s.end, s.label, s.polarity, s.category) for s in one.spans or ()]
        spans = None if one.spans is None else rows
        total.update(msgspec.json.encode([one.text, one.marked, spans, one.links]))
        total.update(msgspec.json.encode(one.aspect_categories))
    return total.hexdigest()[:_DIGITS]


def rounds_of(reviews: Iterable[Review]) -> list[RoundDigest]:
    """List the rounds that curation has recorded in the reviews' `meta`."""
    rounds: dict[RoundDigest, None] = {}
    for review in reviews:
        if isinstance(history := (review.meta or {}).get("curation"), dict):
            with suppress(msgspec.ValidationError):
                rounds[msgspec.convert(history.get("round"), RoundDigest)] = None
    return list(rounds)
