"""Choosing the processor, and setting it up."""

import ctypes
import platform
from typing import TYPE_CHECKING

from .errors import NewscapError

if TYPE_CHECKING:
    import torch

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4  # from malloc.h


def choose_device(asked: str, count: int = 1) -> "torch.device":
    import torch  # a model with no weights is spared it

    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    kind = next(name for name, found in present.items() if found) if asked == "auto" else asked
    if not present[kind]:
        raise NewscapError(f"runtime.device: this machine has no {kind} device; use auto or cpu")
    if kind != "cpu" and count > (found := torch.get_device_module(kind).device_count()):
        raise NewscapError(f"runtime.devices: this machine has {found} {kind} devices, not {count}")
    return torch.device(kind)


def has_queue(device: "torch.device") -> bool:
    """Whether work is only queued for it. Reading any result then waits for the queue, and leaves the device idle."""
    return device.type != "cpu"


def keep_freed_memory() -> None:
    """Have glibc reuse large blocks. By default it returns each to the system, and the next tensor faults it in.

    It holds for the whole process, so it is not for code that runs inside a user's program.
    """
    if platform.libc_ver()[0] == "glibc":
        library = ctypes.CDLL(None)
        library.mallopt(_M_MMAP_MAX, 0)
        library.mallopt(_M_TRIM_THRESHOLD, 2**30)
