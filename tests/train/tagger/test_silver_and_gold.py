import goldspan
from goldspan.train.settings import choose_settings
from goldspan.train.tagger.trainer import Trainer
from goldspan.train.tagger.transfer import Fallback
from goldspan.workflows.tagging.reading import read_corpus

from ...invented import PARTS, SMALL, parse


def corpus(numbers, label, source=None):
    reviews = [parse(n, f"The [{label} {PARTS[n % 6]}] of film {n} is fine.") for n in numbers]
    for review in reviews:
        review.marked, review.spans[0].source = ["Feature", "Opinion"], source
    return reviews


def test_gold_wins_a_review_and_only_gold_is_held_out():
    both = read_corpus(corpus(range(100), "Opinion", "llm:x") + corpus(range(20), "Feature"))
    assert (len(both.reviews), len(both.gold), both.sources[0].reviews) == (100, 20, 100)
    trainer = Trainer(both, choose_settings(changes=SMALL))
    assert [review.spans[0].label for review in trainer.held_out] == ["Feature"] * 2
    assert (len(trainer.train), trainer.is_gold.sum()) == (98, 18)


def test_a_little_gold_outweighs_much_silver_that_contradicts_it():
    reviews = corpus(range(20, 100), "Opinion", "llm:x") + corpus(range(20), "Feature")
    settings = SMALL | {"epochs": 5, "polarity": False, "features": "word"}
    said = []
    tagger = goldspan.train_tagger(reviews, start="none", settings=settings, tell=said.append)
    (tagged,), _ = tagger.annotate([goldspan.Review(id="x", text="The plot of film 999 is fine.")])
    assert [span.label for span in tagged.spans] == ["Feature"]
    assert any("20 gold and 80 silver reviews" in line for line in said)


def test_gold_outweighs_silver_in_polarity_and_categories_too():
    reviews = corpus(range(20, 80), "Feature", "llm:x") + corpus(range(20), "Feature")
    for review in reviews:
        (span,) = review.spans
        span.polarity, span.category = (
            ("negative", "cost") if span.source else ("positive", "craft")
        )
    settings = SMALL | {"epochs": 5, "features": "word"}
    tagger = goldspan.train_tagger(reviews, start="none", settings=settings)
    (span,) = tagger("The plot of film 999 is fine.").spans
    assert (span.polarity, span.category) == ("positive", "craft")


def test_a_few_held_out_spans_do_not_undo_what_silver_taught(monkeypatch):
    monkeypatch.setattr(Fallback, "apply", lambda self: 0.0)
    gold, settings = corpus(range(10), "Feature"), {"epochs": 1, "polarity": False}
    for reviews, kept in ((gold, 0), (gold + corpus(range(10, 20), "Feature", "llm:x"), 1)):
        assert goldspan.train_tagger(reviews, settings=settings).record.start.kept == kept
