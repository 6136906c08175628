import json
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
import spacy

import goldspan.train.tagger.spacy_component  # noqa: F401
from goldspan.corpora import GoldspanError, read_reviews, shards
from goldspan.syntax import analysis
from goldspan.train.embeddings import vectors
from goldspan.workflows.sources import load


def test_saving_and_loading_change_no_prediction(tagger, model, unseen):
    assert load(model)(unseen) == tagger(unseen)


def test_a_tagger_can_be_handed_to_a_spawned_worker(tagger, unseen):
    assert pickle.loads(pickle.dumps(tagger))(unseen) == tagger(unseen)


def test_threads_share_a_tagger_with_an_encoder():
    tagger, texts = load("reviews-best"), [f"The {'big ' * n}bed was awful." for n in range(12)]
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(tagger, texts * 4)) == [tagger(text) for text in texts] * 4


def test_batch_size_and_company_change_no_prediction(tagger, unseen):
    together = tagger(unseen)
    assert replace(tagger, batch_tokens=1)(unseen) == together
    assert [tagger(review) for review in unseen[:6]] == together[:6]


def test_a_model_outlives_the_bundled_files(tagger, model, unseen, monkeypatch):
    wanted = tagger(unseen)
    monkeypatch.setattr(analysis.load_pos_tagger(None), "predict", None)
    monkeypatch.setattr(vectors, "BUNDLED_VECTORS", None)
    assert load(model)(unseen) == wanted


def test_a_very_long_sentence_is_tagged_to_its_end(tagger, marks):
    tagged = tagger("its plot seemed dull to us and " * 300)
    assert marks(tagged) == [("plot", "Part"), ("dull", "Verdict")] * 300


def test_every_text_gets_a_record(tagger):
    texts = ["", "  \n", "😀😀", "THE PLOT WAS DULL.", "x" * 5000]
    tagged = tagger(texts)
    assert [review.text for review in tagged] == texts
    assert tagged[0].spans == tagged[1].spans == tagger("").spans == []
    assert all(review.marked == ["Part", "Verdict"] for review in tagged)
    assert tagger([]) == []


def test_tag_keeps_columns_and_gives_confidence(cli, model, tmp_path, marks):
    (tmp_path / "in.csv").write_text("id,user,review\n007,u42,Fine.<br />The plot was dull.\n")
    cli("tag", tmp_path / "in.csv", "--model", model, "-o", tmp_path / "out.jsonl")
    (review,) = read_reviews(tmp_path / "out.jsonl")
    assert (review.id, review.user) == ("007", "u42")
    assert marks(review)[-2:] == [("plot", "Part"), ("dull", "Verdict")]
    assert all(0.5 < span.confidence <= 1 for span in review.spans[-2:])


@pytest.mark.parametrize("suffix", ["jsonl", "conll"])
def test_the_bytes_do_not_depend_on_the_workers(cli, model, gold, tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(shards, "_SHARD_REVIEWS", 30)
    one, two = (tmp_path / f"{workers}.{suffix}" for workers in (1, 2))
    cli("tag", gold, "--model", model, "-o", one, "--workers", 1)
    cli("tag", gold, "--model", model, "-o", two, "--workers", 2)
    assert one.read_bytes() == two.read_bytes() and b"Verdict" in one.read_bytes()


def test_tag_needs_a_model_and_spares_its_input(cli, model, gold, tmp_path):
    out = tmp_path / "out.jsonl"
    assert "not a model" in cli("tag", gold, "--model", tmp_path, "-o", out, code=1).stderr
    assert "also an input" in cli("tag", gold, "--model", model, "-o", gold, code=1).stderr
    assert not out.exists()


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("tagger.json", lambda old: json.dumps({"version": 99}).encode(), "Upgrade goldspan"),
        ("tagger.json", lambda old: old[:50], "damaged"),
        ("weights.safetensors", lambda old: old[:-9], "damaged"),
        ("vocabulary.json", lambda old: b"[]", "does not fit"),
    ],
)
def test_a_newer_or_damaged_model_is_refused(model, tmp_path, name, damage, message):
    copy = shutil.copytree(model, tmp_path / "copy")
    (copy / name).write_bytes(damage((copy / name).read_bytes()))
    with pytest.raises(GoldspanError, match=message):
        load(copy)


def test_training_replaces_nothing_but_a_model(cli, model, gold, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert "holds other data" in cli("train", gold, "-o", tmp_path, code=1).stderr
    copy = shutil.copytree(model, tmp_path / "copy")
    shutil.copy(gold, copy)
    refusal = cli("train", gold, "-o", copy, code=1).stderr
    assert "gold.jsonl" in refusal and "Epoch" not in refusal


def test_the_spacy_component_marks_docs_and_is_saved_with_its_pipeline(model, tmp_path):
    copy = shutil.copytree(model, tmp_path / "copy")
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "MINE", "pattern": "dull"}])
    nlp.add_pipe("goldspan", config={"model": str(copy)})
    nlp.to_disk(tmp_path / "pipeline")
    shutil.rmtree(copy)
    doc, empty = spacy.load(tmp_path / "pipeline").pipe(["The sound track was dull.", ""])
    assert [(e.text, e.label_) for e in doc.ents] == [("sound track", "Part"), ("dull", "MINE")]
    assert [span.label_ for span in doc.spans["goldspan"]] == ["Part", "Verdict"]
    assert len(doc.spans["goldspan"].attrs["scores"]) == 2 and not empty.ents
