"""A piece of work that another process or machine can do."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

WORKER_MARK = "NEWSCAP_WORKER"  # an environment variable that a cluster's workers have


class Job(NamedTuple):
    work: Callable[[bytes], bytes]  # picklable
    file: Path  # what it works on

    def run(self) -> bytes:
        return self.work(self.file.read_bytes())
