"""The review record, its readers and writers, IOB tags and span scores."""

from .errors import GoldspanError, InputError
from .record import Link, Review, Span, TokenTable

__all__ = ["GoldspanError", "InputError", "Link", "Review", "Span", "TokenTable"]
