"""Builds the tasks that a person is given, in Label Studio's import format."""

from typing import Any

from goldspan.annotate.label_studio.results import to_result
from goldspan.annotate.selection_source import DRAW_KEY, draw_of
from goldspan.corpora import Review
from goldspan.corpora.readers.label_studio.masking import REVIEW_KEY, mask
from goldspan.corpora.readers.label_studio.tasks import (
    BLIND,
    CATEGORIES_KEY,
    MODE_KEY,
    PERSON_KEY,
    PREFILLED,
    ROUND_KEY,
    RULING,
)

from .attribution import Attribution
from .label_config import DISPUTE_KEY, shows_disputes
from .prelabels import as_prefilled
from .store import Assignment, Round, RoundPlan

# A project shows the predictions of one model version only. Its labelling config decides their
# form, so each version of the round's format has its own.
MODEL_VERSION, FIRST_MODEL_VERSION = "goldspan-2", "goldspan"


def open_tasks(
    round_: Round, assignment: Assignment, attribution: Attribution
) -> dict[str, dict[str, Any]]:
    """Return an assignment's unanswered reviews as tasks, by review id."""
    reviews = round_.disputes if assignment.supervisor else round_.sample
    blind = round_.blind(assignment)
    numbers = {key: number for number, key in enumerate(assignment.reviews, 1)}
    return {
        key: _task(round_.plan, assignment, reviews[key], numbers[key], key in blind)
        for key in attribution.unanswered(assignment)
    }


def _task(
    plan: RoundPlan, assignment: Assignment, review: Review, number: int, blind: bool
) -> dict[str, Any]:
    mode = RULING if assignment.supervisor else BLIND if blind else PREFILLED
    about = [f"Review {number} of {len(assignment.reviews)}", *filter(None, [review.title])]
    if mode == BLIND:
        about.append("Nothing is pre-filled here: mark this review from scratch.")
    hidden = {REVIEW_KEY: review.id} | ({DRAW_KEY: draw} if (draw := draw_of(review)) else {})
    data = {
        "text": review.text,
        "about": " · ".join(about),
        REVIEW_KEY: mask(hidden),
        ROUND_KEY: plan.id,
        PERSON_KEY: assignment.annotator,
        MODE_KEY: mode,
    }
    if plan.schema.categories:
        data[CATEGORIES_KEY] = "yes"
    if shows_disputes(plan, assignment.supervisor):
        data[DISPUTE_KEY] = (review.meta or {}).get(DISPUTE_KEY, "")
    if mode == BLIND:
        return {"data": data}
    # The supervisor sees links that people drew.
    shown = review if assignment.supervisor else as_prefilled(review, plan.links)
    result = to_result(shown, plan.schema.categories)
    return {"data": data, "predictions": [{"model_version": MODEL_VERSION, "result": result}]}
