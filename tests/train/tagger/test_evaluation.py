import json
from statistics import fmean, stdev

import pytest
from msgspec.structs import replace

from goldspan.corpora import GoldspanError, write_reviews
from goldspan.workflows.tagging.ablation import ablate
from goldspan.workflows.tagging.evaluation import evaluate
from goldspan.workflows.tagging.training import train_tagger


@pytest.fixture
def disputed(review):
    """Gold that differs from the tagger's answers in each way once."""
    texts = [
        "The [Part ending] was [Verdict lovely]. I went [Part home] after 100 minutes.",
        "The sound [Part track] was [Verdict weak]. <script>",
        "The [Verdict script] was superb. I went home after 101 minutes.",
    ]
    return [review(number, text) for number, text in enumerate(texts)]


def test_errors_are_counted_by_label_and_kind(tagger, disputed):
    disputed[1].text = disputed[1].text.removesuffix(" <script>")
    result = evaluate(disputed, tagger)
    assert result.outcomes == {
        "Part": {"correct": 1, "missed": 1, "boundary": 1, "type": 0, "spurious": 0},
        "Verdict": {"correct": 2, "missed": 0, "boundary": 0, "type": 1, "spurious": 1},
    }
    assert result.scores.micro.f1 == 0.5
    assert sum(each.spans for each in result.reliability) == 6


def test_the_page_shows_errors_and_curves_and_keeps_text_as_text(cli, model, disputed, tmp_path):
    write_reviews(disputed, tmp_path / "test.jsonl")
    result = cli(
        "evaluate", tmp_path / "test.jsonl", "--model", model, "--html", tmp_path / "e.html"
    )
    assert result.stdout.splitlines()[-1].split()[0] == "all" and "boundary" in result.stdout
    page = (tmp_path / "e.html").read_text()
    assert "Did not mark “home”" in page and "Marked “sound track” for “track”" in page
    assert page.count("<polyline") == 4
    assert "<script>" not in page and "&lt;" in page


def test_scoring_on_the_training_reviews_is_pointed_out(cli, model, tagger, gold):
    result = cli("evaluate", gold, "--model", model, "--json")
    assert json.loads(result.stdout)["trained_on"] == tagger.record.train_reviews
    assert "raises its scores" in result.stderr


def test_a_corpus_of_other_labels_is_refused(tagger, review):
    with pytest.raises(GoldspanError, match="nothing can be scored"):
        evaluate([review(1, "[Person Ida] directs.")], tagger)


def test_ablate_runs_the_twelve_variants(cli, gold):
    rows = cli("ablate", gold, "--seeds", 1, "--set", "epochs=1").stdout.splitlines()[1:]
    names = [row.split()[2] for row in rows]
    assert len(set(names)) == 12 and names[::11] == ["lstm", "bilstm+pos+chunk+crf"]


def test_ablate_gives_mean_and_spread_and_never_trains_on_a_test(corpus, unseen):
    said, settings = [], {"epochs": 4, "learning_rate": 0.02}
    tests = {"new": unseen, "old": corpus[:10]}
    ablation = ablate(
        corpus, tests=tests, variants=["lstm+crf"], settings=settings, tell=said.append
    )
    assert [result.test for result in ablation.results] == ["new", "old"]
    f1 = ablation.results[0].micro.f1
    assert len(f1.runs) == 3 and (f1.mean, f1.sd) == (fmean(f1.runs), stdev(f1.runs))
    assert f1.sd > 0 and ablation.train_reviews < 70 and said[0].startswith("Left out 10")


def test_a_copy_in_other_case_or_spacing_counts_as_trained_on(tagger, corpus):
    copies = [replace(review, text=review.text.lower() + " ") for review in corpus]
    assert evaluate(copies, tagger).trained_on == tagger.record.train_reviews


def test_several_models_are_all_scored_and_compared(cli, model, tagger, corpus, unseen, tmp_path):
    weak = train_tagger(corpus[:4], tmp_path / "weak", preset="paper", settings={"epochs": 1})
    write_reviews(unseen, gold := tmp_path / "test.jsonl")
    command = ("evaluate", gold, "--model", model, "--model", tmp_path / "weak")
    first, second = json.loads(cli(*command, "--json").stdout)
    f1s = [evaluate(unseen, each).scores.micro.f1 for each in (tagger, weak)]
    assert [each["evaluation"]["scores"]["micro"]["f1"] for each in (first, second)] == f1s
    assert second["gain"] == pytest.approx(f1s[1] - f1s[0])
    assert second["low"] <= second["gain"] <= second["high"] < 0
    table = cli(*command, "--html", tmp_path / "e.html").stdout.splitlines()
    assert [row.split()[0] for row in table[1:]] == [str(model), str(tmp_path / "weak")]
    page = (tmp_path / "e.html").read_text()
    assert "The errors of 2. weak" in page and str(tmp_path) not in page


def test_a_pack_a_tagger_and_a_file_of_predictions_are_compared(cli, review, tmp_path):
    texts = [f"The [Feature plot] was [Opinion dull], all {n} minutes of it." for n in range(8)]
    write_reviews((review(n, text) for n, text in enumerate(texts)), gold := tmp_path / "g.jsonl")
    # Another tool's file: other ids and spacing, one review missing, and no Opinion.
    conll = "The O\nplot B-Feature\nwas O\ndull O\n, O\nall O\n{} O\nminutes O\nof O\nit O\n. O\n\n"
    (theirs := tmp_path / "theirs.conll").write_text("".join(map(conll.format, range(7))))
    result = cli("evaluate", gold, "--model", theirs, "--rules", "movie", "--json")
    pack, file = json.loads(result.stdout)
    assert pack["model"] == "rules:movie" and pack["evaluation"]["scores"]["micro"]["f1"] == 1
    assert file["gain"] == pytest.approx(2 * 7 / (16 + 7) - 1) and file["high"] < 0
    assert file["f1_low"] < 14 / 23 < file["f1_high"] and "no prediction for: 1" in result.stderr
    assert (
        "also an input" in cli("evaluate", gold, "--model", theirs, "--html", theirs, code=1).stderr
    )
    assert "There is no reveiws" in cli("evaluate", gold, "--model", "reveiws", code=1).stderr


def test_a_second_model_is_refused_where_one_is_read(cli, model, gold):
    result = cli("tag", gold, "--model", model, "--model", "other", "-o", "-", code=2)
    assert "--model is given 2 times" in result.stderr
