"""Where a workflow's networks run. Importing this does not import torch."""

import sys
from typing import TYPE_CHECKING

from goldspan.corpora import GoldspanError

if TYPE_CHECKING:
    import torch


def find_device(name: str) -> "torch.device":
    """Return the torch device for a name such as `auto` or `cuda:1`, or refuse the name."""
    from goldspan.nets.devices import choose_device

    try:
        return choose_device(name)
    except ValueError as error:
        raise GoldspanError(str(error)) from None


def device_name(name: str) -> str:
    """Name the device as `find_device` would, without the seconds that importing torch takes.

    A method that has not imported torch runs on the CPU.
    """
    if name in ("auto", "cpu") and "torch" not in sys.modules:
        return "cpu"
    return str(find_device(name))


def device_for(name: str, scheduler: str | None) -> str:
    """Return `name`, but the CPU for `auto` on a cluster, whose machines may have no GPU."""
    return "cpu" if name == "auto" and scheduler is not None else name


def usable_workers(workers: int | None) -> int | None:
    """Return `workers`, or 1 once CUDA is in use, since it does not survive a fork."""
    torch = sys.modules.get("torch")
    return 1 if torch and torch.cuda.is_initialized() else workers
