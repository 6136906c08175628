import pytest

from goldspan import summarise_aspects
from goldspan.corpora import Link, Review, Span


def review(text="The hinge is flimsy.", *, term="hinge", opinion="flimsy", **given):
    """Make a review as a sure model tags it. `given` changes its term's span, or the rest."""
    rating, sure = given.pop("rating", None), given.pop("opinion_confidence", 0.98)
    fields = {"polarity": "negative", "score": -0.98, "confidence": 0.98} | given
    at, said = text.index(term), text.index(opinion)
    spans = [
        Span(at, at + len(term), "Feature", **fields),
        Span(said, said + len(opinion), "Opinion", confidence=sure),
    ]
    links = [Link(0, 1, fields["polarity"])]
    return Review(id=text, text=text, rating=rating, spans=spans, links=links)


def quoted(*reviews):
    [score] = summarise_aspects(list(reviews), quotes=5).overall
    assert score.praise + score.blame == len(reviews)
    return [quote.text for quote in score.blame_quotes + score.praise_quotes]


@pytest.mark.parametrize(
    "doubt", [{"confidence": 0.5}, {"score": -0.5}, {"opinion_confidence": 0.5}]
)
def test_a_doubt_of_term_polarity_or_opinion_counts_but_is_not_quoted(doubt):
    assert quoted(review(), review("A hinge so flimsy.", **doubt)) == ["The hinge is flimsy."]


@pytest.mark.parametrize(
    "text",
    [
        "Is the hinge flimsy?",
        "هل hinge flimsy؟",
        "If the hinge is flimsy, send it back.",
        "My old one's hinge was flimsy.",
        "Reviewers say that the hinge is flimsy.",
        "The hinge is not at all flimsy.",
        "They claim, " + "over and over again, " * 9 + "that the hinge is flimsy.",
    ],
)
def test_only_peoples_labels_quote_a_sentence_that_may_mean_something_else(text):
    assert quoted(review(text)) == []
    assert len(quoted(review(text, score=None, confidence=None))) == 1
    assert len(quoted(review(text, confidence=0.5, votes=["ann", "bo"]))) == 1


def test_peoples_direct_sentence_is_quoted_first():
    texts = ["I wish the hinge were less flimsy.", "Flat, flimsy hinge."]
    assert quoted(*(review(text, score=None, confidence=None) for text in texts)) == texts[::-1]


@pytest.mark.parametrize(
    ("score", "ratings"), [(-0.6, [1]), (-0.85, [1, 3]), (-0.99, [1, 3, 5]), (0.95, [5])]
)
def test_a_rating_on_the_same_side_is_evidence(score, ratings):
    fields = {"score": score, "polarity": "positive" if score > 0 else "negative"}
    terms = {1: "hinge", 3: "lid", 5: "base"}
    reviews = [review(f"{n} {t} flimsy", term=t, rating=n, **fields) for n, t in terms.items()]
    scores = summarise_aspects(reviews).overall
    assert (
        sorted(int(q.text[0]) for s in scores for q in s.blame_quotes + s.praise_quotes) == ratings
    )


def test_praise_from_those_who_dislike_the_item_is_never_quoted():
    reviews = [review(f"{n} hinge flimsy", rating=n, polarity="positive", score=1) for n in (1, 5)]
    assert quoted(*reviews) == ["5 hinge flimsy"]


@pytest.mark.parametrize(
    ("score", "uses", "rivals", "wanted"),
    [(-0.75, 1, 15, False), (-0.75, 2, 15, True), (-0.6, 2, 15, False), (-0.6, 2, 14, True)],
)
def test_a_commoner_term_needs_less_confidence(score, uses, rivals, wanted):
    reviews = [review(f"{n} hinge flimsy", score=score) for n in range(uses)]
    for term in (letter * 3 for letter in "abcdefghijklmno"[:rivals]):
        reviews += [review(f"{n} {term} flimsy", term=term) for n in range(3)]
    scores = {each.aspect: each for each in summarise_aspects(reviews).overall}
    assert bool(scores["hinge"].blame_quotes) == wanted


def test_ratings_that_cannot_be_read_stop_nothing():
    assert quoted(review(rating="so-so")) == ["The hinge is flimsy."]


def test_praise_that_turns_is_not_quoted_and_blame_is():
    text = "The hinge is flimsy, but it folds."
    assert quoted(review(text)) == [text]
    assert quoted(review(text, polarity="positive", score=0.99)) == []


def test_a_model_that_marks_no_opinions_is_quoted_where_it_is_sure():
    reviews = [review(), review("A hinge so flimsy.", confidence=0.7)]
    for each in reviews:
        each.spans, each.links = each.spans[:1], None
    assert quoted(*reviews) == ["The hinge is flimsy."]
