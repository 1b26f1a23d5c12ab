"""Training a model into its self-contained folder."""

from pathlib import Path
from tempfile import TemporaryDirectory

from ...core.files import digest, new_folder, remove
from ...core.settings import Runtime
from ...core.tables import Row, folder_digest
from ..family.folder import MODEL, MODEL_FILE, checksums
from ..family.model import Run, SomeModel
from ..family.plan import plan_model
from ..family.settings import ModelSettings
from .team import is_leader


def checkpoint_file(checkpoints: Path, name: str, description: Row) -> Path:
    """Named for the settings, inputs and code, so that no other run can take it up."""
    return checkpoints / f"{name}-{digest(description)[:16]}.pt"


def train_model(
    family: type[SomeModel],
    settings: ModelSettings,
    *,
    data: Path,
    out: Path,
    checkpoints: Path,
    seed: int,
    runtime: Runtime,
    curves: Path | None = None,
) -> None:
    """Gather what the model's inputs need, fit it, and describe the result in model.json."""
    settings.check_files()
    description = plan_model(family, settings, seed, data)
    description["started_from"] = [folder_digest(Path(name)) for name in settings.outside_folders]
    checkpoint = checkpoint_file(checkpoints, out.name, description)
    # Each process of a team builds the model from a folder, and only the leader's is kept.
    with new_folder(out) if is_leader() else TemporaryDirectory() as draft:
        folder = Path(draft)
        for each in settings.inputs:
            each.gather(data, folder)
        family.gather(settings, data, folder)
        run = Run(f"models.{out.name}", data, seed, runtime, checkpoint, curves)
        family.untrained(settings, folder, seed).fit(run)
        MODEL.write(folder / MODEL_FILE, {**description, "files": checksums(folder)})
    if is_leader():
        remove(checkpoint)
