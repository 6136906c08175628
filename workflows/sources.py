"""Opens the source of spans that an argument names. Importing this loads no model."""

from collections.abc import Iterable, Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from goldspan.corpora import GoldspanError, Inputs, Location, Review
from goldspan.corpora.files.locations import is_url
from goldspan.train.bundled_models import BUNDLED_MODELS

from .runtime.devices import find_device

if TYPE_CHECKING:
    from goldspan.rules import Pack
    from goldspan.rules.source import SpanSource
    from goldspan.train.tagger.model import Tagger

# The two arguments differ only in what a name or path means: a pack, or a model folder.
Rules: TypeAlias = "str | Path | Pack | SpanSource"
Model: TypeAlias = "Location | SpanSource"
Catalogs: TypeAlias = Location | Sequence[Location]
# Before a name, says that it is a pack's: `movie` alone is the tagger.
RULES_PREFIX = "rules:"


def load(
    model: Location | None = None, *, catalog: Catalogs = (), device: str = "auto"
) -> "Tagger":
    """Open a tagger. `model` is its folder or its bundled name, and by default `movie`.

    The others are `reviews` (English), `reviews-best` (English, through an encoder) and
    `reviews-multilingual`. The last two download their encoder once.

    `catalog` gives one or more catalogues of names, as for `Labeller`, which it then marks too.
    `device` is `cpu`, `cuda`, `cuda:N` or `mps`. `auto` uses CUDA only for an encoder.
    """
    from goldspan.train.tagger.storage import load_tagger

    tagger = load_tagger(model)
    tagger.to(find_device(device, encoder=bool(tagger.encoder)))
    return _with_catalog(tagger, catalog) if catalog else tagger


def open_rules(rules: Rules, catalog: Catalogs = ()) -> "SpanSource":
    """Return a labeller for a pack, its name or its path. Any other source is only checked."""
    from goldspan.rules import Labeller, Pack
    from goldspan.rules.source import check_source

    if isinstance(rules, str | PathLike | Pack):
        return Labeller(rules, catalog=catalog)
    return _with_catalog(check_source(rules), catalog) if catalog else check_source(rules)


def open_model(model: "Model | None", device: str = "auto", catalog: Catalogs = ()) -> "SpanSource":
    """Return the tagger in a folder, or a bundled one. Any other source is only checked."""
    from goldspan.rules.source import check_source

    if model is None or isinstance(model, str | PathLike):
        return load(model, catalog=catalog, device=device)
    return _with_catalog(check_source(model), catalog) if catalog else check_source(model)


def open_source(source: "Model | Pack | Inputs", device: str = "auto") -> "SpanSource":
    """Open whatever `source` stands for: a tagger, a pack, or predictions in a file or memory."""
    from .predictions import Predictions

    if not isinstance(source, str | PathLike):
        return Predictions(source) if isinstance(source, Iterable | Review) else open_rules(source)
    if is_tagger(source):
        return load(source, device=device)
    if pack := named_pack(source):
        return open_rules(pack)
    if not (is_url(source) or Path(source).exists()):
        raise GoldspanError(
            f"There is no {fspath(source)}. Name a tagger's folder, a pack, a file of predictions "
            f"or one of {', '.join(BUNDLED_MODELS)}."
        )
    return Predictions(source)


def is_tagger(name: Location) -> bool:
    """Say whether a name is a bundled tagger's, or the path of a tagger's folder."""
    return name in BUNDLED_MODELS or Path(name, "tagger.json").exists()


def named_pack(name: Location) -> str | Path | None:
    """Return what `load_pack` takes for a pack's name or path, or None for any other name."""
    from goldspan.rules.pack.paths import locate_pack

    given = name if isinstance(name, str) else Path(name)
    if isinstance(given, str) and given.startswith(RULES_PREFIX):
        return given.removeprefix(RULES_PREFIX)
    found = locate_pack(given, Path())
    return given if found and found.suffix.lower() in (".yaml", ".yml") else None


def _with_catalog(source: "SpanSource", catalog: Catalogs) -> "Tagger":
    from goldspan.train.tagger.model import Tagger
    from goldspan.train.tagger.with_catalog import CatalogTagger

    if not isinstance(source, Tagger):
        raise GoldspanError(
            "Only a tagger or a pack takes a catalogue. A `Labeller` takes its own: catalog=PATH."
        )
    return CatalogTagger(source, catalog)
