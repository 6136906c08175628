from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin

import goldspan.train.tagger.spacy_component  # noqa: F401
from goldspan import AspectCategory, read_reviews
from goldspan.train.tagger.model import Tagger

TEXT = "The sound is awful, I said."


@pytest.fixture
def nlp(monkeypatch):
    def categorise(self, reviews):
        for review in reviews:
            review.spans[0].category = "audio"
            review.aspect_categories = [AspectCategory("audio", "negative")]
        return reviews

    monkeypatch.setattr(Tagger, "_categorise", categorise)
    nlp = spacy.blank("en")
    nlp.add_pipe("goldspan", config={"model": str(Path(__file__).parents[2] / "stored/v1/tagger")})
    return nlp


def check(doc):
    target, opinion = doc.ents
    assert (target.text, target._.polarity, target._.category) == ("sound", "negative", "audio")
    assert [span.text for span in target._.opinions] == ["awful"]
    assert doc._.links == [(target, opinion, "negative")]
    assert doc._.aspect_categories == [("audio", "negative")]
    assert doc[:1]._.polarity is None


def test_polarity_links_and_categories_survive_processes_and_saving(nlp, tmp_path):
    nlp.to_disk(tmp_path / "pipeline")
    for doc in spacy.load(tmp_path / "pipeline").pipe([TEXT] * 2, n_process=2, batch_size=1):
        check(doc)


def test_a_plain_docbin_keeps_them_for_spacy_and_for_goldspan(nlp, tmp_path):
    DocBin(docs=[nlp(TEXT)]).to_disk(path := tmp_path / "docs.spacy")
    check(next(DocBin().from_disk(path).get_docs(nlp.vocab)))
    assert list(read_reviews(path)) == [nlp.get_pipe("goldspan").tagger(TEXT)]
