"""Where a network runs."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel

# A GPU is idle until its batches are this many times as large as those that suit a CPU.
_GPU_BATCH = 8


def choose_device(name: str = "auto", *, encoder: bool = True) -> str:
    """Return the name of a device that is there, or raise ValueError.

    `auto` is CUDA if an `encoder` does the work, and else the CPU, which is then the faster.
    """
    if name in ("auto", "cpu"):
        return "cuda" if name == "auto" and encoder and torch.cuda.is_available() else "cpu"
    present = ["cpu"]
    if torch.cuda.is_available():
        present += ["cuda", *(f"cuda:{number}" for number in range(torch.cuda.device_count()))]
    if torch.backends.mps.is_available():
        present.append("mps")
    if name not in present:
        raise ValueError(f"There is no device {name!r} here. Choose auto or {', '.join(present)}.")
    return name


def send(values: Tensor, device: torch.device) -> Tensor:
    """Copy to a device. The CPU does not wait for CUDA, and so can prepare the next batch."""
    return values.to(device, non_blocking=device.type == "cuda")


@contextmanager
def mixed_precision(device: torch.device) -> Iterator[None]:
    """Multiply matrices in bfloat16 on a GPU that is fast at it."""
    if device.type != "cuda" or not torch.cuda.is_bf16_supported(including_emulation=False):
        yield
        return
    # cuDNN's attention plans anew for each shape, and few of our batches have the same.
    kernels = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
    with torch.autocast("cuda", torch.bfloat16), sdpa_kernel(kernels):
        yield


def batch_size_on(device: torch.device, on_cpu: int) -> int:
    """Scale the size of a batch that is only read, not learned from, to the device."""
    return on_cpu if device.type == "cpu" else on_cpu * _GPU_BATCH
