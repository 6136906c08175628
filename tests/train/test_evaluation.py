import json
from statistics import fmean, stdev

import pytest

from goldspan.corpora import GoldspanError, write_reviews
from goldspan.workflows.evaluation import ablate, evaluate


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
