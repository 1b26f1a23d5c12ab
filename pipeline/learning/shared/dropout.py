"""Dropout that is quick on a CPU, where torch draws each random number singly and on one thread."""

import numpy as np
import torch
from torch import Tensor, nn

_LEVELS = 2**16


def dropout(values: Tensor, share: float) -> Tensor:
    if not share or values.device.type != "cpu":
        return nn.functional.dropout(values, share)
    # Seeded from torch's generator, so that `torch.manual_seed` still decides the mask.
    source = np.random.SFC64(int(torch.randint(2**62, ())))
    draws = torch.from_numpy(source.random_raw(values.numel() // 4 + 1).view(np.int16))
    dropped = min(round(share * _LEVELS), _LEVELS - 1)
    mask = torch.empty(values.shape, dtype=values.dtype)
    torch.ge(draws[: values.numel()].view(values.shape), dropped - _LEVELS // 2, out=mask)
    return values * mask.mul_(_LEVELS / (_LEVELS - dropped))


class Dropout(nn.Dropout):
    def forward(self, input: Tensor) -> Tensor:
        return dropout(input, self.p) if self.training else input
