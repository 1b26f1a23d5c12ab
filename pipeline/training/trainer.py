"""The one training loop, on Lightning Fabric."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable
from random import Random
from typing import Any, Literal, Protocol

import torch
from lightning_fabric import Fabric
from pydantic import PositiveFloat, PositiveInt
from torch import nn

from pipeline.core.devices import choose_device
from pipeline.core.errors import NewscapError
from pipeline.core.progress import say, track
from pipeline.core.records import Item
from pipeline.core.settings import Section
from pipeline.core.tables import chunks
from pipeline.training.batching import token_batches
from pipeline.training.checkpoints import Progress, RandomState, Stateful, resume, save_checkpoint
from pipeline.training.family import Examples, Run


class TrainingSettings(Section):
    epochs: PositiveInt = 50
    patience: PositiveInt | None = None
    accumulate: PositiveInt = 1
    clip_norm: PositiveFloat | None = None
    precision: Literal["32-true", "bf16-mixed", "16-mixed"] = "32-true"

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


class Trainer:
    def __init__(self, task: Task, examples: Examples[Any], settings: TrainingSettings, run: Run) -> None:
        self._task, self._examples, self._settings, self._run = task, examples, settings, run
        device = choose_device(run.runtime.device)
        self._fabric = Fabric(accelerator=device.type, devices=1, precision=settings.precision)
        # Fabric cannot clip scaled gradients that a fused optimiser would unscale itself.
        optimiser = task.optimiser(fused=not (settings.clip_norm and settings.precision == "16-mixed"))
        self._network, self._optimiser = self._fabric.setup(task.network, optimiser)
        self._parts: dict[str, Stateful] = {
            "network": task.network,
            "optimiser": optimiser,
            "loss scale": self._fabric.strategy.precision,
            "random": RandomState(device),
        }
        self._progress = resume(run.checkpoint, self._parts)
        self._saved_at = time.monotonic()

    def fit(self, train: list[Item], val: list[Item]) -> Progress:
        """Leaves the best epoch's weights in the task's network."""
        progress, budget = self._progress, self._settings.budget
        train_lengths = [self._examples.cost(item) for item in train]
        val_batches = token_batches([self._examples.cost(item) for item in val], budget)
        while not self._finished():
            epoch = len(progress.history) + 1
            started = time.monotonic()
            batches = token_batches(train_lengths, budget, Random(f"{self._run.seed} {epoch}"))
            updates = list(chunks(batches, self._settings.accumulate))[progress.epoch_step :]
            self._task.start_epoch(epoch)
            self._network.train()
            for update in track(updates, f"{self._run.name}, epoch {epoch}/{self._settings.epochs}", len(updates)):
                self._update([self._collate(train, batch) for batch in update])
                self._save_if_due()
            val_loss = self._validation_loss(self._collate(val, batch) for batch in val_batches)
            self._end_epoch(val_loss, self._task.badness(val_loss, val, self._examples), started)
            self._save()
        self._task.network.load_state_dict(progress.best_weights)
        self._task.network.eval()
        return progress

    def _finished(self) -> bool:
        epochs = len(self._progress.history)
        patience = self._settings.patience or math.inf
        return epochs >= self._settings.epochs or epochs - self._progress.best_epoch >= patience

    def _collate(self, items: list[Item], indices: list[int]) -> Batch:
        return self._task.collate([self._examples[items[index]] for index in indices])

    def _loss(self, batch: Batch) -> torch.Tensor:
        return self._network(self._fabric.to_device(batch))

    def _update(self, batches: list[Batch]) -> None:
        progress = self._progress
        # Dividing by the whole update's count makes accumulated batches equal to one large one.
        targets = sum(batch.targets for batch in batches)
        total = torch.zeros((), device=self._fabric.device)
        for batch in batches:
            loss = self._loss(batch)
            self._fabric.backward(loss / targets)
            total += loss.detach()
        progress.epoch_loss += self._finite(total.item(), "training")
        if limit := self._settings.clip_norm:
            # An overflow in float16 is no fault: the loss scaler skips that step.
            self._fabric.clip_gradients(self._network, self._optimiser, max_norm=limit, error_if_nonfinite=False)
        for group in self._optimiser.param_groups:
            group["lr"] = self._task.learning_rate(progress.step)
        self._optimiser.step()
        self._optimiser.zero_grad()
        progress.step += 1
        progress.epoch_step += 1
        progress.epoch_targets += targets

    @torch.no_grad()
    def _validation_loss(self, batches: Iterable[Batch]) -> float:
        self._network.eval()
        total, targets = 0.0, 0
        for batch in batches:
            total += self._loss(batch).item()
            targets += batch.targets
        return self._finite(total / targets, "validation")

    def _finite(self, loss: float, kind: str) -> float:
        if not math.isfinite(loss):
            raise NewscapError(
                f"{self._run.name}: the {kind} loss became {loss} at step {self._progress.step + 1:,}; "
                "lower learning_rate, set clip_norm, or use precision 32-true"
            )
        return loss

    def _end_epoch(self, val_loss: float, badness: float, started: float) -> None:
        progress = self._progress
        entry = {
            "epoch": len(progress.history) + 1,
            "step": progress.step,
            "train_loss": progress.epoch_loss / progress.epoch_targets,
            "val_loss": val_loss,
            "badness": badness,
        }
        is_best = all(entry["badness"] < earlier["badness"] for earlier in progress.history)
        progress.history.append(entry)
        progress.epoch_step, progress.epoch_loss, progress.epoch_targets = 0, 0.0, 0
        if is_best:
            progress.best_epoch = len(progress.history)
            weights = self._task.network.state_dict()
            progress.best_weights = {name: value.to("cpu", copy=True) for name, value in weights.items()}
        say(
            f"{self._run.name}, epoch {entry['epoch']}: train loss {entry['train_loss']:.3f}, "
            f"val loss {val_loss:.3f}, {time.monotonic() - started:.0f} s{' (best)' * is_best}"
        )

    def _save_if_due(self) -> None:
        if time.monotonic() - self._saved_at >= 60 * self._run.runtime.checkpoint_minutes:
            self._save()

    def _save(self) -> None:
        save_checkpoint(self._run.checkpoint, self._progress, self._parts)
        self._saved_at = time.monotonic()
