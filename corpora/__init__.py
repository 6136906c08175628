"""The review record, its readers and writers, IOB tags and span scores."""

from .errors import GoldspanError, InputError
from .options import ReadOptions
from .read import as_reviews, read_reviews
from .record import Link, Review, Span, TokenTable
from .scores import SpanScores, score_spans, span_errors
from .sources import Inputs
from .table import Table, open_table
from .write import OutputFormat, output_format, protect_inputs, write_reviews
from .writers import Encoded

__all__ = [
    "Encoded",
    "GoldspanError",
    "InputError",
    "Inputs",
    "Link",
    "OutputFormat",
    "ReadOptions",
    "Review",
    "Span",
    "SpanScores",
    "Table",
    "TokenTable",
    "as_reviews",
    "open_table",
    "output_format",
    "protect_inputs",
    "read_reviews",
    "score_spans",
    "span_errors",
    "write_reviews",
]
