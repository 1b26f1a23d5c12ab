"""`newscap export`."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from .. import __version__


def _project_commit() -> str | None:
    """It ends in -dirty if the project has changes that are not committed."""
    with suppress(OSError, subprocess.CalledProcessError):
        command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    return None


def export(
    system: Annotated[str, typer.Argument(help="An entry of `systems` that `dvc repro` has scored.")],
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
) -> None:
    """Write a system whole: its weights, its decoding settings and a model card."""
    from ..desk.exported_system import chance_warning, export_system

    code = {"newscap": __version__, "commit": _project_commit()}
    exported = export_system(system, Path("results"), Path("models"), folder, code)
    if warning := chance_warning(exported["settings"]):
        print(f"Warning: {warning}", file=sys.stderr)
    print(f"Exported {system}. Use it with `newscap caption PHOTO STORY --model {folder}`.")
