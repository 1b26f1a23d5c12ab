"""Saying what a long job needs before it starts, and refusing one that would fill the disk."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from rich.filesize import decimal

from .errors import NewscapError
from .progress import say


def require_disk(job: str, size: float, folder: Path, remedy: str = "free some space") -> None:
    """`size` is in bytes, and is to be written into `folder`, which need not exist yet."""
    existing = next(path for path in (folder.resolve(), *folder.resolve().parents) if path.exists())
    if size > (free := shutil.disk_usage(existing).free):
        raise NewscapError(
            f"{job} needs {decimal(int(size))} of disk, and {existing} has {decimal(free)} free: {remedy}"
        )


@dataclass(frozen=True)
class Needs:
    """An estimate."""

    disk: float  # bytes
    memory: float  # bytes, on each device
    seconds: float
    device: str

    def state(self, job: str) -> None:
        time = f"{self.seconds / 3600:,.1f} hours" if self.seconds >= 3600 else f"{max(1, self.seconds / 60):.0f} min"
        disk, memory = decimal(int(self.disk)), decimal(int(self.memory))
        say(f"{job} needs about {disk} of disk, {memory} of memory and {time} on {self.device}.")
