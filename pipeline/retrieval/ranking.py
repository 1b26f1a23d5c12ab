"""The stored rankings: for each photo, the order of its article's sentences."""

import pyarrow as pa

from pipeline.core.files import Format
from pipeline.core.tables import TableSpec

RANKING = TableSpec(
    Format("ranking", 1), pa.schema({"photo_id": pa.string(), "order": pa.list_(pa.int32())}), group_rows=256
)
