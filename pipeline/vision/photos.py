"""A model's photo features: one set, or the average of two."""

import json
from pathlib import Path

import numpy as np

from pipeline.core.files import copy, write_json
from pipeline.vision.store import OWN_WEIGHTS, FeatureStore

_DESCRIPTION = "backbone.json"


def gather_backbones(features: list[str], data: Path, folder: Path) -> None:
    """Record how each set was made, so that the model's folder can do the same for a new photo."""
    for name in features:
        write_json(folder / name / _DESCRIPTION, FeatureStore(data / name).details)
        if (data / name / OWN_WEIGHTS).exists():
            copy(data / name / OWN_WEIGHTS, folder / name / OWN_WEIGHTS)


def feature_width(features: list[str], folder: Path) -> int:
    return json.loads((folder / features[0] / _DESCRIPTION).read_bytes())["width"]


class PhotoFeatures:
    def __init__(self, features: list[str], data: Path, pooled: bool, cache_mb: float) -> None:
        self._stores = [FeatureStore(data / name, cache_mb / len(features)) for name in features]
        self._pooled = pooled

    def __getitem__(self, photo_id: str) -> np.ndarray:
        sets = [store[photo_id] for store in self._stores]
        if self._pooled:
            sets = [cells.mean(axis=0, keepdims=True) for cells in sets]
        return np.mean(sets, axis=0)  # [cells, width]
