"""Curates a project's rounds into gold that follows the present schema."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import takewhile

from msgspec.structs import replace

from goldspan.annotate.rounds.progress import measure_progress
from goldspan.annotate.rounds.store import Round
from goldspan.corpora import Review
from goldspan.corpora.notes import warn_counts
from goldspan.corpora.options import DEFAULT_OPTIONS
from goldspan.corpora.record import renumber_links
from goldspan.reports.wording import plural
from goldspan.workflows.annotation.curation import merge_answers

from .config import CONFIG, ProjectConfig
from .folder import GOLD, TEST, Project
from .reviews import apart_from


def finished_rounds(project: Project, *, test: bool) -> list[Round]:
    """List the rounds before the first that waits for someone, unless they have no answers."""
    rounds = takewhile(lambda one: not project.awaited(one), project.rounds(test=test))
    return [one for one in rounds if measure_progress(one).answers]


def write_gold(project: Project) -> None:
    """Write the gold of the finished rounds, that of the test part apart."""
    for name, test in ((TEST, True), (GOLD, False)):
        rounds, notes = finished_rounds(project, test=test), Counter[str]()
        gold = (
            curate_rounds(project, rounds, notes) if test else training_gold(project, rounds, notes)
        )
        if gold and project.write(name, gold):
            names = ", ".join(one.folder.name for one in rounds)
            project.did(f"Curated {names} into {name}: {plural(len(gold), 'review')}.")
            warn_counts(notes)


def training_gold(project: Project, rounds: Sequence[Round], notes: Counter[str]) -> list[Review]:
    """Curate rounds for training. One that was put there by hand may hold test texts."""
    return list(apart_from(curate_rounds(project, rounds, notes), project.test_reviews()))


def curate_rounds(project: Project, rounds: Sequence[Round], notes: Counter[str]) -> list[Review]:
    """Merge each round's answers. The annotator model settles what no supervisor has."""
    gold = []
    for round_ in rounds:
        curation = merge_answers(round_.folder, DEFAULT_OPTIONS, auto=True)
        notes.update(curation.notes)
        # The order of the sample, unlike that of the answers, is the same at every pull.
        places = {key: place for place, key in enumerate(round_.sample)}
        ordered = sorted(curation.gold, key=lambda review: places[review.id])
        gold += [_in_schema(review, project.config, notes) for review in ordered]
    return gold


def _in_schema(review: Review, config: ProjectConfig, notes: Counter[str]) -> Review:
    """Rename a review's labels and categories, and leave out those that the schema has lost."""
    labels, categories = config.schema.labels, config.schema.categories

    def present(name: str | None, known: Collection[str], what: str = "") -> str | None:
        if name is None or name in known:
            return name
        if (new := config.renamed.get(name, "")) in known:
            return new
        if what:
            advice = f"if it has a new name, say so in {CONFIG}: `renamed: {{{name}: NEW}}`"
            notes[f"uses of the {what} {name}, left out ({advice})"] += 1
        return None

    given = review.spans or []
    names = [present(span.label, labels, "label") for span in given]
    spans = [
        replace(span, label=label, category=present(span.category, categories))
        for span, label in zip(given, names, strict=True)
        if label
    ]
    links = review.links and renumber_links(review.links, [at for at, n in enumerate(names) if n])
    judged = review.aspect_categories and [
        replace(one, category=name)
        for one in review.aspect_categories
        if (name := present(one.category, categories, "category"))
    ]
    marked = {present(label, labels) for label in review.marked or ()}
    return replace(
        review,
        marked=[label for label in labels if label in marked],
        spans=spans,
        links=links,
        aspect_categories=judged if categories else None,
    )
