import csv
import json
import re

import pandas as pd
import pytest

from goldspan.corpora import GoldspanError, Link, Review, Span, write_reviews
from goldspan.workflows.tagging.aspects import aspect_tuples, summarise_aspects

POLARITY = {"+": "positive", "-": "negative", "=": "neutral"}


def review(user, item, *claims, label="Feature", **fields):
    """Each claim, such as ("plot", "dull", "-"), becomes a sentence."""
    text, spans, links = "", [], []
    for term, opinion, sign in claims:
        links.append(Link(len(spans), len(spans) + 1, POLARITY[sign]))
        spans.append(Span(len(text), len(text) + len(term), label, POLARITY[sign]))
        text += f"{term} was {opinion}. "
        spans.append(
            Span(len(text) - 2 - len(opinion.removeprefix("not ")), len(text) - 2, "Opinion")
        )
    return Review(
        id=f"{user}/{item}", text=text, user=user, item=item, spans=spans, links=links, **fields
    )


REVIEWS = [
    review(
        "u1",
        "m1",
        ("Acting", "fine", "+"),
        ("Cast", "fine", "+"),
        ("Plot", "dull", "-"),
        title="Rain",
    ),
    review("u2", "m1", ("Performances", "fine", "+"), ("Story", "not fine", "-")),
    review("u3", "m1", ("Acting", "fine", "+"), ("Actors", "dull", "-")),
    review("u1", "m2", ("Acting", "wooden", "-"), ("Budget", "there", "=")),
    review("u2", "m2", ("Ann Story", "fine", "+"), label="Person", title="Late"),
]


@pytest.fixture
def corpus(tmp_path):
    write_reviews(REVIEWS, tmp_path / "tagged.jsonl")
    return tmp_path / "tagged.jsonl"


def counts(scores):
    return [(each.aspect, each.reviews, each.praise, each.blame) for each in scores]


def test_a_review_counts_once_for_each_group_of_synonyms():
    summary = summarise_aspects(REVIEWS)
    assert counts(summary.overall) == [("acting", 4, 2, 1), ("plot", 2, 0, 2), ("budget", 1, 0, 0)]
    first, second = summary.items
    assert (first.item, first.title, first.reviews, second.reviews) == ("m1", "Rain", 3, 2)
    assert counts(first.aspects) == [("acting", 3, 2, 0), ("plot", 2, 0, 2)]
    assert sorted(first.aspects[1].blame_words) == ["dull", "not fine"]
    assert (summary.overall[2].share, summary.terms["plot"]) == (None, ["plot", "story"])


def test_quotes_are_verbatim_distinct_and_on_their_reviews_side():
    acting = summarise_aspects(REVIEWS, quotes=5).overall[0]
    texts = {each.id: each.text for each in REVIEWS}
    assert {quote.review for quote in acting.praise_quotes} == {"u1/m1", "u2/m1"}
    [blame] = acting.blame_quotes
    assert (blame.text, blame.text[blame.start : blame.end]) == ("Acting was wooden.", "Acting")
    assert all(quote.text in texts[quote.review] for quote in acting.praise_quotes)


def test_copies_count_once_but_two_people_may_say_the_same_short_thing():
    short, long = [("Price", "fine", "+")], [("Strap", "fine", "+")] * 8
    reviews = [
        review("u1", "red", *short),
        review("u1", "red", *short),
        review("u2", "red", *short),
    ]
    reviews += [
        review("u1", "blue", *short),
        review("u3", "red", *long),
        review("u4", "red", *long),
    ]
    summary = summarise_aspects(reviews)
    assert (summary.reviews, summary.duplicates) == (3, 3)
    assert counts(summary.overall) == [("price", 2, 2, 0), ("strap", 1, 1, 0)]
    assert [(item.item, item.reviews) for item in summary.items] == [("red", 3), ("blue", 1)]


def test_a_sites_stock_sentence_is_no_aspect():
    reviews = [review(f"u{n}", "m1", ("Smell", f"no. {n}", "+")) for n in range(20)]
    for each in reviews:
        each.text += "The maker sent this customer a free sample, as a promotion."
        each.spans.append(Span(len(each.text) - 10, len(each.text) - 1, "Feature", "neutral"))
    reviews[0].spans[-1].polarity = "positive"
    assert counts(summarise_aspects(reviews).overall) == [("smell", 20, 20, 0)]
    assert len(summarise_aspects(reviews[:19]).overall) == 2
    for each in reviews:
        each.spans[-1].polarity = "positive"
    assert len(summarise_aspects(reviews).overall) == 2


def test_reviews_without_aspects_are_refused():
    with pytest.raises(GoldspanError, match="name no aspect"):
        summarise_aspects([Review(id="r", text="Yes.", spans=[])])


def test_a_verdict_needs_an_interval_clear_of_a_half():
    votes = [review(f"u{n}", "m1", ("Plot", "dull", "-")) for n in range(4)]
    assert [summarise_aspects(votes[:n]).overall[0].verdict for n in (3, 4)] == [None, "blamed"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--item", "m2"], ["acting", "budget"]),
        (["--item", "RAIN"], ["acting", "plot"]),
        (["--aspect", "Storylines"], ["plot"]),
        (["--label", "person"], ["ann story"]),
    ],
)
def test_options_narrow_it_down(cli, corpus, options, expected):
    figures = json.loads(cli("aspects", corpus, "--json", *options).stdout)
    assert [each["aspect"] for each in figures["overall"]] == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--item", "Rainn"], "Try 'Rain'"),
        (["--item", "Late"], "by its id, 'm2'"),
        (["--aspect", "budgt"], "Did you mean 'budget'"),
        (["--label", "Aspect"], "are Feature, Person"),
        (["-o", "summary.xml"], ".csv or .json"),
        (["-o", "same.csv", "--tuples", "same.csv"], "two outputs"),
        (["--html", "tagged.jsonl"], "also an input"),
    ],
)
def test_slips_are_named_and_nothing_is_written(cli, corpus, monkeypatch, options, message):
    monkeypatch.chdir(corpus.parent)
    assert message in cli("aspects", corpus, *options, code=1).stderr
    assert list(corpus.parent.iterdir()) == [corpus]


def test_the_table_is_cut_short_and_files_are_whole(cli, corpus, tmp_path):
    result = cli("aspects", corpus, "--top", 1, "--limit", 1)
    assert re.findall(r"^\w+ +\d+ +\d+", result.stdout, re.MULTILINE)[1].split() == [
        "acting",
        "3",
        "2",
    ]
    assert "Rain (m1): 3 reviews" in result.stdout
    assert "plot" not in result.stdout
    assert "1 more item" in result.stderr
    cli("aspects", corpus, "-o", tmp_path / "out.json")
    written = json.loads((tmp_path / "out.json").read_text())
    assert written == json.loads(cli("aspects", corpus, "--json").stdout)
    assert (written["v"], len(written["items"])) == (1, 2)


def test_saved_groups_can_be_edited_and_passed_back(cli, corpus, tmp_path):
    path = tmp_path / "groups.yaml"
    cli("aspects", corpus, "--save-groups", path)
    path.write_text(
        path.read_text()
        .replace("  plot: [", "  Narrative: [plot, budget, ")
        .replace("budget: []", "")
    )
    assert ("Narrative", 3, 0, 2) in counts(summarise_aspects(corpus, groups=path).overall)


def test_users_text_stays_text_everywhere(cli, tmp_path):
    claim = ("=cmd<script>", "@odd\x1b[2J", "+")
    reviews = [review("u1", "=1+1", claim), review("u2", "<script>", claim)]
    write_reviews(reviews, path := tmp_path / "in.jsonl")
    result = cli("aspects", path, "-o", tmp_path / "out.csv")
    assert "\x1b" not in result.stdout
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["item"] for row in rows] == ["", "<script>", "'=1+1"]
    assert not any(cell.startswith(("=", "@")) for row in rows for cell in row.values())


def test_the_frame_has_the_rows_of_the_csv(corpus, tmp_path):
    frame = summarise_aspects(corpus, out=tmp_path / "out.csv").to_frame()
    written = pd.read_csv(tmp_path / "out.csv")
    assert list(frame) == list(written)
    assert frame["blame"].tolist() == written["blame"].tolist() == [1, 2, 0, 0, 2, 1, 0]
    assert frame["item"].isna().tolist() == [True] * 3 + [False] * 4


def test_complaints_come_first_and_the_counts_say_whose_they_are(cli, corpus):
    printed = cli("aspects", corpus).stdout
    assert printed.index("- plot: “") < printed.index("+ acting: “")
    assert "follow the labels as given" in printed


def test_tuples_survive_cornacs_splitting(cli, tmp_path):
    reviews = [
        review("u1", "m1", ("Ratio 16:9, wide", "so,\nso", "=")),
        review("u1", "m1", ("Plot", "dull", "-")),
        Review(
            id="x", text="No plot.", user="u2", item="m1", spans=[Span(3, 7, "Feature", "negative")]
        ),
        review(None, "m1", ("Plot", "fine", "+")),
    ]
    assert aspect_tuples(reviews) == [
        ("u1", "m1", [("ratio 16:9, wide", "so, so", 0), ("plot", "dull", -1)]),
        ("u2", "m1", [("plot", "(none)", -1)]),
    ]
    write_reviews(reviews, path := tmp_path / "in.jsonl")
    assert "no tuples: 1" in cli("aspects", path, "--tuples", tmp_path / "out.txt").stderr
    assert (tmp_path / "out.txt").read_text() == (
        "u1,m1,ratio 16 9 wide:so so:0,plot:dull:-1\nu2,m1,plot:(none):-1\n"
    )
    again = summarise_aspects(tmp_path / "out.txt").overall[0]
    assert (again.aspect, again.blame, again.blame_quotes) == ("plot", 2, [])


def test_an_id_is_never_changed_to_fit_a_tuple_file(tmp_path):
    reviews = [review("u1", "Rain, Again", ("Plot", "dull", "-"))]
    with pytest.raises(GoldspanError, match=r"Name a \.tsv file"):
        summarise_aspects(reviews, tuples=tmp_path / "out.txt")
    summarise_aspects(reviews, tuples=tmp_path / "out.tsv")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["u1\tRain, Again\tplot:dull:-1\n"]
    with pytest.raises(GoldspanError, match="--user-column"):
        aspect_tuples([review(None, "m1", ("Plot", "dull", "-"))])


def test_raw_reviews_are_tagged_on_the_way(cli, tmp_path):
    frame = pd.DataFrame(
        {"text": ["The acting in this film is superb.", "The story is dull.", ""], "item": "m1"}
    )
    frame.to_csv(tmp_path / "raw.csv", index=False)
    result = cli("aspects", tmp_path / "raw.csv", "--json")
    assert "--rules movie" in result.stderr
    assert json.loads(result.stdout)["counts"] == "tagger"
    expected = [("acting", 1, 1, 0), ("plot", 1, 0, 1)]
    assert counts(summarise_aspects(frame).overall) == expected
    assert [each["praise"] for each in json.loads(result.stdout)["items"][0]["aspects"]] == [1, 0]
