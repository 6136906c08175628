import re
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.scripts

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
# Each command line, and the start of a row with figures that it prints near its end.
RUNS = {
    "agreement.py": "10 +3  statsmodels",
    "aspects.py": "find_mentions",
    "catalog.py": "the same with the catalogue",
    "categories.py": "hotels .*no schema",
    "choosing.py rounds": "restaurants, chosen, 60% of the tokens",
    "choosing.py spacy": "restaurants, random 20",
    "choosing.py errors": "the trained model itself",
    "commands.py": r"\| `recommend evaluate .*`",
    "corpora.py": "score CoNLL-2000 train",
    "encoders.py speed": "goldspan tag",
    "encoders.py rounding": "oats-hotel",
    "curation.py": "without --auto",
    "few_labels.py restaurants fast teacher no-raw": "no-raw, mean",
    "few_labels.py silver": "restaurants, generic",
    "few_labels.py bundled": "CPU s, chars/s",
    "films.py posts": "tag, and Wikipedia's",
    "films.py reviews": "tag, Wikipedia's, lower",
    "general.py test": "mean",
    "general.py choices": "pack adapted, shift -0.25",
    "general.py speed": "reviews_Musical",
    "compiled.py": "np.searchsorted",
    "label.py quality": "Laptops",
    "label.py polarity": "14lap",
    "label.py speed": "generic",
    "label.py sentence": "IMDb's sentences",
    "language.py": "terma-hotel-id",
    "llm.py": "goldspan, from the cache",
    "links.py": "reviews, pre-filled",
    "long_reviews.py": "No full stop",
    "merging.py": '"constant"',
    "own_labels.py": r"\| memd-laptop",
    "pages.py": "agreement",
    "paper_tables.py movies": r"\| bilstm\+pos\+crf, Opinion",
    "paper_tables.py laptops": r"\| bilstm\+pos\+crf",
    "polarity.py semeval": "restaurants",
    "polarity.py aste": "14res",
    "polarity.py bundled": "bundled",
    "polarity.py ratings": "the rules and ratings",
    "recommend.py quality instruments --ablate": "blend without text",
    "recommend.py unrated critics": "blend with sentiment",
    "recommend.py scale toys wide": "wide",
    "recommend_cornac.py PYTHON instruments": "blend",
    "recommend_papers.py methods instruments movielens": "hybrid, nonlinear",
    "recommend_papers.py ablations instruments": "gat",
    "recommend_pipelines.py edtcnet": "cosine without sentiment",
    "recommend_pipelines.py encoders imdb": "blend with both",
    "recommend_reasons.py liking critics": "by sentiment, with no ratings",
    "recommend_reasons.py causes instruments": "popularity",
    "recommending.py": "one user, with reasons",
    "scale.py": "Ratio",
    "sentiment.py imdb": "scikit-learn: accuracy",
    "sentiment.py sample30": "tfidf",
    "sentiment.py instruments": "aspects",
    "sentiment.py encoders": "encoders",
    "students.py languages": "teacher",
    "students.py english": "teacher: itself",
    "suggest.py suggest": "restaurants, 20: CPU s",
    "suggest.py new": "restaurants, Feature",
    "summaries.py quotes": "share right",
    "summaries.py counts": "5, .*goldspan",
    "summaries.py films": "--rules movie",
    "syntax.py": "NLTK perceptron",
    "taggers.py fast": "restaurants, mean",
    "taggers.py best": "restaurants, mean",
    "tagging.py bundled": "tag --model reviews",
    "tagging.py trained": "tag, trained",
    "tagging.py sentence": "tag --model reviews",
    "training.py": "ratio",
    "transfer.py records fast": "mean",
    "transfer.py semeval14 laptops": "laptops, mean",
    "tuning.py functions": r"\| Rastrigin",
    "tuning.py models": r"\| biases, RMSE",
    "tuning.py balance": r"\| mcgan",
    "tuning.py edtcnet": r"\| IMDb \| edtcnet",
}


def has_row(start, printed):
    return re.search(rf"^ *{start}.*\d", printed, re.MULTILINE)


def test_every_benchmark_is_run_here():
    # label.py runs skweak_peer.py, and the tests with a server run rounds.py.
    others = {"flair_tagger.py", "rounds.py", "skweak_peer.py"}
    assert {path.name for path in BENCHMARKS.glob("*.py")} == {r.split()[0] for r in RUNS} | others


@pytest.mark.parametrize("line", RUNS)
def test_benchmark(script, line):
    name, *arguments = (sys.executable if word == "PYTHON" else word for word in line.split())
    printed = script(BENCHMARKS / name, *arguments)
    assert has_row(RUNS[line], printed), printed


def test_flair(script):
    printed = script(BENCHMARKS / "flair_tagger.py", sys.executable)
    if "Skipped flair" in printed:
        pytest.skip("flair is not installed")
    assert has_row("restaurants", printed), printed
