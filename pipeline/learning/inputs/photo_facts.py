"""What is known of a photo: who is in it, where and when it was taken, and by whom."""

from dataclasses import dataclass
from pathlib import Path

from ...core.records import PHOTOS, Item
from ...core.story import Facts
from ...core.tables import Table
from ..family.input import CAPTION_CACHE, Input, Maker, Reader


@dataclass(frozen=True)
class PhotoFacts(Input[Facts]):
    tables = ("corpus/photos",)

    def reader(self, data: Path, folder: Path, cache_mb: float) -> Reader[Facts]:
        table = Table(data / "corpus" / "photos", PHOTOS, cache_mb * CAPTION_CACHE)

        def read(item: Item) -> Facts:
            row = table[item.shown_id]  # facts go with their photo when photos are shuffled
            return Facts(tuple(row["people"]), row["place"], row["date"], row["credit"] or "", row["note"])

        return read

    def maker(self, folder: Path, device: str) -> Maker[Facts]:
        return lambda batch: [photo.facts for photo in batch.photos]


FACTS = PhotoFacts()
