import dataclasses
import json

import msgspec
import numpy as np
import pytest
from msgspec.structs import replace

from goldspan.corpora import GoldspanError, Review, Span
from goldspan.recommend import METHODS, make_recommender
from goldspan.rules import Labeller
from goldspan.workflows.ensure_tagged import Tagging
from goldspan.workflows.recommend import holdout as recommend_holdout
from goldspan.workflows.recommend.evaluate import Plan, evaluate_recommenders
from goldspan.workflows.recommend.holdout import Holdout
from goldspan.workflows.recommend.inputs import prepare, read_interactions
from goldspan.workflows.tuning import tune_recommender

# These two are one aspect only where reviews also speak of a plain strap.
PARTS = (("tone", "pickup"), ("leather strap", "shoulder strap"), ("cable", "plug"))
# Whether these are aspects depends on what the pack has adapted to.
ASIDES = ("box", "garage", "church", "card", "note", "bag", "stage", "table", "band", "light")
QUICK = {"gat": {"epochs": 2}}


@pytest.fixture(scope="module")
def reviews():
    """Three camps of buyers. Every tenth review is posted again, for another item."""
    chance, rows = np.random.default_rng(3), []
    for user in range(45):
        own = chance.permutation(np.arange(user % 3, 24, 3))
        for item in own[:5]:
            good = bool(chance.random() < (0.9 if item < 18 else 0.3))
            text = (
                f"The {PARTS[item % 3][user % 2]} is {'great' if good else 'awful'}. "
                f"I left it by a {chance.choice(ASIDES)} for {len(rows)} days."
            )
            again = [own[5 + len(rows) % 3]] * (len(rows) % 10 == 0)
            for each in [item, *again]:
                row = {"user": f"u{user}", "item": f"p{each}", "rating": 5 if good else 1}
                row |= {"time": int(chance.integers(10**9, 2 * 10**9)), "text": text}
                rows.append(Review(id=f"r{len(rows)}", meta={"brand": f"b{each % 3}x"}, **row))
    return rows


@pytest.fixture(scope="module")
def tagged(reviews):
    return Labeller("generic").label(reviews)


@pytest.fixture(scope="module")
def path(tagged, tmp_path_factory):
    path = tmp_path_factory.mktemp("evaluation") / "<b>shop.jsonl"
    path.write_bytes(b"\n".join(map(msgspec.json.encode, tagged)))
    return path


def holdout(reviews, *arguments, **options):
    return Holdout(read_interactions(reviews), *arguments, workers=1, **options)


def tampered(reviews, held):
    """Other words, spans, ratings, titles and items for the test reviews. Copies stay copies."""
    praise = "".join(f" The {noun} is superb." for noun in (*ASIDES, "strap", "strap"))
    return [
        replace(
            review,
            text=review.text.replace("great", "dreadful") + praise,
            rating=10 if review.rating == 1 else 7,
            item=review.item + "new" * (number % 2),
            meta={"brand": "unheard of"},
            title="Deluxe Edition",
            spans=review.spans and [Span(0, 3, "Feature", "negative", source="feature-noun")],
            links=None,
        )
        if review.id in held
        else review
        for number, review in enumerate(reviews)
    ]


def answers(method, train):
    model = make_recommender(method, QUICK.get(method)).fit(train)
    users = np.arange(len(train.users))
    return np.append(model.scores(users), model.predict(users, users % 20))


@pytest.fixture(scope="module")
def changed(reviews):
    part = holdout(reviews).part(0)
    others = tampered(reviews, set(part.test.ids))
    return part, holdout(others).part(0), others


@pytest.mark.parametrize("method", METHODS)
def test_changing_the_test_reviews_moves_no_score(changed, method):
    before, after, _ = changed
    assert before.test.ids == after.test.ids and before.test.texts != after.test.texts
    assert before.train.titles == after.train.titles
    np.testing.assert_array_equal(answers(method, before.train), answers(method, after.train))


@pytest.mark.parametrize("leak", ["pack", "groups", "scale", "facts"])
def test_that_change_does_move_scores_where_something_leaks(reviews, changed, leak):
    training = set(changed[0].train.ids)

    def leaky(everything):
        whole = read_interactions(everything)
        own = read_interactions([review for review in everything if review.id in training])
        tagging = Tagging("generic", workers=1).fit((whole if leak == "pack" else own).reviews)
        if leak == "facts":
            own.items = whole.items
        if leak == "groups":
            data = prepare(whole, tagging)
            groups = dict(zip(data.terms, data.term_aspects, strict=True))
            data = prepare(own, tagging)
            return dataclasses.replace(data, term_aspects=[groups.get(t, t) for t in data.terms])
        if leak == "scale":
            return prepare(own, tagging, scale=(1, max(each.rating for each in everything)))
        return prepare(own, tagging)

    assert not np.array_equal(*(answers("hybrid", leaky(each)) for each in (reviews, changed[2])))


@pytest.mark.parametrize("source", ["generic", "people"])
def test_spans_in_the_input_bring_in_no_test_review(reviews, tagged, changed, source, caplog):
    caplog.set_level("INFO", "goldspan")
    held = set(changed[0].test.ids)
    if source == "generic":
        pair = tagged, Labeller("generic").label(changed[2])
    else:
        own = [replace(r, spans=[replace(s, source=None) for s in r.spans]) for r in tagged]
        pair = own, tampered(own, held)
    one, two = (holdout(each).part(0).train for each in pair)
    np.testing.assert_array_equal(answers("hybrid", one), answers("hybrid", two))
    assert any("found again" in each for each in caplog.messages) == (source == "generic")
    if source == "generic":
        one, two = (holdout(each, keep_spans=True).part(0).train for each in pair)
        assert not np.array_equal(answers("hybrid", one), answers("hybrid", two))


@pytest.mark.parametrize("kind", ["random", "time", "last"])
def test_no_copy_of_a_test_review_is_learned_from(tagged, kind):
    part = holdout(tagged, kind, keep_spans=True).part(1)
    assert len(set(part.test.texts)) < len(part.test)
    assert not set(part.test.texts) & {review.text for review in part.reviews.reviews}


def test_reviews_that_share_an_id_are_still_kept_apart(tagged):
    found = read_interactions(tagged)
    found.reviews = [replace(review, id="same") for review in found.reviews]
    part = Holdout(found, keep_spans=True).part(0)
    assert len(part.train) + len(part.test) == len(tagged)


def test_what_a_tagger_was_trained_on_is_never_held_out(reviews):
    class Trained:
        was_trained_on = {review.text for review in reviews[:100]}.__contains__

    given = holdout(reviews, source=Trained())
    assert holdout(reviews).held(0)[:100].any()
    assert given.held(0).any() and not given.held(0)[:100].any()


def test_without_ratings_the_text_says_which_test_reviews_are_likes(reviews):
    unrated = [replace(each, rating=None, text=each.text.partition(" I ")[0]) for each in reviews]
    part = holdout(unrated).part(0)
    assert part.test.liked.tolist() == ["great" in text for text in part.test.texts]


def test_the_command_gives_text_json_and_a_page(cli, path, tmp_path):
    page = tmp_path / "page.html"
    given = ("recommend", "evaluate", path, "--keep-spans", "--method", "hybrid", "--splits", 1)
    more = ("-k", 4, "--ablation", "sentiment", "--growth")
    result = json.loads(cli(*given, *more, "--json", "--html", page).stdout)
    rows = {row["name"]: row for row in result["methods"]}
    assert list(rows) == ["hybrid", "popularity", "recent", "biases", "ease", "als"]
    assert rows["hybrid"]["ndcg"]["low"] > rows["popularity"]["ndcg"]["high"]
    assert rows["hybrid"]["rmse_difference"]["against"] == "biases"
    assert rows["ease"]["rmse"] is None
    whole, unfeeling, _ = result["ablations"]["sentiment"]
    assert whole["ndcg"] == rows["hybrid"]["ndcg"]
    assert unfeeling["rmse_difference"]["value"] == pytest.approx(
        unfeeling["rmse"]["value"] - whole["rmse"]["value"]
    )
    sizes = np.array([row["reviews"] for row in result["growth"]["hybrid"]])
    np.testing.assert_allclose(sizes / sizes[-1], [1 / 8, 1 / 4, 1 / 2, 1], atol=0.01)
    html = page.read_text()
    assert html.count("<svg") == 8 and "&lt;b&gt;shop" in html and "NDCG@4" in html
    assert f"hybrid      {whole['ndcg']['value']:.4f}" in cli(*given, "-k", 4).stdout


def test_the_graph_papers_ablations_have_their_rows(tagged, monkeypatch):
    monkeypatch.setitem(recommend_holdout.EXTRACTOR_SETTINGS, "epochs", 4)
    result = evaluate_recommenders(
        tagged[:120],
        "gat",
        settings={"epochs": 1},
        ablations="paper,graph",
        splits=1,
        keep_spans=True,
        workers=1,
    )
    names = ["GAT + BiLSTM + CRF", "GAT + BiLSTM", "GAT", "BiLSTM + CRF", "BiLSTM"]
    assert [row.name for row in result.ablations["paper"]] == names
    assert len({row.rmse.value for row in result.ablations["graph"]}) == 5
    assert len({row.rmse.value for row in result.ablations["paper"][1:4]}) == 3


def test_a_contender_in_several_tables_is_fitted_once():
    plan = Plan(["gat"], ablations=["sentiment", "paper"], growth=True)
    assert len(plan.variants) == 6 + 2 + 4 + 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--method", "magic"), "no method 'magic'"),
        (("--set", "gat.layers=1"), "not being evaluated"),
        (("--method", "gat,cosine", "--set", "layers=1"), "as in gat.layers=1"),
        (("--method", "gat", "--set", "layers=0"), "A setting is wrong"),
        (("--html", "."), "name of a file|folder"),
    ],
)
def test_wrong_options_fail_before_any_reading(cli, tmp_path, arguments, message):
    (unread := tmp_path / "unread.jsonl").write_text("{")
    said = cli("recommend", "evaluate", unread, *arguments, code=1).stderr
    assert any(each in said for each in message.split("|"))


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"user": None}, {}, "--user-column"),
        ({"time": None}, {"split": "time"}, "--time-column"),
        ({"rating": 1}, {"scale": "1-5"}, "nothing to find"),
        ({"text": ""}, {"ablations": "paper"}, "reviews with text"),
    ],
)
def test_data_that_cannot_be_evaluated_is_refused(reviews, change, options, message):
    bare = [replace(review, **{"text": ""} | change) for review in reviews]
    with pytest.raises(GoldspanError, match=message):
        evaluate_recommenders(bare, "popularity", **options)


def test_tuning_names_its_own_option_when_nothing_held_out_is_liked(reviews):
    disliked = [replace(each, rating=1, spans=[]) for each in reviews]
    with pytest.raises(GoldspanError, match="more with --dev-share"):
        tune_recommender(disliked, method="ease", scale="1-5", trials=1)


def test_the_page_never_replaces_an_input(cli, path):
    before = path.read_bytes()
    cli("recommend", "evaluate", path, "--html", path, code=1)
    assert path.read_bytes() == before


def test_the_same_ratings_are_not_called_a_close_race(cli, path):
    printed = cli("recommend", "evaluate", path, "--keep-spans", "--splits", 1).stdout
    assert "Its RMSE is that of biases." in " ".join(printed.split())
