"""The one training loop, on Lightning Fabric."""

import math
import threading
import time
from contextlib import closing
from random import Random
from typing import Any

import torch

from ...core.devices import keep_freed_memory
from ...core.errors import NewscapError
from ...core.files import digest
from ...core.parallel import in_threads
from ...core.progress import say, track
from ...core.records import Item
from ...core.tables import chunks
from ..family.model import Run
from .batching import token_batches
from .checkpoints import Progress, Stateful, resume, save_checkpoint
from .task import Batch, Examples, Task, TrainingSettings
from .team import noting_sigterm, own_share, start_fabric
from .weights import TrainedWeights

_TERMINATED = 143  # as a shell reports SIGTERM


class Trainer:
    def __init__(self, task: Task[Any], examples: Examples[Any], settings: TrainingSettings, run: Run) -> None:
        self._task, self._examples, self._settings, self._run = task, examples, settings, run
        keep_freed_memory()
        self._fabric = start_fabric(run.runtime, settings.precision)
        if settings.compile:
            task.network.compile(dynamic=True)  # in place, so that the weights keep their names
        # Fabric cannot clip scaled gradients that a fused optimiser would unscale itself.
        optimiser = task.optimiser(fused=not (settings.clip_norm and settings.precision == "16-mixed"))
        self._network, self._optimiser = self._fabric.setup(task.network, optimiser)
        self._weights = TrainedWeights(task.network)
        self._parts: dict[str, Stateful] = {
            "network": self._weights,
            "optimiser": optimiser,
            "loss scale": self._fabric.strategy.precision,
        }
        self._progress = resume(run.checkpoint, self._parts)
        self._saved_at, self._asked_to_stop = time.monotonic(), threading.Event()
        if self._progress.step:
            self._say(f"Resuming from step {self._progress.step:,}, in epoch {len(self._progress.history) + 1}.")

    def fit(self, train: list[Item], val: list[Item]) -> Progress:
        """Leaves the best epoch's weights in the task's network."""
        progress, settings = self._progress, self._settings
        parameters = sum(parameter.numel() for parameter in self._task.network.parameters())
        count, kind = self._fabric.world_size, self._fabric.device.type
        devices = f"{count} x {kind}" if count > 1 else kind
        self._say(f"{self._run.name}: {parameters:,} parameters, {len(train):,} training photos, on {devices}")
        lengths = [self._examples.cost(item) for item in train]
        val_batches = token_batches([self._examples.cost(item) for item in val], settings.budget)
        self._task.planned_steps = settings.epochs * len(self._updates(lengths, 1))
        with noting_sigterm(self._asked_to_stop):
            while not self._finished():
                started = time.monotonic()
                self.train_epoch(train, lengths)
                val_loss = self._validation_loss(val, val_batches)
                # The leader's, as processes that disagreed in the last digit could stop at different epochs.
                badness = self._fabric.broadcast(self._task.badness(val_loss, val, self._examples))
                self._end_epoch(val_loss, badness, started)
                self._save()
        self._weights.load_state_dict(progress.best_weights)
        self._task.network.eval()
        return progress

    def _say(self, message: str) -> None:
        if self._fabric.is_global_zero:
            say(message)

    def _updates(self, lengths: list[int], epoch: int) -> list[list[list[int]]]:
        """The same for any number of devices."""
        batches = token_batches(lengths, self._settings.budget, Random(f"{self._run.seed} {epoch}"))
        return list(chunks(batches, self._settings.accumulate))

    def train_epoch(self, train: list[Item], lengths: list[int]) -> None:
        epoch, fabric = len(self._progress.history) + 1, self._fabric
        updates = self._updates(lengths, epoch)[self._progress.epoch_step :]

        def load(update: list[list[int]]) -> tuple[list[Batch], bool]:
            share = own_share(update, fabric.global_rank, fabric.world_size)
            # A process with no share runs a row that counts for nothing, or the others would wait for ever.
            return [self._collate(train, batch) for batch in share or [update[0][:1]]], bool(share)

        self._task.start_epoch(epoch)
        self._network.train()
        description = f"{self._run.name}, epoch {epoch}/{self._settings.epochs}"
        with closing(in_threads(load, updates, threads=1, ahead=3)) as loaded:
            for batches, has_share in track(loaded, description, len(updates)) if fabric.is_global_zero else loaded:
                self.update(batches, has_share)
                self._save_if_due()

    def _finished(self) -> bool:
        epochs = len(self._progress.history)
        patience = self._settings.patience or math.inf
        return epochs >= self._settings.epochs or epochs - self._progress.best_epoch >= patience

    def _collate(self, items: list[Item], indices: list[int]) -> Batch:
        return self._task.collate([self._examples[items[index]] for index in indices])

    def _summed(self, *values: float | torch.Tensor) -> list[float]:
        """Over all processes."""
        if self._fabric.world_size == 1:
            return list(map(float, values))
        local = torch.tensor(list(map(float, values)), dtype=torch.float64)
        return self._fabric.all_reduce(local, reduce_op="sum").tolist()  # type: ignore[union-attr]

    def update(self, batches: list[Batch], has_share: bool = True) -> None:
        """One step of the optimiser. A process that has no share of the update adds nothing to it."""
        progress, fabric = self._progress, self._fabric
        # Dropout then depends on the step alone, so a resumed run equals an unbroken one.
        torch.manual_seed(int(digest(self._run.seed, progress.step, fabric.global_rank)[:15], 16))
        # Dividing by the whole update's count makes accumulated and shared batches equal to one large one.
        (targets,) = self._summed(sum(batch.targets for batch in batches) if has_share else 0)
        total = torch.zeros((), device=fabric.device)
        for index, batch in enumerate(batches, start=1):
            with fabric.no_backward_sync(self._network, enabled=index < len(batches) and fabric.world_size > 1):
                loss = self._network(fabric.to_device(batch)) * (1.0 if has_share else 0.0)
                fabric.backward(loss * fabric.world_size / targets)  # DDP takes the mean of the gradients
            total += loss.detach()
        progress.epoch_loss += self._finite(self._summed(total)[0], "training")
        if limit := self._settings.clip_norm:
            # An overflow in float16 is no fault: the loss scaler skips that step.
            self._fabric.clip_gradients(self._network, self._optimiser, max_norm=limit, error_if_nonfinite=False)
        for group in self._optimiser.param_groups:
            group["lr"] = self._task.learning_rate(progress.step)
        self._optimiser.step()
        self._optimiser.zero_grad()
        progress.step += 1
        progress.epoch_step += 1
        progress.epoch_targets += int(targets)

    @torch.no_grad()
    def _validation_loss(self, val: list[Item], batches: list[list[int]]) -> float:
        self._network.eval()
        total, targets = 0.0, 0.0
        for indices in batches[self._fabric.global_rank :: self._fabric.world_size]:
            batch = self._collate(val, indices)
            with self._fabric.autocast():  # past DDP, which would wait for processes that have fewer batches
                total += self._task.network(self._fabric.to_device(batch)).item()
            targets += batch.targets
        total, targets = self._summed(total, targets)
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
            weights = self._weights.state_dict()
            progress.best_weights = {name: value.to("cpu", copy=True) for name, value in weights.items()}
        self._say(
            f"{self._run.name}, epoch {entry['epoch']}: train loss {entry['train_loss']:.3f}, "
            f"val loss {val_loss:.3f}, {time.monotonic() - started:.0f} s{' (best)' if is_best else ''}"
        )

    def _save_if_due(self) -> None:
        is_late = time.monotonic() - self._saved_at >= 60 * self._run.runtime.checkpoint_minutes
        due, stop = self._summed(is_late, self._asked_to_stop.is_set())
        if due or stop:
            self._save()
        if stop:
            self._say(f"{self._run.name}: stopped at step {self._progress.step:,}; run it again to go on from there")
            raise SystemExit(_TERMINATED)

    def _save(self) -> None:
        if self._fabric.is_global_zero:
            save_checkpoint(self._run.checkpoint, self._progress, self._parts)
        self._fabric.barrier()
        self._saved_at = time.monotonic()
