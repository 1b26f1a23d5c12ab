"""The base of every family that has weights."""

from pathlib import Path
from typing import Any, Self

import torch
from safetensors.torch import load_file, save_file

from pipeline.core.devices import choose_device
from pipeline.core.errors import NewscapError
from pipeline.core.files import Format
from pipeline.core.records import split_items
from pipeline.core.settings import Runtime
from pipeline.training.family import Examples, ExampleT, Model, Run
from pipeline.training.trainer import Task, Trainer, TrainingSettings
from pipeline.training.warm_start import warm_start

WEIGHTS_FILE = "weights.safetensors"
HISTORY = Format("history", 1)
HISTORY_FILE = "history.json"


def fit_and_save(task: Task, examples: Examples[Any], settings: TrainingSettings, run: Run, folder: Path) -> None:
    train, val = (split_items(run.data / "split", split) for split in ("train", "val"))
    parameters = sum(parameter.numel() for parameter in task.network.parameters())
    try:
        progress = Trainer(task, examples, settings, run).fit(train, val)
    except torch.OutOfMemoryError:
        raise NewscapError(f"{run.name}: the device is out of memory; halve the batch and double accumulate") from None
    save_file(
        {name: value.cpu().contiguous() for name, value in task.stored.state_dict().items()}, folder / WEIGHTS_FILE
    )
    summary = {"parameters": parameters, "best_epoch": progress.best_epoch, "epochs": progress.history}
    HISTORY.write(folder / HISTORY_FILE, summary)


class Learner(Model[ExampleT], Task):
    """Its settings include `TrainingSettings`, and its `__init__` makes `network`."""

    @classmethod
    def untrained(cls, settings: Any, folder: Path, seed: int) -> Self:
        torch.manual_seed(seed)
        return cls(settings, folder)

    @property
    def vocabulary(self) -> list[str]:
        """The words that the rows of its `embedding` and `logits` layers stand for, if the corpus decides them."""
        return []

    def fit(self, run: Run) -> None:
        if self.settings.start_from:
            warm_start(self, run.name)
        fit_and_save(self, self.examples(run.data, run.runtime.cache_mb), self.settings, run, self.folder)

    def facts(self, name: str) -> dict[str, Any]:
        return {"curves": {name: HISTORY.read(self.folder / HISTORY_FILE)}}

    def restore(self, runtime: Runtime) -> None:
        self.stored.load_state_dict(load_file(self.folder / WEIGHTS_FILE))
        self.network.eval().to(choose_device(runtime.device))
