"""Chooses the tagger that training starts from, and the settings that go with it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import structs
from safetensors.torch import load_file
from torch import Tensor

from goldspan.corpora import GoldspanError
from goldspan.corpora.errors import import_extra
from goldspan.corpora.notes import note, warn
from goldspan.corpora.privacy import without_emails
from goldspan.corpora.record import DEFAULT_LABELS
from goldspan.corpora.settings import NOTHING, setting_name
from goldspan.syntax.language import ENGLISH, language_of
from goldspan.syntax.language_filter import main_languages
from goldspan.train.bundled_models import (
    MOVIE,
    MULTILINGUAL,
    REVIEWS,
    REVIEWS_BEST,
    is_bundled,
    model_folder,
)
from goldspan.train.settings import (
    INHERITED,
    NETWORK_SHAPE,
    Settings,
    choose_settings,
    fine_tuning,
    without_english,
)

from .examples import Corpus
from .model import Tagger
from .saving import FOLDER, TaggerConfig
from .storage import load_tagger

if TYPE_CHECKING:
    from goldspan.train.embeddings.layer_stack import Pieces

GUIDELINES = "guidelines.safetensors"
# A corpus counts as English if at least this share of its reviews is.
_ENGLISH_SHARE = 0.8
_LANGUAGE_SAMPLE = 1000


@dataclass
class Start:
    """Holds a trained tagger to fine-tune. It is loaded on first use, and never changed.

    `model` is a bundled name or a folder. With `new_rules`, the settings name a pack that takes the
    place of the tagger's own.
    """

    model: str | PathLike[str]
    new_rules: bool = False
    # The output of the encoder's frozen layers, by their number. All runs from here share it.
    caches: "dict[int, dict[Pieces, Tensor]]" = field(default_factory=dict, repr=False)

    @cached_property
    def folder(self) -> Path:
        """Return the tagger's folder."""
        return model_folder(self.model)

    @property
    def name(self) -> str:
        """Return the bundled name or the folder's own, which says nothing of where it lies."""
        if is_bundled(self.folder) and isinstance(self.model, str):
            return Path(self.model).name
        return without_emails(self.folder.resolve().name)

    @cached_property
    def settings(self) -> Settings:
        """Return the settings that the tagger was trained with, without loading it."""
        with FOLDER.reading(self.folder) as config:
            return msgspec.json.decode(config, type=TaggerConfig).settings

    @cached_property
    def tagger(self) -> Tagger:
        """Return the tagger itself."""
        return load_tagger(self.model)

    @cached_property
    def guidelines(self) -> dict[str, dict[str, Tensor]]:
        """Return, by annotation guideline, the weights that make the network follow it."""
        found: dict[str, dict[str, Tensor]] = {}
        if (path := self.folder / GUIDELINES).is_file():
            for key, weights in load_file(path).items():
                guideline, _, name = key.partition("/")
                found.setdefault(guideline, {})[name] = weights
        return found

    @property
    def keeps_rules(self) -> bool:
        """Say whether its pack is read as it is. A bundled one is adapted to the corpus instead."""
        return not (self.new_rules or is_bundled(self.folder))

    def misfits(self, settings: Settings) -> list[str]:
        """Return the names of the settings that would give the network another shape."""

        def value(source: Settings, name: str) -> object:
            return set(source.features) if name == "features" else getattr(source, name)

        return [n for n in NETWORK_SHAPE if value(settings, n) != value(self.settings, n)]


def choose_start(
    corpus: Corpus,
    start: str | PathLike[str] | None = None,
    preset: str | None = None,
    variant: str | None = None,
    changes: Mapping[str, Any] | None = None,
) -> tuple[Settings, Start | None]:
    """Return the settings for training on `corpus`, and the tagger to start from, if any.

    `start` is a bundled name, a folder, `none`, or None for the one that suits the corpus and the
    preset. `preset`, `variant` and `changes` are as for `choose_settings`.
    """
    afresh, changes = choose_settings(preset, variant, changes), changes or {}
    named = {name: getattr(afresh, name) for name in (setting_name(Settings, n) for n in changes)}
    if preset == "paper" or variant:
        if start not in (None, NOTHING):
            raise GoldspanError("The paper's networks are trained afresh. Leave out --from.")
        return afresh, None
    english = is_english(corpus)
    if not english:
        afresh = choose_settings(preset, None, without_english(afresh) | named)
    if start == NOTHING:
        return afresh, None
    chosen = Start(start or _default(corpus, preset, english), "rules" in named)
    base = choose_settings("best" if chosen.settings.encoder else "fast")
    own = {name: getattr(chosen.settings, name) for name in INHERITED}
    if misfits := [n for n in chosen.misfits(afresh) if n in named]:
        problem = f"{chosen.name} cannot have your setting of {', '.join(misfits)}"
        if start is not None:
            raise GoldspanError(f"{problem}. Leave that out, or give --from none.")
        note(f"Training afresh, since the model {problem}.")
        return afresh, None
    if start is None and not english:
        purpose = f"Starting from {MULTILINGUAL}, as reviews that are not English do by default,"
        import_extra("transformers", "encoders", purpose)
    elif not english and not chosen.tagger.reads(language := main_languages(corpus.reviews)[0]):
        warn(f"Note: {fspath(chosen.model)} has not learned the corpus's language ({language}).")
    return structs.replace(base, **own | fine_tuning(chosen.settings) | named), chosen


def is_english(corpus: Corpus) -> bool:
    """Say whether an English model can serve a corpus."""
    sample = corpus.reviews[:: len(corpus.reviews) // _LANGUAGE_SAMPLE + 1]
    english = sum(language_of(review) == ENGLISH for review in sample)
    return english >= _ENGLISH_SHARE * len(sample) and main_languages(sample)[:1] in ([ENGLISH], [])


def _default(corpus: Corpus, preset: str | None, english: bool) -> str:
    if not english:
        return MULTILINGUAL
    if preset == "best":
        return REVIEWS_BEST
    return MOVIE if {"Person", "Movie"} <= set(corpus.labels) <= set(DEFAULT_LABELS) else REVIEWS
