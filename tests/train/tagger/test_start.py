import json
import sys

import pytest
import torch
from msgspec import structs

import goldspan
from goldspan.corpora import GoldspanError, Review, score_spans, write_reviews
from goldspan.train.settings import PRESETS
from goldspan.train.tagger.start import choose_start
from goldspan.train.tagger.transfer import Fallback
from goldspan.workflows.tagging.reading import read_corpus
from goldspan.workflows.tagging.training import train_tagger

from ...invented import parse
from ...stand_ins import sentences

STILL = {"epochs": 1, "learning_rate": 1e-9}
THINGS = {"Room": ["bed", "shower", "carpet"], "Staff": ["receptionist", "porter", "waiter"]}
HOTEL = [
    parse(f"{thing}-{verdict}", f"The [{label} {thing}] was [Verdict {verdict}] on [Day Monday].")
    for label, things in THINGS.items()
    for thing in things
    for verdict in ("great", "awful", "lovely", "terrible")
]
FILMS = [
    parse(
        n, f"[Person Ida Moor] is in [Movie Far Shore {n}], whose [Feature plot] is [Opinion dull]."
    )
    for n in range(4)
]
SPANISH = [structs.replace(r, language="es") for r in sentences() if r.text.startswith("La ")]


def renamed(reviews, **names):
    return [
        structs.replace(
            r, spans=[structs.replace(s, label=names[s.label]) for s in r.spans if s.label in names]
        )
        for r in reviews
    ]


GENERAL = renamed(HOTEL, Room="Feature", Staff="Feature", Verdict="Opinion")


def chosen(reviews, *arguments, **changes):
    settings, start = choose_start(read_corpus(reviews), *arguments, changes=changes)
    return settings, start and start.name


@pytest.mark.parametrize(
    ("reviews", "preset", "name"),
    [
        (HOTEL, None, "reviews"),
        (HOTEL, "best", "reviews-best"),
        (HOTEL, "paper", None),
        (FILMS, "fast", "movie"),
        (FILMS, "best", "reviews-best"),
        (SPANISH, None, "reviews-multilingual"),
        (SPANISH + HOTEL[:12], "best", "reviews-multilingual"),
    ],
)
def test_the_default_start_suits_the_corpus_and_the_preset(reviews, preset, name):
    assert chosen(reviews, None, preset)[1] == name


def test_settings_that_the_start_cannot_have_start_afresh(caplog):
    with caplog.at_level("INFO", "goldspan"):
        assert chosen(HOTEL, units="32") == (structs.replace(PRESETS["fast"], units=32), None)
    assert "afresh" in caplog.text and "units" in caplog.text
    assert chosen(HOTEL, "none") == (PRESETS["fast"], None)
    settings, name = chosen(HOTEL, units="64", rules="movie", dropout="0.4")
    assert (name, settings.rules, settings.dropout) == ("reviews", "movie", 0.4)
    with pytest.raises(GoldspanError, match="reviews cannot have your setting of units"):
        chosen(HOTEL, "reviews", units=32)
    with pytest.raises(GoldspanError, match="trained afresh"):
        chosen(HOTEL, "reviews", "paper")
    with pytest.raises(GoldspanError, match="nowhere is not a model"):
        chosen(HOTEL, "nowhere")


@pytest.mark.parametrize("start", [None, "none"])
def test_another_language_gets_nothing_english(start):
    settings = chosen(SPANISH, start)[0]
    assert not (settings.needs_syntax or settings.vectors)


def test_another_language_says_what_to_install(monkeypatch):
    chosen(SPANISH)
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(GoldspanError, match=r"goldspan\[encoders\]"):
        chosen(SPANISH)


def test_own_labels_start_from_the_most_alike_and_are_learned(cli, tmp_path):
    write_reviews(HOTEL, tmp_path / "gold.jsonl")
    result = cli("train", tmp_path / "gold.jsonl", "-o", tmp_path / "m", "--epochs", 4, "--json")
    start = json.loads(result.stdout)["start"]
    assert start["labels"] == {"Room": "Feature", "Staff": "Feature", "Verdict": "Opinion"}
    assert "Starting from the model reviews" in result.stderr
    assert start["guideline"] in result.stderr and "Room from Feature" in result.stderr
    tagger = goldspan.load(tmp_path / "m")
    assert score_spans(HOTEL, tagger(HOTEL)).micro.f1 > 0.9
    # The corpus has no polarity, so the general model's is kept for what began as a Feature.
    assert tagger.polarity.learned.labels == ("Room", "Staff")
    assert tagger("The porter was terrible on Monday.").spans[0].polarity == "negative"
    assert goldspan.load("reviews").trained_on < tagger.trained_on
    assert "fine-tuned from the model reviews" in (tmp_path / "m" / "README.md").read_text()


def test_the_guideline_is_the_one_that_fits_the_gold():
    articles = [
        parse(r.id, r.text.replace("The", "[Feature The").replace(" was", "] was")) for r in GENERAL
    ]
    assert train_tagger(articles, settings=STILL).record.start.guideline == "articles"
    assert train_tagger(GENERAL, settings=STILL).record.start.guideline == "judged"


@pytest.mark.parametrize("rules", ["movie", "none"])
def test_another_pack_keeps_what_the_start_knows(rules):
    tagger = train_tagger(GENERAL, settings=STILL | {"rules": rules})
    assert tagger.record.start.name == "reviews"
    assert score_spans(GENERAL, tagger(GENERAL)).micro.f1 > 0.8


def test_training_that_does_harm_is_undone():
    wrong = [structs.replace(r, spans=r.spans[:1], marked=["Feature", "Opinion"]) for r in GENERAL]
    said = []
    tagger = train_tagger(
        wrong[5:] + GENERAL[4:5], dev=GENERAL[:4], settings={"epochs": 5}, tell=said.append
    )
    record = tagger.record
    assert record.history[-1].dev_f1 < record.start.dev_f1 <= round(record.dev.micro.f1, 4)
    assert record.start.kept < 1 and any("scored below its start" in line for line in said)


@pytest.mark.parametrize(("limit", "kept"), [(9, 1), (4.5, 0.5), (0.5, 0)])
def test_no_more_is_undone_than_the_dev_score_asks_for(limit, kept):
    network = torch.nn.Linear(1, 1, bias=False)
    torch.nn.init.zeros_(network.weight)
    fallback = Fallback(network, lambda: float(network.weight.item() < limit))
    torch.nn.init.constant_(network.weight, 8)
    assert (fallback.apply(), network.weight.item()) == (kept, 8 * kept)


def test_a_folder_is_a_start_and_passes_on_no_private_word(tmp_path):
    secret = Review(id="s", text="Ring 555-0142 about the zorbly bed.", spans=[])
    first = train_tagger([*GENERAL, secret], tmp_path / "one", dev=GENERAL[:2], settings=STILL)
    assert "zorbly" in first.featurizer.word_ids
    assert not any(
        "0142" in word or "555" in word for word in list(first.featurizer.word_ids)[9999:]
    )
    second = train_tagger(GENERAL, tmp_path / "two", start=tmp_path / "one", settings=STILL)
    assert second.was_trained_on(secret.text) and second.record.start.name == "one"
    assert str(tmp_path) not in (tmp_path / "two" / "tagger.json").read_text()
    assert [len(r.spans) for r in second(GENERAL)] == [len(r.spans) for r in first(GENERAL)]
    with pytest.raises(GoldspanError):
        train_tagger(GENERAL, tmp_path / "one", start=tmp_path / "one")


@pytest.mark.parametrize("layers", [{}, {"tuned_layers": 1, "polarity_layers": 2}])
def test_a_tagger_from_an_encoder_model_is_saved_whole(layers, tmp_path):
    tagger = train_tagger(SPANISH, tmp_path / "m", settings={"epochs": 2} | layers)
    loaded = goldspan.load(tmp_path / "m")
    assert (tmp_path / "m" / "encoder").is_dir() and loaded(SPANISH) == tagger(SPANISH)
    assert loaded.polarity.rules is None and loaded.languages == ["es"]
    assert [r.spans[0].polarity for r in loaded(SPANISH)] == [r.spans[0].polarity for r in SPANISH]
    again = train_tagger(SPANISH, start=tmp_path / "m", settings=STILL | {"polarity_rate": 1e-9})
    assert [r.links for r in again(SPANISH)] == [r.links for r in loaded(SPANISH)]


def test_best_leaves_the_encoder_of_its_start_frozen(corpus):
    settings, start = choose_start(read_corpus(corpus), preset="best")
    assert (start.name, settings.tuned_layers, settings.polarity_layers) == ("reviews-best", 0, 0)
