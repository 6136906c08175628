"""The settings file: the best settings of a search, and every trial behind them."""

import json
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import msgspec
from msgspec import Struct

from goldspan.corpora import GoldspanError, InputError
from goldspan.corpora.files.atomic import atomic_file
from goldspan.corpora.results import Result, column_of, frame_of

if TYPE_CHECKING:
    from pandas import DataFrame


SETTINGS_VERSION = 1
Model = Literal["tagger", "sentiment", "recommender"]
COMMANDS: dict[Model, str] = {
    "tagger": "train",
    "sentiment": "sentiment train",
    "recommender": "recommend fit",
}
_LARGEST_FILE = 50_000_000


class Trial(Struct, frozen=True, omit_defaults=True):
    """Holds one trial's settings and score. Trial 0 has those of the model without a search."""

    number: int
    settings: dict[str, Any]
    # None if the trial failed, and then `error` says why.
    score: float | None
    seconds: float
    error: str | None = None


class _Version(Struct):
    version: int = SETTINGS_VERSION


class Tuning(Result, Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Holds a search's best settings and all its trials, as the settings file does."""

    version: int = SETTINGS_VERSION
    model: Model
    # A tagger's preset, or else the method's name.
    method: str
    # Those that were fixed, and those of the best trial.
    settings: dict[str, Any] = {}
    metric: str = ""
    best: int | None = None
    # Stands for the data, the ranges and the seed. Another search's file is not resumed.
    search: str = ""
    trials: list[Trial] = []

    def to_frame(self) -> "DataFrame":
        """Return a row for each trial, with a column for each setting that was tried."""
        names = dict.fromkeys(name for trial in self.trials for name in trial.settings)
        tried = {
            name: column_of([each.settings.get(name) for each in self.trials]) for name in names
        }
        return frame_of(Trial, self.trials).assign(**tried)


def save_tuning(tuning: Tuning, path: Path) -> None:
    """Write a settings file, whole or not at all."""
    with atomic_file(path) as draft:
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(tuning)) + b"\n")


def load_tuning(path: str | PathLike[str]) -> Tuning:
    """Read a settings file, and refuse one that is damaged or from a newer goldspan."""
    path = Path(path)
    if not path.is_file():
        raise GoldspanError(f"{path} is not a file. Name one that `goldspan tune` wrote.")
    if path.stat().st_size > _LARGEST_FILE:
        raise InputError(f"a settings file may hold {_LARGEST_FILE:,} bytes at most.", path)
    try:
        content = json.loads(path.read_bytes())
        version = msgspec.convert(content, _Version).version
        if version > SETTINGS_VERSION:
            raise InputError(
                f"the settings have format version {version}, and this goldspan reads up to "
                f"{SETTINGS_VERSION}. Upgrade goldspan.",
                path,
            )
        return msgspec.convert(content, Tuning)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        problem = getattr(error, "msg", str(error)).replace("$.", "")
        raise InputError(
            f"this is not a settings file as `goldspan tune` writes it ({problem}).",
            path,
            getattr(error, "lineno", None),
        ) from error


def tuned_settings(
    path: str | PathLike[str],
    model: Model,
    method: str | None = None,
    changes: Mapping[str, Any] | None = None,
) -> tuple[str, dict[str, Any]]:
    """Return the method or preset, and the settings to train with, from the file at `path`.

    `model` is "tagger", "sentiment" or "recommender", and `method` a preset or a method. A file
    that was tuned for another of either is refused. `changes` win over the file's settings.
    """
    tuning = load_tuning(path)
    if tuning.model != model:
        raise GoldspanError(
            f"{path} holds settings for `goldspan {COMMANDS[tuning.model]}`, "
            f"not for `goldspan {COMMANDS[model]}`."
        )
    if method not in (None, tuning.method):
        option = "--preset" if model == "tagger" else "--method"
        raise GoldspanError(
            f"{path} holds settings for {tuning.method}, not for {method}. Leave {option} out."
        )
    pairs = [*tuning.settings.items(), *(changes or {}).items()]
    return tuning.method, {name.replace("-", "_"): value for name, value in pairs}
