"""DataFrames and lists go in, frames and notebook views come out, and spans give their words."""

import copy
import pickle
import re
import subprocess
import sys
from collections.abc import Iterator

import msgspec
import numpy as np
import pandas as pd
import pytest

from goldspan import AspectCategory, GoldspanError, Link, ReadOptions, Review, Span, score_spans
from goldspan.corpora import read_reviews, write_reviews
from goldspan.corpora.results import Results


def corpus():
    spans = [
        Span(4, 7, "Feature", "negative", -0.5, "rule", 0.9, ["ann", "bo"], "build"),
        Span(11, 17, "Opinion"),
    ]
    return [
        Review(
            id="007",
            text="The lid is flimsy &amp; thin.",
            language="en",
            user="u",
            rating=4,
            time=1700000000,
            marked=["Feature", "Opinion"],
            spans=spans,
            links=[Link(0, 1, "negative"), Link(None, 1)],
            aspect_categories=[AspectCategory("build", "negative")],
            meta={"label": 1, "tags": ["O", "O", "B-X"], "shop": "north"},
        ),
        Review(id="unlabelled", text="Hm.", rating="fresh"),
        Review(id="empty", text="Hm.", spans=[], links=[]),
    ]


@pytest.mark.parametrize("backend", [None, "numpy_nullable", "pyarrow"])
def test_a_frame_reads_as_its_csv_does(backend, tmp_path):
    frame = pd.DataFrame(
        {
            "review_id": [10, 11, 12],
            "Body": ["A &amp; B", None, "C"],
            "user": [7, np.nan, 8],
            "product": pd.Categorical(["lamp", None, "lamp"]),
            "stars": [4.5, None, 3],
            "date": pd.to_datetime(["2024-05-01 10:30", None, "2024-05-02 11:00"]),
        }
    ).set_index("review_id")
    frame.to_csv(tmp_path / "a.csv", float_format="%g")
    wanted = list(read_reviews(tmp_path / "a.csv"))
    frame = frame.convert_dtypes(dtype_backend=backend) if backend else frame
    before = frame.copy()
    assert list(read_reviews(frame)) == wanted
    assert list(read_reviews(frame.reset_index().to_dict("records"))) == wanted
    assert (wanted[0].id, wanted[0].user, wanted[1].text) == ("10", "7", "")
    pd.testing.assert_frame_equal(frame, before)


def test_a_frame_of_tokens_is_read_as_one():
    frame = pd.DataFrame({"sentence": [1, 1], "word": ["Ida", "acts"], "tag": ["B-Person", "O"]})
    assert [span.text for review in read_reviews(frame) for span in review.spans] == ["Ida"]


def test_errors_name_the_row_and_the_option():
    frame = pd.DataFrame({"a": ["x", ["y"]], "b": 1}, index=[5, 5])
    with pytest.raises(GoldspanError, match=r"among a, b. Name one with ReadOptions\(text_col"):
        list(read_reviews(frame))
    with pytest.raises(GoldspanError, match=r"^the DataFrame, row 5 \(iloc 1\): the text must"):
        list(read_reviews(frame, ReadOptions(text_column="a")))


def test_strings_are_paths_or_texts_and_never_both(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine").write_text("From the file.")

    def texts(inputs):
        return [review.text for review in read_reviews(inputs)]

    assert texts(["mine"]) == texts(iter(["mi*"])) == texts("mine") == ["From the file."]
    odd = ["-", ".", "**", "N/A", "https://example.com/spam", "x" * 5000, "Great"]
    assert texts(odd) == odd
    assert texts(pd.Series(["mine", "a.csv"])) == ["mine", "a.csv"]
    for missing in ("Great", ["My Reviews.csv"], ["mine", "mien"], ["Great", "a.csv"]):
        with pytest.raises(GoldspanError, match="no such file"):
            texts(missing)


@pytest.mark.parametrize("per", ["span", "review"])
def test_a_frame_reads_back_whole_in_any_order(per, tmp_path):
    frame = read_reviews(corpus()).to_frame(per)
    assert list(read_reviews(frame)) == corpus()
    assert list(read_reviews(frame[::-1]))[::-1] == corpus()
    assert frame["meta.label"].iloc[0] == 1 and frame["shop"].iloc[0] == "north"
    # Parquet has one type for a column, and the ratings have two.
    frame.iloc[[-2, -1, 0, 1][: len(frame)]].drop(columns="rating").to_parquet(
        tmp_path / "a.parquet"
    )
    read = sorted(read_reviews(tmp_path / "a.parquet"), key=lambda review: review.id)
    assert read == [msgspec.structs.replace(corpus()[at], rating=None) for at in (0, 2, 1)]


def test_a_removed_row_takes_its_links_along(tmp_path):
    frame = read_reviews(corpus()).to_frame().query("label == 'Opinion'")
    frame.to_csv(tmp_path / "a.csv", index=False)
    for given in (frame, tmp_path / "a.csv"):
        (review,) = read_reviews(given)
        assert ([span.text for span in review.spans], review.links) == (["flimsy"], [Link(None, 0)])


def test_goldspans_own_tables_read_alike_through_pandas(tmp_path):
    for name, load in (("a.csv", pd.read_csv), ("a.parquet", pd.read_parquet)):
        write_reviews(corpus(), path := tmp_path / name)
        assert list(read_reviews(load(path))) == list(read_reviews(path))


@pytest.mark.parametrize("per", ["span", "review", "link", "category"])
def test_an_empty_frame_has_the_same_columns(per):
    full = read_reviews([msgspec.structs.replace(corpus()[0], meta=None)]).to_frame(per)
    empty = read_reviews([]).to_frame(per)
    assert len(full) and empty.empty and list(empty) == list(full)
    fixed = full.columns.difference(["rating", "time"])
    assert empty.dtypes[fixed].equals(full.dtypes[fixed])


def test_results_keep_the_index_when_they_are_sorted_or_cut():
    frame = pd.DataFrame({"text": ["b", "a", "b"]}, index=pd.Index([30, 10, 20], name="id"))
    stream = read_reviews(frame)
    assert isinstance(stream, Iterator) and "to_frame" in repr(stream)
    reviews = Results(stream, Review, stream.rows)
    reviews.sort(key=lambda review: review.text)
    found = pickle.loads(pickle.dumps(reviews[:2])).to_frame("review")
    assert found.groupby("id").size().index.tolist() == ["10", "30"]
    assert frame.join(found["id"], how="inner").to_dict("index") == {
        30: {"text": "b", "id": "30"},
        10: {"text": "a", "id": "10"},
    }


def test_scores_are_a_table_with_a_short_repr():
    scores = score_spans(corpus(), read_reviews(corpus()).to_frame())
    frame = scores.to_frame()
    assert frame["label"].tolist() == ["Feature", "Opinion", "(all)"]
    assert (frame["f1"].dtype, frame["gold"].tolist()) == (float, [1, 1, 2])
    assert repr(scores).startswith("SpanScores(micro=Score(f1=1, ...), labels=<2 items>")


def test_views_are_bounded_and_hold_text_as_text():
    bad = '<img src=x onerror="alert(1)">'
    review = Review(id=bad, text=bad * 3000, spans=[Span(0, 30, bad, category=bad)])
    many = Results([review] * 5000, Review)
    for result in (review, many, score_spans([review], [review])):
        view = result._repr_html_()
        assert set(re.findall(r"<(\w+)", view)) <= {
            "div",
            "mark",
            "small",
            "table",
            "tr",
            "th",
            "td",
        }
        assert "&lt;img" in view and len(view) < 30_000 and len(repr(result)) < 700


def test_spans_give_their_words_however_the_review_was_made():
    review = corpus()[0]
    stored = msgspec.json.encode(review)
    decoded = msgspec.json.decode(stored, type=Review)
    for each in (review, decoded, copy.deepcopy(review), pickle.loads(pickle.dumps(review))):
        assert [span.text for span in each.spans] == ["lid", "flimsy"]
    assert msgspec.json.encode(review) == stored
    shouted = msgspec.structs.replace(review, text=review.text.upper())
    assert (shouted.spans[0].text, review.spans[0].text) == ("LID", "lid")
    review.text = "The cap is flimsy."
    review.spans.append(Span(0, 3, "Word"))
    review.spans[1].end -= 1
    assert [span.text for span in review.spans] == ["cap", "flims", "The"]
    assert not hasattr(Span(0, 3, "Word"), "text")
    assert repr(review.spans[2]) == "Span(text='The', start=0, end=3, label='Word')"
    assert repr(Span(0, 3, "Word")) == "Span(start=0, end=3, label='Word')"


def test_pandas_is_imported_only_for_a_frame():
    code = "import goldspan, sys; next(goldspan.read_reviews(['A b.']))._repr_html_(); "
    subprocess.run([sys.executable, "-c", code + "assert 'pandas' not in sys.modules"], check=True)


def test_dates_stay_dates_and_no_level_of_the_index_hides_a_column():
    days = pd.to_datetime(["2021-03-04", None])
    given = {"text": ["Good.", "Bad."], "item": ["a", "b"], "date": days.tz_localize("Asia/Tokyo")}
    df = pd.DataFrame(given | {"end": days, "stay": days - days, "never": pd.NaT})
    reviews = Results(stream := read_reviews(df), Review, stream.rows)
    frame = reviews.to_frame()
    for ours, theirs in (("time", "date"), ("meta.end", "end"), ("stay", "stay")):
        assert frame[ours].equals(df[theirs])
    assert list(read_reviews(frame)) == reviews
    frame = read_reviews(df.set_index(["item", "stay"])).to_frame()
    assert frame.groupby("item").size().to_dict() == {"a": 1, "b": 1}


@pytest.mark.parametrize("more", [{}, {"polarity": ["negative", None]}])
def test_a_table_of_spans_without_offsets_keeps_their_labels(more):
    table = {"text": "The bed sags.", "span": ["bed", "sags"], "label": ["Room", "Opinion"]}
    (review,) = read_reviews(pd.DataFrame(table | more))
    assert [(one.text, one.label) for one in review.spans] == [("bed", "Room"), ("sags", "Opinion")]
