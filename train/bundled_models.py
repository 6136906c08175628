"""The taggers that come with goldspan, by name. Importing this loads none."""

import json
from hashlib import file_digest
from importlib.util import find_spec
from os import PathLike, fspath
from pathlib import Path
from typing import Literal

import msgspec

from goldspan.corpora import InputError

MOVIE, REVIEWS = "movie", "reviews"
REVIEWS_BEST, MULTILINGUAL = "reviews-best", "reviews-multilingual"
BUNDLED_FOLDER = Path(__file__).parent / "bundled"
BUNDLED_MODELS = {
    name: BUNDLED_FOLDER / name for name in (MOVIE, REVIEWS, REVIEWS_BEST, MULTILINGUAL)
}
# Added to the O tag's score on loading. In an unseen domain, `reviews` marks too little.
OUTSIDE_SHIFTS = {REVIEWS: -0.25}
_REFERENCE = "bundled.json"


class BundledReference(msgspec.Struct, kw_only=True):
    """Names a bundled tagger in a stored model, which is spared a copy of its encoder."""

    version: Literal[1] = 1
    model: str
    # The language of texts that are too short to tell.
    language: str = "en"

    @classmethod
    def to(cls, model: str | PathLike[str]) -> "BundledReference | None":
        """Return the reference to a model, if that is a bundled tagger with an encoder."""
        folder = model_folder(model)
        has_encoder = folder.name in (REVIEWS_BEST, MULTILINGUAL)
        return cls(model=folder.name) if has_encoder and is_bundled(folder) else None

    def save(self, folder: Path) -> None:
        """Write the reference into `folder`."""
        folder.mkdir(parents=True, exist_ok=True)
        (folder / _REFERENCE).write_bytes(msgspec.json.encode(self))

    @classmethod
    def load(cls, folder: Path) -> "BundledReference | None":
        """Read the reference in `folder`, if there is one."""
        if not (path := folder / _REFERENCE).is_file():
            return None
        try:
            found = msgspec.json.decode(path.read_bytes(), type=cls)
        except msgspec.DecodeError as error:
            raise InputError(f"it is damaged, or from a later goldspan ({error}).", path) from None
        if found.model not in BUNDLED_MODELS:
            raise InputError(f"this goldspan has no model {found.model!r}. Upgrade it.", path)
        return found


def model_folder(model: str | PathLike[str]) -> Path:
    """Return the folder of a bundled tagger's name, or else the path as it is given.

    A model of the user's own goes first, should its folder have one of those names.
    """
    if isinstance(model, str) and not Path(model, "tagger.json").exists():
        return BUNDLED_MODELS.get(model, Path(model))
    return Path(fspath(model))


def is_bundled(folder: Path) -> bool:
    """Say whether a folder is that of a bundled tagger."""
    return any(folder.resolve() == each.resolve() for each in BUNDLED_MODELS.values())


def has_transformers() -> bool:
    """Say whether the `encoders` extra is installed, without the slow import."""
    return find_spec("transformers") is not None


def is_at_hand(name: str) -> bool:
    """Say whether a bundled tagger with an encoder opens with nothing to install or download."""
    if not has_transformers():
        return False
    from huggingface_hub import try_to_load_from_cache

    encoder = json.loads((BUNDLED_MODELS[name] / "tagger.json").read_bytes())["settings"]["encoder"]
    return Path(encoder).is_dir() or isinstance(
        try_to_load_from_cache(encoder, "model.safetensors"), str
    )


def digest_model(model: str | PathLike[str]) -> bytes:
    """Hash the files of a tagger, given its folder or its bundled name."""
    digests = []
    for path in sorted(filter(Path.is_file, model_folder(model).rglob("*"))):
        with path.open("rb") as file:
            digests.append(file_digest(file, "sha256").digest())
    return b"".join(digests)
