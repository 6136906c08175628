from textwrap import dedent

import pytest

from goldspan.rules import Labeller


@pytest.fixture
def pack(tmp_path):
    """Write a pack's YAML and return its path."""

    def write(text, name="mine.yaml"):
        (tmp_path / name).write_text(dedent(text).lstrip("\n"), encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture(scope="session")
def movie():
    return Labeller()


@pytest.fixture
def found():
    """The text of a review's spans, of some labels or of all."""

    def texts(review, *labels):
        spans = [span for span in review.spans if not labels or span.label in labels]
        return [review.text[span.start : span.end] for span in spans]

    return texts
