"""Choosing the processor."""

import torch

from pipeline.core.errors import NewscapError


def choose_device(asked: str) -> torch.device:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if asked == "auto":
        return torch.device(next(name for name, found in present.items() if found))
    if not present[asked]:
        raise NewscapError(f"runtime.device: this machine has no {asked} device; use auto or cpu")
    return torch.device(asked)
