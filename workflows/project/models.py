"""Keeps a project's models, their predictions for its test part, and its tags up to date."""

from goldspan.corpora import Review
from goldspan.corpora.digests import digest
from goldspan.corpora.files.written import checksum
from goldspan.reports.wording import plural

from .folder import TAGGED, TEST, Project
from .gold import finished_rounds
from .history import Candidate, History, best_of, save_history, score_candidates
from .reviews import has_reviews, reviews_file
from .sources import Sources
from .training import train_model


def update_models(project: Project, history: History, sources: Sources, progress: bool) -> None:
    """Train what the gold calls for, and score every source and model on the test part."""
    if not (project.folder / TEST).exists():
        return
    for source in sources.candidates:
        if all(one.digest != source.digest for one in history.candidates):
            history.candidates = [one for one in history.candidates if one.name != source.name]
            history.candidates.append(source)
    train_model(project, history, sources, finished_rounds(project, test=False), progress=progress)
    _predict(project, history, sources)
    # Models are not in git, so a clone trains the current one again.
    while (best := best_of(project, score_candidates(project, history), tags=True)) and (
        best.rounds and not project.model_folder(best.name).exists()
    ):
        history.candidates.remove(best)
        rounds = [one for one in project.rounds() if one.folder.name in best.rounds]
        train_model(project, history, sources, rounds, name=best.name, progress=progress)
        _predict(project, history, sources)


def _predict(project: Project, history: History, sources: Sources) -> None:
    """Store the predictions that are missing for the test part. Scores follow from those."""
    test, names = project.test_digest(), {one.name for one in sources.candidates}
    for one in history.candidates:
        if one.tested_on == test and (project.folder / one.predictions).exists():
            continue
        is_model = one.rounds and project.model_folder(one.name).exists()
        fits = one.labels == sorted(project.config.schema.labels) and one.held_out in (None, test)
        if fits and (is_model or one.name in names):
            reviews = [
                Review(id=r.id, text=r.text, language=r.language) for r in project.test_reviews()
            ]
            project.write(one.predictions, predicted := sources.label(one, reviews))
            one.missed = sum(review.spans is None for review in predicted)
            one.tested_on, one.seen = test, sources.count_seen(one, reviews)
            save_history(project, history)
            project.did(f"Scored {one.name} on the test part.")


def tag_reviews(
    project: Project, current: Candidate | None, sources: Sources, progress: bool
) -> None:
    """Tag all reviews with the current model, unless that is done."""
    if current is None or not has_reviews(project):
        return
    schema, out = project.config.schema, project.folder / TAGGED

    def write() -> None:
        from goldspan.workflows.tagging.tag import tag

        model = sources.open(current)
        summary = tag(reviews_file(project), out, model=model, schema=schema, progress=progress)
        project.did(f"Tagged {plural(summary.reviews, 'review')} with {current.name}, to {out}.")

    reviews = checksum(reviews_file(project))
    project.make(out, digest(current.digest, schema.labels, schema.categories, reviews), write)
