import pytest

from goldspan.corpora import ReadOptions, read_reviews


@pytest.fixture
def save(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def read(save):
    """Save the content under a name, and read it."""

    def run(name, content, keep_spans=True, **options):
        path = save(name, content)
        return list(read_reviews(path, ReadOptions(**options), keep_spans=keep_spans))

    return run


@pytest.fixture
def marks():
    """A review's spans as (words, label)."""
    return lambda review: [(review.text[s.start : s.end], s.label) for s in review.spans]
