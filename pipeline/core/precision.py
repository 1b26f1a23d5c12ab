"""What `precision: auto` means on a device."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import torch


def resolved_precision(asked: str, device: "torch.device") -> str:
    """`auto` is bfloat16 on a GPU that has it in hardware, and float32 anywhere else."""
    import torch  # a model with no weights is spared it

    if asked != "auto":
        return asked
    has_bfloat16 = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return "bf16-mixed" if has_bfloat16 else "32-true"
