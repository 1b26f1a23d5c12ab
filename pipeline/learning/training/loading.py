"""Making batches ahead of the device, so that it never waits for one."""

import multiprocessing
import signal
from collections.abc import Callable, Generator, Sequence
from typing import Any, TypeVar

import torch
from torch.utils.data import DataLoader, Dataset

from ...core.errors import NewscapError
from ...core.parallel import in_threads, worker_count

T = TypeVar("T")
U = TypeVar("U")

_MOST_WORKERS = 8  # each fills a cache of its own


def loading_workers(device: torch.device, asked: int | None, devices: int) -> int:
    """How many processes load for each of this machine's devices. With none, a thread does."""
    # A CPU needs its cores for training. And only a forked process starts with the model's tables and tokeniser.
    if device.type != "cuda" or "fork" not in multiprocessing.get_all_start_methods():
        return 0
    return min(_MOST_WORKERS, max(0, worker_count(asked) // devices - 1))


class _Jobs(Dataset[Any]):
    def __init__(self, load: Callable[[Any], Any], jobs: Sequence[Any]) -> None:
        self._load, self._jobs = load, jobs

    def __len__(self) -> int:
        return len(self._jobs)

    def __getitem__(self, index: int) -> Any:
        try:
            return self._load(self._jobs[index])
        except (NewscapError, OSError) as error:  # raised here, it would come with a traceback in its message
            return error


def _leave_sigterm_to_the_trainer(worker: int) -> None:
    """A scheduler may signal every process, and the trainer needs its batches until it has saved a checkpoint."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)


def loaded_ahead(load: Callable[[T], U], jobs: Sequence[T], workers: int, pinned: bool) -> Generator[U, None, None]:
    """`map`, in order. A GPU copies from pinned memory while it works on the batch before."""
    if not workers and not pinned:
        yield from in_threads(load, jobs, threads=1, ahead=3)
        return
    if jobs:
        load(jobs[0])  # the tables build their indices now, and not again in each worker and epoch
    loader = DataLoader(
        _Jobs(load, jobs),
        batch_size=None,
        num_workers=workers,
        pin_memory=pinned,
        worker_init_fn=_leave_sigterm_to_the_trainer,
        multiprocessing_context="fork" if workers else None,
        generator=torch.Generator(),  # so that it draws nothing from the one that decides dropout
    )
    for loaded in loader:
        if isinstance(loaded, Exception):
            raise loaded
        yield loaded
