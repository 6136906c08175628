"""Draws a round's sample by active learning, with a random part for quality estimates."""

import random

import numpy as np

from goldspan.annotate.rounds.active_learning import RANDOM_SHARE, Uncertainty, choose
from goldspan.annotate.rounds.sampling import draw_sample
from goldspan.annotate.rounds.store import RoundSettings
from goldspan.annotate.selection_source import RANDOM, UNCERTAIN, draw_of, with_draw
from goldspan.corpora import Inputs, Review
from goldspan.corpora.notes import keep
from goldspan.corpora.read import reviews_in
from goldspan.corpora.results import Results
from goldspan.corpora.shards import shards
from goldspan.reports.wording import plural
from goldspan.rules.source import SpanSource, check_source
from goldspan.syntax.language_filter import keep_read
from goldspan.train.analysis.uncertainty import token_entropies
from goldspan.workflows.runtime.progress import progress_bar

# The text that a source reads to choose from, if it is fast and if it is slow.
_POOL_CHARACTERS, _SLOW_POOL_CHARACTERS = 8_000_000, 500_000
_FEWEST_CANDIDATES_EACH = 3
_FEWEST_FOR_ESTIMATES = 10
_NO_CONFIDENCE = "The model gives no confidence to choose by, so all reviews were drawn at random."


def choose_reviews(
    tagger: SpanSource,
    pool: Inputs,
    size: int,
    *,
    random_share: float = RANDOM_SHARE,
    seed: int = 0,
) -> Results[Review]:
    """Choose the reviews that a tagger would learn most from, and return them tagged and mixed.

    Each review's `meta` says under `goldspan_draw` whether it is "random" or "uncertain".

    Args:
        tagger: The model whose uncertainty decides.
        pool: The reviews to choose from.
        size: How many reviews to return.
        random_share: The share that is drawn at random. It is drawn first, from the whole pool, so
            the tagger has no say in it.
        seed: The seed of the random draws.
    """
    given = reviews_in(pool)
    pool = list(given)
    tagger, chance = check_source(tagger).adapted(pool)[0], random.Random(seed)
    if not tagger.gives_confidence:
        random_share = 1
        keep(_NO_CONFIDENCE)
    # A pool that is taken whole describes itself.
    count = len(pool) if size >= len(pool) else round(size * random_share)
    drawn = draw_sample(pool, count, seed) if count else []
    sample = [with_draw(review, RANDOM) for review in drawn]
    if wanted := min(size, len(pool)) - count:
        taken = set(map(id, drawn))
        rest = [review for review in pool if id(review) not in taken]
        chance.shuffle(rest)
        budget = _SLOW_POOL_CHARACTERS if tagger.is_slow else _POOL_CHARACTERS
        affordable = int(np.searchsorted(np.cumsum([len(one.text) for one in rest]), budget))
        candidates = rest[: max(affordable, _FEWEST_CANDIDATES_EACH * wanted)]
        with progress_bar("Choosing", len(candidates)) as advance:
            uncertainty = Uncertainty(*token_entropies(tagger, candidates, advance))
        if uncertainty.entropy.any():
            picks = choose(uncertainty, wanted)
            sample += [with_draw(candidates[pick], UNCERTAIN) for pick in picks]
            keep(
                f"The model chose {plural(wanted, 'review')} out of {len(candidates):,}. Quality "
                f"estimates come from the other {count:,}, which were drawn at random."
            )
        else:
            sample += [with_draw(review, RANDOM) for review in candidates[:wanted]]
            keep(_NO_CONFIDENCE)
    # Mixed, so that annotators cannot tell the parts, and an early pull has both.
    chance.shuffle(sample)
    tagged = (review for shard in shards(sample) for review in tagger.annotate(shard)[0])
    return Results(tagged, Review, getattr(given, "rows", None))


def model_sample(
    source: SpanSource,
    pool: list[Review],
    settings: RoundSettings,
    *,
    reuse: bool,
) -> list[Review]:
    """Draw a round's sample with a model, leaving out the reviews that it was trained on.

    Those stay in with `reuse`, or if they are most of the pool.
    """
    pool = list(keep_read(source.reads, pool))
    unseen = [review for review in pool if not source.was_trained_on(review.text)]
    if seen := len(pool) - len(unseen):
        # A model that saw most of the pool learned from the rules' labels, not from people's.
        if reuse or seen > len(unseen):
            keep(
                f"The model was trained on {seen:,} of the {len(pool):,} reviews to draw from. If "
                "people have validated those, leave them out with --exclude."
            )
        else:
            keep(f"Left out {plural(seen, 'review')} that the model was trained on.")
            pool = unseen
    sample = choose_reviews(
        source, pool, settings.size, random_share=settings.random, seed=settings.seed
    )
    if sum(draw_of(review) == RANDOM for review in sample) < _FEWEST_FOR_ESTIMATES:
        keep(
            f"`goldspan agree` needs {_FEWEST_FOR_ESTIMATES} random reviews for a verdict, and "
            "this round has fewer. A larger --size or --random gives more."
        )
    return sample
