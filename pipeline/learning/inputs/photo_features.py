"""A photo's features: the vectors that a frozen backbone gives it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...core.story import PhotoStorage
from ..family.folder import RETRIEVER_FOLDER
from ..family.input import PHOTO_CACHE, Input, Maker, NewBatch, Reader
from ..features.computing import photo_features
from ..features.feature_sets import (
    BACKBONE_FILE,
    PhotoFeatures,
    averaged,
    backbone_details,
    backbone_settings,
    gather_backbones,
    recorded_storage,
)
from ..features.store import FeatureStore, as_vectors


@dataclass(frozen=True)
class Cells(Input[np.ndarray]):
    """One backbone's [cells, width]. A model and its retriever that use the same one share the work."""

    name: str  # features/NAME

    @property
    def tables(self) -> tuple[str, ...]:
        return (self.name,)

    def reader(self, data: Path, folder: Path, cache_mb: float) -> Reader[np.ndarray]:
        store = FeatureStore(data / self.name)
        return lambda item: store[item.shown_id]

    def maker(self, folder: Path, device: str) -> Maker[np.ndarray]:
        home = folder / self.name if (folder / self.name).is_dir() else folder / RETRIEVER_FOLDER / self.name
        settings, width = backbone_settings(home), backbone_details(home)["width"]

        def make(batch: NewBatch) -> list[np.ndarray]:
            rows = [{"photo_id": "", "jpeg": photo.jpeg} for photo in batch.photos]
            return [as_vectors(row["features"], width) for row in photo_features(rows, settings, device)]

        return make


@dataclass(frozen=True)
class Features(Input[np.ndarray]):
    """[cells, width], with one cell if it is pooled. Two sets of features are averaged."""

    names: tuple[str, ...]  # features/NAME
    pooled: bool

    shows_photo = True
    needs_corpus = True

    @property
    def tables(self) -> tuple[str, ...]:
        return self.names

    @property
    def files(self) -> tuple[str, ...]:
        return tuple(f"{name}/{BACKBONE_FILE}" for name in self.names)

    def gather(self, data: Path, folder: Path) -> None:
        gather_backbones(self.names, data, folder)

    def photo_storage(self, folder: Path) -> PhotoStorage:
        return recorded_storage(backbone_details(folder / self.names[0]))

    def reader(self, data: Path, folder: Path, cache_mb: float) -> Reader[np.ndarray]:
        stored = PhotoFeatures(self.names, data, self.pooled, cache_mb * PHOTO_CACHE)
        return lambda item: stored[item.shown_id]

    def maker(self, folder: Path, device: str) -> Maker[np.ndarray]:
        def make(batch: NewBatch) -> list[np.ndarray]:
            by_photo = zip(*(batch[Cells(name)] for name in self.names), strict=True)
            return [averaged(sets, self.pooled) for sets in by_photo]

        return make
