"""Defines the review record, reads and writes it in many formats, and scores spans against gold.

Imports run one way, from the first layer to the last: `record`, `errors` and `options`; `files`;
`tables` and `ratings`; `readers`; `writers`, `read` and `write`.
"""

from .errors import GoldspanError, InputError
from .files.inputs import Inputs, Location, as_inputs
from .files.outputs import protect_inputs
from .options import ReadOptions
from .read import as_reviews, read_reviews
from .record import Link, Review, Span, TokenTable
from .scoring.polarity import (
    CorpusScores,
    LinkScores,
    PolarityScores,
    score_links,
    score_polarity,
    score_reviews,
)
from .scoring.spans import SpanScores, score_spans, span_errors
from .tables.table import Table, open_table
from .write import OutputFormat, output_format, write_reviews
from .writers import Encoded

__all__ = [
    "CorpusScores",
    "Encoded",
    "GoldspanError",
    "InputError",
    "Inputs",
    "Link",
    "LinkScores",
    "Location",
    "OutputFormat",
    "PolarityScores",
    "ReadOptions",
    "Review",
    "Span",
    "SpanScores",
    "Table",
    "TokenTable",
    "as_inputs",
    "as_reviews",
    "open_table",
    "output_format",
    "protect_inputs",
    "read_reviews",
    "score_links",
    "score_polarity",
    "score_reviews",
    "score_spans",
    "span_errors",
    "write_reviews",
]
