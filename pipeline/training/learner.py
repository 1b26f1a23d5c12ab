"""The base of every family that has weights."""

from abc import abstractmethod
from pathlib import Path
from typing import Any, Self

import torch
from safetensors.torch import load_file, save_file
from torch import nn

from pipeline.core.devices import choose_device
from pipeline.core.errors import NewscapError
from pipeline.core.files import Format
from pipeline.core.progress import say
from pipeline.core.records import split_items
from pipeline.core.settings import Runtime
from pipeline.training.family import ExampleT, Model, Run
from pipeline.training.trainer import Batch, Trainer

WEIGHTS_FILE = "weights.safetensors"
HISTORY = Format("history", 1)
HISTORY_FILE = "history.json"


class Learner(Model[ExampleT]):
    """Its settings include `TrainingSettings`, and its `__init__` makes `network`."""

    network: nn.Module

    @abstractmethod
    def collate(self, examples: list[Any]) -> Batch: ...

    @abstractmethod
    def optimiser(self) -> torch.optim.Optimizer: ...

    @abstractmethod
    def learning_rate(self, step: int) -> float: ...

    def badness(self, val_loss: float) -> float:
        return val_loss

    @classmethod
    def untrained(cls, settings: Any, folder: Path, seed: int) -> Self:
        torch.manual_seed(seed)
        return cls(settings, folder)

    @property
    def device(self) -> torch.device:
        return next(self.network.parameters()).device

    def fit(self, run: Run) -> None:
        train, val = (split_items(run.data / "split", split) for split in ("train", "val"))
        parameters = sum(parameter.numel() for parameter in self.network.parameters())
        trainer = Trainer(self, self.examples(run.data, run.runtime.cache_mb), self.settings, run)
        say(f"{run.name}: {parameters:,} parameters, {len(train):,} training photos, on {self.device.type}")
        try:
            progress = trainer.fit(train, val)
        except torch.OutOfMemoryError:
            raise NewscapError(
                f"models.{run.name}: the device is out of memory; halve batch_tokens and double accumulate"
            ) from None
        save_file(progress.best_weights, self.folder / WEIGHTS_FILE)
        summary = {"parameters": parameters, "best_epoch": progress.best_epoch, "epochs": progress.history}
        HISTORY.write(self.folder / HISTORY_FILE, summary)

    def restore(self, runtime: Runtime) -> None:
        self.network.load_state_dict(load_file(self.folder / WEIGHTS_FILE))
        self.network.eval().to(choose_device(runtime.device))
