"""The state from which a killed training run goes on."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import torch

from ...core.errors import NewscapError
from ...core.files import new_file

VERSION = 2

Point = tuple[int, dict[str, float]]  # of the live curves: a step, and its values by name


class Stateful(Protocol):
    def state_dict(self) -> dict[str, Any]: ...

    def load_state_dict(self, state: dict[str, Any], /) -> Any: ...


@dataclass
class Progress:
    step: int = 0
    epoch_step: int = 0
    epoch_loss: float = 0.0
    epoch_targets: int = 0
    history: list[dict[str, float]] = field(default_factory=list)  # an entry per finished epoch
    points: list[Point] = field(default_factory=list)
    best_epoch: int = 0
    best_weights: dict[str, torch.Tensor] = field(default_factory=dict)


def save_checkpoint(path: Path, progress: Progress, parts: dict[str, Stateful]) -> None:
    states = {name: part.state_dict() for name, part in parts.items()}
    with new_file(path) as draft, draft.open("wb") as file:
        torch.save({"version": VERSION, "progress": vars(progress), **states}, file)


def resume(path: Path, parts: dict[str, Stateful]) -> Progress:
    """Load the checkpoint into `parts`, if there is one."""
    if not path.exists():
        return Progress()
    try:
        saved = torch.load(path, map_location="cpu", weights_only=True)
    except Exception as error:  # an unpickler raises many types on a damaged file
        raise NewscapError(f"the checkpoint {path} is damaged: delete it to train from the start") from error
    if saved["version"] > VERSION:
        raise NewscapError(f"the checkpoint {path} is from a newer newscap: upgrade, or delete it")
    for name, part in parts.items():
        if saved[name]:  # a CPU has no loss scale to hand on
            part.load_state_dict(saved[name])
    return Progress(**saved["progress"])
