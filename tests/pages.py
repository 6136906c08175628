"""Reads the pages that goldspan writes, without a browser."""

import re


def markup(path):
    """Return a page without its data and its own script, which stand last."""
    page = re.sub(
        r'<script type="application/json" id="[\w-]+">[^<]*</script>', "", path.read_text()
    )
    return page.rpartition('<script type="module">')[0]
