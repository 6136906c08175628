"""What local and cluster pools have in common: a job, and the way to hand it shards."""

import pickle
import sys
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeVar

from goldspan.corpora import Review

T = TypeVar("T")
Job = Callable[[list[Review]], T]


class Pool(NamedTuple):
    """Runs one job on the shards that it is given."""

    # Starts a shard, and returns the function that waits for its result.
    start: Callable[[list[Review]], Callable[[], Any]]
    # How many shards may be under way behind the oldest one. A cluster may grow.
    room: Callable[[], int]


class UnsendableError(Exception):
    """Says that a job holds something, such as an open database, that cannot leave its process."""


def pack_job(job: Job[Any], file: IO[bytes]) -> None:
    """Pickle a job into `file`, with the code of the user's functions and classes."""
    import cloudpickle  # type: ignore[import-untyped]

    try:
        if torch := sys.modules.get("torch"):
            # Its archive holds shared weights once, and can be mapped into many processes.
            torch.save(job, file, cloudpickle, pickle.HIGHEST_PROTOCOL)
        else:
            cloudpickle.dump(job, file)
    except (pickle.PicklingError, TypeError) as error:
        raise UnsendableError(f"the rules or model cannot be sent to others ({error})") from None


def unpack_job(packed: Path | bytes) -> Any:
    """Return the job that `pack_job` wrote. All who read one file share its weights."""
    with packed.open("rb") if isinstance(packed, Path) else BytesIO(packed) as file:
        is_pickle = file.read(1) == pickle.PROTO
        file.seek(0)
        if is_pickle:
            return pickle.load(file)
        import torch

        source = packed if isinstance(packed, Path) else file
        return torch.load(source, weights_only=False, mmap=source is packed)
