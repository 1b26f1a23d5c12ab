"""The reference caption as it was written."""

from dataclasses import dataclass
from pathlib import Path

from ...core.tables import Table
from ...language.text.annotate import CAPTION_ANNOTATIONS
from ..family.input import CAPTION_CACHE, Reader, Reference


@dataclass(frozen=True)
class ReferenceText(Reference[str]):
    tables = ("annotate",)
    blank = ""

    def reader(self, data: Path, folder: Path, cache_mb: float) -> Reader[str]:
        table = Table(data / "annotate" / "captions", CAPTION_ANNOTATIONS, cache_mb * CAPTION_CACHE)
        return lambda item: table[item.photo_id]["caption"]["text"]


REFERENCE_TEXT = ReferenceText()
