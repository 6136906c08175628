"""Finds the files of a folder that hold data, and the columns that folder names stand for."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath
from urllib.parse import unquote

_BESIDE_ACLIMDB = re.compile(r"urls_(?:pos|neg|unsup)\.txt|imdbEr\.txt|imdb\.vocab|\w+Bow\.feat")
# The settings of brat, and what Hugging Face's `datasets` and Windows save beside the data.
_SETTINGS = re.compile(
    r"(?:annotation|visual|tools|kb_shortcuts)\.conf|dataset_(?:infos?|dict)\.json"
    r"|Thumbs\.db|[Dd]esktop\.ini"
)
# What Spark, Hadoop and Dask leave beside their parts.
_MARKER = re.compile(
    r"_(?:SUCCESS|(?:common_|spark_)?metadata|temporary|(?:started|committed)_\w+)|.*_\$folder\$"
)
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


def data_files(members: Iterable[str]) -> list[str]:
    """Sort the relative paths in a folder, and leave out those that hold no data."""
    kept = sorted(filter(_is_data, members))
    if any(member.endswith(".parquet") for member in kept):  # As pyarrow does.
        return [member for member in kept if not re.search(r"(?:^|/)_[^/=]*(?:/|$)", member)]
    return kept


def is_marker(path: str) -> bool:
    """Say whether a path is a tool's marker or settings file, such as `_SUCCESS`."""
    parts = PurePosixPath(path).parts
    return any(_MARKER.fullmatch(part) or _SETTINGS.fullmatch(part) for part in parts)


def partition_of(member: str) -> dict[str, str | None]:
    """Read the columns of a Hive partition from a relative path.

    >>> partition_of("item=Blade%20Runner/part-0.parquet")
    {'item': 'Blade Runner'}
    """
    pairs = (folder.split("=", 1) for folder in member.split("/")[:-1] if "=" in folder[1:])
    return {unquote(key): None if value == _NO_VALUE else unquote(value) for key, value in pairs}


def _is_data(member: str) -> bool:
    parts = PurePosixPath(member).parts
    if not parts or _BESIDE_ACLIMDB.fullmatch(parts[-1]) or is_marker(member):
        return False
    hidden = any(part.startswith((".", "__MACOSX", "~$")) for part in parts)
    return not hidden and parts[-1].split(".")[0].upper() not in ("README", "LICENSE", "LICENCE")
