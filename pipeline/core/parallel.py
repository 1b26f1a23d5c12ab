"""Work on all cores: shards of tables in processes, and smaller jobs in threads."""

import multiprocessing
import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pipeline.core.errors import NewscapError
from pipeline.core.progress import track
from pipeline.core.tables import Row, Shard, Table, TableSpec, read_shard, write_manifest, write_shard

T = TypeVar("T")
U = TypeVar("U")


@dataclass(frozen=True)
class Conversion:
    """The making of one table from another. `convert` must be picklable."""

    source: Table
    convert: Callable[[list[Row]], list[Row]]
    target: Path
    spec: TableSpec
    details: Row | None = None


def worker_count(asked: int | None) -> int:
    if asked:
        return asked
    # A container or a cluster job may use fewer cores than the machine has.
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_threads(work: Callable[[T], U], items: Iterable[T], threads: int) -> Generator[U, None, None]:
    """`map`, in order, for work that waits or releases the GIL. It reads only a little ahead."""
    pool = ThreadPoolExecutor(threads)
    started: deque[Future[U]] = deque()
    try:
        for item in items:
            started.append(pool.submit(work, item))
            if len(started) >= 32 * threads:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def convert_tables(conversions: list[Conversion], description: str, workers: int | None) -> None:
    """The output does not depend on the number of workers."""
    jobs = [
        (conversion.convert, shard, conversion.target, conversion.spec, number)
        for conversion in conversions
        for number, shard in enumerate(conversion.source.shards)
    ]
    processes = min(worker_count(workers), len(jobs))
    if processes <= 1:
        shards = [_convert_shard(*job) for job in track(jobs, description, len(jobs))]
    else:
        shards = _in_processes(jobs, processes, description)
    for conversion in conversions:
        count = len(conversion.source.shards)
        write_manifest(conversion.target, conversion.spec, shards[:count], conversion.details)
        del shards[:count]


def _convert_shard(
    convert: Callable[[list[Row]], list[Row]], source: Path, target: Path, spec: TableSpec, number: int
) -> Shard:
    return write_shard(target, spec, number, convert(read_shard(source)))


def _in_processes(jobs: list[tuple], processes: int, description: str) -> list[Shard]:
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _start_worker)
    try:
        futures = [pool.submit(_convert_shard, *job) for job in jobs]
        return [future.result() for future in track(futures, description, len(futures))]
    except BrokenProcessPool:
        raise NewscapError("a worker process died, perhaps short of memory: lower runtime.workers") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def in_worker() -> bool:
    """Whether other workers share the cores, so that this one should keep to a single thread."""
    return multiprocessing.parent_process() is not None
