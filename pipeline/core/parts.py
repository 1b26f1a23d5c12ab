"""The finished parts of a long job, kept until it succeeds so that a killed run need not make them again."""

import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from .files import digest, new_file

_kept: ContextVar[Path | None] = ContextVar("kept parts", default=None)


@contextmanager
def keeping_parts(root: Path, name: str, *identity: Any) -> Iterator[None]:
    """Within it, `parts` outlive the process. `identity` must stand for all the job's settings, inputs and code."""
    folder = root / f"{name}-{digest(identity)[:16]}"
    mark = folder / f"{os.getpid()}.user"  # experiments that run side by side may share the folder
    mark.mkdir(parents=True, exist_ok=True)
    token = _kept.set(folder)
    try:
        yield
    finally:
        _kept.reset(token)
        mark.rmdir()
    if not any(psutil.pid_exists(int(other.stem)) for other in folder.glob("*.user")):
        shutil.rmtree(folder, ignore_errors=True)


class Parts:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def path(self, key: Any) -> Path:
        """The file exists only once it is whole."""
        return self._folder / digest(key)[:24]

    def save(self, key: Any, content: bytes) -> None:
        # Two experiments may be making the same part.
        private = self.path(key).with_suffix(f".{os.getpid()}")
        with new_file(private) as draft:
            draft.write_bytes(content)
        private.replace(self.path(key))

    def content(self, key: Any, make: Callable[[], bytes]) -> bytes:
        if self.path(key).exists():
            return self.path(key).read_bytes()
        self.save(key, made := make())
        return made

    def value(self, key: Any, make: Callable[[], Any]) -> Any:
        """As it comes back from JSON."""
        return json.loads(self.content(key, lambda: json.dumps(make()).encode()))


@contextmanager
def parts(*identity: Any) -> Iterator[Parts]:
    """`identity` tells one step of the job from the others."""
    if kept := _kept.get():
        yield Parts(kept / digest(identity)[:16])
    else:
        with TemporaryDirectory() as folder:
            yield Parts(Path(folder))
