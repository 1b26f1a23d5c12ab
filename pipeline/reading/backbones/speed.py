"""Making a frozen vision model quick on a CPU."""

from typing import Any

import torch
from torch import nn

from ...core.int8 import takes_int8, use_int8
from .settings import FeatureSettings


def speed_up(network: Any, settings: FeatureSettings, device: torch.device) -> None:
    """If `settings` ask for 8 bits, and the model and the device take them."""
    from transformers.activations import GELUTanh

    if not settings.int8 or not takes_int8(network.config.model_type, device):
        return
    use_int8(network)
    for module in network.modules():
        if isinstance(getattr(module, "activation_fn", None), GELUTanh):
            module.activation_fn = nn.GELU()  # it has a faster kernel, and differs by less than the rounding
