"""Builds the wheel so that it installs one name, `newscap`.

A clone and a project keep the engine in a top-level `pipeline/`, for DVC to hash. Installed under that name, it would
clash with any user's own pipeline.py. So the wheel holds it as `newscap._engine`, with each import renamed, and holds
the untouched files too, for `newscap init` to copy.
"""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

INSTALLED = {"newscap": "newscap", "pipeline": "newscap/_engine"}
COPIED_BY_INIT = (
    *("newscap", "pipeline", "stages", "presets", "docs"),
    *("dvc.yaml", ".gitignore", ".gitattributes", ".dvcignore", ".dvc/config", ".dvc/.gitignore"),
)
_ENGINE_IMPORT = re.compile(rb"^( *from )pipeline\b", re.MULTILINE)


class OneName(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._renamed = TemporaryDirectory()
        if version == "editable":  # it runs the clone as it is
            return
        for name in COPIED_BY_INIT:
            for file in self._files(name):
                build_data["force_include"][str(Path(self.root, file))] = f"newscap/template/{file.as_posix()}"
        for package, installed in INSTALLED.items():
            for file in self._files(package):
                content, copy = Path(self.root, file).read_bytes(), Path(self._renamed.name, file)
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(
                    _ENGINE_IMPORT.sub(rb"\1newscap._engine", content) if file.suffix == ".py" else content
                )
                build_data["force_include"][str(copy)] = f"{installed}/{file.relative_to(package).as_posix()}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._renamed.cleanup()

    def _files(self, name: str) -> list[Path]:
        """That file, or those in that folder, relative to the project."""
        top = Path(self.root, name)
        found = [path.relative_to(self.root) for path in (top, *sorted(top.rglob("*"))) if path.is_file()]
        return [path for path in found if "__pycache__" not in path.parts]
