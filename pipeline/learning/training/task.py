"""What the trainer needs of whatever it trains, and the settings that all training has."""

from abc import ABC, abstractmethod
from typing import Generic, Literal, Protocol, TypeVar

import torch
from pydantic import PositiveFloat, PositiveInt
from torch import nn

from ...core.records import Item
from ...core.settings import Section

_WARMUP_SHARE = 0.06

ExampleT = TypeVar("ExampleT")
ExampleT_co = TypeVar("ExampleT_co", covariant=True)


class TrainingSettings(Section):
    epochs: PositiveInt = 50
    patience: PositiveInt | None = None
    accumulate: PositiveInt = 1
    clip_norm: PositiveFloat | None = None
    precision: Literal["auto", "32-true", "bf16-mixed", "16-mixed"] = "auto"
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


class Examples(Protocol[ExampleT_co]):
    """The training data."""

    def __getitem__(self, item: Item) -> ExampleT_co: ...

    def cost(self, item: Item) -> int:
        """What the example takes of a batch's budget: its tokens, or 1 where batches count photos."""


class Batch(Protocol):
    """A named tuple of tensors."""

    @property
    def targets(self) -> int:
        """How many predictions the loss is summed over. It must be exact, as a network picks out so many."""


class Task(ABC, Generic[ExampleT]):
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

    @property
    def trained_parameters(self) -> list[nn.Parameter]:
        return [parameter for parameter in self.network.parameters() if parameter.requires_grad]

    def frozen_blocks(self) -> list[nn.Module]:
        """The layers of a large frozen base, which FSDP shards one by one. With none, devices train with DDP."""
        return []

    @abstractmethod
    def collate(self, examples: list[ExampleT]) -> Batch: ...

    @abstractmethod
    def learning_rate(self, step: int) -> float:
        """For the update that follows `step` earlier ones."""

    def rise_and_fall(self, step: int) -> float:
        """A schedule for fine-tuning, as a share of the peak rate: up in a straight line, then down in one."""
        done = (step + 1) / (self.planned_steps + 1)
        return max(0.0, min(done / _WARMUP_SHARE, (1 - done) / (1 - _WARMUP_SHARE)))

    def optimiser(self, fused: bool = True) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.trained_parameters, fused=fused)

    def start_epoch(self, epoch: int) -> None:
        """Also called when a run resumes within the epoch."""

    def badness(self, val_loss: float, val: list[Item], examples: Examples[ExampleT]) -> float:
        """What picks the best epoch: the lowest is kept."""
        return val_loss
