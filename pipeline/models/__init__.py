"""Model families. Each module or folder here is one, named as in `family:`, and exposes its class as `FAMILY`."""

import importlib
import pkgutil
from pathlib import Path

from ..core.errors import NewscapError
from ..core.settings import Runtime, suggestion
from ..learning.family.folder import MODEL_FILE, check_present, read_description
from ..learning.family.model import SomeModel
from ..learning.family.settings import ModelSettings


def parse_model(values: object, where: str) -> tuple[type[SomeModel], ModelSettings]:
    """The family that an entry of `models` names, and the entry as that family's settings."""
    names = [module.name for module in pkgutil.iter_modules(__path__)]
    name = values.get("family") if isinstance(values, dict) else None
    if name not in names and where.endswith(MODEL_FILE):
        raise NewscapError(f"{where} names the family {name}: run `python -m newscap` in the project that has its file")
    if name not in names:
        raise NewscapError(f"{where}.family: there is no family {name}; {suggestion(name, names)}")
    family = importlib.import_module(f"{__name__}.{name}").FAMILY
    return family, family.Settings.parse(values, where)


def load_model(folder: Path, runtime: Runtime) -> SomeModel:
    """A trained model. A missing or damaged file of its folder is refused by name."""
    family, settings = parse_model(read_description(folder).get("settings"), str(folder / MODEL_FILE))
    check_present(folder, [*family.files, *(name for each in settings.inputs for name in each.files)])
    model = family(settings, folder)
    model.restore(runtime)
    return model


def build_model(values: object, where: str, runtime: Runtime) -> SomeModel:
    """A model that needs no corpus, from its entry alone."""
    family, settings = parse_model(values, where)
    if family.learns(settings) or any(each.needs_corpus for each in settings.inputs):
        raise NewscapError(f"{where}: a model of the family {settings.family} must be trained with `dvc repro`")
    model = family(settings)
    model.restore(runtime)
    return model
