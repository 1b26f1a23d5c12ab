"""A model's photo features: one set, or the average of two."""

import json
from functools import lru_cache
from pathlib import Path

import numpy as np

from pipeline.core.files import copy, write_json
from pipeline.core.tables import Row
from pipeline.vision.store import OWN_WEIGHTS, FeatureStore

_DESCRIPTION = "backbone.json"


def gather_backbones(features: list[str], data: Path, folder: Path) -> None:
    """Record how each set was made, so that the model's folder can do the same for a new photo."""
    for name in features:
        write_json(folder / name / _DESCRIPTION, FeatureStore(data / name).details)
        if (data / name / OWN_WEIGHTS).exists():
            copy(data / name / OWN_WEIGHTS, folder / name / OWN_WEIGHTS)


def backbone_details(folder: Path) -> Row:
    """From a model's own features/NAME."""
    return json.loads((folder / _DESCRIPTION).read_bytes())


def feature_width(features: list[str], folder: Path) -> int:
    return backbone_details(folder / features[0])["width"]


class PhotoFeatures:
    def __init__(self, features: list[str], data: Path, pooled: bool, cache_mb: float) -> None:
        self._stores = [FeatureStore(data / name) for name in features]
        # A pooled vector is worth keeping: it may be a fiftieth of the grid that is read for it.
        vectors = int(cache_mb * 2**20 / (4 * self._stores[0].details["width"]))
        self._read = lru_cache(vectors)(self._pooled) if pooled else self._cells

    def _cells(self, photo_id: str) -> np.ndarray:
        sets = [store[photo_id] for store in self._stores]
        return sets[0] if len(sets) == 1 else np.mean(sets, axis=0)

    def _pooled(self, photo_id: str) -> np.ndarray:
        return np.mean([store[photo_id].mean(axis=0, keepdims=True) for store in self._stores], axis=0)

    def __getitem__(self, photo_id: str) -> np.ndarray:
        return self._read(photo_id)  # [cells, width]
