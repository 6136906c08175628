"""The polarity of a target that a data set lists more than once."""

from typing import get_args

from ..record import Polarity, Span

POLARITIES: dict[str, Polarity] = {
    name: polarity for polarity in get_args(Polarity) for name in (polarity, polarity[:3])
}


def judge(span: Span, name: str) -> bool:
    """Add a judgement, if `name` is one. Opposites make a conflict, and either beats neutral."""
    polarity = POLARITIES.get(name.strip().lower())
    if polarity is None:
        return False
    if span.polarity in (None, "neutral"):
        span.polarity = polarity
    elif polarity not in (span.polarity, "neutral"):
        span.polarity = "conflict"
    return True
