"""Trains a project's models, has them predict its test part, and tags with the current one."""

from collections import Counter
from collections.abc import Iterable
from heapq import nsmallest
from pathlib import Path
from typing import Any

from goldspan.annotate.rounds.store import Round
from goldspan.corpora import Review, write_reviews
from goldspan.corpora.digests import digest, digest_labels
from goldspan.corpora.files.written import checksum
from goldspan.corpora.notes import muted, note, warn
from goldspan.reports.wording import plural

from .folder import GOLD, MODELS, TAGGED, TEST, Project
from .gold import finished_rounds, training_gold
from .history import Candidate, History, best_of, save_history, score_candidates
from .reviews import copy_key, has_reviews, outside_test, reviews_file, unused_reviews
from .sources import Sources


def update_models(project: Project, history: History, sources: Sources, progress: bool) -> None:
    """Train what the gold calls for, and score every source and model on the test part."""
    if not (project.folder / TEST).exists():
        return
    for source in sources.candidates:
        if all(
            (one.name, one.digest) != (source.name, source.digest) for one in history.candidates
        ):
            history.candidates = [one for one in history.candidates if one.name != source.name]
            history.candidates.append(source)
    trainer = _ProjectTrainer(project, history, sources, progress)
    trainer.train(finished_rounds(project, test=False))
    _predict(project, history, sources)
    # Models are not in git, so a clone trains the current one again.
    while (best := best_of(project, score_candidates(project, history), tags=True)) and (
        best.rounds and not model_folder(project, best).exists()
    ):
        history.candidates.remove(best)
        trainer.train([one for one in project.rounds() if one.folder.name in best.rounds], best)
        _predict(project, history, sources)


def model_folder(project: Project, model: Candidate) -> Path:
    """Return where one of the project's models lies."""
    return project.folder / MODELS / model.name


class _ProjectTrainer:
    """Trains taggers on rounds' gold, and adds them to the history."""

    def __init__(
        self, project: Project, history: History, sources: Sources, progress: bool
    ) -> None:
        self.project, self.history, self.sources, self.progress = (
            project,
            history,
            sources,
            progress,
        )
        self.training = project.config.training

    def train(self, rounds: list[Round], lost: Candidate | None = None) -> None:
        """Train unless a model was made of the same. It takes the name of a `lost` one."""
        project, schema = self.project, self.project.config.schema
        gold = training_gold(project, rounds, Counter())
        if sum(bool(review.spans) for review in gold) < 2:
            if rounds:
                warn("Training needs two reviews with spans of the schema's labels.")
            return
        reads_more = self.training.silver or self.training.minutes
        held_out = project.test_digest() if reads_more else None
        teacher = self.sources.default if self.training.silver else None
        made_of = (sorted(schema.labels), schema.categories, self.training, held_out)
        recipe = digest(digest_labels(gold), made_of, teacher and teacher.digest)
        models = [one for one in self.history.candidates if one.rounds]
        if any(one.digest == recipe for one in models):
            return
        number = 1 + max((_number(one) for one in models), default=0)
        model = Candidate(
            name=lost.name if lost else f"model-{number}",
            digest=recipe,
            labels=sorted(schema.labels),
            rounds=[one.folder.name for one in rounds],
            reviews=len(gold),
            held_out=held_out,
        )
        self._fit(model, gold, teacher)
        self.history.candidates.append(model)
        self.history.candidates.sort(key=_number)
        save_history(project, self.history)

    def _fit(self, model: Candidate, gold: list[Review], teacher: Candidate | None) -> None:
        from goldspan.workflows.tagging.training import train_tagger

        project, training = self.project, self.training
        note(f"Training {model.name} on {plural(len(gold), 'review')}...")
        corpora = [self._saved(GOLD, gold)]
        # The same reviews each time, so that a language model's cache has them.
        if teacher and (pool := nsmallest(training.silver, unused_reviews(project), _rank)):
            corpora.append(self._saved("silver.jsonl", self.sources.label(teacher, pool)))
        raw: dict[str, Any] = {}
        if training.minutes:
            unlabelled = self._saved("unlabelled.jsonl", outside_test(project))
            raw = {"unlabelled": unlabelled, "minutes": training.minutes}
        with muted():
            tagger = train_tagger(
                corpora,
                model_folder(project, model),
                schema=project.config.schema,
                start=training.start and self.sources.locate(training.start),
                preset=training.preset,
                settings={key: self.sources.locate(one) for key, one in training.settings.items()},
                progress=self.progress,
                **raw,
            )
        model.provenance = tagger.record and tagger.record.provenance
        project.did(f"Trained {model_folder(project, model)}.")

    def _saved(self, name: str, reviews: Iterable[Review]) -> Path:
        write_reviews(reviews, self.project.cache / name)
        return self.project.cache / name


def _rank(review: Review) -> bytes:
    return copy_key(review.text)


def _number(candidate: Candidate) -> int:
    return int(candidate.name.rpartition("-")[2]) if candidate.rounds else 0


def _predict(project: Project, history: History, sources: Sources) -> None:
    """Store the predictions that are missing for the test part. Scores follow from those."""
    test, names = project.test_digest(), {one.name for one in sources.candidates}
    for one in history.candidates:
        if one.tested_on == test and (project.folder / one.predictions).exists():
            continue
        is_model = one.rounds and model_folder(project, one).exists()
        fits = one.labels == sorted(project.config.schema.labels) and one.held_out in (None, test)
        if fits and (is_model or one.name in names):
            reviews = [
                Review(id=r.id, text=r.text, language=r.language) for r in project.test_reviews()
            ]
            project.write(one.predictions, sources.label(one, reviews))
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

    project.make(out, digest(current.digest, checksum(reviews_file(project))), write)
