"""Walks the public API: all that takes reviews reads them alike, and all results are `Result`s."""

import inspect
import re
from pathlib import Path
from shutil import copytree

import pandas as pd
import pytest

import goldspan
from goldspan import GoldspanError
from goldspan.corpora.results import Result
from goldspan.workflows.annotation.label_errors import Suspects

STORED = Path(__file__).parent / "stored/v1"
FUNCTIONS = {
    name: found for name in goldspan.__all__ if inspect.isfunction(found := getattr(goldspan, name))
}
REVIEW_ARGUMENTS = {"inputs", "corpora", "data", "reviews", "gold", "predicted", "pool"}
TAKE_REVIEWS = [
    name
    for name, function in FUNCTIONS.items()
    if REVIEW_ARGUMENTS & set(inspect.signature(function).parameters)
]
# Models, settings and Python's own values, which are no tables.
NO_TABLES = {
    *("Tagger", "SentimentModel", "Advisor", "FittedAdvisor", "Pack", "Schema", "Written"),
    *("Path", "None", "bool", "tuple", "dict", "Callable", "Any"),
}
# The second is broken, so that a function must refuse it before it does any work.
RECORDS = [{"text": "A fine plot."}, {"text": ["not", "a", "text"]}]


@pytest.fixture(scope="module")
def labeller():
    return goldspan.Labeller("movie")


@pytest.fixture(scope="module")
def sentiment():
    return goldspan.load_sentiment(STORED / "sentiment")


@pytest.fixture
def arguments(tmp_path, labeller, sentiment):
    """Gives the other arguments that a function needs, by their names."""
    usual = {
        "out": tmp_path / "out.jsonl",
        "folder": tmp_path / "folder",
        "annotators": ["ann", "bo"],
        "tagger": labeller,
        "size": 1,
        "model": STORED / "tagger",
        "models": [STORED / "tagger", labeller],
        "suspects": Suspects(1, 0, 1, [None], []),
    }
    own = {
        "apply_round": {"folder": STORED / "round"},
        "evaluate": {"model": STORED / "tagger"},
        "evaluate_sentiment": {"model": sentiment},
        "merge": {"gold": None},
        "open_round": {"offline": True},
        "predict_sentiment": {"model": sentiment, "out": tmp_path / "out.csv"},
        "show_page": {"out": tmp_path / "out.html"},
        "suggest_rules": {"out": tmp_path / "out.yaml"},
    }

    def of(name, make):
        given = {}
        for key, parameter in inspect.signature(FUNCTIONS[name]).parameters.items():
            if key == "sources":
                given[key] = {"one": make(), "other": make()}
            elif key in REVIEW_ARGUMENTS:
                given[key] = make()
            elif parameter.default is parameter.empty and parameter.kind != parameter.VAR_KEYWORD:
                given[key] = usual[key]
        return given | own.get(name, {})

    return of


@pytest.mark.parametrize("name", TAKE_REVIEWS)
def test_a_function_reads_frames_and_generators_and_names_the_bad_row(name, arguments):
    for make, place in [
        (lambda: pd.DataFrame(RECORDS, index=["a", "b"]), "the DataFrame, row 'b'"),
        (lambda: (record for record in RECORDS), "record 2"),
    ]:
        if name == "check":
            (fault,) = goldspan.check(make()).faults
            assert fault.path == place
            continue
        with pytest.raises(GoldspanError, match=f"{place}: the text must be a string"):
            result = FUNCTIONS[name](**arguments(name, make))
            result.to_frame()  # A stream reads only now.


@pytest.mark.parametrize("name", sorted(FUNCTIONS.keys() - {"aspect_tuples"}))
def test_a_function_returns_a_result(name):
    def family(kind):
        return [kind, *(each for child in kind.__subclasses__() for each in family(child))]

    results = {kind.__name__: kind for kind in family(Result)}
    returned = inspect.signature(FUNCTIONS[name]).return_annotation
    written = returned.__name__ if type(returned) is type else str(returned)
    while "[" in written:
        written = re.sub(r"\[[^][]*\]", "", written)
    for kind in {re.findall(r"\w+", each)[-1] for each in written.split("|")} - NO_TABLES:
        assert kind in list(results), "must subclass Result"
        assert "dataclasses" not in results[kind].__repr__.__code__.co_filename, "needs repr=False"


def test_models_take_every_kind_of_input_alike(labeller, sentiment, tmp_path):
    texts = ["The plot is dull.", "The music is lovely."]
    frame = pd.DataFrame({"Review Text": texts}, index=[7, 3])
    frame.to_csv(path := tmp_path / "reviews.csv", index=False)
    tagger, tagging = goldspan.load(STORED / "tagger"), goldspan.Tagging(labeller)
    assert repr(labeller) == f"Labeller(labels={labeller.labels})"
    assert repr(tagger) == f"Tagger(labels={tagger.labels})"
    for call in (labeller, labeller.label, tagger, tagger.label, sentiment, tagging):
        wanted = list(call(texts))
        assert len(wanted) == 2
        for data in (frame, frame["Review Text"], iter(texts), [{"text": t} for t in texts], path):
            assert list(call(data)) == wanted
        assert call(frame).to_frame().index.unique().tolist() == [7, 3]


def test_without_an_output_the_results_come_back(labeller, sentiment, tmp_path):
    frame = pd.DataFrame({"text": ["The plot is dull.", "Ida Lupino is superb."]}, index=["x", "y"])
    goldspan.label(frame, out := tmp_path / "out.jsonl", labeller)
    labelled = goldspan.label(frame, rules=labeller)
    assert labelled == list(goldspan.read_reviews(out)) == goldspan.tag(frame, model=labeller)
    assert labelled.to_frame().loc["x", "span"].tolist() == ["plot", "dull"]
    predicted = goldspan.predict_sentiment(labelled, model=sentiment).to_frame()
    assert predicted.loc["x", "sentiment"] == "negative"
    assert predicted.loc["x", "p_negative"] > 0.5 and predicted["p_neutral"].isna().all()


def test_predictions_are_evaluated_from_memory_as_from_a_file(labeller, tmp_path):
    gold = labeller(["The plot is dull.", "The music is lovely."])
    predicted = gold.to_frame().query("span != 'music'")
    goldspan.write_corpus(predicted, path := tmp_path / "predicted.jsonl")
    wanted = goldspan.evaluate(gold, path)
    assert "micro=Score(f1=0.8571" in repr(wanted)
    for given in (predicted, list(goldspan.read_reviews(path))):
        assert goldspan.evaluate(gold, given) == wanted
    assert goldspan.compare_taggers(gold, {"mine": predicted})[0].evaluation == wanted
    with pytest.raises(GoldspanError, match="a name each"):
        goldspan.compare_taggers(gold, [predicted])


def test_a_lone_text_is_refused_with_the_way_to_give_it():
    with pytest.raises(GoldspanError, match="text in a list"):
        goldspan.label("The plot is dull.")
    with pytest.raises(GoldspanError, match=r"no such file or folder\.$"):
        goldspan.label("my reviews.csv")


def test_agreement_is_measured_in_frames():
    raters = pd.DataFrame({"ann": list("aabb"), "bo": list("aaba")})
    counts = pd.DataFrame({"a": [2, 2, 0, 1], "b": [0, 0, 2, 1]})
    assert goldspan.agree(raters).fleiss_kappa == pytest.approx(7 / 15, abs=1e-3)
    table = goldspan.agree_on_counts(counts).to_frame().set_index("category")
    assert table.loc["(all)", "fleiss_kappa"] == pytest.approx(7 / 15, abs=1e-3)


def test_answers_in_memory_are_compared_and_curated(tmp_path):
    def answer(words, **more):
        spans = [{"text": word, "label": "Feature", "source": "human"} for word in words]
        return {"id": "r", "text": "A fine plot and cast.", "spans": spans, **more}

    said = {"ann": ["plot", "cast"], "bo": ["plot"], "cy": ["plot"]}
    records = [answer(words, annotator=name) for name, words in said.items()]
    frame = goldspan.load_answers(records).to_frame()
    assert frame["annotator"].tolist() == ["ann", "ann", "bo", "cy"]
    for given in (records, frame, [pd.DataFrame([answer(words)]) for words in said.values()]):
        agreement = goldspan.agree(given)
        assert agreement.to_frame()["span_f1"].tolist() == [0.75, 0.75]
        assert agreement.to_frame("annotator")["spans"].tolist() == [2, 1, 1]
        assert len(agreement.to_frame("pair")) == 3 and len(repr(agreement)) < 300
    gold = goldspan.curate(frame, tmp_path / "gold.jsonl", auto=True)
    assert gold.to_frame()["span"].tolist() == ["plot"]
    people = goldspan.round_status(copytree(STORED / "round", tmp_path / "round")).to_frame()
    assert people["answered"].sum() > 0 and people["annotator"].is_unique


def test_a_misspelt_folder_on_the_command_line_is_no_text(cli, tmp_path):
    assert "no such file" in cli("label", "revews", "-o", tmp_path / "out.jsonl", code=1).output
