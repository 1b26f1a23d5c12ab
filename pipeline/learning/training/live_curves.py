"""Curves to watch while a model trains. They are no stage's output, so DVC neither caches nor deletes them."""

from contextlib import suppress
from pathlib import Path

from dvclive import Live
from scmrepo.exceptions import SCMError

from .checkpoints import Point


class _Live(Live):
    def _init_dvc(self) -> None:
        with suppress(SCMError):  # DVCLive 3.49 fails in a repository with no commit, which a new project is
            super()._init_dvc()


class LiveCurves:
    """DVCLive's folder: a file for each curve, the latest values, and a page that reloads itself."""

    def __init__(self, folder: Path, earlier: list[Point]) -> None:
        """A resumed run gives its checkpoint's points, which replace any that were logged after it."""
        # By default it would rewrite dvc.yaml, and save an experiment of its own.
        self._live = _Live(str(folder), report="html", save_dvc_exp=False, dvcyaml=False)
        if earlier:
            self.add(*earlier)

    def add(self, *points: Point) -> None:
        for step, values in points:
            self._live.step = step
            for name, value in values.items():
                self._live.log_metric(name, value)
        self._live.next_step()  # writes the page, and tells DVC's extension for VS Code
