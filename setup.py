"""Two corrections to what setuptools puts into the wheel. Everything else about the build is in pyproject.toml."""

import shutil
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class FreshBuild(build_py):
    def run(self) -> None:
        """All that lies in build/ is packed, even a file that has been deleted since the last build."""
        shutil.rmtree(Path(self.build_lib, "newscap"), ignore_errors=True)
        super().run()

    def find_package_modules(self, package: str, package_dir: str) -> list[tuple[str, str, str]]:
        """The project's files come from the clone's top folder, whose scripts are not among them."""
        return [] if package == "newscap.project_files" else super().find_package_modules(package, package_dir)


setup(cmdclass={"build_py": FreshBuild})
