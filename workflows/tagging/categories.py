"""Teaches a tagger the aspect categories that its training corpus has."""

from dataclasses import replace
from functools import partial

from goldspan.corpora import GoldspanError, Review
from goldspan.corpora.categories import category_pairs
from goldspan.corpora.notes import note, warn
from goldspan.corpora.shards import shards
from goldspan.reports.wording import plural
from goldspan.train.tagger.examples import Corpus, review_weights
from goldspan.train.tagger.model import Tagger, copy_hash
from goldspan.train.tagger.start import Start


def with_categories(tagger: Tagger, corpus: Corpus, start: Start | None) -> Tagger:
    """Return the tagger with the categories of `corpus` or, if that has none, those of `start`.

    The descriptions in the tagger's schema serve as a prior.
    """
    gold = [review for review in corpus.reviews if category_pairs(review) is not None]
    if not any(map(category_pairs, [*gold, *corpus.without_spans])):
        tagger.categories = start.tagger.categories if start else None
        return tagger
    from goldspan.train.categories.learning import learn_categories

    if all(review.aspect_categories is None for review in gold) and gold:
        # Where categories stand only on spans, a review with no span has none.
        gold += [each for each in corpus.reviews if each.spans == []]
    plain = replace(tagger, categories=None)
    gold += [
        each for shard in shards(corpus.without_spans, plain.cost) for each in _tag(plain, shard)
    ]
    described = tagger.schema.categories if tagger.schema else {}
    learn = partial(
        learn_categories, gold, described, importance=review_weights(gold, corpus.silver)
    )
    try:
        model = learn(encoder=tagger.network.encoder is not None)
    except GoldspanError as error:  # Hours of training must not be lost to a failed download.
        model = learn(encoder=False)
        warn(f"The categories were learned with no sentence encoder. {error}")
    count = len(model.definitions)
    note(f"Learned the categories ({count:,}) from {plural(len(gold), 'review')}.")
    learned_from = tagger.trained_on.union(copy_hash(review.text) for review in gold)
    return replace(tagger, categories=model, trained_on=learned_from)


def _tag(tagger: Tagger, reviews: list[Review]) -> list[Review]:
    """Give reviews the tagger's spans. They keep their own categories."""
    return [review for review in tagger.annotate(reviews)[0] if review.spans is not None]
