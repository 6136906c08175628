"""Swaps the bundled general models for ones that were trained without some domains or languages."""

import sys
from pathlib import Path

from goldspan.train.bundled_models import BUNDLED_MODELS
from goldspan.train.categories import known

from .quick import QUICK

FOLDER = Path(__file__).resolve().parents[2] / "build" / "recipes" / "folds"
# What a fold leaves out: every set whose name fits, so that its domain or language is unseen.
FOLDS = {
    "hotels": "hotel|clothing|fashion|beauty|television",
    "restaurants": "restaurant|14res|coursera|lectures|home",
    "dutch": "-(nl|zh|pl|ar)$",
    "spanish": "-(es|ru|ja|id|eu)$",
}


def use_fold(fold):
    """Make the bundled names stand for a fold's models, unless in the quick mode.

    Where the fold has only a `reviews` that was trained without a teacher, that stands in.
    """
    if QUICK:
        return
    for folder in (FOLDER / fold, FOLDER / f"{fold}-without-teacher"):
        if models := {path.name: path for path in folder.glob("reviews*/")}:
            break
    else:
        raise SystemExit(f"Train the fold first: recipes/bundled_taggers.py --fold {fold}")
    print(f"Using {folder.name}.", file=sys.stderr)
    BUNDLED_MODELS.update(models)
    if "reviews" in models:
        known.BUNDLED = FOLDER / fold / known.BUNDLED.name
