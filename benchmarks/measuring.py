"""What the speed benchmarks share."""

import argparse
import json
import os
import platform
import time
from collections.abc import Callable
from typing import Any, TypeVar

from pipeline.core.devices import choose_device

T = TypeVar("T")


def arguments(description: str | None, argv: list[str] | None = None, **defaults: Any) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    for name, default in defaults.items():
        kind: dict[str, Any] = {"action": "store_true"} if default is False else {"type": type(default)}
        parser.add_argument(f"--{name.replace('_', '-')}", default=default, help=" ", **kind)
    return parser.parse_args(argv)


def device_named(name: str) -> str:
    return choose_device(name).type


def timed(work: Callable[[], T], device: str = "cpu") -> tuple[float, T]:
    def now() -> float:
        if device != "cpu":
            import torch

            torch.accelerator.synchronize()
        return time.perf_counter()

    started = now()
    result = work()
    return now() - started, result


def require(holds: bool, what: str) -> None:
    if not holds:
        raise SystemExit(f"The two sides disagree, so their speeds cannot be compared: {what}")


def finish(device: str = "cpu", **figures: Any) -> None:
    """Prints the last line."""
    hardware = f"{os.cpu_count()} {platform.machine()} cores"
    if device == "cuda":
        import torch

        hardware = torch.cuda.get_device_name()
    rounded = {key: float(f"{value:.4g}") if isinstance(value, float) else value for key, value in figures.items()}
    print(json.dumps({**rounded, "hardware": hardware}), flush=True)
