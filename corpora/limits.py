"""Input past these sizes is refused."""

MAX_REVIEW_CHARACTERS = 1_000_000
# One line, table cell or JSON value, with its spans and other columns.
MAX_RECORD_CHARACTERS = 32_000_000
# An archive may expand to FREE_EXPANSION bytes, or to MAX_EXPANSION times its size if that is more.
FREE_EXPANSION = 20_000_000
MAX_EXPANSION = 500
MAX_ARCHIVE_DEPTH = 3
