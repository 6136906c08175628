from collections import Counter

import numpy as np
import pytest

from goldspan.corpora import GoldspanError, Link, Review, Span
from goldspan.corpora.interactions.read import read_interactions
from goldspan.corpora.times import read_times
from goldspan.recommend import UNKNOWN, build_dataset
from goldspan.recommend.core import build as building
from goldspan.recommend.core.aspects import AspectTable

DAY = 86_400


def test_a_subset_is_what_its_own_reviews_would_make(film_reviews):
    rows = np.flatnonzero([review.item < "f02" for review in film_reviews])[::2]
    taken = build_dataset(film_reviews).take(rows)
    np.testing.assert_equal(taken.columns(), build_dataset(film_reviews[n] for n in rows).columns())
    assert "dialogue" not in taken.terms


def test_an_item_with_tags_stays_in_the_catalogue(rated):
    data = rated(("u1", "a", 5), ("u1", "b", 5), tags={"c": ["drama"]})
    assert data.take([0]).items == ["a", "c"]


def test_mentions_point_into_the_text(films):
    row, term, opinion, score, start, end, _ = (column[10] for column in films.mentions)
    assert films.texts[row][start:end] == films.terms[term]
    assert films.opinions[opinion] == ("superb" if score > 0 else "dreadful")
    assert "creature" in films.aspects
    assert "monster" not in films.aspects


@pytest.mark.parametrize(
    ("ratings", "liked"),
    [
        ([5, 4, 3, None], [True, True, False, False]),
        ([10, 7, 6, 1], [True, True, False, False]),
        (["fresh", "rotten", "none"], [True, False, False]),
        ([None, None], [True, True]),
    ],
)
def test_likes_follow_the_scale(rated, ratings, liked):
    data = rated(*(("u1", f"i{n}", rating) for n, rating in enumerate(ratings)))
    assert data.liked.tolist() == liked


def test_without_ratings_a_negative_text_is_no_like():
    spans, links = [Span(0, 5, "Opinion")], [Link(None, 0, "negative")]
    review = Review(id="r", text="Awful.", user="u1", item="a", spans=spans, links=links)
    assert build_dataset([review]).liked.tolist() == [False]


def test_the_latest_rated_review_of_an_item_stays(rated):
    notes = Counter()
    data = rated(
        ("u1", "a", 2, "Now it broke.", "2021-03-01"),
        ("u1", "a", 5, "So far so good.", "2020-03-01"),
        ("u1", "a", None, "Gave it away.", "2022-03-01"),
        (None, "a", 4, "Good.", "lately"),
        (None, "a", 4, "Good."),
        ("u2", None, 4),
        notes=notes,
    )
    assert data.ids == ["r0", "r3", "r4"]
    assert data.item_likes.tolist() == [2]
    assert notes == {building.REPEATED: 2, building.NO_ITEM: 1, building.UNDATED: 1}


def test_an_unsigned_copy_of_a_review_is_dropped(rated):
    text = "A comedy that forgets to be funny for a full hour."
    assert rated((None, "a", 5, text), ("u1", "a", 5, text)).ids == ["r1"]


def test_tuples_give_mentions_but_nothing_to_quote(tmp_path):
    (tmp_path / "ratings.txt").write_text("u1,a,5,1390953600\nu2,a,1,1390953600\n")
    (tmp_path / "tuples.txt").write_text("u2,a,paint:thin:-1,box:big:1\n")
    found = read_interactions(tmp_path / "ratings.txt", tuples=tmp_path / "tuples.txt")
    data = build_dataset(found.reviews)
    assert data.texts == ["", ""]
    assert [data.terms[each] for each in data.mentions.term] == ["paint", "box"]
    assert data.mentions.score.tolist() == [-1, 1]
    assert data.mentions.start.tolist() == [UNKNOWN, UNKNOWN]


def test_reviews_of_nothing_are_refused(rated):
    with pytest.raises(GoldspanError, match="--item-column"):
        rated(("u1", None, 5))


@pytest.mark.parametrize(
    "typed",
    [
        [1_583_193_600, 1_585_094_400],
        [1_583_193_600_000, 1_585_094_400_000],
        [20200303, 20200325],
        ["2020-03-03", "2020-03-25T01:00:00+01:00"],
        ["03/03/2020", "25/03/2020"],
        ["03/03/2020", "03/25/2020"],
        ["March 3, 2020", "03 25, 2020"],
    ],
)
def test_times_are_read_however_they_are_typed(typed):
    np.testing.assert_equal(read_times([*typed, None]), [1_583_193_600, 1_585_094_400, np.nan])


def test_one_order_of_day_and_month_holds_for_the_column():
    first, second, iso = read_times(["01/04/2020", "25/04/2020", "2020-04-02"])
    assert (second - first, iso - first) == (24 * DAY, DAY)
    assert np.isnan(read_times(["now", "today", "3 weeks ago"])).all()


def test_a_review_has_one_voice_on_an_aspect():
    spans = [Span(0, 4, "Feature", "positive"), Span(6, 11, "Feature", "positive")]
    review = Review(id="r", text="Plot, story!", user="u1", item="a", spans=spans)
    table = AspectTable(build_dataset([review], {"story": "plot"}))
    assert table.praised.toarray().tolist() == [[1]]


def test_a_gap_among_years_is_no_time():
    assert np.isnan(read_times([1999, float("nan"), float("inf")])).tolist() == [False, True, True]


@pytest.mark.parametrize("typed", ["Mar-20", "March-20", "Mar '20", 43_891])
def test_excels_months_and_serial_days_are_dates(typed):
    assert read_times([typed, 1_583_193_600]).tolist() == [1_583_020_800, 1_583_193_600]


@pytest.mark.parametrize("typed", ["0001-01-01T00:00:00", "9999-12-31", "20-Mar", "23:10", "8 AM"])
def test_what_is_no_date_is_counted(typed):
    reviews = [
        Review(id=user, text="", user=user, item="a", time=time)
        for user, time in (("u1", typed), ("u2", "2020-03-03"))
    ]
    notes = Counter()
    np.testing.assert_equal(build_dataset(reviews, notes=notes).time, [np.nan, 1_583_193_600])
    assert notes == {building.UNDATED: 1}
