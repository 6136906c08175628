import csv
import json
import shutil
import subprocess
import sys
from importlib.resources import files

import pandas as pd
import pytest

from goldspan.corpora import GoldspanError
from goldspan.reports import recommendations
from goldspan.workflows.recommend.fit import fit_recommender, load_recommender

from ...pages import markup

SAMPLE = files("goldspan.corpora") / "sample/reviews.csv"


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_raw_reviews_become_lists_with_verbatim_quotes(cli, tmp_path):
    result = cli("recommend", "fit", SAMPLE, "-o", tmp_path / "r", "--json", "--workers", 1)
    summary = json.loads(result.stdout)
    assert (summary["reviews"], summary["users"], summary["items"]) == (120, 24, 12)
    assert "acting" in summary["commonest_aspects"]
    shown = cli("recommend", "top", tmp_path / "r", "--want", "acting", "--avoid", "gore", "--json")
    found = json.loads(shown.stdout)["recommendations"]
    assert not {"Alien", "Fargo"} & {each["title"] for each in found}
    reason = found[0]["reasons"][0]
    assert reason["counts"]["praised"] >= 3
    texts = {row["id"]: row["text"] for row in rows(SAMPLE)}
    assert reason["quote"]["text"] in texts[reason["quote"]["review"]]


def test_every_format_holds_the_same_lists(cli, folder, tmp_path):
    top = ("recommend", "top", folder, "--all", "-k", 3)
    for name in ("a.csv", "a.json", "a.jsonl", "a.txt"):
        assert "144 recommendations for 48 users" in cli(*top, "-o", tmp_path / name).stderr
    table, lists = rows(tmp_path / "a.csv"), json.loads((tmp_path / "a.json").read_text())
    assert list(table[0])[:5] == ["user", "item", "rank", "score", "title"]
    assert [(row["user"], row["item"], int(row["rank"])) for row in table] == [
        (each["user"], found["item"], found["rank"])
        for each in lists
        for found in each["recommendations"]
    ]
    assert list(map(json.loads, (tmp_path / "a.jsonl").read_text().splitlines())) == lists
    assert json.loads(cli(*top, "--json").stdout) == lists
    assert cli(*top, "-o", "-").stdout == (tmp_path / "a.csv").read_text()
    assert cli(*top).stdout.strip() == (tmp_path / "a.txt").read_text().strip()
    one = cli("recommend", "top", folder, "--user", "u00", "-k", 3).stdout
    assert one == f"{load_recommender(folder).top('u00', 3)}\n"
    assert all(row["title"] in one for row in table[:3])


def test_lists_become_the_table_that_the_csv_file_holds(cli, folder, tmp_path):
    cli("recommend", "top", folder, "--all", "-k", 2, "-o", tmp_path / "a.csv")
    advisor, written = load_recommender(folder), pd.read_csv(tmp_path / "a.csv", na_filter=False)
    pd.testing.assert_frame_equal(advisor.top_all(k=2).to_frame(), written, check_dtype=False)
    assert advisor.similar("i03").to_frame().columns[0] == "similar_to"
    assert len(repr(advisor.top("u00"))) < 120 and len(repr(advisor.top("u00")[0])) < 200


def test_nothing_reviewed_comes_back_even_unrated_or_repeated(cli, tmp_path):
    lines = ["critic,fresh,imdb,quote", "a,none,01,", "a,fresh,02,", "a,rotten,02,", ",fresh,04,"]
    lines += [f"{user},fresh,0{item}," for user in "bcd" for item in (1, 2, 3)]
    (tmp_path / "c.csv").write_text("\n".join(lines))
    fitted = cli("recommend", "fit", tmp_path / "c.csv", "-o", tmp_path / "r")
    for what in ("same user: 1", "only describe their item: 1", "count as seen: 1"):
        assert what in fitted.stderr
    cli("recommend", "top", tmp_path / "r", "--all", "-o", tmp_path / "top.csv")
    found = sorted((row["user"], row["item"]) for row in rows(tmp_path / "top.csv"))
    assert found == [("a", "03"), ("a", "04"), ("b", "04"), ("c", "04"), ("d", "04")]


def test_a_mistyped_user_is_said_to_be_unknown(cli, folder):
    result = cli("recommend", "top", folder, "--user", "U7", "--json")
    assert "'U7' is unknown" in result.stderr and "Did you mean 'u07'?" in result.stderr
    advice, anyone = json.loads(result.stdout), load_recommender(folder).top()
    assert advice["unknown_user"]
    assert [each["item"] for each in advice["recommendations"]] == [each.item for each in anyone]


def test_reviews_without_users_still_give_similar_items_and_wishes(cli, records, tmp_path):
    fit_recommender([each | {"user": None} for each in records], tmp_path / "r")
    for asked in (["--user", "u00"], ["--all"]):
        assert "name no users" in cli("recommend", "top", tmp_path / "r", *asked, code=1).stderr
    advisor = load_recommender(tmp_path / "r")
    assert int(advisor.top(want="plot")[0].item[1:]) % 4 == 3
    assert len(advisor.similar("i03", 3)) == 3


@pytest.fixture(scope="module")
def films():
    titles = [
        "Matrix, The (1999)",
        "Heat (1995)",
        "Heat (1972)",
        "Amélie (Le destin) (2001)",
        "New",
    ]
    genres = ["Action", "Action|Crime", "Horror", "Romance", "Crime"]
    items = pd.DataFrame({"movieId": range(1, 6), "title": titles, "genres": genres})
    ratings = pd.DataFrame(
        [(user, item, 2 + (user + item) % 9) for user in range(9) for item in (1, 2 + user % 3)],
        columns=["userId", "movieId", "rating"],
    )
    return fit_recommender(ratings, items=items)


@pytest.mark.parametrize(
    ("typed", "item"),
    [
        (1, "1"),
        ("001", "1"),
        ("the matrix", "1"),
        ("Heat 1972", "3"),
        ("amelie", "4"),
        ("destin", "4"),
    ],
)
def test_an_item_is_found_by_id_or_title(films, typed, item):
    assert films.similar(typed).like == item


def test_an_unclear_item_lists_the_candidates(films):
    with pytest.raises(GoldspanError, match=r"could be 2 items: .*\(id '2'\)"):
        films.similar("Heat")
    with pytest.raises(GoldspanError, match=r"Did you mean 'Matrix, The \(1999\)'"):
        films.similar("matrx")


def test_an_item_that_nobody_reviewed_is_known_by_its_tags(films):
    assert films.similar("New")[0].title == "Heat (1995)"
    assert [each.item for each in films.top(want="crime", k=2)] == ["2", "5"]
    assert {each.item for each in films.top(avoid="horror")} == {"1", "2", "4", "5"}
    assert 2 <= films.predict("newcomer", 5) <= 10 and films.summary.scale == (1, 10)


def test_tuples_give_aspects_and_no_quotes(tmp_path):
    (tmp_path / "rating.txt").write_text("u1,a,5,1\nu2,a,4,1\nu1,b,2,1\nu3,c,5,1\n")
    (tmp_path / "sentiment.txt").write_text(
        "u1,a,paint:great:1\nu2,a,paint:ok:1\nu1,b,paint:bad:-1"
    )
    best = fit_recommender(tmp_path).top(want="paint")[0]
    assert best.item == "a" and best.reasons[0].counts["praised"] == 2
    assert not any(reason.quote for reason in best.reasons)


def test_users_text_stays_text(cli, tmp_path):
    title, text = "<script>alert(1)</script>\x1b[2J", "=1+1 <img src=x onerror=y"
    given = [
        {"user": "=u", "item": "a", "rating": 5, "text": "", "spans": []},
        {"user": "v", "item": "@b", "title": title, "rating": 5, "text": text, "spans": []},
    ]
    fit_recommender(given, tmp_path / "r", method="popularity")
    top = ("recommend", "top", tmp_path / "r", "--user", "=u", "--want", "img")
    assert "\x1b" not in cli(*top).stdout and "\ufffd[2J" in cli(*top).stdout
    cli(*top, "-o", tmp_path / "a.csv", "--html", tmp_path / "a.html")
    [row], page = rows(tmp_path / "a.csv"), markup(tmp_path / "a.html")
    assert (row["user"], row["item"], row["quote"]) == ("'=u", "'@b", f"'{text}")
    assert "&lt;script&gt;" in page and "<script" not in page and "<img" not in page


def test_a_page_of_too_many_users_says_that_it_is_cut(cli, folder, tmp_path, monkeypatch):
    monkeypatch.setattr(recommendations, "PAGE_LIMIT", 50)
    result = cli("recommend", "top", folder, "--all", "-o", tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text()
    assert "the first 5 users" in result.stderr and "The first 5 users" in page
    assert page.count("<details") == 5


def test_a_saved_recommender_answers_alike_and_starts_light(folder, corpus):
    fitted = fit_recommender(corpus)
    assert list(load_recommender(folder).top_all(k=3)) == list(fitted.top_all(k=3))
    code = (
        "import sys; from goldspan.cli.main import main;"
        f"main(['recommend', 'top', {str(folder)!r}, '--user', 'u00'], standalone_mode=False);"
        "assert not {'torch', 'spacy', 'sklearn', 'pandas', 'numba'} & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0 and done.stdout.startswith("For u00"), done.stderr


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("recommender.json", b'{"version": 99}', "format version 99"),
        ("recommender.json", b"{", "damaged"),
        ("arrays.safetensors", b"cut", "damaged"),
        ("values.json", b"{}", "damaged"),
    ],
)
def test_a_damaged_or_newer_recommender_gets_one_line(
    cli, folder, tmp_path, name, content, message
):
    shutil.copytree(folder, tmp_path / "r")
    (tmp_path / "r" / name).write_bytes(content)
    [line] = cli("recommend", "top", tmp_path / "r", code=1).stderr.splitlines()
    assert message in line


def test_only_a_recommender_is_ever_replaced(cli, corpus, tmp_path):
    fit = ("recommend", "fit", corpus, "-o", tmp_path / "r", "--method")
    cli(*fit, "popularity")
    cli(*fit, "ease", "--set", "penalty=7")
    assert load_recommender(tmp_path / "r").model.settings.penalty == 7
    assert "no setting 'pen'" in cli(*fit, "ease", "--set", "pen=7", code=1).stderr
    assert "outside the scale" in cli(*fit, "popularity", "--scale", "1-3", code=1).stderr
    inside = cli("recommend", "top", tmp_path / "r", "-o", tmp_path / "r/values.json", code=1)
    assert "inside a recommender's folder" in inside.stderr
    (tmp_path / "r/notes.txt").write_text("mine")
    assert "notes.txt" in cli(*fit, "popularity", code=1).stderr
    assert load_recommender(tmp_path / "r").model.name == "ease"


def test_files_of_two_recommenders_are_not_taken_for_one(cli, records, tmp_path):
    for name, part in (("a", records), ("b", records[:40])):
        fit_recommender(part, tmp_path / name, method="popularity")
    shutil.copy(tmp_path / "b/values.json", tmp_path / "a")
    assert "damaged" in cli("recommend", "top", tmp_path / "a", code=1).stderr
