"""Training a model into its self-contained folder."""

import inspect
from pathlib import Path
from typing import Any

from pipeline.core.files import Format, copy, digest, file_digest, new_folder, remove
from pipeline.core.settings import Runtime
from pipeline.core.tables import tables_digest
from pipeline.training.family import Model, ModelSettings, Run

MODEL = Format("model", 1)
MODEL_FILE = "model.json"

_ENGINE = Path(__file__).parents[1]
_SHARED_CODE = ("core", "text", "vision", "decoding", "training", "models/shared")


def _code_digest(family: type[Model[Any]]) -> str:
    shared = sorted(path for part in _SHARED_CODE for path in (_ENGINE / part).rglob("*.py"))
    return digest([file_digest(path) for path in [Path(inspect.getfile(family)), *shared]])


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
    description = {
        "settings": settings.model_dump(),
        "seed": seed,
        # New test data leave the weights as they were: these make DVC see that evaluation is stale.
        "inputs": {name: tables_digest(data / name) for name in settings.inputs},
    }
    checkpoint = checkpoints / f"{out.name}-{digest(description, _code_digest(family))[:16]}.pt"
    with new_folder(out) as folder:
        copy(data / "casing", folder / "casing")
        family.gather(settings, data, folder)
        family.untrained(settings, folder, seed).fit(Run(out.name, data, seed, runtime, checkpoint))
        MODEL.write(folder / MODEL_FILE, description)
    remove(checkpoint)
