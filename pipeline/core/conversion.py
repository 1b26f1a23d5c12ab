"""Making one table from another, shard by shard."""

import os
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from .cluster import Cluster
from .jobs import Job
from .parallel import run_jobs
from .parts import parts
from .progress import say, track
from .tables import Row, Table, TableSpec, describe_shard, read_shard, shard_bytes, shard_path, write_manifest

Convert = Callable[[list[Any]], list[Any]]  # from rows of one table to rows of another


@dataclass(frozen=True)
class Conversion:
    """`convert` must be picklable, and give a row for each row."""

    source: Table[Any]
    convert: Convert
    target: Path
    spec: TableSpec[Any]
    details: Row | None = None


def _converted(convert: Convert, spec: TableSpec[Any], source: bytes) -> bytes:
    return shard_bytes(spec, convert(read_shard(pa.BufferReader(source))))


def finished_share(conversion: Conversion, description: str) -> float:
    """How much of it an earlier run of `convert_tables`, with this conversion alone, has left on the disk."""
    shards = range(len(conversion.source.shards))
    with parts(description, [conversion.details]) as done:
        return sum(done.path((0, number)).exists() for number in shards) / max(1, len(shards))


def convert_tables(
    conversions: list[Conversion], description: str, workers: int | None, cluster: Cluster | None = None
) -> None:
    """The output depends neither on where the work is done, nor on how often it was interrupted."""
    jobs = {
        (index, number): Job(partial(_converted, conversion.convert, conversion.spec), shard)
        for index, conversion in enumerate(conversions)
        for number, shard in enumerate(conversion.source.shards)
    }
    with parts(description, [conversion.details for conversion in conversions]) as done:
        waiting = {key: job for key, job in jobs.items() if not done.path(key).exists()}
        if len(waiting) < len(jobs):
            say(f"Resuming: {len(jobs) - len(waiting):,} of {len(jobs):,} shards are done.")
        for key, content in track(run_jobs(waiting, workers, cluster), description, len(waiting)):
            done.save(key, content)
        for index, conversion in enumerate(conversions):
            conversion.target.mkdir(parents=True, exist_ok=True)
            paths = [shard_path(conversion.target, number) for number in range(len(conversion.source.shards))]
            for number, path in enumerate(paths):
                try:
                    os.link(done.path((index, number)), path)  # a copy would need the table's size twice
                except OSError:
                    shutil.copyfile(done.path((index, number)), path)
            write_manifest(conversion.target, conversion.spec, map(describe_shard, paths), conversion.details)


def per_shard(
    table: Table[Any], measure: Callable[[list[Any]], Any], description: str, *identity: Any
) -> Iterator[Any]:
    """`measure` of each shard's rows, as it comes back from JSON. A killed run does not measure a shard twice."""

    def read_and_measure(shard: Path) -> Any:
        return measure(read_shard(shard))

    with parts(description, *identity) as done:
        for shard in track(table.shards, description, len(table.shards)):
            yield done.value(shard.name, partial(read_and_measure, shard))
