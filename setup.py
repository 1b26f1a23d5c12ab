"""Everything else about the build is in pyproject.toml."""

import shutil
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class FreshBuild(build_py):
    """setuptools packs all that lies in build/, so a file deleted since the last build would be in the wheel."""

    def run(self) -> None:
        shutil.rmtree(Path(self.build_lib, "newscap"), ignore_errors=True)
        super().run()


setup(cmdclass={"build_py": FreshBuild})
