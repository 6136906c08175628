"""Opens the built-in packs and their catalogues from a cache, as indexing them takes a second."""

from functools import partial
from pathlib import Path

import Stemmer

from goldspan.nets.caches import cached

from .catalog.files import read_catalog
from .catalog.index import Catalog
from .pack.loading import load_pack
from .pack.model import BUILT_IN, BUILT_IN_FOLDER, Pack

_ROOT = Path(__file__).parents[1]
# What a loaded pack or catalogue depends on.
_SOURCES = ("rules/**/*.py", "rules/packs/**/*.*", "syntax/*.py", "syntax/english.txt")


def open_pack(source: str | Path | Pack) -> Pack:
    """Load a pack to label with. A built-in one comes indexed, and so must not be changed."""
    if not (isinstance(source, str) and source in BUILT_IN):
        return load_pack(source)

    def build() -> Pack:
        pack = load_pack(source)
        _ = pack.lexicon, pack.matcher
        return pack

    return cached(f"pack-{source}", _sources(), build)


def own_catalog(pack: Pack) -> Catalog:
    """Read the catalogue that a pack names, which is empty if it names none."""
    if (path := pack.catalog) is None:
        return Catalog()
    read = partial(read_catalog, [path], say_columns=False)
    if not path.is_relative_to(BUILT_IN_FOLDER.resolve()):
        return read()
    return cached(f"catalog-{path.parent.name}", _sources(), read)


def _sources() -> list[Path]:
    own = [file for pattern in _SOURCES for file in sorted(_ROOT.glob(pattern))]
    return [*own, Path(Stemmer.__file__)]
