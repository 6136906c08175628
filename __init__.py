"""From unlabelled reviews to a validated span corpus and a tagger."""

from importlib import import_module
from typing import Any

# Names load on first use, so that `goldspan --help` does not wait for torch.
_HOMES = {
    "GoldspanError": "corpora.errors",
    "Labeller": "rules",
    "label": "workflows.label",
    "load_pack": "rules",
    "rule": "rules.functions",
    "Link": "corpora.record",
    "Review": "corpora.record",
    "Span": "corpora.record",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)
