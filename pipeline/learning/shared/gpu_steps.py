"""Steps of a network, written to suit a GPU."""

import torch
from torch import Tensor, nn


def true_places(mask: Tensor, count: int) -> Tensor:
    """Where the flattened mask is true, `count` times. `values[mask]` would wait for the device to count them."""
    return mask.flatten().to(torch.uint8).argsort(descending=True, stable=True)[:count]


def at_places(values: Tensor, places: Tensor) -> Tensor:
    """From [rows, length, ...] to [places, ...]."""
    return values.flatten(0, 1).index_select(0, places)


def lstm_states(lstm: nn.LSTM, inputs: Tensor) -> Tensor:
    """In float32. Asked for bfloat16, autocast runs cuDNN's LSTM in float16, whose small gradients would vanish."""
    with torch.autocast(inputs.device.type, enabled=False):
        return lstm(inputs.float())[0]
