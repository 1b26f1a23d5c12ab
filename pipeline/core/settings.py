"""Strict settings: an unknown key or an impossible value is refused by name."""

import difflib
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, ValidationError
from pydantic_core import ErrorDetails

from .cluster import Cluster
from .errors import NewscapError

Seed = Annotated[int, Field(ge=0, lt=2**32)]
Share = Annotated[float, Field(ge=0, lt=1)]


def suggestion(word: object, choices: list[str]) -> str:
    close = difflib.get_close_matches(str(word).lower(), choices, n=1)
    return f"did you mean {close[0]}?" if close else f"choose from {', '.join(choices) or 'none'}"


class Section(BaseModel):
    """One section of the settings."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)

    @classmethod
    def parse(cls, values: Any, where: str) -> Self:
        if not isinstance(values, dict):
            raise NewscapError(f"{where}: expected `key: value` settings, found {values!r}")
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise NewscapError("\n".join(cls._explain(fault, where) for fault in error.errors())) from None

    @classmethod
    def _explain(cls, fault: ErrorDetails, where: str) -> str:
        name = ".".join([where, *(str(part) for part in fault["loc"] if part != "[key]")])
        match fault["type"]:
            case "extra_forbidden":
                return f"{name}: no such setting; {suggestion(fault['loc'][-1], list(cls.model_fields))}"
            case "missing":
                return f"{name}: this setting is required"
            case "value_error":
                return f"{name}: {fault['ctx']['error']}"
        return f"{name}: {fault['msg'].removeprefix('Input ')}, not {fault['input']!r}"


class Runtime(Section):
    """How to use this machine. No working stage is rerun when these change."""

    workers: PositiveInt | None = None
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    devices: int = Field(default=1, ge=1, le=64)  # that train one model together
    strategy: Literal["ddp", "fsdp"] = "ddp"  # fsdp shards a frozen base among them
    live_curves: bool = True
    ray_address: str | None = Field(default=None, min_length=1)
    cache_mb: PositiveInt = 1024
    checkpoint_minutes: float = Field(default=10, ge=0)
    java_minutes: float = Field(default=30, gt=0)
    connections: int = Field(default=16, ge=1, le=256)
    requests_per_second: float = Field(default=1, gt=0)  # to each host
    contact: str | None = Field(default=None, pattern="^[ -~]{1,200}$")  # for the crawler's User-Agent

    def cluster(self, gpus: int = 0) -> Cluster | None:
        return Cluster(self.ray_address, gpus) if self.ray_address else None
