"""The rule engine, its packs, catalogues and pruning."""

from .labeller import Labeller
from .loading import load_pack
from .pack import Pack
from .saving import save_pack

__all__ = ["Labeller", "Pack", "load_pack", "save_pack"]
