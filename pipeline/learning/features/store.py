"""The feature store: each photo's vectors, as float16 in Parquet."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ...core.errors import NewscapError
from ...core.files import Format
from ...core.tables import Table, TableSpec

FEATURES = Format("features", 1)
OWN_WEIGHTS = "backbone.weights"  # a copy of weights that came as a file
DTYPE = np.dtype("<f2")
_GROUP_BYTES = 2**16


def feature_spec(cells: int, width: int) -> TableSpec:
    """Small uncompressed groups of fixed-size rows: training reads them one at a time, in random order."""
    row_bytes = cells * width * DTYPE.itemsize
    schema = pa.schema({"photo_id": pa.string(), "features": pa.binary(row_bytes)})
    return TableSpec(FEATURES, schema, group_rows=max(1, _GROUP_BYTES // row_bytes), compressed=False)


def as_vectors(stored: bytes, width: int) -> np.ndarray:
    return np.frombuffer(stored, DTYPE).reshape(-1, width).astype(np.float32)  # [cells, width]


def _locate_rows(shard: Path) -> Iterator[tuple[str, tuple[Path, int, int]]]:
    """Each photo's file, offset and size. A group's features are one plain page, which ends with its values."""
    with pq.ParquetFile(shard) as file:
        keys = iter(file.read(columns=["photo_id"], use_threads=False)["photo_id"].to_pylist())
        size = file.schema.column(1).length
        for group in map(file.metadata.row_group, range(file.num_row_groups)):
            column = group.column(1)
            is_small = group.num_rows == 1 or group.num_rows * size <= _GROUP_BYTES
            if column.compression != "UNCOMPRESSED" or column.has_dictionary_page or not is_small:
                raise NewscapError(f"{shard} was rewritten by another program: run `dvc checkout --force`")
            end = column.data_page_offset + column.total_compressed_size
            for offset in range(end - group.num_rows * size, end, size):
                yield next(keys), (shard, offset, size)


class FeatureStore:
    """Reads a row straight from its place in the file. It keeps no footers, and leaves caching to the system."""

    def __init__(self, folder: Path) -> None:
        self._table = Table(folder, TableSpec(FEATURES, pa.schema({"photo_id": pa.string()})))
        self.details = self._table.details

    @cached_property
    def _places(self) -> dict[str, tuple[Path, int, int]]:
        return {key: place for shard in self._table.shards for key, place in _locate_rows(shard)}

    def __getitem__(self, photo_id: str) -> np.ndarray:
        shard, offset, size = self._places[photo_id]
        with shard.open("rb") as file:
            file.seek(offset)
            return as_vectors(file.read(size), self.details["width"])
