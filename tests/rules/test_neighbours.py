"""A review's result must not depend on the others in its shard.

The kernels check no index. To have them do so, run this with NUMBA_BOUNDSCHECK=1 and an empty
NUMBA_CACHE_DIR.
"""

import random
from itertools import pairwise

import pytest
from msgspec.structs import replace

from goldspan.corpora import Review, Span
from goldspan.nets import interpreting
from goldspan.rules import Labeller
from goldspan.syntax import analyse

PIECES = [
    *"\"'()[].!?,:-&😀\u200bé",
    *("...", "'s", "n't", "8/10"),
    *("\n", "\n\n", "and", "but", "not", "too", "very", "no", "the", "is", "was", "of", "I"),
    *("plot", "acting", "battery life", "special", "effects", "top", "notch", "waste of", "time"),
    *("dull", "great", "loved", "AWFUL", "Tom", "Hanks", "Pulp", "Fiction", "Heat", "directed by"),
    *("The plot and the acting", "is not good", "Ida Lupino", "A B C D E F G H I J K L M N O P Q"),
]


def odd_reviews(seed, count):
    rng = random.Random(seed)

    def text():
        pieces = rng.choices(PIECES, k=rng.choice([0, 1, 2, 3, 8, 16, 40]))
        body = "".join(piece + rng.choice(["", " ", " ", " "]) for piece in pieces)
        return (
            rng.choice(["", "", '"Heat" ', ") ", "notch "]) + body + rng.choice(["", ".", " top"])
        )

    titles = [None, None, "Heat", "Pulp Fiction", "Tom! Hanks", "!"]
    return [Review(id=str(n), text=text(), title=rng.choice(titles)) for n in range(count)]


def with_any_spans(review, rng):
    """They may cut a word, cross sentences, overlap, or hold only white space."""
    edges = sorted(rng.sample(range(len(review.text) + 1), min(len(review.text), 6)))
    places = [*pairwise(edges), *pairwise(edges[::2])]
    spans = [Span(*place, rng.choice(["Feature", "Feature", "Opinion"])) for place in places]
    return replace(review, spans=spans)


@pytest.mark.parametrize("name", ["movie", "generic"])
def test_alone_or_among_others(name):
    reviews = odd_reviews(0, 120)
    labeller = Labeller(name).adapted(reviews)[0]
    together = labeller.annotate(reviews)[0]
    assert sum(len(review.links) for review in together) > 20
    assert together == [labeller.annotate([review])[0][0] for review in reviews]

    rng = random.Random(0)
    marked = [with_any_spans(review, rng) for review in reviews]
    together = labeller.add_sentiment(marked)[0]
    assert together == [labeller.add_sentiment([review])[0][0] for review in marked]


@pytest.mark.filterwarnings("error")
def test_kernels_that_run_as_python_give_the_same(movie, monkeypatch):
    reviews = odd_reviews(1, 25)
    analysis = analyse([review.text for review in reviews])
    compiled = movie.annotate(reviews, analysis)[0]
    assert {span.label for review in compiled for span in review.spans} == set(movie.labels)
    monkeypatch.setattr(interpreting, "_allowance", 10**6)
    with interpreting.while_short():
        assert movie.annotate(reviews, analysis)[0] == compiled
        assert interpreting.active
