"""The processes that train one model together: started by Fabric, by torchrun or by srun."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from ...core.errors import NewscapError
from ...core.settings import Runtime

if TYPE_CHECKING:
    from lightning_fabric import Fabric


def _count(name: str, default: int) -> int:
    return int(os.environ.get(name, default))


def launcher() -> str | None:
    if "TORCHELASTIC_RUN_ID" in os.environ:
        return "torchrun"
    # A batch job's own script has SLURM's variables too, but not those of a step.
    return "srun" if _count("SLURM_STEP_NUM_TASKS", 1) > 1 else None


def is_leader() -> bool:
    """Whether this is the process that writes the model."""
    return not _count({"torchrun": "RANK", "srun": "SLURM_PROCID", None: "LOCAL_RANK"}[launcher()], 0)


def start_fabric(runtime: Runtime, precision: Any, shard: Callable[[Any, Any], Any] | None = None) -> "Fabric":
    """Several processes train with DDP, or with FSDP if `shard` says how to lay a network over their devices."""
    import torch  # a family without weights asks only for `is_leader`
    from lightning_fabric import Fabric
    from lightning_fabric.plugins import environments
    from lightning_fabric.strategies import DDPStrategy, ModelParallelStrategy

    from ...core.devices import choose_device
    from ...core.parallel import worker_count

    kind = choose_device(runtime.device, runtime.devices).type
    environment: Any = environments.LightningEnvironment()
    devices, nodes = runtime.devices, 1
    if launcher() == "torchrun":
        environment, devices = environments.TorchElasticEnvironment(), _count("LOCAL_WORLD_SIZE", 1)
        nodes = _count("WORLD_SIZE", 1) // devices
    elif launcher() == "srun":
        environment, nodes = environments.SLURMEnvironment(auto_requeue=False), _count("SLURM_STEP_NUM_NODES", 1)
        devices = _count("SLURM_STEP_NUM_TASKS", 1) // nodes
    if devices * nodes == 1:
        return Fabric(accelerator=kind, devices=1, precision=precision, plugins=[environments.LightningEnvironment()])
    torch.set_num_threads(max(1, worker_count(None) // devices))
    if shard and precision == "16-mixed":
        raise NewscapError("runtime.strategy: fsdp cannot train in 16-mixed; set the model's precision to auto")
    strategy: Any
    if shard:  # Fabric's FSDPStrategy is for the older FSDP, which needs GPUs and one type of number in a block
        strategy = ModelParallelStrategy(shard, data_parallel_size=devices * nodes, tensor_parallel_size=1)
    else:  # a batch may leave a layer unused: ICECAP's match layer, where no caption has a name
        strategy = DDPStrategy(find_unused_parameters=True)
    strategy.cluster_environment = environment
    fabric = Fabric(accelerator=kind, devices=devices, num_nodes=nodes, precision=precision, strategy=strategy)
    fabric.launch()
    return fabric


def own_share(batches: list[list[int]], rank: int, processes: int) -> list[list[int]]:
    """Of one update's batches: whole ones where they go round evenly, else some rows of each. It may be empty."""
    if len(batches) % processes == 0:
        return batches[rank::processes]
    return [rows for batch in batches if (rows := batch[rank::processes])]


def padded_share(batches: list[list[int]], rank: int, processes: int) -> tuple[list[list[int]], int]:
    """A share, and how many of its batches count. The rest are single rows that keep it as long as the leader's.

    Processes wait for each other's passes, so all must make the same number.
    """
    share = own_share(batches, rank, processes)
    return share + [batches[0][:1]] * (len(own_share(batches, 0, processes)) - len(share)), len(share)


@contextmanager
def noting_sigterm(asked: threading.Event) -> Iterator[None]:
    """A scheduler's notice to stop then waits for the end of an update."""
    before = signal.signal(signal.SIGTERM, lambda *_: asked.set())
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
