"""Where a workflow's networks run. Only an encoder, or a GPU asked for by name, imports torch."""

import sys

from goldspan.corpora import GoldspanError


def find_device(name: str, *, encoder: bool) -> str:
    """Return the device for a name such as `auto` or `cuda:1`, or refuse the name.

    `encoder` says whether one does the work, since a GPU is slower at our small networks.
    """
    if name == "cpu" or (name == "auto" and not encoder):
        return "cpu"
    from goldspan.nets.devices import choose_device

    try:
        return choose_device(name)
    except ValueError as error:
        raise GoldspanError(str(error)) from None


def check_device(name: str) -> None:
    """Refuse a device that is not there, before any work."""
    find_device(name, encoder=False)


def device_for(name: str, scheduler: str | None) -> str:
    """Return `name`, but the CPU for `auto` on a cluster, whose machines may have no GPU."""
    return "cpu" if name == "auto" and scheduler is not None else name


def usable_workers(workers: int | None) -> int | None:
    """Return `workers`, or 1 once a GPU is in use, since other processes cannot share it."""
    if not (torch := sys.modules.get("torch")):
        return workers
    on_mps = torch.backends.mps.is_available() and torch.mps.current_allocated_memory()
    return 1 if on_mps or torch.cuda.is_initialized() else workers
