"""Where the stages read and write."""

import os
from pathlib import Path

PARAMS = Path("params.yaml")
DATA, PLANS, MODELS, RESULTS = Path("data"), Path("plans"), Path("models"), Path("results")
FINGERPRINTS = DATA / "fingerprints"


def project_root() -> Path:
    """A queued experiment runs in a copy of the project. This is the project itself."""
    return Path(os.environ.get("DVC_ROOT", "."))


def live_curves(name: str) -> Path:
    """Queued experiments run side by side, in copies that are deleted. So each has a folder in the project itself."""
    is_a_copy = project_root().resolve() != Path.cwd().resolve()
    return project_root() / "dvclive" / (os.environ.get("DVC_EXP_NAME", "") if is_a_copy else "") / name


def resumable_state() -> Path:
    """Outside the outputs, which DVC deletes before a run; and shared with queued experiments."""
    return project_root() / ".cache"
