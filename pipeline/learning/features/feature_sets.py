"""A model's photo features, which are one set or the average of two, and its record of how they were made."""

import json
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from ...core.files import copy, write_json
from ...core.story import PhotoStorage
from ...core.tables import Row
from ...reading.backbones.settings import FeatureSettings
from .store import OWN_WEIGHTS, FeatureStore

BACKBONE_FILE = "backbone.json"


def gather_backbones(features: Sequence[str], data: Path, folder: Path) -> None:
    """Record how each set was made, so that the model's folder can do the same for a new photo."""
    for name in features:
        write_json(folder / name / BACKBONE_FILE, FeatureStore(data / name).details)
        if (data / name / OWN_WEIGHTS).exists():
            copy(data / name / OWN_WEIGHTS, folder / name / OWN_WEIGHTS)


def backbone_details(folder: Path) -> Row:
    """From a model's own features/NAME."""
    return json.loads((folder / BACKBONE_FILE).read_bytes())


def backbone_settings(folder: Path) -> FeatureSettings:
    """Those that give the same features again, from a model's own features/NAME."""
    values = {key: value for key, value in backbone_details(folder).items() if key in FeatureSettings.model_fields}
    if values["weights"] == OWN_WEIGHTS:
        values["weights"] = str(folder / OWN_WEIGHTS)
    return FeatureSettings.parse(values, str(folder / BACKBONE_FILE))


def recorded_storage(details: Row) -> PhotoStorage:
    """From the details of a table that was made from photos. The earliest ones do not record it."""
    default = PhotoStorage()
    return PhotoStorage(details.get("photo_side", default.side), details.get("fast_jpeg", default.fast_jpeg))


def feature_width(features: Sequence[str], folder: Path) -> int:
    return backbone_details(folder / features[0])["width"]


def averaged(sets: Sequence[np.ndarray], pooled: bool) -> np.ndarray:
    """From each set's [cells, width] to one [cells, width], or to [1, width] if it is to be pooled."""
    if pooled:
        sets = [cells.mean(axis=0, keepdims=True) for cells in sets]
    return sets[0] if len(sets) == 1 else np.mean(sets, axis=0)


class PhotoFeatures:
    def __init__(self, features: Sequence[str], data: Path, pooled: bool, cache_mb: float) -> None:
        stores = [FeatureStore(data / name) for name in features]
        # Only a pooled vector is worth keeping: it may be a fiftieth of the grid that is read for it.
        kept = int(cache_mb * 2**20 / (4 * stores[0].details["width"])) if pooled else 0
        self._read = lru_cache(kept)(lambda photo_id: averaged([store[photo_id] for store in stores], pooled))

    def __getitem__(self, photo_id: str) -> np.ndarray:
        return self._read(photo_id)  # [cells, width]
