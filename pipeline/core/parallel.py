"""Work on all cores: large jobs in processes or on a cluster, and small ones in threads."""

import multiprocessing
import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, ThreadPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from typing import TypeVar

from .cluster import Cluster
from .errors import NewscapError
from .jobs import WORKER_MARK, Job

T = TypeVar("T")
U = TypeVar("U")


def worker_count(asked: int | None) -> int:
    if asked:
        return asked
    # A container or a cluster job may use fewer cores than the machine has.
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_threads(work: Callable[[T], U], items: Iterable[T], threads: int, ahead: int = 32) -> Generator[U, None, None]:
    """`map`, in order, for work that waits or releases the GIL. It keeps `ahead` items a thread."""
    pool = ThreadPoolExecutor(threads)
    started: deque[Future[U]] = deque()
    try:
        for item in items:
            started.append(pool.submit(work, item))
            if len(started) >= ahead * threads:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def run_jobs(jobs: Mapping[T, Job], workers: int | None, cluster: Cluster | None) -> Iterator[tuple[T, bytes]]:
    """Each job's key and result, as it finishes."""
    if cluster and jobs:
        return cluster.run(jobs)
    processes = min(worker_count(workers), len(jobs))
    return _in_processes(jobs, processes) if processes > 1 else ((key, job.run()) for key, job in jobs.items())


def _in_processes(jobs: Mapping[T, Job], processes: int) -> Iterator[tuple[T, bytes]]:
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _start_worker)
    waiting, running = iter(jobs.items()), dict[Future[bytes], T]()
    try:
        while True:
            running |= {pool.submit(job.run): key for key, job in islice(waiting, 2 * processes - len(running))}
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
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
    return multiprocessing.parent_process() is not None or WORKER_MARK in os.environ
