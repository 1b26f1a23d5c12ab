"""Running jobs on a Ray cluster. Files travel as bytes, so its machines need share no disk."""

import logging
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from .errors import NewscapError, first_line
from .jobs import WORKER_MARK, Job

K = TypeVar("K")

NO_RAY = 'runtime.ray_address needs the `ray` extra: run `pip install "ray>=2.61,<3"`'
_RETRIES = 3  # of a job whose worker died


@dataclass(frozen=True)
class Cluster:
    address: str
    gpus: int = 0  # for each job

    def run(self, jobs: Mapping[K, Job]) -> Iterator[tuple[K, bytes]]:
        ray = self._connect()
        try:
            if self.gpus and not ray.cluster_resources().get("GPU"):
                raise NewscapError("runtime.device is cuda, and the Ray cluster has no GPU")
            # Without max_calls, Ray starts a new process, which loads its model again, for each job on a GPU.
            remote = ray.remote(max_calls=0, num_cpus=1, num_gpus=self.gpus, max_retries=_RETRIES)(_call)
            waiting, running = iter(jobs.items()), dict[Any, K]()
            while True:
                # Asked each time, as machines may come and go.
                room = 2 * max(1, int(ray.cluster_resources().get("GPU" if self.gpus else "CPU", 1))) - len(running)
                for key, job in islice(waiting, max(0, room)):
                    running[remote.remote(job.work, job.file.read_bytes())] = key
                if not running:
                    return
                (finished,), _ = ray.wait(list(running))
                yield running.pop(finished), ray.get(finished)
        except ray.exceptions.RayError as error:
            cause = getattr(error, "cause", None) or error
            raise NewscapError(f"a job failed on the Ray cluster: {first_line(cause)}") from None
        finally:
            ray.shutdown()

    def _connect(self) -> Any:
        os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
        try:
            import ray
        except ImportError:
            raise NewscapError(NO_RAY) from None
        # The workers run this copy of the code, which may be an experiment's.
        environment = {"py_modules": [str(Path(__file__).parents[1])], "env_vars": {WORKER_MARK: "1"}}
        try:
            ray.init(self.address, runtime_env=environment, logging_level=logging.ERROR)
        except (OSError, ValueError, RuntimeError) as error:
            raise NewscapError(f"runtime.ray_address: cannot join {self.address} ({first_line(error)})") from None
        return ray


def _call(work: Any, content: bytes) -> bytes:
    return work(content)
