"""What the trainer needs of whatever it trains, and the settings that all training has."""

from abc import ABC, abstractmethod
from typing import Any, Literal, Protocol

import torch
from pydantic import PositiveFloat, PositiveInt
from torch import nn

from pipeline.core.records import Item
from pipeline.core.settings import Section
from pipeline.training.family import Examples


class TrainingSettings(Section):
    epochs: PositiveInt = 50
    patience: PositiveInt | None = None
    accumulate: PositiveInt = 1
    clip_norm: PositiveFloat | None = None
    precision: Literal["32-true", "bf16-mixed", "16-mixed"] = "32-true"
    compile: bool = False

    @property
    @abstractmethod
    def budget(self) -> int:
        """What one batch may cost."""


class TokenBatches(TrainingSettings):
    batch_tokens: PositiveInt = 4096

    @property
    def budget(self) -> int:
        return self.batch_tokens


class PhotoBatches(TrainingSettings):
    batch_photos: PositiveInt = 32

    @property
    def budget(self) -> int:
        return self.batch_photos


class Batch(Protocol):
    """A named tuple of tensors."""

    @property
    def targets(self) -> int:
        """How many predictions the loss is summed over."""


class Task(ABC):
    """What the trainer needs of whatever it trains."""

    network: nn.Module  # from a batch to its summed loss
    planned_steps = 1  # the trainer sets it, for a schedule that depends on the end

    @property
    def stored(self) -> nn.Module:
        """The part of the network that the weights file holds."""
        return self.network

    @property
    def device(self) -> torch.device:
        return next(self.network.parameters()).device

    @abstractmethod
    def collate(self, examples: list[Any]) -> Batch: ...

    @abstractmethod
    def learning_rate(self, step: int) -> float:
        """For the update that follows `step` earlier ones."""

    def optimiser(self, fused: bool = True) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.network.parameters(), fused=fused)

    def start_epoch(self, epoch: int) -> None:  # noqa: B027
        """Also called when a run resumes within the epoch."""

    def badness(self, val_loss: float, val: list[Item], examples: Examples[Any]) -> float:
        """What picks the best epoch: the lowest is kept."""
        return val_loss
