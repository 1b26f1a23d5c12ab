"""A model's plan: digests of all that decides its weights. DVC trains a model again when its plan changes."""

import inspect
import sys
from pathlib import Path

from pipeline.core.code import ENGINE, INSTALLED_NAME, code_digest
from pipeline.core.files import Format
from pipeline.core.records import CORPUS, CORPUS_SUMMARY
from pipeline.core.tables import Row, folder_digest
from pipeline.family.model import SomeModel
from pipeline.family.settings import ModelSettings

PLAN = Format("plan", 1)
_RUNNING_ANY_FAMILY = (ENGINE / "training" / "folder.py", ENGINE / "models" / "__init__.py")


def family_files(name: str) -> list[Path]:
    """The files from whose imports all that a family uses can be found. It must have been imported."""
    return [Path(inspect.getfile(sys.modules[f"{INSTALLED_NAME}.models.{name}"])), *_RUNNING_ANY_FAMILY]


def family_digest(name: str) -> str:
    """Of the code that trains and runs this family, and of no other's."""
    return code_digest(*family_files(name))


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
