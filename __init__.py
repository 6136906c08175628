"""From unlabelled reviews to a validated span corpus and a tagger."""

import lazy_loader

# The names in __init__.pyi load on first use, so that `goldspan --help` does not wait for torch.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
