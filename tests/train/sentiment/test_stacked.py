import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import scale
from sklearn.svm import LinearSVC

from goldspan.corpora import Review
from goldspan.corpora.ratings.values import CLASSES
from goldspan.train.sentiment.method import Examples, Run, Task
from goldspan.train.sentiment.stacked import words
from goldspan.train.sentiment.stacked.model import Stacked
from goldspan.train.sentiment.stacked.phrases import (
    AFTER_CONTRAST,
    CLOSELY,
    NEGATED,
    OPENING,
    TokenizedTexts,
)
from goldspan.train.sentiment.stacked.solver import solve
from goldspan.train.sentiment.stacked.stacking import affine, favour_rare, fit_softmax, softmax
from goldspan.train.sentiment.stacked.vocabulary import Vocabulary
from goldspan.train.sentiment.stacked.words import read_words


@pytest.mark.parametrize(
    ("typed", "spaced", "count"),
    [
        ("Didn’t GO...", "did n't go .", 4),
        ("great.Pacino acting/directing", "great . pacino acting / directing", 6),
        ("8/10, well-made!!!", "8/10 , well-made !", 4),
        ("good😀😀\u00a0CAFÉ\u200b", "good 😀 😀 café", 4),
        ("one\r\n\r\n", "one", 1),
        ("很好 n't", "很 好 n't", 3),
        ("", " ", 0),
    ],
)
def test_words_are_the_same_however_they_are_typed(typed, spaced, count):
    keys, _, bounds = read_words([typed, spaced])
    assert bounds.tolist() == [0, count + 1, 2 * count + 2]
    assert keys[: count + 1].tolist() == keys[count + 1 :].tolist()


@pytest.mark.parametrize(
    ("text", "counts"),
    [("جَيِّدٌ جِدًّا", [13, 2]), ("שָׁלוֹם", [6, 1]), ("अच्छी फ़िल्म है।", [3, 4]), ("อร่อยที่สุด", [8, 8])],
)
def test_marks_stay_in_their_words_from_version_2(text, counts):
    assert [len(read_words([text], version).keys) - 1 for version in (1, 2)] == counts


def test_negation_contrast_and_opening_end_where_they_should():
    text = "Fine \n not very good , cheap but sturdy enough . Yes \n"
    places = TokenizedTexts([text]).places

    def words(kind):
        return [word for word, place in zip(text.split(" "), places, strict=True) if place & kind]

    assert words(NEGATED) == ["very", "good"]
    assert words(AFTER_CONTRAST) == ["but", "sturdy", "enough"]
    assert words(OPENING) == ["Fine", "\n"]


def test_a_phrase_counts_once_for_each_text():
    keys, bounds = TokenizedTexts(["so so so so so so", "so good"]).phrases(CLOSELY)
    one, two = (keys[bounds[n] : bounds[n + 1]].tolist() for n in (0, 1))
    assert len(set(one)) == len(one)
    shared = Vocabulary.of_repeated(keys, 100)
    assert shared.keys.tolist() == sorted(set(one) & set(two))
    assert shared.matrix(keys, bounds).sum(1).tolist() == [len(shared.keys)] * 2
    assert Vocabulary.of_repeated(np.uint64([7, 9, 7, 9, 9, 1]), 1).keys.tolist() == [9]


def test_the_solver_finds_scikit_learns_weights():
    rng = np.random.default_rng(0)
    dense = (rng.random((40, 9)) * (rng.random((40, 9)) < 0.5)).astype("f4")
    signs, costs = rng.choice([-1, 1], 40), np.ones((40, 4), "f4")
    costs[30:, 2:] = 0
    variances, targets = np.ones((9, 4), "f4"), np.tile(signs[:, None], 4).astype("f4")
    hinged, rows = np.array([False, True] * 2), sparse.csr_array(dense)
    sizes = dense**2 @ variances
    weights = solve(rows, variances, sizes, np.ones_like(sizes), targets, costs, hinged, 200, 0)
    peers = Ridge(1, fit_intercept=False), LinearSVC(C=0.5, fit_intercept=False, tol=1e-8)
    for lane, (peer, count) in enumerate((peer, count) for count in (40, 30) for peer in peers):
        wanted = peer.fit(dense[:count], signs[:count]).coef_.ravel()
        np.testing.assert_allclose(weights[:, lane], wanted, atol=1e-3)


def test_the_stack_is_a_logistic_regression():
    rng = np.random.default_rng(0)
    features = rng.normal(3, [1, 10, 0.1], (200, 3))
    labels = np.digitize(features[:, 0] + rng.normal(size=200), [2.5, 3.5])
    wanted = (
        LogisticRegression(tol=1e-8).fit(scale(features), labels).predict_proba(scale(features))
    )
    found = softmax(affine(features, fit_softmax(features, labels, 1.0)))
    np.testing.assert_allclose(found, wanted, atol=2e-3)


def test_a_rare_class_is_favoured_only_where_there_is_one():
    labels = np.repeat([0, 1], [10, 90])
    logits = np.c_[np.zeros(100), np.where(labels, 5, 1)]
    assert np.array_equal((logits + favour_rare(logits, labels)).argmax(1), labels)
    assert not favour_rare(logits[:20], labels[:20]).any()


def test_a_stored_model_that_names_no_tokenizer_reads_as_version_1(monkeypatch, tmp_path):
    reviews = [Review(id="", text=f"w{n} {['سَيِّئٌ', 'جَيِّدٌ'][n % 2]}") for n in range(40)]
    examples = Examples(reviews, np.arange(40) % 2, np.full(40, np.nan))
    old, loaded = (Stacked.configured(Task(CLASSES[2])) for _ in range(2))
    with monkeypatch.context() as patch:
        patch.setitem(words._ALONE, words.TOKENIZER, words._ALONE[1])
        old.fit(examples, examples.take(np.arange(0)), Run())
        wanted = old.predict(reviews).probabilities
    assert not np.allclose(old.predict(reviews).probabilities, wanted)
    del old._learned["tokenizer"]
    old.save(tmp_path)
    loaded.load(tmp_path)
    assert np.allclose(loaded.predict(reviews).probabilities, wanted)


def test_copies_do_not_teach_the_stack_false_confidence():
    rng, task = np.random.default_rng(0), Task(CLASSES[2])
    texts = [" ".join(f"w{n}" for n in rng.integers(300, size=12)) for _ in range(120)]
    reviews = [Review(id="", text=text) for text in texts * 3]
    examples = Examples(reviews, np.arange(360) % 2, np.full(360, np.nan))
    method = Stacked.configured(task)
    method.fit(examples, examples.take(np.arange(0)), Run())
    assert np.mean(method.held_out.probabilities.argmax(1) == examples.labels) < 0.75
