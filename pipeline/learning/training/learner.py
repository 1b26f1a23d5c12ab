"""The base of every family that has weights."""

from pathlib import Path
from typing import ClassVar, Self, cast

import torch

from ...core.devices import choose_device
from ...core.errors import NewscapError
from ...core.precision import resolved_precision
from ...core.records import split_items
from ...core.settings import Runtime
from ..family.examples import TrainingExamples
from ..family.folder import HISTORY, HISTORY_FILE, WEIGHTS_FILE
from ..family.model import ExampleT, Model, Run, SettingsT, SystemT
from .task import Examples, Task, TrainingSettings
from .warm_start import warm_start
from .weights import TrainedWeights


def fit_and_save(
    task: Task[ExampleT], examples: Examples[ExampleT], settings: TrainingSettings, run: Run, folder: Path
) -> None:
    """Train, and write the best epoch's weights and each epoch's losses into the folder."""
    from .trainer import Trainer  # captioning does without it

    train, val = (split_items(run.data / "split", split) for split in ("train", "val"))
    parameters = sum(parameter.numel() for parameter in task.network.parameters())
    try:
        trainer = Trainer(task, examples, settings, run)
        progress = trainer.fit(train, val)
    except torch.OutOfMemoryError:
        raise NewscapError(f"{run.name}: the device is out of memory; halve the batch and double accumulate") from None
    TrainedWeights(task.stored).save(folder / WEIGHTS_FILE)
    summary = {"parameters": parameters, "best_epoch": progress.best_epoch, "epochs": progress.history}
    HISTORY.write(folder / HISTORY_FILE, {**summary, "precision": trainer.precision})


class Learner(Model[SettingsT, SystemT, ExampleT], Task[ExampleT]):
    """Its settings include `TrainingSettings`, and its `__init__` makes `network`."""

    files: ClassVar[tuple[str, ...]] = (WEIGHTS_FILE,)

    @classmethod
    def learns(cls, settings: SettingsT) -> bool:
        return True

    @classmethod
    def untrained(cls, settings: SettingsT, folder: Path, seed: int) -> Self:
        torch.manual_seed(seed)
        return cls(settings, folder)

    @property
    def vocabulary(self) -> list[str]:
        """The words that the rows of its `embedding` and `logits` layers stand for, if the corpus decides them."""
        return []

    @property
    def decoding_precision(self) -> str:
        """Only `auto` lowers it: a model that names the precision of its training decodes in float32."""
        asked = cast(TrainingSettings, self.settings).precision
        return resolved_precision(asked, self.device) if asked == "auto" else "32-true"

    def decoding(self) -> torch.autocast:
        """Run the network inside this to write captions."""
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.decoding_precision == "bf16-mixed")

    def warm_start(self, name: str) -> None:
        """Take the weights of the model that `start_from` names."""
        warm_start(self, name)

    def fit(self, run: Run) -> None:
        if self.settings.start_from:
            self.warm_start(run.name)
        examples = TrainingExamples(self, run.data, run.runtime.cache_mb)
        fit_and_save(self, examples, cast(TrainingSettings, self.settings), run, self.folder)

    def restore(self, runtime: Runtime) -> None:
        TrainedWeights(self.stored).load(self.folder / WEIGHTS_FILE)
        self.network.eval().to(choose_device(runtime.device))
