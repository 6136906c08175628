"""Plans a new round: its reviews, labels, guideline and assignment."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from goldspan.annotate.rounds.assignment import assign, choose_blind, count_unmet_pairs
from goldspan.annotate.rounds.label_config import check_labels
from goldspan.annotate.rounds.sampling import draw_disputed, draw_sample
from goldspan.annotate.rounds.store import Assignment, Round, RoundPlan, RoundSettings, is_round
from goldspan.annotate.selection_source import (
    DISPUTED,
    RANDOM,
    SUSPECT,
    UNCERTAIN,
    draw_of,
    with_draw,
)
from goldspan.corpora import GoldspanError, Review, read_reviews
from goldspan.corpora.ids import text_key
from goldspan.corpora.notes import keep
from goldspan.corpora.provenance import MERGED
from goldspan.corpora.schema import Schema
from goldspan.reports.wording import plural

from .round_scheme import choose_scheme

if TYPE_CHECKING:
    from goldspan.rules.source import SpanSource

_OPENED_BY = {
    RANDOM: "no --model",
    UNCERTAIN: "`round open --model`",
    SUSPECT: "`check --model`",
    DISPUTED: "a merged corpus",
}


def corpus_digest(reviews: Iterable[Review]) -> str:
    """Hash the texts only, so that a corpus that is labelled again keeps its digest."""
    digest = hashlib.sha256()
    for review in reviews:
        digest.update(review.text.encode() + b"\0")
    return digest.hexdigest()[:16]


def earlier_texts(folder: Path, exclude: Iterable[str | Path], *, siblings: bool) -> set[bytes]:
    """Return the keys of the texts, since the same review may have another id in another file."""
    paths = [Path(path) for path in exclude]
    if siblings:
        paths += _rounds_beside(folder)
    texts: set[bytes] = set()
    for path in paths:
        is_corpus = not is_round(path)
        reviews = read_reviews(path, keep_spans=False) if is_corpus else Round(path).sample.values()
        texts.update(text_key(review.text) for review in reviews)
    if paths:
        keep(f"Left out the reviews of {', '.join(path.name for path in paths)}.")
    return texts


def fresh_reviews(corpus: list[Review], used: set[bytes], size: int) -> list[Review]:
    """Return one copy of each review whose text is not among the `used` keys."""
    fresh: dict[bytes, Review] = {}
    for review in corpus:
        if review.text.strip() and (key := text_key(review.text)) not in used:
            fresh.setdefault(key, review)
    if not fresh:
        cause = "all were in earlier rounds (--reuse allows them)" if used else "it holds no text"
        raise GoldspanError(f"The corpus has no reviews to draw: {cause}.")
    if len(fresh) < size:
        keep(f"The corpus has only {len(fresh):,} distinct unused reviews; all are taken.")
    return list(fresh.values())


def is_merged(corpus: list[Review]) -> bool:
    """Say whether the corpus's pre-labels are a merge of several sources."""
    sources = (span.source or "" for review in corpus for span in review.spans or ())
    return any(source.startswith(MERGED) for source in sources)


def disputed_sample(pool: list[Review], settings: RoundSettings) -> list[Review]:
    """Draw the reviews on which the sources of a merged pool differ most, and some at random."""
    sample = draw_disputed(pool, settings.size, settings.random, settings.seed)
    if not sample:
        raise GoldspanError("The sources differ on no review. Draw some with --random 1.")
    random = sum(draw_of(review) == RANDOM for review in sample)
    if random < min(settings.size, len(pool)):
        keep(
            f"Took {plural(len(sample) - random, 'review')} on which the sources differ. Quality "
            f"estimates come from the other {random:,}, which were drawn at random."
        )
    return sample


def random_sample(pool: list[Review], settings: RoundSettings) -> list[Review]:
    """Draw a stratified random sample from the pool."""
    # How a review came into an earlier round says nothing about this one.
    return [with_draw(one, None) for one in draw_sample(pool, settings.size, settings.seed)]


def in_schema(
    sample: list[Review], schema: Schema | None, source: "SpanSource | None" = None
) -> list[Review]:
    """Make the sample's pre-labels follow the schema, if there is one. `source` made them."""
    if schema is None:
        return sample
    from goldspan.train.categories.schema_source import SchemaApplier

    given = {span.label for review in sample for span in review.spans or ()}
    if source is None and schema.labels and (other := sorted(given.difference(schema.labels))):
        keep(
            f"The schema has no {', '.join(other)}. A Feature is pre-filled with the label whose "
            "description it fits, and other such spans are left out."
        )
    return list(SchemaApplier(schema, source).stream(sample))


def create_round(
    folder: Path,
    sample: list[Review],
    corpus: list[Review],
    settings: RoundSettings,
    rules: str | Path | None,
    *,
    exclude: Iterable[str | Path] = (),
    source: "SpanSource | None" = None,
) -> None:
    """Write a round with the labels of `corpus`, or of the schema in `settings`."""
    earlier = [*map(Path, exclude), *_rounds_beside(folder)]
    scheme = choose_scheme(corpus, settings.corpus, rules, earlier, source, settings.schema)
    labels = scheme.labels
    check_labels([*labels, *scheme.schema.categories])
    for review in sample:
        review.annotator = None
    has_polarity = any(
        mark.polarity for one in sample for mark in (*(one.spans or ()), *(one.links or ()))
    )
    plan = RoundPlan(
        name=folder.resolve().name,
        settings=settings,
        labels=labels,
        polarity=scheme.polarity or has_polarity or "Feature" in labels,
        # A recheck is of the corpus as it stands.
        links="none" if not settings.links else "all" if settings.draw == SUSPECT else "confident",
        schema=scheme.schema,
        assignments=_assignments(sample, settings),
    )
    if settings.draw != RANDOM:
        plan.random_part = [review.id for review in sample if draw_of(review) == RANDOM]
    Round.create(folder, plan, sample, scheme.guideline)


def check_repeat(round_: Round, asked: RoundSettings) -> None:
    """Refuse to carry on with a round that was opened with other settings."""
    plan = round_.plan
    present = [one.annotator for one in plan.assignments if not (one.supervisor or one.replaced_by)]
    teams = [{name.casefold() for name in team} for team in (plan.settings.team, present)]
    same_team = {name.casefold() for name in asked.team} in teams
    names = ("size", "overlap", "blind", "seed", "random")
    differences = [
        f"--{'top' if (name, asked.draw) == ('size', SUSPECT) else name} {was}"
        for name in names
        if (was := getattr(plan.settings, name)) != getattr(asked, name)
    ]
    if plan.settings.draw != asked.draw:
        differences = [_OPENED_BY[plan.settings.draw]]
    differences += ["another --schema"] * (asked.schema not in (None, plan.settings.schema))
    differences += ["--no-links" if asked.links else "links"] * (plan.settings.links != asked.links)
    differences += ["another corpus"] * (plan.settings.corpus != asked.corpus)
    differences += ["another team (`round add` and `round replace` change it)"] * (not same_team)
    if differences:
        raise GoldspanError(
            f"{round_.folder} is a round that was opened with {', '.join(differences)}. "
            "Repeat that command to carry on with it, or name a new folder."
        )


def _rounds_beside(folder: Path) -> list[Path]:
    return sorted(filter(is_round, folder.resolve().parent.glob("[!.]*")))


def _assignments(sample: list[Review], settings: RoundSettings) -> list[Assignment]:
    team, overlap = settings.team, settings.overlap
    if len(sample) * overlap < len(team):
        raise GoldspanError(
            f"{len(sample)} reviews at overlap {overlap} leave some of the {len(team)} annotators "
            "without work. Raise --size or --overlap."
        )
    panels = assign([len(review.text) for review in sample], len(team), overlap, settings.seed)
    if unmet := count_unmet_pairs(panels, len(team)):
        keep(
            f"Pairs of annotators who share no review, and so cannot be compared: {unmet}. "
            "A larger --size or --overlap lets all meet."
        )
    # All work in one order, so that an early pull already has reviews with several answers.
    workloads: list[list[str]] = [[] for _ in team]
    for review, panel in zip(sample, panels, strict=True):
        for person in panel:
            workloads[person].append(review.id)
    blind = choose_blind(workloads, settings.blind, settings.seed)
    return [Assignment(*parts) for parts in zip(team, workloads, blind, strict=True)]
