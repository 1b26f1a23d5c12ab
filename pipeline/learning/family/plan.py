"""A model's plan: digests of all that decides its weights. DVC trains a model again when its plan changes."""

import inspect
import sys
from pathlib import Path

from ...core.code import ENGINE, INSTALLED_NAME, code_digest, other_files
from ...core.files import Format, digest
from ...core.migrations import RELEASED_CODE
from ...core.records import CORPUS, CORPUS_SUMMARY
from ...core.tables import Row, folder_digest
from .model import SomeModel
from .settings import ModelSettings

PLAN = Format("plan", 1)


def family_files(entry: Path, engine: Path = ENGINE) -> list[Path]:
    """The files from which all that a family uses can be found. In its folder any file counts, such as a prompt."""
    own = [*entry.parent.rglob("[!.]*.py"), *other_files(entry.parent)] if entry.name == "__init__.py" else [entry]
    return [*own, engine / "learning" / "training" / "train_model.py", engine / "models" / "__init__.py"]


def family_entry(name: str) -> Path:
    """The file that holds its `FAMILY`. It must have been imported."""
    return Path(inspect.getfile(sys.modules[f"{INSTALLED_NAME}.models.{name}"]))


def family_digest(name: str) -> str:
    """Of the code that trains and runs this family alone."""
    return code_digest(*family_files(family_entry(name)))


def code_differs(description: Row) -> bool | None:
    """Whether the model of that model.json was trained by other code than this. None if its folder cannot tell."""
    if "code" not in description or description["code"].startswith(RELEASED_CODE):
        return None
    return bool(description["code"] != family_digest(description["settings"]["family"]))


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
