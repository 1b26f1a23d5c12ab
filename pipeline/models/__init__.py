"""Model families. Each module here is one, named as in `family:`, and exposes its class as `FAMILY`."""

import importlib
import pkgutil
from pathlib import Path
from typing import Any

from pipeline.core.errors import NewscapError
from pipeline.core.settings import Runtime, suggestion
from pipeline.training.family import MODEL, MODEL_FILE, Model, ModelSettings


def parse_model(values: Any, where: str) -> tuple[type[Model[Any]], ModelSettings]:
    """The family that an entry of `models` names, and the entry as that family's settings."""
    names = [module.name for module in pkgutil.iter_modules(__path__) if not module.ispkg]
    name = values.get("family") if isinstance(values, dict) else None
    if name not in names and where.endswith(MODEL_FILE):
        raise NewscapError(f"{where} names the family {name}: run `python -m newscap` in the project that has its file")
    if name not in names:
        raise NewscapError(f"{where}.family: there is no family {name}; {suggestion(name, names)}")
    family = importlib.import_module(f"{__name__}.{name}").FAMILY
    return family, family.Settings.parse(values, where)


def load_model(folder: Path, runtime: Runtime) -> Model[Any]:
    family, settings = parse_model(MODEL.read(folder / MODEL_FILE)["settings"], str(folder / MODEL_FILE))
    model = family(settings, folder)
    model.restore(runtime)
    return model
