import json
import re

import pytest

from goldspan.corpora import GoldspanError, Link, Review, Span, write_reviews
from goldspan.corpora.record import AspectCategory
from goldspan.workflows.corpus.show import select_reviews, show_reviews
from goldspan.workflows.tagging.training import train_tagger

from ...pages import markup

REVIEWS = [
    Review(
        id="r1",
        text="The plot drags.",
        rating=2,
        spans=[
            Span(4, 8, "Feature", "negative", source="noun", confidence=0.9),
            Span(9, 14, "Opinion"),
        ],
        links=[Link(0, 1, "negative")],
    ),
    Review(
        id="r2",
        text="<script>\x1b[2J Up",
        annotator="ann01",
        spans=[Span(13, 15, "Movie", confidence=0.5, votes=["llm"])],
    ),
    Review(id="r3", text=""),
]


@pytest.fixture
def corpus(tmp_path):
    write_reviews(REVIEWS, tmp_path / "corpus.jsonl")
    return tmp_path / "corpus.jsonl"


def test_piped_output_is_plain_and_whole(cli, corpus):
    assert cli("show", corpus).stdout == (
        "r1  rating 2\nThe [Feature- plot] [Opinion drags].\n  plot- ← drags-\n\n"
        "r2  annotator ann01\n<script>\ufffd[2J [Movie Up]\n\n"
        "r3  unlabelled\n\n\n"
    )


def test_colour_comes_from_goldspan_and_never_from_the_text(cli, corpus):
    codes = re.findall(r"\x1b\[[\d;]*(.)", cli("show", corpus, "--color").stdout)
    assert set(codes) == {"m"}


@pytest.mark.parametrize(
    ("options", "ids", "spans"),
    [
        (["--limit", 1], ["r1"], 2),
        (["--limit", 0], ["r1", "r2", "r3"], 3),
        (["--id", "r3", "--id", "r2"], ["r2", "r3"], 1),
        (["--label", "opinion"], ["r1"], 1),
        (["--rule", "noun"], ["r1"], 1),
        (["--source", "noun", "--source", "LLM"], ["r1", "r2"], 2),
        (["--polarity", "Negative"], ["r1"], 2),
        (["--polarity", "negative", "--label", "Feature"], ["r1"], 1),
        (["--min-confidence", 0.9], ["r1"], 1),
        (["--min-confidence", 0, "--max-confidence", 0.5], ["r2"], 1),
        (["--annotator", "ann01"], ["r2"], 1),
        (["--search", "PLOT"], ["r1"], 2),
    ],
)
def test_filters_work_alike_in_the_terminal_and_the_page(
    cli, corpus, tmp_path, options, ids, spans
):
    result = cli("show", corpus, *options)
    assert re.findall(r"^r\d", result.stdout, re.MULTILINE) == ids
    assert result.stdout.count("]") == spans
    assert ("--limit 0" in result.stderr) == (options == ["--limit", 1])
    cli("show", corpus, *options, "--html", tmp_path / "page.html")
    page = markup(tmp_path / "page.html")
    assert re.findall(r"<b>(r\d)</b>", page) == ids
    assert page.count("<i data-label") == spans


def test_the_page_is_self_contained_and_escaped(cli, corpus, tmp_path):
    assert cli("show", corpus, "--html", tmp_path / "page.html").stdout == ""
    page = markup(tmp_path / "page.html")
    assert "&lt;script&gt;" in page
    assert "source: noun" in page
    assert not re.search(r"<script|src=|href=|url\(|@import", page)
    assert str(tmp_path) not in page


def test_no_match_names_the_labels_and_writes_nothing(cli, corpus, tmp_path):
    result = cli("show", corpus, "--label", "Aspect", "--html", tmp_path / "page.html", code=1)
    assert "The labels are Feature, Movie, Opinion." in result.stderr
    assert not (tmp_path / "page.html").exists()


def test_a_category_passes_on_a_span_or_where_no_word_names_it():
    judged = [AspectCategory("price", "negative"), AspectCategory("comfort", "positive")]
    reviews = [
        Review(
            id="named",
            text="Fair rates",
            spans=[Span(5, 10, "Feature", "positive", category="price")],
        ),
        Review(id="implied", text="Dear but snug", spans=[], aspect_categories=judged),
    ]

    def ids(**filters):
        return [review.id for review in select_reviews(reviews, **filters)]

    assert ids(categories="Price") == ["named", "implied"]
    assert ids(categories=["price"], polarities=["positive"]) == ["named"]
    assert ids(categories=["price"], labels=["Feature"]) == ["named"]
    with pytest.raises(GoldspanError, match=r"categories are comfort, price\. No span has a conf"):
        ids(categories=["food"], min_confidence=0.5)
    with pytest.raises(GoldspanError, match="no confidence is from 80 to 1"):
        ids(min_confidence=80)


def test_the_input_is_never_replaced(cli, corpus):
    assert "also an input" in cli("show", corpus, "--html", corpus, code=1).stderr


def test_stdin(cli, corpus):
    assert "[Movie Up]" in cli("show", "-", stdin=corpus.read_text()).stdout


def test_a_label_studio_export_shows_each_answer(cli, tmp_path):
    region = {"type": "labels", "value": {"start": 0, "end": 2, "text": "Up", "labels": ["Movie"]}}
    answers = [{"completed_by": 1, "result": [region]}, {"completed_by": 2, "result": []}]
    export = tmp_path / "export.json"
    export.write_text(json.dumps([{"id": 1, "data": {"text": "Up soars"}, "annotations": answers}]))
    assert cli("show", export).stdout.splitlines()[1::3] == ["[Movie Up] soars", "Up soars"]


def test_a_models_attention_follows_its_spans_through_a_filter(cli, tmp_path):
    text = "Lovely ending. The plot was dull."
    spans = [Span(0, 6, "Opinion"), Span(7, 13, "Part", "positive")]
    spans += [Span(19, 23, "Feature", "negative"), Span(28, 32, "Opinion")]
    lessons = [Review(id=str(n), text=f"{text} Day {n}.", spans=spans) for n in range(30)]
    settings = {"rules": None, "vectors": None, "word_width": 8, "units": 8, "epochs": 1}
    train_tagger(lessons, tmp_path / "model", settings=settings)
    path = tmp_path / "bare.jsonl"
    bare = [Span(span.start, span.end, span.label) for span in spans]
    write_reviews([Review(id="r", text=text, spans=bare)], path)

    [whole] = show_reviews(path, model=tmp_path / "model")
    [narrow] = show_reviews(path, model=tmp_path / "model", labels=["Feature"])
    assert list(whole.attention) == [1, 2]
    assert narrow.attention == {0: whole.attention[2]}
    assert narrow.review.spans[0].polarity is not None
    assert cli("show", path, "--model", tmp_path / "model").stdout.count("attention: ") == 2
    cli("show", path, "--model", tmp_path / "model", "--html", tmp_path / "page.html")
    assert "<u>plot</u>" in markup(tmp_path / "page.html")
