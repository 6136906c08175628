"""The methods by name. A method's module is imported only when it is asked for."""

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any

from goldspan.corpora.errors import GoldspanError
from goldspan.corpora.notes import note
from goldspan.corpora.settings import make_settings

if TYPE_CHECKING:
    from .core.base import Recommender

METHODS = {
    "blend": "blend.model:Blend",
    "popularity": "baselines:Popularity",
    "recent": "baselines:Recent",
    "biases": "baselines:Biases",
    "ease": "ease:Ease",
    "als": "als:Als",
    "cosine": "cosine:Cosine",
    "hybrid": "hybrid.model:Hybrid",
    "gat": "gat.model:Gat",
}
BASELINES = ("popularity", "recent", "biases", "ease", "als")
DEFAULT_METHOD = "blend"


def method_class(name: str) -> "type[Recommender[Any]]":
    """Return the class of the method called `name`, a key of METHODS."""
    if name not in METHODS:
        raise GoldspanError(f"There is no method {name!r}. Choose {', '.join(METHODS)}.")
    module, _, attribute = METHODS[name].partition(":")
    found: type[Recommender[Any]] = getattr(
        import_module(f".methods.{module}", __package__), attribute
    )
    return found


def make_recommender(
    name: str = DEFAULT_METHOD, settings: Mapping[str, Any] | None = None
) -> "Recommender[Any]":
    """Make an unfitted recommender.

    `name` is a key of METHODS. `settings` maps hyperparameters to values, which may be text as
    typed on a command line.
    """
    method = method_class(name)
    given = dict(settings or {})
    if retired := [key for key in method.retired if given.pop(key, None) is not None]:
        note(f"Note: {name} no longer has the settings {', '.join(retired)}, and ignores them.")
    return method(make_settings(method.Settings, given))
