import pytest

from goldspan import GoldspanError, Review, Span
from goldspan.workflows.corpus.hugging_face import to_hugging_face

REVIEWS = [
    Review(
        id="1", text="A dull soundtrack.", spans=[Span(2, 6, "Opinion"), Span(7, 12, "Feature")]
    ),
    Review(id="2", text="Nobody has looked at this."),
    Review(id="3", text="Nothing here.", spans=[]),
]


def test_labelled_reviews_become_tokens_with_class_labels(caplog):
    data = to_hugging_face(REVIEWS)
    tags = data.features["ner_tags"].feature
    assert tags.names == ["O", "B-Feature", "I-Feature", "B-Opinion", "I-Opinion"]
    assert [row["id"] for row in data] == ["1", "3"]
    assert data[0]["tokens"] == ["A", "dull", "sound", "track", "."]
    assert tags.int2str(data[0]["ner_tags"]) == ["O", "B-Opinion", "B-Feature", "O", "O"]
    assert "unlabelled reviews left out" in caplog.text


def test_labels_fix_the_numbers(caplog):
    data = to_hugging_face(REVIEWS, labels=["Person", "Opinion"])
    assert data[0]["ner_tags"] == [0, 3, 0, 0]
    assert "Feature spans tagged O: 1" in caplog.text and len(REVIEWS[0].spans) == 2


def test_raw_reviews_are_refused():
    with pytest.raises(GoldspanError, match="No review is labelled"):
        to_hugging_face(["A text."])
