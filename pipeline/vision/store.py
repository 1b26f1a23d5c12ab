"""The feature store: each photo's vectors, as float16 in Parquet."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from pipeline.core.files import Format
from pipeline.core.tables import Table, TableSpec

FEATURES = Format("features", 1)
OWN_WEIGHTS = "backbone.weights"  # a copy of weights that came as a file
DTYPE = np.dtype("<f2")
_GROUP_BYTES = 2**16


def feature_spec(cells: int, width: int) -> TableSpec:
    """Small uncompressed groups of fixed-size rows: training reads them one at a time, in random order."""
    row_bytes = cells * width * DTYPE.itemsize
    schema = pa.schema({"photo_id": pa.string(), "features": pa.binary(row_bytes)})
    return TableSpec(FEATURES, schema, group_rows=max(1, _GROUP_BYTES // row_bytes), compressed=False)


class FeatureStore:
    def __init__(self, folder: Path, cache_mb: float = 64) -> None:
        self._table = Table(folder, TableSpec(FEATURES, pa.schema({"photo_id": pa.string()})), cache_mb)
        self.details = self._table.details

    def __getitem__(self, photo_id: str) -> np.ndarray:
        stored = np.frombuffer(self._table[photo_id]["features"], DTYPE)
        return stored.reshape(-1, self.details["width"]).astype(np.float32)  # [cells, width]
