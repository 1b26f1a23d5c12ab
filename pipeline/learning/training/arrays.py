"""A batch of named arrays, for models with many inputs."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor


class NamedBatch(NamedTuple):
    tensors: dict[str, Tensor]
    targets: int


def stack(examples: Sequence[Mapping[str, np.ndarray]]) -> dict[str, Tensor]:
    """Each array is padded with zeros in every dimension, so an array of ones becomes a mask."""
    tensors = {}
    for name, first in examples[0].items():
        arrays = [example[name] for example in examples]
        padded = np.zeros((len(arrays), *np.max([array.shape for array in arrays], axis=0)), first.dtype)
        for row, array in zip(padded, arrays, strict=True):
            row[tuple(map(slice, array.shape))] = array
        tensors[name] = torch.from_numpy(padded)
    return tensors


def ids(values: Sequence[int]) -> np.ndarray:
    return np.array(values, np.int64)
