"""Training a model into its self-contained folder."""

import inspect
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pipeline.core.files import copy, digest, file_digest, new_folder, remove
from pipeline.core.settings import Runtime, Section
from pipeline.core.tables import folder_digest
from pipeline.training.family import MODEL, MODEL_FILE, Model, ModelSettings, Run
from pipeline.training.team import is_leader

_ENGINE = Path(__file__).parents[1]
_SHARED_CODE = ("core", "text", "vision", "decoding", "training", "retrieval", "models/shared")


def describe(settings: Section, seed: int, data: Path, inputs: list[str]) -> dict[str, Any]:
    # New test data leave the weights as they were: the digests make DVC see that evaluation is stale.
    return {
        "settings": settings.model_dump(),
        "seed": seed,
        "inputs": {name: folder_digest(data / name) for name in inputs},
    }


def checkpoint_file(checkpoints: Path, name: str, description: dict[str, Any], learner: type) -> Path:
    """Named for the settings, inputs and code, so that no other run can take it up."""
    shared = sorted(path for part in _SHARED_CODE for path in (_ENGINE / part).rglob("*.py"))
    code = [file_digest(path) for path in [Path(inspect.getfile(learner)), *shared]]
    return checkpoints / f"{name}-{digest(description, code)[:16]}.pt"


def train_model(
    family: type[Model[Any]],
    settings: ModelSettings,
    *,
    data: Path,
    out: Path,
    checkpoints: Path,
    seed: int,
    runtime: Runtime,
) -> None:
    settings.check_files()
    description = describe(settings, seed, data, settings.inputs)
    description["started_from"] = [folder_digest(Path(name)) for name in settings.outside_folders]
    checkpoint = checkpoint_file(checkpoints, out.name, description, family)
    # Each process of a team builds the model from a folder, and only the leader's is kept.
    with new_folder(out) if is_leader() else TemporaryDirectory() as draft:
        folder = Path(draft)
        copy(data / "casing", folder / "casing")
        family.gather(settings, data, folder)
        family.untrained(settings, folder, seed).fit(Run(f"models.{out.name}", data, seed, runtime, checkpoint))
        MODEL.write(folder / MODEL_FILE, description)
    if is_leader():
        remove(checkpoint)
