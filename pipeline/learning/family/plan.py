"""A model's plan: digests of all that decides its weights. DVC trains a model again when its plan changes."""

import inspect
import sys
from pathlib import Path

from ...core.code import ENGINE, INSTALLED_NAME, code_digest
from ...core.files import Format, digest, file_digest
from ...core.records import CORPUS, CORPUS_SUMMARY
from ...core.tables import Row, folder_digest
from .model import SomeModel
from .settings import ModelSettings

PLAN = Format("plan", 1)
_RUNNING_ANY_FAMILY = (ENGINE / "learning" / "training" / "train_model.py", ENGINE / "models" / "__init__.py")


def family_files(name: str) -> list[Path]:
    """The files from whose imports all that a family uses can be found. It must have been imported."""
    return [Path(inspect.getfile(sys.modules[f"{INSTALLED_NAME}.models.{name}"])), *_RUNNING_ANY_FAMILY]


def family_digest(name: str) -> str:
    """Of the code that trains and runs this family alone. In its folder any file counts, such as a prompt."""
    entry, *shared = family_files(name)
    in_folder = sorted(entry.parent.rglob("[!.]*")) if entry.name == "__init__.py" else []
    files = [path for path in in_folder if path.is_file() and "__pycache__" not in path.parts]
    code = code_digest(entry, *shared, *(path for path in files if path.suffix == ".py"))
    return digest(code, [file_digest(path) for path in files if path.suffix != ".py"])


def plan_model(family: type[SomeModel], settings: ModelSettings, seed: int, data: Path) -> Row:
    tables = sorted({"split", *(table for each in settings.inputs for table in each.tables)})
    corpus = CORPUS.read(data / "corpus" / CORPUS_SUMMARY)
    return {
        "settings": settings.model_dump(),
        "seed": seed if family.learns(settings) else None,
        # New test data leave the weights as they were. These digests make DVC see that evaluation is stale.
        "inputs": {table: folder_digest(data / table) for table in tables},
        "code": family_digest(settings.family),
        "corpus": {key: corpus[key] for key in ("name", "synthetic")},
    }


def is_current(planned: Path, plan: Row) -> bool:
    """Whether the file holds that plan. By digest, as a setting that is a tuple comes back from JSON as a list."""
    saved = PLAN.read(planned)
    return digest({key: saved.get(key) for key in plan}) == digest(plan)
