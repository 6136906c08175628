"""Reads a Parquet file with one review in each row, or one that `to_frame()` was saved to."""

from goldspan.corpora.files.sources import Source
from goldspan.corpora.options import ReadOptions
from goldspan.corpora.readers import Entries
from goldspan.corpora.readers.typed_rows import read_typed_rows
from goldspan.corpora.tables.parquet import typed_rows


def read(source: Source, options: ReadOptions, keep_spans: bool) -> Entries:
    """Yield the reviews of its rows."""
    rows = typed_rows(source)
    yield from read_typed_rows(source.name, next(rows), enumerate(rows, 1), options, keep_spans)
