"""Opens a project's rounds: the test part, the first round, and further ones when asked."""

from itertools import count
from math import ceil
from pathlib import Path

from msgspec.structs import replace

from goldspan.annotate.rounds.active_learning import RANDOM_SHARE
from goldspan.annotate.rounds.store import RoundSettings
from goldspan.annotate.selection_source import DISPUTED, UNCERTAIN
from goldspan.corpora import Review
from goldspan.corpora.notes import warn
from goldspan.reports.wording import plural
from goldspan.syntax.language_filter import keep_read
from goldspan.workflows.annotation.round_opening import create_round, disputed_sample, random_sample

from .folder import ROUNDS, Project
from .history import Candidate
from .reviews import unused_reviews, unused_sample
from .server import Server
from .sources import Sources

# The share of a team's tasks that is blind, to show how far pre-labels sway them.
_BLIND = 0.1
# Agreement is measured on a round's random part, and needs about so many reviews.
_LEAST_RANDOM = 30
_FEWEST_TO_TRAIN = 2
# Merged sources label so many reviews for each one of a round, to find those they differ on.
_CANDIDATES_EACH = 3


def open_test(project: Project, server: Server) -> None:
    """Draw the test part, or the reviews that a larger `test_size` adds to it."""
    earlier = project.rounds(test=True)
    size = project.config.test_size - sum(one.plan.settings.size for one in earlier)
    if size <= 0:
        return
    pool = list(unused_reviews(project))
    # The first round needs some too.
    if size + (0 if project.rounds(test=False) else _FEWEST_TO_TRAIN) > len(pool):
        raise project.file.error(
            f"only {plural(len(pool), 'different review')} can be drawn, too few for a test part "
            "of this size. Lower `test_size`, or add inputs.",
            "test_size",
        )
    server.for_rounds()
    settings = with_config(project, _settings(project, size), None, test=True)
    folder = _free_folder(project, "test-{}", 2) if earlier else project.folder / ROUNDS / "test"
    _create(project, folder, random_sample(pool, settings), settings, "drawn at random, all blind")


def open_round(project: Project, server: Server, sources: Sources, best: Candidate | None) -> None:
    """Open the next round, pre-filled by `best`. A model or a merge also chooses it."""
    if not (pool := list(unused_reviews(project))):
        warn("Every review is in a round already. Add inputs for a further one.")
        return
    server.for_rounds()
    size = min(project.config.round_size, len(pool))
    settings = with_config(project, _settings(project, size), best, test=False)
    sample = _draw(project, pool, settings, sources, best)
    how = f"pre-labelled by {best.name}" if best else "with no pre-labels"
    _create(project, _free_folder(project, "round-{}", 1), sample, settings, how)


def _draw(
    project: Project,
    pool: list[Review],
    settings: RoundSettings,
    sources: Sources,
    best: Candidate | None,
) -> list[Review]:
    """Draw and pre-label a round's reviews, and note in `settings` how they were chosen."""
    if best is None or not (best.rounds or len(sources.parts(best)) > 1):
        return sources.label(best, random_sample(pool, settings))
    size, seed = settings.size, settings.seed
    settings.random = min(max(RANDOM_SHARE, _LEAST_RANDOM / size), 1)
    if not best.rounds:
        settings.draw = DISPUTED
        pool = unused_sample(project, max(_CANDIDATES_EACH * size, project.config.training.silver))
        return disputed_sample(sources.label(best, pool), settings)
    from goldspan.workflows.annotation.active_learning import choose_reviews

    settings.draw, model = UNCERTAIN, sources.open(best)
    pool = list(keep_read(model.reads, pool))
    chosen = choose_reviews(model, pool, size, random_share=settings.random, seed=seed)
    return sources.label(best, chosen)


def with_config(
    project: Project, settings: RoundSettings, best: Candidate | None, *, test: bool
) -> RoundSettings:
    """Return a round's settings with the present team, schema and source of pre-labels."""
    config, people = project.config, len(project.config.team)
    return replace(
        settings,
        # What a round draws from is the reviews as this source labels them.
        corpus=best.digest if best and not test else "",
        team=config.team,
        overlap=min(max(config.overlap, ceil(people / settings.size)), people),
        blind=1.0 if test else _BLIND * (people > 1),
        schema=config.schema,
        links=config.links,
        addresses=False,
    )


def _settings(project: Project, size: int) -> RoundSettings:
    return RoundSettings("", [], size, overlap=1, blind=0, seed=len(project.rounds()))


def _free_folder(project: Project, pattern: str, first: int) -> Path:
    folders = (project.folder / ROUNDS / pattern.format(number) for number in count(first))
    return next(folder for folder in folders if not folder.exists())


def _create(
    project: Project, folder: Path, sample: list[Review], settings: RoundSettings, how: str
) -> None:
    create_round(folder, sample, sample, settings, None)
    project.did(f"Opened {folder.name}: {plural(len(sample), 'review')}, {how}.")
