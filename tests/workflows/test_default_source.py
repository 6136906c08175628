import json
import sys

import pytest

import goldspan
from goldspan.corpora import GoldspanError, Review, Span, shards
from goldspan.syntax.language_filter import main_languages
from goldspan.train import bundled_models
from goldspan.train.bundled_models import BUNDLED_FOLDER, MULTILINGUAL
from goldspan.workflows import routing
from goldspan.workflows.ensure_tagged import Tagging

HOTEL = ["The room was great and the staff were friendly.", "The bed was awful, and very old."]
FILM = ["The plot was dull, and Tom Hanks is wasted in this film."]
SPANISH = ["La cama es horrible.", "La comida es excelente."]


def lines(tmp_path, texts):
    path = tmp_path / "reviews.txt"
    path.write_text("\n".join(texts), encoding="utf-8")
    return path


def run(cli, command, texts, *options):
    given = "\n".join(json.dumps({"text": text}) for text in texts)
    result = cli(command, "-", "--format", "jsonl", "-o", "-", *options, stdin=given)
    return [json.loads(line) for line in result.stdout.splitlines()], result.stderr


def words(record):
    return [record["text"][span["start"] : span["end"]] for span in record["spans"]]


@pytest.fixture
def loads(monkeypatch, tmp_path):
    """A file with a line for each time that any process loads the multilingual tagger."""
    log, load = tmp_path / "loads", routing.load
    log.touch()

    def logged(*arguments, **named):
        with log.open("a") as file:
            file.write("loaded\n")
        return load(*arguments, **named)

    monkeypatch.setattr(routing, "load", logged)
    return log


@pytest.fixture
def not_cached(monkeypatch):
    """The real multilingual tagger, whose encoder is neither in the cache nor within reach."""
    real = {MULTILINGUAL: BUNDLED_FOLDER / MULTILINGUAL}
    monkeypatch.setattr(routing, "BUNDLED_MODELS", real)
    monkeypatch.setattr(bundled_models, "BUNDLED_MODELS", real)
    monkeypatch.setattr("goldspan.train.tagger.storage.is_bundled", lambda folder: True)


@pytest.fixture
def not_at_hand(monkeypatch):
    """The stand-in for the multilingual tagger, as if it had to be downloaded."""
    monkeypatch.setattr("goldspan.train.foreign_reviews.is_at_hand", lambda name: False)


@pytest.mark.parametrize(
    ("command", "texts", "choice"),
    [
        ("label", FILM, ["label", "--rules", "movie"]),
        ("tag", FILM, ["tag", "--model", "movie"]),
        ("label", HOTEL, ["tag", "--model", "reviews"]),
        ("tag", HOTEL, ["tag", "--model", "reviews"]),
    ],
)
def test_english_reviews_get_what_suits_their_domain(cli, loads, command, texts, choice):
    records, said = run(cli, command, texts)
    assert records == run(cli, choice[0], texts, *choice[1:])[0]
    assert said.count(f"Tagging with {' '.join(choice[1:])}, since") == 1
    assert not loads.read_text()


def test_a_folder_with_a_bundled_name_is_not_the_default(cli, tmp_path, monkeypatch):
    (tmp_path / "reviews").mkdir()
    (tmp_path / "reviews/tagger.json").write_text("{}")
    monkeypatch.chdir(tmp_path)
    assert "room" in words(run(cli, "tag", HOTEL)[0][0])


def test_a_catalogue_keeps_label_on_a_pack(cli, tmp_path):
    (tmp_path / "names.csv").write_text("name,label\nAda Quill,Person\n")
    records, said = run(cli, "label", HOTEL, "--catalog", tmp_path / "names.csv")
    assert "--rules movie" in said
    assert "Person" in records[0]["marked"]


def test_each_review_goes_to_a_model_for_its_language(cli):
    records, said = run(cli, "label", [*HOTEL, SPANISH[0], HOTEL[0], "房间很差。"])
    assert [record["language"] for record in records] == ["en", "en", "es", "en", "zh"]
    assert [words(records[at]) for at in (2, 4)] == [["cama", "horrible"], ["房间", "差"]]
    assert "friendly" in words(records[3])
    assert "--model reviews-multilingual where they are not in English (es, zh)" in said


def test_a_short_text_is_in_the_language_of_its_file(cli):
    records, _ = run(cli, "tag", [*SPANISH * 3, "Horrible", "Excelente!", HOTEL[0]])
    assert [record["language"] for record in records[-3:]] == ["es", "es", "en"]


def test_a_short_text_in_a_file_of_many_languages_takes_no_stray_one(cli):
    others = ["फोन की बैटरी बहुत अच्छी है लेकिन कैमरा खराब है। डिलीवरी तेज़ थी।", "房间很差。"]
    records, _ = run(cli, "tag", [HOTEL[0][:20], "Nice design", *others, "Super"])
    assert [record["language"] for record in records] == ["en", "en", "hi", "zh", "en"]


def test_texts_that_are_too_short_to_tell_alone_are_told_together():
    texts = ["Excelente", "Recomendado", "Perfecto", "Buenísimo", "Precioso", "Cómodo y barato"]
    assert main_languages([Review(id=text, text=text) for text in texts]) == ["es"]


def test_a_stray_review_starts_no_download_and_is_kept_and_counted(cli, loads, not_at_hand):
    records, said = run(cli, "tag", [*HOTEL * 30, SPANISH[0]])
    assert not loads.read_text()
    assert all(record["spans"] for record in records[:-1])
    assert (records[-1]["language"], "spans" in records[-1]) == ("es", False)
    assert "--model reviews-multilingual" not in said
    assert "goldspan doctor --download reviews-multilingual" in said
    assert "left unlabelled: 1" in said


def test_a_stray_review_is_tagged_if_its_model_is_at_hand(cli):
    records, _ = run(cli, "tag", [*HOTEL * 30, SPANISH[0]])
    assert words(records[-1]) == ["cama", "horrible"]


def test_a_language_that_becomes_common_is_tagged_from_its_shard_on(
    tmp_path, monkeypatch, not_at_hand, caplog
):
    monkeypatch.setattr(shards, "_SHARD_REVIEWS", 60)
    monkeypatch.setattr("goldspan.rules.spans.adapting.ADAPT_REVIEWS", 60)
    path = lines(tmp_path, [SPANISH[0], *[HOTEL[0]] * 125, *SPANISH])
    for workers in (1, 3):
        goldspan.tag(path, tmp_path / f"{workers}.jsonl", workers=workers)
    assert (tmp_path / "1.jsonl").read_bytes() == (tmp_path / "3.jsonl").read_bytes()
    tagged = list(goldspan.read_reviews(tmp_path / "1.jsonl"))
    assert [at for at, review in enumerate(tagged) if not review.spans] == [0]
    assert "Run this again" in caplog.text


def test_a_stray_review_that_came_tagged_needs_no_encoder_for_a_schema(not_at_hand, caplog):
    def tagged(text, term):
        start = text.index(term)
        return Review(id=text, text=text, spans=[Span(start, start + 4, "Feature", "negative")])

    reviews = [*[tagged(HOTEL[0], "room")] * 60, tagged(SPANISH[0], "cama")]
    first, *_, last = Tagging(schema={"categories": ["room", "price"]})(reviews)
    assert first.spans[0].category == "room"
    assert (last.spans, last.aspect_categories) == (reviews[-1].spans, None)
    first, *_, last = Tagging(schema={"labels": ["Room", "Staff"]})(reviews)
    assert (first.spans[0].label, last.spans) == ("Room", None)
    assert "not matched with the schema" in caplog.text
    kept = goldspan.tag(
        reviews[-3:], model="reviews", keep_spans=True, schema={"categories": ["a"]}
    )
    assert kept[-1].aspect_categories is None


def test_a_late_foreign_review_loads_the_encoder_once_for_all_workers(tmp_path, monkeypatch, loads):
    monkeypatch.setattr(shards, "_SHARD_REVIEWS", 2)
    monkeypatch.setattr("goldspan.rules.spans.adapting.ADAPT_REVIEWS", 2)
    path = lines(tmp_path, [*HOTEL * 5, *[SPANISH[0], HOTEL[0]] * 4])
    goldspan.tag(path, tmp_path / "two.jsonl", workers=2)
    assert loads.read_text() == "loaded\n"
    assert all(review.spans for review in goldspan.read_reviews(tmp_path / "two.jsonl"))
    goldspan.tag(path, tmp_path / "one.jsonl", workers=1)
    assert (tmp_path / "one.jsonl").read_bytes() == (tmp_path / "two.jsonl").read_bytes()


def test_an_encoder_gets_small_shards_that_can_be_resumed():
    reviews = [Review(id=str(n), text=HOTEL[0] * 100) for n in range(20)]
    assert len(list(goldspan.load("reviews").shards(reviews))) == 1
    cut = list(goldspan.load("reviews-best").shards(reviews))
    assert list(map(shards.is_full, cut)) == [True, True, False]


def test_without_the_extra_a_few_are_counted_and_most_are_refused(
    cli, tmp_path, monkeypatch, not_cached
):
    monkeypatch.setitem(sys.modules, "transformers", None)
    records, said = run(cli, "tag", [*HOTEL, SPANISH[0]])
    assert ["spans" in record for record in records] == [True, True, False]
    assert 'pip install "goldspan[encoders]"' in said
    assert "left unlabelled: 1" in said
    refused = cli("label", lines(tmp_path, SPANISH), "-o", tmp_path / "out.jsonl", code=1)
    assert 'pip install "goldspan[encoders]"' in refused.stderr
    assert not (tmp_path / "out.jsonl").exists()


def test_a_download_is_announced_and_its_failure_explained(cli, tmp_path, not_cached):
    pytest.importorskip("transformers")
    said = cli("tag", lines(tmp_path, SPANISH), "-o", tmp_path / "out.jsonl", code=1).stderr
    assert said.index("Downloading FacebookAI/xlm-roberta-base (1.1 GB)") < said.index("connection")


def test_a_named_english_model_refuses_and_the_multilingual_one_reads_all(cli, tmp_path):
    path = lines(tmp_path, ["La chambre est très petite et le lit est dur."])
    for model in ("reviews", "reviews-best"):
        refused = cli("tag", path, "--model", model, "-o", "-", code=1)
        assert "reviews-multilingual" in refused.stderr
    result = cli("tag", path, "--model", MULTILINGUAL, "-o", "-")
    assert "spans" in json.loads(result.stdout)
    assert "Downloading" not in result.stderr


@pytest.mark.parametrize("model", [None, MULTILINGUAL])
def test_a_saved_choice_only_names_a_bundled_encoder(tmp_path, model):
    reviews = [Review(id=text, text=text) for text in [*HOTEL, SPANISH[0]]]
    tagging = Tagging(model=model, workers=1)
    tagged = list(tagging(reviews))
    tagging.save(tmp_path / "saved")
    assert not (tmp_path / "saved/encoder").exists()
    assert list(Tagging.load(tmp_path / "saved", workers=1)(reviews)) == tagged
    (tmp_path / "saved/bundled.json").write_text('{"version": 2, "model": "reviews"}')
    with pytest.raises(GoldspanError, match="later goldspan"):
        Tagging.load(tmp_path / "saved")
