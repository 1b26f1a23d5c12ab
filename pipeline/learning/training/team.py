"""The processes that train one model together: started by Fabric, by torchrun or by srun."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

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


def start_fabric(runtime: Runtime, precision: Any) -> "Fabric":
    import torch  # a family without weights asks only for `is_leader`
    from lightning_fabric import Fabric
    from lightning_fabric.plugins import environments
    from lightning_fabric.strategies import DDPStrategy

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
    # A batch may leave a layer unused: ICECAP's match layer, where no caption has a name.
    strategy = DDPStrategy(cluster_environment=environment, find_unused_parameters=True)
    fabric = Fabric(accelerator=kind, devices=devices, num_nodes=nodes, precision=precision, strategy=strategy)
    fabric.launch()
    return fabric


def own_share(batches: list[list[int]], rank: int, processes: int) -> list[list[int]]:
    """Of one update's batches: whole ones where they go round evenly, else some rows of each. It may be empty."""
    if len(batches) % processes == 0:
        return batches[rank::processes]
    return [rows for batch in batches if (rows := batch[rank::processes])]


@contextmanager
def noting_sigterm(asked: threading.Event) -> Iterator[None]:
    """A scheduler's notice to stop then waits for the end of an update."""
    before = signal.signal(signal.SIGTERM, lambda *_: asked.set())
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
