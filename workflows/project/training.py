"""Trains a project's models on the gold of its rounds, and on nothing of its test part."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from goldspan.annotate.rounds.store import Round
from goldspan.corpora import Review, write_reviews
from goldspan.corpora.digests import digest, digest_labels
from goldspan.corpora.notes import muted, note, warn
from goldspan.reports.wording import plural

from .folder import GOLD, Project
from .gold import training_gold
from .history import Candidate, History, save_history
from .reviews import outside_test, unused_sample
from .sources import Sources


def train_model(
    project: Project,
    history: History,
    sources: Sources,
    rounds: list[Round],
    *,
    name: str | None = None,
    progress: bool,
) -> None:
    """Train on `rounds` and add the model to the history, unless one was made of the same."""
    schema, training = project.config.schema, project.config.training
    gold = training_gold(project, rounds, Counter())
    if sum(bool(review.spans) for review in gold) < 2:
        if rounds:
            warn("Training needs two reviews with spans of the schema's labels.")
        return
    held_out = project.test_digest() if training.silver or training.minutes else None
    teacher = sources.default if training.silver else None
    settings = (sorted(schema.labels), schema.categories, training, held_out)
    made_of = digest(digest_labels(gold), settings, teacher and teacher.digest)
    if any(one.digest == made_of for one in history.candidates):
        return
    model = Candidate(
        name=name or f"model-{1 + max(map(_number, history.candidates), default=0)}",
        digest=made_of,
        labels=sorted(schema.labels),
        rounds=[one.folder.name for one in rounds],
        reviews=len(gold),
        held_out=held_out,
    )
    note(f"Training {model.name} on {plural(len(gold), 'review')}...")
    corpora = [_saved(project, GOLD, gold)]
    if teacher and (pool := unused_sample(project, training.silver)):
        corpora.append(_saved(project, "silver.jsonl", sources.label(teacher, pool)))
    _fit(project, model, corpora, sources, progress)
    history.candidates = sorted([*history.candidates, model], key=_number)
    save_history(project, history)
    project.did(f"Trained {project.model_folder(model.name)}.")


def _fit(
    project: Project, model: Candidate, corpora: list[Path], sources: Sources, progress: bool
) -> None:
    from goldspan.workflows.tagging.training import train_tagger

    training = project.config.training
    raw = _saved(project, "unlabelled.jsonl", outside_test(project)) if training.minutes else ()
    with muted():
        tagger = train_tagger(
            corpora,
            project.model_folder(model.name),
            schema=project.config.schema,
            start=training.start and sources.locate(training.start),
            preset=training.preset,
            settings={key: sources.locate(one) for key, one in training.settings.items()},
            unlabelled=raw,
            minutes=training.minutes or None,
            progress=progress,
        )
    model.provenance = tagger.record.provenance if tagger.record else None


def _saved(project: Project, name: str, reviews: Iterable[Review]) -> Path:
    write_reviews(reviews, project.cache / name)
    return project.cache / name


def _number(candidate: Candidate) -> int:
    return int(candidate.name.rpartition("-")[2]) if candidate.rounds else 0
