import spacy

import goldspan
from goldspan.corpora import Link, read_reviews
from goldspan.corpora.files.model_folder import CARD
from goldspan.train.bundled_models import BUNDLED_MODELS

TEXT = 'I watched "Casablanca" last night. Ingrid Bergman is wonderful, but the plot is dull.'
WANTED = [
    ("Casablanca", "Movie"),
    ("Ingrid Bergman", "Person"),
    ("wonderful", "Opinion"),
    ("plot", "Feature"),
    ("dull", "Opinion"),
]


def test_it_is_the_default_everywhere(cli, marks, tmp_path):
    assert marks(goldspan.load()(TEXT)) == WANTED
    (tmp_path / "in.txt").write_text(TEXT)
    assert "Columns" not in cli("tag", tmp_path / "in.txt", "-o", tmp_path / "out.jsonl").stderr
    assert [*map(marks, read_reviews(tmp_path / "out.jsonl"))] == [WANTED]
    nlp = spacy.blank("en")
    nlp.add_pipe("goldspan")
    assert [(span.text, span.label_) for span in nlp(TEXT).ents] == WANTED


def test_it_judges_and_links():
    tagger = goldspan.load()
    review = tagger(TEXT)
    assert [review.spans[at].polarity for at in (1, 3)] == ["positive", "negative"]
    assert review.links == [Link(1, 2, "positive"), Link(3, 4, "negative")]
    # Only Features are the network's.
    assert list(tagger.attention(review)) == [3]


def test_it_is_small_and_says_where_it_comes_from():
    assert sum(each.stat().st_size for each in BUNDLED_MODELS["movie"].rglob("*")) < 5_000_000
    card = (BUNDLED_MODELS["movie"] / CARD).read_text(encoding="utf-8")
    assert "model-labelled" in card and "Maas et al. 2011" in card


def test_a_saved_copy_needs_nothing_of_the_package(tmp_path):
    (tagger := goldspan.load()).save(tmp_path / "copy")
    assert {"rules", "syntax", "vectors.safetensors"} < {f.name for f in tmp_path.glob("copy/*")}
    assert goldspan.load(tmp_path / "copy")(TEXT) == tagger(TEXT)


def test_it_finds_names_in_lower_case_and_takes_no_emoji_for_one(marks):
    found = marks(goldspan.load()("ryan gosling is superb. production design 🔥🔥🔥"))
    assert [text for text, label in found if label in ("Person", "Movie")] == ["ryan gosling"]
