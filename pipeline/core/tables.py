"""Sharded Parquet tables: a folder of shards, and a `table.json` that lists them."""

from collections import OrderedDict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, Generic, cast

import pyarrow as pa
import pyarrow.parquet as pq
from typing_extensions import TypeVar  # for its `default`, which Python has from 3.13

from .files import Format, copy, digest, file_digest, new_file

Row = dict[str, Any]
Shard = dict[str, Any]  # its entry in table.json
T = TypeVar("T")
RowT = TypeVar("RowT", bound=Mapping[str, Any], default=Row)

MANIFEST = "table.json"


@dataclass(frozen=True)
class TableSpec(Generic[RowT]):
    """What a kind of table holds. The first column is its key."""

    format: Format
    schema: pa.Schema
    shard_rows: int = 65_536
    group_rows: int = 4096  # looking up one row reads its whole group
    compressed: bool = True
    # The value of each column that was added later, for tables that were stored without it.
    defaults: Mapping[str, Any] = field(default_factory=dict)


def chunks(items: Iterable[T], count: int) -> Iterator[list[T]]:
    remaining = iter(items)
    while chunk := list(islice(remaining, count)):
        yield chunk


def shard_path(folder: Path, number: int) -> Path:
    return folder / f"part-{number:05d}.parquet"


def shard_bytes(spec: TableSpec[Any], rows: Iterable[Mapping[str, Any]]) -> bytes:
    content = pa.BufferOutputStream()
    pq.write_table(
        pa.Table.from_pylist([{**spec.defaults, **row} for row in rows], spec.schema),
        content,
        row_group_size=spec.group_rows,
        compression="zstd" if spec.compressed else "none",
        use_dictionary=False,
        write_statistics=False,
    )
    return content.getvalue().to_pybytes()


def describe_shard(path: Path) -> Shard:
    return {"file": path.name, "rows": pq.read_metadata(path).num_rows, "sha256": file_digest(path)}


def write_manifest(folder: Path, spec: TableSpec[Any], shards: Iterable[Shard], details: Row | None = None) -> None:
    """Make a table of the shards in `folder`. Until then, nothing reads them."""
    spec.format.write(folder / MANIFEST, {"details": details or {}, "shards": list(shards)})


class TableWriter:
    """Takes rows one at a time, and holds at most a shard of them."""

    def __init__(self, folder: Path, spec: TableSpec[Any]) -> None:
        self._folder, self._spec = folder, spec
        self._rows: list[Mapping[str, Any]] = []
        self._shards: list[Shard] = []

    def __len__(self) -> int:
        return len(self._rows) + sum(shard["rows"] for shard in self._shards)

    def take_shards(self, table: Path) -> None:
        """Start with a copy of another table's shards."""
        self._shards = self._spec.format.read(table / MANIFEST)["shards"]
        for shard in self._shards:
            copy(table / shard["file"], self._folder / shard["file"])

    def add(self, row: Mapping[str, Any]) -> None:
        self._rows.append(row)
        if len(self._rows) == self._spec.shard_rows:
            self._flush()

    def finish(self, details: Row | None = None) -> None:
        if self._rows:
            self._flush()
        write_manifest(self._folder, self._spec, self._shards, details)

    def _flush(self) -> None:
        path = shard_path(self._folder, len(self._shards))
        with new_file(path) as draft:
            draft.write_bytes(shard_bytes(self._spec, self._rows))
        self._shards.append(describe_shard(path))
        self._rows = []


def write_table(
    folder: Path, spec: TableSpec[Any], rows: Iterable[Mapping[str, Any]], details: Row | None = None
) -> None:
    writer = TableWriter(folder, spec)
    for row in rows:
        writer.add(row)
    writer.finish(details)


def folder_digest(folder: Path) -> str:
    """Stands for all that is in `folder` without reading its shards, whose checksums are in their manifests."""
    files = (path for path in folder.rglob("[!.]*") if path.is_file() and path.suffix != ".parquet")
    return digest({path.relative_to(folder).as_posix(): file_digest(path) for path in files})


class Table(Generic[RowT]):
    """Streams a table's rows, or looks them up by key through a cache of bounded size."""

    def __init__(self, folder: Path, spec: TableSpec[RowT], cache_mb: float = 64) -> None:
        manifest = spec.format.read(folder / MANIFEST)
        self.details: Row = manifest["details"]
        self.shards = [folder / shard["file"] for shard in manifest["shards"]]
        self._length = sum(shard["rows"] for shard in manifest["shards"])
        self._key, self._defaults = spec.schema.names[0], spec.defaults
        self._groups: OrderedDict[tuple[int, int], pa.Table] = OrderedDict()
        self._free_bytes = cache_mb * 2**20

    def __len__(self) -> int:
        return self._length

    def rows(self, *columns: str) -> Iterator[RowT]:
        """Only those columns, if any are named."""
        for shard in self.shards:
            for row in read_shard(shard, *columns):
                yield self._completed(row, columns)

    def _completed(self, stored: Row, columns: tuple[str, ...] = ()) -> RowT:
        for name, value in self._defaults.items():
            if name in columns or not columns:
                stored.setdefault(name, value)
        return cast(RowT, stored)

    def __getitem__(self, key: str) -> RowT:
        shard, group, row = self._places[key]
        (stored,) = self._group(shard, group).slice(row, 1).to_pylist()
        return self._completed(stored)

    @cached_property
    def _footers(self) -> list[pq.FileMetaData]:
        return [pq.read_metadata(shard) for shard in self.shards]

    @cached_property
    def _places(self) -> dict[str, tuple[int, int, int]]:
        places = {}
        for shard, footer in enumerate(self._footers):
            keys = (row[self._key] for row in read_shard(self.shards[shard], self._key))
            for group in range(footer.num_row_groups):
                for row, key in enumerate(islice(keys, footer.row_group(group).num_rows)):
                    places[key] = (shard, group, row)
        return places

    def _group(self, shard: int, group: int) -> pa.Table:
        place = (shard, group)
        if place not in self._groups:
            # Opened each time: a large table has more shards than a process may hold open.
            with pq.ParquetFile(self.shards[shard], metadata=self._footers[shard]) as file:
                self._groups[place] = file.read_row_group(group, use_threads=False)
            self._free_bytes -= self._groups[place].nbytes
            while self._free_bytes < 0 and len(self._groups) > 1:
                self._free_bytes += self._groups.popitem(last=False)[1].nbytes
        self._groups.move_to_end(place)
        return self._groups[place]


def read_shard(path: Path | pa.BufferReader, *columns: str) -> list[Row]:
    with pq.ParquetFile(path) as file:
        return file.read(columns=list(columns) or None, use_threads=False).to_pylist()
