"""The photo itself, for a model that has eyes of its own."""

import io
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from ...core.files import Format
from ...core.records import IMAGES
from ...core.story import PhotoStorage
from ...core.tables import Table
from ..family.input import NO_FOLDER, PHOTO_CACHE, Input, Maker, Reader
from ..features.feature_sets import recorded_storage

_STORAGE = Format("photo storage", 1)
_STORAGE_FILE = "pixels.json"


@dataclass(frozen=True)
class Pixels(Input[Image.Image]):
    """Upright and in RGB."""

    side: int  # the shorter side that the model needs; `validate` refuses a corpus that stores less

    shows_photo = True
    tables = ("corpus/images",)
    files = (_STORAGE_FILE,)

    def gather(self, data: Path, folder: Path) -> None:
        _STORAGE.write(folder / _STORAGE_FILE, Table(data / "corpus" / "images", IMAGES).details)

    def photo_storage(self, folder: Path) -> PhotoStorage:
        if folder == NO_FOLDER:
            return PhotoStorage(self.side, fast_jpeg=True)
        return recorded_storage(_STORAGE.read(folder / _STORAGE_FILE))

    def reader(self, data: Path, folder: Path, cache_mb: float) -> Reader[Image.Image]:
        table = Table(data / "corpus" / "images", IMAGES, cache_mb * PHOTO_CACHE)
        return lambda item: Image.open(io.BytesIO(table[item.shown_id]["jpeg"]))

    def maker(self, folder: Path, device: str) -> Maker[Image.Image]:
        return lambda batch: [Image.open(io.BytesIO(photo.jpeg)) for photo in batch.photos]
